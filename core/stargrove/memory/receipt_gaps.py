"""Whether a receipt refers to text that has been erased since."""

import json
from collections.abc import Sequence
from typing import Any

from stargrove.forest.records import load_path
from stargrove.forest.remaining import all_remain
from stargrove.memory import citations
from stargrove.memory.citations import Citation, Reference
from stargrove.memory.notes import NoteReference
from stargrove.store.database import Transaction


def lacks_a_source(
    transaction: Transaction, body: dict[str, Any], sources: Sequence[Citation]
) -> bool:
    if any(source.gone for source in sources):
        return True
    if body["kind"] != "turn":
        return not all_remain(transaction, (each[0] for each in body.get("origins", ())))
    notes = [NoteReference(*each) for each in (*body.get("notes", ()), *body.get("excerpts", ()))]
    answer_id = body["rounds"][0] if body.get("rounds") else None
    named = [
        *(body.get(name) for name in ("question", "system_prompt", "tools", "begun")),
        *(message.id for message in load_path(transaction, body["question"], body["left_out"])),
        *(note.id for note in notes),
        *body.get("insights", ()),
        answer_id,
    ]
    titles = {note.title_id for note in notes} - {None}
    return (
        not all_remain(transaction, filter(None, named))
        or not all(transaction.value("SELECT 1 FROM titles WHERE id = ?", (t,)) for t in titles)
        or any(quote.gone for quote in _quoted_by_tools(transaction, answer_id))
    )


def _quoted_by_tools(transaction: Transaction, answer_id: str | None) -> list[Citation]:
    stored = transaction.column("SELECT quotes FROM tool_calls WHERE message_id = ?", (answer_id,))
    return citations.cite(
        transaction, [Reference(*each) for quotes in stored for each in json.loads(quotes)]
    )
