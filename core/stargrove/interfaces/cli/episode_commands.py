"""`stargrove episodes ...`"""

from pathlib import Path
from typing import Annotated

import typer

from stargrove import Episode, Grove, UserError
from stargrove.interfaces.cli.terminal import (
    AsJson,
    Limit,
    OneSubject,
    described,
    excerpt,
    minute,
    report,
    row,
)

app = typer.Typer(help="Read a subject's timeline, and add to it.")


@app.command("list")
def list_(
    subject: OneSubject = "personal",
    before: Annotated[str | None, typer.Option(help="The last episode of the page before.")] = None,
    limit: Limit = 100,
    as_json: AsJson = False,
) -> None:
    """List a subject's timeline, newest first.

    Example: stargrove episodes list --subject user:42 --limit 20
    """
    with Grove() as grove:
        found = grove.episodes.timeline(subject, before=before, limit=limit)
    report(as_json, found, map(_line, found))


@app.command()
def show(episode: str, as_json: AsJson = False) -> None:
    """Print an episode, and the file or page that it came from.

    Example: stargrove episodes show EPISODE
    """
    with Grove() as grove:
        found, place = grove.episodes.get(episode), grove.episodes.place(episode)
    value = {**vars(found), "place": place}
    report(as_json, value, described(value))


@app.command()
def add(
    text: str,
    subject: OneSubject = "personal",
    source: Annotated[str | None, typer.Option(help="The program that it comes from.")] = None,
    type: Annotated[str | None, typer.Option(help="What sort of record it is.")] = None,
    thread: Annotated[str | None, typer.Option(help="The ticket or case that it is of.")] = None,
    idempotency_key: Annotated[
        str | None, typer.Option(help="The same key again adds nothing.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Record something that was said or done, outside any session.

    Example: stargrove episodes add "I moved to Lisbon." --subject user:42 --thread ticket-7
    """
    fields = {"source": source, "type": type, "thread": thread, "idempotency_key": idempotency_key}
    with Grove() as grove:
        given = {name: value for name, value in fields.items() if value is not None}
        added = grove.episodes.add(subject, text, **given)
    report(as_json, added, [added.id])


@app.command()
def mute(episode: str, as_json: AsJson = False) -> None:
    """Keep an episode out of recall and contexts.

    Example: stargrove episodes mute EPISODE
    """
    _mute(episode, True, as_json)


@app.command()
def unmute(episode: str, as_json: AsJson = False) -> None:
    """Let an episode be recalled again.

    Example: stargrove episodes unmute EPISODE
    """
    _mute(episode, False, as_json)


@app.command()
def save(episode: str, file: Path, as_json: AsJson = False) -> None:
    """Write an attachment to a new file.

    Example: stargrove episodes save EPISODE survey.pdf
    """
    with Grove() as grove:
        content = grove.episodes.content(episode)
    try:
        with file.expanduser().open("xb") as written:
            written.write(content)
    except FileExistsError as error:
        raise UserError("{path} exists already; choose another name.", path=file) from error
    except (OSError, RuntimeError) as error:
        raise UserError("{path} cannot be written; choose another place.", path=file) from error
    report(as_json, {"path": file, "bytes": len(content)}, [str(file)])


def _mute(episode: str, muted: bool, as_json: bool) -> None:
    with Grove() as grove:
        grove.episodes.mute(episode, muted)
        changed = grove.episodes.get(episode)
    report(as_json, changed, [_line(changed)])


def _line(episode: Episode) -> str:
    kind, mark = episode.role or episode.type, "(muted)" * episode.muted
    return row(episode.id, minute(episode.occurred_at), kind, excerpt(episode.text), mark)
