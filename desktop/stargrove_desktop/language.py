"""The interface's language. Every string is in one context of Qt's translation files."""

import math
from contextlib import suppress
from datetime import datetime
from importlib.resources import files

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QObject, QTranslator

from stargrove import Progress, Session, UserError

CONTEXT = "Stargrove"
LANGUAGES = {"en": "English", "zh_CN": "简体中文"}


def tr(text: str, /, **values: object) -> str:
    """Translate `text`, then fill in its {fields}."""
    return QCoreApplication.translate(CONTEXT, text).format_map(values)


def local_day(at: datetime) -> str:
    with suppress(OverflowError, OSError, ValueError):  # Windows has no local time before 1970
        at = at.astimezone()
    return at.date().isoformat()


def is_chinese() -> bool:
    """Whether that is the language of the interface."""
    return tr("You") != "You"


def explain(error: UserError) -> str:
    return tr(error.template, **error.values)


def describe(progress: Progress) -> str:
    stage = {
        "waiting": tr("Waiting for the model…"),
        "loading": tr("Loading the model…"),
        "reading": tr("Reading the conversation…"),
        "downloading": tr("Downloading…"),
        "verifying": tr("Verifying…"),
        "converting": tr("Converting…"),
        "importing": tr("Importing…"),
        "indexing": tr("Indexing…"),
        "consolidating": tr("Writing digests…"),
        "throttled": tr("Waiting for the rate limit…"),
        "moving": tr("Moving…"),
        "reflecting": tr("Reflecting…"),
        "exporting": tr("Exporting…"),
        "restoring": tr("Restoring…"),
        "erasing": tr("Erasing…"),
        "scrubbing": tr("Removing every trace…"),
        "syncing": tr("Syncing…"),
        "backing_up": tr("Backing up…"),
        "undoing": tr("Undoing…"),
        "checking": tr("Checking…"),
    }[progress.stage]
    return f"{stage} {progress.done / progress.total:.0%}" if progress.total else stage


def action_name(action: str) -> str:
    return {
        "create": tr("New conversation"),
        "fork": tr("Fork"),
        "promote": tr("Make this alternative a star"),
        "rename": tr("Rename"),
        "pin": tr("Pin or unpin"),
        "archive": tr("Archive"),
        "trash": tr("Move to trash"),
        "restore": tr("Restore"),
        "move": tr("Move"),
        "split": tr("Split"),
        "link": tr("Link"),
        "tidy": tr("Tidy"),
        "merge": tr("Merge"),
        "dismiss": tr("Dismiss"),
        "insight": tr("Send as an insight"),
    }.get(action, action)


def file_size(size: int) -> str:
    if size < 1e6:
        return f"{math.ceil(size / 1e3)} kB"
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def session_title(title: str, *, is_fork: bool) -> str:
    return title or (tr("New fork") if is_fork else tr("New conversation"))


def title_of(session: Session) -> str:
    return session_title(session.title, is_fork=session.parent_id is not None)


class Language(QObject):
    """Owns the installed translators."""

    def __init__(self) -> None:
        super().__init__()
        self._translators: list[QTranslator] = []

    def use(self, language: str | None) -> None:
        """None follows the system."""
        while self._translators:
            QCoreApplication.removeTranslator(self._translators.pop())
        if (language or QLocale.system().uiLanguages()[0]).startswith("zh"):
            ours = str(files("stargrove_resources") / "translations")
            qt = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
            for name, folder in (("qtbase_zh_CN", qt), ("zh_CN", ours)):
                translator = QTranslator()
                if translator.load(name, folder):
                    QCoreApplication.installTranslator(translator)
                    self._translators.append(translator)
