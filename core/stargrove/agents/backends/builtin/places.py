"""Which file a model's path means, if it is one inside the worktree."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath, PureWindowsPath

from pathvalidate import is_valid_filename

from stargrove.agents.git.scope import outside
from stargrove.agents.git.status import LITTER

# macOS ignores these characters in a name, and Windows has a short name and streams.
_UNSEEN = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_GIT = re.compile(r"(\.git|git~\d+)[. ]*(:.*)?", re.IGNORECASE)


class Refused(Exception):
    """Words for the model, which may try again."""


class Places:
    def __init__(self, root: Path, scope: Sequence[str]) -> None:
        self.root, self._scope = root.resolve(), scope

    def to_read(self, path: str) -> Path:
        """With every link followed."""
        return self._inside(Path(os.path.realpath(self._named(path))), path)

    def to_write(self, path: str) -> Path:
        place = self._in_scope(self.to_read(path))
        for each in (place, *place.parents):
            if each.exists():
                break
            if not is_valid_filename(each.name, platform="universal") or each.name[-1] in ". ":
                raise Refused(f"{each.name!r} is not a file name on every system. Choose another.")
            for other in each.parent.iterdir() if each.parent.is_dir() else ():
                if other.name != each.name and other.name.lower() == each.name.lower():
                    raise Refused(f"There is {self.name(other)} already. Use that.")
        return place

    def to_delete(self, path: str) -> Path:
        """A link itself, and not what it leads to."""
        named = self._named(path)
        return self._in_scope(self._inside(Path(os.path.realpath(named.parent), named.name), path))

    def name(self, place: Path) -> str:
        return place.relative_to(self.root).as_posix()

    def files_under(self, folder: Path) -> Iterator[Path]:
        """Each folder's own files first. Caches are left out, and no link to a folder is taken."""
        for parent, folders, files in os.walk(folder):
            folders[:] = sorted(name for name in folders if self._is_listed(Path(parent, name)))
            yield from (Path(parent, name) for name in sorted(files) if not _is_git(name))

    def _is_listed(self, folder: Path) -> bool:
        # A Windows junction is walked into, unlike a link.
        return not (folder.name in LITTER or _is_git(folder.name) or folder.resolve() != folder)

    def _named(self, path: str) -> Path:
        given = path.strip()
        if Path(given).is_relative_to(self.root):  # as a command's output has it
            given = str(Path(given).relative_to(self.root))
        steps = PurePosixPath(given.replace("\\", "/")).parts
        if PureWindowsPath(given).anchor or ".." in steps or steps[:1] == ("~",) or "\0" in given:
            raise Refused(
                f"{path!r} is not a path inside the project. "
                "Give it from the project's top, such as src/main.py."
            )
        if any(map(_is_git, steps)):
            raise Refused("Git's own files are not yours to read or change.")
        if sys.platform == "win32" and not all(is_valid_filename(s, "Windows") for s in steps):
            raise Refused(f"{path!r} is not a file name on Windows.")
        return self.root.joinpath(*steps)

    def _inside(self, place: Path, path: str) -> Path:
        if not place.is_relative_to(self.root):
            raise Refused(f"{path!r} is a link that leads out of the project.")
        if any(map(_is_git, place.relative_to(self.root).parts)):
            raise Refused("Git's own files are not yours to read or change.")
        return place

    def _in_scope(self, place: Path) -> Path:
        if outside([self.name(place)], self._scope):
            allowed = ", ".join(self._scope)
            raise Refused(f"{self.name(place)} is outside your scope. You may change: {allowed}")
        return place


def _is_git(name: str) -> bool:
    return _GIT.fullmatch(_UNSEEN.sub("", name)) is not None
