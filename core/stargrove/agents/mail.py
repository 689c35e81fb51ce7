"""Words to a node, from the user, its parent or a child. They are messages of its session."""

from collections.abc import Iterable
from dataclasses import dataclass

from stargrove.agents.node_rows import note_event
from stargrove.agents.records import BRANCH_PREFIX, USER, Node
from stargrove.errors import UserError
from stargrove.forest import growth
from stargrove.store.database import Transaction

MAX_LETTER_LENGTH = 20_000
# The user is never refused, but a node that keeps writing must not fill another's prompt.
MOST_UNREAD = 20


@dataclass(frozen=True)
class Letter:
    """`id` is its message's. `sender` is a node's name, or None for the user."""

    id: str
    sender: str | None
    text: str


def write_in(transaction: Transaction, node_id: str, text: str, author: Node | None) -> str:
    """Add a message to a node's session. What a model wrote never gets the user's role."""
    tip = transaction.value("SELECT tip FROM sessions WHERE id = ?", (node_id,))
    if author is None:
        return growth.append_message(transaction, node_id, tip, "user", text)
    message_id = growth.append_message(
        transaction, node_id, tip, "assistant", text, model=author.branch
    )
    transaction.run("UPDATE messages SET ending = 'complete' WHERE id = ?", (message_id,))
    return message_id


def post(transaction: Transaction, to: Node, text: str, sender: Node | None = None) -> str:
    """It is read at the start of the node's next step, in this run or a later one."""
    if not text.strip():
        raise UserError("The message is empty; write something first.")
    if len(text) > MAX_LETTER_LENGTH:
        raise UserError(
            "A message to an agent holds at most {limit} characters; shorten it.",
            limit=f"{MAX_LETTER_LENGTH:,}",
        )
    if (
        sender
        and sum(each.sender == sender.name for each in unread(transaction, to.id)) >= MOST_UNREAD
    ):
        raise UserError(
            "The agent {name} has not read your last {count} messages; wait until it has.",
            name=to.name,
            count=MOST_UNREAD,
        )
    message_id = write_in(transaction, to.id, text, sender)
    actor = sender.id if sender else USER
    transaction.run("INSERT INTO agent_mail VALUES (?, ?, ?, 0)", (message_id, to.id, actor))
    note_event(transaction, to.id, "told", actor)
    return message_id


def unread(transaction: Transaction, node_id: str) -> list[Letter]:
    """Oldest first."""
    rows = transaction.all(
        """SELECT e.id, sender, m.model, text FROM agent_mail
           CROSS JOIN messages m ON m.id = message_id CROSS JOIN episodes e ON e.id = message_id
           WHERE node_id = ? AND NOT is_read AND state = 'sealed' ORDER BY seq""",
        (node_id,),
    )
    return [
        Letter(
            letter_id, None if sender == USER else (branch or "").removeprefix(BRANCH_PREFIX), text
        )
        for letter_id, sender, branch, text in rows
    ]


def mark_read(transaction: Transaction, letter_ids: Iterable[str]) -> None:
    transaction.run_many(
        "UPDATE agent_mail SET is_read = 1 WHERE message_id = ?", ((each,) for each in letter_ids)
    )
