"""Taking a subject out of reach at once, and then what it holds besides sessions and episodes."""

import time
from collections import Counter

from stargrove.archive.id_sets import IDS, listed
from stargrove.archive.removing.memories import remove_memories
from stargrove.forest.episodes import new_id
from stargrove.memory.passages import Shelf, key_range
from stargrove.store import changes
from stargrove.store.database import Transaction

# No space can be given this name, so no call finds a subject that is in it.
NOWHERE = ""
BATCH = 500


def hide_subject(transaction: Transaction, subject_key: int) -> None:
    """Its name is free again, so nothing that is stored under it from now on goes with it."""
    transaction.run(
        """INSERT OR IGNORE INTO spaces (id, created_at) VALUES (:nowhere, :now);
           UPDATE subjects SET space = :nowhere, id = :name, instructions = '' WHERE key = :key;
           DELETE FROM subject_links WHERE :key IN (subject_key, other_key);
           DELETE FROM linked_folders WHERE subject_key = :key;
           DELETE FROM uncompiled WHERE subject_key = :key;
           DELETE FROM unembedded WHERE passage_key BETWEEN :first AND :last;
           DELETE FROM undigested
           WHERE session_id IN (SELECT id FROM sessions WHERE subject_key = :key)""",
        {
            "nowhere": NOWHERE,
            "now": time.time(),
            "name": new_id(),
            "key": subject_key,
            "first": key_range(subject_key, min(Shelf))[0],
            "last": key_range(subject_key, max(Shelf))[1],
        },
    )


def remove_some_memories(transaction: Transaction, subject_key: int) -> Counter[str] | None:
    """None once there are none. Those that were merged away go first, or they would come back."""
    of_subject = "SELECT id, status != 'merged' FROM memories WHERE subject_key = ?"
    merged = "SELECT id, 0 FROM memories WHERE merged_into IS NOT NULL AND +subject_key = ?"
    rows = transaction.all(f"{merged} LIMIT {BATCH}", (subject_key,)) or transaction.all(
        f"{of_subject} LIMIT {BATCH}", (subject_key,)
    )
    remove_memories(transaction, [memory_id for memory_id, _ in rows])
    return Counter(memories=sum(counts for _, counts in rows)) if rows else None


def remove_some_receipts(transaction: Transaction, subject_key: int) -> Counter[str] | None:
    """None once there are none. Trees that have moved away lose what these receipts kept there."""
    rows = transaction.all(
        f"""DELETE FROM receipts
            WHERE rowid IN (SELECT rowid FROM receipts WHERE subject_key = ? LIMIT {BATCH})
            RETURNING id, iif(json_valid(body), body ->> 'question', NULL),
                      iif(json_valid(body), body ->> 'system_prompt', NULL)""",
        (subject_key,),
    )
    transaction.run_many(
        "UPDATE messages SET receipt_id = NULL WHERE receipt_id = ? AND parent_id = ?",
        (row[:2] for row in rows),
    )
    # A kept prompt holds the instructions of the subject that its session was in.
    transaction.run(
        f"""DELETE FROM system_prompts AS kept WHERE id IN {IDS} AND NOT EXISTS (
                SELECT 1 FROM messages m CROSS JOIN receipts r ON r.id = m.receipt_id
                WHERE m.session_id = kept.session_id AND r.subject_key != ?2
                  AND instr(r.body, kept.id))""",
        (*listed({row[2] for row in rows}), subject_key),
    )
    return Counter(receipts=len(rows)) if rows else None


def remove_subject(transaction: Transaction, subject_key: int) -> None:
    """It must have no sessions or episodes left."""
    while remove_some_memories(transaction, subject_key) is not None:
        pass
    while remove_some_receipts(transaction, subject_key) is not None:
        pass
    transaction.run(
        """DELETE FROM subject_links WHERE :key IN (subject_key, other_key);
           DELETE FROM receipt_heads WHERE subject_key = :key;
           DELETE FROM subjects WHERE key = :key;
           DELETE FROM imports WHERE id NOT IN (SELECT import_id FROM import_subjects)
             AND id NOT IN (SELECT import_id FROM import_sessions)
             AND NOT EXISTS (SELECT 1 FROM erased_imports WHERE import_id = imports.id);
           DELETE FROM spaces WHERE id = :nowhere
             AND NOT EXISTS (SELECT 1 FROM subjects WHERE space = :nowhere)""",
        {"key": subject_key, "nowhere": NOWHERE},
    )
    changes.record(transaction, "everything")
