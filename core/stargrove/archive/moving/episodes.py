"""The episodes of a tree that moves, and their idempotency keys."""

import json
from typing import NamedTuple

from stargrove.store.database import Transaction

# The tables whose rows give an episode, by `id`, to the session `session_id`.
OWNERS = ("messages", "insights")


class OwnEpisode(NamedTuple):
    seq: int
    id: str
    type: str
    idempotency_key: str | None


def episodes_of(transaction: Transaction, tree_id: str) -> list[OwnEpisode]:
    """Oldest first."""
    return sorted(
        {
            OwnEpisode(*row)
            for table in OWNERS
            for row in transaction.all(
                f"""SELECT e.seq, e.id, e.type, e.idempotency_key FROM sessions s
                    CROSS JOIN {table} own ON own.session_id = s.id
                    CROSS JOIN episodes e ON e.id = own.id WHERE s.tree_id = ?""",
                (tree_id,),
            )
        }
    )


def move_episodes(
    transaction: Transaction, tree_id: str, left_key: int, subject_key: int
) -> list[OwnEpisode]:
    """Where the subject has the same conversation already, both are kept.

    The newcomer's keys then all step aside, so that a later import continues one tree only. They
    are its own again in a subject where they are free.
    """
    episodes, aside = episodes_of(transaction, tree_id), f"beside:{tree_id}:"
    keys = {e.seq: e.idempotency_key.removeprefix(aside) for e in episodes if e.idempotency_key}
    is_taken = transaction.value(
        """SELECT 1 FROM json_each(?) CROSS JOIN episodes
           ON subject_key = ? AND idempotency_key = value LIMIT 1""",
        (json.dumps(list(keys.values())), subject_key),
    )
    prefix = aside if is_taken else ""
    transaction.run_many(
        """UPDATE episodes SET subject_key = ?2, idempotency_key = ?3 || ?4 WHERE seq = ?1""",
        ((e.seq, subject_key, prefix, keys.get(e.seq)) for e in episodes),
    )
    transaction.run_many(
        "UPDATE uncompiled SET subject_key = ? WHERE episode_seq = ?",
        ((subject_key, episode.seq) for episode in episodes),
    )
    transaction.run(
        """INSERT OR IGNORE INTO erased_imports
           SELECT ?, hash, import_id, tree_id FROM erased_imports WHERE tree_id = ?""",
        (subject_key, tree_id),
    )
    first = next((e for e in episodes if e.type == "message" and e.idempotency_key), None)
    if first is not None:
        key = keys[first.seq]
        transaction.run(
            "DELETE FROM former_imports WHERE subject_key = ? AND idempotency_key = ?",
            (subject_key, key),
        )
        if first.idempotency_key == key:
            transaction.run(
                "INSERT OR REPLACE INTO former_imports VALUES (?, ?, ?)", (left_key, key, tree_id)
            )
    return episodes
