"""Relations and proposed insights hold within a subject, and are set aside between two."""

import json

from stargrove.store import changes
from stargrove.store.database import Transaction

_MOVED = "(SELECT value FROM json_each(?))"


def part_and_rejoin(transaction: Transaction, session_ids: list[str]) -> None:
    """Call it once the sessions are in their new subject."""
    moved = json.dumps(session_ids)
    _shift_relations(transaction, moved, "relations", "parted_relations", "!=")
    _shift_relations(transaction, moved, "parted_relations", "relations", "=")
    _review_proposals(transaction, moved)


def _shift_relations(
    transaction: Transaction, moved: str, source: str, target: str, subjects_are: str
) -> None:
    rows = transaction.all(
        f"""DELETE FROM {source} WHERE (from_id IN {_MOVED} OR to_id IN {_MOVED})
              AND (SELECT subject_key FROM sessions WHERE id = from_id)
                  {subjects_are} (SELECT subject_key FROM sessions WHERE id = to_id)
            RETURNING id, from_id, to_id, kind, state""",
        (moved, moved),
    )
    transaction.run_many(
        f"INSERT INTO {target} (id, from_id, to_id, kind, state) VALUES (?, ?, ?, ?, ?)", rows
    )
    # Those that went along with both their ends have changed subject too.
    changes.record(transaction, "relation")


def _review_proposals(transaction: Transaction, moved: str) -> None:
    """An insight that the user sent or accepted is its session's, wherever it came from."""
    for insight_id, session_id, state, is_parted in transaction.all(
        f"""SELECT i.id, i.session_id, i.state,
                   EXISTS (SELECT 1 FROM derived_from CROSS JOIN sessions s ON s.id = source_id
                           WHERE derived_kind = 'insight' AND derived_id = i.id
                             AND s.subject_key != own.subject_key)
            FROM (SELECT id FROM insights WHERE session_id IN {_MOVED}
                  UNION SELECT derived_id FROM derived_from
                  WHERE source_id IN {_MOVED} AND +derived_kind = 'insight') touched
            CROSS JOIN insights i ON i.id = touched.id
            CROSS JOIN sessions own ON own.id = i.session_id""",
        (moved, moved),
    ):
        if is_parted and state == "proposed":
            transaction.run("INSERT OR IGNORE INTO parted_insights VALUES (?)", (insight_id,))
            state = "dismissed"
        elif not is_parted and transaction.run(
            "DELETE FROM parted_insights WHERE id = ?", (insight_id,)
        ):
            state = "proposed"
        else:
            continue
        transaction.run("UPDATE insights SET state = ? WHERE id = ?", (state, insight_id))
        changes.record(transaction, "session", session_id)
