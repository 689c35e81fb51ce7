"""Emptying this process's caches once any process has erased something."""

from stargrove.memory.likeness import Likeness
from stargrove.memory.retrieval import Retriever
from stargrove.models.local.runtime import LocalRuntime
from stargrove.store.erasure_mark import ErasureMark


class Forgetting:
    def __init__(self, runtime: LocalRuntime, likeness: Likeness, retriever: Retriever) -> None:
        self._runtime, self._likeness, self._retriever = runtime, likeness, retriever
        self.mark: ErasureMark = runtime.erasure_mark
        self._era = self.mark.era()

    def catch_up(self) -> None:
        """A model that is busy is ended by a later call."""
        self._runtime.unload_outdated()
        if (era := self.mark.era()) != self._era:
            self._era = era
            self._likeness.forget()
            self._retriever.forget()
