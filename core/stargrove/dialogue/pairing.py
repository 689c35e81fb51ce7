"""Choosing, by their digests' vectors, the few pairs of sessions that may be related."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stargrove.dialogue.sentences import sentences_of
from stargrove.forest.relations import RelationKind
from stargrove.models.exchange import Part

# Centred cosines; see memory/likeness.py.
OVERLAP, ANSWER, SAME_MATTER = 0.6, 0.5, 0.4
NEAREST, ROWS_AT_A_TIME = 3, 256
# The share of their words that two statements need in common to be about the same thing.
SAME_CLAIM = 0.6
DENIES = re.compile(r"\b(not|no|never|cannot|avoid)\b|n[’']t\b|不|没|别|无法|避免", re.IGNORECASE)
NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")

Rows = NDArray[np.float32]


@dataclass(frozen=True)
class Pair:
    """Places in the list of digests. For `answers`, the first answers the second."""

    first: int
    second: int
    kind: RelationKind
    score: float


def candidate_pairs(about: Rows, concluded: Rows, still_open: Rows, new: list[int]) -> list[Pair]:
    """Those with a `new` digest at either end, best first. A missing part is a row of zeros."""
    found: dict[frozenset[int], Pair] = {}
    pairs = [
        *(Pair(a, b, "answers", s) for a, b, s in _nearest(concluded, still_open, new, ANSWER)),
        *(Pair(b, a, "answers", s) for a, b, s in _nearest(still_open, concluded, new, ANSWER)),
        *(Pair(a, b, "overlaps", s) for a, b, s in _nearest(about, about, new, OVERLAP)),
        *(
            Pair(a, b, "overlaps", s)
            for a, b, s in _nearest(concluded, concluded, new, OVERLAP)
            if about[a] @ about[b] >= SAME_MATTER
        ),
    ]
    for pair in pairs:
        found.setdefault(frozenset((pair.first, pair.second)), pair)
    return sorted(found.values(), key=lambda pair: (pair.kind != "answers", -pair.score))


def contradict(one: str, other: str) -> bool:
    """Whether two conclusions hold nearly the same words, with a denial or a number changed."""
    for a in sentences_of([Part("user", one)]):
        for b in sentences_of([Part("user", other)]):
            a_words, b_words = (_claim(sentence.text) for sentence in (a, b))
            if len(a_words & b_words) >= max(2, SAME_CLAIM * max(len(a_words), len(b_words))):
                numbers = set(NUMBER.findall(a.text)), set(NUMBER.findall(b.text))
                if bool(DENIES.search(a.text)) != bool(DENIES.search(b.text)) or (
                    numbers[0] - numbers[1] and numbers[1] - numbers[0]
                ):
                    return True
    return False


def _claim(sentence: str) -> frozenset[str]:
    bare = sentences_of([Part("user", NUMBER.sub(" ", DENIES.sub("", sentence)))])
    return frozenset().union(*(each.terms for each in bare))


def _nearest(
    rows: Rows, among: Rows, new: list[int], least: float
) -> Iterator[tuple[int, int, float]]:
    """In blocks, so that memory grows with the number of sessions and not with its square."""
    for start in range(0, len(new), ROWS_AT_A_TIME):
        block = new[start : start + ROWS_AT_A_TIME]
        cosines = rows[block] @ among.T
        cosines[range(len(block)), block] = -1
        count = min(NEAREST, len(among))
        for row, best in enumerate(
            np.argpartition(-cosines, count - 1, axis=1)[:, :count].tolist()
        ):
            yield from (
                (block[row], other, score)
                for other in best
                if (score := float(cosines[row, other])) >= least
            )
