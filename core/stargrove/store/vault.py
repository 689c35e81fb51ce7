"""The backups and kept files of one data folder, wherever they lie."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, cast

from filelock import FileLock, Timeout

from stargrove.errors import Cancelled, StorageError
from stargrove.store.damage import is_lost, lost, require_sound
from stargrove.store.database import Database, FileDamaged
from stargrove.store.durable import copy_whole, put_in_place, sync_folder, unfinished
from stargrove.store.folders import Folders, make_private_folder, writing_to
from stargrove.store.ledger import Ledger, read_ledger, write_ledger
from stargrove.store.leftovers import sweep
from stargrove.store.sharing import patiently

Kind = Literal[
    "automatic", "manual", "before-upgrade", "before-restore", "after-erasure", "damaged"
]

STAMP = "%Y%m%dT%H%M%S.%fZ"
# What follows `.db` marks a file that belongs to the backup, or one that was never finished.
OURS = re.compile(r"stargrove-(?P<stamp>\d{8}T\d{6}\.\d{6}Z)-(?P<kind>[a-z-]+)\.db(?P<rest>.*)")


@dataclass(frozen=True)
class Backup:
    """A copy of the whole file, every space included. A `damaged` one is kept, never restored."""

    name: str
    path: Path
    kind: Kind
    made_at: datetime
    size: int


@dataclass(frozen=True)
class Replacement:
    """`fresh` is None if there was no room for it. `unreached` folders still hold old backups."""

    fresh: Backup | None
    removed: int
    unreached: tuple[Path, ...]


class Vault:
    def __init__(self, data: Path) -> None:
        self.folders = Folders(data, data / "models")
        self._lock = FileLock(self.folders.locks / "backups.lock", mode=0o600)

    @contextmanager
    def locked(self, stop: threading.Event | None = None) -> Iterator[None]:
        """Wait until no thread or process is making a backup, and let none start. May nest."""
        with writing_to(self.folders.data):
            make_private_folder(self.folders.data)
            make_private_folder(self.folders.locks)
            while not self._lock_within(0.1):
                if stop is not None and stop.is_set():
                    raise Cancelled
        try:
            yield
        finally:
            self._lock.release()

    @property
    def ledger(self) -> Ledger:
        return read_ledger(self.folders.data)

    @contextmanager
    def amending(self) -> Iterator[Ledger]:
        with self.locked():
            ledger = self.ledger
            yield ledger
            if ledger != self.ledger:
                write_ledger(self.folders.data, ledger)

    def places(self) -> list[Path]:
        """The folders whose backups may be offered."""
        ledger = self.ledger
        current = [Path(place) for place in ledger.elsewhere if place not in ledger.stale]
        return [self.folders.backups, *current]

    def backups(self) -> list[Backup]:
        """Newest first."""
        found = [describe(file) for place in self.places() for file in files_in(place)]
        return sorted(filter(None, found), key=lambda backup: backup.name, reverse=True)

    def check(self, stop: threading.Event | None = None) -> None:
        """Raises FileDamaged, and remembers the finding for every process to see."""
        try:
            if is_lost(self.folders.database):
                raise lost(self.folders.database)
            require_sound(self.folders.database, stop)
        except FileDamaged:
            self.note_damage(True)
            raise
        self.note_damage(False)

    def note_damage(self, found: bool) -> None:
        with suppress(StorageError):
            if self.ledger.damaged != found:
                with self.amending() as ledger:
                    ledger.damaged = found

    def make(self, kind: Kind, stop: threading.Event | None = None) -> Backup:
        """Only of a sound file. While the chosen folder fails, backups go into the data folder."""
        with self.locked(stop):
            self.check(stop)
            self.tidy()
            chosen = self.ledger.chosen
            # A missing folder is never made again: it would be on the wrong disk.
            if chosen and Path(chosen) in self.places() and reachable(Path(chosen)):
                with suppress(StorageError):
                    return self._write(Path(chosen), kind, stop)
            return self._write(self._own_folder(), kind, stop)

    def keep_damaged(self) -> Backup:
        """Copy the closed file byte for byte, with its WAL."""
        path = self._own_folder() / _new_name("damaged")
        database = self.folders.database
        with self.locked(), writing_to(path.parent):
            self._copy_key(path)
            if (wal := beside(database, "-wal")).exists():
                copy_whole(wal, beside(path, "-wal"))
            if database.exists():
                copy_whole(database, path)
            else:
                path.touch(mode=0o600)
        return cast(Backup, describe(path))

    def remove(self, backup: Backup) -> None:
        with self.locked(), writing_to(backup.path.parent):
            for file in sorted(files_in(backup.path.parent)):
                if file.name.startswith(backup.name):
                    patiently(file.unlink, missing_ok=True)

    def replace_all(self) -> Replacement:
        """Leave one fresh backup, and no other copy of the file. Safe to repeat after a crash.

        Raises FileDamaged, with nothing removed, rather than give up sound backups for a bad one.
        """
        with self.locked():
            fresh = None
            try:
                fresh = self.make("after-erasure")
            except FileDamaged:
                raise
            except StorageError:
                pass  # most likely there is no room until the old ones have gone
            ledger = self.ledger
            removed = len([backup for backup in self.backups() if backup != fresh])
            with writing_to(self.folders.data):
                _empty(self.folders.backups, but=fresh)
                for leftover in self.folders.data.glob(f"{self.folders.database.name}.part*"):
                    leftover.unlink()
            unreached = [place for place in ledger.elsewhere if not _emptied(Path(place), fresh)]
            with self.amending() as ledger:
                ledger.stale = unreached
                ledger.leftovers = sweep(self.folders.data, ledger.leftovers)
                ledger.former = [place for place in ledger.former if place in unreached]
            if fresh is None:
                with suppress(StorageError):
                    fresh = self.make("after-erasure")
            return Replacement(fresh, removed, self.unreached())

    def unreached(self) -> tuple[Path, ...]:
        """Folders with copies that should be gone."""
        ledger = self.ledger
        return tuple(map(Path, [*ledger.stale, *(left.folder for left in ledger.leftovers)]))

    def tidy(self) -> None:
        """Empty the unreached folders that have come back, and drop what is half-written."""
        with self.amending() as ledger:
            ledger.leftovers = sweep(self.folders.data, ledger.leftovers)
            emptied = [place for place in ledger.stale if _emptied(Path(place))]
            ledger.stale = [place for place in ledger.stale if place not in emptied]
            ledger.former = [place for place in ledger.former if place not in emptied]
            for place in self.places():
                for file in files_in(place):
                    if ".part" in file.name:
                        with suppress(OSError):
                            file.unlink()

    def _write(self, folder: Path, kind: Kind, stop: threading.Event | None) -> Backup:
        path = folder / _new_name(kind)
        with writing_to(folder), closing(Database(self.folders.database)) as database:
            part = unfinished(path)
            try:
                # Unlike a copy of the pages, this takes no remnant of deleted text along.
                database.at_length("VACUUM INTO ?", (str(part),), stop=stop)
                self._copy_key(path)
                put_in_place(part, path)
            finally:
                part.unlink(missing_ok=True)
        return cast(Backup, describe(path))

    def _copy_key(self, backup: Path) -> None:
        if self.folders.receipt_key.exists():
            copy_whole(self.folders.receipt_key, beside(backup, ".key"))

    def _own_folder(self) -> Path:
        with writing_to(self.folders.data):
            make_private_folder(self.folders.backups)
        return self.folders.backups

    def _lock_within(self, seconds: float) -> bool:
        try:
            self._lock.acquire(timeout=seconds)
        except Timeout:
            return False
        return True


def beside(path: Path, ending: str) -> Path:
    return path.with_name(path.name + ending)


def reachable(folder: Path) -> bool:
    try:
        next(folder.iterdir(), None)
    except OSError:
        return False
    return True


def files_in(folder: Path) -> list[Path]:
    """Only files that we named; none if the folder cannot be reached."""
    try:
        return [file for file in folder.iterdir() if OURS.fullmatch(file.name)]
    except OSError:
        return []


def describe(path: Path) -> Backup | None:
    """None for what is not a finished backup, or has just been rotated out."""
    named = OURS.fullmatch(path.name)
    if named is None or named["rest"]:
        return None
    try:
        made_at = datetime.strptime(named["stamp"], STAMP).replace(tzinfo=UTC)
        return Backup(path.name, path, cast(Kind, named["kind"]), made_at, path.stat().st_size)
    except (OSError, ValueError):
        return None


def _new_name(kind: Kind) -> str:
    return f"stargrove-{datetime.now(UTC).strftime(STAMP)}-{kind}.db"


def _empty(folder: Path, but: Backup | None) -> None:
    # By prefix, to take along the copies that a sync client makes, such as `… (conflict).db`.
    for file in folder.glob("stargrove-????????T??????.*"):
        if but is None or not file.name.startswith(but.name):
            patiently(file.unlink, missing_ok=True)
    sync_folder(folder)


def _emptied(folder: Path, but: Backup | None = None) -> bool:
    if not reachable(folder):
        return False
    try:
        _empty(folder, but)
    except OSError:
        return False
    return True
