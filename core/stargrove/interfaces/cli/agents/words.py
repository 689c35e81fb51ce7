"""What the commands for agents share: naming one, printing one, and who may steer one."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Annotated, Any

import typer

from stargrove import Grove, Node, UserError
from stargrove.interfaces.cli.agents.caps import as_duration
from stargrove.interfaces.cli.terminal import report, row

NODE_VARIABLE = "STARGROVE_NODE"

Which = Annotated[str, typer.Argument(help="Its id, or its name, such as `parser.tests`.")]


def users_grove() -> Grove:
    """For a command that only the user may give."""
    if os.environ.get(NODE_VARIABLE):
        raise UserError(
            "An agent may not start or steer agents from the command line; use the tools that "
            "Stargrove gives you."
        )
    return Grove()


def as_value(node: Node) -> dict[str, Any]:
    return {"name": node.name, **asdict(node)}


def status(node: Node) -> str:
    state = node.state.replace("_", " ")
    if node.outcome:
        return f"{state}, {node.outcome}"
    return f"{state}, told to {node.signal}" if node.signal else state


def position(node: Node) -> str:
    iteration = f"{node.iteration}/{node.assignment.caps.iterations}"
    return f"{iteration} {node.step}" if node.step else iteration


def money(dollars: float) -> str:
    return f"${dollars:.4f}" if 0 < dollars < 0.01 else f"${dollars:.2f}"


def spending(node: Node) -> str:
    """A sum is marked where part of it is assumed."""
    budget = node.budget
    return f"{'~' if budget.assumed else ''}{money(budget.spent)} of {money(budget.cap)}"


def time_used(node: Node) -> str:
    return as_duration(round(node.seconds_used))


def line(node: Node) -> str:
    return row(node.name, status(node), position(node), spending(node), time_used(node))


def tree_lines(nodes: Iterable[Node]) -> Iterator[str]:
    for node in nodes:
        yield "  " * node.name.count(".") + f"{line(node)}  {node.id}"


def next_step(node: Node) -> str:
    """What the user can do about a node that no longer goes on by itself."""
    if node.state == "awaiting_approval" and node.signal in (None, "finish"):
        return f"Let its {node.step} step begin with `stargrove agent approve {node.name}`."
    if node.state == "paused":
        return f"Go on with `stargrove agent resume {node.name}`."
    if node.is_live:
        return f"Follow it with `stargrove agent watch {node.name}`."
    if node.outcome or node.is_record:
        return ""
    return f"See its work on {node.branch} with `stargrove agent review {node.name}`."


def report_node(as_json: bool, node: Node) -> None:
    report(as_json, as_value(node), filter(None, (line(node), node.reason, next_step(node))))
