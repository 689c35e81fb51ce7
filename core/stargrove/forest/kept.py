"""Copies of text that may change, such as a system prompt, for receipts to refer to."""

from stargrove.forest.episodes import new_id
from stargrove.store.database import Transaction


def keep_text(transaction: Transaction, session_id: str, text: str) -> str:
    known = transaction.value(
        "SELECT id FROM system_prompts WHERE session_id = ? AND text = ?", (session_id, text)
    )
    return str(
        known
        or transaction.value(
            "INSERT INTO system_prompts VALUES (?, ?, ?) RETURNING id", (new_id(), session_id, text)
        )
    )


def kept_text(transaction: Transaction, text_id: str | None) -> str:
    return transaction.value("SELECT text FROM system_prompts WHERE id = ?", (text_id,)) or ""
