"""What a program sees of an agent node. Money is in US dollars, and time in seconds."""

from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal, get_args

# `waiting` is for children to end, and `awaiting_approval` for a gate to be opened.
LiveState = Literal["running", "waiting", "awaiting_approval", "paused"]
NodeEnding = Literal[
    "completed",
    "needs_review",
    "out_of_iterations",
    "out_of_time",
    "out_of_money",
    "failed",
    "stopped",
    "killed",
]
NodeState = LiveState | NodeEnding
StepName = Literal["prepare", "plan", "execute", "review", "commit"]
Signal = Literal["pause", "resume", "finish", "stop", "kill"]
CostBasis = Literal["reported", "priced", "assumed", "free"]
OutputKind = Literal["text", "tool", "result", "notice"]
NodeEventName = (
    NodeState
    | Signal
    | Literal["started", "run_again", "caps_changed", "approved", "told", "crashed"]
    | Literal["merged", "pushed", "discarded"]
)

BRANCH_PREFIX = "stargrove/"
# Who acts, where it is not a node.
USER, APP = "user", "app"

LIVE_STATES: tuple[LiveState, ...] = get_args(LiveState)
STEP_NAMES: tuple[StepName, ...] = get_args(StepName)


@dataclass(frozen=True, kw_only=True)
class Caps:
    """`cost` covers the node's subtree and all its runs. `reserve` is the share kept for clean-up.

    `children` and `descendants` count live nodes, and `failures` iterations that fail in a row.
    `depth` is how many levels may lie below. Where two caps meet, the lower one holds.
    """

    iterations: int = 10
    depth: int = 2
    children: int = 3
    descendants: int = 8
    failures: int = 3
    seconds: float = 3600
    iteration_seconds: float = 1800
    step_seconds: float = 600
    cost: float = 5.0
    iteration_cost: float = 2.5
    step_cost: float = 1.0
    reserve: float = 0.1


@dataclass(frozen=True)
class Assignment:
    """The form that starts a node.

    `check` is a command line that passes when the goal is met. `scope` holds the paths that may
    change, or none for all. `commands` are those that the agent may run, and `approvals` the steps
    that wait for a yes before they begin. `base` is the branch to start from and merge into.
    """

    goal: str
    repo: Path | str
    name: str
    _: KW_ONLY
    check: str | None = None
    scope: tuple[str, ...] = ()
    backend: str = "builtin"
    model: str | None = None
    openrouter: bool = False
    commands: tuple[str, ...] = ()
    approvals: tuple[StepName, ...] = ()
    base: str | None = None
    caps: Caps = field(default_factory=Caps)


@dataclass(frozen=True)
class Budget:
    """`spent` is the subtree's. `set_aside` is what live children and a running step may add.

    `assumed` is the part of `spent` that no backend told, and that was counted at its allowance.
    """

    cap: float
    spent: float
    set_aside: float
    assumed: float = 0.0


@dataclass(frozen=True)
class Node:
    """`id` is its session's. `origin_id` is the session that a root was started from.

    `signal` has been sent and has not yet taken effect. `reason` says why it ended or paused.
    """

    id: str
    parent_id: str | None
    origin_id: str | None
    subject: str
    assignment: Assignment
    branch: str
    worktree: Path
    state: NodeState
    signal: Signal | None
    reason: str
    outcome: Literal["merged", "discarded"] | None
    run: int
    iteration: int
    step: StepName | Literal["check"] | None
    budget: Budget
    seconds_used: float
    created_at: datetime

    @property
    def name(self) -> str:
        """With those of its ancestors, as in `parser.tests`."""
        return self.branch.removeprefix(BRANCH_PREFIX)

    @property
    def is_record(self) -> bool:
        """Restored from an export, without its repository or worktree."""
        return not self.worktree.name

    @property
    def is_live(self) -> bool:
        return self.state in LIVE_STATES


@dataclass(frozen=True)
class NodeStep:
    """One attempt at a step. A cost that the backend did not tell is `assumed`: its allowance."""

    id: int
    node_id: str
    run: int
    iteration: int
    name: StepName | Literal["check"]
    ending: str | None
    cost: float
    cost_basis: CostBasis
    started_at: datetime
    ended_at: datetime | None


@dataclass(frozen=True)
class NodeOutput:
    """A piece of what a step wrote. `cursor` is for asking what came after it."""

    cursor: int
    step_id: int
    kind: OutputKind
    text: str


@dataclass(frozen=True)
class NodeEvent:
    """A signal that was sent, a state that was reached, or another act upon a node.

    `actor` is `user`, `app`, or the id of the node that did it.
    """

    node_id: str
    name: NodeEventName
    actor: str
    at: datetime
