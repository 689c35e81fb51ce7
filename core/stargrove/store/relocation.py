"""Moving the data or the models to another folder.

Everything is copied first, and one write, of the remembered choice, makes the copy the real one.
Each data folder's ledger names the other as a leftover, so after a crash only one of them stays.
"""

import filecmp
import os
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from stargrove.errors import StorageError, UserError
from stargrove.store.damage import require_sound
from stargrove.store.durable import copy_whole, put_in_place, sync_folder, unfinished
from stargrove.store.folders import (
    CHOICES,
    Folders,
    Movable,
    default_folder,
    disk_full,
    make_private_folder,
    remember_folder,
    writing_to,
)
from stargrove.store.ledger import LEDGER, Leftover, write_ledger
from stargrove.store.leftovers import stamp_of
from stargrove.store.opening import alone
from stargrove.store.vault import Vault, beside

OWN_NAMES: dict[Movable, str] = {"data": "Stargrove", "models": "Stargrove models"}
VARIABLES: dict[Movable, str] = {"data": "STARGROVE_DATA_DIR", "models": "STARGROVE_MODELS_DIR"}
CLUTTER = {".DS_Store", "desktop.ini", "Thumbs.db", "locks"}


def require_movable(folders: Folders, which: Movable) -> None:
    if which not in folders.movable:
        raise UserError(
            "This folder is set by {variable} or by the program that started Stargrove; "
            "change it there.",
            variable=VARIABLES[which],
        )


def destination(folders: Folders, which: Movable, chosen: Path | None) -> Path:
    """A folder of our own inside `chosen`, unless that is one. Nothing is changed."""
    require_movable(folders, which)
    source, default = getattr(folders, which), default_folder(which)
    target = chosen or default
    with writing_to(target):
        if target.resolve() == default.resolve():
            target = default
        elif target.name != OWN_NAMES[which]:
            target /= OWN_NAMES[which]  # so that a later move takes nobody else's files along
        inside = [source] if which == "models" else [source, folders.models]
        if any(target.resolve().is_relative_to(each.resolve()) for each in inside):
            raise UserError(
                "{folder} is, or lies inside, a folder that Stargrove uses now; choose another.",
                folder=target,
            )
        if which == "data" and _movables(replace(folders, data=target)):
            raise _occupied(target)
    return target


def move_data(folders: Folders, chosen: Path | None) -> Path:
    vault = Vault(folders.data)
    with alone(folders), vault.locked():
        vault.tidy()
        target = destination(folders, "data", chosen)
        vault.check()
        if beside(folders.database, "-wal").exists():
            raise disk_full(folders.data)  # or SQLite would have emptied it into the file
        try:
            _copy_data(folders, vault, target)
            remember_folder("data", target)
        except BaseException:
            with suppress(StorageError):
                vault.tidy()
            raise
        Vault(target).tidy()
    return target


def move_models(folders: Folders, chosen: Path | None) -> Path:
    with alone(folders):
        target = destination(folders, "models", chosen)
        files = [file for file in folders.models.rglob("*") if not file.is_dir()]
        copies = {file: target / file.relative_to(folders.models) for file in files}
        with writing_to(target):
            target.mkdir(parents=True, exist_ok=True)
            for file, copy in copies.items():
                _copy_model(file, copy)
        remember_folder("models", target)
        for file in files:
            with suppress(OSError):
                file.unlink()
    return target


def _copy_data(folders: Folders, vault: Vault, target: Path) -> None:
    entries, new = _movables(folders), replace(folders, data=target)
    sidecars = [f"{new.database.name}{ending}" for ending in ("-wal", "-shm")]
    names = [*(entry.name for entry in entries), LEDGER, *sidecars]
    left_here = Leftover(str(folders.data), names, stamp_of(folders.database))
    others = [each for each in vault.ledger.leftovers if each.folder != str(target)]

    def note_copy(stamp: str | None) -> None:
        with vault.amending() as ledger:
            ledger.leftovers = [*others, Leftover(str(target), names, stamp)]

    with writing_to(target):
        make_private_folder(target)
        make_private_folder(new.locks)
        note_copy(None)
        for entry in entries:
            if entry == folders.worktrees:
                # Git takes a link's target and a file's mode for part of the work.
                shutil.copytree(entry, new.worktrees, True, _not_files, _copy_with_mode)
            elif entry != folders.database and entry.name != LEDGER:
                _copy(entry, target / entry.name)
        part = unfinished(new.database)
        shutil.copyfile(folders.database, part)
        note_copy(stamp_of(part))
        put_in_place(part, new.database)
        require_sound(new.database)
        write_ledger(target, replace(vault.ledger, leftovers=[*others, left_here]))


def _copy(source: Path, copy: Path) -> None:
    if source.is_symlink():
        copy.symlink_to(source.resolve(), source.is_dir())
    elif source.is_dir():
        make_private_folder(copy)
        for entry in source.iterdir():
            _copy(entry, copy / entry.name)
    else:
        copy_whole(source, copy)


def _copy_with_mode(source: str, copy: str) -> None:
    shutil.copyfile(source, copy)
    with Path(copy).open("r+b") as file:
        os.fsync(file.fileno())
    shutil.copystat(source, copy)


def _not_files(folder: str, names: list[str]) -> list[str]:
    """Such as a socket that a test has left."""
    paths = (Path(folder, name) for name in names)
    return [p.name for p in paths if not (p.is_symlink() or p.is_dir() or p.is_file())]


def _copy_model(file: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    if copy.exists():
        if not filecmp.cmp(file, copy, shallow=False):
            raise _occupied(copy.parent)
        return
    try:
        copy.hardlink_to(file.resolve())  # on the same disk, this takes no time and no room
        sync_folder(copy.parent)
    except OSError:
        copy_whole(file, copy)


def _movables(folders: Folders) -> list[Path]:
    """The models, and the file that remembers the folders, may lie in the data folder and stay."""
    staying = folders.models, default_folder("models")
    return [
        entry
        for entry in _contents(folders.data)
        if entry.name != CHOICES and not any(each.is_relative_to(entry) for each in staying)
    ]


def _contents(folder: Path) -> list[Path]:
    entries = folder.iterdir() if folder.exists() else ()
    return sorted(entry for entry in entries if entry.name not in CLUTTER)


def _occupied(folder: Path) -> UserError:
    return UserError("{folder} holds other files already; choose an empty folder.", folder=folder)
