"""Items as episodes. An item's key is its episode's idempotency key."""

import json
import time
from dataclasses import dataclass, field, replace

from stargrove.archive.erasing.imports import was_erased
from stargrove.archive.import_record import ImportRecord, import_of
from stargrove.archive.removing.removal import remove_episodes
from stargrove.forest.episodes import MAX_TEXT_LENGTH, new_id
from stargrove.memory.passages import index_new_episodes
from stargrove.sources.connectors.service import Item, Json
from stargrove.sources.succession import pass_on
from stargrove.store.database import Transaction

LONGEST_NAME = 300


@dataclass
class Differences:
    """Between some items and the subject. `edited` are by the id of the episode they outdate."""

    new: list[Item] = field(default_factory=list)
    edited: dict[str, Item] = field(default_factory=dict)
    erased: int = 0


def storable(item: Item) -> Item:
    """JSON can carry half an emoji, which UTF-8 cannot, and a link is later opened by a click."""

    def clean(text: str) -> str:
        return text.encode(errors="replace").decode().replace("\0", "").replace("\r\n", "\n")

    return replace(
        item,
        key=clean(item.key),
        thread=clean(item.thread),
        text=clean(item.text)[:MAX_TEXT_LENGTH],
        title=" ".join(clean(item.title).split())[:LONGEST_NAME],
        author=" ".join(clean(item.author).split())[:LONGEST_NAME],
        url=clean(item.url) if item.url.startswith(("https://", "http://")) else "",
    )


def stored_payload(transaction: Transaction, subject_key: int, key: str) -> Json | None:
    payload = transaction.value(
        """SELECT coalesce(payload, '{}') FROM episodes
           WHERE subject_key = ? AND idempotency_key = ?""",
        (subject_key, key),
    )
    if payload is None:
        return {} if was_erased(transaction, subject_key, key) else None
    return dict(json.loads(payload))


def compare(transaction: Transaction, subject_key: int, items: list[Item]) -> Differences:
    found = Differences()
    for item in items:
        stored = transaction.one(
            """SELECT id, source, type, text, occurred_at FROM episodes
               WHERE subject_key = ? AND idempotency_key = ?""",
            (subject_key, item.key),
        )
        if stored is None and was_erased(transaction, subject_key, item.key):
            found.erased += 1
        elif stored is None:
            found.new.append(item)
        elif not item.is_final and not _says_the_same(item, *stored[1:]):
            found.edited[stored[0]] = item
    return found


def keep(
    transaction: Transaction, subject_key: int, kind: str, found: Differences, record: ImportRecord
) -> None:
    with record.adding(transaction, kind) as counts:
        for item in found.new:
            _insert(transaction, subject_key, item)
        counts["documents"] += len(found.new)
    for episode_id, item in found.edited.items():
        _succeed(transaction, subject_key, episode_id, item)
    if found.edited:
        remove_episodes(transaction, found.edited.keys())
    index_new_episodes(transaction)


def _says_the_same(item: Item, source: str, kind: str, text: str, at: float) -> bool:
    # An export keeps times to the microsecond.
    return (item.source, item.type, item.text) == (source, kind, text) and abs(item.at - at) < 1e-3


def _succeed(transaction: Transaction, subject_key: int, old_id: str, item: Item) -> None:
    """The new episode is undone with the sync that added the old one."""
    old_seq = transaction.value(
        "UPDATE episodes SET idempotency_key = NULL WHERE id = ? RETURNING seq", (old_id,)
    )
    episode_id, seq = _insert(transaction, subject_key, item)
    pass_on(transaction, old_id, episode_id)
    if import_id := import_of(transaction, old_seq):
        ImportRecord(import_id).add_span(transaction, seq, seq)


def _insert(transaction: Transaction, subject_key: int, item: Item) -> tuple[str, int]:
    payload = {"title": item.title, "author": item.author, "url": item.url} | item.details
    episode_id = new_id()
    return episode_id, transaction.value(
        """INSERT INTO episodes (id, subject_key, state, source, type, occurred_at, created_at,
                                 thread, idempotency_key, text, payload)
           VALUES (?, ?, 'sealed', ?, ?, ?, ?, ?, ?, ?, ?) RETURNING seq""",
        (
            episode_id,
            subject_key,
            item.source,
            item.type,
            item.at,
            time.time(),
            item.thread,
            item.key,
            item.text,
            json.dumps(payload, ensure_ascii=False),
        ),
    )
