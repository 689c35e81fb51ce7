"""Subjects: what a body of thought is about. One exists once something is stored in it."""

import time
from dataclasses import dataclass

from stargrove.forest.episodes import require_storable
from stargrove.forest.spaces import Space, checked_name
from stargrove.store import changes
from stargrove.store.database import Transaction

DEFAULT_SUBJECT = "personal"


@dataclass(frozen=True)
class Subject:
    """`instructions` come before the system prompt of each of its sessions."""

    id: str
    sessions: int
    instructions: str


def find_subject(transaction: Transaction, name: str) -> int | None:
    key: int | None = transaction.value(
        "SELECT key FROM subjects WHERE space = ? AND id = ?",
        (transaction.space, checked_name(name)),
    )
    return key


def ensure_subject(transaction: Transaction, name: str) -> int:
    key: int = find_subject(transaction, name) or transaction.value(
        "INSERT INTO subjects (space, id, created_at) VALUES (?, ?, ?) RETURNING key",
        (transaction.space, checked_name(name), time.time()),
    )
    return key


class Subjects:
    """`grove.subjects`"""

    def __init__(self, space: Space) -> None:
        self._space = space

    def list(self) -> list[Subject]:
        """By id, each with its number of sessions on the map."""
        with self._space.read() as transaction:
            rows = transaction.all(
                """SELECT id, (SELECT count(*) FROM sessions
                               WHERE subject_key = subjects.key AND status = 'active'),
                          instructions
                   FROM subjects WHERE space = ? ORDER BY id""",
                (self._space.id,),
            )
        return [Subject(*row) for row in rows]

    def set_instructions(self, subject: str, text: str) -> None:
        require_storable(text)
        with self._space.write() as transaction:
            transaction.run(
                "UPDATE subjects SET instructions = ? WHERE key = ?",
                (text, ensure_subject(transaction, subject)),
            )
            changes.record(transaction, "setup")
