"""A turn's prompt as references, and the same prompt rebuilt from them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from stargrove.forest.kept import keep_text, kept_text
from stargrove.forest.records import load_message, load_path
from stargrove.memory import citations
from stargrove.memory.call_rows import load_rounds
from stargrove.memory.chain import digest
from stargrove.memory.citations import Reference
from stargrove.memory.notes import (
    NoteReference,
    render_excerpts,
    render_insights,
    render_notes,
)
from stargrove.models.exchange import Part, Prompt, ToolSpec
from stargrove.models.fitting import cut_results
from stargrove.store.database import Transaction


def with_recall(transaction: Transaction, prompt: Prompt, references: list[Reference]) -> Prompt:
    lines = citations.lines(transaction, references)
    parts = (Part("user", line, each.id) for line, each in zip(lines, references, strict=True))
    return replace(prompt, recalled=tuple(parts))


def shown_beside(prompt: Prompt) -> frozenset[str]:
    """The sources of the insights and the excerpts, and of the notes that are shown whole."""
    whole = (note.part for note in prompt.notes if note.depth >= prompt.left_out and note.whole)
    return frozenset(part.source_id for part in (*prompt.insights, *prompt.excerpts, *whole))


def prompt_text(prompt: Prompt) -> str:
    """The bytes that a turn's receipt hashes: tools and messages, before any chat template."""
    begun = [{"role": "assistant", "content": prompt.begun.text}] if prompt.begun else []
    sent = [*prompt.tool_schemas(), *prompt.as_messages(), *prompt.round_messages(), *begun]
    sent += [{"image": digest(part.image)} for _, part in prompt.in_order() if part.image]
    return json.dumps(sent, ensure_ascii=False, indent=1)


def seen_parts(prompt: Prompt) -> list[tuple[str, str]]:
    system, *rest = ((kind, part.text) for kind, part in prompt.in_order())
    parts = [system, ("tools", _tools_text(prompt)), *rest]
    for each in prompt.rounds:
        parts.append(("assistant", each.said))
        parts += [("call", f"{r.call.name} {r.call.arguments}") for r in each.results]
        parts += [("result", result.text) for result in each.results]
    return [*parts, ("assistant", prompt.begun.text if prompt.begun else "")]


def describe_turn(
    transaction: Transaction,
    prompt: Prompt,
    notes: Sequence[NoteReference],
    excerpts: Sequence[NoteReference],
    answer_id: str | None,
) -> dict[str, Any]:
    """The history is named by its two ends, so this does not grow with it."""

    def kept(text: str) -> str | None:
        return keep_text(transaction, prompt.system.source_id, text) if text else None

    return {
        "system_prompt": kept(prompt.system.text),
        "tools": kept(_tools_text(prompt)),
        "question": prompt.history[-1].source_id,
        "left_out": prompt.left_out,
        "omitted": prompt.omitted,
        "notes": notes,
        "excerpts": excerpts,
        "insights": [insight.source_id for insight in prompt.insights],
        "rounds": [answer_id, len(prompt.rounds)] if prompt.rounds else None,
        "results_cut_to": prompt.results_cut_to,
        "begun": prompt.begun and prompt.begun.source_id,
        "hash": digest(prompt_text(prompt)),
    }


def rebuild_turn(
    transaction: Transaction, body: dict[str, Any], references: list[Reference]
) -> Prompt:
    path = load_path(transaction, body["question"], body["left_out"])
    tools = json.loads(kept_text(transaction, body.get("tools")) or "[]")
    notes = (NoteReference(*each) for each in body.get("notes", ()))
    excerpts = (NoteReference(*each) for each in body.get("excerpts", ()))
    prompt = Prompt(
        Part("system", kept_text(transaction, body["system_prompt"]), body["session_id"]),
        tuple(Part(message.role, message.text, message.id) for message in path),
        body["left_out"],
        notes=tuple(render_notes(transaction, notes)),
        insights=render_insights(transaction, body.get("insights", ())),
        excerpts=render_excerpts(transaction, excerpts),
        tools=tuple(ToolSpec(**tool) for tool in tools),
        rounds=load_rounds(transaction, *body["rounds"]) if body.get("rounds") else (),
    ).without(body["omitted"])
    if body.get("results_cut_to") is not None:
        prompt = cut_results(prompt, body["results_cut_to"])
    if body["begun"]:
        begun = load_message(transaction, body["begun"])
        prompt = replace(prompt, begun=Part("assistant", begun.text, begun.id))
    return with_recall(transaction, prompt, references)


def _tools_text(prompt: Prompt) -> str:
    tools = [schema["function"] for schema in prompt.tool_schemas()]
    return json.dumps(tools, ensure_ascii=False, indent=1) if tools else ""
