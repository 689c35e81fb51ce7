"""How much of what was brought in a prompt can hold: all of it, or its central sentences."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain

from stargrove.dialogue.sentences import LONGEST_SENTENCE, Sentence, by_centrality
from stargrove.memory.passages import Span
from stargrove.memory.terms import query_terms
from stargrove.models.exchange import Part, estimate_tokens

# Of a long text, this many stretches of this many characters are read, evenly spread.
STRETCHES, STRETCH = 40, 1200
GAP_TOKENS = 3
# A PDF breaks its lines in mid-sentence, so a long line that goes on with a word does not end one.
SENTENCE_END = re.compile(
    r"(?<=[.!?])\s+|(?<=[。！？])|\n(?! {0,12}[a-z\u4e00-\u9fff])|(?<![^\n]{30})\n",
)
DENSE = bytes(code for code in range(33, 127) if not chr(code).isalpha())


def cautious_tokens(text: str) -> int:
    """Many tokenizers spend a token on each digit and sign, which tables and code are full of."""
    raw = text.encode()
    return estimate_tokens(text) + (len(raw) - len(raw.translate(None, DENSE))) * 2 // 3


def fair_share(needs: Sequence[int], room: int) -> int:
    """The most that each may take. What a small one leaves goes to the larger ones."""
    for place, need in enumerate(sorted(needs)):
        if need > (share := room // (len(needs) - place)):
            return share
        room -= need
    return max(needs, default=0)


def central_spans(text: str, most_tokens: int) -> list[Span]:
    """In the text's order. A quarter goes to its opening: a title, an abstract, a table's head."""
    spans = list(_sentence_spans(text))
    sentences = [
        Sentence(place, Part("user", words), frozenset(t.rstrip('s"') for t in query_terms(words)))
        for place, (start, length) in enumerate(spans)
        for words in [text[start : start + length]]
    ]
    telling = [sentence for sentence in sentences if sentence.terms]
    taken: set[int] = set()
    costs = accumulate(cautious_tokens(sentence.text) + GAP_TOKENS for sentence in sentences)
    opening = max(sum(cost <= most_tokens // 4 for cost in costs), 1)
    for sentence in chain(sentences[:opening], by_centrality(telling, telling)):
        if sentence.place not in taken:
            most_tokens -= cautious_tokens(sentence.text) + GAP_TOKENS
            if most_tokens < 0 and taken:
                break
            taken.add(sentence.place)
    return [spans[place] for place in sorted(taken)]


def _sentence_spans(text: str) -> Iterator[Span]:
    is_long = len(text) > STRETCHES * STRETCH
    step, length = (len(text) // STRETCHES, STRETCH) if is_long else (len(text) or 1, len(text))
    for first in range(0, len(text), step):
        last = min(first + length, len(text))
        ends = [match.span() for match in SENTENCE_END.finditer(text, first, last)]
        starts, stops = [first, *(end for _, end in ends)], [*(start for start, _ in ends), last]
        pieces = list(zip(starts, stops, strict=True))
        # A stretch begins and ends in mid-sentence.
        for start, stop in pieces[first > 0 : -1 if last < len(text) else None] or pieces:
            words = text[start:stop].encode()[:LONGEST_SENTENCE].decode(errors="ignore")
            if words.strip():
                yield start, len(words)
