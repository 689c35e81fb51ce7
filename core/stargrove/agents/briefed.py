"""What each node was told of the store. Its output may repeat that, so erasure follows it."""

import json
from collections.abc import Collection, Iterable

from stargrove.forest.episodes import record_sources
from stargrove.policy.lineage import Lineage
from stargrove.store.database import Transaction

# In `derived_from`, under this prefix and the node's id. Under the id alone, the node itself
# would inherit the labels of all that it was told.
OUTPUT = "output"
PREFIX = f"{OUTPUT}:"


def note_told(transaction: Transaction, node_id: str, source_ids: Iterable[str]) -> None:
    record_sources(transaction, OUTPUT, PREFIX + node_id, source_ids)


def forget_told(transaction: Transaction, node_ids: Iterable[str]) -> None:
    transaction.run_many(
        "DELETE FROM derived_from WHERE derived_kind = ? AND derived_id = ?",
        ((OUTPUT, PREFIX + each) for each in node_ids),
    )


def told_of(transaction: Transaction, source_ids: Collection[str]) -> set[str]:
    """The ids of the nodes that were told any of these."""
    found = transaction.column(
        """SELECT derived_id FROM derived_from WHERE derived_kind = ?
           AND +source_id IN (SELECT value FROM json_each(?))""",
        (OUTPUT, json.dumps(list(source_ids))),
    )
    return {each.removeprefix(PREFIX) for each in found}


def told_of_subject(transaction: Transaction, subject_key: int) -> set[str]:
    sources = transaction.column(
        "SELECT DISTINCT source_id FROM derived_from WHERE derived_kind = ?", (OUTPUT,)
    )
    lineage = Lineage(transaction, sources)
    return told_of(
        transaction, [s for s in sources if subject_key in lineage.origin(s).subject_keys]
    )
