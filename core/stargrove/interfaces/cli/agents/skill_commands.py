"""`stargrove agent skill`: the `/stargrove` skill for Claude Code and Codex."""

from typing import Annotated

import typer

from stargrove import Grove, SkillPlace
from stargrove.interfaces.cli.terminal import AsJson, report

app = typer.Typer(help="The /stargrove skill for Claude Code and Codex.", no_args_is_help=True)

Programs = Annotated[list[str] | None, typer.Argument(help="claude or codex. Leave out for both.")]


@app.command()
def status(as_json: AsJson = False) -> None:
    """Say where the skill is, and whether it is up to date.

    Example: stargrove agent skill status
    """
    with Grove() as grove:
        _show(grove.agents.skill.status(), as_json)


@app.command()
def install(programs: Programs = None, as_json: AsJson = False) -> None:
    """Install or update it. Call it as /stargrove in Claude Code, and as $stargrove in Codex.

    Example: stargrove agent skill install claude
    """
    with Grove() as grove:
        _show(grove.agents.skill.install(programs or None), as_json)


@app.command()
def remove(programs: Programs = None, as_json: AsJson = False) -> None:
    """Remove it, unless you have edited it.

    Example: stargrove agent skill remove
    """
    with Grove() as grove:
        _show(grove.agents.skill.remove(programs or None), as_json)


def _show(places: list[SkillPlace], as_json: bool) -> None:
    report(as_json, places, [f"{each.program:7} {each.state:10} {each.path}" for each in places])
