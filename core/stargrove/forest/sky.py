"""The forest as a map draws it."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from stargrove.forest.placement import Point
from stargrove.forest.records import load_session, moment
from stargrove.forest.spaces import Space
from stargrove.forest.subjects import find_subject
from stargrove.forest.undo import undoable
from stargrove.store.database import Transaction
from stargrove.store.preferences import require_between

SKY_RADIUS = 10_000_000


@dataclass(frozen=True, slots=True)
class Star:
    """An active session. `parent_id` is its nearest ancestor that is on the map too.

    `insights` counts those that are proposed or waiting.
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
    ) -> list[Star]:
        """Every star, or only those of the given trees and sessions, as a ChangeSet names them."""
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
                            WHERE session_id = s.id AND state IN ('proposed', 'waiting'))
                    FROM sessions s CROSS JOIN subjects ON subjects.key = s.subject_key
                    LEFT JOIN sessions parent ON parent.id = s.parent_id
                    LEFT JOIN messages tip ON tip.id = s.tip
                    LEFT JOIN titles ON titles.id = s.title_id WHERE {where}""",
                {
                    "space": self._space.id,
                    "trees": json.dumps(list(trees or ())),
                    "sessions": json.dumps(list(sessions or ())),
                },
            )
            stand_ins: dict[str, str | None] = {}
            stars = []
            for (
                star_id,
                tree_id,
                parent_id,
                shown,
                title,
                x,
                y,
                turns,
                pinned,
                busy,
                at,
                new,
            ) in rows:
                anchor = parent_id if shown else _nearest_shown(transaction, parent_id, stand_ins)
                state = bool(pinned), bool(busy), moment(at), new
                stars.append(Star(star_id, tree_id, anchor, title, x, y, turns, *state))
        return stars

    def move(self, session_id: str, position: Point) -> None:
        require_in_sky(position)
        with undoable(self._space, "move") as step:
            session = load_session(step.transaction, session_id)
            step.set(session.id, "x", position[0])
            step.set(session.id, "y", position[1])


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
