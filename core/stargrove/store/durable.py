"""Changes to files that a crash or a power cut leaves either whole or undone."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from stargrove.store.sharing import patiently


def sync_folder(folder: Path) -> None:
    # Windows and some network drives cannot sync a folder.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def put_in_place(finished: Path, path: Path) -> None:
    with finished.open("r+b") as file:
        os.fsync(file.fileno())
    patiently(finished.replace, path)
    sync_folder(path.parent)


def unfinished(path: Path) -> Path:
    """An empty, private file in which to prepare `path`."""
    part = path.with_name(f"{path.name}.part")
    part.unlink(missing_ok=True)
    part.touch(mode=0o600)
    return part


def write_whole(path: Path, content: bytes) -> None:
    part = unfinished(path)
    try:
        part.write_bytes(content)
        put_in_place(part, path)
    finally:
        part.unlink(missing_ok=True)


def copy_whole(source: Path, path: Path) -> None:
    """Never for a database that this process has open: closing a file drops its POSIX locks."""
    part = unfinished(path)
    try:
        shutil.copyfile(source, part)
        put_in_place(part, path)
    finally:
        part.unlink(missing_ok=True)
