"""How much a remark bears on a request, where the two are not alike."""

import json
from functools import cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from stargrove.memory.landmarks import landmark_texts, self_contained, topics, topics_named_in
from stargrove.memory.passages import load_passages
from stargrove.memory.vectors import unit_vectors
from stargrove.store.database import Transaction

# The mean cosine between landmarks for the default embedder, which recall's thresholds are for.
USUAL_BASELINE = 0.115
# What a topic that is only heeded counts for, beside the request's own.
HEEDED = 0.5
# A topic's word adds this much to a text's cosine with the topic's examples.
NAMED, TOPIC_SPREAD = 0.25, 0.1
BY_WORDS, BY_LIKENESS = 0.6, 0.11
# A tie by likeness is measured in multiples of one that chance would give.
NO_TIE = 0.003

Matrix = NDArray[np.float64]
Cosines = TypeVar("Cosines", float, Matrix)


class Bearings:
    """Until the landmarks have their vectors, nothing leans and nothing bears."""

    def __init__(self, transaction: Transaction, request: str, vector: bytes) -> None:
        self._transaction = transaction
        stored: dict[str, bytes] = dict(transaction.all("SELECT text, vector FROM landmarks"))
        texts = landmark_texts()
        self._ready = all(text in stored for text in texts)
        self._baseline = USUAL_BASELINE
        self._named = _named([request])
        self.names_a_topic = bool(self._named.any())
        self.personal_lean = 0.0
        if not self._ready:
            return
        place = {text: number for number, text in enumerate(texts)}
        self._asks = [place[text] for topic in topics() for text in topic.asks]
        self._examples = [[place[text] for text in each.examples] for each in topics()]
        self._landmarks = unit_vectors([stored[text] for text in texts])
        self._baseline = min(float(np.square(self._landmarks.mean(axis=0)).sum()), 0.95)
        likeness = self._likeness([vector])
        self._asked = self._shares(likeness, self._named)[0]
        plain = likeness[0, [place[text] for text in self_contained()]].max()
        # Above zero, the request is more like a topic's than like a self-contained one.
        self.personal_lean = float(likeness[0, self._asks].max() - plain)

    def on_usual_scale(self, cosines: Cosines) -> Cosines:
        """Some embedders find all texts alike, so cosines are measured from their own baseline."""
        return 1 - (1 - cosines) * (1 - USUAL_BASELINE) / (1 - self._baseline)

    def of(self, keys: list[int]) -> dict[int, float]:
        """For each passage, how closely its topics are tied to the request's.

        One that is like every request loses some of that, or it would always be recalled.
        """
        passages = load_passages(self._transaction, keys)
        vectors: dict[int, bytes] = dict(
            self._transaction.all(
                """SELECT passage_key, vector FROM json_each(?)
                   CROSS JOIN vectors ON passage_key = value ORDER BY passage_key""",
                (json.dumps(list(passages)),),
            )
        )
        if not self._ready or not vectors:
            return {}
        likeness = self._likeness(list(vectors.values()))
        named = _named([passages[key].text for key in vectors])
        bearings = (
            BY_WORDS * self._tie_by_words(named)
            + BY_LIKENESS * self._tie_by_likeness(self._shares(likeness, named))
            - likeness[:, self._asks].mean(axis=1)
        )
        return dict(zip(vectors, bearings.tolist(), strict=True))

    def _tie_by_words(self, named: Matrix) -> Matrix:
        """From 0 to 1, by how many of the topics that the request names lead to the passage."""
        ties = np.zeros(len(named))
        for links in _links()[self._named[0] > 0]:
            ties += (links * named).max(axis=1) / self._named.sum()
        return np.sqrt(ties)

    def _tie_by_likeness(self, shares: Matrix) -> Matrix:
        """The passages of one topic divide its weight, so that a rare topic is not crowded out."""
        ties = shares / (shares.sum(axis=0) + 0.5) @ (self._asked @ np.square(_links()))
        return np.asarray(np.log1p(ties / NO_TIE))

    def _likeness(self, vectors: list[bytes]) -> Matrix:
        return self.on_usual_scale(unit_vectors(vectors) @ self._landmarks.T)

    def _shares(self, likeness: Matrix, named: Matrix) -> Matrix:
        """How much of each text is on each topic. A row adds up to 1."""
        nearest = np.stack([likeness[:, each].max(axis=1, initial=0) for each in self._examples], 1)
        weights = np.exp((nearest + NAMED * named) / TOPIC_SPREAD)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _named(texts: list[str]) -> Matrix:
    found = map(topics_named_in, texts)
    return np.array([[topic.name in names for topic in topics()] for names in found], np.float64)


@cache
def _links() -> Matrix:
    """A row for a request's topic, and a column for a remark's."""
    heeds = [[other.name in topic.heeds for other in topics()] for topic in topics()]
    return np.asarray(np.maximum(np.eye(len(heeds)), HEEDED * np.array(heeds)))
