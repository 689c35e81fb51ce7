"""Starting and ending the desktop application."""

import os
import signal
import sys
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSize, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from stargrove import Grove, UserError
from stargrove_desktop.language import Language, explain
from stargrove_desktop.shell.bugs import LOG_NAME, report_bug
from stargrove_desktop.shell.instance import Instance
from stargrove_desktop.shell.window import Window

FONT_PIXELS = 14
SETTLE_MS = 600
TITLE_BAR = QSize(0, 30)
NO_DISPLAY = "There is no display to open the window on; see `stargrove --help` for commands."


def run_window() -> int:
    if not _has_display():
        print(NO_DISPLAY, file=sys.stderr)
        return 1
    application, language = _application(), Language()
    language.use(None)
    grove = open_grove()
    if grove is None:
        return 1
    with grove:
        instance = Instance(grove.data_dir)
        if not instance.claim():
            print("Stargrove is already open on this data folder.", file=sys.stderr)
            return 0
        sys.excepthook = partial(report_bug, grove.data_dir / LOG_NAME)
        window = Window(grove, language)
        window.resize(window.size().boundedTo(window.screen().availableSize() - TITLE_BAR))
        instance.called.connect(window.come_forward)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: QTimer.singleShot(0, application.quit))
        window.show()
        status = application.exec()
        window.close()
        instance.release()
    return status


def show_window_once(screenshot: Path | None) -> None:
    """For `self-test`. With no display, the window is drawn in memory."""
    if not _has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    _application()
    failures: list[BaseException] = []
    sys.excepthook = lambda _kind, error, _trace: failures.append(error)
    with Grove() as grove:
        window, settling = Window(grove, Language()), QEventLoop()
        window.show()
        QTimer.singleShot(SETTLE_MS, settling.quit)
        settling.exec()
        picture = window.grab()
        window.close()
    sys.excepthook = sys.__excepthook__
    if failures:
        raise failures[0]
    if screenshot is not None and not picture.save(str(screenshot), "PNG"):
        raise UserError("{path} cannot be written; choose another place.", path=screenshot)


def open_grove() -> Grove | None:
    """Asks the user to mend a data folder that cannot be opened. None if they give up."""
    buttons = QMessageBox.StandardButton
    while True:
        try:
            return Grove()
        except UserError as error:
            print(error, file=sys.stderr)
            box = QMessageBox(QMessageBox.Icon.Warning, "Stargrove", explain(error))
            box.setTextFormat(Qt.TextFormat.PlainText)
            box.setStandardButtons(buttons.Retry | buttons.Close)
            if box.exec() != buttons.Retry:
                return None


def prepare(application: QApplication) -> None:
    application.setApplicationName("Stargrove")
    application.setStyle("Fusion")
    font = application.font()
    font.setPixelSize(FONT_PIXELS)
    application.setFont(font)


def _application() -> QApplication:
    application = QApplication(sys.argv[:1])
    prepare(application)
    return application


def _has_display() -> bool:
    """Without one, Qt would abort the process."""
    named = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    return named or sys.platform in ("win32", "darwin")
