"""The rows of an erasure, a transaction's worth at a time. Any process can carry on."""

from collections import Counter
from collections.abc import Iterable

from stargrove.archive.erasing.imports import remember_episodes
from stargrove.archive.id_sets import IDS, listed
from stargrove.archive.removing.removal import hide_sessions, remove_episodes, remove_sessions
from stargrove.archive.removing.subjects import (
    remove_some_memories,
    remove_some_receipts,
    remove_subject,
)
from stargrove.store.database import Transaction

# An episode weighs one, and one more for each of these many bytes.
BATCH_WEIGHT, BYTES_PER_WEIGHT = 1500, 2000
WEIGHT = f"1 + octet_length(text) / {BYTES_PER_WEIGHT}"
LAST_ROW = 2**63 - 1


class Batches:
    def __init__(self, erasure_seq: int, subject_key: int | None) -> None:
        self._seq, self._subject_key = erasure_seq, subject_key
        # How far a session that is too large for one batch has been emptied.
        self._shaved_to: dict[str, int] = {}

    def remaining(self, transaction: Transaction) -> int:
        """Episodes, for showing progress."""
        if self._subject_key is not None:
            own = "SELECT count(*) FROM episodes WHERE subject_key = ?"
            return int(transaction.value(own, (self._subject_key,)))
        queued = (
            "SELECT count(*) FROM unerased JOIN messages USING (session_id) WHERE erasure_seq = ?"
        )
        return int(transaction.value(queued, (self._seq,)))

    def step(self, transaction: Transaction) -> Counter[str] | None:
        """What went, or None if nothing was left."""
        counts = self._sessions(transaction)
        if counts is not None or (key := self._subject_key) is None:
            return counts
        for remove_some in (self._episodes, remove_some_memories, remove_some_receipts):
            if (counts := remove_some(transaction, key)) is not None:
                return counts
        remove_subject(transaction, key)
        self._subject_key = None
        return Counter()

    def _sessions(self, transaction: Transaction) -> Counter[str] | None:
        """The newest first, so that forks go before what they hang on."""
        waiting = transaction.column(
            "SELECT session_id FROM unerased WHERE erasure_seq = ? ORDER BY 1 DESC LIMIT ?",
            (self._seq, BATCH_WEIGHT // 4 + 1),
        )
        if not waiting:
            return None
        if self._weight(transaction, waiting[0]) > BATCH_WEIGHT:
            return self._shave(transaction, waiting[0])
        ids = _within_batch((each, self._weight(transaction, each)) for each in waiting)
        own = f"SELECT id FROM messages WHERE session_id IN {IDS}"
        self._remember(transaction, transaction.column(own, listed(ids)))
        return remove_sessions(transaction, ids)

    def _shave(self, transaction: Transaction, session_id: str) -> Counter[str]:
        rows = self._newest(transaction, session_id)
        ids = _within_batch((message_id, weight) for _, message_id, weight in rows)
        self._shaved_to = {session_id: rows[len(ids) - 1][0]}
        hidden = hide_sessions(transaction, [session_id])
        self._remember(transaction, ids)
        return remove_episodes(transaction, ids) + Counter(sessions=hidden)

    def _weight(self, transaction: Transaction, session_id: str) -> int:
        return sum(weight for *_, weight in self._newest(transaction, session_id))

    def _newest(self, transaction: Transaction, session_id: str) -> list[tuple[int, str, int]]:
        return transaction.all(
            f"""SELECT m.rowid, id, {WEIGHT} FROM messages m CROSS JOIN episodes USING (id)
                WHERE session_id = ? AND m.rowid < ? ORDER BY m.rowid DESC LIMIT ?""",
            (session_id, self._shaved_to.get(session_id, LAST_ROW), BATCH_WEIGHT + 1),
        )

    def _remember(self, transaction: Transaction, message_ids: list[str]) -> None:
        if self._subject_key is None:
            remember_episodes(transaction, message_ids)

    def _episodes(self, transaction: Transaction, subject_key: int) -> Counter[str] | None:
        # An import that was running may have added to the subject as it was being hidden.
        late = "INSERT INTO unerased SELECT id, ? FROM sessions WHERE subject_key = ?"
        if transaction.run(late, (self._seq, subject_key)):
            return Counter()
        rows = transaction.all(
            f"SELECT id, {WEIGHT} FROM episodes WHERE subject_key = ? LIMIT ?",
            (subject_key, BATCH_WEIGHT),
        )
        return remove_episodes(transaction, _within_batch(rows)) if rows else None


def _within_batch(weighed: Iterable[tuple[str, int]]) -> list[str]:
    """At least the first."""
    ids, total = list[str](), 0
    for each, weight in weighed:
        total += weight
        if ids and total > BATCH_WEIGHT:
            break
        ids.append(each)
    return ids
