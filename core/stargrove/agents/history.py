"""Reading what a node has done: its steps, their output, and its events."""

from stargrove.agents.caps import dollars
from stargrove.agents.records import NodeEvent, NodeOutput, NodeStep
from stargrove.forest.records import moment
from stargrove.store.database import Transaction


def steps_of(transaction: Transaction, node_id: str, *, current: bool = False) -> list[NodeStep]:
    """Oldest first. With `current`, only those of the latest iteration."""
    latest = "AND (run, iteration) = (SELECT run, iteration FROM agent_nodes WHERE id = ?1)"
    rows = transaction.records(
        f"""SELECT id, node_id, run, iteration, name, ending, cost, cost_basis, started_at, ended_at
            FROM agent_steps WHERE node_id = ?1 {latest * current} ORDER BY id""",
        (node_id,),
    )
    return [
        NodeStep(
            cost=dollars(row.pop("cost")),
            started_at=moment(row.pop("started_at")),
            ended_at=(ended_at := row.pop("ended_at")) and moment(ended_at),
            **row,
        )
        for row in rows
    ]


def output_of(
    transaction: Transaction, node_id: str, after: int = 0, limit: int | None = None
) -> list[NodeOutput]:
    """Oldest first. A `limit` keeps the newest."""
    rows = transaction.all(
        """SELECT seq, step_id, kind, text FROM agent_output WHERE node_id = ? AND seq > ?
           ORDER BY seq DESC LIMIT ?""",
        (node_id, after, -1 if limit is None else limit),
    )
    return [NodeOutput(*row) for row in reversed(rows)]


def events_of(transaction: Transaction, node_id: str) -> list[NodeEvent]:
    rows = transaction.all(
        "SELECT name, actor, at FROM agent_events WHERE node_id = ? ORDER BY seq", (node_id,)
    )
    return [NodeEvent(node_id, name, actor, moment(at)) for name, actor, at in rows]
