"""Deleting the empty nodes and the erased sessions that nothing hangs on any more."""

from collections.abc import Collection

from stargrove.archive.id_sets import IDS, NAMED_IDS, listed, named
from stargrove.store import changes
from stargrove.store.database import Transaction


def drop_nodes(transaction: Transaction, message_ids: Collection[str]) -> None:
    """Those that lead to another message, or to where a session forks or ends, stay."""
    going = transaction.column(
        f"""WITH RECURSIVE given(id) AS MATERIALIZED {IDS},
            needed(id) AS (
                SELECT m.id FROM given CROSS JOIN messages m USING (id)
                WHERE EXISTS (SELECT 1 FROM messages child
                              WHERE child.parent_id = m.id AND +child.id NOT IN given)
                   OR EXISTS (SELECT 1 FROM sessions WHERE fork_point = m.id)
                   OR EXISTS (SELECT 1 FROM sessions s WHERE tip = m.id AND s.id != m.session_id)
                UNION SELECT parent_id FROM needed CROSS JOIN messages USING (id)
                WHERE +parent_id IN given)
            SELECT id FROM given CROSS JOIN messages USING (id) EXCEPT SELECT id FROM needed""",
        listed(message_ids),
    )
    _wind_back_tips(transaction, set(going))
    forget_undo(transaction, going)
    transaction.run(
        f"""UPDATE insights SET message_id = NULL WHERE message_id IN {NAMED_IDS};
            UPDATE digests SET tip = NULL WHERE tip IN {NAMED_IDS} AND session_id IN (
                SELECT session_id FROM messages WHERE id IN {NAMED_IDS});
            DELETE FROM left_out WHERE message_id IN {NAMED_IDS};
            DELETE FROM summaries WHERE message_id IN {NAMED_IDS};
            DELETE FROM turns WHERE answer_id IN {NAMED_IDS};
            DELETE FROM messages WHERE id IN {NAMED_IDS};
            DELETE FROM episodes WHERE id IN {NAMED_IDS}""",
        named(going),
    )


def drop_sessions(transaction: Transaction, tree_ids: Collection[str]) -> None:
    """Of these trees' emptied sessions. A fork goes to its nearest ancestor that was not erased."""
    emptied = transaction.column(
        f"""SELECT id FROM sessions WHERE tree_id IN {IDS} AND erased
            AND id NOT IN (SELECT session_id FROM unerased)""",
        listed(tree_ids),
    )
    sessions = listed(emptied)
    drop_nodes(
        transaction,
        transaction.column(f"SELECT id FROM messages WHERE session_id IN {IDS}", sessions),
    )
    transaction.run_many(
        """UPDATE sessions SET parent_id = (SELECT parent_id FROM sessions WHERE id = ?1)
           WHERE parent_id = ?1 AND tree_id != ?1""",
        ((each,) for each in emptied),
    )
    bare = f"id IN {IDS} AND NOT EXISTS (SELECT 1 FROM messages WHERE session_id = sessions.id)"
    transaction.run(f"DELETE FROM sessions WHERE {bare} AND id != tree_id", sessions)
    transaction.run(
        f"""DELETE FROM sessions WHERE {bare} AND NOT EXISTS (
                SELECT 1 FROM sessions other
                WHERE other.tree_id = sessions.id AND other.id != sessions.id)""",
        sessions,
    )


def forget_undo(transaction: Transaction, ids: Collection[str]) -> None:
    """The steps that name any of them."""
    if ids:
        transaction.run(
            f"""DELETE FROM undo_steps
                WHERE EXISTS (SELECT 1 FROM json_tree(cells) WHERE +atom IN {IDS})""",
            listed(ids),
        )


def _wind_back_tips(transaction: Transaction, going: set[str]) -> None:
    for session_id, tip in transaction.all(
        f"SELECT id, tip FROM sessions WHERE tip IN {IDS}", listed(going)
    ):
        while tip in going:
            tip = transaction.value("SELECT parent_id FROM messages WHERE id = ?", (tip,))
        transaction.run("UPDATE sessions SET tip = ? WHERE id = ?", (tip, session_id))
        changes.record(transaction, "session", session_id)
