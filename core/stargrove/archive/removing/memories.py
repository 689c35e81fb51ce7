"""What becomes of memories when their sources go.

One that another source also says, or that the user added, stays. One that was edited or merged may
hold the words of any source that it has ever had, so it goes with any of them. The parts of it that
are untouched then stand alone again.
"""

from collections.abc import Collection

from stargrove.archive.id_sets import IDS, NAMED_IDS, listed, named
from stargrove.archive.moving.memory_copies import FORMERLY, Row, select_rows
from stargrove.archive.moving.passages import remove_passages
from stargrove.memory.passages import COMPILE_JOB
from stargrove.store import changes, jobs
from stargrove.store.database import Transaction


def unsupported_memories(transaction: Transaction, episode_ids: set[str]) -> set[str]:
    touched = select_rows(
        transaction,
        f"""id IN (SELECT derived_id FROM derived_from
                   WHERE source_id IN {IDS} AND +derived_kind IN ('memory', '{FORMERLY}'))""",
        listed(episode_ids),
    )
    return {row.id for row in touched if not _is_supported(transaction, row, episode_ids)}


def remove_memories(transaction: Transaction, memory_ids: Collection[str]) -> None:
    if not memory_ids:
        return
    remove_passages(transaction, memory_ids)
    transaction.run(
        f"""INSERT OR IGNORE INTO uncompiled SELECT seq, subject_key FROM derived_from
            CROSS JOIN episodes ON id = source_id
            WHERE derived_kind = 'memory' AND derived_id IN {NAMED_IDS};
            UPDATE memories SET status = 'active', merged_into = NULL
            WHERE merged_into IN {NAMED_IDS};
            DELETE FROM derived_from
            WHERE derived_kind IN ('memory', '{FORMERLY}') AND derived_id IN {NAMED_IDS};
            UPDATE former_keys SET husk_id = NULL WHERE husk_id IN {NAMED_IDS};
            DELETE FROM memory_versions WHERE memory_id IN {NAMED_IDS};
            DELETE FROM memories WHERE id IN {NAMED_IDS}""",
        named(memory_ids),
    )
    jobs.enqueue(transaction, COMPILE_JOB)
    changes.record(transaction, "memory")


def _is_supported(transaction: Transaction, row: Row, going: set[str]) -> bool:
    if row.version > 1:
        return False
    author = "SELECT author FROM memory_versions WHERE memory_id = ? AND version = 1"
    if row.copy_of is None and transaction.value(author, (row.id,)) == "user":
        return True
    sources = "SELECT source_id FROM derived_from WHERE derived_kind = 'memory' AND derived_id = ?"
    return not going.issuperset(transaction.column(sources, (row.id,)))
