"""What a program has said so far in one step. Each program has its own reading of the events."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from stargrove.agents.backends.programs.launch import TOKEN_VARIABLE, Launch
from stargrove.agents.backends.programs.meter import Meter
from stargrove.agents.backends.programs.prices import Prices
from stargrove.agents.backends.step import StepListener
from stargrove.agents.records import OutputKind
from stargrove.dialogue.toolbox import as_text
from stargrove.policy.verdicts import MASKED

LONGEST_SHOWN = 2_000


class Transcript(ABC):
    """`has_ended` is set by the program's last event, and `error` if that told of a failure.

    `status` is the HTTP status of that failure, if known.
    """

    likely_model = ""

    def __init__(self, launch: Launch, listener: StepListener, prices: Prices) -> None:
        self.launch, self._listener = launch, listener
        self.meter = Meter(prices, self.likely_model)
        self.resume: dict[str, Any] = {}
        self.error, self.status = "", 0
        self.has_begun = self.has_worked = self.has_ended = self.ran_out_of_money = False
        self._pieces: list[str] = []
        self._is_speaking = False
        secrets = launch.environment.get(TOKEN_VARIABLE), launch.route and launch.route.key
        self._secrets = [each for each in secrets if each]

    @abstractmethod
    def take(self, event: Mapping[str, Any]) -> None:
        """Events of an unknown kind or shape are passed over."""

    def poll(self) -> None:  # noqa: B027
        """Read what the program tells elsewhere than in its stream."""

    @property
    def text(self) -> str:
        """Its last message."""
        return self.cleaned("".join(self._pieces)).strip()

    def read(self, line: str) -> None:
        try:
            event = json.loads(line)
        except (ValueError, RecursionError):
            return
        if isinstance(event, dict):
            self.has_begun = True
            self.take(event)

    def in_session(self, session: str, **totals: object) -> None:
        resume = {**self.launch.resume, **self.resume, "session": session, **totals}
        if resume != self.resume:
            self.resume = resume
            self._listener.resumable(resume)

    def say(self, piece: str) -> None:
        if piece:
            if not self._is_speaking:
                self._pieces.clear()
            self._is_speaking = self.has_worked = True
            self._pieces.append(piece)
            self._listener.output("text", self.cleaned(piece))

    def end_message(self) -> None:
        if self._is_speaking:
            self._is_speaking = False
            self._listener.output("text", "\n")

    def called(self, name: object, arguments: object) -> None:
        self.has_worked = True
        self._show("tool", f"{name} {as_text(arguments or '')}")

    def answered(self, result: object) -> None:
        self._show("result", words_of(result))

    def note(self, text: str) -> None:
        self._show("notice", text)

    def fail(self, message: object, status: object = None) -> None:
        self.has_ended, self.error = True, words_of(message) or "It gave no reason."
        self.status = status if isinstance(status, int) else 0

    def cleaned(self, text: str) -> str:
        """A command can print its environment, and a server can quote a key that it refuses."""
        for secret in self._secrets:
            text = text.replace(secret, MASKED)
        return as_text(text)

    def _show(self, kind: OutputKind, text: str) -> None:
        self.end_message()
        if shown := self.cleaned(text).strip():
            is_long = len(shown) > LONGEST_SHOWN
            self._listener.output(kind, f"{shown[:LONGEST_SHOWN]}…" if is_long else shown)


def words_of(value: object) -> str:
    """The text in content blocks, however a program has wrapped them."""
    match value:
        case str():
            return value
        case list():
            return "\n".join(filter(None, map(words_of, value)))
        case {"text": inner} | {"content": inner} | {"message": inner}:
            return words_of(inner)
    return ""
