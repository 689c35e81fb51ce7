"""Runs git so that it neither waits for a person nor runs anything that a worktree holds."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import psutil

from stargrove.errors import UserError

# The first with `merge-tree --write-tree`, which merges without a checkout.
OLDEST_GIT = (2, 38)
TIMEOUT_SECONDS = 600
_NO_CONSOLE: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)

_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.longpaths": "true",
    "core.quotePath": "false",
    "core.safecrlf": "false",
    "core.ignoreStat": "false",
    "commit.gpgSign": "false",
    "merge.verifySignatures": "false",
    "merge.autoStash": "false",
    "rerere.enabled": "false",
    "submodule.recurse": "false",
    "diff.ignoreSubmodules": "dirty",
    "gc.auto": "0",
    "maintenance.auto": "false",
    "i18n.commitEncoding": "UTF-8",
}
# Any other GIT_ variable could point git at another repository, index or program.
_KEPT = re.compile(r"GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|EXEC_PATH|(SSH|SSL|AUTHOR|COMMITTER).*)")
_VARIABLES = {
    "LC_ALL": "C",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_MERGE_AUTOEDIT": "no",
    "SSH_ASKPASS_REQUIRE": "never",
    "GIT_ASKPASS": "",
}


class GitError(UserError):
    """Git is missing, or refused."""


@dataclass(frozen=True)
class Git:
    """Git in one folder. With `git_dir` it believes no `.git` that it finds there."""

    program: str
    folder: Path
    git_dir: Path | None = None
    settings: Mapping[str, str] = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def find(cls, folder: Path) -> Self:
        program = _installed()
        if program is None:
            raise GitError("Agents need git. Install it from git-scm.com, and try again.")
        git = cls(program, folder)
        found = re.search(rb"(\d+)\.(\d+)", git.attempt("version").stdout)
        if found is None:  # macOS has a stand-in until its developer tools are installed
            raise GitError("Agents need git. Install it from git-scm.com, and try again.")
        if (int(found[1]), int(found[2])) < OLDEST_GIT:
            raise GitError(
                "Agents need git {needed} or later, and this is {found}. Update git.",
                needed=".".join(map(str, OLDEST_GIT)),
                found=found[0].decode(),
            )
        return git

    def at(self, folder: Path, git_dir: Path) -> Self:
        return replace(self, folder=folder, git_dir=git_dir)

    def with_variables(self, **variables: str) -> Self:
        return replace(self, variables={**self.variables, **variables})

    def __call__(self, *arguments: str, feed: bytes = b"") -> str:
        """What it printed, less the last line break. Raises GitError if it fails."""
        return os.fsdecode(self.read(*arguments, feed=feed)).removesuffix("\n")

    def read(self, *arguments: str, feed: bytes = b"") -> bytes:
        done = self.attempt(*arguments, feed=feed)
        if done.returncode:
            raise refusal(done)
        return done.stdout

    def attempt(
        self, *arguments: str, feed: bytes = b"", timeout: float = TIMEOUT_SECONDS
    ) -> subprocess.CompletedProcess[bytes]:
        with self.started(*arguments) as process:
            try:
                printed, complaint = process.communicate(feed, timeout)
            except subprocess.TimeoutExpired:
                raise GitError(
                    "Git did not finish within {seconds} seconds, and was stopped.",
                    seconds=f"{timeout:g}",
                ) from None
        return subprocess.CompletedProcess(arguments, process.returncode, printed, complaint)

    @contextlib.contextmanager
    def started(self, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
        """Whatever still runs at the end of the block is ended."""
        try:
            process = subprocess.Popen(
                [self.program, *arguments],
                cwd=self.folder,
                env=self._environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,  # with no terminal, ssh cannot ask for a passphrase
                creationflags=_NO_CONSOLE,
            )
        except OSError as error:
            raise GitError(
                "Git could not be run in {folder}: {reason}",
                folder=self.folder,
                reason=error.strerror,
            ) from error
        with process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    _end(process.pid)

    def _environment(self) -> dict[str, str]:
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or _KEPT.fullmatch(name)
        }
        environment |= {**_VARIABLES, **self.variables}
        environment["PATH"] = os.pathsep.join(_search_path())
        if self.git_dir is not None:
            environment |= {"GIT_DIR": str(self.git_dir), "GIT_WORK_TREE": str(self.folder)}
        settings = {**_SETTINGS, **self.settings}
        environment["GIT_CONFIG_COUNT"] = str(len(settings))
        for number, (key, value) in enumerate(settings.items()):
            environment[f"GIT_CONFIG_KEY_{number}"] = key
            environment[f"GIT_CONFIG_VALUE_{number}"] = value
        return environment


def refusal(done: subprocess.CompletedProcess[bytes]) -> GitError:
    lines = (done.stderr or done.stdout).decode(errors="replace").splitlines()
    said = [line.removeprefix("fatal: ").strip() for line in lines if not line.startswith("hint:")]
    return GitError("Git reported: {reason}", reason=" ".join(filter(None, said))[:500])


def fields(listing: str) -> list[str]:
    """The items of a `-z` listing."""
    return listing.split("\0")[:-1]


def listed(paths: Iterable[str]) -> bytes:
    """Paths for a `-z` standard input, which has no length limit and no quoting."""
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def _search_path() -> list[str]:
    """A relative entry of PATH would be looked up in the worktree."""
    return [folder for folder in os.get_exec_path() if Path(folder).is_absolute()]


def _installed() -> str | None:
    name = "git.exe" if sys.platform == "win32" else "git"
    folders = _search_path()
    # An app started from the Dock or the Start menu has a short, or an old, PATH.
    if sys.platform == "darwin":
        folders = ["/opt/homebrew/bin", "/usr/local/bin", *folders]
    elif sys.platform == "win32":
        folders.append(os.path.expandvars(r"%ProgramFiles%\Git\cmd"))
    return next(filter(None, (shutil.which(Path(folder, name)) for folder in folders)), None)


def _end(pid: int) -> None:
    with contextlib.suppress(psutil.Error):
        git = psutil.Process(pid)
        for process in [*git.children(recursive=True), git]:
            with contextlib.suppress(psutil.Error):
                process.terminate()  # git takes its lock files with it
