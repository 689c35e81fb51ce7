"""`stargrove agent pause`, and the other commands that steer one."""

from collections.abc import Callable
from typing import Annotated, Literal

import typer

from stargrove import Grove, Node
from stargrove.interfaces.cli.agents.caps import StatedCaps, as_options, changed, with_cap_options
from stargrove.interfaces.cli.agents.watching import waited_for
from stargrove.interfaces.cli.agents.words import Which, as_value, report_node, users_grove
from stargrove.interfaces.cli.terminal import AsJson, report

Signal = Literal["pause", "resume", "finish", "stop", "kill"]
Wait = Annotated[bool, typer.Option("--wait", help="Return when it has ended or is paused.")]

SIGNALS: dict[Signal, str] = {
    "pause": "Hold it and all below it now. The step is cut short, and the work is kept.",
    "resume": "Let it and all below it go on.",
    "finish": "End it and all below it after their iterations.",
    "stop": "End it and all below it after their steps.",
    "kill": "End it and all below it now, with every process that they started.",
}

app = typer.Typer()


def _sender_of(signal: Signal) -> Callable[..., None]:
    def send(agent: Which, wait: Wait = False, as_json: AsJson = False) -> None:
        with users_grove() as grove:
            report_when_due(grove, grove.agents.signal(agent, signal), wait, as_json)

    return send


for _signal, _effect in SIGNALS.items():
    _help = f"{_effect}\n\nExample: stargrove agent {_signal} AGENT"
    app.command(_signal, help=_help)(_sender_of(_signal))


@app.command()
def approve(agent: Which, wait: Wait = False, as_json: AsJson = False) -> None:
    """Let the step that it is waiting at begin.

    Example: stargrove agent approve AGENT
    """
    with users_grove() as grove:
        report_when_due(grove, grove.agents.approve(agent), wait, as_json)


@app.command()
def tell(agent: Which, text: str, as_json: AsJson = False) -> None:
    """Write to it. It reads the message at the start of its next step.

    Example: stargrove agent tell AGENT "Leave the public API as it is."
    """
    with users_grove() as grove:
        grove.agents.tell(agent, text)
        node = grove.agents.get(agent)
    when = "at its next step" if node.is_live else "if it is run again"
    report(as_json, as_value(node), [f"{node.name} will read that {when}."])


@app.command()
@with_cap_options
def caps(agent: Which, as_json: AsJson = False, *, stated: StatedCaps) -> None:
    """Show its caps, or change them from its next step on.

    Example: stargrove agent caps AGENT --max-cost 8 --max-time 2h
    """
    with users_grove() if stated else Grove() as grove:
        node = grove.agents.get(agent)
        if stated:
            node = grove.agents.set_caps(node.id, changed(node.assignment.caps, stated))
    report(as_json, as_value(node), map(" ".join, as_options(node.assignment.caps)))


@app.command()
@with_cap_options
def run_again(
    agent: Which, wait: Wait = False, as_json: AsJson = False, *, stated: StatedCaps
) -> None:
    """Have one that has ended go on. Iterations and time start afresh, and its cost does not.

    Example: stargrove agent run-again AGENT --max-cost 10
    """
    with users_grove() as grove:
        node = grove.agents.get(agent)
        node = grove.agents.run_again(node.id, changed(node.assignment.caps, stated))
        report_when_due(grove, node, wait, as_json)


def report_when_due(grove: Grove, node: Node, wait: bool, as_json: bool) -> None:
    report_node(as_json, waited_for(grove, node) if wait else node)
