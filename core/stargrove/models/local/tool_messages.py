"""A prompt's tools and rounds, as a chat template takes them."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import cache
from importlib.resources import files
from typing import Any

from stargrove.models.calls import carried_for
from stargrove.models.exchange import Prompt
from stargrove.models.local.call_formats import HERMES, CallFormat

Message = dict[str, Any]
AsPlainText = Callable[[str], str]
# Whose reasoning a round carries. It has no signature, so any local model may read it.
LOCAL = "local"


def native_rounds(prompt: Prompt, form: CallFormat, plain: AsPlainText) -> list[Message]:
    messages = prompt.round_messages()
    calling = (message for message in messages if "tool_calls" in message)
    for message, each in zip(calling, prompt.rounds, strict=True):
        message |= carried_for(LOCAL, each)
        if not form.shows_words:
            message["content"] = ""
        for function in (call["function"] for call in message["tool_calls"]):
            function["arguments"] = {
                # Such a template would print a list as Python does.
                key: _as_json(value) if form.bare and not isinstance(value, str) else value
                for key, value in json.loads(function["arguments"]).items()
            }
    return [all_plain(message, plain) for message in messages]


def with_described_tools(
    messages: list[Message], prompt: Prompt, plain: AsPlainText
) -> list[Message]:
    """For a template that knows only a system prompt, a user and an assistant."""
    messages = list(messages)
    if prompt.tools:
        listed = "\n".join(plain(_as_json(asdict(tool))) for tool in prompt.tools)
        own = [messages.pop(0)["content"]] if messages and messages[0]["role"] == "system" else []
        content = "\n\n".join([*own, _instructions().replace("{tools}", listed)])
        messages.insert(0, {"role": "system", "content": content})
    for each in prompt.rounds:
        said, results = [plain(each.said)] if each.said else [], []
        for result in each.results:
            call = {"name": result.call.name, "arguments": json.loads(result.call.arguments)}
            said.append(f"{HERMES.opener}{plain(_as_json(call))}{HERMES.closer}")
            results.append(f"<tool_response>\n{plain(result.text)}\n</tool_response>")
        messages.append({"role": "assistant", "content": "\n".join(said)})
        messages.append({"role": "user", "content": "\n".join(results)})
    return messages


def all_plain(value: Any, plain: AsPlainText) -> Any:
    if isinstance(value, Mapping):
        return {all_plain(key, plain): all_plain(each, plain) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [all_plain(each, plain) for each in value]
    return plain(value) if isinstance(value, str) else value


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


@cache
def _instructions() -> str:
    return files("stargrove_resources").joinpath("prompts/tools.txt").read_text("utf-8").strip()
