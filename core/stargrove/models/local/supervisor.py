"""One llama.cpp process, started on need, restarted after a crash and ended when idle."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from stargrove.children import STOP_POLL_SECONDS, Call, Child, ChildDied
from stargrove.errors import Cancelled, ModelError
from stargrove.models.local.line import Line
from stargrove.models.local.orders import Load
from stargrove.progress import OnProgress, Progress
from stargrove.store.preferences import GpuUse

READ_AHEAD_GRACE_SECONDS = 2.0
FAREWELL_SECONDS = 30.0


class Supervisor:
    """`farewell` is the last call that a process gets to run before it is ended."""

    def __init__(
        self,
        server: str,
        idle_seconds: Callable[[], float],
        farewell: Callable[[Child], Call] | None = None,
    ) -> None:
        self._server, self._idle_seconds, self._farewell = server, idle_seconds, farewell
        self._lock = threading.Lock()
        self._line = Line(self._lock)
        self._child: Child | None = None
        self._load: Load | None = None
        self._loaded = False
        self._on_gpu = False
        self._failed_on_gpu: set[tuple[Path, GpuUse]] = set()
        self._closed = False
        self._background: Call | None = None
        self._idle_timer: threading.Timer | None = None

    @property
    def memory(self) -> int:
        return self._load.memory if self._load else 0

    @property
    def is_busy(self) -> bool:
        background = self._background
        return self._lock.locked() or (background is not None and not background.finished.is_set())

    @property
    def context_length(self) -> int | None:
        return self._load.context_length if self._load else None

    @property
    def era(self) -> float | None:
        load = self._load
        return load.era if load else None

    @contextmanager
    def lease(
        self, load: Load, extras: tuple[object, ...], stop: threading.Event, on_progress: OnProgress
    ) -> Iterator[Child]:
        """Sole use of a process that has `load` loaded. Background work in it is interrupted."""
        idle_seconds = self._idle_seconds()
        self._line.acquire(stop, lambda: on_progress(Progress("waiting")))
        try:
            self._cancel_idle_timer()
            if self._background is not None:
                self._background.cancel()
            yield self._child_on_gpu_or_cpu(load, extras, stop, on_progress)
        except ChildDied as error:
            on_gpu = self._on_gpu
            self._end()
            if on_gpu:
                self._failed_on_gpu.add((load.path, load.gpu))
                raise ModelError(
                    "The local model stopped unexpectedly on the GPU; try again, and it will "
                    "run on the CPU until Stargrove restarts."
                ) from error
            raise ModelError(
                "The local model stopped unexpectedly, perhaps for lack of memory; "
                "try again, or choose a smaller model."
            ) from error
        finally:
            if self._child is not None:
                self._idle_timer = threading.Timer(idle_seconds, self.unload_if_idle)
                self._idle_timer.daemon = True
                self._idle_timer.start()
            self._lock.release()

    def leave_running(self, call: Call) -> Call:
        """Within a lease: let `call` go on after it, until the next lease."""
        self._background = call
        return call

    def unload_if_idle(self, wait_seconds: float = 0) -> None:
        if self._lock.acquire(timeout=wait_seconds):
            try:
                self._retire()
            finally:
                self._lock.release()

    def close(self) -> None:
        self._closed = True
        with self._lock:
            self._retire()

    def _child_on_gpu_or_cpu(
        self, load: Load, extras: tuple[object, ...], stop: threading.Event, on_progress: OnProgress
    ) -> Child:
        """A faulty driver ends the process, even one that only asks it what GPUs there are."""
        if load.gpu != "off" and (load.path, load.gpu) not in self._failed_on_gpu:
            try:
                return self._running_child(load, extras, stop, on_progress)
            except ChildDied:
                self._end()
                self._failed_on_gpu.add((load.path, load.gpu))
        return self._running_child(replace(load, gpu="off"), extras, stop, on_progress)

    def _running_child(
        self, load: Load, extras: tuple[object, ...], stop: threading.Event, on_progress: OnProgress
    ) -> Child:
        if self._closed:
            raise Cancelled
        if self._child is None or not self._child.alive or load != self._load:
            self._retire(stop)
            self._child, self._load = Child(self._server, load, *extras), load
        if not self._loaded:
            on_progress(Progress("loading"))
            try:
                self._on_gpu = bool(self._child.call("ready").result(stop=stop))
            except (ModelError, RuntimeError):
                self._end()
                raise
            self._loaded = True
        return self._child

    def _retire(self, stop: threading.Event | None = None) -> None:
        if self._child is not None and self._loaded and self._farewell is not None:
            if self._background and not _ends(self._background, READ_AHEAD_GRACE_SECONDS, stop):
                self._background.cancel()
            _ends(self._farewell(self._child), FAREWELL_SECONDS, stop)
        self._end()

    def _end(self) -> None:
        self._cancel_idle_timer()
        if self._child is not None:
            self._child.close()
        self._child = self._load = self._background = None
        self._loaded = self._on_gpu = False

    def _cancel_idle_timer(self) -> None:
        if self._idle_timer is not None:
            self._idle_timer.cancel()


def _ends(call: Call, seconds: float, stop: threading.Event | None) -> bool:
    for _ in range(round(seconds / STOP_POLL_SECONDS)):
        if call.finished.wait(STOP_POLL_SECONDS):
            return True
        if stop is not None and stop.is_set():
            raise Cancelled
    return False
