"""The chat model and the embedder, within one memory budget."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from stargrove.children import Call, Child, ChildDied
from stargrove.errors import Cancelled, ModelError, StorageError
from stargrove.models.exchange import (
    Abilities,
    AnswerEvent,
    Calls,
    Delta,
    Ending,
    ModelSettings,
    OnEvent,
    Prompt,
    overlay,
)
from stargrove.models.library.shelf import ModelFile
from stargrove.models.local import hardware
from stargrove.models.local.call_formats import native_format
from stargrove.models.local.checking import check_llama
from stargrove.models.local.orders import CacheLimits, Load, Order
from stargrove.models.local.supervisor import Supervisor
from stargrove.progress import OnProgress, Progress, ignore
from stargrove.store.erasure_mark import ErasureMark
from stargrove.store.preferences import PreferenceStore

MOST_CACHE_MEMORY = 2 * hardware.GIGABYTE
EMBEDDER_CONTEXT = 512
# A model's size times the tokens that a modest CPU reads with it in a second.
LAPTOP_BYTES_READ = 30 * hardware.GIGABYTE
# Smaller models know the form of a call, but not when one is called for.
FEWEST_PARAMETERS_FOR_TOOLS = 10**9


class LocalRuntime:
    def __init__(self, preferences: PreferenceStore, cache_folder: Path) -> None:
        self._preferences, self._cache_folder = preferences, cache_folder
        self.erasure_mark = ErasureMark(cache_folder)

        def idle_seconds() -> float:
            return preferences.get().unload_after_seconds

        package = "stargrove.models.local"
        self._chat = Supervisor(f"{package}.chat_server:ChatServer", idle_seconds, self._save_all)
        self._embedder = Supervisor(f"{package}.embedding_server:EmbeddingServer", idle_seconds)
        self._tokenizer = Supervisor(f"{package}.tokenizer_server:TokenizerServer", lambda: 60)
        self._reading_speeds: dict[Path, float] = {}

    @property
    def is_chatting(self) -> bool:
        return self._chat.is_busy

    def reading_speed(self, model: ModelFile) -> float:
        """Tokens a second: as last measured, or else guessed from the model's size."""
        return self._reading_speeds.get(model.path, LAPTOP_BYTES_READ / model.header.size)

    def abilities(self, model: ModelFile) -> Abilities:
        """From the file's header. The context length is the most that the model can take."""
        header = model.header
        is_able = header.parameters >= FEWEST_PARAMETERS_FOR_TOOLS
        is_taught = native_format(header.chat_template) is not None
        return Abilities(is_able and is_taught, header.context_length)

    def count_tokens(self, model: ModelFile, text: str) -> int:
        load = Load(model.path, model.header.modified_ns, 0, 0, 0, 1, 1)
        with self._tokenizer.lease(load, (), threading.Event(), ignore) as child:
            return int(child.call("count", text).result())

    def extract(
        self,
        model: ModelFile,
        prompt: Prompt,
        settings: ModelSettings,
        grammar: str,
        on_event: OnEvent,
        stop: threading.Event,
    ) -> None:
        """An answer under a grammar, for background work. It keeps the loaded context length."""
        settings = replace(settings, thinking=False, context_length=self._chat.context_length)
        order = replace(_order(model, prompt, settings), grammar=grammar)
        with self._chat_process(model, prompt, settings, stop, ignore) as child:
            child.call("answer", order).result(_unpacking(on_event), stop)

    def answer(
        self,
        model: ModelFile,
        prompt: Prompt,
        settings: ModelSettings,
        on_event: OnEvent,
        stop: threading.Event,
    ) -> Ending:
        order = _order(model, prompt, settings)
        written = [prompt.begun.text] if prompt.begun else []
        began: list[float] = []
        called: list[Calls] = []

        def relay(event: AnswerEvent) -> None:
            if isinstance(event, Delta):
                written.append(event.text)
            elif isinstance(event, Calls):
                called.append(event)
            elif isinstance(event, Progress) and event.stage == "reading":
                began.append(time.monotonic())
                if event.done:
                    self._reading_speeds[model.path] = event.done / (began[-1] - began[0] or 1e-3)
            on_event(event)

        with self._chat_process(model, prompt, settings, stop, on_event) as child:
            try:
                ending: Ending = child.call("answer", order).result(_unpacking(relay), stop)
            finally:
                answered = replace(order, prompt=prompt.answered_with("".join(written)))
                if answered.prompt.history[-1].text and not called:
                    self._chat.leave_running(child.call("read_ahead", answered, True))
        return ending

    def read_ahead(
        self,
        model: ModelFile,
        prompt: Prompt,
        settings: ModelSettings,
        on_progress: OnProgress,
        stop: threading.Event,
    ) -> None:
        with self._chat_process(model, prompt, settings, stop, on_progress) as child:
            order = _order(model, prompt, settings)
            call = self._chat.leave_running(child.call("read_ahead", order, False))
        # The lease is over, so that a turn can cut in, or the process be unloaded.
        with suppress(ChildDied, Cancelled):
            call.result(on_progress, stop)

    def embed(self, model: ModelFile, texts: list[str], stop: threading.Event) -> list[list[float]]:
        load = self._load(model, min(EMBEDDER_CONTEXT, model.header.context_length), self._chat)
        load = replace(load, era=self.erasure_mark.era())
        with self._embedder.lease(load, (), stop, ignore) as child:
            vectors: list[list[float]] = child.call("embed", texts).result(stop=stop)
        return vectors

    def check(self) -> str:
        return check_llama(self._preferences.get().gpu)

    def unload(self) -> None:
        self._chat.unload_if_idle()
        self._embedder.unload_if_idle()

    def unload_outdated(self) -> None:
        """Ending a process is the one sure way to make it forget what was erased."""
        for process in (self._chat, self._embedder):
            if process.era is not None and process.era != self.erasure_mark.era():
                process.unload_if_idle()

    def close(self) -> None:
        self._chat.close()
        self._embedder.close()
        self._tokenizer.close()

    def _disk_cap(self) -> int:
        return self._preferences.get().branch_cache_megabytes * 10**6

    def _save_all(self, child: Child) -> Call:
        with suppress(StorageError):
            child.call("limit_disk", self._disk_cap())
        return child.call("save_all")

    @contextmanager
    def _chat_process(
        self,
        model: ModelFile,
        prompt: Prompt,
        settings: ModelSettings,
        stop: threading.Event,
        on_progress: OnProgress,
    ) -> Iterator[Child]:
        load = self._load(model, context_length(model, settings), self._embedder)
        load = replace(load, era=self.erasure_mark.era_of(prompt.composed_at))
        limits = CacheLimits(
            self._cache_folder,
            min(MOST_CACHE_MEMORY, (hardware.memory_budget() - load.memory) // 3),
            self._disk_cap(),
        )
        with self._chat.lease(load, (limits,), stop, on_progress) as child:
            child.call("limit_disk", limits.disk_bytes)
            yield child

    def _load(self, model: ModelFile, context: int, neighbour: Supervisor) -> Load:
        memory, budget = model.header.memory_for(context), hardware.memory_budget()
        if memory > budget:
            raise ModelError(
                "{name} needs about {needed} GB of memory and this computer can spare {spare} GB; "
                "choose a smaller model or a shorter context length.",
                name=model.title,
                needed=f"{memory / hardware.GIGABYTE:.1f}",
                spare=f"{budget / hardware.GIGABYTE:.1f}",
            )
        if memory + neighbour.memory > budget:
            # Background work that was just told to give way needs a moment to let go.
            neighbour.unload_if_idle(wait_seconds=1)
        chosen, header = self._preferences.get(), model.header
        threads = (chosen.threads, chosen.threads) if chosen.threads else hardware.thread_counts()
        return Load(
            model.path, header.modified_ns, context, header.layers, memory, *threads, chosen.gpu
        )


def _unpacking(on_event: OnEvent) -> Callable[[Any], None]:
    """The child sends text and its count together, to wake the parent once."""

    def relay(events: Any) -> None:
        for event in events if isinstance(events, tuple) else (events,):
            on_event(event)

    return relay


def context_length(model: ModelFile, settings: ModelSettings) -> int:
    return min(settings.context_length or model.tuning.context_length, model.header.context_length)


def effective_settings(model: ModelFile, chosen: ModelSettings) -> ModelSettings:
    thinking = model.tuning.thinking if chosen.thinking is None else chosen.thinking
    sampling = model.tuning.sampling_for(thinking)
    defaults = ModelSettings(
        model.name, sampling.temperature, model.tuning.max_tokens_for(thinking), None, thinking
    )
    return replace(
        overlay(defaults, chosen),
        model=model.name,
        context_length=max(256, context_length(model, chosen)),
    )


def _order(model: ModelFile, prompt: Prompt, chosen: ModelSettings) -> Order:
    settings = effective_settings(model, chosen)
    assert settings.max_tokens is not None
    assert settings.temperature is not None
    thinking = bool(settings.thinking)
    sampling = replace(model.tuning.sampling_for(thinking), temperature=settings.temperature)
    return Order(prompt, settings.max_tokens, thinking, sampling)
