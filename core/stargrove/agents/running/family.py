"""A node's dealings with its children: waiting for them, and merging what they have done."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from stargrove.agents import mail, signals, states
from stargrove.agents.git.merging import MergeConflict
from stargrove.agents.git.worktree import Worktree
from stargrove.agents.node_rows import children_of, descendants_of, load_node, update_node
from stargrove.agents.records import APP, Node
from stargrove.agents.reports import LAST_REPORT, ending_of, last_report, note_quoted
from stargrove.agents.running.reins import Reins
from stargrove.agents.running.stepping import Stepper
from stargrove.agents.running.wording import REPORT_BYTES
from stargrove.dialogue.sentences import is_chinese, shortened
from stargrove.errors import UserError
from stargrove.store.database import Transaction

READY = ("completed", "needs_review")
MERGED = "The work of your child {name} is now in your files."
NOT_MERGED = "The work of your child {name} could not be merged. {why}"
LEFT_UNMERGED = ("Its work is not merged into yours.", "它的工作没有合并进来。")


class Family:
    def __init__(self, reins: Reins, worktree: Worktree, stepper: Stepper) -> None:
        self._reins, self._worktree, self._stepper = reins, worktree, stepper
        self._space, self._node_id = reins.space, reins.node_id
        self._refused: set[tuple[str, int]] = set()

    def has_live_children(self) -> bool:
        with self._space.read() as transaction:
            return states.has_live_children(transaction, self._node_id)

    def wait(self, should_leave: Callable[[], object]) -> None:
        """Until no child is live. The clock stands while none of them is at work."""
        if not self.has_live_children():
            return
        with self._waiting():
            is_timed = True
            while not should_leave():
                with self._space.read() as transaction:
                    below = {each.state for each in descendants_of(transaction, self._node_id)}
                    if not states.has_live_children(transaction, self._node_id):
                        return
                if is_timed != ("running" in below):
                    is_timed = not is_timed
                    self._set_clock(is_timed)
                self._reins.rest()

    def stop_children(self) -> None:
        with self._space.write() as transaction:
            for child in children_of(transaction, self._node_id):
                if child.is_live:
                    signals.send(transaction, child.id, "stop", APP)

    def merge_children(self, *, may_conflict: bool = True) -> None:
        """Those that ended well. A conflict is left in the parent's files, for it to settle."""
        with self._space.read() as transaction:
            children = children_of(transaction, self._node_id)
        for child in children:
            is_due = child.state in READY and child.outcome is None
            if is_due and (child.id, child.run) not in self._refused:
                if self._stepper.conflicts:
                    return
                self._merge(child, may_conflict)

    def _merge(self, child: Node, may_conflict: bool) -> None:
        theirs, stepper = Worktree.of(child), self._stepper
        if unresolved := self._worktree.commit(
            f"Work so far, before merging {child.name}"
        ).unresolved:
            stepper.conflicts = list(unresolved)
            return
        try:
            try:
                theirs.merge(child.assignment.scope, f"Merge {child.name}")
            except MergeConflict:
                if not may_conflict:
                    raise
                stepper.conflicts = self._worktree.bring_in(child.branch)
                if stepper.conflicts:
                    return
                theirs.merge(child.assignment.scope, f"Merge {child.name}")
        except UserError as error:
            self._refused.add((child.id, child.run))
            stepper.notes.append(NOT_MERGED.format(name=child.name, why=error))
            return
        with self._space.write() as transaction:
            if load_node(transaction, child.id).is_live:  # the user has just run it again
                return
            states.set_outcome(transaction, child.id, "merged", APP)
            has_loose_ends = any(not each.outcome for each in children_of(transaction, child.id))
        stepper.notes.append(MERGED.format(name=child.name))
        if not has_loose_ends:  # or their branches would have nothing to be compared with
            with suppress(UserError):
                theirs.remove()

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        """The wait counts toward the run's time, and not toward the iteration's."""
        with self._space.write() as transaction:
            states.set_state(transaction, self._node_id, "waiting")
            began = load_node(transaction, self._node_id).seconds_used
        try:
            yield
        finally:
            with self._space.write() as transaction:
                states.set_state(transaction, self._node_id, "running")
                transaction.run(
                    """UPDATE agent_iterations SET clock = clock + ?
                       WHERE node_id = ? AND ended_at IS NULL""",
                    (load_node(transaction, self._node_id).seconds_used - began, self._node_id),
                )

    def _set_clock(self, is_running: bool) -> None:
        with self._space.write() as transaction:
            states.tick(transaction, self._node_id)
            update_node(transaction, self._node_id, clock_since=time.time() if is_running else None)


def tell_parent(transaction: Transaction, node: Node) -> None:
    """For the transaction that ends it. The parent reads this in its next step."""
    if node.parent_id is None:
        return
    parent = load_node(transaction, node.parent_id)
    chinese = is_chinese(parent.assignment.goal)
    lines = [ending_of(node, chinese), node.reason]
    if node.state not in READY:
        lines.append(LEFT_UNMERGED[chinese])
    if report := last_report(transaction, node.id):
        lines += [LAST_REPORT[chinese], shortened(report[1], REPORT_BYTES)]
    with suppress(UserError):  # it has sent too much that is unread
        letter_id = mail.post(transaction, parent, "\n".join(lines), node)
        if report:
            note_quoted(transaction, letter_id, report[0])
