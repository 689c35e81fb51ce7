"""Taking episodes and sessions out of the file, with their index and all that was derived.

Each call works inside the caller's transaction, and returns counts by the names of `Erased`. It
holds its ids in memory, so give it about a thousand messages at a time. Old bytes may stay in the
keyword index, the log, caches and backups: only `grove.erasure` scrubs those.
"""

from collections import Counter
from collections.abc import Collection

from stargrove.archive.id_sets import IDS, NAMED_IDS, listed, named
from stargrove.archive.moving.passages import remove_passages
from stargrove.archive.removing.agents import remove_nodes
from stargrove.archive.removing.dependants import Dependants, dependants_of
from stargrove.archive.removing.derivations import remove_derivations
from stargrove.archive.removing.empty_nodes import drop_nodes, drop_sessions, forget_undo
from stargrove.archive.removing.memories import remove_memories
from stargrove.store import changes
from stargrove.store.database import Transaction


def remove_episodes(
    transaction: Transaction, ids: Collection[str], *, keep_nodes: bool = False
) -> Counter[str]:
    """A message that something hangs on leaves an empty node, and with `keep_nodes` any does.

    An empty node keeps its idempotency key. A session whose tip goes ends at the message before.
    """
    going = dependants_of(transaction, ids)
    counts = _remove(transaction, going)
    for message_id, session_id in transaction.all(
        f"""SELECT m.id, s.id FROM messages m CROSS JOIN sessions s ON s.id = session_id
            WHERE m.id IN {IDS} AND NOT erased""",
        listed(ids),
    ):
        changes.record(transaction, "message", message_id)
        going.sessions.add(session_id)
    for session_id in going.sessions:
        changes.record(transaction, "session", session_id)
    if not keep_nodes:
        drop_nodes(transaction, going.episodes)
    return counts


def remove_sessions(transaction: Transaction, ids: Collection[str]) -> Counter[str]:
    """Their forks stay, and inherit empty nodes in place of what these sessions said."""
    sessions = hide_sessions(transaction, ids)
    counts = _remove(transaction, dependants_of(transaction, (), ids))
    transaction.run(
        f"""UPDATE splits SET child_id = NULL, state = 'dismissed', title = '', scope = '',
                              prompt = iif(prompt IS NULL, NULL, '') WHERE child_id IN {NAMED_IDS};
            DELETE FROM system_prompts WHERE session_id IN {NAMED_IDS};
            DELETE FROM digest_vectors WHERE session_id IN {NAMED_IDS};
            DELETE FROM left_out WHERE session_id IN {NAMED_IDS};
            DELETE FROM turns WHERE session_id IN {NAMED_IDS};
            DELETE FROM unerased WHERE session_id IN {NAMED_IDS}""",
        named(ids),
    )
    trees = f"SELECT DISTINCT tree_id FROM sessions WHERE id IN {IDS}"
    drop_sessions(transaction, transaction.column(trees, listed(ids)))
    return counts + Counter(sessions=sessions)


def hide_sessions(transaction: Transaction, ids: Collection[str]) -> int:
    """No call finds them from now on. Returns how many were not hidden before."""
    remove_nodes(transaction, ids)
    rows = transaction.all(
        f"""UPDATE sessions SET erased = 1, status = 'withdrawn', tip = NULL, fork_point = NULL,
                pinned = 0, settings = '{{}}', system_prompt = '', draft = '', scope_id = NULL,
                tools = NULL, skills = NULL
            WHERE id IN {IDS} AND NOT erased RETURNING id, tree_id""",
        listed(ids),
    )
    relations = transaction.column(
        f"""DELETE FROM undigested WHERE session_id IN {NAMED_IDS};
            DELETE FROM parted_relations WHERE from_id IN {NAMED_IDS} OR to_id IN {NAMED_IDS}
            RETURNING id;
            DELETE FROM relations WHERE from_id IN {NAMED_IDS} OR to_id IN {NAMED_IDS}
            RETURNING id""",
        named(ids),
    )
    forget_undo(transaction, [*ids, *relations])
    for session_id, _ in rows:
        changes.record(transaction, "session", session_id)
    for tree_id in {tree_id for _, tree_id in rows}:
        changes.record(transaction, "tree", tree_id)
    if relations:
        changes.record(transaction, "relation")
    return len(rows)


def _remove(transaction: Transaction, going: Dependants) -> Counter[str]:
    counts = going.counts(transaction)
    remove_nodes(transaction, (), going.episodes)
    remove_memories(transaction, going.memories)
    remove_passages(transaction, going.episodes)
    inboxes = transaction.all(
        f"DELETE FROM insights WHERE id IN {IDS} RETURNING id, session_id", listed(going.episodes)
    )
    forget_undo(transaction, [insight_id for insight_id, _ in inboxes])
    for session_id in {session_id for _, session_id in inboxes}:
        changes.record(transaction, "session", session_id)
    seqs = f"(SELECT seq FROM episodes WHERE id IN {NAMED_IDS})"
    transaction.run(
        f"""DELETE FROM unindexed WHERE episode_seq IN {seqs};
            DELETE FROM uncompiled WHERE episode_seq IN {seqs};
            DELETE FROM muted WHERE episode_id IN {NAMED_IDS};
            DELETE FROM bookmarks WHERE message_id IN {NAMED_IDS};
            DELETE FROM tool_calls WHERE message_id IN {NAMED_IDS};
            DELETE FROM attachments WHERE id IN {NAMED_IDS};
            DELETE FROM derived_from
            WHERE derived_kind IN ('insight', 'letter') AND derived_id IN {NAMED_IDS};
            UPDATE former_keys SET husk_id = NULL WHERE husk_id IN {NAMED_IDS};
            DELETE FROM episodes WHERE id IN {NAMED_IDS} AND id NOT IN (SELECT id FROM messages);
            UPDATE messages SET reasoning = '', receipt_id = NULL WHERE id IN {NAMED_IDS};
            UPDATE episodes SET state = 'erased', text = '', payload = NULL, metadata = NULL,
                                provenance = NULL, thread = NULL WHERE id IN {NAMED_IDS}""",
        named(going.episodes),
    )
    remove_derivations(transaction, going)
    transaction.run(
        f"UPDATE sessions SET draft_brings = '[]' WHERE id IN {IDS}", listed(going.sessions)
    )
    changes.record(transaction, "memory")
    return counts
