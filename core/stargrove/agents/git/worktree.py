"""A node's own checkout and branch, and the git work that its loop does there."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from stargrove.agents.git import links, merging, settling, staging
from stargrove.agents.git.command import Git, refusal
from stargrove.agents.git.repository import Repository
from stargrove.agents.git.scope import outside
from stargrove.agents.git.status import Status
from stargrove.agents.records import Node
from stargrove.errors import UserError

# What an agent's own git may have left half done. Each would make git refuse our next merge.
_LEFT_OVER = ("CHERRY_PICK_HEAD", "REVERT_HEAD", "sequencer", "rebase-merge", "rebase-apply")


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
        self._repository: Repository | None = None
        self._own_git: tuple[object, Git] | None = None
        self._commits_checked: tuple[str, tuple[str, ...]] | None = None

    @classmethod
    def of(cls, node: Node) -> Self:
        assert node.assignment.base is not None
        return cls(node.assignment.repo, node.worktree, node.branch, node.assignment.base)

    @property
    def repository(self) -> Repository:
        self._require_repository()
        if self._repository is None:
            self._repository = Repository.find(self._repo)
        return self._repository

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
            if not settling.is_open(git) and self._has(git, branch):
                return []
            committed = self._commit(git, self._status(git), self._loose_work_message)
            if committed.unresolved:
                return list(committed.unresolved)
            done = git.attempt(
                *("merge", "--ff", "--no-stat", "--no-edit", "--no-log", "--no-gpg-sign"),
                *("--strategy=ort", "-m", f"Merge {branch} into {self.branch}"),
                f"refs/heads/{branch}",
            )
            if not done.returncode:
                return []
            if settling.incoming(git) is None:
                raise refusal(done)
            status = Status.of(git)
            settling.leave_to_agent(git, status)
            return sorted(map(merging.shown, status.unmerged))

    def unresolved(self) -> list[str]:
        """The files that still hold the markers of a conflict."""
        with self._turn() as git:
            return settling.unresolved(git, self._status(git)) if settling.is_open(git) else []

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
            undone = strays = self._undo_strays(git, scope)
            # Putting an ignore file back may bring to light what it hid.
            while any(path.endswith(".gitignore") for path in strays):
                self._commits_checked = None
                strays = sorted(set(self._undo_strays(git, scope)).difference(undone))
                undone = sorted([*undone, *strays])
            return [merging.shown(path) for path in undone]

    def commit(self, message: str) -> Committed:
        """Commit everything but litter, and nothing while a conflict's markers remain."""
        with self._turn() as git:
            return self._commit(git, self._status(git), message)

    def keep_loose_work(self) -> None:
        """Commit what a run left behind. Raises MergeConflict if it left a conflict unsettled."""
        if unresolved := self.commit(self._loose_work_message).unresolved:
            raise merging.conflict(self.target, unresolved)

    @contextlib.contextmanager
    def checking(self, just_committed: str | None = None) -> Iterator[None]:
        """Whatever the block writes is undone afterwards, apart from ignored files and caches."""
        before = just_committed or self.snapshot()
        try:
            yield
        finally:
            with self._turn() as git:
                after = self._snapshot(git, self._status(git))
                if after != before:
                    made = merging.changes(git, "diff-tree", before, after)
                    staging.put_back(git, [change.path for change in made], before)

    def snapshot(self) -> str:
        """A commit, on no branch, of the files as they are now."""
        with self._turn() as git:
            return self._snapshot(git, self._status(git))

    def glimpse(self) -> str:
        """As `snapshot`, but an agent that is at work is not put back on its branch."""
        with self._turn(is_ours=False) as git:
            status = Status.of(git)
            if status.head == "(initial)":
                return self.repository.tip(self.branch)
            return self._snapshot(git, status)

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
    def _turn(self, *, is_ours: bool = True) -> Iterator[Git]:
        repository = self.repository
        links.mend(repository, self.folder, self.branch)
        git_dir = links.git_dir_of(repository, self.folder)
        with repository.locked(git_dir):
            git = self._git_in(git_dir)
            if is_ours:
                links.clear_stale_locks(repository, self.folder, self.branch)
                # Unless a status may refresh the index, each reads a new checkout's files again.
                git = git.with_variables(GIT_OPTIONAL_LOCKS="1")
            yield git

    def _git_in(self, git_dir: Path) -> Git:
        """Settings are read again once they change: a command of the agent's may add a filter."""
        files = self.repository.common_dir / "config", git_dir / "config.worktree"
        settings = [file.read_bytes() for file in files if file.is_file()]
        if self._own_git is None or self._own_git[0] != settings:
            if self._own_git is not None:
                self._repository = None
            self._own_git = settings, self.repository.git_in(self.folder, git_dir)
        return self._own_git[1]

    def _require_repository(self) -> None:
        if not (self._repo / ".git").exists():
            raise UserError(
                "The repository is no longer at {folder}. Move it back, or discard this agent.",
                folder=self._repo,
            )

    def _status(self, git: Git) -> Status:
        """If the agent has left its branch, it is put back with its files as they are."""
        status = Status.of(git)
        if status.branch != self.branch or status.head == "(initial)":
            self._return_to_branch(git, status)
            status = Status.of(git)
        return Status.of(git) if settling.reopen_if_committed(git) else status

    def _return_to_branch(self, git: Git, status: Status) -> None:
        ref = f"refs/heads/{self.branch}"
        if self.branch not in self.repository.branches():
            start = self.repository.tip(self.target) if status.head == "(initial)" else status.head
            git("update-ref", ref, start)
        git("symbolic-ref", "HEAD", ref)
        _clear_left_over(git)
        git("read-tree", "--reset", "HEAD")

    def _undo_strays(self, git: Git, scope: Sequence[str]) -> list[str]:
        status = self._status(git)
        suspects, checked = self._may_stray(status, scope), (status.head, tuple(scope))
        if not suspects and checked == self._commits_checked:
            return []
        baseline = self._baseline(git)

        def strays_in(commit: str) -> list[str]:
            made = merging.changes(git, "diff-tree", baseline, commit)
            return merging.out_of_scope(git, made, scope)

        # What the agent committed itself, it may have undone since.
        has_strays = suspects or strays_in(status.head)
        strays = strays_in(self._snapshot(git, status)) if has_strays else []
        staging.put_back(git, strays, baseline)
        self._commits_checked = checked
        return strays

    def _may_stray(self, status: Status, scope: Sequence[str]) -> bool:
        has_links = any((self.folder / path).is_symlink() for path in status.changed)
        return has_links or bool(outside(status.changed, scope))

    def _has(self, git: Git, branch: str) -> bool:
        ours = f"refs/heads/{self.branch}"
        done = git.attempt("merge-base", "--is-ancestor", f"refs/heads/{branch}", ours)
        if done.returncode > 1:
            self.repository.tip(branch)  # says that it is gone
        return not done.returncode

    def _baseline(self, git: Git) -> str:
        """The last commit of the target that the files are known to hold."""
        heads = filter(None, ("HEAD", settling.incoming(git)))
        done = git.attempt("merge-base", f"refs/heads/{self.target}", *heads)
        if done.returncode:
            return self.repository.tip(self.target)
        return done.stdout.decode().strip()

    def _commit(self, git: Git, status: Status, message: str) -> Committed:
        other = settling.incoming(git)
        _clear_left_over(git)
        if not status.changed and other is None:
            return Committed(None)
        if (other or status.unmerged) and (unresolved := settling.unresolved(git, status)):
            return Committed(None, tuple(unresolved))
        tree = staging.staged_tree(git, status.changed)
        if other is None and tree == git("rev-parse", "HEAD^{tree}"):
            return Committed(None)
        parents = [status.head, other] if other else [status.head]
        commit = merging.commit_tree(git, tree, parents, message.strip() or self.branch)
        settling.close(git)
        git("update-ref", "-m", "commit by Stargrove", "HEAD", commit, status.head)
        if other:
            git("merge", "--quit")
        elif self._commits_checked is not None:  # which spares the next step two calls of git
            head, scope = self._commits_checked
            if head == status.head and not self._may_stray(status, scope):
                self._commits_checked = commit, scope
        return Committed(commit)

    def _snapshot(self, git: Git, status: Status) -> str:
        other = settling.incoming(git)
        if not status.changed and other is None:
            return status.head
        tree = staging.tree_staged_aside(git, status.changed)
        parents = [status.head, other] if other else [status.head]
        return merging.commit_tree(git, tree, parents, "snapshot")


def _clear_left_over(git: Git) -> None:
    assert git.git_dir is not None
    for name in _LEFT_OVER:
        links.delete(git.git_dir / name)
