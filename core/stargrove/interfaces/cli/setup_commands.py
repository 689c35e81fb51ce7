"""`stargrove preferences ...` and `stargrove self-test`."""

from pathlib import Path
from typing import Annotated, Literal, get_type_hints

import typer

from stargrove import Grove, Preferences
from stargrove.interfaces.cli.assignments import Assignments, read_assignments
from stargrove.interfaces.cli.terminal import AsJson, described, report

preferences = typer.Typer(help="Show and set your preferences, which hold in every space.")

# The window keeps its own place in these, and no user chooses them.
REMEMBERED = "window_layout", "window_space"
CHOICES = {"theme": Literal["dark", "light"], "language": Literal["en", "zh_CN"]}


@preferences.command()
def show(as_json: AsJson = False) -> None:
    """Print every preference.

    Example: stargrove preferences show
    """
    with Grove() as grove:
        _report(grove.preferences.get(), as_json)


@preferences.command("set")
def set_(settings: Assignments, as_json: AsJson = False) -> None:
    """Change preferences, by the names that `preferences show` prints.

    Example: stargrove preferences set theme=dark splitting=off threads=
    """
    kinds = get_type_hints(Preferences) | CHOICES
    kinds = {name: kind for name, kind in kinds.items() if name not in REMEMBERED}
    chosen = read_assignments(settings, kinds, vars(Preferences()))
    with Grove() as grove:
        _report(grove.preferences.update(**chosen), as_json)


def self_test(
    context: typer.Context,
    screenshot: Annotated[Path | None, typer.Option(help="Save the window as a PNG.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check SQLite and llama.cpp, show the window once, and exit.

    Example: stargrove self-test --screenshot window.png
    """
    with Grove() as grove:
        versions = grove.self_test()
    context.obj(screenshot)
    lines = [*(f"{part}: {version}" for part, version in versions.items()), "ok"]
    report(as_json, {"ok": True, **versions}, lines)


def _report(chosen: Preferences, as_json: bool) -> None:
    shown = {name: value for name, value in vars(chosen).items() if name not in REMEMBERED}
    filled = {name: "(default)" if value in (None, "") else value for name, value in shown.items()}
    report(as_json, shown, described(filled))
