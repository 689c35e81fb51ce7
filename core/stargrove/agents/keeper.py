"""The small process that stands between us and a command, and ends all that the command started.

Its standard input is a lifeline, which closes when we ask or when we die, even by kill -9. On
Windows a Job Object holds the descendants. Linux hands the orphaned ones to the keeper, and macOS
has neither, so there they are known by their session or by a mark in their environment.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

MARK = "STARGROVE_COMMAND"
GRACE_SECONDS = 3.0
NO_CONSOLE: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)
CANNOT_RUN = 127


def keep() -> None:
    """The keeper's main function. It exits as the command did."""
    lifeline = os.fdopen(0, "rb")
    order = json.loads(lifeline.readline() or "null")
    if order is None:
        return
    over = threading.Event()
    _hold_descendants(over)
    try:
        command = subprocess.Popen(
            order["command"],
            shell=isinstance(order["command"], str),
            cwd=order["cwd"],
            env=order["environment"],
            stdin=subprocess.PIPE,
            stdout=1,
            stderr=2,
            start_new_session=True,
            creationflags=NO_CONSOLE,
        )
    except (OSError, ValueError) as error:
        os.write(2, f"{error}\n".encode(errors="replace"))
        os._exit(CANNOT_RUN)

    def over_after(wait: Callable[[], object]) -> None:
        wait()
        over.set()

    for target, arguments in (
        (_feed, (command.stdin, order["stdin"])),
        (over_after, (command.wait,)),
        (over_after, (lifeline.read,)),
    ):
        threading.Thread(target=target, args=arguments, daemon=True).start()
    over.wait()
    code = 1 if command.returncode is None else command.returncode
    if sys.platform != "win32":  # where the job ends with the keeper
        if _may_have_descendants():
            end_all(order["environment"][MARK], session=command.pid)
        code = 128 - code if code < 0 else code  # as a shell tells of a signal
    os._exit(code - 2**32 if code >= 2**31 else code)


def end_all(mark: str, session: int | None = None) -> None:
    """Ask, and then insist. With the command's `session`, the caller is its keeper."""
    import psutil

    asked: set[psutil.Process] = set()
    insist_at = time.monotonic() + GRACE_SECONDS
    # One that runs as another user cannot be ended, and is not waited for without end.
    while (left := _descendants(mark, session)) and time.monotonic() < insist_at + GRACE_SECONDS:
        for process in left:
            with suppress(psutil.Error):
                if time.monotonic() >= insist_at:
                    process.kill()
                elif process not in asked:
                    process.terminate()
        asked |= left
        time.sleep(0.02)
    if session is not None:
        _may_have_descendants()


def _descendants(mark: str, session: int | None) -> "set[psutil.Process]":
    import psutil

    own = set() if session is None else set(psutil.Process().children(recursive=True))
    is_complete = session is not None and sys.platform == "linux"
    found = set()
    for process in own if is_complete else psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.status() != psutil.STATUS_ZOMBIE and (
                process in own
                or (sys.platform != "win32" and os.getsid(process.pid) == session)
                or process.environ().get(MARK) == mark
            ):
                found.add(process)
    return found


def _may_have_descendants() -> bool:
    """Also collects the dead. Only Linux can be sure that there are none."""
    if sys.platform == "linux":
        try:
            while os.waitpid(-1, os.WNOHANG) != (0, 0):
                pass
        except ChildProcessError:
            return False
    return True


def _feed(pipe: IO[bytes], text: str) -> None:
    with suppress(OSError), pipe:
        pipe.write(text.encode(errors="replace"))


def _hold_descendants(over: threading.Event) -> None:
    import ctypes

    if sys.platform == "win32":
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose LimitFlags follow two 64-bit times.
        limits = (ctypes.c_uint32 * (36 if sys.maxsize > 2**32 else 28))()
        extended_limits, kill_on_job_close = 9, 0x2000
        limits[4] = kill_on_job_close
        if not (
            kernel.SetInformationJobObject(job, extended_limits, limits, ctypes.sizeof(limits))
            and kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))
        ):
            raise ctypes.WinError(ctypes.get_last_error())
    else:
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            signal.signal(number, lambda *_: over.set())
        if sys.platform == "linux":
            set_child_subreaper = 36
            ctypes.CDLL(None).prctl(set_child_subreaper, *map(ctypes.c_ulong, (1, 0, 0, 0)))


if __name__ == "__main__":
    keep()
