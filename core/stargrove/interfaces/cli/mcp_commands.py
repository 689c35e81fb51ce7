"""`stargrove mcp`, and what it may reach."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from stargrove import Grove
from stargrove.interfaces.cli.terminal import AsJson, complain, report
from stargrove.interfaces.mcp.snippets import Agent, Launch

app = typer.Typer()


@app.callback(invoke_without_command=True)
def serve(context: typer.Context) -> None:
    """Serve the granted subjects to a coding agent, on standard input and output.

    Example: stargrove mcp snippet codex
    """
    if context.invoked_subcommand is not None:
        return
    if sys.stdin.isatty():
        complain("An agent starts this itself; see `stargrove mcp snippet --help`. Ctrl+D ends it.")
    from stargrove.interfaces.mcp import server

    server.serve()


@app.command()
def grant(subject: str, as_json: AsJson = False) -> None:
    """Let agents read a subject and add to it.

    Example: stargrove mcp grant repo:acme/api
    """
    with Grove() as grove:
        grove.serving.grants.add(subject)
        _report_grants(grove, as_json)


@app.command()
def revoke(subject: str, as_json: AsJson = False) -> None:
    """Take a subject from agents, also from those that are running.

    Example: stargrove mcp revoke repo:acme/api
    """
    with Grove() as grove:
        grove.serving.grants.remove(subject)
        _report_grants(grove, as_json)


@app.command()
def grants(as_json: AsJson = False) -> None:
    """List the subjects that agents may reach.

    Example: stargrove mcp grants --json
    """
    with Grove() as grove:
        _report_grants(grove, as_json)


@app.command()
def snippet(
    agent: Annotated[Agent, typer.Argument(help="The agent to set up.")], as_json: AsJson = False
) -> None:
    """Print what to paste: a command for Claude Code, TOML for Codex, or JSON for Cursor.

    Example: stargrove mcp snippet claude-code
    """
    with Grove() as grove:
        launch = Launch.of(grove)
    text = launch.snippet(agent)
    report(as_json, {"snippet": text, **asdict(launch)}, [text])


def _report_grants(grove: Grove, as_json: bool) -> None:
    granted = grove.serving.grants.list()
    report(as_json, [{"id": subject} for subject in granted], granted)
    if not granted and not as_json:
        complain("No subject is granted; grant one with `stargrove mcp grant SUBJECT`.")
