"""Hashes of the source ids of what was erased, so that a newer export does not bring it back.

Deleting the subject forgets them, and so does undoing the import that brought the original.
"""

import hashlib
import re
from collections.abc import Collection, Iterable

from stargrove.archive.id_sets import IDS, listed
from stargrove.archive.import_record import import_of
from stargrove.store.database import Transaction

# What moving puts before a key that its new subject has already.
BESIDE = re.compile(r"^beside:[^:]+:")
# `source:length:`, before a conversation's own key of that length.
CONVERSATION = re.compile(r"[^:]+:(\d+):")
# A document's key starts with the hash of its bytes in that form, and its name's follows.
DOCUMENT = "document:"


def was_erased(transaction: Transaction, subject_key: int, key: str) -> bool:
    """`key` is an episode's idempotency key, or the prefix that a conversation's messages share."""
    known = "SELECT 1 FROM erased_imports WHERE subject_key = ? AND hash = ?"
    return bool(transaction.value(known, (subject_key, _hash(key))))


def document_was_erased(transaction: Transaction, subject_key: int, key: str) -> bool:
    """Under any name."""
    return was_erased(transaction, subject_key, _without_name(key))


def erased_among(transaction: Transaction, subject_key: int, keys: Iterable[str]) -> set[str]:
    """A message is among them also if it has left an empty node, which keeps its key."""
    if not transaction.value("SELECT 1 FROM erased_imports WHERE subject_key = ?", (subject_key,)):
        return set()
    return {key for key in keys if was_erased(transaction, subject_key, key)}


def forget_erased(transaction: Transaction, subject_key: int, keys: Iterable[str]) -> None:
    transaction.run_many(
        "DELETE FROM erased_imports WHERE subject_key = ? AND hash = ?",
        ((subject_key, _hash(key)) for key in keys),
    )


def remember_episodes(transaction: Transaction, episode_ids: Collection[str]) -> None:
    """Call it before they go. Attaching a file again is the user's own doing, so none counts."""
    rows = transaction.all(
        f"""SELECT e.subject_key, e.seq, s.tree_id, e.idempotency_key FROM episodes e
            LEFT JOIN messages m USING (id) LEFT JOIN sessions s ON s.id = m.session_id
            WHERE e.id IN {IDS} AND e.idempotency_key IS NOT NULL
              AND e.id NOT IN (SELECT id FROM insights)
              AND e.idempotency_key NOT GLOB 'attachment:*'""",
        listed(episode_ids),
    )
    for subject_key, seq, tree_id, stored in rows:
        key = BESIDE.sub("", stored)
        if not (tree_id and was_erased(transaction, subject_key, _conversation_of(key) or key)):
            _remember(transaction, subject_key, _without_name(key), seq, tree_id)


def remember_conversation(transaction: Transaction, tree_id: str) -> None:
    """If only erased sessions hold any of it. That counts in every subject that it has left too."""
    imported = """FROM sessions s CROSS JOIN messages m ON m.session_id = s.id
        CROSS JOIN episodes e ON e.id = m.id WHERE tree_id = ? AND idempotency_key IS NOT NULL"""
    if transaction.value(f"SELECT 1 {imported} AND NOT s.erased LIMIT 1", (tree_id,)):
        return
    first = transaction.one(
        f"SELECT e.subject_key, min(e.seq), idempotency_key {imported} HAVING count(*)", (tree_id,)
    )
    if first is None:
        return
    subject_key, seq, key = first
    if prefix := _conversation_of(own := BESIDE.sub("", key)):
        left = "SELECT subject_key FROM former_imports WHERE tree_id = ?"
        # Beside another import of the same conversation, that one must go on growing.
        for each in transaction.column(left, (tree_id,)) + [subject_key] * (own == key):
            _remember(transaction, each, prefix, seq, None)
        transaction.run("DELETE FROM erased_imports WHERE tree_id = ?", (tree_id,))


def _conversation_of(key: str) -> str | None:
    match = CONVERSATION.match(key)
    return key[: match.end() + int(match[1]) + 1] if match else None


def _without_name(key: str) -> str:
    return (key.startswith(DOCUMENT) and _conversation_of(key)) or key


def _remember(
    transaction: Transaction, subject_key: int, key: str, seq: int, tree_id: str | None
) -> None:
    transaction.run(
        "INSERT OR IGNORE INTO erased_imports VALUES (?, ?, ?, ?)",
        (subject_key, _hash(key), import_of(transaction, seq), tree_id),
    )


def _hash(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="surrogatepass")).digest()
