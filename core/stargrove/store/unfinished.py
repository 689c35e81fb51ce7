"""Whether a crash may have left something that must be put right before anyone reads."""

from stargrove.store.database import Database
from stargrove.store.folders import Folders


def has_unfinished_work(database: Database, folders: Folders) -> bool:
    """A turn or an erasure, whether or not its process still lives."""
    with database.read() as transaction:
        begun = transaction.value("SELECT 1 FROM turns UNION ALL SELECT 1 FROM erasures LIMIT 1")
    return bool(begun) or folders.erasure_marker.exists()


def has_nodes_at_work(database: Database) -> bool:
    """Whether or not their runner still lives."""
    at_work = "state IN ('running', 'waiting', 'awaiting_approval')"
    with database.read() as transaction:
        return bool(transaction.value(f"SELECT 1 FROM agent_nodes WHERE {at_work} LIMIT 1"))
