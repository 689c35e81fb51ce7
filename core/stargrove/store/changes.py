"""The change log that views and other processes follow. It holds ids, never text."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from stargrove.store import jobs
from stargrove.store.database import Database, Transaction

KEPT_CHANGES = 20_000
TRIM_JOB = "trim-changes"

Kind = Literal["tree", "session", "message", "memory", "relation", "agent", "setup", "everything"]


@dataclass(frozen=True)
class ChangeSet:
    """What changed up to `cursor`.

    `trees` gained or lost stars, `memory` is episodes or memories, and `setup` is models,
    providers or preferences. If `complete` is false, the log no longer reaches back that far,
    or too much has changed to list: read everything again.
    """

    cursor: int
    trees: frozenset[str] = frozenset()
    sessions: frozenset[str] = frozenset()
    messages: frozenset[str] = frozenset()
    memory: bool = False
    setup: bool = False
    complete: bool = True
    relations: bool = False
    agents: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Event:
    """Something that happened to a session, such as `turn_started` or `digest_written`."""

    cursor: int
    name: str
    session_id: str
    at: datetime


def record(
    transaction: Transaction, kind: Kind, changed_id: str = "", event: str | None = None
) -> None:
    seq = transaction.value(
        "INSERT INTO changes (space, kind, id, event, at) VALUES (?, ?, ?, ?, ?) RETURNING seq",
        (transaction.space, kind, changed_id, event, event and time.time()),
    )
    if kind == "setup":
        jobs.hasten(transaction)
    if seq % KEPT_CHANGES == 0:
        jobs.enqueue(transaction, TRIM_JOB)


def announce(transaction: Transaction, event: str, session_id: str) -> None:
    record(transaction, "session", session_id, event)


def trim(database: Database, _job: jobs.Job) -> None:
    with database.write() as transaction:
        transaction.run(
            "DELETE FROM changes WHERE seq <= (SELECT max(seq) FROM changes) - ?", (KEPT_CHANGES,)
        )


class Changes:
    """`grove.changes`"""

    def __init__(self, database: Database, space: str) -> None:
        self._database, self._space = database, space

    def cursor(self) -> int:
        """The present moment, to pass to `since` later."""
        with self._database.read() as transaction:
            return _newest(transaction)

    def since(self, cursor: int) -> ChangeSet:
        """What any process has changed in this space after `cursor`."""
        with self._database.read() as transaction:
            newest = _newest(transaction)
            if newest == cursor:
                return ChangeSet(cursor)
            oldest = transaction.value("SELECT min(seq) FROM changes") or 1
            rows = transaction.all(
                "SELECT kind, id FROM changes WHERE seq > ? AND (space = ? OR space IS NULL)",
                (cursor, self._space),
            )

        def ids(wanted: Kind) -> frozenset[str]:
            return frozenset(changed_id for kind, changed_id in rows if kind == wanted)

        return ChangeSet(
            newest,
            ids("tree"),
            ids("session"),
            ids("message"),
            memory=bool(ids("memory")),
            setup=bool(ids("setup")),
            complete=oldest - 1 <= cursor < newest and not ids("everything"),
            relations=bool(ids("relation")),
            agents=ids("agent"),
        )

    def events(self, cursor: int = 0) -> list[Event]:
        """What has happened in this space after `cursor`, oldest first, as far as the log goes."""
        with self._database.read() as transaction:
            rows = transaction.all(
                """SELECT seq, event, id, at FROM changes
                   WHERE seq > ? AND space = ? AND event IS NOT NULL ORDER BY seq""",
                (cursor, self._space),
            )
        return [Event(seq, name, of, datetime.fromtimestamp(at, UTC)) for seq, name, of, at in rows]


def _newest(transaction: Transaction) -> int:
    return transaction.value("SELECT max(seq) FROM changes") or 0
