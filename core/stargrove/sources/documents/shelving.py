"""Storing a document as an episode, with passages that keep within its sections and pages."""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from stargrove.archive.erasing.imports import document_was_erased
from stargrove.forest.episodes import new_id
from stargrove.memory.passages import Cut, cut
from stargrove.sources.documents.finding import File, storable
from stargrove.sources.documents.records import Document
from stargrove.store.database import Transaction

# One transaction's worth. A turn that needs to write waits for no more than this, or one document.
BATCH_ITEMS, BATCH_CHARACTERS, BATCH_SECONDS = 500, 500_000, 2.0


@dataclass(frozen=True)
class Prepared:
    """A document whose slow work is done, so that its transaction is short."""

    key: str
    file: File
    document: Document
    cuts: list[Cut]


class BatchMeter:
    """Time counts too, so that an interruption among slow PDFs loses little."""

    def __init__(self) -> None:
        self._items, self._characters, self._began = 0, 0, time.monotonic()

    def is_full_with(self, prepared: Prepared | None) -> bool:
        self._items += 1
        self._characters += len(prepared.document.text) if prepared else 0
        return (
            self._items >= BATCH_ITEMS
            or self._characters >= BATCH_CHARACTERS
            or time.monotonic() - self._began >= BATCH_SECONDS
        )


def prepare(key: str, file: File, document: Document) -> Prepared:
    edges = [0, *(mark.start for mark in document.marks[1:]), len(document.text)]
    cuts = [
        (start + at, length, terms)
        for start, end in pairwise(edges)
        for at, length, terms in cut(document.text[start:end])
    ]
    return Prepared(key, file, document, cuts)


def stored_as(transaction: Transaction, subject_key: int | None, key: str) -> str | None:
    episode_id: str | None = transaction.value(
        "SELECT id FROM episodes WHERE subject_key = ? AND idempotency_key = ?", (subject_key, key)
    )
    return episode_id


def is_known(transaction: Transaction, subject_key: int | None, key: str) -> bool:
    """What the user erased is known too, so that it does not come back."""
    return subject_key is not None and (
        stored_as(transaction, subject_key, key) is not None
        or document_was_erased(transaction, subject_key, key)
    )


def store(transaction: Transaction, subject_key: int, prepared: Prepared) -> str:
    """The caller then indexes it, with its `cuts`."""
    episode_id, document, file = new_id(), prepared.document, prepared.file
    objects = document.payload, document.metadata, document.provenance
    transaction.run(
        """INSERT INTO episodes (id, subject_key, state, source, type, occurred_at, created_at,
                                 thread, idempotency_key, text, payload, metadata, provenance)
           VALUES (?, ?, 'sealed', ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        (
            *(episode_id, subject_key, document.source, document.type, document.occurred_at),
            *(time.time(), document.thread, prepared.key, document.text),
            *(each and json.dumps(each, ensure_ascii=False) for each in objects),
        ),
    )
    places = json.dumps(document.marks, ensure_ascii=False, separators=(",", ":"))
    transaction.run(
        "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?)",
        (episode_id, document.format, file.name, storable(file.root), file.shown, places),
    )
    return episode_id


def keep_vectors(transaction: Transaction, old_ids: Iterable[str], new_id: str) -> None:
    """Passages that an edit or a new name left as they were are not embedded again."""
    vectors = {text: key for old_id in old_ids for key, text in _passages(transaction, old_id)}
    for key, text in _passages(transaction, new_id):
        vector = transaction.value(
            "SELECT vector FROM vectors WHERE passage_key = ?", (vectors.get(text),)
        )
        if vector is not None:
            from stargrove.memory.vectors import store_vector

            store_vector(transaction, key, vector)
            transaction.run("DELETE FROM unembedded WHERE passage_key = ?", (key,))


def _passages(transaction: Transaction, episode_id: str) -> list[tuple[int, str]]:
    seq, text = transaction.all("SELECT seq, text FROM episodes WHERE id = ?", (episode_id,))[0]
    spans = transaction.all("SELECT key, start, length FROM passages WHERE episode_seq = ?", (seq,))
    return [(key, text[start : start + length].strip()) for key, start, length in spans]
