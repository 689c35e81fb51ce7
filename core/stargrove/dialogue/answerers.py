"""Sending a prompt to whichever model a session uses."""

import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from stargrove.dialogue.extensions import OWN_MODEL, Model, ModelRequest
from stargrove.errors import Cancelled, ModelError
from stargrove.models.exchange import (
    Abilities,
    Calls,
    Delta,
    Ending,
    ModelSettings,
    OnEvent,
    Prompt,
    ToolCall,
    Usage,
)
from stargrove.models.fitting import estimate_prompt, fit
from stargrove.models.library.shelf import ModelFile
from stargrove.models.local.runtime import LocalRuntime, effective_settings
from stargrove.models.selection import Selection
from stargrove.policy.gate import Clearance, Gate
from stargrove.policy.outside import Sieve
from stargrove.policy.verdicts import Verdict
from stargrove.progress import OnProgress, ignore


@dataclass(frozen=True)
class Answerer:
    """A model, with the settings that are in effect. Only a local one has a `file`."""

    name: str
    file: ModelFile | None
    settings: ModelSettings
    reading_speed: float = 10_000  # tokens a second
    calls_tools: bool = False
    sees_images: bool = False

    @property
    def has_provider(self) -> bool:
        return self.file is None and self.name != OWN_MODEL

    @property
    def tokenizer(self) -> str | None:
        """The reader to count tokens for."""
        return self.name if self.file else None

    @property
    def room(self) -> int | None:
        """The tokens that a prompt may take."""
        limit = self.settings.context_length
        return limit and limit - min(self.settings.max_tokens or limit, limit // 4)


class Answerers:
    def __init__(
        self, selection: Selection, runtime: LocalRuntime, gate: Gate, own: Model | None
    ) -> None:
        self._selection, self._runtime, self._gate, self._own = selection, runtime, gate, own

    def choose(self, settings: ModelSettings) -> Answerer:
        """It never waits, so what a remote model can do is not known yet."""
        if self._own is not None and settings.model in (None, OWN_MODEL):
            settings = replace(settings, model=OWN_MODEL)
            return Answerer(OWN_MODEL, None, settings, calls_tools=True, sees_images=True)
        model = self._selection.chat_model(settings.model)
        if model == OWN_MODEL:
            raise ModelError("This session's model belongs to another program; choose another.")
        if isinstance(model, str):
            return Answerer(model, None, replace(settings, model=model))
        return Answerer(
            model.name,
            model,
            effective_settings(model, settings),
            self._runtime.reading_speed(model),
            self._runtime.abilities(model).calls_tools,
        )

    def resolve(self, settings: ModelSettings, stop: threading.Event) -> Answerer:
        answerer = self.choose(settings)
        if not answerer.has_provider:
            return answerer
        known: Abilities = self._gate.abilities(answerer.name, stop)
        limit = settings.context_length or known.context_length
        settings = replace(answerer.settings, context_length=limit and max(limit, 256))
        return replace(
            answerer,
            settings=settings,
            calls_tools=known.calls_tools,
            sees_images=known.sees_images,
        )

    def answer(
        self,
        answerer: Answerer,
        prompt: Prompt,
        on_event: OnEvent,
        stop: threading.Event,
        *,
        partly: bool = False,
        release: Collection[str] = (),
        before_leaving: Callable[[Clearance], object] = ignore,
    ) -> Ending:
        """The options are the gate's, and mean nothing unless the model is remote."""
        if answerer.file is not None:
            return self._runtime.answer(answerer.file, prompt, answerer.settings, on_event, stop)
        if answerer.has_provider:
            return self._gate.answer(
                answerer.name,
                prompt,
                answerer.settings,
                on_event,
                stop,
                partly=partly,
                release=release,
                before_leaving=before_leaving,
            )
        assert self._own is not None
        return _ask_own(self._own, prompt, answerer.settings, on_event, stop)

    def is_gated(self, answerer: Answerer) -> bool:
        return answerer.has_provider and self._gate.is_remote(answerer.name)

    def withheld(
        self, answerer: Answerer, sieve: Sieve | None, source_ids: Collection[str]
    ) -> dict[str, Verdict]:
        """From the model, or from the outside program that is to read its answer."""
        kept = self._gate.withheld(answerer.name, source_ids) if answerer.has_provider else {}
        return kept if sieve is None else kept | sieve.withheld(source_ids)

    def read_ahead(
        self, answerer: Answerer, prompt: Prompt, on_progress: OnProgress, stop: threading.Event
    ) -> None:
        if answerer.file is not None:
            self._runtime.read_ahead(answerer.file, prompt, answerer.settings, on_progress, stop)

    def warm_up(self, answerer: Answerer) -> None:
        if answerer.has_provider:
            self._gate.warm_up()


def _ask_own(
    model: Model, prompt: Prompt, settings: ModelSettings, on_event: OnEvent, stop: threading.Event
) -> Ending:
    if limit := settings.context_length:
        prompt = fit(prompt, estimate_prompt, limit, settings.max_tokens or limit)
    on_event(Usage.of(prompt))
    begun = [{"role": "assistant", "content": prompt.begun.text}] if prompt.begun else []
    messages = [*prompt.as_messages_with_images(), *prompt.round_messages(), *begun]
    answer = model(ModelRequest(messages, prompt.tool_schemas() * prompt.may_call, settings))
    calls: list[ToolCall] = []
    for piece in [answer] if isinstance(answer, str) else answer:
        if stop.is_set():
            raise Cancelled
        if isinstance(piece, ToolCall):
            calls.append(replace(piece, id=piece.id or f"call_{len(prompt.rounds)}_{len(calls)}"))
        else:
            on_event(Delta(piece) if isinstance(piece, str) else piece)
    if calls and prompt.may_call:
        on_event(Calls(tuple(calls)))
    return "complete"
