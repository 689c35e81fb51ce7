"""What a running step has written and spent, held until the runner's next write."""

import threading
from collections import deque
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

from stargrove.agents import steps
from stargrove.agents.records import OutputKind
from stargrove.store.database import Transaction

# A step keeps this much of its beginning and of its end, in characters.
HEAD, TAIL = 200_000, 20_000
CUT = "The middle of this step's output is left out, since it was too long."

Piece = tuple[OutputKind, str]


class Transcript:
    """A `StepListener`, safe on any thread."""

    def __init__(self, node_id: str, step_id: int) -> None:
        self._node_id, self._step_id = node_id, step_id
        self._lock = threading.Lock()
        self._waiting: list[Piece] = []
        self._tail: deque[Piece] = deque()
        self._room, self._tail_length, self._is_cut = HEAD, 0, False
        self._cost: float | None = None
        self._resume: Mapping[str, Any] | None = None

    def output(self, kind: OutputKind, text: str) -> None:
        with self._lock:
            head, rest = text[: self._room], text[self._room :]
            self._room -= len(head)
            if head:
                self._waiting.append((kind, head))
            if rest:
                self._keep_in_tail(kind, rest)

    def spent(self, cost: float) -> None:
        with self._lock:
            self._cost = cost

    def resumable(self, resume: Mapping[str, Any]) -> None:
        with self._lock:
            self._resume = dict(resume)

    @property
    def has_news(self) -> bool:
        return bool(self._waiting) or self._cost is not None or self._resume is not None

    def flush(self, transaction: Transaction, *, is_last: bool = False) -> None:
        """Writers take turns, so pieces that are taken inside the transaction stay in order."""
        with self._lock:
            pieces, cost, resume = self._waiting, self._cost, self._resume
            self._waiting, self._cost, self._resume = [], None, None
            if is_last:
                if self._is_cut:
                    pieces.append(("notice", CUT))
                pieces += self._tail
                self._tail.clear()
        if pieces:
            steps.add_output(transaction, self._node_id, self._step_id, _joined(pieces))
        if cost is not None:
            steps.meter(transaction, self._step_id, cost)
        if resume is not None:
            steps.save_resume(transaction, self._node_id, resume)

    def _keep_in_tail(self, kind: OutputKind, text: str) -> None:
        self._is_cut |= len(text) > TAIL
        self._tail.append((kind, text[-TAIL:]))
        self._tail_length += len(self._tail[-1][1])
        while self._tail_length > TAIL:
            self._tail_length -= len(self._tail.popleft()[1])
            self._is_cut = True


def storable(text: str) -> str:
    """A program's JSON can hold half a surrogate pair, and its output a NUL."""
    return text.encode(errors="replace").decode().replace("\0", "")


def _joined(pieces: Iterable[Piece]) -> list[Piece]:
    joined: list[Piece] = []
    for kind, run in groupby(pieces, key=lambda piece: piece[0]):
        texts = [text for _, text in run]
        joined += [
            (kind, storable(text)) for text in (["".join(texts)] if kind == "text" else texts)
        ]
    return joined
