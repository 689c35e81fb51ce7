"""The folders: how much they hold, whether all is well in them, and moving them."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from stargrove.archive.doctor import Doctor, Finding, free_bytes, synced_warning
from stargrove.archive.worktree_care import relink_worktrees
from stargrove.errors import UserError
from stargrove.store import relocation
from stargrove.store.folders import (
    Movable,
    StrPath,
    default_folder,
    full_path,
    locate_folders,
    remember_folder,
)
from stargrove.store.preferences import require_one_of
from stargrove.store.synced import sync_service
from stargrove.store.vault import Vault, files_in


@dataclass(frozen=True)
class DiskUse:
    """In bytes. `free` is on the data folder's disk."""

    database: int
    backups: int
    branch_cache: int
    models: int
    free: int
    worktrees: int = 0


@dataclass(frozen=True)
class Place:
    """A folder is not `movable` if an argument or an environment variable names it."""

    path: Path
    movable: bool
    is_default: bool
    warning: UserError | None


class Storage:
    """`grove.storage`, or `Storage()` for a file that is closed or cannot be opened.

    `which` is `data` or `models`. A `folder` of None is the default one.
    """

    def __init__(
        self, data_dir: StrPath | None = None, *, models_dir: StrPath | None = None
    ) -> None:
        self._given = data_dir, models_dir
        self._folders = locate_folders(*self._given)

    def use(self) -> DiskUse:
        folders = self._folders
        places = Vault(folders.data).places()
        return DiskUse(
            _size(folders.data.glob(f"{folders.database.name}*")),
            _size(file for place in places for file in files_in(place)),
            _size(folders.branch_cache.rglob("*")),
            _size(folders.models.rglob("*")),
            free_bytes(folders.data),
            _size(folders.worktrees.rglob("*")),
        )

    def diagnose(self, *, stop: threading.Event | None = None) -> list[Finding]:
        """Check the file, its references and index, the folders, disk, backups and models."""
        return Doctor(self._folders, stop).findings()

    def place(self, which: Movable) -> Place:
        require_one_of(which, ("data", "models"))
        return self._describe(which, getattr(self._folders, which))

    def plan_move(self, which: Movable, folder: StrPath | None) -> Place:
        """Where `move` would put it: in a folder of Stargrove's own inside `folder`."""
        require_one_of(which, ("data", "models"))
        return self._describe(which, relocation.destination(self._folders, which, _path(folder)))

    def move(self, which: Movable, folder: StrPath | None) -> Path:
        """Move it, and remember where to. Every Grove on the file must be closed."""
        require_one_of(which, ("data", "models"))
        move = relocation.move_data if which == "data" else relocation.move_models
        moved = move(self._folders, _path(folder))
        self._folders = locate_folders(*self._given)
        if which == "data":
            relink_worktrees(self._folders)
        return moved

    def use_data(self, folder: StrPath | None) -> None:
        """Remember a folder that holds data already, as after a disk's name has changed."""
        relocation.require_movable(self._folders, "data")
        place = _path(folder) or default_folder("data")
        if folder is not None:
            found = [at for at in (place, place / "Stargrove") if (at / "stargrove.db").is_file()]
            if not found:
                raise UserError(
                    "{folder} holds no stargrove.db; choose the folder that does.", folder=place
                )
            place = found[0]
        remember_folder("data", place)
        self._folders = locate_folders(*self._given)

    def _describe(self, which: Movable, path: Path) -> Place:
        service = sync_service(path) if which == "data" else None
        warning = synced_warning(service) if service else None
        return Place(path, which in self._folders.movable, path == default_folder(which), warning)


def _path(folder: StrPath | None) -> Path | None:
    return None if folder is None else full_path(folder)


def _size(paths: Iterable[Path]) -> int:
    total = 0
    for path in paths:
        with suppress(OSError):
            total += path.stat().st_size if path.is_file() else 0
    return total
