"""Notices, with the embedder alone, that a question leaves the conversation's topic."""

import threading
from collections.abc import Sequence
from dataclasses import replace

from stargrove.memory.embedders import Embedders
from stargrove.memory.likeness import Likeness
from stargrove.memory.terms import query_terms
from stargrove.models.exchange import Part

LOOK_BACK = 8
LONGEST_TEXT = 400
FEWEST_TERMS = 4
UNRELATED = 0.15


class TopicWatch:
    def __init__(self, embedders: Embedders, likeness: Likeness) -> None:
        self._embedders, self._likeness = embedders, likeness

    def has_changed(
        self, earlier: Sequence[Part], question: Part, answer: Part, stop: threading.Event
    ) -> bool:
        """`earlier` is oldest first. False with no embedder; raises ModelError if it fails."""
        embedder = self._embedders.current()
        before = [part for part in earlier[-LOOK_BACK:] if part.text.strip()]
        if embedder is None or not before or len(query_terms(question.text)) < FEWEST_TERMS:
            return False
        parts = [replace(part, text=part.text[:LONGEST_TEXT]) for part in (*before, question)]
        rows = self._likeness.vectors(embedder, parts, stop)
        return bool((rows[:-1] @ rows[-1]).max() < UNRELATED)
