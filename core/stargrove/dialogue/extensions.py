"""What a program can pass to Grove: its own model, tools, consolidation and hooks."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from stargrove.errors import UserError
from stargrove.forest.records import Message, Session
from stargrove.models.exchange import Delta, ModelSettings, ToolCall

OWN_MODEL = "own"


@dataclass(frozen=True)
class ModelRequest:
    """`messages` and `tools` are in the form of OpenAI's chat completions."""

    messages: list[dict[str, Any]]
    tools: list[dict[str, Any]]
    settings: ModelSettings


@dataclass(frozen=True)
class Tool:
    """`run` gets the arguments as keywords, once they fit the JSON Schema `parameters`.

    What it returns or raises goes to the model as text. Unless `asks_first` is false, which is for
    a tool that changes nothing outside the forest, it runs only if `confirm` says so.
    """

    name: str
    description: str
    run: Callable[..., object]
    parameters: Mapping[str, Any] = field(
        default_factory=lambda: {"type": "object", "properties": {}}
    )
    _: KW_ONLY
    asks_first: bool = True

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z_][\w-]{0,63}", self.name, re.ASCII):
            raise UserError(
                "A tool cannot be named {name}; use up to 64 letters, digits, _ and -.",
                name=self.name,
            )


@dataclass(frozen=True)
class Consolidation:
    """A digest's parts, and a title. With no `title`, the session keeps its own."""

    about: str
    concluded: str = ""
    open: str = ""
    title: str = ""


# Returns the answer whole, or yields it in pieces.
Model = Callable[[ModelRequest], str | Iterable[str | Delta | ToolCall]]
Confirm = Callable[[Session, ToolCall], bool]
# Gets a session and the messages that it wrote.
Consolidate = Callable[[Session, list[Message]], Consolidation]
TurnHook = Callable[[Session, Message], None]


@dataclass(frozen=True)
class TurnHooks:
    before: TurnHook | None
    after: TurnHook | None
