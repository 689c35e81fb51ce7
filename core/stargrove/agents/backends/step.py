"""What the loop asks of a backend, and what it gets back."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from stargrove.agents.records import Assignment, OutputKind
from stargrove.dialogue.extensions import Tool
from stargrove.forest.spaces import Space
from stargrove.models.exchange import Part

StepEnding = Literal["done", "failed", "stopped", "over_allowance"]


@dataclass(frozen=True)
class StepRequest:
    """`prompt` has not passed the gate: the backend knows whether it leaves the machine.

    `resume` is the `resume` of the iteration's last step, or empty for a new conversation. `stop`
    is set for a pause, a kill or a timeout, and the backend then returns as soon as it can.
    """

    space: Space
    node_id: str
    assignment: Assignment
    worktree: Path
    prompt: Sequence[Part]
    tools: Sequence[Tool]
    allowance: float
    resume: Mapping[str, Any]
    stop: threading.Event


def quoted_parts(result: object) -> list[Part]:
    """A tool that quotes the record answers in parts, which name their sources for the gate."""
    items = list(result) if isinstance(result, list | tuple) else [result]
    parts = [each for each in items if isinstance(each, Part)]
    return parts if len(parts) == len(items) else []


class StepListener(Protocol):
    def output(self, kind: OutputKind, text: str) -> None: ...

    def spent(self, cost: float) -> None:
        """The step's cost so far."""

    def resumable(self, resume: Mapping[str, Any]) -> None:
        """How to go on with this conversation, should the step be cut off."""


@dataclass(frozen=True)
class StepResult:
    """`cost` is None if unknown. `resume` is JSON, and holds ids and totals, never text."""

    ending: StepEnding
    text: str = ""
    cost: float | None = None
    cost_basis: Literal["reported", "priced", "free"] = "reported"
    resume: Mapping[str, Any] = field(default_factory=dict)
    error: str = ""


class Backend(Protocol):
    def require_ready(self, assignment: Assignment) -> None:
        """Raise UserError if it is missing, logged out, or has no such route or model."""

    def run(self, request: StepRequest, listener: StepListener) -> StepResult:
        """Raise UserError only if nothing was spent, and trying again cannot help."""
