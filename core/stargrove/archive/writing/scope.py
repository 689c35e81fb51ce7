"""What an export covers, as temporary tables that SQLite keeps on disk when they grow."""

from typing import Literal

from stargrove.archive.moving.memory_copies import FORMERLY
from stargrove.errors import UserError
from stargrove.forest.records import load_session
from stargrove.forest.subjects import require_subject
from stargrove.store.database import Transaction

Scope = Literal["space", "subject", "tree"]

_TABLES = """
    CREATE TEMP TABLE chosen_subjects (key INTEGER PRIMARY KEY);
    CREATE TEMP TABLE chosen_sessions (id TEXT UNIQUE);
    CREATE TEMP TABLE chosen_episodes (seq INTEGER PRIMARY KEY, id TEXT UNIQUE, kind TEXT);
    CREATE TEMP TABLE chosen_memories (id TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TEMP TABLE chosen_receipts (place INTEGER PRIMARY KEY, subject_key INTEGER)"""

_WHOLE_SUBJECTS = """
    INSERT INTO chosen_sessions SELECT id FROM sessions WHERE subject_key IN chosen_subjects
    ORDER BY rowid;
    INSERT INTO chosen_episodes SELECT seq, id, CASE
        WHEN EXISTS (SELECT 1 FROM messages WHERE id = e.id) THEN 'messages'
        WHEN EXISTS (SELECT 1 FROM insights WHERE id = e.id) THEN 'insights' ELSE 'episodes' END
    FROM episodes e WHERE +subject_key IN chosen_subjects;
    INSERT INTO chosen_memories SELECT id FROM memories WHERE subject_key IN chosen_subjects;
    INSERT INTO chosen_receipts SELECT rowid, subject_key FROM receipts
    WHERE subject_key IN chosen_subjects"""

# An insight from another tree quotes it. So may a memory that was edited or merged, if any of its
# sources is there; one that is still as compiled says only what each of its sources says.
_ONE_TREE = f"""
    INSERT INTO chosen_sessions SELECT id FROM sessions WHERE tree_id = :tree ORDER BY rowid;
    INSERT INTO chosen_episodes SELECT seq, id, 'messages' FROM messages
    CROSS JOIN episodes USING (id) WHERE session_id IN chosen_sessions;
    INSERT INTO chosen_episodes SELECT seq, id, 'insights' FROM insights i
    CROSS JOIN episodes USING (id) WHERE session_id IN chosen_sessions AND NOT EXISTS (
        SELECT 1 FROM derived_from CROSS JOIN sessions s ON s.id = source_id
        WHERE derived_kind = 'insight' AND derived_id = i.id AND s.tree_id != :tree);
    INSERT INTO chosen_episodes SELECT seq, id, 'episodes' FROM episodes e
    WHERE +subject_key IN chosen_subjects AND id IN (
        SELECT source_id FROM chosen_episodes CROSS JOIN notes ON owner_id = id
        UNION ALL SELECT brought.value FROM sessions, json_each(draft_brings) brought
        WHERE tree_id = :tree)
      AND NOT EXISTS (SELECT 1 FROM messages WHERE id = e.id)
      AND NOT EXISTS (SELECT 1 FROM insights WHERE id = e.id);
    INSERT INTO chosen_memories SELECT id FROM memories m
    WHERE id IN (SELECT derived_id FROM chosen_episodes CROSS JOIN derived_from ON source_id = id
                 WHERE derived_kind = 'memory')
      AND (version = 1 OR NOT EXISTS (
          SELECT 1 FROM derived_from WHERE derived_kind IN ('memory', '{FORMERLY}')
          AND derived_id = m.id AND source_id NOT IN (SELECT id FROM chosen_episodes)));
    DELETE FROM chosen_memories WHERE EXISTS (
        SELECT 1 FROM memories WHERE id = chosen_memories.id
        AND merged_into NOT IN (SELECT id FROM chosen_memories) AND merged_into IS NOT NULL)"""

# A tree that has moved left its earlier receipts in the old subject's chain.
_RECEIPTS_OF_SESSIONS = """
    INSERT OR IGNORE INTO chosen_receipts SELECT r.rowid, s.subject_key FROM receipts r
    CROSS JOIN sessions s ON s.id = iif(json_valid(body), body ->> 'session_id', NULL)
    WHERE +s.id IN chosen_sessions
      AND r.subject_key IN (SELECT key FROM subjects WHERE space = ?)"""


def require_no_erasure(transaction: Transaction) -> None:
    """Halfway through one, text that was asked to go is still in the file."""
    if transaction.value(
        "SELECT 1 FROM unerased UNION ALL SELECT 1 FROM erasures WHERE subject_key NOT NULL LIMIT 1"
    ):
        raise UserError("Something is being erased; wait for that to end, and try again.")


def choose(transaction: Transaction, subject: str | None, session_id: str | None) -> Scope:
    """A tree, or else a subject, or else the whole space."""
    require_no_erasure(transaction)
    transaction.run(_TABLES)
    session = None if session_id is None else load_session(transaction, session_id)
    subject = session.subject if session else subject
    transaction.run(
        "INSERT INTO chosen_subjects SELECT key FROM subjects WHERE space = ? AND (? OR key = ?)",
        (transaction.space, subject is None, subject and require_subject(transaction, subject)),
    )
    if session is None:
        transaction.run(_WHOLE_SUBJECTS)
    else:
        transaction.run(_ONE_TREE, {"tree": session.tree_id})
    transaction.run(_RECEIPTS_OF_SESSIONS, (transaction.space,))
    return "tree" if session else "space" if subject is None else "subject"
