"""What a prompt holds beside messages and recall, as references and as text.

Receipts replay this wording. To change it, add a second one and record which was used.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from stargrove.forest.kept import kept_text
from stargrove.forest.records import moment
from stargrove.models.exchange import Note, Part
from stargrove.store.database import Transaction

NoteKind = Literal["scope", "summary", "star", "episode", "skill"]

WORDING: dict[NoteKind, str] = {
    "scope": "(From here on, this conversation is about: {text})",
    "summary": "Summary of our conversation so far:\n{text}\n(End of summary.)",
    "star": "From another conversation of mine, “{label}”:\n{text}\n(End of that conversation.)",
    "episode": "For reference ({label}):\n{text}\n(End of reference.)",
    "skill": "Follow these instructions:\n{text}\n(End of instructions.)",
}
INSIGHT = "A note that arrived for this conversation:\n{text}\n(End of note.)"
CUT_SHORT = " […]"


class NoteReference(NamedTuple):
    """A star is one of its digests, and a scope or a skill is a kept text.

    Only the first `most_bytes` are shown.
    """

    depth: int
    kind: NoteKind
    id: str
    title_id: str | None = None
    lasting: bool = False
    most_bytes: int | None = None


def source_of(transaction: Transaction, reference: NoteReference) -> tuple[str, str]:
    """Its label and its whole text."""
    source = (reference.id,)
    match reference.kind:
        case "summary":
            return "", transaction.value("SELECT text FROM summaries WHERE id = ?", source) or ""
        case "star":
            title = transaction.value("SELECT text FROM titles WHERE id = ?", (reference.title_id,))
            text = transaction.value("SELECT text FROM digests WHERE id = ?", source)
            return title or "", text or ""
        case "episode":
            said_by, at, text = transaction.all(
                """SELECT coalesce(role, type), occurred_at, text
                   FROM episodes LEFT JOIN messages USING (id) WHERE id = ?""",
                source,
            )[0]
            return f"{said_by}, {moment(at).date()}", text
    return "", kept_text(transaction, reference.id)


def as_note(reference: NoteReference, label: str, text: str) -> Note:
    shown = text.encode()[: reference.most_bytes].decode(errors="ignore")
    words = WORDING[reference.kind].format(label=label, text=shown + CUT_SHORT * (shown != text))
    return Note(
        reference.depth, Part("user", words, reference.id), reference.lasting, shown == text
    )


def render_notes(transaction: Transaction, references: Iterable[NoteReference]) -> list[Note]:
    return [as_note(each, *source_of(transaction, each)) for each in references]


def render_insights(transaction: Transaction, insight_ids: Iterable[str]) -> tuple[Part, ...]:
    text_of = "SELECT text FROM episodes WHERE id = ?"
    return tuple(
        Part("user", INSIGHT.format(text=transaction.value(text_of, (each,))), each)
        for each in insight_ids
    )
