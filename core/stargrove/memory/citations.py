"""References to what was said, and the dated, numbered lines that they become.

Receipts replay this rendering. To change it, add a second one and record which was used.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from stargrove.forest.records import moment
from stargrove.memory.passages import Passage, Shelf
from stargrove.memory.places import CitedPlace, label, place_of
from stargrove.store.database import Transaction

GONE = "(this text is gone)"


class Reference(NamedTuple):
    """A span of an episode, or a version of a memory with the dates that it had then."""

    id: str
    version: int | None
    start: int
    length: int
    time: float
    until: float | None = None

    @classmethod
    def to(cls, passage: Passage, until: float | None = None) -> "Reference":
        version = passage.version if passage.shelf == Shelf.MEMORIES else None
        return cls(passage.id, version, passage.start, passage.length, passage.time, until)


@dataclass(frozen=True)
class Citation:
    """One line's source. `episode_id` is the episode itself, or a memory's newest source.

    A passage of a file has a `place`. One that was erased, or whose file has changed, is `gone`.
    """

    number: int
    kind: Literal["episode", "memory"]
    id: str
    text: str
    occurred_at: datetime
    episode_id: str | None
    session_id: str | None
    place: CitedPlace | None = None
    gone: bool = False


def cite(transaction: Transaction, references: Sequence[Reference]) -> list[Citation]:
    citations = []
    for number, reference in enumerate(references, 1):
        episode_id: str | None = reference.id
        if reference.version is not None:
            episode_id = transaction.value(
                """SELECT source_id FROM derived_from CROSS JOIN episodes ON id = source_id
                   WHERE derived_kind = 'memory' AND derived_id = ? ORDER BY occurred_at DESC""",
                (reference.id,),
            )
        words, place = _words(transaction, reference), None
        if words is not None and reference.version is None:
            place = place_of(transaction, reference.id, reference.start, reference.length)
        citations.append(
            Citation(
                number,
                "episode" if reference.version is None else "memory",
                reference.id,
                "" if words is None else words[1],
                moment(reference.time),
                episode_id,
                transaction.value("SELECT session_id FROM messages WHERE id = ?", (episode_id,)),
                place,
                words is None,
            )
        )
    return citations


def line(transaction: Transaction, number: int, reference: Reference) -> str:
    """`[3] 2026-04-02 user: I moved to Lisbon.` A file has its place for a role. Dates are UTC."""
    role, text = _words(transaction, reference) or (None, GONE)
    if role is None and reference.version is None:
        role = label(transaction, reference.id, reference.start)
    until = "" if reference.until is None else f" until {moment(reference.until).date()}"
    return f"[{number}] {moment(reference.time).date()}{until} {f'{role}: ' if role else ''}{text}"


def lines(transaction: Transaction, references: Sequence[Reference]) -> list[str]:
    return [line(transaction, number, each) for number, each in enumerate(references, 1)]


def _words(transaction: Transaction, reference: Reference) -> tuple[str | None, str] | None:
    """On one line, so that no text can pass for another citation."""
    if reference.version is None:
        row = transaction.one(
            """SELECT iif(role = 'assistant' AND source = 'agent', source, role),
                      substr(text, ? + 1, ?) FROM episodes LEFT JOIN messages USING (id)
               WHERE id = ? AND state != 'erased'""",
            (reference.start, reference.length, reference.id),
        )
    else:
        row = transaction.one(
            "SELECT NULL, text FROM memory_versions WHERE memory_id = ? AND version = ?",
            (reference.id, reference.version),
        )
    return None if row is None else (row[0], " ".join(row[1].split()))
