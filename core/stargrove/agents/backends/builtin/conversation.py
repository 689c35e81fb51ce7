"""What the model is sent: the iteration's earlier steps, and as many rounds as fit."""

import secrets
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from stargrove.models.exchange import Part, Prompt, Round, ToolResult
from stargrove.models.fitting import estimate_prompt

MOST_REMEMBERED = 256
LEFT_OUT = "[Left out to save room. Call the tool again if you need it.]"


class Conversations:
    """Each node's latest, in memory only, since `resume` is stored and may hold no text."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[str, tuple[Part, ...]]] = {}
        self._lock = threading.Lock()

    def recall(self, node_id: str, resume: Mapping[str, Any]) -> tuple[Part, ...]:
        with self._lock:
            key, history = self._kept.get(node_id, ("", ()))
        return history if key == resume.get("conversation") else ()

    def keep(self, node_id: str, history: tuple[Part, ...]) -> dict[str, str]:
        key = secrets.token_hex(8)
        with self._lock:
            self._kept.pop(node_id, None)
            self._kept[node_id] = key, history
            if len(self._kept) > MOST_REMEMBERED:
                del self._kept[next(iter(self._kept))]
        return {"conversation": key}


def as_one(parts: Sequence[Part], role: Any = "user") -> Part:
    """One message with all their sources, so that fitting never parts a step from its goal."""
    first, *others = dict.fromkeys(each for part in parts for each in part.sources) or [""]
    text = "\n\n".join(part.text for part in parts if part.text)
    return Part(role, text, first, also_from=tuple(others))


def fitted(prompt: Prompt, room: int) -> Prompt:
    """Gives up what is oldest, but never the first message, which holds the goal, nor the last.

    It frees a quarter of the room at once, so that the next rounds begin alike and stay cached.
    """
    if estimate_prompt(prompt) > room:
        for prompt in _ever_shorter(prompt):  # noqa: B020
            if estimate_prompt(prompt) <= room * 3 // 4:
                break
    return prompt


def _ever_shorter(prompt: Prompt) -> Iterator[Prompt]:
    for number, each in enumerate(prompt.rounds[:-1]):
        rounds = (*prompt.rounds[:number], _without_results(each), *prompt.rounds[number + 1 :])
        yield (prompt := replace(prompt, rounds=rounds))
    while len(prompt.history) > 3:
        yield (prompt := replace(prompt, history=(prompt.history[0], *prompt.history[3:])))
    while len(prompt.rounds) > 1:
        yield (prompt := replace(prompt, rounds=prompt.rounds[1:]))


def _without_results(each: Round) -> Round:
    results = (
        ToolResult(r.call, (Part("user", LEFT_OUT),)) if len(r.text) > 2 * len(LEFT_OUT) else r
        for r in each.results
    )
    return replace(each, results=tuple(results))
