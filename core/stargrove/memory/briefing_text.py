"""An agent's briefing as it got it. Receipts replay this wording, so it must not change."""

from collections.abc import Iterable, Sequence

from stargrove.memory import citations
from stargrove.memory.citations import Reference
from stargrove.memory.notes import NoteReference, source_of
from stargrove.models.exchange import Part
from stargrove.policy.verdicts import Verdict, as_admitted
from stargrove.store.database import Transaction

ORIGIN = "This work comes out of a conversation with the user, “{title}”:\n{text}\n(End of it.)"

# A digest's id, and its session's title's.
Origin = tuple[str, str | None]


def origin_parts(transaction: Transaction, origins: Iterable[Origin]) -> list[Part]:
    parts = []
    for digest_id, title_id in origins:
        title, text = source_of(transaction, NoteReference(0, "star", digest_id, title_id))
        words, also_from = ORIGIN.format(title=title, text=text), (title_id,) if title_id else ()
        parts += [Part("user", words, digest_id, also_from=also_from)] * bool(text)
    return parts


def note_parts(transaction: Transaction, references: Sequence[Reference]) -> list[Part]:
    lines = citations.lines(transaction, references)
    return [Part("user", line, each.id) for line, each in zip(lines, references, strict=True)]


def place_of(number: int) -> str:
    return f"line {number + 1}"


def briefing_text(parts: Sequence[Part], verdicts: Sequence[Verdict]) -> str:
    admitted = (
        as_admitted(part, (v for v in verdicts if v.place == place_of(number)))
        for number, part in enumerate(parts)
    )
    return "\n".join(part.text for part in admitted)
