"""Attached files follow the messages and drafts that bring them.

A subject holds a file once. So one that staying trees share is copied, and one that the new subject
has already leaves a husk: old receipts quote that, and no search finds it.
"""

import json
from collections.abc import Collection

from stargrove.archive.moving.passages import (
    copy_vectors,
    move_passages,
    restore_keys,
    unshelve_husk,
)
from stargrove.forest.episodes import new_id
from stargrove.memory.passages import index_new_episodes
from stargrove.policy.label_rows import copy_labels
from stargrove.store.database import Transaction

# Between the file's idempotency key and the husk's own id.
HUSK = ":husk:"


def move_files(
    transaction: Transaction, owner_ids: list[str], subject_key: int, leaving: Collection[str]
) -> None:
    """The messages and sessions `owner_ids` have moved, and all the trees `leaving` will."""
    for file_id, seq, left_key, stored_key, owners in transaction.all(
        """SELECT e.id, e.seq, e.subject_key, e.idempotency_key, json_group_array(owner_id)
           FROM (SELECT source_id, owner_id FROM json_each(?1) CROSS JOIN notes ON owner_id = value
                 UNION ALL SELECT brought.value, s.id FROM json_each(?1) moved
                 CROSS JOIN sessions s ON s.id = moved.value, json_each(s.draft_brings) brought)
           CROSS JOIN attachments a ON a.id = source_id CROSS JOIN episodes e ON e.id = a.id
           WHERE e.subject_key != ?2 GROUP BY e.seq""",
        (json.dumps(owner_ids), subject_key),
    ):
        key = stored_key.partition(HUSK)[0]
        sharers = transaction.column(
            """SELECT tree_id FROM notes CROSS JOIN messages m ON m.id = owner_id
               CROSS JOIN sessions s ON s.id = m.session_id
               WHERE source_id = ?1 AND s.subject_key = ?2
               UNION SELECT tree_id FROM sessions INDEXED BY drafts_that_bring
               WHERE subject_key = ?2 AND draft_brings != '[]' AND instr(draft_brings, ?1)""",
            (file_id, left_key),
        )
        known = transaction.value(
            "SELECT id FROM episodes WHERE subject_key = ? AND idempotency_key = ?",
            (subject_key, key),
        )
        if known is None and key == stored_key and all(each in leaving for each in sharers):
            transaction.run(
                """UPDATE episodes SET subject_key = :subject WHERE seq = :seq;
                   UPDATE uncompiled SET subject_key = :subject WHERE episode_seq = :seq""",
                {"subject": subject_key, "seq": seq},
            )
            move_passages(transaction, [file_id], subject_key)
            continue
        there_id = known or _copy(transaction, file_id, key, subject_key)
        copy_labels(transaction, file_id, there_id)
        transaction.run(
            """UPDATE notes SET source_id = :there
               WHERE +source_id = :file AND owner_id IN (SELECT value FROM json_each(:owners));
               UPDATE sessions SET draft_brings = replace(draft_brings, :file, :there)
               WHERE id IN (SELECT value FROM json_each(:owners))""",
            {"there": there_id, "file": file_id, "owners": owners},
        )
        if not sharers:
            transaction.run(
                "UPDATE episodes SET idempotency_key = ? WHERE seq = ?", (key + HUSK + file_id, seq)
            )
            unshelve_husk(transaction, file_id)


def _copy(transaction: Transaction, file_id: str, key: str, subject_key: int) -> str:
    """Into a husk of the same file, if there is one."""
    husk_id: str | None = transaction.value(
        "SELECT id FROM episodes WHERE subject_key = ? AND idempotency_key BETWEEN ? AND ?",
        (subject_key, key + HUSK, key + HUSK + "~"),
    )
    copy_id = husk_id or new_id()
    transaction.run(
        """UPDATE episodes SET idempotency_key = :key WHERE id = :copy;
           INSERT INTO unindexed SELECT seq FROM episodes WHERE id = :copy"""
        if husk_id
        else """INSERT INTO episodes (id, subject_key, idempotency_key, state, source, type,
                    occurred_at, created_at, text, payload, metadata, provenance)
                SELECT :copy, :subject, :key, state, source, type,
                    occurred_at, created_at, text, payload, metadata, provenance
                FROM episodes WHERE id = :file;
                INSERT INTO attachments SELECT :copy, content FROM attachments WHERE id = :file;
                INSERT INTO muted SELECT :copy FROM muted WHERE episode_id = :file""",
        {"copy": copy_id, "file": file_id, "key": key, "subject": subject_key},
    )
    index_new_episodes(transaction)
    if husk_id:
        restore_keys(transaction, husk_id, subject_key)
    keys = """SELECT start, key FROM episodes CROSS JOIN passages ON episode_seq = seq
              WHERE id = ? ORDER BY key"""
    old, new = (dict[int, int](transaction.all(keys, (each,))) for each in (file_id, copy_id))
    copy_vectors(transaction, [(old[start], new[start]) for start in new if start in old])
    return copy_id
