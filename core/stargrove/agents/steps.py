"""Iterations and steps as they are written down, each with its allowance and its cost."""

import json
import math
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from stargrove.agents import states
from stargrove.agents.caps import MOST_DOLLARS, dollars, micro
from stargrove.agents.ledger import add_spending, read_ledger
from stargrove.agents.node_rows import load_node, note_event, update_node
from stargrove.agents.records import CostBasis, Node, OutputKind, StepName
from stargrove.store import changes
from stargrove.store.database import Transaction

CRASHED = "Stargrove was closed or crashed while this agent ran; resume it to go on."
_CURRENT = "(node_id, run, number) = (SELECT id, run, iteration FROM agent_nodes WHERE id = ?)"


@dataclass(frozen=True)
class Iteration:
    """`clock` is the node's `seconds_used` when it began. An open one has no `ending`."""

    number: int
    ending: str | None
    clock: float
    resume: Mapping[str, Any]
    claim: str | None = None


@dataclass(frozen=True)
class Funds:
    """In dollars. `available` includes the `reserve`, and leaves out what children hold."""

    available: float
    reserve: float
    iteration_left: float


@dataclass(frozen=True)
class OpenStep:
    id: int
    allowance: float


def iterations(transaction: Transaction, node_id: str) -> list[Iteration]:
    """Those of the present run, oldest first."""
    rows = transaction.all(
        """SELECT number, ending, clock, resume, claim FROM agent_iterations
           WHERE (node_id, run) = (SELECT id, run FROM agent_nodes WHERE id = ?) ORDER BY number""",
        (node_id,),
    )
    return [
        Iteration(n, end, clock, json.loads(resume), claim) for n, end, clock, resume, claim in rows
    ]


def begin_iteration(transaction: Transaction, node_id: str) -> Iteration:
    node = load_node(transaction, node_id)
    number = node.iteration + 1
    transaction.run(
        """INSERT INTO agent_iterations (node_id, run, number, clock, started_at)
           VALUES (?, ?, ?, ?, ?)""",
        (node_id, node.run, number, node.seconds_used, time.time()),
    )
    update_node(transaction, node_id, iteration=number, step=None, approved=False)
    return Iteration(number, None, node.seconds_used, {})


def end_iteration(transaction: Transaction, node_id: str, ending: str) -> None:
    transaction.run(
        f"UPDATE agent_iterations SET ending = ?, ended_at = ? WHERE {_CURRENT}",
        (ending, time.time(), node_id),
    )


def save_resume(transaction: Transaction, node_id: str, resume: Mapping[str, Any]) -> None:
    transaction.run(
        f"UPDATE agent_iterations SET resume = ? WHERE {_CURRENT}",
        (json.dumps(dict(resume)), node_id),
    )


def save_claim(transaction: Transaction, node_id: str, claim: str | None) -> None:
    transaction.run(f"UPDATE agent_iterations SET claim = ? WHERE {_CURRENT}", (claim, node_id))


def funds(transaction: Transaction, node_id: str) -> Funds:
    return Funds(*map(dollars, _funds(transaction, load_node(transaction, node_id))))


def begin_step(
    transaction: Transaction,
    node_id: str,
    name: StepName | Literal["check"],
    *,
    free: bool = False,
    use_reserve: bool = False,
) -> OpenStep | None:
    """Set the step's allowance aside. None if there is no money for it.

    A `free` step, of the app itself or of a local model, needs none and always begins.
    """
    node = load_node(transaction, node_id)
    allowance = 0
    if not free:
        available, reserve, iteration_left = _funds(transaction, node)
        spendable = available if use_reserve else available - reserve
        allowance = min(spendable, iteration_left, micro(node.assignment.caps.step_cost))
        if allowance <= 0 or not node.is_live:
            return None
    basis = "free" if free else "priced"
    step_id = transaction.value(
        """INSERT INTO agent_steps (node_id, run, iteration, name, allowance, cost_basis,
                                    started_at)
           VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id""",
        (node_id, node.run, node.iteration, name, allowance, basis, time.time()),
    )
    if node.step != name:
        update_node(transaction, node_id, step=name, approved=False)
    _touch(transaction, node_id)
    return OpenStep(step_id, dollars(allowance))


def meter(transaction: Transaction, step_id: int, cost: float) -> None:
    """A running step's cost so far, in dollars. It never goes down."""
    if (running := _running(transaction, step_id)) and _is_believable(cost):
        node_id, _, so_far = running
        _charge(transaction, node_id, step_id, max(micro(cost) - so_far, 0))


def end_step(
    transaction: Transaction,
    step_id: int,
    ending: str,
    cost: float | None,
    basis: CostBasis = "reported",
) -> None:
    """A cost that is unknown is taken to be the whole allowance, or what was metered if more."""
    if (running := _running(transaction, step_id)) is None:
        return
    node_id, allowance, so_far = running
    if cost is not None and _is_believable(cost):
        total = micro(cost)
    else:
        total = max(allowance, so_far)
        basis = "assumed" if total else "free"
    _charge(transaction, node_id, step_id, total - so_far)
    transaction.run(
        "UPDATE agent_steps SET ending = ?, cost_basis = ?, ended_at = ? WHERE id = ?",
        (ending, basis, time.time(), step_id),
    )


def add_output(
    transaction: Transaction, node_id: str, step_id: int, pieces: Iterable[tuple[OutputKind, str]]
) -> None:
    transaction.run_many(
        """INSERT INTO agent_output (node_id, step_id, kind, text)
           SELECT node_id, id, ?, ? FROM agent_steps WHERE id = ?""",
        ((kind, text, step_id) for kind, text in pieces),
    )
    _touch(transaction, node_id)


def recover(transaction: Transaction, node_id: str, reason: str = CRASHED) -> None:
    """Its holder has died. It comes back paused, and its step is charged the whole allowance."""
    transaction.run("UPDATE agent_nodes SET clock_since = NULL WHERE id = ?", (node_id,))
    for step_id in transaction.column(
        "SELECT id FROM agent_steps WHERE node_id = ? AND ended_at IS NULL", (node_id,)
    ):
        end_step(transaction, step_id, "interrupted", None)
    if transaction.value(
        f"SELECT 1 FROM agent_nodes WHERE id = ? AND {states.IS_LIVE} AND state != 'paused'",
        (node_id,),
    ):
        note_event(transaction, node_id, "crashed")
        states.park(transaction, node_id, reason)


def _funds(transaction: Transaction, node: Node) -> tuple[int, int, int]:
    caps = node.assignment.caps
    in_iteration = transaction.value(
        """SELECT coalesce(sum(cost), 0) FROM agent_steps
           WHERE node_id = ? AND run = ? AND iteration = ?""",
        (node.id, node.run, node.iteration),
    )
    return (
        read_ledger(transaction, node.id).available(node.id),
        micro(caps.cost * caps.reserve),
        max(micro(caps.iteration_cost) - in_iteration, 0),
    )


def _is_believable(cost: float) -> bool:
    return math.isfinite(cost) and 0 <= cost <= MOST_DOLLARS


def _running(transaction: Transaction, step_id: int) -> tuple[Any, ...] | None:
    return transaction.one(
        "SELECT node_id, allowance, cost FROM agent_steps WHERE id = ? AND ended_at IS NULL",
        (step_id,),
    )


def _charge(transaction: Transaction, node_id: str, step_id: int, more: int) -> None:
    if more:
        transaction.run("UPDATE agent_steps SET cost = cost + ? WHERE id = ?", (more, step_id))
        add_spending(transaction, node_id, more)
    _touch(transaction, node_id)


def _touch(transaction: Transaction, node_id: str) -> None:
    states.tick(transaction, node_id)
    changes.record(transaction, "agent", node_id)
