"""Starting and ending the desktop application."""

import os
import signal
import sys
from contextlib import closing
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from stargrove import Grove, UserError
from stargrove_desktop.input_methods import reaching_fcitx
from stargrove_desktop.language import Language
from stargrove_desktop.shell.bugs import LOG_NAME, report_bug
from stargrove_desktop.shell.opener import Opener
from stargrove_desktop.shell.window import Window

FONT_PIXELS = 14
SETTLE_MS = 600
NO_DISPLAY = "There is no display to open the window on; see `stargrove --help` for commands."


def run_window() -> int:
    if not _has_display():
        print(NO_DISPLAY, file=sys.stderr)
        return 1
    application, language = _application(), Language()
    language.use(None)
    opener = Opener(language)
    if not opener.open():
        if opener.is_taken:
            print("Stargrove is already open on this data folder.", file=sys.stderr)
        return 0 if opener.is_taken else 1
    sys.excepthook = lambda *bug: report_bug(opener.grove.data_dir / LOG_NAME, *bug)
    for number in (signal.SIGINT, signal.SIGTERM):
        # Not `quit`, which would ask about working agents when there is nobody to answer.
        signal.signal(number, lambda *_: QTimer.singleShot(0, application.exit))
    with closing(opener):
        return application.exec()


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
        window.close_leaving_agents()
    sys.excepthook = sys.__excepthook__
    if failures:
        raise failures[0]
    if screenshot is not None and not picture.save(str(screenshot), "PNG"):
        raise UserError("{path} cannot be written; choose another place.", path=screenshot)


def prepare(application: QApplication) -> None:
    application.setApplicationName("Stargrove")
    application.setStyle("Fusion")
    font = application.font()
    font.setPixelSize(FONT_PIXELS)
    application.setFont(font)


def _application() -> QApplication:
    with reaching_fcitx():
        application = QApplication(sys.argv[:1])
    prepare(application)
    return application


def _has_display() -> bool:
    """Without one, Qt would abort the process."""
    named = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    return named or sys.platform in ("win32", "darwin")
