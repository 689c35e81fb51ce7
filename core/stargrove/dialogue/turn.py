"""A running turn's lease on its session."""

from collections.abc import Callable

from stargrove.memory.passages import index_new_episodes
from stargrove.models.exchange import Ending
from stargrove.store import changes
from stargrove.store.database import Database, Transaction
from stargrove.store.leases import Holder


def take_lease(transaction: Transaction, session_id: str, holder: Holder) -> None:
    transaction.run("INSERT INTO turns (session_id, holder) VALUES (?, ?)", (session_id, holder.id))
    changes.announce(transaction, "turn_started", session_id)


def end_turn(transaction: Transaction, session_id: str, ending: Ending) -> None:
    """Seal whatever was written, and free the session."""
    answer_id = transaction.value(
        "DELETE FROM turns WHERE session_id = ? RETURNING answer_id", (session_id,)
    )
    if answer_id is not None:
        transaction.run(
            """UPDATE episodes SET state = 'sealed' WHERE id = :id;
               UPDATE messages SET ending = :ending WHERE id = :id""",
            {"id": answer_id, "ending": ending},
        )
        changes.record(transaction, "message", answer_id)
        index_new_episodes(transaction)
    waiting_forks = transaction.column("SELECT id FROM sessions WHERE tip = ?", (answer_id,))
    for freed_id in set(waiting_forks) - {session_id}:
        changes.record(transaction, "session", freed_id)
    changes.announce(transaction, f"turn_{ending}", session_id)


def recover_turns(database: Database, holder: Holder, is_ours: Callable[[str], bool]) -> bool:
    """End the turns that nobody is running. Returns whether any turn is still running.

    A lease of our own is left behind when the disk was too full to end it.
    """
    with database.read() as transaction:
        leases = transaction.all(
            """SELECT session_id, holder, space FROM turns JOIN sessions ON sessions.id = session_id
               JOIN subjects ON subjects.key = subject_key"""
        )

    def is_running(session_id: str, holder_id: str) -> bool:
        return is_ours(session_id) if holder_id == holder.id else holder.is_alive(holder_id)

    abandoned = [(session, space) for session, by, space in leases if not is_running(session, by)]
    for session_id, space in abandoned:
        with database.write(space) as transaction:
            # A new turn may have begun since the first look.
            by = transaction.value("SELECT holder FROM turns WHERE session_id = ?", (session_id,))
            if by is not None and not is_running(session_id, by):
                end_turn(transaction, session_id, "interrupted")
    return len(leases) > len(abandoned)
