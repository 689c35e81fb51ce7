"""Digests as callers see them, and how one is stored."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from stargrove.dialogue.extensions import Consolidation
from stargrove.dialogue.sentences import is_chinese
from stargrove.forest import growth
from stargrove.forest.episodes import new_id, record_sources
from stargrove.forest.records import Session, Status, moment
from stargrove.store import changes, jobs
from stargrove.store.database import Bindings, Transaction

BY_USER = "user"
REFLECT_JOB = "reflect"
IDLE_SECONDS = 180


@dataclass(frozen=True)
class Digest:
    """A session described for outsiders. `text` is its three parts together.

    `author` is `user`, `sentences`, `program` or a model's name. `open` has a line for each matter.
    """

    id: str
    session_id: str
    subject: str
    title: str
    status: Status
    about: str
    concluded: str
    open: str
    text: str
    author: str
    written_at: datetime


def select_digests(transaction: Transaction, where: str, bindings: Bindings) -> list[Digest]:
    """Current ones. `where` speaks of the session as `s` and the digest as `d`."""
    rows = transaction.all(
        f"""SELECT d.id, s.id, subjects.id, coalesce(titles.text, ''),
                   replace(s.status, 'withdrawn', 'trashed'),
                   d.about, d.concluded, d.open, d.text, d.author, d.created_at
            FROM sessions s CROSS JOIN subjects ON subjects.key = s.subject_key
            CROSS JOIN digests d ON d.id = s.digest_id LEFT JOIN titles ON titles.id = s.title_id
            WHERE subjects.space = ? AND {where}""",
        (transaction.space, *bindings),
    )
    return [Digest(*row[:-1], written_at=moment(row[-1])) for row in rows]  # type: ignore[misc]


def digest_of(transaction: Transaction, session_id: str) -> Digest | None:
    return next(iter(select_digests(transaction, "s.id = ?", (session_id,))), None)


def store_digest(
    transaction: Transaction,
    session: Session,
    written: Consolidation,
    author: str,
    sources: Iterable[str],
) -> None:
    parts = written.about.strip(), written.concluded.strip(), written.open.strip()
    labels = (
        ("", "结论：", "待解决：") if is_chinese(" ".join(parts)) else ("", "Concluded: ", "Open: ")
    )
    text = "\n".join(
        label + " ".join(part.split()) for label, part in zip(labels, parts, strict=True) if part
    )
    digest_id, before = new_id(), digest_of(transaction, session.id)
    if before is not None and (before.about, before.concluded, before.open, before.author) == (
        *parts,
        author,
    ):
        digest_id = before.id
        transaction.run("UPDATE digests SET tip = ? WHERE id = ?", (session.tip, digest_id))
    else:
        transaction.run(
            "INSERT INTO digests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (digest_id, session.id, session.tip, author, time.time(), *parts, text),
        )
        growth.update_session(transaction, session.id, digest_id=digest_id)
        changes.announce(transaction, "digest_written", session.id)
        key = transaction.value("SELECT subject_key FROM sessions WHERE id = ?", (session.id,))
        jobs.enqueue(transaction, REFLECT_JOB, str(key), delay=IDLE_SECONDS)
    record_sources(transaction, "digest", digest_id, set(sources) - {digest_id})
    if before is not None and before.id != digest_id:
        _drop_if_unused(transaction, before.id)


def _drop_if_unused(transaction: Transaction, digest_id: str) -> None:
    """Each lists every message as a source, so keeping all would grow with a session's square."""
    if not transaction.value(
        """SELECT 1 FROM derived_from WHERE source_id = ?1
           UNION ALL SELECT 1 FROM notes WHERE source_id = ?1 LIMIT 1""",
        (digest_id,),
    ):
        transaction.run(
            """DELETE FROM digest_vectors
               WHERE session_id = (SELECT session_id FROM digests WHERE id = :id);
               DELETE FROM derived_from WHERE derived_kind = 'digest' AND derived_id = :id;
               DELETE FROM digests WHERE id = :id""",
            {"id": digest_id},
        )
