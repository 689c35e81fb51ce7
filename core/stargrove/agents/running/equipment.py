"""What the loops of one space are given."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from stargrove.agents.backends.step import Backend
from stargrove.agents.records import Assignment, Node
from stargrove.agents.running.prompts import StepPrompts
from stargrove.dialogue.extensions import Tool
from stargrove.models.exchange import Part


@dataclass(frozen=True)
class Equipment:
    """`backend` takes a name, and `tools` a node's id. A step that `is_free` needs no allowance."""

    backend: Callable[[str], Backend]
    is_free: Callable[[Assignment], bool]
    tools: Callable[[str], Sequence[Tool]]
    brief: Callable[[Node, threading.Event], list[Part]]
    prompts: StepPrompts
    retry_seconds: float = 5.0
