"""`stargrove messages ...` and `stargrove bookmarks ...`"""

import typer

from stargrove import Grove, Message
from stargrove.interfaces.cli import turn_commands
from stargrove.interfaces.cli.terminal import AsJson, described, excerpt, report, row

app = typer.Typer(help="Work with the messages of a session. `stargrove show` prints their ids.")
bookmarks = typer.Typer(help="Mark messages to come back to.")

app.command()(turn_commands.note)
app.command()(turn_commands.edit)
app.command()(turn_commands.retry)
app.command()(turn_commands.resume)


@app.command()
def show(message: str, as_json: AsJson = False) -> None:
    """Print a message, with what it brought, carried and called.

    Example: stargrove messages show MESSAGE
    """
    with Grove() as grove:
        found = grove.messages.get(message)
        brought, calls = grove.chat.brought(found.id), grove.tools.calls(found.id)
        insights = grove.insights.carried_by(found.id)
    lines = [
        *described(found),
        *(row("brought:", each.id, each.kind, each.title) for each in brought),
        *(row("carried:", each.id, excerpt(each.text)) for each in insights),
        *(row("called:", each.name, excerpt(each.arguments), each.outcome) for each in calls),
    ]
    value = {**vars(found), "brought": brought, "insights": insights, "calls": calls}
    report(as_json, value, lines)


@app.command()
def alternatives(session: str, message: str, as_json: AsJson = False) -> None:
    """List a message and its edits or retries, oldest first.

    Example: stargrove messages alternatives SESSION MESSAGE
    """
    with Grove() as grove:
        found = [grove.messages.get(id) for id in grove.messages.alternatives(session, message)]
    report(as_json, found, map(_line, found))


@app.command()
def choose(session: str, message: str, as_json: AsJson = False) -> None:
    """Make the session run through this alternative.

    Example: stargrove messages choose SESSION MESSAGE
    """
    with Grove() as grove:
        grove.messages.choose(session, message)
        changed = grove.sessions.get(session)
    report(as_json, changed, [])


@app.command()
def promote(session: str, message: str, as_json: AsJson = False) -> None:
    """Give an alternative, and what followed it, a star of its own.

    Example: stargrove messages promote SESSION MESSAGE
    """
    with Grove() as grove:
        star = grove.messages.promote(session, message)
    report(as_json, star, [star.id])


@app.command()
def leave_out(session: str, message: str, as_json: AsJson = False) -> None:
    """Keep a message from this session's model. It stays readable.

    Example: stargrove messages leave-out SESSION MESSAGE
    """
    _leave_out(session, message, True, as_json)


@app.command()
def put_back(session: str, message: str, as_json: AsJson = False) -> None:
    """Let the model read a message that was left out.

    Example: stargrove messages put-back SESSION MESSAGE
    """
    _leave_out(session, message, False, as_json)


@bookmarks.command("list")
def list_bookmarks(as_json: AsJson = False) -> None:
    """List the bookmarked messages, the last marked first.

    Example: stargrove bookmarks list
    """
    with Grove() as grove:
        found = grove.messages.bookmarks()
    report(as_json, found, map(_line, found))


@bookmarks.command()
def add(message: str, as_json: AsJson = False) -> None:
    """Bookmark a message.

    Example: stargrove bookmarks add MESSAGE
    """
    _bookmark(message, True, as_json)


@bookmarks.command()
def remove(message: str, as_json: AsJson = False) -> None:
    """Take a message's bookmark off.

    Example: stargrove bookmarks remove MESSAGE
    """
    _bookmark(message, False, as_json)


def _leave_out(session: str, message: str, left_out: bool, as_json: bool) -> None:
    with Grove() as grove:
        grove.messages.leave_out(session, message, left_out)
        ids = grove.messages.left_out(session)
    report(as_json, {"left_out": ids}, [f"Messages left out: {len(ids)}."])


def _bookmark(message: str, marked: bool, as_json: bool) -> None:
    with Grove() as grove:
        grove.messages.bookmark(message, marked)
        changed = grove.messages.get(message)
    report(as_json, changed, [_line(changed)])


def _line(message: Message) -> str:
    return row(message.id, message.role, excerpt(message.text))
