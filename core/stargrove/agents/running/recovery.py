"""Bringing back, paused, the nodes whose runner has died."""

import time

from stargrove.agents import states, steps
from stargrove.agents.launching import is_runner_up
from stargrove.agents.running.verdicts import KILLED
from stargrove.store.database import Database, Transaction
from stargrove.store.folders import Folders
from stargrove.store.leases import Holder

# Whatever gives a runner work starts one within moments, unless it dies first.
UNCLAIMED_SECONDS = 60.0


def recover_nodes(database: Database, holder: Holder, folders: Folders) -> None:
    """Any process may call it, at any time. It writes nothing where all is well."""
    with database.read() as transaction:
        awake = [node for node in states.live_nodes(transaction) if node.state != "paused"]
        forgotten = [node for node in awake if not node.holder and _is_stale(transaction, node.id)]
    holders = {node.holder for node in awake if node.holder}
    dead = {each for each in holders if not holder.is_alive(each)}
    lost = [node for node in awake if node.holder in dead]
    if forgotten and not is_runner_up(folders):
        lost += forgotten
    for space in {node.space for node in lost}:
        with database.write(space) as transaction:
            for node in lost:
                if node.space == space and _is_still(transaction, node):
                    _recover_with_unclaimed(transaction, node.id)
            for node in reversed(states.live_nodes(transaction)):  # children first
                if (node.space, node.state, node.signal) == (space, "paused", "kill"):
                    states.end(transaction, node.id, KILLED.ending, KILLED.reason)


def _recover_with_unclaimed(transaction: Transaction, node_id: str) -> None:
    """A child that the dead runner had just spawned must not run under a paused parent."""
    steps.recover(transaction, node_id)
    for child_id in transaction.column(
        "SELECT id FROM agent_nodes WHERE parent_id = ? AND holder IS NULL AND state = 'running'",
        (node_id,),
    ):
        steps.recover(transaction, child_id)


def _is_still(transaction: Transaction, node: states.LiveNode) -> bool:
    """Another process may have recovered it, and the user resumed it, since it was read."""
    unchanged = "SELECT 1 FROM agent_nodes WHERE id = ? AND holder IS ?"
    return bool(transaction.value(unchanged, (node.id, node.holder))) and (
        node.holder is not None or _is_stale(transaction, node.id)
    )


def _is_stale(transaction: Transaction, node_id: str) -> bool:
    last = transaction.value("SELECT max(at) FROM agent_events WHERE node_id = ?", (node_id,))
    return bool(time.time() - (last or 0) > UNCLAIMED_SECONDS)
