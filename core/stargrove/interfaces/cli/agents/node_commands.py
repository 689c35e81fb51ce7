"""`stargrove agent ...`: looking at agents. The other verbs join it here."""

import sys
import time
from collections.abc import Iterator
from typing import Annotated, Literal

import typer

from stargrove import (
    AgentBackend,
    Grove,
    Node,
    NodeEvent,
    NodeOutput,
    NodeStep,
    UserError,
)
from stargrove.interfaces.cli.agents import (
    control_commands,
    review_commands,
    skill_commands,
    start_commands,
    words,
)
from stargrove.interfaces.cli.agents.caps import as_options
from stargrove.interfaces.cli.agents.watching import LOOK_SECONDS, follow, goes_on, waited_for
from stargrove.interfaces.cli.agents.words import Which, as_value, report_node, users_grove
from stargrove.interfaces.cli.terminal import (
    AsJson,
    Subject,
    described,
    harmless,
    minute,
    report,
    row,
)

Step = Literal["prepare", "plan", "execute", "review", "commit"]

app = typer.Typer(help="Hand work in a repository to a tree of bounded agents.")


app.add_typer(start_commands.app)


@app.command()
def backends(as_json: AsJson = False) -> None:
    """List what can run an agent, and what holds each one in.

    Example: stargrove agent backends
    """
    with Grove() as grove:
        listed = grove.agents.backends()
    report(as_json, listed, map(_backend_lines, listed))


@app.command("list")
def list_(subject: Subject = None, as_json: AsJson = False) -> None:
    """List the agents, each followed by those below it.

    Example: stargrove agent list
    """
    with Grove() as grove:
        nodes = grove.agents.list(subject)
    report(as_json, list(map(as_value, nodes)), words.tree_lines(nodes))


@app.command()
def show(agent: Which, as_json: AsJson = False) -> None:
    """Print its assignment, its money, its steps and its events.

    Example: stargrove agent show AGENT
    """
    with Grove() as grove:
        node = grove.agents.get(agent)
        steps, events = grove.agents.steps(node.id), grove.agents.events(node.id)
        names = {each.id: each.name for each in grove.agents.list(node.subject)}
    happened = [(step.started_at, _step_line(step)) for step in steps]
    happened += [(event.at, _event_line(event, names)) for event in events]
    lines = [*_details(node), *(f"{minute(at)}  {what}" for at, what in sorted(happened))]
    report(as_json, as_value(node) | {"steps": steps, "events": events}, lines)


@app.command()
def log(
    agent: Which,
    keep_up: Annotated[bool, typer.Option("--follow", help="Go on while it runs.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print what its steps wrote.

    Example: stargrove agent log AGENT --follow
    """
    pieces: list[NodeOutput] = []
    with Grove() as grove:
        node = grove.agents.get(agent)
        while True:
            fresh = grove.agents.output(node.id, pieces[-1].cursor if pieces else 0)
            steps = {step.id: step for step in grove.agents.steps(node.id)} if fresh else {}
            for piece in fresh:
                if not as_json:
                    written = _log_text(piece, pieces[-1] if pieces else None, steps[piece.step_id])
                    print(harmless(written), end="", flush=True)
                pieces.append(piece)
            if not (keep_up and goes_on(node)):
                break
            time.sleep(LOOK_SECONDS)
            node = grove.agents.get(node.id)
    report(as_json, pieces, [""] if pieces and not pieces[-1].text.endswith("\n") else [])


@app.command()
def watch(
    agent: Annotated[str | None, typer.Argument(help="Only this one and those below it.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the live tree, until every agent has ended or is paused.

    Example: stargrove agent watch
    """
    with Grove() as grove:
        top = None if agent is None else grove.agents.get(agent)
        nodes = follow(grove, top, None if as_json else sys.stdout)
    report(as_json, list(map(as_value, nodes)), [] if nodes else ["No agent is at work."])


@app.command()
def wait(agent: Which, as_json: AsJson = False) -> None:
    """Return when it has ended or is paused.

    Example: stargrove agent wait AGENT
    """
    with Grove() as grove:
        report_node(as_json, waited_for(grove, grove.agents.get(agent)))


@app.command()
def prompt(
    step: Step,
    text: Annotated[str | None, typer.Argument(help="Its new wording, for every agent.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Bring Stargrove's own back.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print the prompt of a step, or change it.

    Example: stargrove agent prompt plan "Write a plan of at most five lines."
    """
    if reset and text is not None:
        raise UserError("Give a new prompt or --reset, not both.")
    is_change = reset or text is not None
    with users_grove() if is_change else Grove() as grove:
        if is_change:
            grove.agents.set_step_prompt(step, text)
        wording = grove.agents.step_prompts()[step]
    report(as_json, {"step": step, "text": wording}, [wording])


app.add_typer(control_commands.app)
app.add_typer(review_commands.app)
app.add_typer(skill_commands.app, name="skill")


def _backend_lines(backend: AgentBackend) -> str:
    missing = "" if backend.installed else f"not installed: {backend.install}"
    return f"{row(backend.name, backend.title, missing)}\n    {backend.notice}"


def _details(node: Node) -> Iterator[str]:
    own = node.assignment
    yield words.line(node)
    yield from described(
        {"id": node.id, "reason": node.reason, "subject": node.subject}
        | {name: value for name, value in vars(own).items() if name not in ("name", "caps")}
        | {"scope": own.scope or "the whole repository"}
        | {"branch": node.branch, "worktree": None if node.outcome else node.worktree}
        | {"set aside": words.money(node.budget.set_aside)}
        | {"caps": " ".join(map(" ".join, as_options(own.caps)))}
    )


def _step_line(step: NodeStep) -> str:
    cost = "" if step.cost_basis == "free" else f"{words.money(step.cost)} ({step.cost_basis})"
    return row(f"{step.run}.{step.iteration} {step.name}", step.ending or "running", cost)


def _event_line(event: NodeEvent, names: dict[str, str]) -> str:
    what, who = event.name.replace("_", " "), names.get(event.actor, event.actor)
    return what if event.actor == "app" else f"{what} by {who}"


def _log_text(piece: NodeOutput, before: NodeOutput | None, step: NodeStep) -> str:
    """A model's words come in pieces of any size, which run on."""
    is_same_step = before is not None and before.step_id == piece.step_id
    if before and is_same_step and before.kind == piece.kind == "text":
        return piece.text
    lead = "" if before is None or before.text.endswith("\n") else "\n"
    if not is_same_step:
        lead += f"== {step.run}.{step.iteration} {step.name}\n"
    return lead + ("" if piece.kind == "text" else f"[{piece.kind}] ") + piece.text
