"""The difference between two trees, file by file and within the review's limits."""

from collections.abc import Iterator
from typing import IO

from stargrove.agents.git.command import Git, fields
from stargrove.agents.git.merging import shown
from stargrove.agents.git.records import (
    MAX_DIFF_BYTES,
    MAX_FILES,
    MAX_PATCH_BYTES,
    FileChange,
    FileDiff,
)

_CHANGES: dict[str, FileChange] = {"A": "added", "D": "deleted", "R": "renamed"}
_DIFF = ("diff-tree", "-r", "-M", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")


def file_diffs(git: Git, old: str, new: str) -> tuple[tuple[FileDiff, ...], int]:
    """The first files, and how many more there are."""
    items = fields(git(*_DIFF, "-z", "--raw", "--numstat", old, new))[::-1]
    named = []
    while items and items[-1].startswith(":"):
        old_mode, mode, _, _, status = items.pop()[1:].split()
        old_path = shown(items.pop()) if status[0] == "R" else None
        change = _CHANGES.get(status[0], "modified")
        named.append((shown(items.pop()), change, old_path, mode if int(mode) else old_mode))
    files = []
    with git.started(*_DIFF, "-p", old, new) as process:
        assert process.stdout is not None
        patches = _patches(process.stdout)
        for path, change, old_path, mode in named[:MAX_FILES]:
            added, removed, _ = items.pop().split("\t", 2)
            if old_path is not None:
                del items[-2:]
            is_binary = added == "-"
            counts = (0, 0) if is_binary else (int(added), int(removed))
            patch, cut = next(patches, ("", any(counts)))
            files.append(FileDiff(path, change, old_path, mode, *counts, is_binary, patch, cut))
    return tuple(files), len(named) - len(files)


def _patches(stream: IO[bytes]) -> Iterator[tuple[str, bool]]:
    """Each file's hunks and whether they were cut, until the whole is too large."""
    header, patch, in_hunks, cut = b"", bytearray(), False, False
    room, at_line_start = MAX_DIFF_BYTES, True
    while line := stream.readline(MAX_PATCH_BYTES + 1):
        if at_line_start and line.startswith(b"diff --git "):
            # A file that became a link has its header twice: as deleted, and as added.
            if header not in (b"", line):
                yield patch.decode(errors="replace"), cut
                patch, cut = bytearray(), False
            header, in_hunks = line, False
        elif in_hunks := in_hunks or line.startswith(b"@@"):
            cut = cut or len(patch) + len(line) > MAX_PATCH_BYTES
            if not cut:
                if (room := room - len(line)) < 0:
                    cut = True
                    break
                patch += line
        at_line_start = line.endswith(b"\n")
    if header:
        yield patch.decode(errors="replace"), cut
