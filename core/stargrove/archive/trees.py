"""Moving whole trees to another subject."""

import json
import time
from collections.abc import Iterator, Sequence

from stargrove.archive.moved_episodes import episodes_of, move_episodes
from stargrove.archive.moved_links import part_and_rejoin
from stargrove.archive.moved_memories import move_memories
from stargrove.archive.moved_passages import move_episode_passages
from stargrove.dialogue.digest_rows import IDLE_SECONDS, REFLECT_JOB
from stargrove.forest.records import load_session, require_quiet
from stargrove.forest.spaces import Space, checked_name
from stargrove.forest.subjects import ensure_subject
from stargrove.store import changes, jobs
from stargrove.store.database import Transaction

# One transaction's worth. A turn that needs to write waits for this, or for one larger tree.
BATCH_PASSAGES = 1000
# A writer that is waiting in another process looks again this often.
GIVE_WAY_SECONDS = 0.1


class Trees:
    """`grove.trees`"""

    def __init__(self, space: Space) -> None:
        self._space = space

    def move(self, session_ids: Sequence[str], subject: str) -> None:
        """Any session names its whole tree. To undo it, move them back.

        Many trees go in several transactions, each tree whole. If that is cut short, the same call
        moves the rest.
        """
        if isinstance(session_ids, str):
            raise TypeError("give a list of ids, not one string")
        subject = checked_name(subject)
        with self._space.read() as transaction:
            named = [load_session(transaction, each) for each in session_ids]
            tree_ids = sorted({each.tree_id for each in named if each.subject != subject})
            _require_quiet(transaction, tree_ids)
            batches = list(_batches(transaction, tree_ids))
        for number, batch in enumerate(batches):
            if number:
                time.sleep(GIVE_WAY_SECONDS)
            with self._space.write() as transaction:
                _require_quiet(transaction, batch)
                _move(transaction, batch, ensure_subject(transaction, subject))


def _require_quiet(transaction: Transaction, tree_ids: list[str]) -> None:
    wanted = set(tree_ids)
    for session_id in transaction.column("SELECT session_id FROM turns"):
        if transaction.value("SELECT tree_id FROM sessions WHERE id = ?", (session_id,)) in wanted:
            require_quiet(load_session(transaction, session_id))


def _batches(transaction: Transaction, tree_ids: list[str]) -> Iterator[list[str]]:
    batch, size = list[str](), 0
    for tree_id in tree_ids:
        seqs = [episode.seq for episode in episodes_of(transaction, tree_id)]
        passages = 1 + transaction.value(
            "SELECT count(*) FROM json_each(?) CROSS JOIN passages ON episode_seq = value",
            (json.dumps(seqs),),
        )
        if batch and size + passages > BATCH_PASSAGES:
            yield batch
            batch, size = [], 0
        batch.append(tree_id)
        size += passages
    if batch:
        yield batch


def _move(transaction: Transaction, tree_ids: list[str], subject_key: int) -> None:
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
    move_episode_passages(transaction, [episode.seq for episode in episodes], subject_key)
    move_memories(transaction, [episode.id for episode in episodes], subject_key)
    part_and_rejoin(transaction, session_ids)
    for session_id in session_ids:
        # Its digest has new neighbours to be compared with.
        transaction.run(
            "UPDATE digest_vectors SET reflected = 0 WHERE session_id = ?", (session_id,)
        )
        changes.announce(transaction, "subject_changed", session_id)
    jobs.enqueue(transaction, REFLECT_JOB, str(subject_key), delay=IDLE_SECONDS)
    changes.record(transaction, "memory")
