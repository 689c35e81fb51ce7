"""Letting a process into the file, and keeping all of them out while it is replaced or moved."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial

import apsw
from filelock import FileLock, Timeout

from stargrove.errors import StorageError
from stargrove.store import migrations
from stargrove.store.damage import is_lost, lost
from stargrove.store.database import Database
from stargrove.store.folders import (
    Folders,
    default_folder,
    make_private_folder,
    usual_folder,
    writing_to,
)
from stargrove.store.leases import Holder
from stargrove.store.ledger import LEDGER
from stargrove.store.rotation import rotate
from stargrove.store.vault import Vault

DOOR_SECONDS = 120.0
LINGER_MS = 1000
# The process that runs agents leaves a moment after the last of them has paused.
RUNNER_SECONDS = 8.0


class FolderMissing(StorageError):
    """The data folder that the user chose is not there. See `Storage.use_data`."""


@contextmanager
def open_file(folders: Folders) -> Iterator[tuple[Database, Holder]]:
    """In today's format, after a backup if that takes an upgrade."""
    vault, holder = Vault(folders.data), Holder(folders.locks)
    with ExitStack() as opened:
        with _door(folders):
            if is_lost(folders.database) and vault.backups():
                raise lost(folders.database)
            database = opened.enter_context(closing(Database(folders.database)))
            back_up = partial(_back_up_before_upgrade, vault)
            try:
                migrations.migrate(
                    database, migrations.known_steps(), holder.others_are_alive, back_up
                )
            except (apsw.SQLError, UnicodeDecodeError):
                vault.check()  # if the file is sound, the fault is ours
                raise
            holder.enter()
            opened.callback(holder.leave)
        with suppress(StorageError):
            if vault.ledger.leftovers:
                vault.tidy()
        yield database, holder


@contextmanager
def alone(folders: Folders) -> Iterator[None]:
    """No process has the file open, and no Stargrove can open it until this ends."""
    with _door(folders):
        holder = Holder(folders.locks)
        deadline = time.monotonic() + RUNNER_SECONDS * folders.worktrees.exists()
        while holder.others_are_alive() and time.monotonic() < deadline:
            time.sleep(0.05)
        if _agents_are_running(folders):
            raise StorageError("Agents are still at work; pause them and try again.")
        if holder.others_are_alive() or _is_open_elsewhere(folders):
            raise StorageError(
                "{path} is open in another window or program; close that and try again.",
                path=folders.database,
            )
        yield


def require_connected(folders: Folders) -> None:
    """Starting an empty file in its place would look as if everything had been lost."""
    was_chosen = "data" in folders.movable and folders.data != default_folder("data")
    with writing_to(folders.data):
        is_there = folders.database.exists() or (folders.data / LEDGER).exists()
    if was_chosen and not is_there:
        raise FolderMissing(
            "Your data folder, {folder}, is not there; connect its disk and try again.",
            folder=folders.data,
        )


@contextmanager
def _door(folders: Folders) -> Iterator[None]:
    require_connected(folders)
    lock = FileLock(folders.locks / "door.lock", mode=0o600)
    with writing_to(folders.data):
        make_private_folder(folders.data)
        make_private_folder(folders.locks)
        try:
            lock.acquire(timeout=DOOR_SECONDS)
        except Timeout as error:
            raise StorageError(
                "Another Stargrove is upgrading, restoring or moving {path}; "
                "wait for it to finish.",
                path=folders.database,
            ) from error
    try:
        if "data" in folders.movable and folders.data != usual_folder("data").absolute():
            raise StorageError("The data folder has just been moved; try again.")
        yield
    finally:
        lock.release()


def _agents_are_running(folders: Folders) -> bool:
    try:
        with FileLock(folders.locks / "runner.lock", mode=0o600).acquire(blocking=False):
            return False
    except Timeout:
        return True


def _is_open_elsewhere(folders: Folders) -> bool:
    """Sees any program that uses SQLite. Closing this, the last connection, empties the WAL."""
    if is_lost(folders.database):
        return False
    try:
        with closing(apsw.Connection(str(folders.database))) as probe:
            probe.set_busy_timeout(LINGER_MS)
            probe.execute("PRAGMA locking_mode = exclusive; BEGIN EXCLUSIVE; COMMIT").fetchall()
    except (apsw.Error, UnicodeDecodeError) as error:
        return isinstance(error, apsw.BusyError)
    return False


def _back_up_before_upgrade(vault: Vault) -> None:
    rotate(vault, vault.make("before-upgrade"))
