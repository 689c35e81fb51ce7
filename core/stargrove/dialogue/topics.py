"""Notices, with the embedder alone, that a question leaves the conversation's topic.

Being unlike the conversation is not enough, as "how much would it cost?" is unlike it too. So a few
signs are weighed together. `python -m benchmarks.topic_change --fit` gives the weights and bars.
"""

import re
import threading
import tomllib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from stargrove.dialogue.sentences import SENTENCE_END
from stargrove.memory.embedders import Embedder, Embedders
from stargrove.memory.likeness import Likeness, normalized
from stargrove.memory.terms import HAN_RUN, WORD
from stargrove.models.exchange import Part

EXCHANGES_COMPARED = 4
# In messages. One more exchange is read, to see what the oldest of the compared ones repeats.
LOOK_BACK = 2 * (EXCHANGES_COMPARED + 1)
LONGEST_TEXT = 400
FEWEST_WORDS = 2.5

FADING = 0.6  # what an exchange counts for, beside the one after it
PLAIN_FOLLOW_UP = 0.45  # above this, no answer makes a change of it
USUAL_TIE = 0.23  # stands in for the first exchange's
ANSWER_SHARE = 0.1  # of a tie: a question by itself has about this much less

CLAUSE_END = re.compile(r"[.?!,]\s|[。？！，\n]|(?<=\w) (?:and|but|when|while|because|if) ")
POINTS_BACK = re.compile(
    r"\b(its?|that|this|these|those|they|them|their|he|him|his|she|her|t?here"
    r"|also|still|too|again|else|same|then|though|thanks?)\b"
    r"|^(and|but|so|or|ok|okay|now)\b"
    r"|[它他她这那也再又呢谢]|还(?!是)|刚才|上面",
    re.IGNORECASE,
)
POINTS_AT_THE_CALENDAR = re.compile(
    r"\b(this|these) (morning|afternoon|evening|days|week(end)?|month|year"
    r"|spring|summer|autumn|fall|winter)\b|这个?(周|星期|月)|这[两几][天年]",
    re.IGNORECASE,
)
TURNS_AWAY = re.compile(
    r"by the way|btw\b|unrelated|off.topic|(new|different) (topic|subject|question)"
    r"|on (another|a different) note|对了|顺便问|换个话题|题外话",
    re.IGNORECASE,
)
OPENS = re.compile(
    r"^(how (do|does|can|did|to)|what (is|are|causes?|was)|what's|why|explain|tell me about|who)\b"
    r"|\bi (want|need)|\bi'm \w+ing"
    r"|怎么|怎样|如何|为什么|什么是|介绍|讲讲|^想|[，我]想",
    re.IGNORECASE,
)


class Signs(NamedTuple):
    tie: float  # how like the exchanges before it this one is
    last_tie: float  # the same of the last exchange: a loose conversation lowers what is expected
    follows_up: float  # how like a message that means nothing by itself the question is
    points_back: float  # 1 for "it" or "also", -1 for "by the way"
    opens: float  # 1 for the wording of a first question


WEIGHTS = Signs(tie=-19.8, last_tie=5.3, follows_up=-5.4, points_back=-3.2, opens=2.3)
BARS = {"en": -0.6, "zh": -1.22}


class Exchange(NamedTuple):
    question: Part
    answer: Part


class TopicWatch:
    def __init__(self, embedders: Embedders, likeness: Likeness) -> None:
        self._embedders, self._likeness = embedders, likeness

    def has_changed(
        self, earlier: Sequence[Part], question: Part, answer: Part, stop: threading.Event
    ) -> bool:
        """`earlier` is oldest first. False with no embedder; raises ModelError if it fails."""
        signs = self.signs(earlier, question, answer, stop)
        if signs is None:
            return False
        score = sum(weight * sign for weight, sign in zip(WEIGHTS, signs, strict=True))
        return score > BARS["zh" if HAN_RUN.search(_cut(question).text) else "en"]

    def signs(
        self, earlier: Sequence[Part], question: Part, answer: Part, stop: threading.Event
    ) -> Signs | None:
        """None if there is too little to judge by, or the question plainly follows up."""
        import numpy as np

        question = _cut(question)
        if _word_count(question.text) < FEWEST_WORDS:
            return None
        exchanges = _exchanges([*earlier[-LOOK_BACK:], question, answer])[-EXCHANGES_COMPARED - 1 :]
        if len(exchanges) < 2 or (embedder := self._embedders.current()) is None:
            return None
        passages = [_passages(exchange, embedder) for exchange in exchanges]
        wanted = [question, *(part for pair in passages for part in pair)]
        rows = self._likeness.vectors(embedder, wanted, stop)
        pooled = normalized(rows[1::2] + rows[2::2])
        follow_up = normalized(self._likeness.vectors(embedder, _follow_ups(), stop).sum(axis=0))
        if (follows_up := float(rows[0] @ follow_up)) > PLAIN_FOLLOW_UP:
            return None

        def tie(place: int) -> float:
            if place == 0:
                return USUAL_TIE
            fading = FADING ** np.arange(place)[::-1]
            likeness = float(np.average(pooled[:place] @ pooled[place], weights=fading))
            return likeness if exchanges[place].answer.text else likeness + ANSWER_SHARE

        wording = question.text.replace("’", "'")
        return Signs(
            tie=tie(len(exchanges) - 1),
            last_tie=tie(len(exchanges) - 2),
            follows_up=follows_up,
            points_back=_points_back(wording),
            opens=bool(OPENS.search(wording)),
        )


def _exchanges(parts: Sequence[Part]) -> list[Exchange]:
    """Either half is empty where a message was left out."""
    exchanges, last_answer = list[Exchange](), ""
    for part in (_cut(part) for part in parts if part.text.strip()):
        if part.role == "user":
            exchanges.append(Exchange(part, Part("assistant", "")))
            continue
        answer, last_answer = _without_repeats(part, last_answer), part.text
        if exchanges and not exchanges[-1].answer.text:
            exchanges[-1] = exchanges[-1]._replace(answer=answer)
        elif answer.text:
            exchanges.append(Exchange(Part("user", ""), answer))
    return exchanges


def _without_repeats(answer: Part, last_answer: str) -> Part:
    """A weak model often says its last answer again, whatever it is asked."""
    sentences = [each for each in SENTENCE_END.split(answer.text) if each.strip()]
    new = [each for each in sentences if each.strip() not in last_answer]
    return answer if new == sentences else replace(answer, text=" ".join(new))


def _passages(exchange: Exchange, embedder: Embedder) -> tuple[Part, Part]:
    """The answer counts twice, as it names the topic more often than the question does."""
    question, answer = exchange
    if not question.text or not answer.text:
        only = question if question.text else answer
        return only, only
    if embedder.is_remote:  # the gate screens a part by its one source
        return question, answer
    return _cut(replace(question, text=f"{question.text}\n{answer.text}")), answer


def _points_back(text: str) -> int:
    """After the first clause, "it" has something nearer to point at."""
    if TURNS_AWAY.match(text):
        return -1
    clause = POINTS_AT_THE_CALENDAR.sub(" ", CLAUSE_END.split(text)[0])
    return int(bool(POINTS_BACK.search(clause)))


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
def _follow_ups() -> list[Part]:
    listed = tomllib.loads(files("stargrove_resources").joinpath("topics.toml").read_text("utf-8"))
    return [Part("user", text) for text in listed["follow_ups"]]
