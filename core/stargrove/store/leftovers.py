"""Removing the copy that a move of the data leaves behind, whether it was finished or not."""

from pathlib import Path

from stargrove.store.durable import sync_folder
from stargrove.store.folders import Folders, usual_folder
from stargrove.store.ledger import Leftover
from stargrove.store.sharing import remove_folder


def stamp_of(database: Path) -> str:
    status = database.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def sweep(data: Path, leftovers: list[Leftover]) -> list[Leftover]:
    """Returns those that remain. Only the folder in use may remove the other."""
    if not leftovers or data != usual_folder("data"):
        return leftovers
    return [leftover for leftover in leftovers if not _removed(leftover)]


def _removed(leftover: Leftover) -> bool:
    folder = Path(leftover.folder)
    database = Folders(folder, folder).database
    try:
        present = {entry.name for entry in folder.iterdir()}
        if "locks" not in present:
            return False  # an empty place where a disk is usually mounted
        if database.name in present and stamp_of(database) != leftover.stamp:
            return False  # someone has worked in it since, so it is no longer a mere copy
        for name in present:
            if name.removesuffix(".part") in leftover.names:
                entry = folder / name
                if entry.is_dir() and not entry.is_symlink():
                    remove_folder(entry)
                else:
                    entry.unlink()
    except OSError:
        return False
    sync_folder(folder)
    return True
