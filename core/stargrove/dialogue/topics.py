"""Notices, with the embedder alone, that a question leaves the conversation's topic.

Being unlike the conversation is not enough, as "how much would it cost?" is unlike it too. So what
ties a question to the conversation is added up, and a change is a question with little tie. The
weights come from the tuning conversations of `benchmarks/topic_change.py`.
"""

import math
import re
import threading
import tomllib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files

from stargrove.memory.embedders import Embedder, Embedders
from stargrove.memory.likeness import Likeness, normalized
from stargrove.memory.terms import HAN_RUN, WORD
from stargrove.models.exchange import Part

LOOK_BACK = 8
LONGEST_TEXT = 400
FEWEST_WORDS = 3

FADING = 0.7  # what a message counts for, beside the one after it
USER_WEIGHT = 0.5  # questions name their topic less often than answers do
FOLLOW_UP_WEIGHT, WORDING_WEIGHT = 0.5, 0.25
PLAIN_FOLLOW_UP = 0.38  # above this, no answer makes a change of it
# A weak model may stay on the old topic, so an answer never has enough tie by itself.
MOST_ANSWER_TIE = 0.3
LEAST_TIE, LEAST_TIE_IN_CHINESE = 0.39, 0.44

SENTENCE_END = re.compile(r"[.?!]\s|[。？！\n]")
POINTS_BACK = re.compile(
    r"\b(its?|that|this|these|those|they|them|their|he|him|his|she|her|t?here"
    r"|also|still|too|again|else|same|then|though|thanks?)\b"
    r"|^(and|but|so|or|ok|okay|now)\b"
    r"|[它他她这那也再又呢谢]|还(?!是)|刚才|上面",
    re.IGNORECASE,
)
TURNS_AWAY = re.compile(
    r"by the way|btw\b|unrelated|off.topic|(new|different) (topic|subject|question)"
    r"|on (another|a different) note|对了|顺便问|换个话题|题外话",
    re.IGNORECASE,
)


class TopicWatch:
    def __init__(self, embedders: Embedders, likeness: Likeness) -> None:
        self._embedders, self._likeness = embedders, likeness

    def has_changed(
        self, earlier: Sequence[Part], question: Part, answer: Part, stop: threading.Event
    ) -> bool:
        """`earlier` is oldest first. False with no embedder; raises ModelError if it fails."""
        before = [_cut(part) for part in earlier[-LOOK_BACK:] if part.text.strip()]
        question, answer = _cut(question), _cut(answer if answer.text.strip() else question)
        if not before or _word_count(question.text) < FEWEST_WORDS:
            return False
        if (embedder := self._embedders.current()) is None:
            return False
        tie = self._tie_by_meaning(embedder, before, question, answer, stop)
        tie += WORDING_WEIGHT * _tie_by_wording(question.text)
        return tie < (LEAST_TIE_IN_CHINESE if HAN_RUN.search(question.text) else LEAST_TIE)

    def _tie_by_meaning(
        self,
        embedder: Embedder,
        before: list[Part],
        question: Part,
        answer: Part,
        stop: threading.Event,
    ) -> float:
        import numpy as np
        from numpy.typing import NDArray

        def summed(kind: str) -> list[NDArray[np.float64]]:
            return [self._likeness.vectors(embedder, each, stop).sum(0) for each in _examples(kind)]

        follow_ups, openings = summed("follow_ups"), summed("openings")
        rows = self._likeness.vectors(embedder, [*before, question, answer], stop)
        follows_up = rows[-2] @ normalized(np.sum(follow_ups, axis=0))
        if follows_up > PLAIN_FOLLOW_UP:
            return math.inf
        # Messages in the same manner and language are alike without sharing a topic.
        manners = np.linalg.qr(np.transpose(follow_ups + openings)).Q
        rows = normalized(rows - rows @ manners @ manners.T)
        history, asked, answered = rows[:-2], rows[-2], rows[-1]
        weights = [
            FADING**age * (USER_WEIGHT if part.role == "user" else 1)
            for age, part in enumerate(reversed(before))
        ]
        topic = normalized(np.array(weights[::-1]) @ history)
        question_tie = (asked @ topic + (history @ asked).max()) / 2
        answer_tie = min(answered @ topic, MOST_ANSWER_TIE)
        return float(question_tie + answer_tie + FOLLOW_UP_WEIGHT * follows_up)


def _tie_by_wording(text: str) -> int:
    """After the first sentence, "it" has something nearer to point at."""
    if TURNS_AWAY.match(text):
        return -1
    return int(bool(POINTS_BACK.search(SENTENCE_END.split(text)[0])))


def _word_count(text: str) -> float:
    """A Chinese word has about two characters."""
    return sum(len(word) / 2 if HAN_RUN.match(word) else 1 for word in WORD.findall(text))


def _cut(part: Part) -> Part:
    """What is wanted of a long paste is said before it or after it."""
    text, half = part.text.strip(), LONGEST_TEXT // 2
    if len(text) > LONGEST_TEXT:
        text = f"{text[:half]}\n{text[-half:]}" if part.role == "user" else text[:LONGEST_TEXT]
    return replace(part, text=text)


@cache
def _examples(kind: str) -> list[list[Part]]:
    """A list for each language."""
    listed = tomllib.loads(files("stargrove_resources").joinpath("topics.toml").read_text("utf-8"))
    return [[Part("user", text) for text in texts] for texts in listed[kind].values()]
