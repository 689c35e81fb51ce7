"""A node's own checkout and branch, and the git work that its loop does there."""

import contextlib
import mmap
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from stargrove.agents.git import links, merging
from stargrove.agents.git.command import Git, listed, refusal
from stargrove.agents.git.merging import Change
from stargrove.agents.git.repository import Repository
from stargrove.agents.git.scope import outside
from stargrove.agents.git.status import Status
from stargrove.agents.records import Node
from stargrove.errors import UserError

_MARKER = re.compile(rb"^(?:<{7} |>{7} |\|{7} |={7}(?=\r?$))[^\r\n]*", re.MULTILINE)


@dataclass(frozen=True)
class Committed:
    """`id` is None if nothing had changed, or while `unresolved` files hold conflict markers."""

    id: str | None
    unresolved: tuple[str, ...] = ()


class Worktree:
    """`target` is the branch that it starts from and merges into: the base, or its parent's.

    Keep one for a whole run, since finding the repository takes three calls of git. Every method
    first mends what an agent or a crash has left wrong, and raises UserError if it cannot.
    """

    def __init__(self, repo: Path | str, folder: Path, branch: str, target: str) -> None:
        self.folder, self.branch, self.target = folder, branch, target
        self._repo = Path(repo)
        self._commits_checked: tuple[str, tuple[str, ...]] | None = None

    @classmethod
    def of(cls, node: Node) -> Self:
        assert node.assignment.base is not None
        return cls(node.assignment.repo, node.worktree, node.branch, node.assignment.base)

    @cached_property
    def repository(self) -> Repository:
        self._require_repository()
        return Repository.find(self._repo)

    def create(self) -> None:
        """Branch from the target's last commit. A failure leaves no branch and no folder.

        The folder's name must be ASCII, and unique among the repository's worktrees.
        """
        links.create(self.repository, self.folder, self.branch, self.target)

    def remove(self) -> None:
        """Leave no folder and no local branch, whatever is left of them or of the repository."""
        if (self._repo / ".git").exists():
            links.remove(self.repository, self.folder, self.branch)
        else:
            links.delete(self.folder)

    def bring_in(self, branch: str | None = None) -> list[str]:
        """Merge in the target's new commits, or a child's, and return the files left to settle.

        Loose work is committed first. The next `commit` ends a merge that had conflicts.
        """
        branch = branch or self.target
        with self._turn() as git:
            if self._merging() is None and self._has(git, branch):
                return []
            committed = self._commit(git, self._status(git), self._loose_work_message)
            if committed.unresolved:
                return list(committed.unresolved)
            done = git.attempt(
                *("merge", "--ff", "--no-stat", "--no-edit", "--no-log", "--no-gpg-sign"),
                *("--strategy=ort", "-m", f"Merge {branch} into {self.branch}"),
                f"refs/heads/{branch}",
            )
            if done.returncode and self._merging() is None:
                raise refusal(done)
            return sorted(map(merging.shown, Status.of(git).unmerged)) if done.returncode else []

    def unresolved(self) -> list[str]:
        """The files that still hold the markers of a conflict."""
        with self._turn() as git:
            return self._unresolved(git, self._status(git)) if self._merging() else []

    def changed_paths(self) -> list[str]:
        """What the node has changed, committed or not."""
        with self._turn() as git:
            snapshot = self._snapshot(git, self._status(git))
            made = merging.changes(git, "diff-tree", self._baseline(git), snapshot)
            return [merging.shown(change.path) for change in made]

    def enforce_scope(self, scope: Sequence[str]) -> list[str]:
        """Undo every change outside the scope, committed or not, and return the paths undone.

        It is for after each step, and calls git once unless there is a new commit or a stray.
        """
        with self._turn() as git:
            status = self._status(git)
            suspects = outside(status.changed, scope) or any(
                (self.folder / path).is_symlink() for path in status.changed
            )
            checked = (status.head, tuple(scope))
            if not suspects and checked == self._commits_checked:
                return []
            baseline = self._baseline(git)
            now = self._snapshot(git, status) if suspects else status.head
            strays = merging.out_of_scope(
                git, merging.changes(git, "diff-tree", baseline, now), scope
            )
            if strays and not suspects:  # committed by the agent, and perhaps undone since
                now = self._snapshot(git, status)
                made = merging.changes(git, "diff-tree", baseline, now)
                strays = merging.out_of_scope(git, made, scope)
            self._put_back(git, strays, baseline)
            self._commits_checked = checked
            return [merging.shown(path) for path in strays]

    def commit(self, message: str) -> Committed:
        """Commit everything but litter, and nothing while a conflict's markers remain."""
        with self._turn() as git:
            return self._commit(git, self._status(git), message)

    def keep_loose_work(self) -> None:
        """Commit what a run left behind. Raises MergeConflict if it left a conflict unsettled."""
        if unresolved := self.commit(self._loose_work_message).unresolved:
            raise merging.conflict(self.target, unresolved)

    @contextlib.contextmanager
    def checking(self) -> Iterator[None]:
        """Whatever the block writes is undone afterwards, apart from ignored files and caches."""
        before = self.snapshot()
        try:
            yield
        finally:
            with self._turn() as git:
                after = self._snapshot(git, self._status(git))
                if after != before:
                    made = merging.changes(git, "diff-tree", before, after)
                    self._put_back(git, [change.path for change in made], before)

    def snapshot(self) -> str:
        """A commit, on no branch, of the files as they are now."""
        with self._turn() as git:
            return self._snapshot(git, self._status(git))

    def merge(self, scope: Sequence[str], message: str) -> str | None:
        """Commit what is left, and merge into the target: the commit, or None if nothing is new.

        Raises MergeRefused with the target as it was. A parent should commit before its child is
        merged, since its uncommitted files are never overwritten.
        """
        self.keep_loose_work()
        source = self.repository.tip(self.branch)
        return merging.merge(self.repository, source, self.target, scope, message)

    @property
    def _loose_work_message(self) -> str:
        return f"{self.branch}: work in progress"

    @contextlib.contextmanager
    def _turn(self) -> Iterator[Git]:
        self._require_repository()
        repository = self.repository
        links.mend(repository, self.folder, self.branch)
        git_dir = links.git_dir_of(repository, self.folder)
        with repository.locked(git_dir):
            links.clear_stale_locks(repository, self.folder, self.branch)
            yield repository.git.at(self.folder, git_dir)

    def _require_repository(self) -> None:
        if not (self._repo / ".git").exists():
            raise UserError(
                "The repository is no longer at {folder}. Move it back, or discard this agent.",
                folder=self._repo,
            )

    def _status(self, git: Git) -> Status:
        """If the agent has left its branch, it is put back with its files as they are."""
        status = Status.of(git)
        if status.branch == self.branch and status.head != "(initial)":
            return status
        ref = f"refs/heads/{self.branch}"
        if self.branch not in self.repository.branches():
            start = self.repository.tip(self.target) if status.head == "(initial)" else status.head
            git("update-ref", ref, start)
        git("symbolic-ref", "HEAD", ref)
        assert git.git_dir is not None
        for unfinished in ("rebase-merge", "rebase-apply"):
            links.delete(git.git_dir / unfinished)
        git("read-tree", "--reset", "HEAD")
        return Status.of(git)

    def _merging(self) -> str | None:
        """The commit that is being merged in, if one is."""
        path = links.git_dir_of(self.repository, self.folder) / "MERGE_HEAD"
        try:
            found = re.match(rb"[0-9a-f]{40,64}", path.read_bytes())
        except FileNotFoundError:
            return None
        return found[0].decode() if found else None

    def _has(self, git: Git, branch: str) -> bool:
        ours = f"refs/heads/{self.branch}"
        done = git.attempt("merge-base", "--is-ancestor", f"refs/heads/{branch}", ours)
        if done.returncode > 1:
            self.repository.tip(branch)  # says that it is gone
        return not done.returncode

    def _baseline(self, git: Git) -> str:
        """The last commit of the target that the files are known to hold."""
        heads = filter(None, ("HEAD", self._merging()))
        done = git.attempt("merge-base", f"refs/heads/{self.target}", *heads)
        if done.returncode:
            return self.repository.tip(self.target)
        return done.stdout.decode().strip()

    def _commit(self, git: Git, status: Status, message: str) -> Committed:
        other = self._merging()
        if not status.changed and other is None:
            return Committed(None)
        if (other or status.unmerged) and (unresolved := self._unresolved(git, status)):
            return Committed(None, tuple(unresolved))
        tree = self._staged_tree(git, status.changed)
        if other is None and status.staged and tree == git("rev-parse", "HEAD^{tree}"):
            return Committed(None)
        parents = [status.head, other] if other else [status.head]
        commit = merging.commit_tree(git, tree, parents, message.strip() or self.branch)
        git("update-ref", "-m", "commit by Stargrove", "HEAD", commit, status.head)
        if other:
            git("merge", "--quit")
        return Committed(commit)

    def _snapshot(self, git: Git, status: Status) -> str:
        other = self._merging()
        if not status.changed and other is None:
            return status.head
        assert git.git_dir is not None
        with tempfile.TemporaryDirectory(dir=git.git_dir) as aside:
            # With its date, which is how git knows that a file may have changed unseen.
            index = shutil.copy2(git.git_dir / "index", aside)
            tree = self._staged_tree(git.with_variables(GIT_INDEX_FILE=str(index)), status.changed)
        parents = [status.head, other] if other else [status.head]
        return merging.commit_tree(git, tree, parents, "snapshot")

    def _staged_tree(self, git: Git, paths: Collection[str]) -> str:
        """`git add` is not used, because it runs git inside any repository that it finds."""
        gone = {path for path in paths if not self._holds(path)}
        if gone:
            git("update-index", "--force-remove", "-z", "--stdin", feed=listed(sorted(gone)))
        if present := sorted(set(paths) - gone):
            git("update-index", "--add", "--replace", "-z", "--stdin", feed=listed(present))
        return git("write-tree")

    def _holds(self, path: str) -> bool:
        """Whether a file or a link is there, and not beyond a link."""
        file = self.folder.resolve() / path
        return file.parent.resolve() == file.parent and (file.is_symlink() or file.is_file())

    def _put_back(self, git: Git, paths: Sequence[str], source: str) -> None:
        if not paths:
            return
        for path in filter(self._holds, paths):
            links.delete(self.folder / path)
            with contextlib.suppress(OSError):
                for parent in Path(path).parents[:-1]:
                    (self.folder / parent).rmdir()
        git("update-index", "--force-remove", "-z", "--stdin", feed=listed(paths))
        wanted = set(paths)
        # Against the index, what was just taken out of it shows as `source` has it.
        kept: list[Change] = [
            change
            for change in merging.changes(git, "diff-index", "--cached", "-R", source)
            if change.path in wanted and int(change.mode)
        ]
        entries = (f"{change.mode} {change.blob}\t{change.path}" for change in kept)
        git("update-index", "--add", "--replace", "-z", "--index-info", feed=listed(entries))
        files = listed(change.path for change in kept)
        git("checkout-index", "--force", "--index", "-z", "--stdin", feed=files)

    def _unresolved(self, git: Git, status: Status) -> list[str]:
        """A line that one side of the merge already had, such as an underline, is no marker."""
        sides = list(filter(None, (status.head, self._merging())))
        unresolved = []
        for path in sorted(status.changed):
            if found := self._markers_in(path):
                for side in sides:
                    stored = git.attempt("cat-file", "blob", f"{side}:{path}").stdout
                    found.difference_update(_MARKER.findall(stored))
                if path not in status.unmerged:
                    found.discard(b"=======")
                if found:
                    unresolved.append(merging.shown(path))
        return unresolved

    def _markers_in(self, path: str) -> set[bytes]:
        file = self.folder / path
        if not self._holds(path) or file.is_symlink() or not file.stat().st_size:
            return set()
        with (
            file.open("rb") as opened,
            mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as content,
        ):
            return set(_MARKER.findall(content))
