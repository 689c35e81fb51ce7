"""A conversation's most central sentences, which stand in for a model's summary."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from stargrove.memory.terms import HAN_RUN, WORD, query_terms
from stargrove.models.exchange import Part

CODE = re.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)", re.DOTALL | re.MULTILINE)
MARKUP = re.compile(
    r"^[ \t]*(?:[-*+>]|#{1,6}|\d{1,3}[.)])[ \t]+|^\|.*|\*+(?=\S)|(?<=\S)\*+|`", re.MULTILINE
)
SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)\s+|(?<=[。！？])|\n")
LONGEST_SENTENCE = 360  # bytes
# Of a long paste, what is wanted is said at its start or its end.
READ_OF_A_MESSAGE = 6000
SHORTLIST, REPEATS = 24, 0.7

# Gives a unit row for each part.
Embed = Callable[[Sequence[Part]], Any]


@dataclass(frozen=True)
class Sentence:
    """`place` counts sentences from the first message."""

    place: int
    part: Part
    terms: frozenset[str]

    @property
    def text(self) -> str:
        return self.part.text

    @property
    def is_question(self) -> bool:
        return self.text.endswith(("?", "？"))


def is_chinese(text: str) -> bool:
    """Two characters count as one word, so that code in a Chinese chat does not outweigh it."""
    characters = sum(map(len, HAN_RUN.findall(text)))
    return characters > sum(not HAN_RUN.match(word) for word in WORD.findall(text)) // 2


def shortened(text: str, most_bytes: int) -> str:
    cut = text.encode()[:most_bytes].decode(errors="ignore")
    return text if cut == text else cut.rstrip() + "…"


def sentences_of(parts: Iterable[Part]) -> list[Sentence]:
    found: list[Sentence] = []
    for part in parts:
        text, half = part.text, READ_OF_A_MESSAGE // 2
        if len(text) > READ_OF_A_MESSAGE:
            text = f"{text[:half]}\n{text[-half:]}"
        prose = MARKUP.sub("", CODE.sub("", text))
        for piece in SENTENCE_END.split(prose if prose.strip() else text.strip("`~ \n")):
            words = shortened(" ".join(piece.split()), LONGEST_SENTENCE)
            if terms := frozenset(term.rstrip('s"') for term in query_terms(words)):
                found.append(Sentence(len(found), Part(part.role, words, part.source_id), terms))
    return found


def by_centrality(
    candidates: Sequence[Sentence], among: Sequence[Sentence], embed: Embed | None = None
) -> Iterator[Sentence]:
    """Best first, without repeats. A sentence is central if it shares words with many others."""
    mentions = Counter(term for sentence in among for term in sentence.terms)

    def by_words(sentence: Sentence) -> float:
        weight = sum(math.log(1 + mentions[term]) for term in sentence.terms)
        # A lead-in ("Here are some options:") or a word or two tells nothing by itself.
        tells = 0.3 if sentence.text.endswith((":", "：")) or len(sentence.terms) < 3 else 1
        return tells * weight / math.pow(len(sentence.terms), 0.6)

    ranked = sorted(candidates, key=by_words, reverse=True)
    if embed is not None and len(ranked) > 2:
        best = ranked[:SHORTLIST]
        rows, top = embed([sentence.part for sentence in best]), by_words(best[0]) or 1
        by_meaning = dict(zip(best, (rows @ rows.mean(axis=0)).tolist(), strict=True))
        ranked[:SHORTLIST] = sorted(best, key=lambda s: -by_words(s) / top - by_meaning[s])
    given: list[frozenset[str]] = []
    for sentence in ranked:
        if all(len(sentence.terms & g) < REPEATS * len(sentence.terms | g) for g in given):
            given.append(sentence.terms)
            yield sentence


def take(ranked: Iterable[Sentence], most_bytes: int) -> list[Sentence]:
    """The best that fit, in the order in which they were said. The first is always taken."""
    taken: list[Sentence] = []
    for sentence in ranked:
        most_bytes -= len(sentence.text.encode()) + len(sentence.part.role) + 3
        if most_bytes < 0 and taken:
            break
        taken.append(sentence)
    return sorted(taken, key=lambda sentence: sentence.place)


def abridged(parts: Sequence[Part], most_bytes: int) -> list[Part]:
    """The conversation whole if it fits, and else its central sentences. Half are the user's."""
    if sum(len(part.text.encode()) + len(part.role) + 3 for part in parts) <= most_bytes:
        return [part for part in parts if part.text.strip()]
    every = sentences_of(parts)
    asked = take(by_centrality([s for s in every if s.part.role == "user"], every), most_bytes // 2)
    left = most_bytes - sum(len(sentence.text.encode()) + 7 for sentence in asked)
    answered = take(by_centrality([s for s in every if s.part.role != "user"], every), left)
    return [sentence.part for sentence in sorted(asked + answered, key=lambda s: s.place)]


def as_lines(parts: Iterable[Part]) -> list[Part]:
    return [Part("user", f"{p.role}: {' '.join(p.text.split())}", p.source_id) for p in parts]
