"""Bringing a node into being: its branch, its worktree and its row, or none of them."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from stargrove.agents import granting
from stargrove.agents.backends.registry import Backends
from stargrove.agents.git.repository import Repository, branch_name
from stargrove.agents.git.worktree import Worktree
from stargrove.agents.node_rows import load_node, worktrees_folder
from stargrove.agents.records import Assignment, Node
from stargrove.agents.terms import Delegation, delegated, tidied
from stargrove.forest.records import load_session
from stargrove.forest.spaces import Space, checked_name


def start_root(
    space: Space, backends: Backends, assignment: Assignment, origin_id: str | None
) -> Node:
    """It branches from the base's last commit, so uncommitted work stays the user's alone."""
    assignment = tidied(assignment)
    branch = branch_name(assignment.name)
    backend = backends.get(assignment.backend)
    repository = Repository.find(assignment.repo)
    assignment = replace(assignment, repo=repository.root, base=repository.base(assignment.base))
    subject = checked_name(repository.subject)
    with space.read() as transaction:
        if origin_id is not None:
            load_session(transaction, origin_id)
        granting.require_unused(transaction, assignment, branch)
    repository.require_free(branch)
    backend.require_ready(assignment)
    with _new_worktree(space, assignment, branch) as folder, space.write() as transaction:
        return granting.plant(transaction, assignment, subject, branch, folder, origin_id)


def spawn(
    space: Space, parent_id: str, asked: Delegation, on_undone: Callable[[list[str]], object]
) -> Node:
    """The child starts from its parent's work so far, which is held to its scope and committed.

    The grant is tried first, to refuse before any git work, and made last: a signal or a cost that
    comes in between is seen, and the worktree is taken away again.
    """
    with space.read() as transaction:
        parent = load_node(transaction, parent_id)
        assignment = delegated(parent, asked, granting.usual_share(transaction, parent))
        branch = branch_name(assignment.name, parent.branch)
        granting.require_adoptable(transaction, parent, assignment, branch)
    own = Worktree.of(parent)
    on_undone(own.enforce_scope(parent.assignment.scope))
    own.commit(f"{parent.branch}: before starting {assignment.name}")
    with _new_worktree(space, assignment, branch) as folder, space.write() as transaction:
        return granting.adopt(transaction, parent.id, assignment, branch, folder)


@contextmanager
def _new_worktree(space: Space, assignment: Assignment, branch: str) -> Iterator[str]:
    """Gives the folder's name, which is short for the sake of Windows' limit on a path."""
    assert assignment.base is not None
    with space.read() as transaction:
        folder = worktrees_folder(transaction) / secrets.token_hex(5)
    worktree = Worktree(assignment.repo, folder, branch, assignment.base)
    worktree.create()
    try:
        yield folder.name
    except BaseException:
        worktree.remove()
        raise
