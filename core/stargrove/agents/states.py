"""A node's state, clock and lease, as its loop changes them."""

import time
from dataclasses import dataclass
from typing import Literal

from stargrove.agents.node_rows import load_node, note_event, pending_signal, update_node
from stargrove.agents.records import (
    LIVE_STATES,
    USER,
    LiveState,
    NodeEnding,
    NodeState,
    Signal,
    StepName,
)
from stargrove.agents.reports import conclude
from stargrove.agents.star import describe
from stargrove.store import changes
from stargrove.store.database import Transaction

IS_LIVE = f"state IN {LIVE_STATES}"
# Time spent paused, or waiting for the user's approval, is not counted.
_TIMED = ("running", "waiting")


@dataclass(frozen=True, slots=True)
class LiveNode:
    space: str
    id: str
    state: LiveState
    signal: Signal | None
    holder: str | None


def live_nodes(transaction: Transaction) -> list[LiveNode]:
    """Of every space, oldest first. Those that are not paused and have no holder want a runner."""
    rows = transaction.all(
        f"""SELECT space, n.id, state, signal, pausing, holder FROM agent_nodes n
            CROSS JOIN sessions s USING (id) CROSS JOIN subjects ON subjects.key = s.subject_key
            WHERE {IS_LIVE} ORDER BY n.created_at"""
    )
    return [
        LiveNode(space, node_id, state, pending_signal(signal, pausing), holder)
        for space, node_id, state, signal, pausing, holder in rows
    ]


def unclaimed(transaction: Transaction) -> list[str]:
    """The nodes of this space that wait for a runner."""
    return [
        node.id
        for node in live_nodes(transaction)
        if node.space == transaction.space and node.holder is None and node.state != "paused"
    ]


def claim(transaction: Transaction, node_id: str, holder: str) -> bool:
    """Take the lease and start the clock. False if it is held, paused or has ended."""
    return bool(
        transaction.run(
            f"""UPDATE agent_nodes SET holder = ?, clock_since = iif(state IN {_TIMED}, ?, NULL)
                WHERE id = ? AND holder IS NULL AND {IS_LIVE} AND state != 'paused'""",
            (holder, time.time(), node_id),
        )
    )


def tick(transaction: Transaction, node_id: str) -> None:
    """Write the clock down, so that a crash loses only the time since."""
    transaction.run(
        """UPDATE agent_nodes SET seconds = seconds + max(?1 - clock_since, 0), clock_since = ?1
           WHERE id = ?2 AND clock_since IS NOT NULL""",
        (time.time(), node_id),
    )


def set_state(transaction: Transaction, node_id: str, state: NodeState, reason: str = "") -> None:
    """The loop moves between running and waiting with this; see also `park` and `end`."""
    row = transaction.one("SELECT state, holder FROM agent_nodes WHERE id = ?", (node_id,))
    if row is None or row[0] == state:
        return
    tick(transaction, node_id)
    is_timed = state in _TIMED and row[1] is not None
    update_node(
        transaction,
        node_id,
        state=state,
        reason=reason,
        clock_since=time.time() if is_timed else None,
    )
    note_event(transaction, node_id, state)
    changes.announce(transaction, f"agent_{state}", node_id)


def park(transaction: Transaction, node_id: str, reason: str = "") -> None:
    """Pause it and give up the lease. A pending finish or stop is kept for when it resumes."""
    set_state(transaction, node_id, "paused", reason)
    update_node(transaction, node_id, pausing=False, holder=None)


def end(transaction: Transaction, node_id: str, ending: NodeEnding, reason: str = "") -> bool:
    """Close the run, which gives what it has not spent back to its parent.

    False, and nothing changes, while a child is live: children always end first.
    """
    if has_live_children(transaction, node_id):
        return False
    now = time.time()
    transaction.run(
        """UPDATE agent_iterations SET ending = ?1, ended_at = ?2
           WHERE node_id = ?3 AND ended_at IS NULL""",
        (ending, now, node_id),
    )
    transaction.run(
        "UPDATE agent_runs SET ending = ?, ended_at = ? WHERE node_id = ? AND ended_at IS NULL",
        (ending, now, node_id),
    )
    set_state(transaction, node_id, ending, reason)
    update_node(
        transaction, node_id, signal=None, pausing=False, holder=None, step=None, approved=False
    )
    conclude(transaction, load_node(transaction, node_id))
    return True


def has_live_children(transaction: Transaction, node_id: str) -> bool:
    return bool(
        transaction.value(
            f"SELECT 1 FROM agent_nodes WHERE parent_id = ? AND {IS_LIVE} LIMIT 1", (node_id,)
        )
    )


def pass_gate(transaction: Transaction, node_id: str, step: StepName) -> bool:
    """Whether the step may begin. If not, the node awaits approval; ask again later.

    One approval holds for that step, its retries and a resumption, until another step begins.
    """
    state, waiting_at, approved = transaction.one(
        "SELECT state, step, approved FROM agent_nodes WHERE id = ?", (node_id,)
    ) or (None, None, False)
    if waiting_at == step and approved:
        return True
    if (state, waiting_at) != ("awaiting_approval", step):
        update_node(transaction, node_id, step=step, approved=False)
        set_state(transaction, node_id, "awaiting_approval")
    return False


def set_outcome(
    transaction: Transaction,
    node_id: str,
    outcome: Literal["merged", "discarded"],
    actor: str = USER,
) -> None:
    update_node(transaction, node_id, outcome=outcome)
    describe(transaction, node_id)
    note_event(transaction, node_id, outcome, actor)
    changes.announce(transaction, f"agent_{outcome}", node_id)
