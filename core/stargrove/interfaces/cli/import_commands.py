"""`stargrove import`, and `stargrove imports` for those that are past."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

from stargrove import Grove, ImportReport, PastImport, UndoneImport
from stargrove.interfaces.cli.terminal import AsJson, Subject, complain, progress_bar, report

MOST_SHOWN = 20
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would happen; change nothing.")]

past = typer.Typer(help="List and undo imports, and answer the memories that they offer.")


def import_(
    paths: list[Path], subject: Subject = None, dry_run: DryRun = False, as_json: AsJson = False
) -> None:
    """Import chat exports, Stargrove exports and documents: files, zips or folders.

    Example: stargrove import chatgpt-export.zip --subject personal
    """
    with Grove() as grove, progress_bar() as on_progress:
        read = grove.imports.preview if dry_run else grove.imports.run
        done = read(*paths, subject=subject, on_progress=on_progress)
    fields = {**vars(done), "problems": list(map(str, done.problems)), "dry_run": dry_run}
    fields["skipped"] = [{**vars(each), "reason": str(each.reason)} for each in done.skipped]
    report(as_json, fields, _summary(done, dry_run))
    for problem in done.problems:
        complain(problem)
    if done.problems:
        raise typer.Exit(1)


@past.command("list")
def list_imports(as_json: AsJson = False) -> None:
    """List the imports and syncs that can be undone, newest first.

    Example: stargrove imports list
    """
    with Grove() as grove:
        found = grove.imports.list()
    listed = [
        {**vars(each), "reasons": [{"reason": str(r), "times": n} for r, n in each.reasons]}
        for each in found
    ]
    report(as_json, listed, map(_line, found))


@past.command()
def undo(
    import_id: Annotated[str, typer.Argument(metavar="ID")],
    written_in_too: Annotated[
        bool, typer.Option("--written-in-too", help="Also delete what you wrote on top of it.")
    ] = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Take out what an import added. Conversations that you have written in stay.

    Example: stargrove imports undo IMPORT --dry-run
    """
    with Grove() as grove, progress_bar() as on_progress:
        undone = grove.imports.undo(
            import_id, written_in_too=written_in_too, dry_run=dry_run, on_progress=on_progress
        )
    report(as_json, {**vars(undone), "dry_run": dry_run}, _undone(undone, dry_run))


@past.command()
def offers(subject: Subject = None, as_json: AsJson = False) -> None:
    """List the custom instructions that could become memories.

    Example: stargrove imports offers --subject personal
    """
    with Grove() as grove:
        found = grove.imports.offers(subject)
    report(as_json, found, (f"{each.id}  {each.subject}\n{each.text}\n" for each in found))


@past.command()
def accept(ids: list[str], as_json: AsJson = False) -> None:
    """Make memories of offers.

    Example: stargrove imports accept OFFER
    """
    with Grove() as grove:
        memories = [grove.imports.accept(each) for each in ids]
    report(as_json, memories, (memory.id for memory in memories))


@past.command()
def decline(ids: list[str], as_json: AsJson = False) -> None:
    """Drop offers. A newer export does not make them again.

    Example: stargrove imports decline OFFER
    """
    with Grove() as grove:
        for each in ids:
            grove.imports.decline(each)
    report(as_json, {"declined": len(ids)}, [])


@past.command()
def example(
    subject: str = "examples", language: Literal["en", "zh"] = "en", as_json: AsJson = False
) -> None:
    """Plant three small example trees. Planting again adds nothing.

    Example: stargrove imports example --language zh
    """
    with Grove() as grove:
        grove.imports.example(subject, language=language)
        planted = grove.sessions.list(subject)
    report(as_json, planted, (f"{each.id}  {each.title}" for each in planted))


def _summary(done: ImportReport, dry_run: bool) -> Iterator[str]:
    added = [f"{done.conversations} conversations", f"{done.messages} messages"]
    added += [f"{n} {name}" for name in ("attachments", "documents") if (n := getattr(done, name))]
    yield (
        f"{'Would add' if dry_run else 'Added'} {', '.join(added[:-1])} and {added[-1]}; "
        f"skipped {done.blank} blank and {done.failed} unreadable."
    )
    if done.known:
        yield f"Here already, or erased: {done.known}."
    failures = [each for each in done.skipped if each.outcome == "failed"]
    yield from (f"  {each.title}: {each.reason}" for each in failures[:MOST_SHOWN])
    if len(failures) > MOST_SHOWN:
        yield "  Add --json to see more."
    if done.offers and not dry_run:
        yield f"Offered as memories: {done.offers}. To see them: stargrove imports offers"
    if done.id is not None:
        yield f"To undo it: stargrove imports undo {done.id}"


def _line(each: PastImport) -> str:
    return (
        f"{each.id}  {each.started_at.astimezone():%Y-%m-%d %H:%M}  {', '.join(each.sources)} into "
        f"{', '.join(each.subjects)}: {each.conversations} conversations, {each.messages} "
        f"messages, {each.documents} documents ({each.state})"
    )


def _undone(undone: UndoneImport, dry_run: bool) -> Iterator[str]:
    yield (
        f"{'Would take' if dry_run else 'Took'} out {undone.messages} messages of "
        f"{undone.conversations} conversations, and {undone.documents} documents."
    )
    if undone.written_in:
        yield f"Kept, since you have written in them: {undone.written_in}."
    if undone.continued:
        yield f"Kept, as part of a later import that continued them: {undone.continued}."
