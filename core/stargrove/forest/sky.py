"""The forest as a map draws it."""

import json
import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from stargrove.errors import Cancelled
from stargrove.forest.placement import Point
from stargrove.forest.records import load_session, moment
from stargrove.forest.spaces import Space
from stargrove.forest.subjects import find_subject
from stargrove.forest.undo import Action, Column, undoable
from stargrove.store.database import Transaction
from stargrove.store.preferences import require_between

SKY_RADIUS = 10_000_000


@dataclass(frozen=True, slots=True)
class Star:
    """An active session. `parent_id` is its nearest ancestor that is on the map too.

    `insights` counts those that are proposed or waiting. `project` is the one that its tree was in
    before it was imported.
    """

    id: str
    tree_id: str
    parent_id: str | None
    title: str
    x: float
    y: float
    turns: int
    pinned: bool
    answering: bool
    active_at: datetime
    insights: int
    subject: str
    project: str = ""


def require_in_sky(position: Point | None) -> None:
    for coordinate in position or ():
        require_between("position", coordinate, -SKY_RADIUS, SKY_RADIUS)


class Sky:
    """`grove.sky`"""

    def __init__(self, space: Space) -> None:
        self._space = space

    def stars(
        self,
        subject: str | None = None,
        *,
        trees: Collection[str] | None = None,
        sessions: Collection[str] | None = None,
        limit: int | None = None,
    ) -> list[Star]:
        """Every star, or only those of the given trees and sessions, as a ChangeSet names them.

        With a `limit`, no more than that many of them.
        """
        where = "space = :space AND s.status = 'active'"
        if trees is not None or sessions is not None:
            where += """ AND (s.tree_id IN (SELECT value FROM json_each(:trees))
                              OR s.id IN (SELECT value FROM json_each(:sessions)))"""
        with self._space.read() as transaction:
            if subject is not None:
                where += f" AND +s.subject_key = {find_subject(transaction, subject) or 0}"
            rows = transaction.all(
                f"""SELECT s.id, s.tree_id, s.parent_id, parent.status = 'active',
                           coalesce(titles.text, ''), s.x, s.y, coalesce(tip.depth / 2 + 1, 0),
                           s.pinned, s.id IN (SELECT session_id FROM turns), s.active_at,
                           (SELECT count(*) FROM insights
                            WHERE session_id = s.id AND state IN ('proposed', 'waiting')),
                           subjects.id, coalesce(project.name, '')
                    FROM sessions s CROSS JOIN subjects ON subjects.key = s.subject_key
                    LEFT JOIN sessions parent ON parent.id = s.parent_id
                    LEFT JOIN tree_projects project ON project.tree_id = s.tree_id
                    LEFT JOIN messages tip ON tip.id = s.tip
                    LEFT JOIN titles ON titles.id = s.title_id WHERE {where} LIMIT :limit""",
                {
                    "space": self._space.id,
                    "limit": -1 if limit is None else limit,
                    "trees": json.dumps(list(trees or ())),
                    "sessions": json.dumps(list(sessions or ())),
                },
            )
            stand_ins: dict[str, str | None] = {}
            stars = []
            for star_id, tree_id, parent_id, shown, *plain, pinned, busy, at, new, name, of in rows:
                anchor = parent_id if shown else _nearest_shown(transaction, parent_id, stand_ins)
                fields: list[Any] = [*plain, bool(pinned), bool(busy), moment(at), new, name, of]
                stars.append(Star(star_id, tree_id, anchor, *fields))
        return stars

    def has_nodes(self) -> bool:
        """Whether any session is an agent node. Unlike `grove.agents`, it builds nothing."""
        with self._space.read() as transaction:
            return bool(
                transaction.value(
                    """SELECT EXISTS (SELECT 1 FROM agent_nodes CROSS JOIN sessions USING (id)
                       CROSS JOIN subjects ON subjects.key = subject_key WHERE space = ?)""",
                    (self._space.id,),
                )
            )

    def move(self, session_id: str, position: Point) -> None:
        self.move_many({session_id: position})

    def move_many(self, positions: Mapping[str, Point]) -> None:
        """One step of undo. Tidying keeps a tree in which a star was placed like this."""
        with undoable(self._space, "move") as step:
            _require_sessions(step.transaction, list(positions))
            for session_id, position in positions.items():
                require_in_sky(position)
                step.set(session_id, "x", position[0])
                step.set(session_id, "y", position[1])
                step.set(session_id, "placed", 1)

    def tidy(
        self,
        subject: str | None = None,
        *,
        keep_placed: bool = True,
        stop: threading.Event | None = None,
    ) -> None:
        """Gather trees by subject and by meaning, untangled, in one step of undo.

        With `keep_placed`, a tree with a star that the user placed stays, unless it is tangled.
        """
        from stargrove.forest.layout import lay_out  # NumPy is slow to import

        with self._space.read() as transaction:
            key = None if subject is None else find_subject(transaction, subject) or 0
            rows = transaction.all(
                """SELECT s.id, tree_id, placed, status = 'active' FROM sessions s
                   CROSS JOIN subjects ON key = subject_key
                   WHERE space = ? AND key = coalesce(?, key)""",
                (self._space.id, key),
            )
            placed = {star: tree for star, tree, by_hand, shown in rows if by_hand and shown}
            kept = set(placed.values() if keep_placed else ())
            moves = lay_out(transaction, {row[1] for row in rows} - kept, kept)
        if stop is not None and stop.is_set():
            raise Cancelled
        with undoable(self._space, "tidy") as step:
            for table, row_id, (x, y) in moves:
                step.set(row_id, "x", x, table)
                step.set(row_id, "y", y, table)
            for session_id in () if keep_placed else placed:
                step.set(session_id, "placed", 0)

    def pin(self, session_ids: Sequence[str], pinned: bool = True) -> None:
        """Like `grove.sessions.pin`, for many in one step of undo. So are `archive` and `trash`."""
        self._set_all("pin", session_ids, "pinned", int(pinned))

    def archive(self, session_ids: Sequence[str]) -> None:
        self._set_all("archive", session_ids, "status", "archived")

    def trash(self, session_ids: Sequence[str]) -> None:
        self._set_all("trash", session_ids, "status", "trashed")

    def _set_all(
        self, action: Action, session_ids: Sequence[str], column: Column, value: object
    ) -> None:
        with undoable(self._space, action) as step:
            _require_sessions(step.transaction, session_ids)
            for session_id in session_ids:
                step.set(session_id, column, value)


def _require_sessions(transaction: Transaction, session_ids: Sequence[str]) -> None:
    if isinstance(session_ids, str):
        raise TypeError("give a list of ids, not one string")
    for stranger in transaction.column(
        """SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM sessions s
           CROSS JOIN subjects ON subjects.key = subject_key WHERE s.id = value AND space = ?)
           LIMIT 1""",
        (json.dumps(list(session_ids)), transaction.space),
    ):
        load_session(transaction, stranger)  # says that there is none


def _nearest_shown(
    transaction: Transaction, session_id: str | None, stand_ins: dict[str, str | None]
) -> str | None:
    hidden = []
    while session_id is not None:
        if session_id in stand_ins:
            session_id = stand_ins[session_id]
            break
        status, parent_id = transaction.all(
            "SELECT status, parent_id FROM sessions WHERE id = ?", (session_id,)
        )[0]
        if status == "active":
            break
        hidden.append(session_id)
        session_id = parent_id
    stand_ins.update(dict.fromkeys(hidden, session_id))
    return session_id
