"""What a strong model finds in a directive that the rules did not.

Its answer is data: a path, a command or a name is kept only if the user wrote those very words.
"""

import re
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from stargrove.agents.directives.places import checkout_at
from stargrove.agents.directives.settings import BACKENDS
from stargrove.dialogue.answerers import Answerer
from stargrove.dialogue.background_model import BackgroundModel
from stargrove.models.exchange import Part

ANSWER_TOKENS = 200
WORDS = ("repo", "name", "check", "scope", "backend", "model")
NUMBERS = {"dollars": ("cost", 1), "minutes": ("seconds", 60), "iterations": ("iterations", 1)}


def read_with(
    background: BackgroundModel, reader: Answerer, directive: Part, stop: threading.Event
) -> dict[str, Any]:
    fields = dict.fromkeys((*WORDS, *NUMBERS))
    found = background.ask(reader, "draft", [directive], fields, ANSWER_TOKENS, stop)
    if not found:
        return {}

    def was_written(words: str) -> bool:
        whole = rf"(?<![A-Za-z0-9_]){re.escape(words)}(?![A-Za-z0-9_])"
        return bool(words and re.search(whole, directive.text))

    values: dict[str, Any] = {
        field: found[field] for field in ("name", "check", "model") if was_written(found[field])
    }
    if was_written(found["repo"]) and (root := checkout_at(Path(found["repo"]))):
        values["repo"] = root
    if (scope := tuple(map(str.strip, found["scope"].splitlines()))) and all(
        map(was_written, scope)
    ):
        values["scope"] = scope
    named = BACKENDS.get(backend := found["backend"].lower())
    if named and re.search(named, directive.text, re.IGNORECASE):
        values["backend"] = backend
    for field, (cap, scale) in NUMBERS.items():
        with suppress(ValueError, OverflowError):
            if (number := float(found[field]) * scale) > 0:
                values[cap] = int(number) if cap == "iterations" else number
    return values
