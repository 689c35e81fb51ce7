"""The one way in which a branch is merged: worked out aside, and then fast-forwarded to."""

import contextlib
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from stargrove.agents.git import links
from stargrove.agents.git.command import Git, GitError, fields, refusal
from stargrove.agents.git.repository import Repository
from stargrove.agents.git.scope import link_leaves, outside
from stargrove.agents.records import BRANCH_PREFIX
from stargrove.errors import UserError

LINK_MODE = "120000"
SUBMODULE_MODE = "160000"
# How a conflict that we made ends. A document about conflicts is unlikely to hold it.
_OUR_MARKER = "^>>>>>>> refs/heads/"
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_ATTEMPTS = 5


class MergeRefused(UserError):
    """Nothing was changed. `values["paths"]` names the files at fault, if any are."""


class MergeConflict(MergeRefused):
    """The node can settle it: `Worktree.bring_in` leaves the conflicts in its own files."""


@dataclass(frozen=True)
class Change:
    """One path of a raw diff. A rename is a deletion and an addition."""

    path: str
    mode: str
    blob: str
    is_new: bool


@dataclass(frozen=True)
class Trial:
    """`tree` is the result of merging `source` onto the commit `onto`.

    `twins` are new files whose names differ from another's only by letter case.
    """

    source: str
    onto: str
    tree: str
    changed: tuple[str, ...]
    conflicts: tuple[str, ...]
    out_of_scope: tuple[str, ...]
    twins: tuple[str, ...]


def changes(git: Git, *comparison: str) -> list[Change]:
    """`comparison` is `diff-tree` or `diff-index`, and what to compare."""
    command, *sides = comparison
    items = fields(git(command, "-r", "-z", "--no-renames", "--ignore-submodules=none", *sides))
    headers = map(str.split, items[::2])
    return [
        Change(path, mode, blob, status == "A")
        for (_, mode, _, blob, status), path in zip(headers, items[1::2], strict=True)
    ]


def out_of_scope(git: Git, made: Sequence[Change], scope: Sequence[str]) -> list[str]:
    """A link counts by where it leads too, and none may lead out of the repository."""
    leaving = {
        change.path
        for change in made
        if change.mode == LINK_MODE
        and link_leaves(change.path, git("cat-file", "blob", change.blob), scope)
    }
    return sorted(leaving.union(outside((change.path for change in made), scope)))


def merged_tree(git: Git, onto: str, source: str) -> tuple[str, list[str]]:
    """The tree, and the paths in conflict. It writes objects and nothing else."""
    done = git.attempt(
        "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", onto, source
    )
    if done.returncode > 1 or not done.stdout:
        raise refusal(done)
    tree, *conflicts = filter(None, fields(os.fsdecode(done.stdout)))
    # Some conflicts, such as a folder renamed to two places, belong to no one file.
    return tree, conflicts or (["."] if done.returncode else [])


def trial(repository: Repository, source: str, target: str, scope: Sequence[str]) -> Trial:
    """What merging the commit `source` into the branch `target` would do."""
    git, onto = repository.git, repository.tip(target)
    tree, conflicts = merged_tree(git, onto, source)
    made = changes(git, "diff-tree", onto, tree)
    if made and not conflicts:  # an agent may have committed a merge that it had not settled
        marked = changes(
            git, "diff-tree", "--no-textconv", "--pickaxe-regex", "-S" + _OUR_MARKER, onto, tree
        )
        conflicts = [change.path for change in marked if _is_marked(git, change)]
    # Git moves a clashing file aside under a name of its own, which the node did not choose.
    own = changes(git, "diff-tree", git("merge-base", onto, source), source) if conflicts else made
    strays, twins = out_of_scope(git, own, scope), _case_twins(git, tree, made)
    paths = tuple(change.path for change in made)
    return Trial(source, onto, tree, paths, tuple(conflicts), tuple(strays), tuple(twins))


def merge(
    repository: Repository, source: str, target: str, scope: Sequence[str], message: str
) -> str | None:
    """The merge commit, or None if `target` has it all already. Raises MergeRefused."""
    checkout = checkout_of(repository, target)
    with repository.locked(checkout.git_dir if checkout else None):
        for _ in range(_ATTEMPTS):
            tried = trial(repository, source, target, scope)
            require_mergeable(repository, checkout, target, tried, in_the_way(checkout, tried))
            if not tried.changed:
                return None
            commit = commit_tree(repository.git, tried.tree, (tried.onto, source), message)
            try:
                _land(repository, target, tried, commit)
            except GitError:
                if repository.tip(target) == tried.onto:
                    raise
            else:
                return commit
    raise MergeRefused("The branch {branch} keeps changing. Try again later.", branch=target)


def require_mergeable(
    repository: Repository, checkout: Git | None, target: str, tried: Trial, loose: Sequence[str]
) -> None:
    """`loose` are the checkout's files that are in the way."""
    if tried.out_of_scope:
        raise MergeRefused(
            "It cannot be merged, because these changes are outside the agent's scope: {paths}",
            paths=some(tried.out_of_scope),
        )
    if tried.twins:
        raise MergeRefused(
            "It cannot be merged, because these new files differ from others only by letter "
            "case, which macOS and Windows ignore: {paths}",
            paths=some(tried.twins),
        )
    if tried.conflicts:
        raise conflict(target, tried.conflicts)
    _require_at_rest(repository, checkout, target)
    if checkout is not None and loose:
        raise MergeRefused(
            "Merging would overwrite uncommitted changes in {folder}: {paths}. "
            "Commit them or move them away first.",
            folder=checkout.folder,
            paths=some(loose),
        )


def conflict(target: str, paths: Sequence[str]) -> MergeConflict:
    return MergeConflict(
        "It cannot be merged, because these files conflict with {branch}: {paths}. "
        "Run the agent again to have it settle them.",
        branch=target,
        paths=some(paths),
    )


def commit_tree(git: Git, tree: str, parents: Sequence[str], message: str) -> str:
    text = message.replace("\0", "").strip().encode(errors="replace") + b"\n"
    lineage = [word for parent in parents for word in ("-p", parent)]
    return git("commit-tree", "--no-gpg-sign", *lineage, tree, feed=text)


def checkout_of(repository: Repository, branch: str) -> Git | None:
    for folder, git_dir in repository.checkouts():
        if links.has_checked_out(repository, git_dir, branch) and folder.is_dir():
            return repository.git_in(folder, git_dir)
    return None


def in_the_way(checkout: Git | None, tried: Trial) -> list[str]:
    """The checkout's uncommitted files, ignored ones too, that the merge would overwrite."""
    if checkout is None or not tried.changed:
        return []
    listing = checkout(
        "status", "--porcelain", "-z", "--no-renames", "-uno", "--ignore-submodules=all"
    )
    edited = {entry[3:] for entry in fields(listing)}
    tracked = set(fields(checkout("ls-files", "-z")))
    touched = {file for path in tried.changed for file in _files_at(checkout.folder, path)}
    return sorted(edited.intersection([*touched, *tried.changed]) | (touched - tracked))


def some(paths: Sequence[str], most: int = 5) -> str:
    return ", ".join(map(shown, paths[:most])) + (", …" if len(paths) > most else "")


def shown(path: str) -> str:
    """A name that is not UTF-8 cannot be stored or drawn as it is."""
    return os.fsencode(path).decode(errors="replace")


def _files_at(root: Path, path: str) -> list[str]:
    """What would make way for a file: one there or above it, or those in a folder there."""
    for step in (*reversed(PurePosixPath(path).parents[:-1]), PurePosixPath(path)):
        if not os.path.lexists(root / step):
            return []
        if (root / step).is_symlink() or not (root / step).is_dir():
            return [str(step)]
    if (root / path / ".git").exists():  # a submodule, whose files a merge leaves alone
        return []
    return [
        Path(parent, name).relative_to(root).as_posix()
        for parent, _, names in os.walk(root / path)
        for name in names
    ]


def _is_marked(git: Git, change: Change) -> bool:
    if not int(change.mode) or change.mode == SUBMODULE_MODE:
        return False
    return b"\n" + _OUR_MARKER[1:].encode() in git.read("cat-file", "blob", change.blob)


def _case_twins(git: Git, tree: str, made: Sequence[Change]) -> list[str]:
    """New files that macOS and Windows would write over another file."""
    new = [change.path for change in made if change.is_new]
    if not new:
        return []
    spellings = Counter(map(str.lower, fields(git("ls-tree", "-r", "-z", "--name-only", tree))))
    return [path for path in new if spellings[path.lower()] > 1]


def _land(repository: Repository, target: str, tried: Trial, commit: str) -> None:
    checkout = checkout_of(repository, target)  # the user may have switched since the trial
    if checkout is None:
        ref = f"refs/heads/{target}"
        repository.git("update-ref", "-m", "merge by Stargrove", ref, commit, tried.onto)
        return
    if target.startswith(BRANCH_PREFIX):
        links.clear_stale_locks(repository, checkout.folder, target)
    # Git refuses, and changes nothing, if a file that it would write is not as committed.
    checkout("merge", "--ff-only", "--no-overwrite-ignore", "--no-stat", "--quiet", commit)


def _require_at_rest(repository: Repository, checkout: Git | None, target: str) -> None:
    for folder, git_dir in repository.checkouts():
        busy = (
            checkout is not None
            and git_dir == checkout.git_dir
            and any((git_dir / name).exists() for name in _UNFINISHED)
        )
        # A branch that is being rebased is checked out nowhere, and would be overwritten.
        for name in ("rebase-merge", "rebase-apply"):
            with contextlib.suppress(FileNotFoundError):
                rebased = (git_dir / name / "head-name").read_bytes().strip()
                busy = busy or rebased == f"refs/heads/{target}".encode()
        if busy:
            raise MergeRefused(
                "It cannot be merged, because a merge or a rebase is under way in {folder}. "
                "Finish it first.",
                folder=folder,
            )
