"""Threads, memory and GPU layers for this machine."""

import os
from dataclasses import dataclass

from stargrove.store.preferences import GpuUse

GIGABYTE = 10**9
# Generation waits on memory, so more threads than this only add to the waiting.
MOST_GENERATING_THREADS = 8


@dataclass(frozen=True)
class Gpu:
    name: str
    free: int
    integrated: bool


def total_memory() -> int:
    import psutil

    return psutil.virtual_memory().total


def memory_budget() -> int:
    """What the chat model, the embedder and the branch cache may take together."""
    total = total_memory()
    return total - max(GIGABYTE, total // 10)


def thread_counts() -> tuple[int, int]:
    """For generating and for reading. Hyper-threads slow both down."""
    import psutil

    cores = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    # Every step waits for its slowest thread, so a machine that can spare a core keeps one free.
    reading = cores - 1 if cores > 4 else cores
    return min(reading, MOST_GENERATING_THREADS), reading


def usable_gpus(found: list[Gpu], use: GpuUse) -> list[Gpu]:
    """llama.cpp passes over an integrated GPU if there is a dedicated one."""
    dedicated = [gpu for gpu in found if not gpu.integrated]
    return {"dedicated": dedicated, "any": dedicated or found, "off": []}[use]


def gpu_layers(free_gpu_memory: int, model_memory: int, layers: int) -> int:
    """As many layers as fit, counting the output layer as one and leaving room to compute."""
    usable = free_gpu_memory - GIGABYTE // 2
    return max(0, min(layers + 1, (layers + 1) * usable // model_memory))
