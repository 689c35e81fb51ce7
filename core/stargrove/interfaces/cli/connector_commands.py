"""`stargrove connectors ...`"""

import getpass
import os
import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from stargrove import Connector, ConnectorKind, Grove, NotFound, SyncReport, UserError
from stargrove.interfaces.cli.terminal import (
    AsJson,
    Subject,
    complain,
    minute,
    progress_bar,
    report,
)

DRY_RUN_LIMIT = 1000
LISTED_ITEMS = 20

app = typer.Typer(help="Read GitHub, Slack, Notion, Zendesk and Gmail into a subject.")
Which = Annotated[str, typer.Argument(help="Its id, or its kind if it is the only one.")]
Fields = Annotated[
    list[str] | None,
    typer.Argument(help="NAME=VALUE each, such as `repository=acme/api since=2026-01-31`."),
]


@app.command()
def kinds(as_json: AsJson = False) -> None:
    """List the services, their fields, and how to get a token.

    Example: stargrove connectors kinds
    """
    with Grove() as grove:
        listed = grove.connectors.kinds()
    report(as_json, listed, (f"{_usage(kind)}\n    {kind.help}" for kind in listed))


@app.command()
def add(
    kind: Annotated[str, typer.Argument(help="A name from `connectors kinds`.")],
    fields: Fields = None,
    subject: Subject = None,
    as_json: AsJson = False,
) -> None:
    """Add a connector. Nothing is sent until you sync it.

    The token comes from STARGROVE_KIND_TOKEN, such as STARGROVE_GITHUB_TOKEN, else from standard
    input or a prompt.

    Example: stargrove connectors add github repository=acme/api --subject repo:acme/api
    """
    with Grove() as grove:
        chosen = _kind(grove, kind)
        typed = _named(chosen, fields or [])
        connector = grove.connectors.add(
            chosen.id, subject=subject or "personal", token=_ask_token(chosen), **typed
        )
    _report_saved(as_json, connector)


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the connectors.

    Example: stargrove connectors list
    """
    with Grove() as grove:
        connectors = grove.connectors.list()
    report(as_json, connectors, map(_line, connectors))


@app.command()
def change(
    connector: Which,
    fields: Fields = None,
    new_token: Annotated[
        bool, typer.Option("--new-token", help="Also read a token, as `add` does.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Change a connector's fields or its token. `NAME=` clears a field.

    Example: stargrove connectors change github since=2026-01-31
    """
    with Grove() as grove:
        found = _find(grove, connector)
        kind = _kind(grove, found.kind)
        if not (typed := _named(kind, fields or [])) and not new_token:
            raise UserError("Nothing is to be changed; give NAME=VALUE, or --new-token.")
        token = _ask_token(kind) if new_token else None
        changed = grove.connectors.change(found.id, token=token, **typed)
    _report_saved(as_json, changed)


@app.command()
def sync(
    connector: Which,
    write: Annotated[bool, typer.Option("--write", help="Store what is found.")] = False,
    full: Annotated[bool, typer.Option("--full", help="Read from the beginning again.")] = False,
    limit: Annotated[
        int | None,
        typer.Option(help=f"End after about so many items. A dry run's is {DRY_RUN_LIMIT}."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show what is new or edited, and with --write store it. Run it again to resume.

    Example: stargrove connectors sync github --write
    """
    with Grove() as grove, progress_bar() as on_progress:
        found = _find(grove, connector)
        synced = grove.connectors.sync(
            found.id,
            write=write,
            full=full,
            limit=DRY_RUN_LIMIT if limit is None and not write else limit,
            token=os.environ.get(_variable(found.kind)),
            on_progress=on_progress,
        )
    report(as_json, synced, _report_lines(synced))
    for problem in synced.problems:
        complain(problem)
    if synced.problems and not synced.complete:
        raise typer.Exit(1)


@app.command()
def remove(connector: Which, as_json: AsJson = False) -> None:
    """Forget a connector and delete its token. What it has read stays.

    Example: stargrove connectors remove github
    """
    with Grove() as grove:
        found = _find(grove, connector)
        grove.connectors.remove(found.id)
    report(as_json, found, [f"Removed {found.title}. What it read stays in {found.subject}."])


def _kind(grove: Grove, name: str) -> ConnectorKind:
    known = {kind.id: kind for kind in grove.connectors.kinds()}
    if name.lower() not in known:
        raise NotFound("There is no such kind; choose one of {names}.", names=", ".join(known))
    return known[name.lower()]


def _find(grove: Grove, name: str) -> Connector:
    match [each for each in grove.connectors.list() if name.lower() in (each.id, each.kind)]:
        case [connector]:
            return connector
        case []:
            raise NotFound("There is no connector {name}; see `connectors list`.", name=name)
    raise UserError("There are several {name} connectors; give the id of one.", name=name)


def _named(kind: ConnectorKind, arguments: list[str]) -> dict[str, str]:
    """A first value may go without its name, as in `add github acme/api`."""
    names, typed = [field.name for field in kind.fields], {}
    for place, argument in enumerate(arguments):
        name, _, value = argument.partition("=")
        if name in names:
            typed[name] = value
        elif place == 0 and kind.fields[0].required and not (value and name.isidentifier()):
            typed[names[0]] = argument
        else:
            raise UserError(
                "Give each field as NAME=VALUE, and the token at the prompt: {usage}",
                usage=_usage(kind),
            )
    return typed


def _variable(kind: str) -> str:
    """One for each kind, so that a token left in the environment reaches no other service."""
    return f"STARGROVE_{kind.upper()}_TOKEN"


def _ask_token(kind: ConnectorKind) -> str:
    if (known := os.environ.get(_variable(kind.id))) is not None:
        return known
    if not sys.stdin.isatty():
        return sys.stdin.buffer.readline().decode(errors="replace")
    complain(kind.help)
    return getpass.getpass(f"{kind.token_label}{'' if kind.needs_token else ' (optional)'}: ")


def _usage(kind: ConnectorKind) -> str:
    fields = (f"{f.name}=…" if f.required else f"[{f.name}=…]" for f in kind.fields)
    return " ".join([kind.id, *fields])


def _line(connector: Connector) -> str:
    at = connector.synced_at
    synced = f"synced {at.astimezone():%Y-%m-%d %H:%M}" if at else "not synced"
    return f"{connector.id}  {connector.title} -> {connector.subject}  ({synced})"


def _report_saved(as_json: bool, connector: Connector) -> None:
    report(as_json, connector, [_line(connector)])
    if connector.token_is_temporary:
        complain(
            "This computer has no keyring, so the token was not kept; "
            f"set {_variable(connector.kind)} when you sync."
        )


def _report_lines(synced: SyncReport) -> Iterator[str]:
    for item in synced.items[:LISTED_ITEMS]:
        words = " ".join(item.text.split())[:100]
        yield f"{'~' if item.edited else '+'} {minute(item.occurred_at)[:10]}  {words}"
    if (unlisted := synced.added + synced.updated - LISTED_ITEMS) > 0:
        yield f"  and {unlisted} more"
    yield (
        f"New: {synced.added}, edited: {synced.updated}, erased by you: {synced.erased}, "
        f"unreadable: {synced.failed}.{'' if synced.complete else ' There may be more.'}"
    )
    if not synced.written:
        yield "This was a dry run; add --write to store them."
