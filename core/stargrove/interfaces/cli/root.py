"""The root command. Commands, flags and JSON fields are a contract with scripts."""

import io
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from stargrove import UserError
from stargrove.interfaces.cli.command_table import SECTIONS
from stargrove.interfaces.cli.terminal import complain

INTERRUPTED = 130
SPACE_VARIABLE = "STARGROVE_SPACE"
EXAMPLE = "Example: "


class _Commands(Mapping[str, Any]):
    """The table's commands, each built when it is asked for."""

    def __init__(self) -> None:
        self._places = {name: row[0] for rows in SECTIONS.values() for name, row in rows.items()}

    def __getitem__(self, name: str) -> Any:
        module, attribute = self._places[name].split(":")
        found = getattr(import_module(f"{__package__}.{module}_commands"), attribute)
        holder = typer.Typer(rich_markup_mode=None)
        if isinstance(found, typer.Typer):
            holder.add_typer(found, name=name)
        else:
            holder.command(name)(found)
        return _set_examples_apart(typer.main.get_group(holder).commands[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


def _set_examples_apart(command: Any) -> Any:
    """A docstring's examples end the help, unwrapped, so that they can be pasted."""
    command.help, *examples = (part.strip() for part in (command.help or "").split(EXAMPLE))
    below = [_set_examples_apart(each) for each in getattr(command, "commands", {}).values()]
    if examples:
        command.epilog = "\n  ".join(
            ["\b\nExamples:" if examples[1:] else "\b\nExample:", *examples]
        )
    elif below:
        command.epilog = below[0].epilog
    return command


class _Root(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        commands: Any = _Commands()
        super().__init__(**settings | {"commands": commands})

    def list_commands(self, ctx: Any) -> list[str]:
        return list(self.commands)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, rows in SECTIONS.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl([(name.ljust(width), row[1]) for name, row in rows.items()])


app = typer.Typer(
    cls=_Root, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)


@app.callback(
    epilog="\b\nExamples:\n"
    "  stargrove models get starter\n"
    '  stargrove chat "What grows in shade?"\n'
    "  stargrove --space Work sessions --json\n"
    "  stargrove sessions rename --help"
)
def stargrove(
    context: typer.Context,
    space: Annotated[
        str | None, typer.Option(metavar="NAME", help="Work in this space, which may be new.")
    ] = None,
) -> None:
    """Think with AI in conversations that branch. With no arguments, the window opens."""
    if space is not None:
        if not space.strip():
            raise UserError("The space has no name; give one, or leave out --space.")
        context.with_resource(_in_space(space))


@contextmanager
def _in_space(name: str) -> Iterator[None]:
    """Through the environment, so that every Grove of this command and its children follows."""
    before = os.environ.get(SPACE_VARIABLE)
    os.environ[SPACE_VARIABLE] = name
    try:
        yield
    finally:
        if before is None:
            del os.environ[SPACE_VARIABLE]
        else:
            os.environ[SPACE_VARIABLE] = before


def run_command(arguments: list[str], show_window_once: Callable[[Path | None], None]) -> int:
    """Returns the exit status. The window is passed in, since the core cannot import it."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        status = app(
            _json_last(arguments),
            prog_name="stargrove",
            standalone_mode=False,
            obj=show_window_once,
        )
    except UserError as error:
        complain(error)
        return 1
    except typer.Abort:
        return INTERRUPTED
    except typer.TyperException as error:
        complain(_with_remedy(error))
        return 2
    except UnicodeEncodeError:
        if not any("\udc80" <= letter <= "\udcff" for letter in "".join(arguments)):
            raise
        complain("An argument is not UTF-8 text; check your terminal's encoding.")
        return 2
    return status or 0


def _json_last(arguments: list[str]) -> list[str]:
    """`--json` may come before the command too."""
    for place, argument in enumerate(arguments):
        if argument == "--json":
            rest = arguments[:place] + arguments[place + 1 :]
            end = rest.index("--") if "--" in rest else len(rest)
            return [*rest[:end], "--json", *rest[end:]]
        if not argument.startswith("--space") and arguments[place - 1 : place] != ["--space"]:
            break
    return arguments


def _with_remedy(error: typer.TyperException) -> str:
    if getattr(error, "option_name", None) == "--space" and "No such" in error.format_message():
        return "Put --space before the command, as in `stargrove --space Work sessions`."
    cause, context = (
        error.format_message().replace("Value error, ", ""),
        getattr(error, "ctx", None),
    )
    if cause.startswith("Got unexpected extra"):  # not quoted, since it may be a key
        cause = "There are too many arguments, or a text lacks its quotes"
    if context is None or cause.endswith("?"):
        return cause
    return f"{cause.rstrip('.')}; see `{context.command_path} --help`."
