"""Opening the file and its window, and opening them again: in another space, or after a restore."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

from PySide6.QtCore import QEventLoop, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox, QProgressDialog

from stargrove import FileDamaged, FolderMissing, Grove, RegionMismatch, UserError
from stargrove_desktop.language import Language, explain, tr
from stargrove_desktop.shell.instance import Instance
from stargrove_desktop.shell.window import Window

TITLE_BAR = QSize(0, 30)
POLL_MS = 30


class Opener(QObject):
    """`make_grove` takes a `space`, where None is the one that the engine would choose."""

    grove: Grove
    window: Window

    def __init__(self, language: Language, make_grove: Callable[..., Grove] = Grove) -> None:
        super().__init__()
        self._language, self._make_grove = language, make_grove
        self._instance: Instance | None = None
        self._was_turned_away = False  # from a space of another region
        self.is_taken = False  # by another window

    def open(self, space: str | None = None) -> bool:
        """With no `space`, the last one that the user chose. False if no window opened."""
        while True:
            try:
                with ExitStack() as half_open:
                    opened = self._open(space, half_open)
                    half_open.pop_all()
                    return opened
            except (FileDamaged, FolderMissing) as error:
                from stargrove_desktop.safekeeping.mending import ask_for_remedy

                print(error, file=sys.stderr)
                if (remedy := ask_for_remedy(error)) is None:
                    return False
                _wait_for(remedy)

    def _open(self, space: str | None, half_open: ExitStack) -> bool:
        grove = self._open_grove(space)
        if grove is None:
            return False
        half_open.callback(grove.close)
        last = grove.preferences.get().window_space
        if (
            space is None
            and not self._was_turned_away
            and last != grove.spaces.current()
            and last in grove.spaces.list()
        ):
            grove.close()
            return self.open(last)
        instance = Instance(grove.data_dir)
        self.is_taken = not instance.claim()
        if self.is_taken:
            grove.close()
            return False
        half_open.callback(instance.release)
        self.window = window = Window(grove, self._language)
        self.grove, self._instance = grove, instance
        window.resize(window.size().boundedTo(window.screen().availableSize() - TITLE_BAR))
        instance.called.connect(window.come_forward)
        # Queued, since the dialog that asked goes with the window.
        window.workspace.reopen_wanted.connect(self._reopen, Qt.ConnectionType.QueuedConnection)
        window.show()
        return True

    def close(self) -> None:
        if self._instance is not None:
            self.window.close_leaving_agents()
            self.grove.close()
            self._instance.release()
            self._instance = None
            self.window.deleteLater()

    def _reopen(self, space: str, meanwhile: Callable[[], object] | None) -> None:
        """Agents go on through a change of space. Anything else needs the file to itself."""
        reopen = partial(self._close_and_open, space, meanwhile)
        if meanwhile is None or not self.window.asks_about_agents(reopen, may_go_on=False):
            reopen()

    def _close_and_open(self, space: str, meanwhile: Callable[[], object] | None) -> None:
        before = self.grove.spaces.current()
        QGuiApplication.setQuitOnLastWindowClosed(False)
        try:
            if not self.window.close_leaving_agents():
                return
            self.close()
            if meanwhile is not None:
                _wait_for(meanwhile)
        finally:
            if self._instance is None:
                self._open_again(space, before)
            QGuiApplication.setQuitOnLastWindowClosed(True)

    def _open_again(self, space: str, before: str) -> None:
        if self.open(space):
            remember = partial(self.grove.preferences.update, window_space=space)
            self.window.workspace.background.write(remember)
        elif space == before or not self.open(before):
            QGuiApplication.quit()

    def _open_grove(self, space: str | None) -> Grove | None:
        """Asks the user to mend a data folder that cannot be opened. None if they give up."""
        buttons = QMessageBox.StandardButton
        while True:
            try:
                return self._make_grove(space=space)
            except (FileDamaged, FolderMissing):
                raise
            except RegionMismatch as mismatch:
                from stargrove_desktop.privacy.questions import ask_for_another_space

                self._was_turned_away = True
                if (space := ask_for_another_space(mismatch)) is None:
                    return None
            except UserError as error:
                if _tell(error, buttons.Retry | buttons.Close) != buttons.Retry:
                    return None


def _wait_for(work: Callable[[], object]) -> None:
    waiting = QProgressDialog(tr("Stargrove will be back in a moment…"), "", 0, 0)
    waiting.setWindowTitle("Stargrove")
    waiting.setCancelButton(None)
    waiting.show()
    with ThreadPoolExecutor(1, "stargrove-reopen") as pool:
        future, loop, timer = pool.submit(work), QEventLoop(), QTimer(interval=POLL_MS)
        timer.timeout.connect(lambda: loop.quit() if future.done() else None)
        timer.start()
        loop.exec()
        timer.stop()
    waiting.close()
    try:
        future.result()
    except UserError as error:
        _tell(error, QMessageBox.StandardButton.Ok)


def _tell(error: UserError, buttons: QMessageBox.StandardButton) -> int:
    print(error, file=sys.stderr)
    box = QMessageBox(QMessageBox.Icon.Warning, "Stargrove", explain(error))
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setStandardButtons(buttons)
    return box.exec()
