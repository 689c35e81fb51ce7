"""Removing worktrees for an erasure. Their branches are the user's, and stay.

A folder is only renamed while the erasure can still fail, and deleted once it is final. A node
that stays gets a new worktree from its branch when it next needs one.
"""

from collections.abc import Iterable
from contextlib import ExitStack, suppress

from stargrove.agents.git import links
from stargrove.agents.git.repository import Repository
from stargrove.agents.records import Node
from stargrove.errors import StorageError, UserError
from stargrove.store.folders import Folders
from stargrove.store.restored_nodes import UNCLAIMED

# Beside a worktree: itself, while it is being erased, and the files of a step that crashed.
ASIDE, STEP = ".erased", ".step"


def set_aside(nodes: Iterable[Node], on_failure: ExitStack) -> None:
    for node in nodes:
        if node.is_record:
            continue
        links.delete(node.worktree.with_suffix(STEP))
        if node.worktree.exists():
            aside = node.worktree.with_suffix(ASIDE)
            links.delete(aside)
            try:
                node.worktree.rename(aside)
            except OSError as error:
                raise StorageError(
                    "{path} could not be removed. Close what is using it, and try again.",
                    path=node.worktree,
                ) from error
            on_failure.callback(aside.rename, node.worktree)


def unlink_from_repositories(nodes: Iterable[Node]) -> None:
    """Or git would take each branch to be still checked out. A repository may be gone."""
    for node in nodes:
        if not node.is_record and node.outcome is None:
            with suppress(UserError):
                repository = Repository.find(node.assignment.repo)
                links.delete(links.git_dir_of(repository, node.worktree))


def sweep(folders: Folders) -> None:
    """Those that a restored backup left without a node go too, since they may be anyone's."""
    for aside in folders.worktrees.glob(f"*{ASIDE}"):
        links.delete(aside)
    for mark in folders.worktrees.glob(f"?*{UNCLAIMED}"):
        if mark.stem.isalnum():
            links.delete(mark.with_suffix(""))
            links.delete(mark.with_suffix(STEP))
        links.delete(mark)
