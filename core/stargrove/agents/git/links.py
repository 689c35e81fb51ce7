"""Making, mending and removing a worktree's folder and its ties to the repository."""

import contextlib
import os
import tempfile
import time
from pathlib import Path

from stargrove.agents.git.command import GitError
from stargrove.agents.git.repository import Repository
from stargrove.agents.records import BRANCH_PREFIX
from stargrove.errors import StorageError, UserError
from stargrove.store.sharing import is_link, patiently, remove_folder

# Git holds a lock for moments. One that is older was left by a process that was killed.
STALE_LOCK_SECONDS = 3.0


def git_dir_of(repository: Repository, folder: Path) -> Path:
    """Git names it after the folder, so no `.git` file, which an agent can rewrite, is read."""
    return repository.common_dir / "worktrees" / folder.name


def create(repository: Repository, folder: Path, branch: str, start: str) -> None:
    """Makes both the branch and its worktree, or neither."""
    with repository.locked():
        repository.require_free(branch)
        if folder.exists() or git_dir_of(repository, folder).exists():
            raise UserError("{folder} exists already.", folder=folder)
        repository.git("update-ref", f"refs/heads/{branch}", repository.tip(start), "")
    try:
        mend(repository, folder, branch)
    except BaseException:
        remove(repository, folder, branch)
        raise


def mend(repository: Repository, folder: Path, branch: str) -> None:
    """Puts right a worktree that was moved, deleted, pruned or relinked. Its files are kept.

    It calls no git where nothing is wrong.
    """
    git_dir = git_dir_of(repository, folder)
    try:
        if is_link(folder):  # what it leads to is somebody else's
            folder.unlink()
        if not ((git_dir / "index").exists() and folder.is_dir()):
            _rebuild(repository, folder, branch)
        _write(folder / ".git", f"gitdir: {git_dir.as_posix()}\n")
        _write(git_dir / "gitdir", f"{folder.resolve().as_posix()}/.git\n")
        _write(git_dir / "commondir", "../..\n")
    except OSError as error:
        raise StorageError(
            "The worktree {folder} could not be written: {reason}",
            folder=folder,
            reason=error.strerror,
        ) from error


def clear_stale_locks(repository: Repository, folder: Path, branch: str) -> None:
    """Only the node's own: a lock in the user's checkout is never ours to break."""
    git_dir = git_dir_of(repository, folder)
    own_ref = repository.common_dir / "refs" / "heads" / f"{branch}.lock"
    for lock in (*git_dir.glob("*.lock"), own_ref):
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            deadline = time.monotonic() + STALE_LOCK_SECONDS
            while time.time() - lock.stat().st_mtime < STALE_LOCK_SECONDS:
                if time.monotonic() > deadline:
                    break
                time.sleep(0.05)
            lock.unlink()


def remove(repository: Repository, folder: Path, branch: str) -> None:
    """Removes whatever is left of the worktree and its local branch, and nothing else."""
    if not branch.startswith(BRANCH_PREFIX):
        raise ValueError(f"{branch} is not a node's branch")
    git_dir = git_dir_of(repository, folder)
    with repository.locked():
        for other, other_dir in repository.checkouts():
            if other_dir != git_dir and has_checked_out(repository, other_dir, branch):
                raise UserError(
                    "The branch {branch} is checked out in {folder}. Switch away from it first.",
                    branch=branch,
                    folder=other,
                )
        delete(folder)
        delete(git_dir)  # not `worktree prune`, which would forget the user's worktrees too
        with contextlib.suppress(OSError):
            git_dir.parent.rmdir()
        clear_stale_locks(repository, folder, branch)
        repository.git("update-ref", "--no-deref", "-d", f"refs/heads/{branch}")


def has_checked_out(repository: Repository, git_dir: Path, branch: str) -> bool:
    try:
        head = (git_dir / "HEAD").read_bytes()
    except FileNotFoundError:
        return False
    if head.strip() == b"ref: refs/heads/.invalid":  # the reftable format keeps it elsewhere
        git = repository.git.at(repository.root, git_dir)
        head = b"ref: " + git.attempt("symbolic-ref", "HEAD").stdout
    return head.strip() == f"ref: refs/heads/{branch}".encode()


def delete(path: Path) -> None:
    """Removes a file or a tree, read-only parts too, and follows no link."""
    try:
        if path.is_dir():
            remove_folder(path)
        else:
            patiently(path.unlink, missing_ok=True)
    except OSError as error:
        raise StorageError(
            "{path} could not be removed. Close what is using it, and try again.", path=path
        ) from error


def _rebuild(repository: Repository, folder: Path, branch: str) -> None:
    git_dir = git_dir_of(repository, folder)
    repository.tip(branch)  # says so if it is gone
    folder.parent.mkdir(parents=True, exist_ok=True)
    with repository.locked():
        if (git_dir / "index").exists() and folder.is_dir():
            return
        delete(git_dir)
        # Made aside and moved, so that a crash never leaves half a checkout to be taken for work.
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".new-") as aside:
            fresh = Path(aside, folder.name)
            repository.git("worktree", "add", "--force", "--no-checkout", "--", str(fresh), branch)
            if not git_dir.is_dir():
                raise GitError("Git cannot name a worktree {name}.", name=folder.name)
            if folder.is_dir():
                repository.git_in(folder, git_dir)("read-tree", "HEAD")
            else:
                repository.git_in(fresh, git_dir)("read-tree", "--reset", "-u", "HEAD")
                patiently(fresh.rename, folder)
        _write(git_dir / "gitdir", f"{folder.resolve().as_posix()}/.git\n")


def _write(path: Path, text: str) -> None:
    wanted = os.fsencode(text)
    if not path.is_symlink() and path.is_file():
        with path.open("rb") as file:
            if file.read(len(wanted) + 1) == wanted:
                return
    delete(path)
    path.write_bytes(wanted)
