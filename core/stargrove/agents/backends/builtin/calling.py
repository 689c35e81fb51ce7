"""Running a model's call of a tool. Whatever is wrong with it goes back to the model."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from stargrove.agents.backends.builtin.places import Refused
from stargrove.agents.backends.step import quoted_parts
from stargrove.dialogue.extensions import Tool
from stargrove.dialogue.sentences import shortened
from stargrove.dialogue.toolbox import as_text, checked_arguments
from stargrove.errors import Cancelled, StorageError, UserError
from stargrove.models.calls import LENIENT_JSON, UNREADABLE, typed_call
from stargrove.models.exchange import Part, ToolCall, ToolSpec

# What models have learnt from other programs' tools.
_ALSO_CALLED = {
    "path": ("file_path", "filepath", "filename", "file", "directory", "folder"),
    "content": ("contents", "text"),
    "old_text": ("old_string", "old_str", "old"),
    "new_text": ("new_string", "new_str", "new"),
    "pattern": ("query", "regex", "text"),
    "command": ("cmd",),
}
_VERBATIM = ("content", "old_text", "new_text")
KEPT_BACK = "[The user's policy keeps this from you.]"


class Calling:
    """`source_id` is what the gate judges files and output by. `room` is one result's bytes."""

    def __init__(
        self,
        tools: Sequence[Tool],
        source_id: str,
        room: int,
        withheld: Callable[[Collection[str]], Collection[str]],
    ) -> None:
        self._tools = {tool.name: tool for tool in tools}
        self._source_id, self._room, self._withheld = source_id, room, withheld
        self.specs = tuple(ToolSpec(t.name, t.description, t.parameters) for t in tools)

    def run(self, call: ToolCall) -> tuple[Part, ...]:
        try:
            call = self._tidied(call)
            arguments = checked_arguments(call, self.specs)
        except ValueError as complaint:
            return self.words(f"Error: {complaint}")
        # The check takes white space for nothing, but in a file it is text like any other.
        given = json.loads(call.arguments or "{}", strict=False)
        arguments |= {name: given[name] for name in _VERBATIM if name in arguments}
        tool = self._tools[call.name]
        known = tool.parameters.get("properties", {})
        try:
            result = tool.run(**{name: v for name, v in arguments.items() if name in known})
        except (Cancelled, StorageError):
            raise
        except (Refused, UserError) as error:
            return self.words(f"Error: {error}")
        except OSError as error:
            return self.words(f"Error: {error.strerror or error}.")
        return self._quoted(parts) if (parts := quoted_parts(result)) else self.words(result)

    def words(self, result: object) -> tuple[Part, ...]:
        # The file tools keep within the room, and add a line on how to read on.
        return (Part("user", shortened(as_text(result), self._room + 200), self._source_id),)

    def _quoted(self, parts: Sequence[Part]) -> tuple[Part, ...]:
        denied = set(self._withheld([source for part in parts for source in part.sources]))
        kept, room = [], self._room
        for part in parts:
            if not denied.isdisjoint(part.sources):
                kept.append(Part("user", KEPT_BACK))
            elif room > 0:
                kept.append(replace(part, text=shortened(part.text, room)))
                room -= len(part.text.encode())
        return tuple(kept)

    def _tidied(self, call: ToolCall) -> ToolCall:
        """With our names for its arguments, and numbers that came as text made numbers."""
        try:
            given = LENIENT_JSON.decode(call.arguments)
            if call.name not in self._tools or not isinstance(given, dict):
                return call
            known = self._tools[call.name].parameters.get("properties", {})
            for name in known.keys() - given.keys():
                for other in _ALSO_CALLED.get(name, ()):
                    if other in given and other not in known:
                        given[name] = given.pop(other)
            return typed_call(call.name, given, self.specs)
        except UNREADABLE:
            return call
