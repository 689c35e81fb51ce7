"""A grammar for the rest of a call, for a model that was never taught to write one."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from llama_cpp.llama_grammar import SchemaConverter

from stargrove.models.exchange import ToolSpec
from stargrove.models.local.call_formats import HERMES

# The converter spells a count out, one nested group for each.
LARGEST_COUNT = 200
COUNTS = ("minLength", "maxLength", "minItems", "maxItems")


def call_grammar(tools: Sequence[ToolSpec], is_usable: Callable[[str], bool]) -> str:
    """What may follow the opener. A schema that no grammar can express takes any object."""

    def expressible(tool: ToolSpec) -> Mapping[str, Any]:
        try:
            usable = is_usable(_grammar({tool.name: tool.parameters}))
        except (AssertionError, AttributeError, LookupError, TypeError, ValueError):
            usable = False
        return tool.parameters if usable else {"type": "object"}

    return _grammar({tool.name: expressible(tool) for tool in tools})


def _grammar(schemas: Mapping[str, Mapping[str, Any]]) -> str:
    converter: Any = SchemaConverter(  # type: ignore[no-untyped-call]
        prop_order={}, allow_fetch=False, dotall=False, raw_pattern=False
    )
    rules = []
    for number, (name, schema) in enumerate(schemas.items()):
        rule = f"tool{number}"
        copy = json.loads(json.dumps(schema), object_hook=_without_large_counts)
        fields = {"name": {"const": name}, "arguments": converter.resolve_refs(copy, rule)}
        rules.append(converter.visit({"properties": fields, "required": [*fields]}, rule))
    root = f'root ::= [ \\n]? ({" | ".join(rules)}) "\\n"? "{HERMES.closer}"'
    return f"{root}\n{converter.format_grammar()}\n"


def _without_large_counts(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in fields.items()
        if not (key in COUNTS and isinstance(value, int) and value > LARGEST_COUNT)
    }
