"""`stargrove digests ...`"""

from typing import Annotated, Literal

import typer

from stargrove import Digest, Grove, UserError
from stargrove.interfaces.cli.terminal import AsJson, Limit, Subject, report, row

app = typer.Typer()

Status = Literal["active", "archived", "trashed", "any"]
Part = Annotated[str | None, typer.Option(help="Left as it is, unless given.")]


@app.callback(invoke_without_command=True)
def digests(
    context: typer.Context,
    subject: Subject = None,
    status: Status = "active",
    as_json: AsJson = False,
) -> None:
    """Work with digests. With no command, list them.

    Example: stargrove digests --subject personal
    """
    if context.invoked_subcommand is None:
        list_(subject, status, as_json)
    elif subject or status != "active" or as_json:
        raise UserError("Put the options after `{name}`.", name=context.invoked_subcommand)


@app.command("list")
def list_(subject: Subject = None, status: Status = "active", as_json: AsJson = False) -> None:
    """List what each session is about, what it concluded, and what is open.

    Example: stargrove digests list --status any
    """
    with Grove() as grove:
        found = grove.digests.list(subject, status=None if status == "any" else status)
    report(as_json, found, map(_block, found))


@app.command()
def show(session: str, as_json: AsJson = False) -> None:
    """Print one session's digest.

    Example: stargrove digests show SESSION
    """
    with Grove() as grove:
        _report(grove, session, as_json)


@app.command()
def edit(
    session: str,
    about: Part = None,
    concluded: Part = None,
    open: Part = None,
    as_json: AsJson = False,
) -> None:
    """Write a digest yourself. Consolidation then leaves it alone.

    Example: stargrove digests edit SESSION --concluded "Ferns go in the north bed."
    """
    parts = {"about": about, "concluded": concluded, "open": open}
    if not (given := {name: text for name, text in parts.items() if text is not None}):
        raise UserError("Nothing is to be changed; give --about, --concluded or --open.")
    with Grove() as grove:
        before = grove.digests.get(session)
        grove.digests.edit(session, **{name: getattr(before, name, "") for name in parts} | given)
        _report(grove, session, as_json)


@app.command()
def reset(session: str, as_json: AsJson = False) -> None:
    """Drop your own digest, so that consolidation writes one again.

    Example: stargrove digests reset SESSION
    """
    with Grove() as grove:
        grove.digests.edit(session, "")
        _report(grove, session, as_json)


@app.command()
def questions(subject: Subject = None, limit: Limit = 5, as_json: AsJson = False) -> None:
    """List what the most recent branches left open.

    Example: stargrove digests questions --limit 10
    """
    with Grove() as grove:
        found = grove.digests.open_questions(subject, limit=limit)
    report(as_json, found, (row(each.session_id, each.title, each.text) for each in found))


def _report(grove: Grove, session: str, as_json: bool) -> None:
    digest = grove.digests.get(grove.sessions.get(session).id)
    missing = "It has no digest yet; `stargrove consolidate` writes one."
    report(as_json, digest, [_block(digest) if digest else missing])


def _block(digest: Digest) -> str:
    return f"{row(digest.session_id, digest.title)}\n{digest.text}\n"
