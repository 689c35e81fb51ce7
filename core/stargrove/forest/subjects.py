"""Subjects: what a body of thought is about. Storing something in one creates it."""

import time
from dataclasses import dataclass

from stargrove.errors import NotFound, UserError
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
    local_only: bool


@dataclass(frozen=True)
class Holdings:
    """What a subject holds, archive and trash included.

    `records` are its episodes that are not messages. `bytes` is their text and attached files,
    and what its agents' steps wrote.
    """

    trees: int
    sessions: int
    messages: int
    records: int
    memories: int
    receipts: int
    bytes: int


def find_subject(transaction: Transaction, name: str) -> int | None:
    key: int | None = transaction.value(
        "SELECT key FROM subjects WHERE space = ? AND id = ?",
        (transaction.space, checked_name(name)),
    )
    return key


def ensure_subject(transaction: Transaction, name: str) -> int:
    if known := find_subject(transaction, name):
        return known
    changes.record(transaction, "setup")
    key: int = transaction.value(
        "INSERT INTO subjects (space, id, created_at) VALUES (?, ?, ?) RETURNING key",
        (transaction.space, checked_name(name), time.time()),
    )
    return key


def require_subject(transaction: Transaction, name: str) -> int:
    key = find_subject(transaction, name)
    if key is None:
        raise NotFound("There is no subject {name}; check its spelling.", name=name)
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
                          instructions, local_only
                   FROM subjects WHERE space = ? ORDER BY id""",
                (self._space.id,),
            )
        return [Subject(name, count, text, bool(local)) for name, count, text, local in rows]

    def create(self, subject: str) -> str:
        """Returns the name as it is stored. One that exists is left as it is."""
        with self._space.write() as transaction:
            ensure_subject(transaction, subject)
        return checked_name(subject)

    def rename(self, subject: str, name: str) -> str:
        """Returns the name as it is stored."""
        name = checked_name(name)
        with self._space.write() as transaction:
            key = require_subject(transaction, subject)
            if find_subject(transaction, name) not in (None, key):
                raise UserError(
                    "There is a subject {name} already; choose another name, "
                    "or move the trees there.",
                    name=name,
                )
            transaction.run("UPDATE subjects SET id = ? WHERE key = ?", (name, key))
            changes.record(transaction, "everything")
        return name

    def holdings(self, subject: str) -> Holdings:
        """It reads a row for each episode, so a window asks off its own thread."""
        with self._space.read() as transaction:
            key = (require_subject(transaction, subject),)
            trees, sessions = transaction.all(
                """SELECT count(DISTINCT tree_id), count(*) FROM sessions
                   WHERE subject_key = ? AND status != 'withdrawn'""",
                key,
            )[0]
            episodes, messages, size = transaction.all(
                """SELECT count(*), count(m.id),
                          total(octet_length(text)) + total(octet_length(payload))
                          + total(octet_length(reasoning)) + total(octet_length(content))
                   FROM episodes e LEFT JOIN messages m USING (id) LEFT JOIN attachments USING (id)
                   WHERE subject_key = ? AND state != 'erased'""",
                key,
            )[0]
            size += transaction.value(
                """SELECT total(octet_length(text)) FROM agent_nodes CROSS JOIN sessions USING (id)
                   CROSS JOIN agent_output ON node_id = id WHERE subject_key = ?""",
                key,
            )
            memories = transaction.value(
                "SELECT count(*) FROM memories WHERE subject_key = ? AND status = 'active'", key
            )
            receipts = transaction.value("SELECT count(*) FROM receipts WHERE subject_key = ?", key)
        return Holdings(
            trees, sessions, messages, episodes - messages, memories, receipts, int(size)
        )

    def set_instructions(self, subject: str, text: str) -> None:
        require_storable(text)
        with self._space.write() as transaction:
            transaction.run(
                "UPDATE subjects SET instructions = ? WHERE key = ?",
                (text, ensure_subject(transaction, subject)),
            )
            changes.record(transaction, "setup")
