"""When a path has grown too long for its prompt, and how much of it to summarise."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

from stargrove.dialogue.answerers import Answerer
from stargrove.dialogue.prompt import Composition
from stargrove.dialogue.summaries import parts_of
from stargrove.forest.records import Session, load_path
from stargrove.memory.tokens import Counter
from stargrove.models.exchange import Part
from stargrove.models.fitting import estimate_prompt
from stargrove.store.database import Transaction

# The share of its room that a prompt may take. The rest is for recall.
AT_NEED = 0.85
# Shares of what is then free for messages. Going from AHEAD down to KEPT is one step, after which
# the prompt's beginning stays the same for many turns.
AHEAD, KEPT, LAST_EXCHANGE, SUMMARY = 0.8, 0.3, 0.8, 0.18
FEWEST_SUMMARY_TOKENS, MOST_SUMMARY_TOKENS = 24, 1200
TEMPLATE_TOKENS = 6  # around each message
# Real tokens are at most about this many times the estimate.
WORST_ESTIMATE = 2


@dataclass(frozen=True)
class Step:
    """`parts` are the messages after any `earlier` summary, down to `message_id`."""

    earlier: str
    parts: list[Part]
    sources: list[str]
    message_id: str
    from_depth: int
    most_tokens: int


def next_step(
    transaction: Transaction,
    session: Session,
    composed: Composition,
    answerer: Answerer,
    counter: Callable[[], Counter],
    ahead: bool,
) -> Step | None:
    """A tokenizer takes time to load, so `counter` is called only for a prompt near the limit."""
    prompt, summary, room = composed.prompt, composed.summary, answerer.room
    if room is None or not prompt.history:
        return None
    start, share = summary.length if summary else 0, AHEAD if ahead else 1
    if (
        prompt.left_out == start
        and _at_most(transaction, composed, answerer) <= room * AT_NEED * share
    ):
        return None
    count = counter()
    fixed = [prompt.system.text, json.dumps(prompt.tool_schemas(), ensure_ascii=False)]
    fixed += [part.text for part in prompt.insights]
    fixed += [
        n.part.text
        for n in prompt.notes
        if n.lasting and n.part.source_id != (summary and summary.id)
    ]
    free = room * AT_NEED - count("\n".join(fixed))
    kept = _kept_from(composed, count, room, free, share)
    if kept is None or kept <= start:
        return None
    path = load_path(transaction, prompt.history[-1].source_id, start)[: kept - start]
    parts = parts_of(transaction, session.id, path)
    return Step(
        summary.text if summary else "",
        parts,
        [part.source_id for part in parts] + ([summary.id] if summary else []),
        path[-1].id,
        prompt.left_out + len(prompt.history) - 1,
        min(max(round(free * SUMMARY), FEWEST_SUMMARY_TOKENS), MOST_SUMMARY_TOKENS),
    )


def _at_most(transaction: Transaction, composed: Composition, answerer: Answerer) -> int:
    """A bound that needs no tokenizer: the last answer's counts, and an estimate of the rest."""
    prompt = composed.prompt
    bound = estimate_prompt(prompt) * WORST_ESTIMATE
    for place in range(len(prompt.history))[:-3:-1]:
        counted = transaction.value(
            """SELECT prompt_tokens + answer_tokens FROM messages
               WHERE id = ? AND model = ? AND summarised = ? AND left_out = 0""",
            (prompt.history[place].source_id, answerer.name, prompt.left_out),
        )
        if counted is not None and answerer.file:
            rest = replace(prompt.without_first(place + 1), tools=())
            return min(bound, int(counted) + estimate_prompt(rest) * WORST_ESTIMATE)
    return bound


def _kept_from(
    composed: Composition, count: Counter, room: int, free: float, share: float
) -> int | None:
    """The depth of the first message to keep whole, or None if all of them can stay."""
    prompt, summary, brought = composed.prompt, composed.summary, defaultdict[int, int](int)
    for note in prompt.notes:
        brought[note.depth] += 0 if note.lasting else count(note.part.text)
    allowed = free * share - (count(summary.text) if summary else 0)
    end = prompt.left_out + len(prompt.history)
    kept = asked_at = end - (prompt.history[-1].role == "user")
    recent = 0
    for depth, part in zip(range(end)[::-1], reversed(prompt.history), strict=False):
        tokens = count(part.text) + TEMPLATE_TOKENS + brought[depth]
        if tokens > room and part.role == "user":
            if depth == end - 1:
                return None  # it will be refused, and should cost the others nothing
            continue
        recent += tokens
        # "Make that shorter" needs the last answer whole, however long it is.
        most = LAST_EXCHANGE if kept == asked_at else KEPT
        if part.role == "user" and recent <= free * most:
            kept = depth
        if recent > allowed:
            return kept
    return None if prompt.left_out == (summary.length if summary else 0) else kept
