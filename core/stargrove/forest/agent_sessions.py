"""What may not be done to a session while it is a live agent node."""

from stargrove.errors import SessionBusy
from stargrove.store.database import Transaction


def require_no_live_agent(transaction: Transaction, session_id: str) -> None:
    """Before it leaves the map, where it would go on working and spending unseen."""
    if _is_live(transaction, session_id):
        raise SessionBusy("That agent has not ended; stop it or kill it first.")


def require_own_path(transaction: Transaction, session_id: str) -> None:
    """A live node adds its reports at the tip, and would not read what is said there."""
    if _is_live(transaction, session_id):
        raise SessionBusy(
            "An agent is at work in this session; tell the agent, or fork the session to talk "
            "about it."
        )


def _is_live(transaction: Transaction, session_id: str) -> bool:
    return bool(
        transaction.value(
            """SELECT 1 FROM agent_nodes WHERE id = ?
               AND state IN ('running', 'waiting', 'awaiting_approval', 'paused')""",
            (session_id,),
        )
    )
