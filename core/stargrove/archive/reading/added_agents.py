"""Restoring agent nodes, as records: with no repository and no worktree, and never live."""

from stargrove.agents.briefed import note_told
from stargrove.agents.records import LIVE_STATES
from stargrove.archive.export_format import Record
from stargrove.archive.reading.batches import Batch, stored
from stargrove.archive.reading.staging import Stage
from stargrove.forest.episodes import record_sources
from stargrove.store import changes
from stargrove.store.database import Transaction
from stargrove.store.restored_nodes import STOPPED

_ADD_NODE = """
    INSERT OR IGNORE INTO agent_nodes (id, parent_id, root_id, goal_id, name, repo, branch, base,
        worktree, settings, caps, cap, spent, state, reason, outcome, run, iteration, seconds,
        created_at)
    SELECT id, :parent, tree_id, :goal, :name, '', :branch, :base, '', :settings, :caps, :cap,
        :spent, :state, :reason, :outcome, :run, :iteration, :seconds, :created_at
    FROM sessions WHERE id = :session AND NOT erased
      AND (:parent IS NULL OR :parent IN (SELECT id FROM agent_nodes))"""
# The lists of a node's record, and where each one's items go.
_LISTS = {
    "runs": """agent_runs (node_id, number, ending, started_at, ended_at)
        VALUES (:node, :number, :ending, :started_at, :ended_at)""",
    "iterations": """agent_iterations (node_id, run, number, ending, claim, clock, started_at,
        ended_at) VALUES (:node, :run, :number, :ending, :claim, :clock, :started_at, :ended_at)""",
    "events": "agent_events (node_id, name, actor, at) VALUES (:node, :name, :actor, :at)",
    "mail": """agent_mail (message_id, node_id, sender, is_read)
        SELECT id, session_id, :sender, :is_read FROM messages
        WHERE id = :message AND session_id = :node""",
}


def add_nodes(transaction: Transaction, stage: Stage, tree_id: str) -> None:
    """One that is here stays as it is, and takes nothing from the export."""
    nodes = stage.records("agents", tree_id)
    added = {node["session"] for node in nodes if _add_node(transaction, node)}
    for step in stage.records("steps", tree_id):
        if step["session"] in added:
            _add_step(transaction, step)


def add_origin(batch: Batch, node: Record) -> None:
    """Once all trees are here, since it is in another."""
    batch.transaction.run(
        """UPDATE agent_nodes SET origin_id = :origin WHERE id = :session AND origin_id IS NULL
           AND EXISTS (SELECT 1 FROM sessions s CROSS JOIN subjects ON key = subject_key
                       WHERE s.id = :origin AND NOT erased AND space = :space)""",
        node | {"space": batch.transaction.space},
    )


def _add_node(transaction: Transaction, node: Record) -> bool:
    if node["state"] in LIVE_STATES:
        node |= {"state": "stopped", "reason": STOPPED}
    as_json = {name: stored(node[name]) for name in ("settings", "caps")}
    if not transaction.run(_ADD_NODE, node | as_json):
        return False
    for name, target in _LISTS.items():
        transaction.run_many(
            f"INSERT OR IGNORE INTO {target}",
            [each | {"node": node["session"]} for each in node[name]],
        )
    for letter in node["mail"]:
        is_its_own = "SELECT 1 FROM agent_mail WHERE message_id = ? AND node_id = ?"
        if transaction.value(is_its_own, (letter["message"], node["session"])):
            record_sources(transaction, "letter", letter["message"], letter["sources"])
    note_told(transaction, node["session"], node["told"])
    changes.record(transaction, "agent", node["session"])
    return True


def _add_step(transaction: Transaction, step: Record) -> None:
    """One that was running is over, so that nothing is set aside for it."""
    step_id = transaction.value(
        """INSERT INTO agent_steps (node_id, run, iteration, name, ending, allowance, cost,
               cost_basis, started_at, ended_at)
           VALUES (:session, :run, :iteration, :name,
               iif(:ended_at IS NULL, 'interrupted', :ending),
               :allowance, :cost, :cost_basis, :started_at, coalesce(:ended_at, :started_at))
           RETURNING id""",
        step,
    )
    transaction.run_many(
        "INSERT INTO agent_output (node_id, step_id, kind, text) VALUES (?, ?, ?, ?)",
        [(step["session"], step_id, each["kind"], each["text"]) for each in step["output"]],
    )
