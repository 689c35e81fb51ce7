"""What differs in a checkout from its last commit, in one call of git."""

from dataclasses import dataclass
from typing import Self

from stargrove.agents.git.command import Git, fields

# What running a project leaves behind. It is never committed, even with no .gitignore.
LITTER = frozenset(
    {
        "__pycache__",
        ".pytest_cache",
        ".mypy_cache",
        ".ruff_cache",
        ".hypothesis",
        ".tox",
        ".venv",
        ".coverage",
        "node_modules",
        ".DS_Store",
        "Thumbs.db",
    }
)
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


@dataclass(frozen=True)
class Status:
    """`branch` is `(detached)` where there is none. `changed` holds `unmerged` too."""

    head: str
    branch: str
    changed: frozenset[str]
    unmerged: frozenset[str]

    @classmethod
    def of(cls, git: Git) -> Self:
        # Looking into a submodule would run git under that folder's own configuration.
        listing = git(
            "status",
            "--porcelain=v2",
            "-z",
            "--branch",
            "--no-ahead-behind",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules=all",
        )
        headers: dict[str, str] = {}
        changed, unmerged = set(), set()
        for entry in fields(listing):
            kind = entry[0]
            if kind == "#":
                _, name, value = entry.split(" ", 2)
                headers[name] = value
                continue
            path = entry.split(" ", _FIELDS_BEFORE_PATH[kind])[-1]
            # A new folder is listed whole only if it is a repository of its own.
            if kind == "?" and (path.endswith("/") or not LITTER.isdisjoint(path.split("/"))):
                continue
            changed.add(path)
            if kind == "u":
                unmerged.add(path)
        return cls(
            headers["branch.oid"], headers["branch.head"], frozenset(changed), frozenset(unmerged)
        )
