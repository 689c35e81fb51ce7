"""Memories follow their sources to another subject.

One whose sources part is copied, with all that the user did to it, and each side keeps its own
sources and their dates. One that meets its like joins it, and leaves a husk: old receipts quote
that, and it comes alive if its sources return.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from stargrove.archive.moving import memory_copies as copies
from stargrove.archive.moving.memory_copies import FORMERLY, Row, save, select_rows, wording
from stargrove.archive.moving.passages import move_passages
from stargrove.memory.memory_rows import sources_of
from stargrove.store.database import Transaction


@dataclass(frozen=True)
class _Traveller:
    """`row` is how it would stand in the new subject, and `remainder` in the old one."""

    row: Row
    sources: list[str]
    remainder: Row | None


def move_memories(transaction: Transaction, episode_ids: list[str], subject_key: int) -> None:
    """Call it once the episodes are in their new subject."""
    heads = select_rows(
        transaction,
        """+subject_key != ? AND id IN (
               SELECT coalesce(m.merged_into, m.id) FROM json_each(?)
               CROSS JOIN derived_from ON source_id = value AND derived_kind = 'memory'
               CROSS JOIN memories m ON m.id = derived_id)""",
        (subject_key, json.dumps(episode_ids)),
    )
    travellers = [each for head in heads for each in _travellers(transaction, head, subject_key)]
    arrival = _Arrival(transaction, travellers)
    moved_whole = [each.row.id for each in travellers if arrival.settle(each) == each.row.id]
    move_passages(transaction, moved_whole, subject_key)


def _travellers(transaction: Transaction, head: Row, subject_key: int) -> Iterator[_Traveller]:
    """What goes of a memory, and then of those that the user merged into it."""
    family = [head, *select_rows(transaction, "merged_into = ?", (head.id,))]
    parted = {row.id: _parted_sources(transaction, row, subject_key) for row in family}
    anchored = {row.id for row in family if parted[row.id][1] or _was_added(transaction, row)}
    for row in family:
        (going, staying), there = parted[row.id], replace(row, subject_key=subject_key)
        if row.id in anchored or (anchored and row is head):
            if going:
                # The day on which the user added it belongs to the old subject alone.
                own = {row.valid_from, row.affirmed_at} - {*going.values(), *staying.values()}
                yield _Traveller(
                    _dated(there, [*going.values(), *(own if row.version > 1 else ())]),
                    list(going),
                    _dated(row, [*staying.values(), *own]),
                )
        elif going or not anchored:
            yield _Traveller(there, list(going), None)


def _parted_sources(
    transaction: Transaction, row: Row, subject_key: int
) -> tuple[dict[str, float], dict[str, float]]:
    """When each was said: those that have gone, and those that stay."""
    sources = transaction.all(
        """SELECT id, occurred_at, subject_key = ? FROM derived_from
           CROSS JOIN episodes ON id = source_id
           WHERE derived_kind = 'memory' AND derived_id = ?""",
        (subject_key, row.id),
    )
    going = {source_id: at for source_id, at, has_gone in sources if has_gone}
    return going, {source_id: at for source_id, at, has_gone in sources if not has_gone}


def _was_added(transaction: Transaction, row: Row) -> bool:
    """The user gave it to the subject, whichever trees have repeated it since."""
    author = "SELECT author FROM memory_versions WHERE memory_id = ? AND version = 1"
    return row.copy_of is None and transaction.value(author, (row.id,)) == "user"


def _dated(row: Row, times: Iterable[float]) -> Row:
    """Only ever narrowed: a source does not renew a memory that was edited or retired."""
    inside = [time for time in times if row.valid_from <= time <= row.affirmed_at]
    return replace(row, valid_from=min(inside), affirmed_at=max(inside)) if inside else row


class _Arrival:
    def __init__(self, transaction: Transaction, travellers: list[_Traveller]) -> None:
        self._transaction = transaction
        self._settled: dict[str | None, str] = {}
        self._taken: set[str] = set()
        self._by_slot: dict[str | None, list[Row]] = defaultdict(list)
        for each in travellers:
            self._by_slot[each.row.slot].append(each.row)

    def settle(self, traveller: _Traveller) -> str:
        """Returns the memory that it has become in the new subject."""
        row = replace(traveller.row, merged_into=self._settled.get(traveller.row.merged_into))
        memory_id = self._settled[row.id] = self._place(replace(traveller, row=row))
        self._taken.add(memory_id)
        return memory_id

    def _place(self, traveller: _Traveller) -> str:
        transaction, row = self._transaction, traveller.row
        homes = self._former_homes(traveller)
        like = next((each for each in homes if self._are_alike(each, row)), None)
        like = like or self._like(row)
        husk = next((each for each in homes if each.is_husk), None)
        if traveller.remainder is None and like is None:
            save(transaction, row)
            return row.id
        if traveller.remainder is None and like is not None and like.copy_of == row.id:
            # Its own copy went ahead, with some of the trees.
            copies.widen(transaction, row, like)
            copies.hand_over(transaction, like.id, row.id, sources_of(transaction, like.id))
            copies.leave_husk(transaction, like.id, row.id)
            return row.id
        if like is None:
            heir_id = copies.copy(transaction, row, husk)
        else:
            heir_id = like.id
            copies.widen(transaction, like, row)
        copies.hand_over(transaction, row.id, heir_id, traveller.sources)
        if traveller.remainder is None:
            copies.leave_husk(transaction, row.id, heir_id)
        else:
            save(transaction, traveller.remainder)
        return heir_id

    def _former_homes(self, traveller: _Traveller) -> list[Row]:
        """The memories here that had one of its sources before."""
        return select_rows(
            self._transaction,
            """+subject_key = ? AND +fingerprint = ? AND id IN (
                   SELECT derived_id FROM json_each(?)
                   CROSS JOIN derived_from ON source_id = value AND derived_kind = ?)""",
            (
                traveller.row.subject_key,
                traveller.row.fingerprint,
                json.dumps(traveller.sources),
                FORMERLY,
            ),
        )

    def _like(self, row: Row) -> Row | None:
        """Two that were apart in the old subject stay apart."""
        for other in select_rows(
            self._transaction,
            "subject_key = ? AND fingerprint = ?",
            (row.subject_key, row.fingerprint),
        ):
            if (
                other.id not in self._taken
                and self._are_alike(other, row)
                and (other.copy_of == row.id or not self._changed_between(other, row))
            ):
                return other
        return None

    def _are_alike(self, one: Row, other: Row) -> bool:
        """Two that the user has treated differently are both kept."""
        one_state, other_state = (
            (
                r.status,
                r.merged_into,
                r.pinned,
                r.slot,
                r.version > 1 and wording(self._transaction, r),
            )
            for r in (one, other)
        )
        return one_state == other_state

    def _changed_between(self, one: Row, other: Row) -> bool:
        """Lisbon, Porto and Lisbon again are three memories."""
        if one.slot is None:
            return False
        first, last = sorted((one.affirmed_at, other.affirmed_at))
        return any(
            each.status == "active"
            and each.fingerprint != one.fingerprint
            and first < each.affirmed_at < last
            for each in self._by_slot[one.slot]
        ) or bool(
            self._transaction.value(
                """SELECT 1 FROM memories WHERE subject_key = ? AND slot = ? AND affirmed_at > ?
                   AND affirmed_at < ? AND status = 'active' AND fingerprint != ? LIMIT 1""",
                (one.subject_key, one.slot, first, last, one.fingerprint),
            )
        )
