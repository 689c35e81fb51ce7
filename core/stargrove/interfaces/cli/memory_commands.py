"""`stargrove search`, `context` and `consolidate`."""

from dataclasses import replace
from typing import Annotated

import typer

from stargrove import Grove, Hit
from stargrove.interfaces.cli.terminal import AsJson, Limit, Subject, progress_bar, report


def search(query: str, subject: Subject = None, limit: Limit = 20, as_json: AsJson = False) -> None:
    """Search messages and documents, by keyword and by meaning.

    Example: stargrove search "peanut allergy" --subject personal
    """
    with Grove() as grove:
        hits = grove.memory.search(query, subject, kinds=("message", "document"), limit=limit)
    lines = (f"{hit.occurred_at.date()} {_source(hit)}\n{hit.passage.strip()}\n" for hit in hits)
    report(as_json, hits, lines)


def _source(hit: Hit) -> str:
    if hit.place is None:
        return hit.session_id or hit.id
    return str(replace(hit.place, name=str(hit.place.path or hit.place.url)))


def context(
    task: str,
    subject: Annotated[str, typer.Option(help="The subject, such as `personal`.")],
    max_tokens: Annotated[int, typer.Option(min=1, max=1_000_000)] = 4000,
    as_json: AsJson = False,
) -> None:
    """Print dated, cited lines for a task, within a budget.

    Example: stargrove context "Plan a dinner" --subject personal --max-tokens 500
    """
    with Grove() as grove:
        found = grove.memory.context(subject, task, max_tokens=max_tokens)
    report(as_json, found, [found.text])


def consolidate(
    session: Annotated[str | None, typer.Argument()] = None, as_json: AsJson = False
) -> None:
    """Write digests, compile and embed what is waiting: for a session, or everywhere.

    Example: stargrove consolidate
    """
    with Grove() as grove, progress_bar() as on_progress:
        grove.digests.consolidate(session, on_progress=on_progress)
        if session is None:
            grove.index.catch_up(on_progress=on_progress)
        else:
            grove.memory.compile(grove.sessions.get(session).subject, on_progress=on_progress)
        status = grove.index.status()
    report(as_json, status, [])
