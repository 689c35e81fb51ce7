"""A merge that is under way in a node's worktree, until the agent has settled its conflicts."""

import mmap
import os
import re
from pathlib import Path

from stargrove.agents.git.command import Git, fields, listed
from stargrove.agents.git.merging import shown
from stargrove.agents.git.staging import holds
from stargrove.agents.git.status import Status

_MARKER = re.compile(rb"^(?:<{7} |>{7} |\|{7} |={7}(?=\r?$))[^\r\n]*", re.MULTILINE)
# Ours, beside git's own, which the agent's git can lose: a merge's two sides, and its conflicts.
_SIDES, _CONFLICTS = "stargrove-merge", "stargrove-conflicts"


def incoming(git: Git) -> str | None:
    """The commit that is being merged in, if one is."""
    return next(iter(_commits_in(git, "MERGE_HEAD")), None)


def is_open(git: Git) -> bool:
    return incoming(git) is not None or _file(git, _SIDES).exists()


def leave_to_agent(git: Git, status: Status) -> None:
    _file(git, _CONFLICTS).write_bytes(listed(status.unmerged))
    _file(git, _SIDES).write_bytes(f"{status.head} {incoming(git)}\n".encode())


def close(git: Git) -> None:
    """For when we are about to commit the merge ourselves."""
    for name in (_SIDES, _CONFLICTS):
        _file(git, name).unlink(missing_ok=True)


def reopen_if_committed(git: Git) -> bool:
    """An agent may commit a merge with the markers still in. Its files are left as they are."""
    sides = _commits_in(git, _SIDES)
    if len(sides) != 2 or incoming(git):
        return False
    ours, theirs = sides
    if git.attempt("merge-base", "--is-ancestor", theirs, "HEAD").returncode:  # it gave up
        close(git)
        return False
    _file(git, "MERGE_HEAD").write_bytes(f"{theirs}\n".encode())
    git("update-ref", "-m", "merge reopened by Stargrove", "HEAD", ours)
    return True


def unresolved(git: Git, status: Status) -> list[str]:
    """A line that one side of the merge already had, such as an underline, is no marker."""
    sides = list(filter(None, (status.head, incoming(git))))
    conflicts, marked = status.unmerged.union(fields(_read(git, _CONFLICTS))), []
    for path in sorted(status.changed):
        found = _markers_in(git.folder, path)
        if path not in conflicts:
            found.discard(b"=======")
        for side in sides:
            if found:
                stored = git.attempt("cat-file", "blob", f"{side}:{path}").stdout
                found.difference_update(_MARKER.findall(stored))
        if found:
            marked.append(shown(path))
    return marked


def _markers_in(folder: Path, path: str) -> set[bytes]:
    file = folder / path
    if not holds(folder, path) or file.is_symlink() or not file.stat().st_size:
        return set()
    with (
        file.open("rb") as opened,
        mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        return set(_MARKER.findall(content))


def _commits_in(git: Git, name: str) -> list[str]:
    return re.findall(r"[0-9a-f]{40,64}", _read(git, name))


def _read(git: Git, name: str) -> str:
    try:
        return os.fsdecode(_file(git, name).read_bytes())
    except FileNotFoundError:
        return ""


def _file(git: Git, name: str) -> Path:
    assert git.git_dir is not None
    return git.git_dir / name
