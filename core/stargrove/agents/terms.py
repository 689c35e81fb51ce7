"""Checking a root's assignment, and drawing a child's from its parent's."""

import os
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from stargrove.agents.caps import ceiling_under, require_valid, require_within
from stargrove.agents.git.scope import outside, tidy_scope
from stargrove.agents.records import STEP_NAMES, Assignment, Caps, Node
from stargrove.errors import UserError

# How a node names the one above it.
PARENT = "parent"
MAX_GOAL_LENGTH, MAX_LINE_LENGTH, MOST_ENTRIES = 100_000, 4000, 500


@dataclass(frozen=True)
class Delegation:
    """All that a node may choose for a child. What it leaves out, the child has as it has."""

    name: str
    goal: str
    check: str | None = None
    scope: Sequence[str] = ()
    commands: Sequence[str] | None = None
    caps: Mapping[str, Any] = field(default_factory=dict)


def tidied(assignment: Assignment) -> Assignment:
    """As it is stored. Raises UserError for whatever can be seen without git or a backend."""
    goal = assignment.goal.strip()
    if not goal:
        raise UserError("The goal is empty; say what the agent should do.")
    if len(goal) > MAX_GOAL_LENGTH:
        raise UserError(
            "A goal holds at most {limit} characters; put the details in a file of the repository.",
            limit=f"{MAX_GOAL_LENGTH:,}",
        )
    require_valid(assignment.caps)
    approvals = _entries(assignment.approvals)
    for step in approvals:
        if step not in STEP_NAMES:
            raise UserError(
                "There is no step {name}; choose one of {names}.",
                name=step,
                names=", ".join(STEP_NAMES),
            )
    return replace(
        assignment,
        goal=goal,
        name=unicodedata.normalize("NFC", assignment.name.strip()),
        check=_line(assignment.check),
        scope=tidy_scope(_entries(assignment.scope)),
        backend=assignment.backend.strip().lower(),
        model=_anchored(_line(assignment.model)),
        commands=_entries(assignment.commands),
        approvals=tuple(step for step in STEP_NAMES if step in approvals),
        base=_line(assignment.base),
    )


def delegated(parent: Node, asked: Delegation, usual_cost: float) -> Assignment:
    """The backend, the model and the approval gates are always the parent's."""
    own = parent.assignment
    if asked.name.strip().casefold() == PARENT:
        raise UserError("A child cannot be named {name}; choose another name.", name=PARENT)
    child = tidied(
        replace(
            own,
            goal=asked.goal,
            name=asked.name,
            check=asked.check,
            scope=tuple(asked.scope),
            commands=own.commands if asked.commands is None else tuple(asked.commands),
            base=parent.branch,
            caps=_child_caps(own.caps, {"cost": usual_cost, **asked.caps}),
        )
    )
    if wider := outside(child.scope, own.scope):
        raise UserError(
            "{path} is outside this agent's scope, which is {scope}; a child's cannot be wider.",
            path=wider[0],
            scope=", ".join(own.scope),
        )
    granted = checks_on_offer(own)
    refused = [each for each in child.commands if each not in own.commands]
    refused += [each for each in [child.check] if each and each not in granted]
    if refused:
        raise UserError(
            "The user has not allowed the command {command}; choose from these, or give none: "
            "{allowed}",
            command=refused[0],
            allowed="; ".join(granted) or "-",
        )
    return replace(child, scope=child.scope or own.scope)


def checks_on_offer(own: Assignment) -> list[str]:
    """For a child. The app runs a check as it is written, so each is one that the user wrote.

    It runs outside any sandbox. So where the user has let nothing run there, none is on offer.
    """
    if own.check is None and own.backend != "builtin":
        return []
    return list(dict.fromkeys(filter(None, (own.check, *own.commands))))


def _child_caps(parent: Caps, asked: Mapping[str, Any]) -> Caps:
    ceiling = ceiling_under(parent)
    caps = replace(ceiling, **asked)
    require_valid(caps)
    require_within(caps, ceiling)
    if "step_cost" not in asked and caps.depth and caps.children and caps.descendants:
        # Its own step would otherwise hold all its money, and leave none for a child.
        return replace(caps, step_cost=min(caps.step_cost, caps.cost / 2))
    return caps


def _anchored(model: str | None) -> str | None:
    """A model file's path must mean the same to the runner, which works in another folder."""
    is_path = model and (model[0] == "." or model.lower().endswith(".gguf"))
    return str(Path(model).absolute()) if model and is_path and os.access(model, os.F_OK) else model


def _entries(typed: Iterable[str]) -> tuple[str, ...]:
    if isinstance(typed, str):
        raise TypeError("give a list, not one string")
    entries = tuple(dict.fromkeys(filter(None, map(_line, typed))))
    if len(entries) > MOST_ENTRIES:
        raise UserError(
            "An agent has at most {limit} paths and as many commands; name fewer.",
            limit=MOST_ENTRIES,
        )
    return entries


def _line(typed: str | None) -> str | None:
    line = (typed or "").strip()
    if len(line) > MAX_LINE_LENGTH or "\0" in line:
        raise UserError(
            "A command, a path or a model's name is plain text of at most {limit} characters.",
            limit=f"{MAX_LINE_LENGTH:,}",
        )
    return line or None
