"""`stargrove export` and `stargrove subjects export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from stargrove import ExportReport, Grove
from stargrove.interfaces.cli.terminal import AsJson, progress_bar, report

File = Annotated[Path, typer.Argument(help="The zip to write.", readable=False)]
Language = Annotated[Literal["en", "zh"], typer.Option(help="Of the headings in the notes.")]


def export(
    file: File,
    session: Annotated[str | None, typer.Option(help="Only this session's tree.")] = None,
    language: Language = "en",
    as_json: AsJson = False,
) -> None:
    """Write everything, or one tree, to a zip that `import` restores and Obsidian opens.

    Example: stargrove export everything.zip
    """
    with Grove() as grove, progress_bar() as on_progress:
        if session is None:
            done = grove.exports.everything(file, language=language, on_progress=on_progress)
        else:
            done = grove.exports.tree(session, file, language=language, on_progress=on_progress)
    _report(as_json, done)


def export_subject(
    subject: str, file: File, language: Language = "en", as_json: AsJson = False
) -> None:
    """Write a subject to a zip that `import` restores and Obsidian opens.

    Example: stargrove subjects export personal personal.zip
    """
    with Grove() as grove, progress_bar() as on_progress:
        done = grove.exports.subject(subject, file, language=language, on_progress=on_progress)
    _report(as_json, done)


def _report(as_json: bool, done: ExportReport) -> None:
    summary = (
        f"Exported to {done.path}. Conversations: {done.conversations}, messages: {done.messages}, "
        f"documents: {done.documents}, memories: {done.memories}."
    )
    report(as_json, done, [summary])
