"""Results on standard output, and progress on standard error."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from datetime import datetime
from typing import Annotated

import typer

from stargrove.progress import OnProgress, Progress, Stage, ignore

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
Subject = Annotated[str | None, typer.Option(help="The subject, such as `personal`.")]
OneSubject = Annotated[str, typer.Option(help="The subject.")]
Limit = Annotated[int, typer.Option(min=1, max=1_000_000, help="List no more than so many.")]

EXCERPT_LENGTH = 100
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def harmless(text: str) -> str:
    """Stored text must not drive the terminal."""
    return CONTROL_CHARACTERS.sub("", text)


def row(*cells: object) -> str:
    """One line of a list, whatever its cells hold. Empty ones are left out."""
    return "  ".join(" ".join(str(cell).split()) for cell in cells if cell not in (None, ""))


def excerpt(text: str) -> str:
    words = " ".join(text[: 10 * EXCERPT_LENGTH].split())
    return words if len(words) <= EXCERPT_LENGTH else f"{words[: EXCERPT_LENGTH - 1]}…"


def minute(at: datetime) -> str:
    try:
        at = at.astimezone()
    except (OverflowError, OSError, ValueError):  # beyond this system's calendar
        return at.isoformat(" ", "minutes")
    return f"{at:%Y-%m-%d %H:%M}"


def described(record: object) -> Iterator[str]:
    """A line for each field of a dataclass or a dictionary that has a value."""
    for name, value in (record if isinstance(record, dict) else vars(record)).items():
        if is_dataclass(value):
            yield from described(value)
        elif value not in (None, ""):
            yield f"{name}: {_in_words(value)}"


def report(as_json: bool, value: object, lines: Iterable[str]) -> None:
    if as_json:
        written = json.dumps(value, ensure_ascii=False, default=_plain)
        # JSON escapes only the first block of control characters by itself.
        print(CONTROL_CHARACTERS.sub(lambda found: f"\\u{ord(found[0]):04x}", written))
    else:
        for line in lines:
            print(harmless(line))
    sys.stdout.flush()


def complain(sentence: object) -> None:
    print(harmless(" ".join(str(sentence).split())), file=sys.stderr)


@contextmanager
def progress_bar(first: Stage = "waiting") -> Iterator[OnProgress]:
    """Shown only on a terminal. It sweeps while the amount of work is unknown."""
    if not sys.stderr.isatty():
        yield ignore
        return
    import rich.console
    import rich.progress

    console = rich.console.Console(stderr=True)
    with rich.progress.Progress(console=console, transient=True, redirect_stdout=False) as bar:
        tasks: dict[tuple[Stage, bool], rich.progress.TaskID] = {}

        def show(progress: Progress) -> None:
            # Each stage is a task of its own, since rich cannot forget a total or a pace.
            stage, total = (progress.stage, progress.total > 0), progress.total or None
            if stage not in tasks:
                while tasks:
                    bar.remove_task(tasks.popitem()[1])
                title = progress.stage.replace("_", " ").capitalize()
                tasks[stage] = bar.add_task(title, total=total, completed=progress.done)
            bar.update(tasks[stage], completed=progress.done, total=total)

        show(Progress(first))
        yield show


def _in_words(value: object) -> str:
    match value:
        case bool():
            return "on" if value else "off"
        case datetime():
            return minute(value)
        case tuple() | list():
            return ", ".join(map(str, value)) or "none"
    return str(value).replace("\n", "\n  ")


def _plain(value: object) -> object:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    return value.isoformat() if isinstance(value, datetime) else str(value)
