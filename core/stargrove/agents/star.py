"""A node's digest, from its goal and its last report. It takes no model."""

from stargrove.dialogue.consolidation import own_messages
from stargrove.dialogue.digest_rows import BY_USER, digest_of, store_digest
from stargrove.dialogue.extensions import Consolidation
from stargrove.dialogue.gist import ABOUT_BYTES, CONCLUDED_BYTES
from stargrove.dialogue.sentences import sentences_of, take
from stargrove.dialogue.summaries import BY_SENTENCES
from stargrove.forest.records import Message, load_session
from stargrove.models.exchange import Part
from stargrove.store.database import Transaction


def describe(transaction: Transaction, node_id: str, *, left_open: str = "") -> None:
    """A digest that the user has edited is left alone."""
    before, session = digest_of(transaction, node_id), load_session(transaction, node_id)
    messages = own_messages(transaction, session)
    if not messages or (before and before.author == BY_USER):
        return
    is_report = "SELECT type = 'report' FROM episodes WHERE id = ?"
    report = next((m for m in messages[::-1] if transaction.value(is_report, (m.id,))), None)
    written = Consolidation(
        _opening(messages[0], ABOUT_BYTES),
        _opening(report, CONCLUDED_BYTES) if report else "",
        left_open,
    )
    sources = [each.id for each in (messages[0], report) if each]
    store_digest(transaction, session, written, BY_SENTENCES, sources)


def _opening(message: Message, most_bytes: int) -> str:
    """A goal and a report both begin with their point."""
    sentences = take(sentences_of([Part(message.role, message.text, message.id)]), most_bytes)
    return " ".join(sentence.text for sentence in sentences)
