"""The short transactions of a restore, and the subjects that they write to."""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from typing import TypeVar

from stargrove.archive.export_format import Record
from stargrove.archive.import_record import ImportRecord
from stargrove.archive.moving.trees import GIVE_WAY_SECONDS
from stargrove.forest.spaces import Space
from stargrove.forest.subjects import find_subject
from stargrove.memory.passages import Cut, NewPassage, Shelf, cut, index_new_episodes, shelve
from stargrove.store import changes
from stargrove.store.database import Transaction

# A turn that needs to write waits for this, or for one larger tree.
BATCH_SECONDS = 0.7
INDEX_CHARACTERS = 300_000

T = TypeVar("T")


class Batch:
    """`counts` takes what was added, by the names of `Restored`.

    `names` gives the export's subjects that go by another name here.
    """

    def __init__(
        self,
        transaction: Transaction,
        counts: Counter[str],
        subjects: Mapping[str, Record],
        names: Mapping[str, str],
    ) -> None:
        self.transaction, self.counts = transaction, counts
        self._subjects, self._names = subjects, names
        self._keys: dict[str, int] = {}
        self._compiled: list[tuple[int]] = []
        self._remarks: dict[int, list[NewPassage]] = defaultdict(list)
        self._cuts: dict[str, list[Cut]] = {}
        self._unindexed = 0

    def is_exported(self, subject: str) -> bool:
        return subject in self._subjects

    def is_local_only(self, subject: str) -> bool:
        return bool(self._subjects[subject]["local_only"])

    def name_here(self, subject: str) -> str:
        return self._names.get(subject, subject)

    def subject_key(self, subject: str) -> int:
        """Made on first use, and made local only in the transaction that gives it its text."""
        if subject not in self._keys:
            record = self._subjects[subject]
            self._keys[subject] = self.make_subject(
                self.name_here(subject), record["created_at"], record["local_only"]
            )
        return self._keys[subject]

    def find_subject(self, subject: str) -> int | None:
        return find_subject(self.transaction, self.name_here(subject))

    def named_subject(self, subject: str) -> int | None:
        """One that a record only refers to. It is made if the export has it, and is yet to come."""
        key = self.find_subject(subject)
        return self.subject_key(subject) if key is None and self.is_exported(subject) else key

    def make_subject(self, name: str, created_at: float, local_only: bool) -> int:
        if self.transaction.run(
            """INSERT INTO subjects (space, id, created_at, local_only) VALUES (?, ?, ?, ?)
               ON CONFLICT DO UPDATE SET local_only = true
               WHERE excluded.local_only > local_only""",
            (self.transaction.space, name, created_at, local_only),
        ):
            changes.record(self.transaction, "setup")
        return find_subject(self.transaction, name) or 0

    def index_later(self, seq: int, subject_key: int, episode: Record) -> None:
        """With `remarks` it is not compiled again, since its memories are in the export."""
        text, remarks = episode["text"], episode["remarks"]
        if document := episode.get("document"):
            edges = sorted({0, len(text), *(place["start"] for place in document["places"][1:])})
            self._cuts[episode["id"]] = [
                (start + at, length, terms)
                for start, end in pairwise(edges)
                for at, length, terms in cut(text[start:end])
            ]
        if remarks is not None:
            self._compiled.append((seq,))
            self._remarks[subject_key] += [
                NewPassage(text[start : start + length], start, seq) for start, length in remarks
            ]
        self._unindexed += len(text) + 100
        if self._unindexed > INDEX_CHARACTERS:
            self.index()

    def index(self) -> None:
        index_new_episodes(self.transaction, cuts=self._cuts)
        self.transaction.run_many("DELETE FROM uncompiled WHERE episode_seq = ?", self._compiled)
        for subject_key, passages in self._remarks.items():
            shelve(self.transaction, subject_key, Shelf.REMARKS, passages)
        self._compiled, self._cuts, self._remarks, self._unindexed = [], {}, defaultdict(list), 0


class Batches:
    def __init__(
        self,
        space: Space,
        record: ImportRecord,
        subjects: Iterable[Record],
        names: Mapping[str, str],
    ) -> None:
        self._space, self._record, self._names = space, record, names
        self._subjects = {subject["id"]: subject for subject in subjects}
        self.counts = Counter[str]()

    def each(self, items: Iterable[T], restore: Callable[[Batch, T], object]) -> None:
        """Each item goes in whole or not at all."""
        waiting = iter(items)
        item = next(waiting, None)
        while item is not None:
            with (
                self._space.write() as transaction,
                self._record.adding(transaction, "stargrove") as counts,
            ):
                transaction.run("PRAGMA defer_foreign_keys = true")
                batch = Batch(transaction, counts, self._subjects, self._names)
                deadline = time.monotonic() + BATCH_SECONDS
                while item is not None:
                    restore(batch, item)
                    item = next(waiting, None)
                    if time.monotonic() > deadline:
                        break
                batch.index()
            self.counts += counts
            time.sleep(GIVE_WAY_SECONDS * (item is not None))


def stored(value: object) -> str | None:
    """For a column of JSON."""
    return None if value is None else json.dumps(value, ensure_ascii=False)
