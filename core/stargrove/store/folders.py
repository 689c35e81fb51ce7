"""Where the user's data and models live."""

import errno
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import platformdirs

from stargrove.errors import StorageError
from stargrove.store.durable import write_whole
from stargrove.store.sharing import is_held_open

StrPath = str | os.PathLike[str]
Movable = Literal["data", "models"]

CHOICES = "folders.json"


@dataclass(frozen=True)
class Folders:
    """`movable` are those that neither an argument nor an environment variable has fixed."""

    data: Path
    models: Path
    movable: frozenset[Movable] = frozenset()

    @property
    def database(self) -> Path:
        return self.data / "stargrove.db"

    @property
    def branch_cache(self) -> Path:
        return self.data / "branch-cache"

    @property
    def receipt_key(self) -> Path:
        return self.data / "receipts.key"

    @property
    def skills(self) -> Path:
        return self.data / "skills"

    @property
    def worktrees(self) -> Path:
        return self.data / "worktrees"

    @property
    def step_prompts(self) -> Path:
        return self.data / "step-prompts"

    @property
    def backups(self) -> Path:
        return self.data / "backups"

    @property
    def erasure_marker(self) -> Path:
        return self.data / "erasure.pending"

    @property
    def locks(self) -> Path:
        return self.data / "locks"


def locate_folders(data: StrPath | None, models: StrPath | None) -> Folders:
    """An argument wins over its environment variable, and that over the user's usual folder."""
    fixed: dict[Movable, StrPath | None] = {
        "data": data or os.environ.get("STARGROVE_DATA_DIR"),
        "models": models or os.environ.get("STARGROVE_MODELS_DIR"),
    }
    return Folders(
        full_path(fixed["data"] or usual_folder("data")),
        full_path(fixed["models"] or usual_folder("models")),
        frozenset(which for which, path in fixed.items() if not path),
    )


def full_path(path: StrPath) -> Path:
    return Path(path).expanduser().absolute()


def is_same(one: Path, other: Path) -> bool:
    """However they are spelt. False if either is not there."""
    try:
        return one.samefile(other)
    except OSError:
        return False


def default_folder(which: Movable) -> Path:
    home = platformdirs.user_data_path("Stargrove", appauthor=False)
    return home if which == "data" else home / "models"


def usual_folder(which: Movable) -> Path:
    """The one that the user chose, or else the default."""
    return _choices().get(which) or default_folder(which)


def remember_folder(which: Movable, folder: Path) -> None:
    file, chosen = _choices_file(), _choices() | {which: folder}
    if folder == default_folder(which):
        del chosen[which]
    with writing_to(file.parent):
        make_private_folder(file.parent)
        write_whole(file, json.dumps(chosen, default=str, indent=2).encode())


def _choices_file() -> Path:
    return platformdirs.user_config_path("Stargrove", appauthor=False) / CHOICES


def _choices() -> dict[str, Path]:
    file = _choices_file()
    try:
        return {which: Path(path) for which, path in json.loads(file.read_bytes()).items()}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise StorageError(
            "{path} says where your folders are, and cannot be read; correct it or delete it.",
            path=file,
        ) from error


def make_private_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def disk_full(folder: Path) -> StorageError:
    return StorageError(
        "The disk that holds {folder} is full; free some space and try again.", folder=folder
    )


def unwritable(folder: Path) -> StorageError:
    return StorageError(
        "Stargrove cannot write to {folder}; make it a folder that you may write to, "
        "or choose another.",
        folder=folder,
    )


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Turn the system's refusals into sentences."""
    try:
        yield
    except OSError as error:
        if is_held_open(error):
            raise StorageError(
                "Another program has locked {path}; close it and try again.",
                path=error.filename or folder,
            ) from error
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        raise (disk_full if full else unwritable)(folder) from error
