"""The paths that a node may change."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath, PureWindowsPath

from stargrove.errors import UserError


def tidy_scope(scope: Iterable[str]) -> tuple[str, ...]:
    """Files and folders as git names them, from the repository's top. Empty means everything."""
    tidied = []
    for typed in filter(None, map(str.strip, scope)):
        path = PurePosixPath(re.sub(r"(^|/)\*{1,2}$", "", typed.replace("\\", "/")))
        if PureWindowsPath(typed).anchor or ".." in path.parts or re.search(r"[*?\0]", str(path)):
            raise UserError(
                "The scope names files and folders inside the repository, such as src/app. "
                "{path} is not one.",
                path=typed,
            )
        tidied.append(unicodedata.normalize("NFC", str(path)))
    return () if "." in tidied else tuple(dict.fromkeys(tidied))


def outside(paths: Iterable[str], scope: Sequence[str]) -> list[str]:
    """Those of `paths` that the scope does not hold. Case counts, as it does to git."""
    held = tuple(f"{entry}/" for entry in tidy_scope(scope))
    if not held:
        return []
    return sorted(
        {path for path in paths if not unicodedata.normalize("NFC", f"{path}/").startswith(held)}
    )


def link_leaves(path: str, destination: str, scope: Sequence[str]) -> bool:
    """Whether a symbolic link at `path` leads out of the scope, or out of the repository."""
    steps = PurePosixPath(destination.replace("\\", "/")).parts
    if PureWindowsPath(destination).anchor:
        return True
    reached = list(PurePosixPath(path).parent.parts)
    descended = False
    for step in steps:
        if step != "..":
            reached.append(step)
            descended = True
        elif descended or not reached:  # after another link, `..` could be anywhere
            return True
        else:
            reached.pop()
    return ".git" in map(str.lower, reached) or bool(outside(["/".join(reached)], scope))
