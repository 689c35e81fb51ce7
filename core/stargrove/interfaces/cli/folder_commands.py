"""`stargrove folders ...`"""

import os
from collections.abc import Iterator
from dataclasses import asdict, fields
from pathlib import Path
from typing import Annotated

import typer

from stargrove import Cancelled, FolderReport, Grove, LinkedFolder, StorageError, UserError
from stargrove.interfaces.cli.terminal import AsJson, Subject, complain, progress_bar, report

app = typer.Typer(help="Keep the documents of a folder up to date.")
FOLDER = typer.Argument(help="Its path, or its id from `folders list`.")


@app.command()
def link(path: Path, subject: Subject = None, as_json: AsJson = False) -> None:
    """Link a folder and read it. It is kept up to date while Stargrove runs.

    Example: stargrove folders link notes --subject garden
    """
    with Grove() as grove, progress_bar() as on_progress:
        folder = grove.folders.link(path) if subject is None else grove.folders.link(path, subject)
        done = grove.folders.sync(folder.id, on_progress=on_progress)
        folder = grove.folders.get(folder.id)
    report(as_json, _fields(folder) | asdict(done), _lines(folder, done))


@app.command("list")
def list_(subject: Subject = None, as_json: AsJson = False) -> None:
    """List the linked folders, with what could not be read.

    Example: stargrove folders list
    """
    with Grove() as grove:
        folders = grove.folders.list(subject)
    lines = (line for folder in folders for line in _lines(folder))
    report(as_json, [_fields(folder) for folder in folders], lines)


@app.command()
def sync(
    folder: Annotated[str | None, FOLDER] = None, subject: Subject = None, as_json: AsJson = False
) -> None:
    """Read what has changed: in one folder, or in all. It fails if one is unavailable.

    Example: stargrove folders sync
    """
    synced, problems = [], []
    with Grove() as grove, progress_bar() as on_progress:
        for each in (
            grove.folders.list(subject) if folder is None else _find(grove, folder, subject)
        ):
            done = FolderReport()
            try:
                done = grove.folders.sync(each.id, on_progress=on_progress)
            except (Cancelled, StorageError):
                raise
            except UserError as problem:
                problems.append(problem)
            synced += [(now, done) for now in grove.folders.list() if now.id == each.id]
    lines = (line for pair in synced for line in _lines(*pair))
    report(as_json, [_fields(each) | asdict(done) for each, done in synced], lines)
    for reason in problems:
        complain(reason)
    raise typer.Exit(1 if problems else 0)


@app.command()
def unlink(
    folder: Annotated[str, FOLDER],
    subject: Subject = None,
    remove_documents: Annotated[
        bool, typer.Option("--remove-documents", help="Take them out of Stargrove too.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Stop following a folder. Its files are not touched.

    Example: stargrove folders unlink notes --remove-documents
    """
    with Grove() as grove, progress_bar() as on_progress:
        [found, *others] = _find(grove, folder, subject)
        if others:
            raise UserError("That folder is linked to several subjects; name one with --subject.")
        done = grove.folders.unlink(
            found.id, remove_documents=remove_documents, on_progress=on_progress
        )
    line = f"Unlinked {found.path}. Documents removed: {done.removed}."
    report(as_json, {"id": found.id, "removed": done.removed}, [line])


def _find(grove: Grove, typed: str, subject: str | None) -> list[LinkedFolder]:
    path = os.path.realpath(os.path.expanduser(typed))  # noqa: PTH111
    return [
        folder for folder in grove.folders.list(subject) if os.path.realpath(folder.path) == path
    ] or [grove.folders.get(typed)]


def _fields(folder: LinkedFolder) -> dict[str, object]:
    return {each.name: getattr(folder, each.name) for each in fields(folder)}


def _lines(folder: LinkedFolder, done: FolderReport | None = None) -> Iterator[str]:
    yield f"{folder.id}  {folder.path}"
    counts = f", {done.added} added, {done.removed} removed" if done else ""
    yield f"  {folder.subject}: {folder.state}, {folder.documents} documents{counts}"
    yield from (f"  {problem}" for problem in folder.problems)
