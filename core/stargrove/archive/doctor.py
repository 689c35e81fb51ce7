"""A check-up of everything that Stargrove depends on. It works when the file cannot be opened."""

import os
import shutil
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from stargrove.archive.worktree_care import check_worktrees
from stargrove.errors import Cancelled, ModelError, StorageError, UserError
from stargrove.models.library.catalogue import load_catalogue
from stargrove.models.library.header import read_header
from stargrove.models.library.shelf import Shelf, gguf_files
from stargrove.models.local.checking import check_llama
from stargrove.models.selection import Selection
from stargrove.store import jobs, migrations
from stargrove.store.backups import Backups
from stargrove.store.database import Database
from stargrove.store.folders import Folders, unwritable
from stargrove.store.opening import require_connected
from stargrove.store.preferences import Preferences, PreferenceStore
from stargrove.store.synced import sync_service

SPARE_BYTES = 200 * 10**6
OVERDUE = timedelta(days=7)

State = Literal["ok", "warning", "problem", "skipped"]


@dataclass(frozen=True)
class Finding:
    """`trouble` is the sentence of a warning or a problem, and `detail` says it in English."""

    name: str
    state: State
    detail: str
    trouble: UserError | None = None


class Skipped(Exception):
    """The check needs a sound file in today's format."""


class Doctor:
    """A check returns what is well, returns a warning, or raises a problem."""

    def __init__(self, folders: Folders, stop: threading.Event | None) -> None:
        self._folders, self._stop = folders, stop
        self._backups = Backups(folders.data)
        self._is_readable = False

    def findings(self) -> list[Finding]:
        checks = {
            "file": self._file,
            "foreign_keys": self._foreign_keys,
            "index": self._index,
            "folders": self._places,
            "disk": self._disk,
            "backups": self._backed_up,
            "agents": self._agents,
            "models": self._models,
            "llama_cpp": self._llama,
        }
        return [_finding(name, check) for name, check in checks.items()]

    def _file(self) -> str:
        require_connected(self._folders)
        if not self._folders.database.exists() and not self._backups.list():
            return "There is no data yet."
        self._backups.check(stop=self._stop)
        newest = len(migrations.known_steps())
        with closing(Database(self._folders.database)) as database, database.read() as transaction:
            version = migrations.checked_version(database.path, transaction, newest)
        self._is_readable = version == newest
        upgrade = "" if self._is_readable else ", to be upgraded when it is next opened"
        return f"{database.path} is sound (format {version}{upgrade})."

    def _foreign_keys(self) -> str:
        with self._open() as database:
            orphans = "SELECT DISTINCT [table] FROM pragma_foreign_key_check"
            tables = [table for (table,) in database.at_length(orphans, stop=self._stop)]
        if tables:
            raise StorageError(
                "Rows of {tables} refer to rows that are gone; restore a backup if you miss "
                "anything.",
                tables=", ".join(tables),
            )
        return "Every reference leads somewhere."

    def _index(self) -> str | UserError:
        with self._open() as database, database.read() as transaction:
            passages = transaction.value("SELECT count(*) FROM passages")
            indexed = transaction.value("SELECT count(*) FROM passage_terms")
            both = transaction.value(
                "SELECT count(*) FROM passage_terms JOIN passages ON key = passage_terms.rowid"
            )
            waiting = transaction.value("SELECT count(*) FROM unembedded")
            failed = transaction.column(
                "SELECT DISTINCT kind FROM jobs WHERE attempts >= ?", (jobs.MAX_ATTEMPTS,)
            )
        if not passages == indexed == both:
            raise StorageError(
                "The search index is out of step with {count} passages; restore a backup.",
                count=passages + indexed - 2 * both,
            )
        if failed:
            return UserError(
                "Some background work ({kinds}) keeps failing; it is tried again when there is "
                "more of it.",
                kinds=", ".join(failed),
            )
        return f"{passages} passages can be searched, and {waiting} wait for the embedder."

    def _places(self) -> str | UserError:
        data, models = self._folders.data, self._folders.models
        require_connected(self._folders)
        if not _is_writable(data):
            raise unwritable(data)
        if service := sync_service(data):
            return synced_warning(service)
        if not _is_writable(models):
            return unwritable(models)
        return f"Data is in {data}, and models are in {models}."

    def _disk(self) -> str | UserError:
        data, database = self._folders.data, self._folders.database
        free = free_bytes(data)
        needed = SPARE_BYTES + (database.stat().st_size if os.access(database, os.F_OK) else 0)
        if free < needed:
            return StorageError(
                "The disk that holds {folder} has only {megabytes} MB left; free some space.",
                folder=data,
                megabytes=free // 10**6,
            )
        return f"{free / 1e9:.1f} GB are free."

    def _backed_up(self) -> str | UserError:
        status = self._backups.status()
        made = [backup for backup in self._backups.list() if backup.kind != "damaged"]
        good = self._backups.last_good() if made else None
        if made and good != made[0]:
            raise StorageError(
                "The newest backup, {path}, cannot be restored; back up again.", path=made[0].path
            )
        if not status.connected:
            return StorageError(
                "The backup folder {folder} is not connected, so backups go into the data folder.",
                folder=status.folder,
            )
        if status.unreached:
            return StorageError(
                "{folder} still holds an old copy of your data; connect it, or delete the copy "
                "yourself.",
                folder=status.unreached[0],
            )
        if good is None:
            return UserError("There is no backup yet; one is made after ten minutes of use.")
        if datetime.now(UTC) - good.made_at > OVERDUE:
            return UserError("The newest backup is more than a week old; back up now.")
        return f"The newest of {len(made)} in {good.path.parent} is sound."

    def _agents(self) -> str | UserError:
        with self._open() as database:
            return check_worktrees(database, self._folders)

    def _models(self) -> str | UserError:
        for file in gguf_files(self._folders.models):
            read_header(file)
        with self._open() as database:
            shelf = Shelf(self._folders.models, database, load_catalogue())
            selection = Selection(shelf, PreferenceStore(database))
            try:
                selection.chat_model(None)
                selection.embedder()
            except ModelError as error:
                return error
            chat, embedder = selection.default_name("chat"), selection.default_name("embedder")
        return f"{chat} answers, and {embedder} embeds."

    def _llama(self) -> str:
        preferences = Preferences()
        with suppress(Skipped), self._open() as database:
            preferences = PreferenceStore(database).get()
        return check_llama(preferences.gpu, self._stop)

    def _open(self) -> AbstractContextManager[Database]:
        if not self._is_readable:
            raise Skipped
        return closing(Database(self._folders.database))


def synced_warning(service: str) -> UserError:
    return UserError(
        "{service} syncs this folder, and can damage a database that is in use; keep the data "
        "elsewhere, and put only the backups there.",
        service=service,
    )


def free_bytes(folder: Path) -> int:
    return shutil.disk_usage(_nearest_existing(folder)).free


def _is_writable(folder: Path) -> bool:
    place = _nearest_existing(folder)
    return place.is_dir() and os.access(place, os.W_OK)


def _nearest_existing(folder: Path) -> Path:
    return next(
        (place for place in (folder, *folder.parents) if os.access(place, os.F_OK)), Path.home()
    )


def _finding(name: str, check: Callable[[], str | UserError]) -> Finding:
    try:
        result = check()
    except Skipped:
        return Finding(name, "skipped", "This needs a sound file in today's format.")
    except Cancelled:
        raise
    except UserError as problem:
        return Finding(name, "problem", str(problem), problem)
    if isinstance(result, UserError):
        return Finding(name, "warning", str(result), result)
    return Finding(name, "ok", result)
