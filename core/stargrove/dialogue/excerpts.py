"""The passages that match a question, from what was brought in but is not in the prompt whole."""

from stargrove.dialogue.abridging import GAP_TOKENS, cautious_tokens
from stargrove.forest.lineage import leads_to, load_node
from stargrove.forest.records import left_out_of
from stargrove.memory.notes import NoteReference
from stargrove.memory.passages import LONGEST_PASSAGE, Passage, Shelf, Span, key_range
from stargrove.memory.recall import CLOSE_DOCUMENT
from stargrove.memory.retrieval import Finder, Query, Retriever, Scores
from stargrove.memory.visibility import Standpoint
from stargrove.store.database import Transaction

MOST_SOURCES = 24
# Reciprocal rank fusion's constant. A low one trusts the head of either list.
RANK_OFFSET = 5


def partly_shown(transaction: Transaction, here: Standpoint) -> dict[str, bool]:
    """The episodes brought in on this path, newest first, and whether its question brought each."""
    left_out = set(left_out_of(transaction, here.session.id))
    sources: dict[str, bool] = {}
    for source_id, owner_id in transaction.all(
        """SELECT source_id, owner_id FROM notes CROSS JOIN messages m ON m.id = owner_id
           CROSS JOIN sessions s ON s.id = m.session_id CROSS JOIN episodes e ON e.id = source_id
           WHERE kind = 'episode' AND tree_id = ? AND e.type != 'image'
           AND (owner_id = ? OR source_id NOT IN muted) ORDER BY depth DESC, number""",
        (here.session.tree_id, here.message_id),
    ):
        if (
            len(sources) < MOST_SOURCES
            and source_id not in here.also_shown
            and left_out.isdisjoint((owner_id, source_id))
            and leads_to(transaction, load_node(transaction, owner_id), here.message_id)
        ):
            sources.setdefault(source_id, owner_id == here.message_id)
    return sources


def choose_excerpts(
    transaction: Transaction,
    retriever: Retriever,
    query: Query,
    sources: dict[str, bool],
    budget: int,
) -> list[NoteReference]:
    """The question is surely about what it brought. An older source must match it closely."""
    finder = Finder(transaction, retriever, query, lambda _: True)
    count = 2 * (budget * 3 // LONGEST_PASSAGE + 1)
    keyword: Scores = {}
    meaning: Scores = {}
    for source_id, is_new in sources.items():
        shelf, keys = _passages_of(transaction, source_id)
        if not keys:
            continue
        keyword |= finder.by_keyword((keys[0], keys[-1]), count, keys)
        near = finder.by_meaning(shelf, count, keys)
        meaning |= {key: c for key, c in near.items() if is_new or c >= CLOSE_DOCUMENT}
    fused: Scores = {}
    for scores in (keyword, meaning):
        for place, key in enumerate(sorted(scores, key=lambda key: (-scores[key], key))):
            fused[key] = fused.get(key, 0) + 1 / (RANK_OFFSET + place)
    ranked = sorted(fused, key=lambda key: -fused[key])
    spans = _within(budget, [finder.passages[key] for key in ranked], query)
    return [
        NoteReference(0, "episode", each, spans=sorted(spans[each]))
        for each in sources
        if each in spans
    ]


def _passages_of(transaction: Transaction, episode_id: str) -> tuple[Span, list[int]]:
    seq, subject_key = transaction.all(
        "SELECT seq, subject_key FROM episodes WHERE id = ?", (episode_id,)
    )[0]
    shelf = key_range(subject_key, Shelf.EPISODES)
    return shelf, transaction.column(
        "SELECT key FROM passages WHERE episode_seq = ? AND +key BETWEEN ? AND ? ORDER BY key",
        (seq, *shelf),
    )


def _within(budget: int, ranked: list[Passage], query: Query) -> dict[str, list[Span]]:
    spans: dict[str, list[Span]] = {}
    for passage in ranked:
        cost = cautious_tokens(passage.text) + GAP_TOKENS
        if cost <= budget:
            spans.setdefault(passage.id, []).append((passage.start, passage.length))
            budget -= cost
        elif not spans:
            return {passage.id: [_around_a_match(passage, passage.length * budget // cost, query)]}
    return spans


def _around_a_match(passage: Passage, length: int, query: Query) -> Span:
    """For a context so small that the best passage alone is too long."""
    words, text = [term.strip('"*') for term in query.terms], passage.text.lower()
    starts = range(0, passage.length - length // 2, max(length // 4, 1))
    best = max(starts, key=lambda at: sum(word in text[at : at + length] for word in words))
    return passage.start + best, length
