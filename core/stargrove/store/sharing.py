"""Files on Windows, which will not replace or delete one that any program has open."""

import os
import shutil
import stat
import sys
import time
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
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


def is_link(path: Path) -> bool:
    """Unlike `is_symlink`, it knows Windows' junctions, which any user can make."""
    try:
        path.readlink()
    except (OSError, ValueError):
        return False
    return True


def remove_folder(folder: Path) -> None:
    """With its read-only parts, such as a git clone's, however deep. No link is followed."""
    if is_link(folder):
        folder.unlink()
        return
    if sys.platform == "win32":
        folder = Path(of_any_length(PureWindowsPath(folder.resolve())))
    try:
        shutil.rmtree(folder)
    except OSError:
        _make_removable(folder)
        patiently(shutil.rmtree, folder)


def of_any_length(path: PureWindowsPath) -> str:
    """A full path, spelt so that Windows goes past 260 characters and takes `nul` for a name."""
    if path.drive.startswith("\\\\?\\"):
        return str(path)
    return rf"\\?\UNC{str(path)[1:]}" if path.drive.startswith("\\") else rf"\\?\{path}"


def _make_removable(tree: Path) -> None:
    tree.chmod(stat.S_IRWXU)
    for parent, folders, files in os.walk(tree):
        folders[:] = [name for name in folders if not is_link(Path(parent, name))]
        # Only Windows refuses to remove a read-only file.
        for name in folders + (files if sys.platform == "win32" else []):
            if not is_link(Path(parent, name)):
                Path(parent, name).chmod(stat.S_IRWXU)
