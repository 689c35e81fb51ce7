"""Tool calls on their way from a provider, and rounds on their way back."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from stargrove.models.calls import (
    LENIENT_JSON,
    UNREADABLE,
    carried_for,
    carry,
    typed_call,
    well_formed,
    with_ids,
)
from stargrove.models.exchange import Calls, Prompt, ToolCall

# LiteLLM appends Gemini's signature to a call's id, besides giving it a field.
SIGNATURE_IN_ID = "__thought__"
# These want the plain reasoning of a round back, and some refuse to go on without it.
TAKE_REASONING_BACK = (
    "deepseek/", "moonshot/", "dashscope/", "ollama_chat/", "lm_studio/", "custom_openai/",
)  # fmt: skip
SIGNED_FIELDS = ("provider_specific_fields", "extra_content")


def tool_options(model: str, prompt: Prompt) -> dict[str, Any]:
    # Ollama cannot be told to leave alone the tools that it is given.
    if not prompt.tools or (not prompt.may_call and model.startswith("ollama")):
        return {}
    return {"tools": prompt.tool_schemas(), "tool_choice": None if prompt.may_call else "none"}


def round_messages(model: str, prompt: Prompt) -> list[dict[str, Any]]:
    messages = well_formed(prompt).round_messages()
    calling = (message for message in messages if "tool_calls" in message)
    for message, each in zip(calling, prompt.rounds, strict=True):
        carried = carried_for(model, each)
        signatures = carried.pop("calls", {})
        message |= carried | {"content": each.said if each.said.strip() else None}
        for call in message["tool_calls"]:
            call |= signatures.get(call["id"], {})
    return messages


@dataclass
class _Draft:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    signed: dict[str, Any] = field(default_factory=dict)


class CallCollector:
    """Puts together the fragments of one streamed round."""

    def __init__(self, model: str, prompt: Prompt) -> None:
        self._model, self._prompt = model, prompt
        self._drafts: list[_Draft] = []
        self._reasoning: list[str] = []
        self._blocks: list[dict[str, Any]] = []
        self._details: list[dict[str, Any]] = []
        self._items: list[dict[str, Any]] = []

    def take(self, choice: dict[str, Any]) -> None:
        """`choice` is in LiteLLM's form."""
        delta, own = choice["delta"], choice.get("provider_specific_fields") or {}
        # Gemini keeps a call that it could not read to itself.
        if own.get("native_finish_reason") == "MALFORMED_FUNCTION_CALL":
            self._drafts.append(_Draft(None))
        self._items += delta.get("reasoning_items") or ()
        for fragment in delta.get("tool_calls") or ():
            self._take_call(fragment)
        if self._model.startswith(TAKE_REASONING_BACK):
            self._reasoning.append(delta.get("reasoning_content") or "")
        for block in delta.get("thinking_blocks") or ():
            _extend(self._blocks, block, "thinking")
        for detail in delta.get("reasoning_details") or ():
            _extend(self._details, detail, "summary" if "summary" in detail else "text")

    def calls(self, *, cut_off: bool) -> Calls | None:
        if not (self._drafts and self._prompt.may_call):
            return None
        calls = with_ids(self._read_drafts(cut_off), self._prompt)
        signed = {c.id: d.signed for c, d in zip(calls, self._drafts, strict=True) if d.signed}
        fields = {
            "calls": signed,
            "reasoning_content": "".join(self._reasoning),
            "thinking_blocks": [b for b in self._blocks if b.get("signature") or b.get("data")],
            "reasoning_details": self._details,
            "reasoning_items": self._items,
        }
        return Calls(calls, carry(self._model, fields))

    def _take_call(self, fragment: dict[str, Any]) -> None:
        index, function = fragment.get("index"), fragment.get("function") or {}
        call_id = (fragment.get("id") or "").partition(SIGNATURE_IN_ID)[0]
        name = function.get("name") or ""
        draft = next((each for each in reversed(self._drafts) if each.index == index), None)
        # Some servers give every call the same index.
        if draft is None or (name and draft.name and call_id not in ("", draft.id)):
            self._drafts.append(draft := _Draft(index))
        draft.id, draft.name = draft.id or call_id, draft.name or name
        draft.arguments.append(function.get("arguments") or "")
        draft.signed |= {key: fragment[key] for key in SIGNED_FIELDS if fragment.get(key)}

    def _read_drafts(self, cut_off: bool) -> Iterator[ToolCall]:
        for draft in self._drafts:
            text = "".join(draft.arguments)
            is_whole = draft.name and not (cut_off and draft is self._drafts[-1])
            if is_whole and not text.strip():
                text = "{}"
            call = ToolCall(draft.name, text)
            with suppress(*UNREADABLE):
                call = typed_call(draft.name, LENIENT_JSON.decode(text), self._prompt.tools)
            yield replace(call, id=draft.id)


def _extend(blocks: list[dict[str, Any]], piece: dict[str, Any], text_key: str) -> None:
    """A block of reasoning comes in pieces, until its signature ends it."""
    last = blocks[-1] if blocks else {}
    if last.get("type") != piece.get("type") or last.get("signature") or last.get("data"):
        blocks.append(dict(piece))
        return
    text = (last.get(text_key) or "") + (piece.get(text_key) or "")
    last |= {key: value for key, value in piece.items() if value} | {text_key: text}
