"""Taking a subject, a tree or everything away."""

import os
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from stargrove.children import Child, ChildDied
from stargrove.errors import UserError
from stargrove.forest.records import load_session
from stargrove.forest.spaces import Space
from stargrove.forest.subjects import require_subject
from stargrove.progress import OnProgress, ignore
from stargrove.store.durable import sync_folder
from stargrove.store.folders import StrPath, is_same, writing_to
from stargrove.store.sharing import patiently

OWN_FILES = ("stargrove.db", "receipts.key")


@dataclass(frozen=True)
class ExportReport:
    """`conversations` are trees, and `documents` the episodes that are in none."""

    path: Path
    bytes: int
    subjects: tuple[str, ...]
    conversations: int
    messages: int
    documents: int
    memories: int


class Exports:
    """`grove.exports`. Each method writes one zip, from one moment, that `imports.run` restores.

    The file appears whole or not at all, and replaces any of its name. `language`, `en` or `zh`, is
    that of the headings in its Markdown.
    """

    def __init__(self, space: Space) -> None:
        self._space = space

    def subject(
        self,
        subject: str,
        path: StrPath,
        *,
        language: str = "en",
        on_progress: OnProgress = ignore,
        stop: threading.Event | None = None,
    ) -> ExportReport:
        with self._space.read() as transaction:
            require_subject(transaction, subject)
        return self._write(path, subject, None, language, on_progress, stop)

    def tree(
        self,
        session_id: str,
        path: StrPath,
        *,
        language: str = "en",
        on_progress: OnProgress = ignore,
        stop: threading.Event | None = None,
    ) -> ExportReport:
        """Any session names its whole tree. What it took from other trees goes as ids only."""
        with self._space.read() as transaction:
            load_session(transaction, session_id)
        return self._write(path, None, session_id, language, on_progress, stop)

    def everything(
        self,
        path: StrPath,
        *,
        language: str = "en",
        on_progress: OnProgress = ignore,
        stop: threading.Event | None = None,
    ) -> ExportReport:
        """Every subject of this space, with its profiles and its policy."""
        return self._write(path, None, None, language, on_progress, stop)

    def _write(
        self,
        path: StrPath,
        subject: str | None,
        session_id: str | None,
        language: str,
        on_progress: OnProgress,
        stop: threading.Event | None,
    ) -> ExportReport:
        database = self._space.database.path
        target = _checked_target(path, database.parent)
        partial = target.with_name(f"{target.name[:40]}.{os.urandom(4).hex()}.partial")
        try:
            with writing_to(target.parent):
                partial.touch(mode=0o600, exist_ok=False)
            exporter = "stargrove.archive.writing.exporter:Exporter"
            with Child(exporter, database, self._space.id, partial) as child:
                writing = child.call("write", subject, session_id, language)
                counts = writing.result(on_progress, stop)
                problem = child.call("read_back").result(on_progress, stop)
            with writing_to(target.parent):
                patiently(partial.replace, target)
                # A power cut must not keep an erasure that follows, and lose the export's name.
                sync_folder(target.parent)
                size = target.stat().st_size
        except ChildDied as error:
            raise UserError("The export stopped unexpectedly; try it again.") from error
        finally:
            with suppress(OSError):
                partial.unlink()
        if problem is not None:
            raise UserError(
                "{name} was written and its notes can be read, but Stargrove could not restore "
                "it; keep your data, and run `stargrove doctor`.",
                name=target.name,
            ) from problem
        return ExportReport(target, size, **counts)


def _checked_target(path: StrPath, data_folder: Path) -> Path:
    given = Path(path).expanduser().absolute()
    with writing_to(given.parent):
        target = Path(os.path.realpath(given))
        is_own = is_same(target.parent, data_folder) and target.name.lower().startswith(OWN_FILES)
        if is_own or (target.exists() and not target.is_file()):
            raise UserError(
                "An export cannot take the place of {path}; give the name of a zip file.",
                path=given,
            )
        if not target.parent.is_dir():
            raise UserError(
                "There is no folder {folder}; make it, or choose another.", folder=given.parent
            )
    return target
