"""Running the engine's blocking calls off the GUI thread."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from stargrove import UserError

T = TypeVar("T")
OnError = Callable[[UserError], object]

MOST_AT_ONCE = 32


class Background(QObject):
    """Callbacks run on the GUI thread, unless their `owner` has been deleted by then."""

    failed = Signal(object)  # a UserError that its caller did not take
    finished = Signal()
    _posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._writer = ThreadPoolExecutor(1, "stargrove-write")
        self._pool = ThreadPoolExecutor(MOST_AT_ONCE, "stargrove-work")
        self._closed = False
        self._posted.connect(self._run_posted, Qt.ConnectionType.QueuedConnection)

    def write(
        self,
        work: Callable[[], T],
        then: Callable[[T], object] | None = None,
        on_error: OnError | None = None,
        owner: QObject | None = None,
    ) -> Future[T]:
        """For short writes, which happen in the order that the user made them."""
        return self._submit(self._writer, work, then, on_error, owner)

    def run(
        self,
        work: Callable[[], T],
        then: Callable[[T], object] | None = None,
        on_error: OnError | None = None,
        owner: QObject | None = None,
    ) -> Future[T]:
        """For anything that waits on a model, the network or a slow disk."""
        return self._submit(self._pool, work, then, on_error, owner)

    def on_gui_thread(self, listener: Callable[[T], object]) -> Callable[[T], None]:
        """A version of `listener` that a worker may call."""
        return lambda value: self._posted.emit(partial(listener, value))

    def close(self) -> None:
        """Waits for all the work, so stop what is long first."""
        self._closed = True
        self._writer.shutdown()
        self._pool.shutdown()

    def _submit(
        self,
        executor: ThreadPoolExecutor,
        work: Callable[[], T],
        then: Callable[[T], object] | None,
        on_error: OnError | None,
        owner: QObject | None,
    ) -> Future[T]:
        def deliver(done: Future[T]) -> None:
            self.finished.emit()
            listening = owner is None or isValid(owner)
            try:
                result = done.result()
            except UserError as error:
                (on_error if on_error and listening else self.failed.emit)(error)
            else:
                if then is not None and listening:
                    then(result)

        if self._closed and executor is self._pool:
            # A closed window's timers can still ask for a read, until its widgets are deleted.
            dropped: Future[T] = Future()
            dropped.cancel()
            return dropped
        future = executor.submit(work)
        future.add_done_callback(self.on_gui_thread(deliver))
        return future

    def _run_posted(self, callback: Callable[[], Any]) -> None:
        if not self._closed:
            callback()
