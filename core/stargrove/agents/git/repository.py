"""The user's repository: where it is, its branches, and who has which checked out."""

import contextlib
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from stargrove.agents.git.command import TIMEOUT_SECONDS, Git, GitError, fields, refusal
from stargrove.agents.records import BRANCH_PREFIX
from stargrove.errors import UserError

MAX_NAME_LENGTH = 40
# A branch is a file, and its name with `.lock` must fit in a file name.
_MAX_BRANCH_BYTES = 240
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
# Installed programs that read no code from the worktree. Another filter may be a tracked script.
_TRUSTED_FILTER = re.compile(r'"?([^"]*[/\\])?git[- ](lfs|crypt)(\.exe)?"? [\w %-]+')


def branch_name(name: str, parent_branch: str | None = None) -> str:
    """The branch of a node called `name`. Raises UserError if it cannot be a branch everywhere."""
    name = unicodedata.normalize("NFC", name)
    if not re.fullmatch(rf"\w[\w-]{{0,{MAX_NAME_LENGTH - 1}}}", name):
        raise UserError(
            "An agent's name is 1 to {most} letters, digits, - or _, and does not begin with -.",
            most=MAX_NAME_LENGTH,
        )
    branch = f"{parent_branch}.{name}" if parent_branch else BRANCH_PREFIX + name
    if (
        _WINDOWS_DEVICE.fullmatch(name)
        or branch.lower().endswith(".lock")
        or len(branch.encode()) > _MAX_BRANCH_BYTES
    ):
        raise UserError("Git cannot name a branch {branch}. Choose another name.", branch=branch)
    return branch


@dataclass(frozen=True)
class Repository:
    """`root` is the user's checkout, where `git` runs. All worktrees share `common_dir`."""

    root: Path
    common_dir: Path
    git: Git
    config: Mapping[str, str]

    @classmethod
    def find(cls, folder: Path | str) -> Self:
        """The repository that holds `folder`. Raises UserError if there is none, or no git."""
        folder = Path(folder).expanduser().absolute()
        if not folder.is_dir():
            raise UserError("There is no folder at {folder}.", folder=folder)
        git = Git.find(folder)
        asked = ("--show-toplevel", "--absolute-git-dir", "--git-common-dir")
        done = git.attempt("rev-parse", "--path-format=absolute", *asked)
        if b"not a git repository" in done.stderr or b"in a work tree" in done.stderr:
            raise UserError(
                "{folder} is not in a git repository. Choose a folder that is.", folder=folder
            )
        if done.returncode:
            raise refusal(done)
        root, git_dir, common_dir = map(Path, os.fsdecode(done.stdout).split("\n")[:3])
        git = git.at(root, git_dir)
        config = _config_of(git)
        return cls(root, common_dir, replace(git, settings=_safe_settings(config)), config)

    def git_in(self, folder: Path, git_dir: Path) -> Git:
        """Git for one of its worktrees, which may have settings of its own."""
        git = replace(self.git, folder=folder, git_dir=git_dir, settings={})
        return replace(git, settings=_safe_settings(_config_of(git)))

    @property
    def subject(self) -> str:
        """`repo:owner/name` by the origin remote, or else `repo:folder`."""
        url = self.config.get("remote.origin.url", "")
        hosted = re.fullmatch(r"(?:(?!file:)\w+://[^/]+/|[^/\\]{2,}:(?!//))(.+)", url)
        if hosted:
            path = re.split(r"[?#]", hosted[1])[0].strip("/").removesuffix(".git")
            return "repo:" + "/".join(path.split("/")[-2:])
        main = self.common_dir.parent if self.common_dir.name == ".git" else self.root
        return f"repo:{main.name}"

    @property
    def remote(self) -> str | None:
        """Where a push goes: `remote.pushDefault`, `origin`, or the only remote."""
        names = [key[7:-4] for key in self.config if re.fullmatch(r"remote\..+\.url", key)]
        for name in (self.config.get("remote.pushdefault"), "origin"):
            if name in names:
                return name
        return names[0] if len(names) == 1 else None

    def branches(self) -> list[str]:
        return self.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").splitlines()

    def base(self, wanted: str | None = None) -> str:
        """The branch that a node starts from and merges into: `wanted`, or the one checked out."""
        branches = self.branches()
        if wanted and wanted in branches:
            return wanted
        current = self.git("branch", "--show-current")
        if not branches or (not wanted and current and current not in branches):
            raise UserError(
                "{folder} has no commit yet. Make a first commit, and try again.", folder=self.root
            )
        if wanted:
            raise self._no_branch(wanted)
        if not current:
            raise UserError(
                "{folder} is not on a branch. Choose the branch to start from.", folder=self.root
            )
        return current

    def tip(self, branch: str) -> str:
        done = self.git.attempt("show-ref", "--verify", "--hash", f"refs/heads/{branch}")
        if done.returncode:
            raise self._no_branch(branch)
        return done.stdout.decode().strip()

    def require_free(self, branch: str) -> None:
        """Case is ignored, since macOS and Windows would keep both branches in one file."""
        wanted = f"{branch.casefold()}/"
        for other in self.branches():
            taken = f"{other.casefold()}/"
            if wanted.startswith(taken) or taken.startswith(wanted):
                raise UserError(
                    "The branch {branch} exists already. Rename it, or choose another name.",
                    branch=other,
                )

    def checkouts(self) -> Iterator[tuple[Path, Path]]:
        """Each worktree's folder and git folder, by the repository's records and not their own."""
        if self.git.git_dir == self.common_dir:
            yield self.root, self.common_dir
        elif self.config.get("core.bare") != "true":
            named = self.config.get("core.worktree", "..")
            yield (self.common_dir / named).resolve(), self.common_dir
        for link in self.common_dir.glob("worktrees/*/gitdir"):
            with contextlib.suppress(FileNotFoundError):  # removed meanwhile
                named = os.fsdecode(link.read_bytes()).rstrip("\r\n")
                yield (link.parent / named).parent.resolve(), link.parent

    @contextlib.contextmanager
    def locked(self, git_dir: Path | None = None) -> Iterator[None]:
        """Keeps our own threads and processes apart, in the repository or in one worktree."""
        lock = FileLock((git_dir or self.common_dir) / "stargrove-turn", timeout=TIMEOUT_SECONDS)
        try:
            lock.acquire(poll_interval=0.02)
        except Timeout:
            raise GitError("{folder} is busy. Try again later.", folder=self.root) from None
        except OSError as error:
            raise GitError("Git reported: {reason}", reason=error) from error
        try:
            yield
        finally:
            lock.release()

    def _no_branch(self, branch: str) -> UserError:
        return UserError("{folder} has no branch {branch}.", folder=self.root, branch=branch)


def _config_of(git: Git) -> dict[str, str]:
    return dict(entry.partition("\n")[::2] for entry in fields(git("config", "-lz")))


def _safe_settings(config: Mapping[str, str]) -> dict[str, str]:
    """Switches off the commands that could be a worktree's scripts, and gives commits an author."""
    settings: dict[str, str] = {}
    for key, value in config.items():
        section, _, last = key.rpartition(".")
        if section.startswith("filter.") and last in ("clean", "smudge", "process"):
            if not _is_trusted(value):
                settings |= {key: "", f"{section}.required": "false"}
        elif section.startswith("merge.") and last == "driver" and value != "true":
            settings[key] = "git merge-file -L HEAD -L base -L refs/heads/target %A %O %B"
        elif section.startswith("hook.") and last == "command":
            settings[f"{section}.enabled"] = "false"  # from git 2.54, whatever core.hooksPath says
        elif section.startswith("branch.") and last == "mergeoptions":
            settings[key] = ""
    for key, stand_in in (("user.name", "Stargrove"), ("user.email", "stargrove@localhost")):
        if not config.get(key):
            settings[key] = stand_in
    return settings


def _is_trusted(command: str) -> bool:
    found = _TRUSTED_FILTER.fullmatch(command)
    return found is not None and (found[1] is None or Path(found[1]).is_absolute())
