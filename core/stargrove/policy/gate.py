"""The one gate that text passes on its way off this machine."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

from stargrove.models.exchange import Abilities, Ending, ModelSettings, OnEvent, Part, Prompt
from stargrove.models.remote.client import RemoteClient
from stargrove.models.remote.directory import Directory
from stargrove.store.preferences import PreferenceStore

# Takes parts with their source ids, and returns the same parts as they may leave.
Screen = Callable[[Sequence[Part]], Sequence[Part]]


def admit_all(parts: Sequence[Part]) -> Sequence[Part]:
    return parts


class Gate:
    """If `screen` raises, nothing leaves."""

    def __init__(self, directory: Directory, preferences: PreferenceStore, screen: Screen) -> None:
        self._client, self._screen = RemoteClient(directory, preferences), screen

    def answer(
        self,
        model: str,
        prompt: Prompt,
        settings: ModelSettings,
        on_event: OnEvent,
        stop: threading.Event,
    ) -> Ending:
        parts: list[Part] = []

        def collect(part: Part) -> Part:
            parts.append(part)
            return part

        prompt.with_each_part(collect)
        admitted = iter(self._screen(parts))
        screened = replace(prompt.with_each_part(lambda _: next(admitted)), begun_reasoning="")
        return self._client.answer(model, screened, settings, on_event, stop)

    def abilities(self, model: str, stop: threading.Event) -> Abilities:
        """Nothing is sent, but the first answer waits for LiteLLM to start."""
        return self._client.abilities(model, stop)

    def embed(self, model: str, parts: Sequence[Part], stop: threading.Event) -> list[list[float]]:
        return self._client.embed(model, [part.text for part in self._screen(parts)], stop)

    def warm_up(self) -> None:
        self._client.warm_up()

    def close(self) -> None:
        self._client.close()
