"""`stargrove fork`, `show` and `sessions ...`"""

from collections.abc import Callable, Iterator
from typing import Annotated, Literal, get_type_hints

import typer

from stargrove import Grove, Message, ModelSettings, Session, UserError
from stargrove.interfaces.cli.assignments import Assignments, Names, read_assignments
from stargrove.interfaces.cli.terminal import AsJson, OneSubject, Subject, described, report, row
from stargrove.interfaces.cli.turn_commands import fan_out

app = typer.Typer()

Title = Annotated[str, typer.Option(help="Without one, the first message gives it.")]
Scope = Annotated[str, typer.Option(help="What it is for.")]
Prompt = Annotated[str | None, typer.Option(help="Sent to the model on every turn.")]
Profile = Annotated[str | None, typer.Option(help="A name from `profiles list`.")]
Status = Annotated[
    Literal["active", "archived", "trashed", "any"] | None,
    typer.Option(help="The default is all but the trash."),
]


def fork(
    session: str,
    at: Annotated[str | None, typer.Option(help="A message; the default is the last.")] = None,
    clean: Annotated[bool, typer.Option("--clean", help="Start with no history.")] = False,
    summary: Annotated[bool, typer.Option("--summary", help="Start from a summary.")] = False,
    title: Title = "",
    scope: Scope = "",
    profile: Profile = None,
    system_prompt: Prompt = None,
    as_json: AsJson = False,
) -> None:
    """Branch a session.

    Example: stargrove fork SESSION --at MESSAGE --title "In full sun"
    """
    with Grove() as grove:
        child = grove.sessions.fork(
            session,
            at,
            clean=clean,
            summary=summary,
            title=title,
            scope=scope,
            profile=profile,
            system_prompt=system_prompt,
        )
    report(as_json, {**vars(child), "session_id": child.id}, [child.id])


def show(
    session: str,
    markdown: Annotated[bool, typer.Option("--markdown", help="As a Markdown page.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print a session's conversation from its root.

    Example: stargrove show SESSION --markdown
    """
    with Grove() as grove:
        path = grove.messages.path(session)
        page = grove.messages.as_markdown(session) if markdown else None
    if page is None:
        report(as_json, {"messages": path}, map(_said, path))
    else:
        report(as_json, {"messages": path, "markdown": page}, [page])


@app.callback(invoke_without_command=True)
def sessions(
    context: typer.Context, subject: Subject = None, status: Status = None, as_json: AsJson = False
) -> None:
    """Work with sessions. With no command, list them.

    Example: stargrove sessions --subject personal
    """
    if context.invoked_subcommand is None:
        list_(subject, status, as_json)
    elif subject or status or as_json:
        raise UserError("Put the options after `{name}`.", name=context.invoked_subcommand)


@app.command("list")
def list_(subject: Subject = None, status: Status = None, as_json: AsJson = False) -> None:
    """List sessions, oldest first.

    Example: stargrove sessions list --status trashed
    """
    with Grove() as grove:
        found = [
            session
            for each in ("active", "archived", "trashed")
            if status in (each, "any") or (status is None and each != "trashed")
            for session in grove.sessions.list(subject, status=each)
        ]
    found.sort(key=lambda session: session.created_at)
    fields = "id", "parent_id", "subject", "title", "digest", "status", "pinned"
    listed = [{field: getattr(session, field) for field in fields} for session in found]
    report(as_json, listed, map(_line, found))


@app.command("show")
def show_one(session: str, as_json: AsJson = False) -> None:
    """Print a session's title, slots, settings and cost.

    Example: stargrove sessions show SESSION
    """
    with Grove() as grove:
        found = {**vars(grove.sessions.get(session)), "cost": grove.sessions.cost(session)}
    report(as_json, found, described(found))


@app.command()
def create(
    subject: OneSubject = "personal",
    title: Title = "",
    scope: Scope = "",
    profile: Profile = None,
    system_prompt: Prompt = None,
    as_json: AsJson = False,
) -> None:
    """Start an empty tree.

    Example: stargrove sessions create --title "Shade garden"
    """
    with Grove() as grove:
        root = grove.sessions.create(
            subject, title=title, scope=scope, profile=profile, system_prompt=system_prompt
        )
    report(as_json, root, [root.id])


@app.command()
def rename(session: str, title: str, as_json: AsJson = False) -> None:
    """Give a session a title of your own.

    Example: stargrove sessions rename SESSION "The north bed"
    """
    with Grove() as grove:
        grove.sessions.rename(session, title)
        renamed = grove.sessions.get(session)
    report(as_json, renamed, [_line(renamed)])


@app.command("set")
def set_(session: str, settings: Assignments, as_json: AsJson = False) -> None:
    """Change a session's settings.

    They are model, temperature, max_tokens, context_length, thinking (on or off), system_prompt,
    scope, recall (other_trees, subject or off), remembered (on or off), and tools and skills
    (names between commas, or none).

    Example: stargrove sessions set SESSION temperature=0.2 "system_prompt=Answer briefly."
    """
    of_model, of_session = get_type_hints(ModelSettings), get_type_hints(Session)
    kinds = of_model | {
        name: of_session[name] for name in ("system_prompt", "scope", "recall", "remembered")
    }
    with Grove() as grove:
        defaults = {
            "system_prompt": grove.preferences.get().system_prompt,
            "scope": "",
            "recall": "other_trees",
            "remembered": True,
        }
        chosen = read_assignments(settings, kinds | {"tools": Names, "skills": Names}, defaults)
        if for_model := {name: chosen[name] for name in of_model.keys() & chosen}:
            grove.sessions.configure(session, **for_model)
        if "tools" in chosen:
            grove.tools.choose(session, chosen["tools"])
        if "skills" in chosen:
            grove.skills.choose(session, chosen["skills"])
        if "scope" in chosen:
            grove.sessions.set_scope(session, chosen["scope"])
        if "system_prompt" in chosen:
            grove.sessions.set_system_prompt(session, chosen["system_prompt"])
        if "recall" in chosen:
            grove.memory.set_recall(session, chosen["recall"])
        if "remembered" in chosen:
            grove.memory.set_remembered(session, chosen["remembered"])
        changed = grove.sessions.get(session)
    report(as_json, changed, described(changed))


@app.command()
def pin(sessions: list[str], as_json: AsJson = False) -> None:
    """Keep sessions at the top of the window's list.

    Example: stargrove sessions pin SESSION
    """
    _change(sessions, lambda grove: grove.sky.pin(sessions), as_json)


@app.command()
def unpin(sessions: list[str], as_json: AsJson = False) -> None:
    """Take sessions' pins out.

    Example: stargrove sessions unpin SESSION
    """
    _change(sessions, lambda grove: grove.sky.pin(sessions, False), as_json)


@app.command()
def archive(sessions: list[str], as_json: AsJson = False) -> None:
    """Take sessions off the map. They are still recalled.

    Example: stargrove sessions archive SESSION OTHER_SESSION
    """
    _change(sessions, lambda grove: grove.sky.archive(sessions), as_json)


@app.command()
def trash(sessions: list[str], as_json: AsJson = False) -> None:
    """Move sessions to the trash. Their forks stay.

    Example: stargrove sessions trash SESSION
    """
    _change(sessions, lambda grove: grove.sky.trash(sessions), as_json)


@app.command()
def restore(sessions: list[str], as_json: AsJson = False) -> None:
    """Bring sessions back from the archive or the trash.

    Example: stargrove sessions restore SESSION
    """

    def restore_each(grove: Grove) -> None:
        for each in sessions:
            grove.sessions.restore(each)

    _change(sessions, restore_each, as_json)


@app.command()
def compare(left: str, right: str, as_json: AsJson = False) -> None:
    """Print what two branches hold after they part.

    Example: stargrove sessions compare SESSION OTHER_SESSION
    """
    with Grove() as grove:
        found = grove.branches.compare(left, right)

    def lines() -> Iterator[str]:
        for session, messages in ((left, found.left), (right, found.right)):
            yield f"== {session}"
            yield from map(_said, messages)

    report(as_json, found, lines())


@app.command()
def send_conclusion(
    session: str,
    to: Annotated[str | None, typer.Option(help="A session; the default is the parent.")] = None,
    as_json: AsJson = False,
) -> None:
    """Put what a session concluded in another's inbox.

    Example: stargrove sessions send-conclusion SESSION --to OTHER_SESSION
    """
    with Grove() as grove:
        insight = grove.branches.send_conclusion(session, to)
    report(as_json, insight, [row(insight.id, insight.text)])


app.command()(fan_out)


def _change(sessions: list[str], change: Callable[[Grove], None], as_json: bool) -> None:
    with Grove() as grove:
        for each in sessions:  # a mistyped id changes none
            grove.sessions.get(each)
        change(grove)
        changed = [grove.sessions.get(each) for each in sessions]
    report(as_json, changed, map(_line, changed))


def _line(session: Session) -> str:
    marks = ["pinned"] * session.pinned + [session.status] * (session.status != "active")
    title = session.title or "(untitled)"
    return row(session.id, session.subject, title, *(f"({mark})" for mark in marks))


def _said(message: Message) -> str:
    return f"{message.role} {message.id}\n{message.text}\n"
