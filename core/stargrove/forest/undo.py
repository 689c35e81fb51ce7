"""Undo and redo of structural actions.

A step is a list of cells with their values before and after. Only cells that still hold what the
step left are put back, so undoing never takes away what was said since.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from stargrove.forest.agent_sessions import require_no_live_agent
from stargrove.forest.records import load_session, require_quiet
from stargrove.forest.spaces import Space
from stargrove.store import changes
from stargrove.store.database import Transaction

KEPT_STEPS = 200

Action = Literal[
    "create",
    "fork",
    "promote",
    "rename",
    "pin",
    "archive",
    "trash",
    "restore",
    "move",
    "split",
    "merge",
    "dismiss",
    "insight",
    "link",
    "tidy",
]
# No column of text is in this list, so erasure has nothing to find in the steps.
Column = Literal[
    "status",
    "pinned",
    "title_id",
    "tip",
    "fork_point",
    "parent_id",
    "session_id",
    "x",
    "y",
    "state",
    "placed",
]
Table = Literal["sessions", "messages", "splits", "insights", "relations"]
Cell = tuple[Table, str, Column, Any, Any]


class Step:
    def __init__(self, transaction: Transaction) -> None:
        self.transaction = transaction
        self.cells: list[Cell] = []

    def set(self, row_id: str, column: Column, value: object, table: Table = "sessions") -> None:
        before = self.transaction.value(f"SELECT {column} FROM {table} WHERE id = ?", (row_id,))
        if before != value:
            self.cells.append((table, row_id, column, before, value))
            _swap(self.transaction, self.cells[-1])


@contextmanager
def undoable(space: Space, action: Action) -> Iterator[Step]:
    """One transaction and one undo step."""
    with space.write() as transaction:
        step = Step(transaction)
        yield step
        if step.cells:
            forget_redo(transaction)
            transaction.run(
                """INSERT INTO undo_steps (space, action, cells) VALUES (:space, :action, :cells);
                   DELETE FROM undo_steps WHERE seq IN (SELECT seq FROM undo_steps
                       WHERE space = :space ORDER BY seq DESC LIMIT -1 OFFSET :kept)""",
                {
                    "space": space.id,
                    "action": action,
                    "cells": json.dumps(step.cells),
                    "kept": KEPT_STEPS,
                },
            )
            _announce(transaction, step.cells, action)


def forget_redo(transaction: Transaction) -> None:
    transaction.run("DELETE FROM undo_steps WHERE space = ? AND undone", (transaction.space,))


class History:
    """`grove.history`: the last 200 structural actions of this space, kept across restarts."""

    def __init__(self, space: Space) -> None:
        self._space = space

    def next_undo(self) -> Action | None:
        return self._peek(undone=False)

    def next_redo(self) -> Action | None:
        return self._peek(undone=True)

    def undo(self) -> Action | None:
        """Returns what was undone, or None if there was nothing."""
        return self._travel(undone=False)

    def redo(self) -> Action | None:
        return self._travel(undone=True)

    def _peek(self, *, undone: bool) -> Action | None:
        with self._space.read() as transaction:
            step = _next_step(transaction, "action", undone)
        return step[0] if step else None

    def _travel(self, *, undone: bool) -> Action | None:
        with self._space.write() as transaction:
            step = _next_step(transaction, "seq, action, cells", undone)
            if step is None:
                return None
            action: Action = step[1]
            cells: list[Cell] = json.loads(step[2])
            if not undone:
                cells = [(table, row, column, new, old) for table, row, column, old, new in cells]
                cells.reverse()
            for cell in cells:
                if cell[2] == "tip":
                    require_quiet(load_session(transaction, cell[1]))
                _swap(transaction, cell)
            transaction.run("UPDATE undo_steps SET undone = NOT undone WHERE seq = ?", (step[0],))
            _announce(transaction, cells, "redo" if undone else "undo")
        return action


def _next_step(transaction: Transaction, columns: str, undone: bool) -> tuple[Any, ...] | None:
    return transaction.one(
        f"""SELECT {columns} FROM undo_steps WHERE space = ? AND undone = ?
            ORDER BY seq {"ASC" if undone else "DESC"} LIMIT 1""",
        (transaction.space, undone),
    )


def _swap(transaction: Transaction, cell: Cell) -> None:
    table, row_id, column, expected, value = cell
    if column == "status" and value != "active":
        require_no_live_agent(transaction, row_id)
    transaction.run(
        f"UPDATE {table} SET {column} = ? WHERE id = ? AND {column} IS ?", (value, row_id, expected)
    )


def _announce(transaction: Transaction, cells: list[Cell], event: str) -> None:
    touched = set()
    for table, row_id in {(table, row_id) for table, row_id, *_ in cells}:
        if table == "sessions":
            touched.add(row_id)
        elif table == "relations":
            changes.record(transaction, "relation", row_id)
        else:
            owner = f"SELECT session_id FROM {table} WHERE id = ?"
            touched.add(transaction.value(owner, (row_id,)))
    for session_id in touched:
        changes.announce(transaction, event, session_id)
    reshaped = {row_id for _, row_id, column, *_ in cells if column in ("status", "parent_id")}
    tree_of = "SELECT tree_id FROM sessions WHERE id = ?"
    for tree_id in {transaction.value(tree_of, (session_id,)) for session_id in reshaped}:
        changes.record(transaction, "tree", tree_id)
