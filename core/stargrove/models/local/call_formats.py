"""The ways in which local models write a tool call."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from stargrove.models.calls import LENIENT_JSON, UNREADABLE, typed_call
from stargrove.models.exchange import ToolCall, ToolSpec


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
    Gemma's template ends the model's turn after a round that `shows_words`.
    """

    signs: tuple[str, ...]
    opener: str
    closer: str
    name: str
    read: Callable[[_Scanner], tuple[str, dict[str, Any]]]
    bare: bool = False
    shows_words: bool = True

    def calls_in(self, text: str, tools: Sequence[ToolSpec]) -> Iterator[ToolCall]:
        """Words between the calls were written before any result, and are passed over."""
        end = 0
        while (start := text.find(self.opener, end)) >= 0:
            scanner = _Scanner(text, start + len(self.opener))
            try:
                call = typed_call(*self.read(scanner), tools)
                end = scanner.at
            except UNREADABLE:
                body = text[start + len(self.opener) :].partition(self.opener)[0]
                body = "".join(body.partition(self.closer)[:2])
                name = found[1] if (found := re.search(self.name, body)) else ""
                call = ToolCall(name, self.opener + body)
                end = start + len(call.arguments)
            yield call


def _read_json(scanner: _Scanner) -> tuple[str, dict[str, Any]]:
    scanner.expect(r"(?=\{)")
    call, scanner.at = LENIENT_JSON.raw_decode(scanner.text, scanner.at)
    name, values = call.get("name"), call.get("arguments", call.get("parameters")) or {}
    values = LENIENT_JSON.decode(values) if isinstance(values, str) else values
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
    value, scanner.at = LENIENT_JSON.raw_decode(scanner.text, scanner.at)
    return value


QWEN = CallFormat(
    signs=("<tool_call>", "<function=", "<parameter="),
    opener="<tool_call>",
    closer="</tool_call>",
    name=r"<function=([\w.-]+)",
    read=_read_qwen,
    bare=True,
)
MINICPM = CallFormat(
    signs=("<function name=", "<param name="),
    opener="<function name=",
    closer="</function>",
    name=r"^\W?([\w.-]+)",
    read=_read_minicpm,
    bare=True,
)
GLM = CallFormat(
    signs=("<tool_call>", "<arg_key>"),
    opener="<tool_call>",
    closer="</tool_call>",
    name=r"^\s*([\w.-]+)",
    read=_read_glm,
    bare=True,
)
GEMMA = CallFormat(
    signs=("<|tool_call>call:",),
    opener="<|tool_call>",
    closer="<tool_call|>",
    name=r"call:([\w.-]+)",
    read=_read_gemma,
    shows_words=False,
)
HERMES = CallFormat(
    signs=("<tool_call>", '"name":', '"arguments":'),
    opener="<tool_call>",
    closer="</tool_call>",
    name=r'"name"\s*:\s*"([\w.-]+)',
    read=_read_json,
)


def native_format(template: str) -> CallFormat | None:
    """The format that a chat template teaches, if the template takes tools and we can read it."""
    source = template.replace('\\"', '"')
    if "tools" not in source or "tool_calls" not in source:
        return None
    formats = (QWEN, MINICPM, GLM, GEMMA, HERMES)
    return next((f for f in formats if all(sign in source for sign in f.signs)), None)
