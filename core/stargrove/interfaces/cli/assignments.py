"""Settings as they are typed: `NAME=VALUE` each."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, get_args

import typer
from pydantic import TypeAdapter, ValidationError

from stargrove import UserError

Assignments = Annotated[
    list[str], typer.Argument(metavar="NAME=VALUE...", help="`NAME=` goes back to the default.")
]
Names = list[str] | None


def read_assignments(
    typed: Sequence[str], kinds: Mapping[str, Any], defaults: Mapping[str, object]
) -> dict[str, Any]:
    """The values by name, each of its kind. All are read before any is used."""
    chosen = {}
    for assignment in typed:
        name, equals, value = assignment.partition("=")
        name = name.replace("-", "_")
        if not equals or name not in kinds:
            raise UserError(
                "Give each setting as NAME=VALUE, where NAME is one of {names}.",
                names=", ".join(kinds),
            )
        chosen[name] = _value(name, value, kinds[name]) if value else defaults.get(name)
    return chosen


def read_names(typed: str) -> list[str]:
    """Names between commas, or `none`."""
    names = (name.strip() for name in typed.replace("，", ",").split(","))
    return [] if typed == "none" else [name for name in names if name]


def _value(name: str, typed: str, kind: Any) -> object:
    if kind == Names:
        return read_names(typed)
    try:
        return TypeAdapter(kind).validate_python(typed)
    except ValidationError:
        words = {bool: "on or off", int: "a whole number", float: "a number", str: "plain text"}
        choices = get_args(kind) or [kind]
        wanted = " or ".join(words.get(each, each) for each in choices if each is not type(None))
        raise UserError(
            "{name} cannot be {value}; give {wanted}.", name=name, value=typed, wanted=wanted
        ) from None
