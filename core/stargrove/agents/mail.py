"""Words to a node, from the user, its parent or a child. They are messages of its session."""

from collections.abc import Iterable
from dataclasses import dataclass

from stargrove.agents.node_messages import write_message
from stargrove.agents.node_rows import note_event
from stargrove.agents.records import BRANCH_PREFIX, USER, Node
from stargrove.dialogue.sentences import is_chinese
from stargrove.errors import UserError
from stargrove.models.exchange import Part
from stargrove.store.database import Transaction

MAX_LETTER_LENGTH = 20_000
# The user is never refused, but a node that keeps writing must not fill another's prompt.
MOST_UNREAD = 20
# The first line of a node's letter, or a reader of the session would take it for the addressee's.
# It holds no name, since a name is erased with its node's goal.
FROM_PARENT = ("From the parent agent:", "来自父智能体：")
FROM_CHILD = ("From a child agent:", "来自子智能体：")


@dataclass(frozen=True)
class Letter:
    """`id` is its message's. `sender` is a node's name, or None for the user."""

    id: str
    sender: str | None
    text: str

    def as_part(self) -> Part:
        if self.sender is None:
            return Part("user", f"A message from the user:\n{self.text}", self.id)
        words = self.text.partition("\n")[2]
        return Part(
            "user", f"A message from the agent {self.sender}, not the user:\n{words}", self.id
        )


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
    if sender:
        heading = FROM_PARENT if sender.id == to.parent_id else FROM_CHILD
        text = f"{heading[is_chinese(to.assignment.goal)]}\n{text}"
    message_id = write_message(transaction, to.id, text, author_id=sender.id if sender else None)
    actor = sender.id if sender else USER
    transaction.run("INSERT INTO agent_mail VALUES (?, ?, ?, 0)", (message_id, to.id, actor))
    note_event(transaction, to.id, "told", actor)
    return message_id


def unread(transaction: Transaction, node_id: str) -> list[Letter]:
    """Oldest first."""
    rows = transaction.all(
        """SELECT e.id, sender, coalesce(n.branch, 'another agent'), text FROM agent_mail
           CROSS JOIN episodes e ON e.id = message_id LEFT JOIN agent_nodes n ON n.id = sender
           WHERE node_id = ? AND NOT is_read AND e.state = 'sealed' ORDER BY seq""",
        (node_id,),
    )
    return [
        Letter(letter_id, None if sender == USER else branch.removeprefix(BRANCH_PREFIX), text)
        for letter_id, sender, branch, text in rows
    ]


def mark_read(transaction: Transaction, letter_ids: Iterable[str]) -> None:
    transaction.run_many(
        "UPDATE agent_mail SET is_read = 1 WHERE message_id = ?", ((each,) for each in letter_ids)
    )
