"""Formulas, code colours and long Markdown are made in another process.

A thread would not do: a busy one slows the window, and one that is stuck cannot be ended.
"""

import json
import sys
from collections.abc import Iterable

from PySide6.QtCore import QEvent, QObject, QProcess, QTimer, Signal
from PySide6.QtWidgets import QApplication

PROCESS = "stargrove_desktop.conversation.typesetter_process"
START_MS, ORDER_MS, IDLE_MS = 30_000, 5_000, 120_000
MOST_KEPT_CHARACTERS = 16_000_000


class Typesetter(QObject):
    """The process runs only while a window is open, and there has lately been work."""

    # An order and its result, which is empty if it could not be made.
    delivered = Signal(str, str)

    def __init__(self, application: QObject) -> None:
        super().__init__(application)
        self._results: dict[str, str] = {}
        self._kept_characters = 0
        self._waiting: dict[str, None] = {}
        self._current: str | None = None
        self._process: QProcess | None = None
        self._is_ready = False
        self._patience = QTimer(self, singleShot=True)
        self._patience.timeout.connect(self._give_up)

    @classmethod
    def of_application(cls) -> "Typesetter":
        application = QApplication.instance()
        assert application is not None
        return application.findChild(cls) or cls(application)

    def result_of(self, order: str) -> str | None:
        return self._results.get(order)

    def order(self, orders: Iterable[str]) -> None:
        """The latest to be asked for are made first."""
        self._waiting = dict.fromkeys(orders) | self._waiting
        self._waiting.pop(self._current or "", None)
        self._carry_on()

    def serve(self, window: QObject) -> None:
        window.installEventFilter(self)
        self._carry_on()

    def eventFilter(self, _window: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Hide and not _is_any_window_open():
            self._end_process()
        return False

    def _carry_on(self) -> None:
        if self._current is not None or not self._waiting:
            return
        if self._process is None and _is_any_window_open():
            self._start_process()
        elif self._process is not None and self._is_ready:
            self._current = next(iter(self._waiting))
            del self._waiting[self._current]
            self._process.write(f"{self._current}\n".encode())
            self._patience.start(ORDER_MS)

    def _start_process(self) -> None:
        self._process, self._is_ready = QProcess(self), False
        self._process.setStandardErrorFile(QProcess.nullDevice())
        self._process.readyReadStandardOutput.connect(self._read)
        self._process.finished.connect(self._give_up)
        self._process.errorOccurred.connect(lambda _error: self._patience.start(0))
        self._patience.start(START_MS)
        self._process.start(sys.executable, _arguments())

    def _read(self) -> None:
        if self._process is not None and self._process.canReadLine():
            line, order = self._process.readLine().data(), self._current
            self._is_ready, self._current = True, None
            self._patience.start(IDLE_MS)
            if order is not None:
                self._deliver(order, json.loads(bytes(line)))
            self._carry_on()

    def _give_up(self) -> None:
        """On the order in hand, or on all of them if the process never started."""
        failed = [self._current] if self._is_ready else list(self._waiting)
        self._current = None
        self._end_process()
        for order in filter(None, failed):
            self._deliver(order, "")
        self._carry_on()

    def _deliver(self, order: str, result: str) -> None:
        self._waiting.pop(order, None)
        self._results[order] = result
        self._kept_characters += len(order) + len(result)
        while self._kept_characters > MOST_KEPT_CHARACTERS and self._results:
            oldest = next(iter(self._results))
            self._kept_characters -= len(oldest) + len(self._results.pop(oldest))
        self.delivered.emit(order, result)

    def _end_process(self) -> None:
        self._patience.stop()
        if self._current is not None:
            self._waiting[self._current], self._current = None, None
        if (process := self._process) is not None:
            self._process = None
            process.blockSignals(True)
            process.kill()
            process.waitForFinished()
            process.deleteLater()


def _arguments() -> list[str]:
    if getattr(sys, "frozen", False):
        return ["--internal-entry", f"{PROCESS}:serve"]
    # -P: a file in the user's working directory must not shadow our modules.
    return ["-P", "-m", PROCESS]


def _is_any_window_open() -> bool:
    return any(window.isVisible() for window in QApplication.topLevelWidgets())
