"""`stargrove agent start`, and `draft`, which fills in its form from plain language."""

import shlex
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from stargrove import Assignment, AssignmentDraft, Caps, Grove, UserError
from stargrove.interfaces.cli.agents import caps
from stargrove.interfaces.cli.agents.caps import StatedCaps, as_options, changed, with_cap_options
from stargrove.interfaces.cli.agents.control_commands import Wait, report_when_due
from stargrove.interfaces.cli.agents.words import report_node, users_grove
from stargrove.interfaces.cli.assignments import read_names
from stargrove.interfaces.cli.terminal import AsJson, complain, described, harmless, report

T = TypeVar("T")
FromSession = Annotated[
    str | None, typer.Option(metavar="ID", help="The session that this work comes from.")
]

app = typer.Typer()


@app.command()
@with_cap_options
def start(
    goal: Annotated[str, typer.Argument(help="What it should achieve.")],
    repo: Annotated[str, typer.Option(metavar="DIR", help="A folder of the git repository.")],
    name: Annotated[str, typer.Option(metavar="N", help="Its branch is stargrove/N.")],
    backend: Annotated[str, typer.Option(metavar="B", help="See `agent backends`.")] = "builtin",
    model: Annotated[str | None, typer.Option(metavar="M", help="The backend's model.")] = None,
    openrouter: Annotated[
        bool, typer.Option("--openrouter", help="Reach the model through OpenRouter.")
    ] = False,
    check: Annotated[
        str | None, typer.Option(metavar="CMD", help="Passes when the goal is met.")
    ] = None,
    scope: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="All that it may change, from the repository's top."),
    ] = None,
    allow: Annotated[
        list[str] | None, typer.Option(metavar="CMD", help="A command that it may run.")
    ] = None,
    approve: Annotated[
        list[str] | None, typer.Option(metavar="STEP", help="A step that waits for your yes.")
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="BRANCH", help="To start from and merge into.")
    ] = None,
    session: FromSession = None,
    wait: Wait = False,
    as_json: AsJson = False,
    *,
    stated: StatedCaps,
) -> None:
    """Start an agent on a branch and in a worktree of its own. Your checkout is not touched.

    Example: stargrove agent start "Mend the date parser" --repo . --name dates --check pytest
    """
    assignment = Assignment(
        goal,
        repo,
        name,
        check=check,
        scope=tuple(scope or ()),
        backend=backend,
        model=model,
        openrouter=openrouter,
        commands=tuple(allow or ()),
        approvals=tuple(step for typed in approve or () for step in read_names(typed.lower())),  # type: ignore[misc]
        base=base,
        caps=changed(Caps(), stated),
    )
    with users_grove() as grove:
        node = grove.agents.start(assignment, session)
        complain(f"It starts from the last commit of {node.assignment.base}.")
        complain(_notice(grove, node.assignment.backend))
        report_when_due(grove, node, wait, as_json)


@app.command()
def draft(
    directive: Annotated[str, typer.Argument(help="What is wanted, in plain language.")],
    repo: Annotated[
        str, typer.Option(metavar="DIR", help="The repository, if the directive names none.")
    ] = ".",
    session: FromSession = None,
    as_json: AsJson = False,
) -> None:
    """Fill in an agent's form from plain language. Nothing runs without your yes.

    On a terminal it asks for what is missing, and whether to start. Elsewhere it prints the
    command that would.

    Example: stargrove agent draft "Make pytest pass, only in src, for at most 2 dollars"
    """
    asks = not as_json and sys.stdin.isatty() and sys.stdout.isatty()
    with users_grove() if asks else Grove() as grove:
        drafted = grove.agents.draft(directive, session, repo=repo)
        if asks:
            drafted = _completed(drafted)
            if _is_confirmed(grove, drafted.assignment()):
                # Printed first, so that no answer is lost to a refusal.
                report(False, None, [_pasteable(_start_command(drafted, session))])
                return report_node(False, grove.agents.start(drafted.assignment(), session))
    command = _start_command(drafted, session)
    lines = [_pasteable(command)]
    if drafted.missing:
        lines.append(f"Still to decide: {', '.join(drafted.missing)}.")
    return report(as_json, asdict(drafted) | {"command": command}, lines)


def _completed(form: AssignmentDraft) -> AssignmentDraft:
    if "goal" in form.missing:
        form = replace(form, goal=typer.prompt("What should it achieve"))
    if "repo" in form.missing:
        form = replace(form, repo=Path(typer.prompt("The repository's folder").strip(" '\"")))
    if "name" in form.missing:
        form = replace(form, name=typer.prompt("Its name"))
    if "check" in form.missing:
        form = replace(form, check=_optional("A command that passes when it is done") or None)
    if "scope" in form.missing:
        paths = _optional("The only paths that it may change, with commas between")
        form = replace(form, scope=tuple(read_names(paths)))
    if "caps" in form.missing:
        own = form.caps
        stated: StatedCaps = {
            "cost": _asked("The cap on cost", caps.read_money, caps.as_amount(own.cost)),
            "seconds": _asked("The cap on time", caps.read_duration, caps.as_duration(own.seconds)),
            "iterations": _asked("The cap on iterations", caps.read_count, str(own.iterations)),
        }
        form = replace(form, caps=changed(own, stated))
    return replace(form, missing=())


def _optional(question: str) -> str:
    return str(typer.prompt(f"{question} (Enter for none)", "", show_default=False)).strip()


def _asked(what: str, read: Callable[[str, str], T], usual: str) -> T:
    while True:
        try:
            return read(what, typer.prompt(what, usual))
        except UserError as error:
            complain(error)


def _is_confirmed(grove: Grove, form: Assignment) -> bool:
    shown = {
        "goal": form.goal,
        "repo": f"{form.repo} (from its last commit)",
        "name": form.name,
        "check": form.check or "none, so it ends waiting for your review",
        "scope": form.scope or "the whole repository",
        "backend": form.backend + " through OpenRouter" * form.openrouter,
        "model": form.model,
        "caps": f"${caps.as_amount(form.caps.cost)}, {caps.as_duration(form.caps.seconds)}, "
        f"{form.caps.iterations} iterations",
    }
    print(harmless("\n".join([*described(shown), _notice(grove, form.backend)])))
    return typer.confirm("Start it?", default=False)


def _notice(grove: Grove, backend: str) -> str:
    """What holds it in, and what does not."""
    return "".join(each.notice for each in grove.agents.backends() if each.name == backend)


def _pasteable(arguments: list[str]) -> str:
    return shlex.join(["stargrove", *arguments])


def _start_command(drafted: AssignmentDraft, session_id: str | None) -> list[str]:
    """Its arguments. What the directive left open is left out, so that `start` asks for it."""
    options = [
        ("--repo", drafted.repo),
        ("--name", drafted.name),
        ("--backend", drafted.backend),
        ("--model", drafted.model),
        ("--check", drafted.check),
        *(("--scope", path) for path in drafted.scope),
        ("--session", session_id),
        *as_options(drafted.caps, unusual_only=True),
    ]
    given = [word for option, value in options if value for word in (option, str(value))]
    given += ["--openrouter"] * drafted.openrouter
    if drafted.goal.startswith("-"):
        return ["agent", "start", *given, "--", drafted.goal]
    return ["agent", "start", drafted.goal, *given]
