"""The way to remote models. Only the gate may import this.

LiteLLM runs in a child process: it takes seconds to import, which would stall the window, and it
is set up through the environment and module globals, which are not ours to change in a caller.
"""

import threading
from typing import Any

from stargrove.children import Child, ChildDied
from stargrove.errors import Cancelled, ModelError
from stargrove.models.exchange import Abilities, Ending, ModelSettings, OnEvent, Prompt
from stargrove.models.remote.directory import Directory
from stargrove.progress import ignore
from stargrove.store.preferences import PreferenceStore

MOST_AT_ONCE = 32


class RemoteClient:
    def __init__(self, directory: Directory, preferences: PreferenceStore) -> None:
        self._directory, self._preferences = directory, preferences
        self._child: Child | None = None
        self._abilities: dict[str, Abilities] = {}
        self._closed = False
        self._lock = threading.Lock()

    def answer(
        self,
        model: str,
        prompt: Prompt,
        settings: ModelSettings,
        on_event: OnEvent,
        stop: threading.Event,
    ) -> Ending:
        ending: Ending = self._call("answer", model, (prompt, settings), on_event, stop)
        return ending

    def abilities(self, model: str, stop: threading.Event) -> Abilities:
        name = self._directory.litellm_name(model)
        if name not in self._abilities:
            try:
                self._abilities[name] = self._running().call("abilities", name).result(stop=stop)
            except ChildDied:
                return Abilities()  # the answer that follows will say what is wrong
        return self._abilities[name]

    def embed(self, model: str, texts: list[str], stop: threading.Event) -> list[list[float]]:
        vectors: list[list[float]] = self._call("embed", model, (texts,), ignore, stop)
        if len(vectors) != len(texts) or not all(vectors):
            raise ModelError("This model gives no vector for a text; choose an embedder.")
        return vectors

    def _call(
        self,
        method: str,
        model: str,
        request: tuple[object, ...],
        on_event: OnEvent,
        stop: threading.Event,
    ) -> Any:
        endpoint, litellm_name = self._directory.resolve(model)
        patience = self._preferences.get().stall_seconds
        call = self._running().call(method, endpoint, litellm_name, *request, patience)
        try:
            return call.result(on_event, stop)
        except ChildDied as error:
            raise ModelError(
                "The link to {provider} stopped unexpectedly; try again.", provider=endpoint.title
            ) from error

    def warm_up(self) -> None:
        """Start importing LiteLLM while the user types. Nothing is sent."""
        self._running()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._child is not None:
                self._child.close()

    def _running(self) -> Child:
        with self._lock:
            if self._closed:
                raise Cancelled
            if self._child is None or not self._child.alive:
                if self._child is not None:
                    self._child.close()
                server = "stargrove.models.remote.litellm_server:LiteLLMServer"
                self._child = Child(server, threads=MOST_AT_ONCE)
            return self._child
