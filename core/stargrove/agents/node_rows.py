"""Reading nodes from the file, and the writes that every change to one ends in."""

import json
import time
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from stargrove.agents.caps import dollars
from stargrove.agents.ledger import Ledger, read_ledger
from stargrove.agents.records import (
    APP,
    BRANCH_PREFIX,
    Assignment,
    Budget,
    Caps,
    Node,
    NodeEventName,
    Signal,
)
from stargrove.errors import NotFound, UserError
from stargrove.forest.records import moment
from stargrove.store import changes
from stargrove.store.database import Transaction
from stargrove.store.folders import Folders

SETTINGS = ("check", "scope", "backend", "model", "openrouter", "commands", "approvals")


def select_nodes(
    transaction: Transaction, where: str = "true", bindings: Sequence[Any] = ()
) -> list[Node]:
    """Each comes before its children. `where` speaks of the node as `n` and its session as `s`."""
    rows = list(
        transaction.records(
            f"""SELECT n.*, subjects.id AS subject, coalesce(goal.text, '') AS goal
                FROM agent_nodes n CROSS JOIN sessions s ON s.id = n.id
                CROSS JOIN subjects ON subjects.key = s.subject_key
                LEFT JOIN episodes goal ON goal.id = n.goal_id
                WHERE subjects.space = ? AND {where} ORDER BY n.created_at, n.id""",
            (transaction.space, *bindings),
        )
    )
    if not rows:
        return []
    ledger = read_ledger(transaction, *{row["root_id"] for row in rows})
    worktrees = worktrees_folder(transaction)
    return _parents_first([_node(row, ledger, worktrees) for row in rows])


def load_node(transaction: Transaction, node_id: str) -> Node:
    for node in select_nodes(transaction, "n.id = ?", (node_id,)):
        return node
    raise _no_such(node_id)


def find_node(transaction: Transaction, id_or_name: str) -> Node:
    """A name that has been used again means the node that still has its branch, or the newest."""
    name = unicodedata.normalize("NFC", id_or_name.strip()).removeprefix(BRANCH_PREFIX)
    found = select_nodes(
        transaction, "(n.id = ? OR n.branch = ? COLLATE NOCASE)", (name, BRANCH_PREFIX + name)
    )
    if not found:
        raise _no_such(id_or_name)
    current = [node for node in found if node.outcome is None and not node.is_record]
    if len(current) > 1:
        raise UserError(
            "Agents in several repositories are named {name}; give the id instead.", name=name
        )
    return (current or found)[-1]


def children_of(transaction: Transaction, node_id: str) -> list[Node]:
    return select_nodes(transaction, "n.parent_id = ?", (node_id,))


def descendants_of(transaction: Transaction, node_id: str) -> list[Node]:
    """Each comes before its children."""
    below = read_ledger(transaction, node_id).below(node_id)
    return nodes_by_id(transaction, [account.id for account in below])


def nodes_by_id(
    transaction: Transaction, node_ids: Sequence[str], where: str = "true"
) -> list[Node]:
    where += " AND n.id IN (SELECT value FROM json_each(?))"
    return select_nodes(transaction, where, (json.dumps(list(node_ids)),))


def pending_signal(signal: Signal | None, pausing: bool) -> Signal | None:
    """A pause puts off a finish or a stop, but never a kill."""
    return "pause" if pausing and signal != "kill" else signal


def worktrees_folder(transaction: Transaction) -> Path:
    file = transaction.value("SELECT file FROM pragma_database_list WHERE name = 'main'")
    return Folders(Path(file).parent, Path()).worktrees


def stored_settings(assignment: Assignment) -> str:
    return json.dumps({name: getattr(assignment, name) for name in SETTINGS}, ensure_ascii=False)


def update_node(transaction: Transaction, node_id: str, **columns: object) -> None:
    assignments = ", ".join(f"{column} = ?" for column in columns)
    transaction.run(
        f"UPDATE agent_nodes SET {assignments} WHERE id = ?", (*columns.values(), node_id)
    )
    changes.record(transaction, "agent", node_id)


def note_event(
    transaction: Transaction, node_id: str, name: NodeEventName, actor: str = APP
) -> None:
    transaction.run(
        """INSERT INTO agent_events (node_id, name, actor, at)
           SELECT id, ?, ?, ? FROM agent_nodes WHERE id = ?""",
        (name, actor, time.time(), node_id),
    )
    changes.record(transaction, "agent", node_id)


def _no_such(name: str) -> NotFound:
    return NotFound("There is no agent {name}; check the list of agents.", name=name)


def _node(row: dict[str, Any], ledger: Ledger, worktrees: Path) -> Node:
    settings = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in json.loads(row["settings"]).items()
    }
    caps = Caps(**json.loads(row["caps"]), cost=dollars(row["cap"]))
    ticking = 0 if row["clock_since"] is None else max(time.time() - row["clock_since"], 0)
    amounts = row["spent"], ledger.set_aside(row["id"]), ledger.assumed(row["id"])
    return Node(
        id=row["id"],
        parent_id=row["parent_id"],
        origin_id=row["origin_id"],
        subject=row["subject"],
        assignment=Assignment(
            row["goal"],
            Path(row["repo"]),
            row["name"],
            base=row["base"],
            caps=caps,
            **settings,  # type: ignore[arg-type]
        ),
        branch=row["branch"],
        worktree=worktrees / row["worktree"] if row["worktree"] else Path(),
        state=row["state"],
        signal=pending_signal(row["signal"], row["pausing"]),
        reason=row["reason"],
        outcome=row["outcome"],
        run=row["run"],
        iteration=row["iteration"],
        step=row["step"],
        budget=Budget(caps.cost, *map(dollars, amounts)),
        seconds_used=row["seconds"] + ticking,
        created_at=moment(row["created_at"]),
    )


def _parents_first(nodes: list[Node]) -> list[Node]:
    listed = {node.id for node in nodes}
    children: dict[str | None, list[Node]] = defaultdict(list)
    for node in nodes:
        children[node.parent_id if node.parent_id in listed else None].append(node)
    ordered, waiting = [], children[None][::-1]
    while waiting:
        ordered.append(node := waiting.pop())
        waiting.extend(reversed(children[node.id]))
    return ordered
