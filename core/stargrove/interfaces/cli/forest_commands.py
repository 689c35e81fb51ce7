"""`stargrove insight`, `insights`, `reflect`, `merge` and `move`."""

from typing import Annotated

import typer

from stargrove import Grove
from stargrove.interfaces.cli.terminal import AsJson, Subject, progress_bar, report


def insight(session: str, text: str, as_json: AsJson = False) -> None:
    """Put a note in a session's inbox. Its next message carries it.

    Example: stargrove insight SESSION "The north bed floods in March."
    """
    with Grove() as grove:
        put = grove.insights.put(session, text)
    report(as_json, put, [put.id])


def insights(
    session: str,
    accept: Annotated[str | None, typer.Option(help="A proposed insight to let through.")] = None,
    dismiss: Annotated[str | None, typer.Option(help="An insight to drop.")] = None,
    as_json: AsJson = False,
) -> None:
    """List a session's inbox.

    Example: stargrove insights SESSION --accept INSIGHT
    """
    with Grove() as grove:
        grove.sessions.get(session)
        if accept is not None:
            grove.insights.accept(accept)
        if dismiss is not None:
            grove.insights.dismiss(dismiss)
        inbox = grove.insights.list(session)
    report(as_json, inbox, (f"{each.id}  {each.state}\n{each.text}\n" for each in inbox))


def reflect(subject: Subject = None, as_json: AsJson = False) -> None:
    """Find branches that overlap, contradict or answer each other, and propose insights.

    Example: stargrove reflect --subject personal
    """
    with Grove() as grove, progress_bar() as on_progress:
        name = "personal" if subject is None else subject
        found = grove.digests.reflect(name, on_progress=on_progress)
    lines = [f"{each.from_id} {each.kind} {each.to_id}" for each in found.relations]
    lines += [f"Proposed for {each.session_id}: {each.text}" for each in found.insights]
    report(as_json, found, lines)


def merge(sessions: list[str], title: str = "", as_json: AsJson = False) -> None:
    """Start a session from the conclusions of several.

    Example: stargrove merge SESSION OTHER_SESSION --title "The plan"
    """
    with Grove() as grove:
        merged = grove.branches.merge(sessions, title=title)
    report(as_json, {"session_id": merged.id}, [merged.id])


def move(
    sessions: list[str],
    subject: Annotated[str, typer.Option(help="The subject to move to, which may be new.")],
    leave_local_only: Annotated[
        bool, typer.Option("--leave-local-only", help="Even out of a local-only subject.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Move the whole trees of these sessions to another subject.

    Example: stargrove move SESSION --subject garden
    """
    with Grove() as grove, progress_bar("moving") as on_progress:
        grove.trees.move(
            sessions, subject, leave_local_only=leave_local_only, on_progress=on_progress
        )
        named = [grove.sessions.get(each) for each in sessions]
    trees = list(dict.fromkeys(each.tree_id for each in named))
    report(as_json, {"subject": named[0].subject, "tree_ids": trees}, trees)
