"""`stargrove memories ...`"""

from collections.abc import Callable
from typing import Annotated, Literal

import typer

from stargrove import Grove, Memory
from stargrove.interfaces.cli.terminal import (
    AsJson,
    Limit,
    OneSubject,
    described,
    minute,
    report,
    row,
)

app = typer.Typer(help="Review and correct what is remembered.")

Kind = Literal["fact", "preference", "decision", "procedure", "summary", "artifact"]


@app.command("list")
def list_(
    subject: OneSubject = "personal",
    kind: Kind | None = None,
    limit: Limit = 1000,
    as_json: AsJson = False,
) -> None:
    """List a subject's memories: the pinned, and then the latest.

    Example: stargrove memories list --subject personal --kind preference
    """
    with Grove() as grove:
        found = grove.memories.list(subject, kind=kind, limit=limit)
    report(as_json, found, map(_line, found))


@app.command()
def show(memory: str, as_json: AsJson = False) -> None:
    """Print a memory, its sources and its versions.

    Example: stargrove memories show MEMORY
    """
    with Grove() as grove:
        found, versions = grove.memories.get(memory), grove.memories.history(memory)
    past = (f"  {row(minute(each.created_at), each.author, each.text)}" for each in versions)
    report(as_json, {**vars(found), "history": versions}, [*described(found), "history:", *past])


@app.command()
def add(
    text: str, subject: OneSubject = "personal", kind: Kind = "fact", as_json: AsJson = False
) -> None:
    """Write a memory that every session of the subject can recall.

    Example: stargrove memories add "I am allergic to peanuts."
    """
    with Grove() as grove:
        added = grove.memories.add(subject, text, kind=kind)
    report(as_json, added, [added.id])


@app.command()
def edit(memory: str, text: str, kind: Kind | None = None, as_json: AsJson = False) -> None:
    """Make a new version of a memory.

    Example: stargrove memories edit MEMORY "I am allergic to all nuts."
    """
    _change(memory, lambda grove: grove.memories.edit(memory, text, kind=kind), as_json)


@app.command()
def pin(memory: str, as_json: AsJson = False) -> None:
    """Have a memory recalled first, from every session.

    Example: stargrove memories pin MEMORY
    """
    _change(memory, lambda grove: grove.memories.pin(memory), as_json)


@app.command()
def unpin(memory: str, as_json: AsJson = False) -> None:
    """Take a memory's pin out.

    Example: stargrove memories unpin MEMORY
    """
    _change(memory, lambda grove: grove.memories.pin(memory, False), as_json)


@app.command()
def retire(memory: str, as_json: AsJson = False) -> None:
    """Stop recalling a memory, and the sentence that it came from.

    Example: stargrove memories retire MEMORY
    """
    _change(memory, lambda grove: grove.memories.retire(memory), as_json)


@app.command()
def restore(memory: str, as_json: AsJson = False) -> None:
    """Recall a retired memory again.

    Example: stargrove memories restore MEMORY
    """
    _change(memory, lambda grove: grove.memories.restore(memory), as_json)


@app.command()
def merge(
    memories: list[str],
    text: Annotated[str | None, typer.Option(help="The default is all their texts.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make several memories into the first.

    Example: stargrove memories merge MEMORY OTHER_MEMORY --text "I live in Lisbon."
    """
    with Grove() as grove:
        merged = grove.memories.merge(memories, text)
    report(as_json, merged, [_line(merged)])


def _change(memory: str, change: Callable[[Grove], object], as_json: bool) -> None:
    with Grove() as grove:
        change(grove)
        changed = grove.memories.get(memory)
    report(as_json, changed, [_line(changed)])


def _line(memory: Memory) -> str:
    marks = ["pinned"] * memory.pinned + [memory.status] * (memory.status != "active")
    return row(memory.id, memory.kind, memory.text, *(f"({mark})" for mark in marks))
