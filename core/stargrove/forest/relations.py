"""Lines between stars other than forks."""

import builtins
from dataclasses import dataclass
from typing import Literal

from stargrove.errors import NotFound, UserError
from stargrove.forest.episodes import new_id
from stargrove.forest.records import load_session
from stargrove.forest.spaces import Space
from stargrove.forest.subjects import find_subject
from stargrove.forest.undo import undoable
from stargrove.store import changes
from stargrove.store.database import Transaction

RelationKind = Literal["overlaps", "contradicts", "answers", "merged", "linked"]

_BETWEEN_STARS = """FROM relations r CROSS JOIN sessions a ON a.id = from_id
    CROSS JOIN sessions b ON b.id = to_id CROSS JOIN subjects ON subjects.key = a.subject_key
    WHERE space = :space AND r.state IN ('drawn', 'kept')
      AND a.status = 'active' AND b.status = 'active'"""


@dataclass(frozen=True, slots=True)
class Relation:
    """`from_id` overlaps, contradicts, answers, was merged into or is linked to `to_id`."""

    id: str
    from_id: str
    to_id: str
    kind: RelationKind


class Relations:
    """`grove.relations`"""

    def __init__(self, space: Space) -> None:
        self._space = space

    def list(
        self, subject: str | None = None, *, session_id: str | None = None
    ) -> builtins.list[Relation]:
        """Those whose two ends are on the map."""
        with self._space.read() as transaction:
            where = "" if session_id is None else " AND (from_id = :session OR to_id = :session)"
            if subject is not None:
                where += f" AND a.subject_key = {find_subject(transaction, subject) or 0}"
            rows = transaction.all(
                f"SELECT r.id, from_id, to_id, kind {_BETWEEN_STARS}{where} ORDER BY r.id",
                {"space": self._space.id, "session": session_id},
            )
        return [Relation(*row) for row in rows]

    def link(self, from_id: str, to_id: str) -> Relation:
        """Draw a line of your own between two sessions of one subject, unless they have one."""
        with undoable(self._space, "link") as step:
            transaction = step.transaction
            start, end = (load_session(transaction, each) for each in (from_id, to_id))
            if start.id == end.id or start.subject != end.subject:
                raise UserError("A link joins two sessions of one subject; choose those.")
            if row := transaction.one(
                """SELECT id, from_id, to_id, kind FROM relations
                   WHERE from_id IN (?1, ?2) AND to_id IN (?1, ?2) AND state = 'kept'""",
                (start.id, end.id),
            ):
                return Relation(*row)
            link = Relation(new_id(), start.id, end.id, "linked")
            transaction.run(
                "INSERT INTO relations VALUES (?, ?, ?, 'linked', 'withdrawn')",
                (link.id, start.id, end.id),
            )
            step.set(link.id, "state", "kept", table="relations")
            return link

    def dismiss(self, relation_id: str) -> None:
        """Take a line off the map. Reflecting does not draw one between those two again."""
        with undoable(self._space, "dismiss") as step:
            if not step.transaction.value(
                f"SELECT 1 {_BETWEEN_STARS} AND r.id = :id",
                {"space": self._space.id, "id": relation_id},
            ):
                raise NotFound("There is no relation {id}; check the id.", id=relation_id)
            step.set(relation_id, "state", "dismissed", table="relations")


def relate(transaction: Transaction, from_id: str, to_id: str, kind: RelationKind) -> Relation:
    relation = Relation(new_id(), from_id, to_id, kind)
    transaction.run(
        "INSERT INTO relations VALUES (?, ?, ?, ?, 'drawn')", (relation.id, from_id, to_id, kind)
    )
    changes.record(transaction, "relation", relation.id)
    return relation
