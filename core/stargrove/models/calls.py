"""Tool calls as every backend hands them on, and as every backend can take them back."""

import ast
import json
import re
import secrets
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from stargrove.models.exchange import Prompt, Round, ToolCall, ToolSpec

UNREADABLE = (ValueError, RecursionError)
# Models put real line breaks inside strings.
LENIENT_JSON = json.JSONDecoder(strict=False)
NAMELESS = "unknown"


def typed_call(name: str, values: object, tools: Sequence[ToolSpec]) -> ToolCall:
    """Text becomes what its parameter takes, if it can. Raises one of UNREADABLE."""
    if not isinstance(values, dict):
        raise ValueError("arguments have names")
    schema = next((tool.parameters for tool in tools if tool.name == name), {})
    typed = dict(values)
    for key, value in values.items():
        kinds = _kinds(schema.get("properties", {}).get(key))
        if isinstance(value, str) and kinds and "string" not in kinds:
            typed[key] = _literal(value)
        elif value in ("null", "None") and "null" in kinds:
            typed[key] = None
    arguments = json.dumps(typed, ensure_ascii=False, allow_nan=False)
    arguments.encode()  # an escape can spell half a character
    return ToolCall(name, arguments)


def with_ids(calls: Iterable[ToolCall], prompt: Prompt) -> tuple[ToolCall, ...]:
    """Some servers give no ids, or the same ones in every round."""
    taken = {"", *(result.call.id for each in prompt.rounds for result in each.results)}
    named = []
    for call in calls:
        named.append(replace(call, id=f"call_{secrets.token_hex(8)}") if call.id in taken else call)
        taken.add(call.id)
    return tuple(named)


def well_formed(prompt: Prompt) -> Prompt:
    """Providers and templates refuse a malformed call, so it goes back with no arguments."""
    known = {tool.name for tool in prompt.tools}

    def mended(call: ToolCall) -> ToolCall:
        is_name = call.name in known or re.fullmatch(r"[A-Za-z_][\w-]{0,63}", call.name, re.ASCII)
        arguments = "{}"
        with suppress(*UNREADABLE):
            arguments = typed_call("", json.loads(call.arguments), ()).arguments
        return ToolCall(call.name if is_name else NAMELESS, arguments, call.id)

    rounds = (
        replace(each, results=tuple(replace(r, call=mended(r.call)) for r in each.results))
        for each in prompt.rounds
    )
    return replace(prompt, rounds=tuple(rounds))


def carry(model: str, fields: Mapping[str, Any]) -> str:
    kept = {name: value for name, value in fields.items() if value}
    return json.dumps({model: kept}, ensure_ascii=False) if kept else ""


def carried_for(model: str, each: Round) -> dict[str, Any]:
    """Only the model that did the reasoning gets it back."""
    return dict(json.loads(each.carried or "{}").get(model, {}))


def _kinds(schema: object) -> set[str]:
    if not isinstance(schema, Mapping):
        return set()
    if stated := schema.get("type"):
        return {stated} if isinstance(stated, str) else set(stated)
    if choices := schema.get("enum"):
        return {"string" if isinstance(choice, str) else "other" for choice in choices}
    options = (*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ()))
    return {"other"} if "$ref" in schema else set().union(*map(_kinds, options))


def _literal(text: str) -> Any:
    with suppress(*UNREADABLE):
        return LENIENT_JSON.decode(text)
    # Templates print True and ['a'], so that is what some models have learnt.
    with suppress(*UNREADABLE, SyntaxError, TypeError, MemoryError):
        return json.loads(json.dumps(ast.literal_eval(text.strip())))
    return text
