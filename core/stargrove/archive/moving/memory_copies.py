"""The writes that moving does to one memory."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, fields, replace

from stargrove.archive.moving.passages import copy_vectors, restore_keys, unshelve_husk
from stargrove.forest.episodes import new_id, record_sources
from stargrove.memory.passages import NewPassage, Shelf, shelve
from stargrove.policy.label_rows import copy_labels
from stargrove.store.database import Bindings, Transaction

# The derived kind under which a memory lists the sources that have left it.
FORMERLY = "former_memory"


@dataclass(frozen=True)
class Row:
    """A row of `memories`."""

    id: str
    subject_key: int
    version: int
    status: str
    merged_into: str | None
    pinned: int
    confidence: float
    slot: str | None
    valid_from: float
    affirmed_at: float
    fingerprint: str | None
    copy_of: str | None

    @property
    def is_husk(self) -> bool:
        return self.status == "merged" and self.merged_into is None


_COLUMNS = [field.name for field in fields(Row)]


def select_rows(transaction: Transaction, where: str, bindings: Bindings) -> list[Row]:
    """The latest first."""
    rows = transaction.all(f"SELECT {', '.join(_COLUMNS)} FROM memories WHERE {where}", bindings)
    return sorted((Row(*row) for row in rows), key=lambda row: (-row.affirmed_at, row.id))


def save(transaction: Transaction, row: Row) -> None:
    transaction.run(
        f"""INSERT INTO memories ({", ".join(_COLUMNS)}) VALUES (:{", :".join(_COLUMNS)})
            ON CONFLICT DO UPDATE SET {", ".join(f"{each} = :{each}" for each in _COLUMNS[1:])}""",
        asdict(row),
    )


def wording(transaction: Transaction, row: Row) -> tuple[str, str]:
    """Its kind and text."""
    kind, text = transaction.all(
        "SELECT kind, text FROM memory_versions WHERE memory_id = ? AND version = ?",
        (row.id, row.version),
    )[0]
    return kind, text


def hand_over(transaction: Transaction, from_id: str, to_id: str, sources: Collection[str]) -> None:
    transaction.run_many(
        "DELETE FROM derived_from WHERE derived_kind = ? AND derived_id = ? AND source_id = ?",
        [(*had, each) for had in (("memory", from_id), (FORMERLY, to_id)) for each in sources],
    )
    record_sources(transaction, FORMERLY, from_id, sources)
    record_sources(transaction, "memory", to_id, sources)
    copy_labels(transaction, from_id, to_id)


def widen(transaction: Transaction, row: Row, other: Row) -> None:
    """To the dates of both."""
    first, last = min(row.valid_from, other.valid_from), max(row.affirmed_at, other.affirmed_at)
    save(transaction, replace(row, valid_from=first, affirmed_at=last))


def leave_husk(transaction: Transaction, memory_id: str, heir_id: str) -> None:
    """What was merged into it goes to its heir."""
    transaction.run(
        """UPDATE memories SET merged_into = :heir WHERE merged_into = :id;
           UPDATE memories SET status = 'merged', merged_into = NULL, slot = NULL, pinned = 0
           WHERE id = :id""",
        {"id": memory_id, "heir": heir_id},
    )
    unshelve_husk(transaction, memory_id)


def copy(transaction: Transaction, row: Row, husk: Row | None) -> str:
    """Store `row` as a new memory or in a husk, with the versions that are missing there."""
    base = husk or replace(row, id=new_id(), version=0, copy_of=row.copy_of or row.id)
    missing = transaction.all(
        """SELECT kind, author, created_at, text FROM memory_versions
           WHERE memory_id = ?1 AND version > ?3 AND (created_at, text) NOT IN (
               SELECT created_at, text FROM memory_versions WHERE memory_id = ?2)
           ORDER BY version""",
        (row.id, base.id, min(base.version, 1)),
    )
    copied = replace(row, id=base.id, version=base.version + len(missing), copy_of=base.copy_of)
    save(transaction, copied)
    transaction.run_many(
        "INSERT INTO memory_versions VALUES (?, ?, ?, ?, ?, ?)",
        ((base.id, number, *each) for number, each in enumerate(missing, base.version + 1)),
    )
    if row.version > 1:
        # An edit or a merge may hold the words of sources that stay behind.
        transaction.run(
            f"""INSERT OR IGNORE INTO derived_from SELECT '{FORMERLY}', ?, source_id
                FROM derived_from
                WHERE derived_kind IN ('memory', '{FORMERLY}') AND derived_id = ?""",
            (copied.id, row.id),
        )
    _index(transaction, copied, row)
    copy_labels(transaction, row.id, copied.id)
    if husk:
        restore_keys(transaction, husk.id, row.subject_key)
    return copied.id


def _index(transaction: Transaction, copied: Row, original: Row) -> None:
    versions = transaction.all(
        "SELECT version, text FROM memory_versions WHERE memory_id = ? ORDER BY 1", (copied.id,)
    )
    passages = (NewPassage(text, memory_id=copied.id, version=number) for number, text in versions)
    shelve(transaction, copied.subject_key, Shelf.MEMORIES, passages)
    key_of = "SELECT key FROM passages WHERE memory_id = ? AND version = ?"
    old, new = (transaction.value(key_of, (each.id, each.version)) for each in (original, copied))
    copy_vectors(transaction, [(old, new)])
