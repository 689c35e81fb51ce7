"""The messages of a node's session, each in its true voice.

Only what the user wrote has the role `user`, which is all that the compilers read. What an agent
wrote keeps the subjects that it had read from, so that a local-only one stays local.
"""

from stargrove.agents.star import describe
from stargrove.dialogue.consolidation import current_digest
from stargrove.dialogue.digest_rows import Digest, digest_of, store_digest
from stargrove.dialogue.gist import gist_of
from stargrove.dialogue.summaries import BY_SENTENCES, parts_of
from stargrove.forest import growth
from stargrove.forest.episodes import require_storable
from stargrove.forest.records import Session, load_path, load_session
from stargrove.memory.passages import index_new_episodes
from stargrove.store.database import Transaction

AGENT, REPORT = "agent", "report"


def write_message(
    transaction: Transaction,
    node_id: str,
    text: str,
    *,
    author_id: str | None = None,
    kind: str = "message",
    model: str | None = None,
) -> str:
    """Add to the node's path. `author_id` is the node that wrote it, or None for the user."""
    require_storable(text)
    tip = load_session(transaction, node_id).tip
    if author_id is None:
        message_id = growth.append_message(transaction, node_id, tip, "user", text)
    else:
        message_id = growth.append_message(
            transaction, node_id, tip, "assistant", text, model=model, sealed=False
        )
        transaction.run(
            """UPDATE episodes SET state = 'sealed', source = :source, type = :type WHERE id = :id;
               UPDATE messages SET ending = 'complete' WHERE id = :id;
               INSERT OR IGNORE INTO answer_subjects SELECT :id, subject_key
               FROM messages CROSS JOIN answer_subjects ON message_id = messages.id
               WHERE session_id = :author""",
            {"id": message_id, "source": AGENT, "type": kind, "author": author_id},
        )
    index_new_episodes(transaction)
    # Its digest is written with each report, so consolidation has nothing to do.
    transaction.run("DELETE FROM undigested WHERE session_id = ?", (node_id,))
    return message_id


def write_goal(
    transaction: Transaction,
    node_id: str,
    goal: str,
    *,
    origin_id: str | None = None,
    author_id: str | None = None,
) -> str:
    """A node's first message, which gives its star a title and brings in the origin's digest."""
    goal_id = write_message(transaction, node_id, goal, author_id=author_id)
    growth.title_after_message(transaction, node_id, goal_id, goal)
    if origin_id and (digest := _digest_now(transaction, load_session(transaction, origin_id))):
        transaction.run(
            "INSERT INTO notes SELECT ?, 0, 'star', ?, title_id FROM sessions WHERE id = ?",
            (goal_id, digest.id, origin_id),
        )
    describe(transaction, node_id)
    return goal_id


def _digest_now(transaction: Transaction, session: Session) -> Digest | None:
    """A fork that has said nothing is what it inherited. Its parent's digest would tell more."""
    if digest := current_digest(transaction, session):
        return digest
    parts = parts_of(transaction, session.id, load_path(transaction, session.tip))
    if not (gist := gist_of(parts)).about:
        return None
    store_digest(transaction, session, gist, BY_SENTENCES, [part.source_id for part in parts])
    stand_in = digest_of(transaction, session.id)
    growth.update_session(transaction, session.id, digest_id=None)
    return stand_in
