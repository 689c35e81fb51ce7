"""Passages: what is indexed and recalled.

A key's high bits are its subject and its shelf, so that either is one range of every index.
"""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from enum import IntEnum
from typing import NamedTuple

from stargrove.memory.terms import index_terms
from stargrove.store import changes, jobs
from stargrove.store.database import Row, Transaction

INDEX_JOB, COMPILE_JOB = "index", "compile"
NUMBER_BITS, SHELF_BITS = 32, 2
# In UTF-8 bytes, which are nearer than characters to tokens in both English and Chinese.
LONGEST_PASSAGE = 900
BREAKS = tuple(map(re.compile, (r"(?s).*\n\n", r"(?s).*(?:[.!?]\s|[。！？\n])", r"(?s).*[\s，；]")))

Span = tuple[int, int]
Cut = tuple[int, int, str]  # a span, and its terms


class Shelf(IntEnum):
    """Remarks are the sentences in which the user speaks of themself."""

    EPISODES = 0
    REMARKS = 1
    MEMORIES = 2


class Passage(NamedTuple):
    """`id` is the episode's or the memory's, and `thread` its session or outside thread.

    An agent's report has no `role`: it stands by itself, as a document does.
    """

    key: int
    id: str
    version: int | None
    start: int
    length: int
    text: str
    time: float
    role: str | None
    session_id: str | None
    thread: str | None

    @property
    def shelf(self) -> Shelf:
        return shelf_of(self.key)


def shelf_of(key: int) -> Shelf:
    return Shelf((key >> NUMBER_BITS) % (1 << SHELF_BITS))


def key_range(subject_key: int, shelf: Shelf) -> Span:
    first = (subject_key << SHELF_BITS | shelf) << NUMBER_BITS
    return first, first + (1 << NUMBER_BITS) - 1


def next_key(transaction: Transaction, span: Span) -> int:
    """Never one that a passage has left, since a vector for it may still be on its way."""
    lasts = (
        transaction.value(f"SELECT max(key) FROM {table} WHERE key BETWEEN ? AND ?", span)
        for table in ("passages", "former_keys")
    )
    return max(last or span[0] for last in lasts) + 1


def split(text: str) -> Iterator[Span]:
    """Starts and lengths. A cut falls after a paragraph, else a sentence, else a word."""
    start = 0
    while start < len(text):
        window = text[start : start + LONGEST_PASSAGE]
        window = window.encode()[:LONGEST_PASSAGE].decode(errors="ignore")
        length = len(window)
        if start + length < len(text):
            cuts = (match.end() for rule in BREAKS if (match := rule.match(window)))
            length = next((cut for cut in cuts if cut > length // 3), length)
        if window[:length].strip():
            yield start, length
        start += length


def cut(text: str) -> list[Cut]:
    return [(at, length, index_terms(text[at : at + length])) for at, length in split(text)]


class NewPassage(NamedTuple):
    text: str
    start: int = 0
    episode_seq: int | None = None
    memory_id: str | None = None
    version: int | None = None


def shelve(
    transaction: Transaction, subject_key: int, shelf: Shelf, passages: Iterable[NewPassage]
) -> None:
    """They can be found by keyword once this commits. Their vectors follow."""
    rows = [
        (p.episode_seq, p.memory_id, p.version, p.start, len(p.text), index_terms(p.text))
        for p in passages
    ]
    _insert(transaction, key_range(subject_key, shelf), rows)


def _insert(transaction: Transaction, span: Span, rows: list[Row]) -> None:
    """Each row is a passage without its key, and then its terms."""
    if not rows:
        return
    first = next_key(transaction, span)
    transaction.run_many(
        "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)",
        [(key, *row[:-1]) for key, row in enumerate(rows, first)],
    )
    transaction.run(
        "INSERT INTO unembedded SELECT key FROM passages WHERE key BETWEEN ? AND ?",
        (first, span[1]),
    )
    jobs.enqueue(transaction, jobs.EMBED_JOB)
    transaction.run_many(
        "INSERT INTO passage_terms (rowid, terms) VALUES (?, ?)",
        [(key, row[-1]) for key, row in enumerate(rows, first)],
    )


def index_new_episodes(
    transaction: Transaction, *, most: int = -1, cuts: Mapping[str, list[Cut]] | None = None
) -> None:
    """Whoever seals an episode calls this in the same transaction.

    `cuts` has, by episode, what was cut beforehand so that the transaction is short.
    """
    rows = transaction.all(
        """SELECT seq, subject_key, id FROM unindexed CROSS JOIN episodes ON seq = episode_seq
           ORDER BY episode_seq DESC LIMIT ?""",
        (most,),
    )[::-1]
    if not rows:
        return
    by_subject: dict[int, list[Row]] = {}
    for seq, subject_key, episode_id in rows:
        pieces = (cuts or {}).get(episode_id) or cut(
            transaction.value("SELECT text FROM episodes WHERE seq = ?", (seq,))
        )
        by_subject.setdefault(subject_key, []).extend([(seq, None, None, *p) for p in pieces])
    transaction.run(
        """INSERT OR IGNORE INTO uncompiled SELECT seq, subject_key
           FROM unindexed CROSS JOIN episodes ON seq = episode_seq WHERE episode_seq >= :first;
           DELETE FROM unindexed WHERE episode_seq >= :first""",
        {"first": rows[0][0]},
    )
    for subject_key, passages in by_subject.items():
        _insert(transaction, key_range(subject_key, Shelf.EPISODES), passages)
    jobs.enqueue(transaction, COMPILE_JOB)
    changes.record(transaction, "memory")


def load_passages(transaction: Transaction, keys: Collection[int]) -> dict[int, Passage]:
    """Without the versions of memories that have since been edited or merged."""
    rows = transaction.all(
        """SELECT p.key, coalesce(e.id, p.memory_id), p.version, p.start, p.length,
                  coalesce(substr(e.text, p.start + 1, p.length), v.text),
                  coalesce(e.occurred_at, memory.affirmed_at),
                  iif(e.type = 'report' AND e.source = 'agent', NULL, m.role), m.session_id,
                  coalesce(m.session_id, e.thread)
           FROM json_each(?) wanted CROSS JOIN passages p ON p.key = wanted.value
           LEFT JOIN episodes e ON e.seq = p.episode_seq LEFT JOIN messages m ON m.id = e.id
           LEFT JOIN memories memory ON memory.id = p.memory_id
           LEFT JOIN memory_versions v ON (v.memory_id, v.version) = (p.memory_id, p.version)
           WHERE p.memory_id IS NULL
              OR (memory.version = p.version AND memory.status != 'merged')""",
        (json.dumps(list(keys)),),
    )
    return {row[0]: Passage(*row) for row in rows}
