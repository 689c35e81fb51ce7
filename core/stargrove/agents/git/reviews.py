"""`grove.reviews`: looking at a node's work, and then merging, pushing or discarding it."""

import json
from collections.abc import Sequence
from contextlib import suppress

from stargrove.agents.git import merging, pushing
from stargrove.agents.git.diffs import file_diffs
from stargrove.agents.git.merging import MergeRefused, shown
from stargrove.agents.git.records import CheckResult, Review
from stargrove.agents.git.worktree import Worktree
from stargrove.agents.node_rows import descendants_of, find_node, load_node, note_event
from stargrove.agents.records import USER, Node
from stargrove.agents.reports import headline
from stargrove.agents.states import set_outcome
from stargrove.errors import UserError
from stargrove.forest.spaces import Space
from stargrove.store.database import Transaction


class Reviews:
    """Each method takes a node's id or name, and waits for git."""

    def __init__(self, space: Space) -> None:
        self._space = space

    def get(self, node_id: str) -> Review:
        """The work so far, also of a live node. No branch and no checkout is changed."""
        node, parent, below = self._family(node_id)
        with self._space.read() as transaction:
            check = _last_check(transaction, node, below)
        worktree = _worktree_of(node, parent)
        repository, target = worktree.repository, worktree.target
        source = worktree.glimpse() if node.is_live else worktree.snapshot()
        tried = merging.trial(repository, source, target, node.assignment.scope)
        git = repository.git
        if tried.conflicts:
            files, more = file_diffs(git, git("merge-base", tried.onto, source), source)
        else:
            files, more = file_diffs(git, tried.onto, tried.tree)
        checkout = merging.checkout_of(repository, target)
        # A parent's loose files are committed before its child is merged.
        in_the_way = [] if parent else merging.in_the_way(checkout, tried)
        refusal: UserError | None = None
        try:
            _require_settled(node, parent, below)
            merging.require_mergeable(repository, checkout, target, tried, in_the_way)
        except UserError as error:
            refusal = error.with_traceback(None)
        return Review(
            node_id=node.id,
            branch=node.branch,
            target=target,
            revision=git("rev-parse", f"{source}^{{tree}}"),
            files=files,
            files_left_out=more,
            check=check,
            conflicts=tuple(map(shown, tried.conflicts)),
            out_of_scope=tuple(map(shown, tried.out_of_scope)),
            in_the_way=tuple(map(shown, in_the_way)),
            remote=repository.remote,
            refusal=refusal,
        )

    def merge(self, node_id: str, revision: str | None = None) -> str | None:
        """Merge into its base, or its parent's branch, and remove its worktree and branch.

        Returns the merge commit, or None if there was nothing new. With a review's `revision`, it
        refuses work that has changed since. After a refusal the target is as it was.
        """
        node, parent, below = self._family(node_id)
        worktree = _worktree_of(node, parent)
        _require_settled(node, parent, below)
        git = worktree.repository.git
        if revision and revision != git("rev-parse", f"{worktree.snapshot()}^{{tree}}"):
            raise MergeRefused("Nothing was merged, because the work has changed. Review it again.")
        if parent is not None:
            _worktree_of(parent).keep_loose_work()
        with self._space.read() as transaction:
            message = f"Merge {node.branch}\n\n{headline(transaction, node.id)}".strip()
        commit = worktree.merge(node.assignment.scope, message)
        with self._space.write() as transaction:
            if load_node(transaction, node.id).is_live:  # run again meanwhile
                return commit
            set_outcome(transaction, node.id, "merged")
        # The merge stands even if a folder is in use. Discarding tidies up later.
        with suppress(UserError):
            self.discard(node.id)
        return commit

    def push(self, node_id: str) -> str:
        """Send its branch to the remote, whose name is returned."""
        node, _, _ = self._family(node_id)
        worktree = _worktree_of(node)
        if not node.is_live:
            worktree.keep_loose_work()
        remote = pushing.push(worktree.repository, node.branch)
        with self._space.write() as transaction:
            note_event(transaction, node.id, "pushed", USER)
        return remote

    def discard(self, node_id: str) -> None:
        """Remove the worktrees and local branches of it and all below it, for good.

        Their records and reports stay, and so does a branch that was pushed.
        """
        node, _, below = self._family(node_id)
        _require_ended(node)
        for each in reversed([node, *below]):
            # Once it has an outcome, its branch's name may have gone to another node.
            if not each.is_record and (each.outcome is None or each.worktree.exists()):
                Worktree.of(each).remove()
            with self._space.write() as transaction:
                if load_node(transaction, each.id).outcome is None:
                    set_outcome(transaction, each.id, "discarded")

    def _family(self, node_id: str) -> tuple[Node, Node | None, list[Node]]:
        """The node, the nearest above it that is not merged yet, and all below it."""
        with self._space.read() as transaction:
            node = find_node(transaction, node_id)
            parent = load_node(transaction, node.parent_id) if node.parent_id else None
            while parent and parent.outcome == "merged" and parent.parent_id:
                parent = load_node(transaction, parent.parent_id)
            return node, parent, descendants_of(transaction, node.id)


def _worktree_of(node: Node, parent: Node | None = None) -> Worktree:
    if node.outcome is not None or node.is_record:
        raise UserError(
            "{name} has no worktree any more: it was merged, discarded or restored from an export.",
            name=node.name,
        )
    if parent is None:
        return Worktree.of(node)
    return Worktree(node.assignment.repo, node.worktree, node.branch, parent.branch)


def _require_ended(node: Node) -> None:
    if node.is_live:
        raise UserError("{name} has not ended. Wait for it, or stop it first.", name=node.name)


def _require_settled(node: Node, parent: Node | None, below: Sequence[Node]) -> None:
    _require_ended(node)
    if parent is not None and parent.is_live and parent.state != "paused":
        raise UserError("{name} is at work on that branch. Pause it first.", name=parent.name)
    for each in below:
        if each.outcome is None and not each.is_record and Worktree.of(each).changed_paths():
            raise UserError(
                "{name} has work that is not merged yet. Merge it or discard it first.",
                name=each.name,
            )


def _last_check(transaction: Transaction, node: Node, below: Sequence[Node]) -> CheckResult | None:
    step = transaction.one(
        """SELECT id, ending, ended_at FROM agent_steps WHERE node_id = ? AND name = 'check'
           AND ending IN ('passed', 'failed', 'timed_out') ORDER BY id DESC LIMIT 1""",
        (node.id,),
    )
    if step is None or node.assignment.check is None:
        return None
    step_id, ending, ended_at = step
    pieces = transaction.column(
        "SELECT text FROM agent_output WHERE step_id = ? AND kind != 'tool' ORDER BY seq",
        (step_id,),
    )
    is_outdated = transaction.value(
        """SELECT EXISTS (SELECT 1 FROM agent_steps WHERE node_id = ?1 AND id > ?2
                          AND name != 'check')
               OR EXISTS (SELECT 1 FROM agent_events WHERE name = 'merged' AND at > ?3
                          AND node_id IN (SELECT value FROM json_each(?4)))""",
        (node.id, step_id, ended_at, json.dumps([each.id for each in below])),
    )
    return CheckResult(
        node.assignment.check, ending == "passed", "".join(pieces), bool(is_outdated)
    )
