"""Putting another file in the place of the database. A crash leaves the old one or the new one."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from stargrove.errors import UserError
from stargrove.store import migrations, restored_nodes
from stargrove.store.damage import is_lost, require_sound
from stargrove.store.database import Database, FileDamaged
from stargrove.store.durable import copy_whole, put_in_place, unfinished
from stargrove.store.folders import writing_to
from stargrove.store.sharing import patiently, remove_folder
from stargrove.store.vault import Backup, Vault, beside


def require_restorable(file: Path, shown: Path) -> None:
    """`file` is the backup `shown`, or a copy of it."""
    unusable = UserError(
        "{path} is damaged or is not a Stargrove backup; choose another.", path=shown
    )
    if is_lost(file):
        raise unusable
    try:
        require_sound(file)
    except FileDamaged as error:
        raise unusable from error
    with closing(Database(file)) as database, database.read() as transaction:
        if not migrations.checked_version(shown, transaction, len(migrations.known_steps())):
            raise unusable


def restore(vault: Vault, backup: Path) -> Backup | None:
    """The caller has the file to itself. Returns what is kept of the old one, if there was one."""
    with _staged(vault) as staged:
        shutil.copyfile(backup, staged)
        if (wal := beside(backup, "-wal")).exists():  # as beside a file that was copied by hand
            beside(staged, "-wal").touch(mode=0o600)
            shutil.copyfile(wal, beside(staged, "-wal"))
        require_restorable(staged, backup)
        kept = _keep(vault)
        claimed = restored_nodes.disarm(staged, vault.folders.database)
        _swap(vault, staged)
        restored_nodes.mark_unclaimed(vault.folders, claimed)
        # Receipts verify only with the key that signed them. The old key is beside `kept`.
        if (key := beside(backup, ".key")).exists():
            copy_whole(key, vault.folders.receipt_key)
    return kept


def start_afresh(vault: Vault) -> Backup | None:
    with _staged(vault) as staged:
        with closing(Database(staged)) as database:
            migrations.migrate(database, migrations.known_steps(), in_use=lambda: False)
        kept = _keep(vault)
        _swap(vault, staged)
        restored_nodes.mark_unclaimed(vault.folders, set())
    return kept


@contextmanager
def _staged(vault: Vault) -> Iterator[Path]:
    database = vault.folders.database

    def discard() -> None:
        for file in database.parent.glob(f"{database.name}.part*"):
            file.unlink()

    with writing_to(database.parent):
        discard()
        try:
            yield unfinished(database)
        finally:
            discard()


def _keep(vault: Vault) -> Backup | None:
    database = vault.folders.database
    if all(map(is_lost, (database, beside(database, "-wal"), vault.folders.receipt_key))):
        return None
    try:
        if vault.folders.erasure_marker.exists():
            vault.check()
            raise UserError("An erasure has not finished; open Stargrove once, and try again.")
        return vault.make("before-restore")
    except FileDamaged:
        return vault.keep_damaged()


def _swap(vault: Vault, staged: Path) -> None:
    database = vault.folders.database
    # The cache can hold words that the restored file does not, and no erasure would find them.
    if vault.folders.branch_cache.exists():
        remove_folder(vault.folders.branch_cache)
    # Finishing an erasure of the damaged file would remove that file, and erase nothing here.
    vault.folders.erasure_marker.unlink(missing_ok=True)
    # SQLite would play an old WAL into the new file.
    for ending in ("-wal", "-shm", "-journal"):
        patiently(beside(database, ending).unlink, missing_ok=True)
    put_in_place(staged, database)
    vault.note_damage(False)
