"""How much of a conversation the file has already."""

from dataclasses import dataclass, field

from stargrove.archive.erasing.imports import erased_among, was_erased
from stargrove.forest.lineage import NODE_COLUMNS, Node
from stargrove.sources.conversation import Conversation, Said
from stargrove.store.database import Transaction


@dataclass
class Planted:
    """`fresh` are the messages to add, parents first. With no `tree_id`, they make a new tree.

    `nodes` go by the export's keys. `tips` has every session of the tree that is not erased.
    """

    fresh: list[Said]
    tree_id: str | None = None
    subject_key: int | None = None
    nodes: dict[str, Node] = field(default_factory=dict)
    tips: dict[str, str | None] = field(default_factory=dict)


def key_prefix(conversation: Conversation) -> str:
    """The length keeps one conversation's keys from being a prefix of another's."""
    return f"{conversation.source}:{len(conversation.key)}:{conversation.key}:"


def find_planted(
    transaction: Transaction, subject_key: int | None, conversation: Conversation
) -> Planted:
    """A tree that the user has moved out of this subject grows where it is now."""
    if subject_key is None:
        return Planted(conversation.messages)
    prefix = key_prefix(conversation)
    if was_erased(transaction, subject_key, prefix):
        return Planted([])
    span = prefix, prefix[:-1] + ";"
    home = subject_key
    for moved_to in transaction.column(
        """SELECT s.subject_key FROM former_imports f CROSS JOIN sessions s ON s.id = f.tree_id
           WHERE f.subject_key = ? AND idempotency_key >= ? AND idempotency_key < ?""",
        (subject_key, *span),
    ):
        home = moved_to
    rows = transaction.all(
        f"""SELECT idempotency_key, {NODE_COLUMNS} FROM episodes JOIN messages USING (id)
            WHERE subject_key = ? AND idempotency_key >= ? AND idempotency_key < ?""",
        (home, *span),
    )
    nodes = {key.removeprefix(prefix): Node(*node) for key, *node in rows}
    missing = [said for said in conversation.messages if said.key not in nodes]
    erased = erased_among(transaction, home, (prefix + said.key for said in missing))
    fresh = _without(missing, {key.removeprefix(prefix) for key in erased}) if erased else missing
    if not (nodes and fresh):
        return Planted(fresh)
    tree_id = transaction.value(
        "SELECT tree_id FROM sessions WHERE id = ?", (next(iter(nodes.values())).session_id,)
    )
    tips = transaction.all(
        "SELECT id, tip FROM sessions WHERE tree_id = ? AND NOT erased", (tree_id,)
    )
    return Planted(fresh, tree_id, home, nodes, dict(tips))


def _without(messages: list[Said], erased: set[str]) -> list[Said]:
    """What was said later in a branch that the user erased stays out with it."""
    for said in messages:
        if said.parent_key in erased:
            erased.add(said.key)
    return [said for said in messages if said.key not in erased]
