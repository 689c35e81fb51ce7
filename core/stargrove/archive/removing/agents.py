"""What erasing does to agent nodes' rows.

Nodes of one tree quote each other in their output, so erasing from one clears the output of all.
So does erasing anything that one of them was told. A node goes with its session or its goal, and
takes the nodes below it, whose names hold its own.
"""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass

from stargrove.agents import briefed, states, steps
from stargrove.agents.node_rows import nodes_by_id, note_event, update_node
from stargrove.agents.records import Node
from stargrove.archive.id_sets import IDS, NAMED_IDS, listed, named
from stargrove.archive.removing.dependants import dependants_of
from stargrove.errors import SessionBusy
from stargrove.forest.spaces import Space
from stargrove.store import changes
from stargrove.store.database import Transaction

PAUSE_SECONDS, LOOK_SECONDS = 20.0, 0.05
PAUSED = "It was paused, because something that it had read was erased."


@dataclass(frozen=True)
class Touched:
    """`nodes` are all those of the trees that an erasure reaches, and `going` the ids that go."""

    nodes: list[Node]
    going: frozenset[str]

    @property
    def branches(self) -> tuple[str, ...]:
        """Those that hold their commits. A merged node's are on the branch that it went into."""
        kept = (
            node.assignment.base or "" if node.outcome else node.branch
            for node in self.nodes
            if not node.is_record and not (node.outcome and node.parent_id)
            if node.outcome != "discarded"
        )
        return tuple(dict.fromkeys(kept))


def reached_by(
    transaction: Transaction, session_ids: Collection[str], episode_ids: Collection[str] = ()
) -> Touched:
    """By erasing these, and all that is derived from them."""
    if not transaction.value("SELECT 1 FROM agent_nodes"):
        return Touched([], frozenset())
    going = dependants_of(transaction, episode_ids, session_ids)
    told = briefed.told_of(transaction, going.all_ids())
    return _touched_by(transaction, session_ids, going.episodes, told)


def reached_by_subject(transaction: Transaction, subject_key: int) -> Touched:
    own = "SELECT id FROM agent_nodes CROSS JOIN sessions USING (id) WHERE subject_key = ?"
    told = briefed.told_of_subject(transaction, subject_key)
    return _touched_by(transaction, transaction.column(own, (subject_key,)), (), told)


def _touched_by(
    transaction: Transaction,
    session_ids: Collection[str],
    episode_ids: Collection[str],
    told: Collection[str] = (),
) -> Touched:
    owners = transaction.column(
        f"SELECT DISTINCT session_id FROM messages WHERE id IN {IDS}", listed(episode_ids)
    )
    goals = transaction.column(
        f"SELECT id FROM agent_nodes WHERE goal_id IN {IDS}", listed(episode_ids)
    )
    kin = _in_their_trees(transaction, [*session_ids, *owners, *goals, *told])
    going = with_nodes_below(transaction, [*session_ids, *goals])
    return Touched(nodes_by_id(transaction, kin), frozenset(going))


def with_nodes_below(transaction: Transaction, session_ids: Collection[str]) -> list[str]:
    """Those that are nodes, and their descendants."""
    return transaction.column(
        f"""WITH RECURSIVE below(id) AS (
                SELECT id FROM agent_nodes WHERE id IN {IDS}
                UNION SELECT n.id FROM below CROSS JOIN agent_nodes n ON n.parent_id = below.id)
            SELECT id FROM below""",
        listed(session_ids),
    )


def remove_nodes(
    transaction: Transaction, session_ids: Collection[str], episode_ids: Collection[str] = ()
) -> None:
    """Their worktrees are the eraser's to remove."""
    transaction.run(
        f"UPDATE agent_nodes SET origin_id = NULL WHERE origin_id IN {IDS}", listed(session_ids)
    )
    transaction.run(f"DELETE FROM agent_mail WHERE message_id IN {IDS}", listed(episode_ids))
    clear(transaction, _touched_by(transaction, session_ids, episode_ids))


def clear(transaction: Transaction, touched: Touched) -> None:
    """Delete the nodes that go, and what the steps of the others wrote."""
    if not touched.nodes:
        return
    kin = named(node.id for node in touched.nodes)
    # A letter bears its sender's branch in place of a model's name.
    transaction.run_many(
        f"UPDATE messages SET model = NULL WHERE session_id IN {NAMED_IDS} AND model = :branch",
        [kin | {"branch": node.branch} for node in touched.nodes if node.id in touched.going],
    )
    briefed.forget_told(transaction, (node.id for node in touched.nodes))
    transaction.run(f"DELETE FROM agent_nodes WHERE id IN {IDS}", listed(touched.going))
    transaction.run(
        f"""DELETE FROM agent_output WHERE node_id IN {NAMED_IDS};
            UPDATE agent_iterations SET resume = '{{}}' WHERE node_id IN {NAMED_IDS};
            UPDATE agent_nodes SET reason = iif(state = 'paused', :paused, '')
            WHERE id IN {NAMED_IDS}""",
        kin | {"paused": PAUSED},
    )
    for node in touched.nodes:
        changes.record(transaction, "agent", node.id)


def pause(
    space: Space, find: Callable[[Transaction], Touched], is_alive: Callable[[str], bool]
) -> None:
    """A running step holds the text, and would write it down again. Waits for each to end."""
    deadline = time.monotonic() + PAUSE_SECONDS
    while time.monotonic() < deadline:
        with space.read() as transaction:
            if not _at_work(transaction, find(transaction)):
                return
        with space.write() as transaction:
            for node_id, holder, pausing in _at_work(transaction, find(transaction)):
                if holder is None:
                    states.park(transaction, node_id)
                elif not is_alive(holder):
                    steps.recover(transaction, node_id)
                elif not pausing:
                    note_event(transaction, node_id, "pause")
                    update_node(transaction, node_id, pausing=True)
        time.sleep(LOOK_SECONDS)


def require_paused(transaction: Transaction, touched: Touched) -> None:
    if _at_work(transaction, touched):
        raise SessionBusy("An agent is still at work there; pause it or kill it, and try again.")


def _at_work(transaction: Transaction, touched: Touched) -> list[tuple[str, str | None, int]]:
    return transaction.all(
        f"""SELECT id, holder, pausing FROM agent_nodes
            WHERE id IN {IDS} AND {states.IS_LIVE} AND state != 'paused'""",
        listed(node.id for node in touched.nodes),
    )


def _in_their_trees(transaction: Transaction, session_ids: Collection[str]) -> list[str]:
    return transaction.column(
        f"""SELECT id FROM agent_nodes
            WHERE root_id IN (SELECT root_id FROM agent_nodes WHERE id IN {IDS})""",
        listed(session_ids),
    )
