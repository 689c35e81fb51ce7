"""Calls into a child process that streams events, can be stopped, and dies with its parent.

`multiprocessing` is not used because it imports the caller's main script again in the child.
"""

import contextlib
import itertools
import os
import pickle
import pkgutil
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from stargrove.errors import Cancelled, UserError
from stargrove.progress import ignore

STOP_POLL_SECONDS = 0.05
# The launcher of a frozen build knows this argument too.
ENTRY_FLAG = "--internal-entry"
_NO_CONSOLE: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class ChildDied(Exception):
    """The process ended before it answered."""


@dataclass(frozen=True)
class Caller:
    """The first argument of a served method: its line back to the parent."""

    emit: Callable[[object], None]
    stop: threading.Event


class Call:
    """A method that is running, or queued, in a child."""

    def __init__(self, cancel: Callable[[], None]) -> None:
        self.cancel = cancel
        self.finished = threading.Event()
        self._inbox: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()

    def deliver(self, kind: str, value: object) -> None:
        self._inbox.put((kind, value))
        if kind != "event":
            self.finished.set()

    def result(
        self, on_event: Callable[[Any], None] = ignore, stop: threading.Event | None = None
    ) -> Any:
        """Relay events until the method returns. `stop` raises Cancelled without waiting."""
        try:
            while True:
                if stop is not None and stop.is_set():
                    raise Cancelled
                try:
                    kind, value = self._inbox.get(timeout=STOP_POLL_SECONDS)
                except queue.Empty:
                    continue
                if kind == "result":
                    return value
                if kind == "error":
                    raise value
                on_event(value)
        finally:
            if not self.finished.is_set():
                self.cancel()


class Child:
    """A process around one object of the class `server`, named as `module:Class`.

    The name is a string so that the parent never imports what the child is there to hold.
    """

    def __init__(self, server: str, *arguments: object, threads: int = 1) -> None:
        self._process = subprocess.Popen(
            python_command("stargrove.children:serve"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=_environment(),
            creationflags=_NO_CONSOLE,
        )
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._numbers = itertools.count()
        self._calls: dict[int, Call] = {}
        self._ended = False
        self._calls_lock, self._send_lock = threading.Lock(), threading.Lock()
        self._listener = threading.Thread(target=self._listen, name=server, daemon=True)
        self._listener.start()
        self._send((server, arguments, threads))

    @property
    def alive(self) -> bool:
        return not self._ended and self._process.poll() is None

    def call(self, method: str, *arguments: object) -> Call:
        number = next(self._numbers)
        call = Call(partial(self._send, (number, None, ())))
        with self._calls_lock:
            if self._ended:
                call.deliver("error", ChildDied())
            else:
                self._calls[number] = call
        self._send((number, method, arguments))
        return call

    def close(self) -> None:
        """End the process now, whatever it is doing."""
        self._process.kill()
        self._process.wait()
        self._listener.join()
        with self._send_lock, contextlib.suppress(OSError):
            self._requests.close()
        self._replies.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, message: object) -> None:
        # A broken or closed pipe means that the child is gone, which _listen reports.
        with self._send_lock, contextlib.suppress(OSError, ValueError):
            self._requests.write(pickle.dumps(message))
            self._requests.flush()

    def _listen(self) -> None:
        try:
            with contextlib.suppress(EOFError, pickle.UnpicklingError):
                while True:
                    number, kind, value = pickle.load(self._replies)
                    with self._calls_lock:
                        call = (
                            self._calls.get(number) if kind == "event" else self._calls.pop(number)
                        )
                    # An event from another of the child's threads can trail a cancelled call.
                    if call is not None:
                        call.deliver(kind, value)
        finally:
            with self._calls_lock:
                self._ended = True
                for call in self._calls.values():
                    call.deliver("error", ChildDied())


def python_command(entry: str, *arguments: str) -> list[str]:
    """A command that calls `module:function` with these strings in a new process of ours."""
    if getattr(sys, "frozen", False):
        return [sys.executable, ENTRY_FLAG, entry, *arguments]
    program = "import pkgutil, sys; pkgutil.resolve_name(sys.argv[1])(*sys.argv[2:])"
    # -P: a file in the user's working directory must not shadow our modules.
    return [sys.executable, "-P", "-c", program, entry, *arguments]


def _environment() -> dict[str, str]:
    """GNOME spells a proxy `socks://`, which httpx refuses."""
    return {
        name: value.replace("socks://", "socks5://") if name.lower().endswith("_proxy") else value
        for name, value in os.environ.items()
    }


def _is_native_crash(error: BaseException) -> bool:
    """On Windows, ctypes raises what would end the process elsewhere, and leaves it unsound."""
    is_fatal_status = (getattr(error, "winerror", None) or 0) >> 30 in (-1, 3)
    return isinstance(error, OSError) and (is_fatal_status or str(error).startswith("exception: "))


def serve() -> None:
    """The child's main function."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl+C means
    # Libraries print, and on Windows some hang on import while standard input is being read,
    # so the pipes get descriptors of their own.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    reply_lock = threading.Lock()

    def reply(number: int, kind: str, value: object) -> None:
        with reply_lock:
            replies.write(pickle.dumps((number, kind, value)))
            replies.flush()

    name, server_arguments, threads = pickle.load(requests)
    pool = ThreadPoolExecutor(threads)
    server = pool.submit(lambda: pkgutil.resolve_name(name)(*server_arguments))
    stops: dict[int, threading.Event] = {}

    def run(number: int, method: str, arguments: tuple[object, ...]) -> None:
        caller = Caller(partial(reply, number, "event"), stops[number])
        try:
            reply(number, "result", getattr(server.result(), method)(caller, *arguments))
        except UserError as error:
            reply(number, "error", error)
        except BaseException as error:
            if _is_native_crash(error):
                os._exit(1)
            reply(number, "error", RuntimeError(traceback.format_exc()))
        finally:
            del stops[number]

    try:
        while True:
            number, method, arguments = pickle.load(requests)
            if method is not None:
                stops[number] = threading.Event()
                pool.submit(run, number, method, arguments)
            elif stop := stops.get(number):
                stop.set()
    finally:
        # The pipe closes however the parent ends, even by kill -9.
        os._exit(0)
