"""The ways in which local models write a tool call."""

import ast
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from stargrove.models.exchange import ToolCall, ToolSpec

UNREADABLE = (ValueError, RecursionError)
# Models put real line breaks inside strings.
_JSON = json.JSONDecoder(strict=False)


class _Scanner:
    def __init__(self, text: str, at: int) -> None:
        self.text, self.at = text, at

    def take(self, pattern: str) -> re.Match[str] | None:
        """Space before the pattern is skipped."""
        match = re.compile(rf"\s*(?:{pattern})", re.DOTALL).match(self.text, self.at)
        self.at = match.end() if match else self.at
        return match

    def expect(self, pattern: str) -> re.Match[str]:
        if match := self.take(pattern):
            return match
        raise ValueError(pattern)


@dataclass(frozen=True)
class CallFormat:
    """A template that holds all the `signs` teaches this format.

    `read` takes what follows the `opener`, and `name` finds the name in a call that it refused.
    Where values are `bare`, only a tool's schema tells the number 1 from the text "1".
    """

    signs: tuple[str, ...]
    opener: str
    closer: str
    name: str
    read: Callable[[_Scanner], tuple[str, dict[str, Any]]]
    bare: bool = False

    def calls_in(self, text: str, tools: Sequence[ToolSpec]) -> Iterator[ToolCall]:
        """Words between the calls were written before any result, and are passed over."""
        schemas = {tool.name: tool.parameters for tool in tools}
        end = 0
        while (start := text.find(self.opener, end)) >= 0:
            scanner = _Scanner(text, start + len(self.opener))
            try:
                name, values = self.read(scanner)
                arguments = json.dumps(_typed(values, schemas.get(name, {})), ensure_ascii=False)
                arguments.encode()  # an escape can spell half a character
                end = scanner.at
            except UNREADABLE:
                body = text[start + len(self.opener) :].partition(self.opener)[0]
                arguments = self.opener + "".join(body.partition(self.closer)[:2])
                name = found[1] if (found := re.search(self.name, body)) else ""
                end = start + len(arguments)
            yield ToolCall(name, arguments)


def _read_json(scanner: _Scanner) -> tuple[str, dict[str, Any]]:
    scanner.expect(r"(?=\{)")
    call, scanner.at = _JSON.raw_decode(scanner.text, scanner.at)
    name, values = call.get("name"), call.get("arguments", call.get("parameters")) or {}
    values = _JSON.decode(values) if isinstance(values, str) else values
    if not (isinstance(name, str) and name.isprintable() and isinstance(values, dict)):
        raise ValueError("not a call")
    return name, values


def _read_qwen(scanner: _Scanner) -> tuple[str, dict[str, Any]]:
    name, values = scanner.expect(r"<function=([^<>\n]*)>")[1], {}
    # A value is not escaped, so its closing tag counts only where the next tag follows.
    parameter = r"<parameter=([^<>\n]*)>\n?(.*?)\n?</parameter>(?=\s*(?:<parameter=|</function>))"
    while match := scanner.take(parameter):
        values[match[1].strip()] = match[2]
    scanner.expect("</function>")
    return name.strip(), values


def _read_minicpm(scanner: _Scanner) -> tuple[str, dict[str, Any]]:
    quoted = r"""["']([^"'<>]*)["']\s*"""
    name, values = scanner.expect(f"{quoted}>")[1], {}
    value = r"(?:\s*<!\[CDATA\[(.*?)\]\]>\s*|(.*?))"
    while match := scanner.take(f"<param name={quoted}>{value}</param>"):
        values[match[1]] = match[3] if match[2] is None else match[2]
    scanner.expect("</function>")
    return name, values


def _read_glm(scanner: _Scanner) -> tuple[str, dict[str, Any]]:
    name, values = scanner.expect(r"([\w.-]+)")[1], {}
    while match := scanner.take(r"<arg_key>([^<]*)</arg_key>\s*<arg_value>(.*?)</arg_value>"):
        values[match[1].strip()] = match[2]
    scanner.expect("</tool_call>")
    return name, values


def _read_gemma(scanner: _Scanner) -> tuple[str, dict[str, Any]]:
    return scanner.expect(r"call:([^\s{<]*)\s*(?=\{)")[1], _gemma_value(scanner)


def _gemma_value(scanner: _Scanner) -> Any:
    """Like JSON, but keys are bare, and text stands unescaped between two marks."""
    text = r'<\|"\|>(.*?)<\|"\|>'
    if match := scanner.take(text):
        return match[1]
    if scanner.take(r"\["):
        items = []
        while not scanner.take(r"\]"):
            items.append(_gemma_value(scanner))
            scanner.take(",")
        return items
    if scanner.take(r"\{"):
        fields = {}
        while not scanner.take(r"\}"):
            key = (scanner.take(text) or scanner.expect(r'"?([^:{}<"]+)"?'))[1].strip()
            scanner.expect(":")
            fields[key] = _gemma_value(scanner)
            scanner.take(",")
        return fields
    scanner.expect("")
    value, scanner.at = _JSON.raw_decode(scanner.text, scanner.at)
    return value


def _typed(values: dict[str, Any], schema: Mapping[str, Any]) -> dict[str, Any]:
    """Text becomes what its parameter takes. What will not is left for validation to refuse."""
    typed = dict(values)
    for key, value in values.items():
        kinds = _kinds(schema.get("properties", {}).get(key))
        if isinstance(value, str) and kinds and "string" not in kinds:
            typed[key] = _literal(value)
        elif value in ("null", "None") and "null" in kinds:
            typed[key] = None
    return typed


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
        return _JSON.decode(text)
    # Templates print True and ['a'], so that is what some models have learnt.
    with suppress(*UNREADABLE, SyntaxError, TypeError, MemoryError):
        return json.loads(json.dumps(ast.literal_eval(text.strip())))
    return text


_TAG, _END_TAG = "<tool_call>", "</tool_call>"
QWEN = CallFormat(
    (_TAG, "<function=", "<parameter="), _TAG, _END_TAG, r"<function=([\w.-]+)", _read_qwen, True
)
MINICPM = CallFormat(
    ("<function name=", "<param name="),
    "<function name=",
    "</function>",
    r"^\W?([\w.-]+)",
    _read_minicpm,
    True,
)
GLM = CallFormat((_TAG, "<arg_key>"), _TAG, _END_TAG, r"^\s*([\w.-]+)", _read_glm, True)
GEMMA = CallFormat(
    ("<|tool_call>call:",), "<|tool_call>", "<tool_call|>", r"call:([\w.-]+)", _read_gemma
)
HERMES = CallFormat(
    (_TAG, '"name":', '"arguments":'), _TAG, _END_TAG, r'"name"\s*:\s*"([\w.-]+)', _read_json
)


def native_format(template: str) -> CallFormat | None:
    """The format that a chat template teaches, if the template takes tools and we can read it."""
    source = template.replace('\\"', '"')
    if "tools" not in source or "tool_calls" not in source:
        return None
    formats = (QWEN, MINICPM, GLM, GEMMA, HERMES)
    return next((f for f in formats if all(sign in source for sign in f.signs)), None)
