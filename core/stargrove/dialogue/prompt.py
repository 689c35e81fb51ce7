"""What a session shows its model: its slots, its own path, and what the user brought in."""

from dataclasses import dataclass
from itertools import takewhile

from stargrove.dialogue.abridging import cautious_tokens, central_spans, fair_share
from stargrove.dialogue.summaries import Summary, summary_for
from stargrove.forest.lineage import load_node
from stargrove.forest.records import Message, Session, left_out_of, load_path
from stargrove.memory.notes import NoteReference, render_insights, render_notes, source_of
from stargrove.models.exchange import Part, Prompt
from stargrove.store.database import Transaction

PAGE = 200
# More characters than any tokenizer fits in a token, on average.
CHARACTERS_PER_TOKEN = 8
LARGEST_CONTEXT = 1_000_000
# Insights and results get a byte for each token of a context, which is about a third of it.
UNKNOWN_CONTEXT_BYTES = 60_000
# Shares of a context: for all that one message brings in, and for the summary of what is longer.
BROUGHT_SHARE, SUMMARY_SHARE = 0.4, 0.16
MOST_SUMMARY_TOKENS = 4000


@dataclass(frozen=True)
class Composition:
    """A prompt, with what its notes refer to."""

    prompt: Prompt
    notes: list[NoteReference]
    summary: Summary | None


def compose(
    transaction: Transaction, session: Session, last_id: str | None, context_length: int | None
) -> Composition:
    """The path up to `last_id`, reading no further back than the context could hold."""
    summary = summary_for(transaction, session, last_id, context_length)
    start = summary.length if summary else 0
    path = _latest(transaction, last_id, start, context_length or LARGEST_CONTEXT)
    fork_points = set(
        transaction.column("SELECT fork_point FROM sessions WHERE tree_id = ?", (session.tree_id,))
    )
    left_out = set(left_out_of(transaction, session.id))
    shown = [message for message in path if message.id not in left_out]
    room = context_length or UNKNOWN_CONTEXT_BYTES
    opened_by, instructions = transaction.all(
        """SELECT opened_by, instructions FROM sessions s JOIN subjects ON key = subject_key
           WHERE s.id = ?""",
        (session.id,),
    )[0]
    system = "\n\n".join(filter(str.strip, (instructions, session.system_prompt)))
    notes = [
        *_notes_of(transaction, opened_by, 0, room, lasting=True),
        *([NoteReference(0, "summary", summary.id, lasting=True)] if summary else []),
        *_scopes(transaction, session, path, start),
        *(
            note
            for m in shown
            if m.role == "user"
            for note in _notes_of(transaction, m.id, m.depth, room)
        ),
    ]
    prompt = Prompt(
        Part("system", system, session.id),
        tuple(Part(m.role, m.text, m.id, m.id in fork_points) for m in path),
        path[0].depth if path else start,
        notes=tuple(render_notes(transaction, notes)),
        insights=render_insights(transaction, _insights(transaction, path)),
    )
    return Composition(prompt.without([m.id for m in path if m.id in left_out]), notes, summary)


def _latest(
    transaction: Transaction, last_id: str | None, start: int, context_length: int
) -> list[Message]:
    room = context_length * CHARACTERS_PER_TOKEN
    # One huge message may be omitted later, so it cannot use up all the room.
    dearest = room // 2
    newest_first: list[Message] = []
    while last_id is not None and room > 0:
        depth = load_node(transaction, last_id).depth
        if depth < start:
            break
        for message in reversed(load_path(transaction, last_id, max(depth - PAGE, start))):
            newest_first.append(message)
            last_id = message.parent_id
            room -= min(len(message.text), dearest) + CHARACTERS_PER_TOKEN
            if room <= 0:
                break
    return newest_first[::-1]


def _notes_of(
    transaction: Transaction, owner_id: str | None, depth: int, room: int, *, lasting: bool = False
) -> list[NoteReference]:
    rows = transaction.all(
        "SELECT kind, source_id, title_id FROM notes WHERE owner_id = ? ORDER BY number",
        (owner_id,),
    )
    if not rows:
        return []
    notes = [NoteReference(depth, kind, source, title, lasting) for kind, source, title in rows]
    texts = [source_of(transaction, note)[1] for note in notes]
    needs = list(map(cautious_tokens, texts))
    share = fair_share(needs, round(room * BROUGHT_SHARE))

    def abridged(note: NoteReference, text: str) -> NoteReference:
        # An episode leaves the rest of its share to the passages that match each question.
        most = min(round(share * SUMMARY_SHARE / BROUGHT_SHARE), MOST_SUMMARY_TOKENS)
        return note._replace(spans=central_spans(text, most if note.kind == "episode" else share))

    return [
        note if need <= share else abridged(note, text)
        for note, text, need in zip(notes, texts, needs, strict=True)
    ]


def _scopes(
    transaction: Transaction, session: Session, path: list[Message], start: int
) -> list[NoteReference]:
    """Each stands before its session's first question, so that a fork shares all before it."""
    begins: dict[str, int] = {}
    for message in path:
        begins.setdefault(message.session_id, message.depth - (message.role != "user"))
    if path:
        # With no message of its own yet, the question is an inherited one or is still to come.
        begins.setdefault(session.id, path[-1].depth + (path[-1].role != "user"))
    begins.setdefault(session.id, start)
    scope_of = "SELECT scope_id FROM sessions WHERE id = ?"
    return [
        NoteReference(max(depth, 0), "scope", scope_id, lasting=owner == session.id)
        for owner, depth in begins.items()
        if (scope_id := transaction.value(scope_of, (owner,)))
    ]


def _insights(transaction: Transaction, path: list[Message]) -> list[str]:
    """A question that got no words back goes as one message with the next, insights and all."""
    unanswered = list(takewhile(lambda m: m.role == "user" or not m.text.strip(), reversed(path)))
    return [
        insight_id
        for message in reversed(unanswered)
        for insight_id in transaction.column(
            """SELECT id FROM insights CROSS JOIN episodes USING (id)
               WHERE message_id = ? ORDER BY seq""",
            (message.id,),
        )
    ]
