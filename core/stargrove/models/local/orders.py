"""What the parent tells a llama.cpp process."""

from dataclasses import dataclass
from pathlib import Path

from stargrove.models.exchange import Prompt
from stargrove.store.preferences import GpuUse


@dataclass(frozen=True)
class Load:
    """All that needs a new process when it changes. `memory` is the bytes that it will take.

    A process serves the prompts of one `era`, which ends with each erasure.
    """

    path: Path
    modified_ns: int
    context_length: int
    layers: int
    memory: int
    threads: int
    reading_threads: int
    gpu: GpuUse = "off"
    era: float = 0


@dataclass(frozen=True)
class CacheLimits:
    folder: Path
    memory_bytes: int
    disk_bytes: int


@dataclass(frozen=True)
class Sampling:
    temperature: float
    top_k: int
    top_p: float
    min_p: float
    presence_penalty: float


@dataclass(frozen=True)
class Order:
    """One with a `grammar` is background work, and leaves nothing in the branch cache."""

    prompt: Prompt
    max_tokens: int
    thinking: bool
    sampling: Sampling
    grammar: str | None = None
