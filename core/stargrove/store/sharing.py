"""Files on Windows, which will not replace or delete one that any program has open."""

import shutil
import stat
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

ACCESS_DENIED, SHARING_VIOLATION = 5, 32
TRIES, PAUSE_SECONDS = 40, 0.05


def is_held_open(error: OSError) -> bool:
    return getattr(error, "winerror", None) == SHARING_VIOLATION


def patiently(change: Callable[..., T], *arguments: Any, **options: Any) -> T:
    """Outwait a reader of ours, a virus scanner or the search indexer."""
    for _ in range(TRIES):
        try:
            return change(*arguments, **options)
        except OSError as error:
            # Replacing an open file is reported as a lack of rights.
            if getattr(error, "winerror", None) not in (ACCESS_DENIED, SHARING_VIOLATION):
                raise
        time.sleep(PAUSE_SECONDS)
    return change(*arguments, **options)


def remove_folder(folder: Path) -> None:
    """With its read-only files, such as a git clone's, which Windows would refuse to delete."""
    try:
        shutil.rmtree(folder)
    except PermissionError:
        for file in folder.rglob("*"):
            if file.is_file() and not file.is_symlink():
                file.chmod(file.stat().st_mode | stat.S_IWRITE)
        patiently(shutil.rmtree, folder)
