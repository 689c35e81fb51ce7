"""Restoring memories and receipts, once the episodes that they rest on are here."""

import json

from stargrove.archive.export_format import Record
from stargrove.archive.import_record import ImportRecord
from stargrove.archive.moving.memory_copies import FORMERLY
from stargrove.archive.reading.added_episodes import add_labels
from stargrove.archive.reading.batches import Batch
from stargrove.forest.episodes import record_sources
from stargrove.forest.owners import is_here
from stargrove.memory.chain import Notary, Signed
from stargrove.memory.memory_rows import IS_HUSK
from stargrove.memory.passages import NewPassage, Shelf, shelve
from stargrove.store import changes
from stargrove.store.database import Transaction


def add_memory(record: ImportRecord, batch: Batch, memory: Record) -> None:
    """It goes where its sources now are. One that is here only regains sources."""
    transaction, memory_id = batch.transaction, memory["id"]
    homes = dict[str, int](
        transaction.all(
            """SELECT e.id, subject_key FROM json_each(?) CROSS JOIN episodes e ON e.id = value
               WHERE state != 'erased'""",
            (json.dumps(memory["sources"]),),
        )
    )
    subject_key = _subject_of(transaction, memory_id)
    if subject_key is None:
        subject_key = _subject_of(transaction, memory["merged_into"])
        if (memory["merged_into"] and subject_key is None) or _was_compiled(transaction, memory):
            return
        own = batch.find_subject(memory["subject"])
        if subject_key is None and homes and own not in homes.values():
            subject_key = next(iter(homes.values()))
        subject_key = subject_key or batch.subject_key(memory["subject"])
        _insert(transaction, memory, subject_key)
        record.add_memories(transaction, [memory_id])
    elif transaction.value(f"SELECT {IS_HUSK} FROM memories m WHERE id = ?", (memory_id,)):
        return
    sources = [each for each, home in homes.items() if home == subject_key]
    record_sources(transaction, "memory", memory_id, sources)


def add_receipt(notary: Notary, batch: Batch, receipt: Record) -> None:
    transaction = batch.transaction
    if not is_here(transaction, receipt["id"]):
        notary.adopt(
            transaction,
            batch.subject_key(receipt["subject"]),
            Signed(*(receipt[field] for field in Signed._fields)),
            was_whole=not receipt["chain_broken"],
        )
    if task := receipt["task"]:
        transaction.run(
            "INSERT OR IGNORE INTO receipt_tasks (receipt_id, salt, text) VALUES (?, ?, ?)",
            (receipt["id"], task["salt"], task["text"]),
        )


def _subject_of(transaction: Transaction, memory_id: str | None) -> int | None:
    key: int | None = transaction.value(
        "SELECT subject_key FROM memories WHERE id = ?", (memory_id,)
    )
    return key


def _was_compiled(transaction: Transaction, memory: Record) -> bool:
    """The same words were compiled here from the same episode, and the user has not touched it."""
    is_untouched = (memory["status"], memory["version"], memory["pinned"]) == ("active", 1, False)
    return is_untouched and bool(
        transaction.value(
            """SELECT 1 FROM json_each(?) CROSS JOIN derived_from ON source_id = value
               CROSS JOIN memories m ON m.id = derived_id
               WHERE +derived_kind = 'memory' AND fingerprint = ? AND version = 1 LIMIT 1""",
            (json.dumps(memory["sources"]), memory["fingerprint"]),
        )
    )


def _insert(transaction: Transaction, memory: Record, subject_key: int) -> None:
    memory_id, versions = memory["id"], {each["version"]: each for each in memory["versions"]}
    transaction.run(
        """INSERT INTO memories (id, subject_key, version, status, merged_into, pinned, confidence,
               slot, valid_from, affirmed_at, fingerprint, copy_of)
           VALUES (:id, :subject_key, :version, :status, :merged_into, :pinned, :confidence, :slot,
               :valid_from, :affirmed_at, :fingerprint, :copy_of)""",
        memory | {"subject_key": subject_key},
    )
    transaction.run_many(
        """INSERT INTO memory_versions (memory_id, version, kind, author, created_at, text)
           VALUES (:id, :version, :kind, :author, :created_at, :text)""",
        [each | {"id": memory_id} for each in versions.values()],
    )
    record_sources(transaction, FORMERLY, memory_id, memory["former_sources"])
    add_labels(transaction, "memory_labels", memory)
    if memory["status"] != "merged" or memory["merged_into"]:
        passages = (
            NewPassage(each["text"], memory_id=memory_id, version=number)
            for number, each in versions.items()
        )
        shelve(transaction, subject_key, Shelf.MEMORIES, passages)
    changes.record(transaction, "memory", memory_id)
