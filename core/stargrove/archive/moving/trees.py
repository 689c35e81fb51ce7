"""Moving whole trees to another subject."""

import json
import threading
import time
from collections.abc import Collection, Iterator, Sequence

from stargrove.archive.moving.episodes import episodes_of, move_episodes
from stargrove.archive.moving.files import move_files
from stargrove.archive.moving.links import part_and_rejoin
from stargrove.archive.moving.memories import move_memories
from stargrove.archive.moving.passages import (
    merge_terms,
    move_passages,
    wipe_terms_at_once,
)
from stargrove.dialogue.digest_rows import IDLE_SECONDS, REFLECT_JOB
from stargrove.errors import Cancelled
from stargrove.forest.records import load_session, require_quiet
from stargrove.forest.spaces import Space, checked_name
from stargrove.forest.subjects import ensure_subject
from stargrove.policy.label_rows import reconsider
from stargrove.policy.local_only import require_staying_local
from stargrove.progress import OnProgress, Progress, ignore
from stargrove.store import changes, jobs
from stargrove.store.database import Transaction

# One transaction's worth. A turn that needs to write waits for this, or for one larger tree.
BATCH_PASSAGES = 3000
# Past this many, rewriting the keyword index costs less than wiping each one's old terms.
BULK_PASSAGES = 200
# A writer that is waiting in another process looks again this often.
GIVE_WAY_SECONDS = 0.1


class Trees:
    """`grove.trees`"""

    def __init__(self, space: Space) -> None:
        self._space = space

    def move(
        self,
        session_ids: Sequence[str],
        subject: str,
        *,
        leave_local_only: bool = False,
        on_progress: OnProgress = ignore,
        stop: threading.Event | None = None,
    ) -> None:
        """Any session names its whole tree. To undo it, move them back.

        Many trees go in several transactions, each tree whole. If that is cut short, the same call
        moves the rest. Out of a local-only subject into one that is not, it raises LeavesLocalOnly
        unless `leave_local_only` is given.
        """
        if isinstance(session_ids, str):
            raise TypeError("give a list of ids, not one string")
        subject = checked_name(subject)
        with self._space.read() as transaction:
            named = [load_session(transaction, each) for each in session_ids]
            tree_ids = sorted({each.tree_id for each in named if each.subject != subject})
            _require_quiet(transaction, tree_ids)
            if not leave_local_only:
                require_staying_local(transaction, tree_ids, subject)
            sizes = {tree_id: _size(transaction, tree_id) for tree_id in tree_ids}
        in_bulk, moved = sum(sizes.values()) > BULK_PASSAGES, 0
        try:
            for batch in _batches(sizes):
                on_progress(Progress("moving", moved, len(tree_ids)))
                time.sleep(GIVE_WAY_SECONDS * bool(moved))
                if stop is not None and stop.is_set():
                    raise Cancelled
                with self._space.write() as transaction:
                    _require_quiet(transaction, batch)
                    if not leave_local_only:
                        require_staying_local(transaction, batch, subject)
                    wipe_terms_at_once(transaction, not in_bulk)
                    _move(transaction, batch, ensure_subject(transaction, subject), sizes)
                    wipe_terms_at_once(transaction, True)
                moved += len(batch)
        finally:
            if in_bulk and moved:
                self._wipe_old_terms()

    def _wipe_old_terms(self) -> None:
        """So that whoever erases a text later meets its words under one key only."""
        first = has_more = True
        while has_more:
            time.sleep(GIVE_WAY_SECONDS)
            with self._space.write() as transaction:
                has_more, first = merge_terms(transaction, first=first), False


def _require_quiet(transaction: Transaction, tree_ids: list[str]) -> None:
    for session_id in transaction.column("SELECT session_id FROM turns"):
        tree_id = transaction.value("SELECT tree_id FROM sessions WHERE id = ?", (session_id,))
        if tree_id in tree_ids:
            require_quiet(load_session(transaction, session_id))


def _size(transaction: Transaction, tree_id: str) -> int:
    """Its passages and those of what it brought in, and one for itself."""
    ids = json.dumps([episode.id for episode in episodes_of(transaction, tree_id)])
    passages: int = transaction.value(
        """SELECT count(*) FROM (SELECT value AS id FROM json_each(?1) UNION
               SELECT source_id FROM json_each(?1) CROSS JOIN notes ON owner_id = value)
           CROSS JOIN episodes USING (id) CROSS JOIN passages ON episode_seq = seq""",
        (ids,),
    )
    return passages + 1


def _batches(sizes: dict[str, int]) -> Iterator[list[str]]:
    batch, total = list[str](), 0
    for tree_id, size in sizes.items():
        if batch and total + size > BATCH_PASSAGES:
            yield batch
            batch, total = [], 0
        batch.append(tree_id)
        total += size
    if batch:
        yield batch


def _move(
    transaction: Transaction, tree_ids: list[str], subject_key: int, leaving: Collection[str]
) -> None:
    session_ids, episodes = list[str](), []
    for tree_id in tree_ids:
        left = transaction.value("SELECT subject_key FROM sessions WHERE id = ?", (tree_id,))
        if left in (None, subject_key):
            continue  # another process got there first
        session_ids += transaction.column(
            "UPDATE sessions SET subject_key = ? WHERE tree_id = ? RETURNING id",
            (subject_key, tree_id),
        )
        episodes += move_episodes(transaction, tree_id, left, subject_key)
        changes.record(transaction, "tree", tree_id)
    episode_ids = [episode.id for episode in episodes]
    move_passages(transaction, episode_ids, subject_key)
    move_files(transaction, episode_ids + session_ids, subject_key, leaving)
    move_memories(transaction, episode_ids, subject_key)
    part_and_rejoin(transaction, session_ids)
    for session_id in session_ids:
        # Its digest has new neighbours to be compared with.
        transaction.run(
            "UPDATE digest_vectors SET reflected = 0 WHERE session_id = ?", (session_id,)
        )
        changes.announce(transaction, "subject_changed", session_id)
    jobs.enqueue(transaction, REFLECT_JOB, str(subject_key), delay=IDLE_SECONDS)
    reconsider(transaction)
    changes.record(transaction, "memory")
