"""Turning a prompt into tokens with the GGUF's own chat template."""

import json
import re
import secrets
import sys
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Any, NoReturn

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from stargrove.errors import ModelError
from stargrove.models.calls import well_formed
from stargrove.models.exchange import Part, Prompt, Round, ToolCall, ToolResult, ToolSpec
from stargrove.models.local.call_formats import CallFormat, native_format
from stargrove.models.local.llama import Vocabulary
from stargrove.models.local.prefixes import shared_length
from stargrove.models.local.tool_messages import (
    Message,
    all_plain,
    native_rounds,
    with_described_tools,
)

# For a file that has no template of its own.
PLAIN_TEMPLATE = (
    "{% for m in messages %}{{ m.role | capitalize }}: {{ m.content }}\n\n{% endfor %}Assistant:"
)
ANY_CALL = ToolCall("any", '{"key": "value"}', "any")
ANY_TOOL = ToolSpec("any", "Any.", {"type": "object", "properties": {"key": {"type": "string"}}})
ANY_ROUND = Round("", (ToolResult(ANY_CALL, (Part("user", "Done."),)),))


class ChatTemplate:
    def __init__(self, source: str | None, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.markers = vocabulary.markers()
        self._source = source or ""
        spellings = "|".join(map(re.escape, self.markers.values())) or "(?!)"
        self._marker_start = re.compile(f"(?={spellings}).", re.DOTALL)
        self._seam = secrets.token_hex(16)
        # A template is a stranger's code, so it runs in the sandbox.
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        environment.filters["tojson"] = _to_json
        environment.globals.update(
            raise_exception=_refuse,
            strftime_now=_strftime_now,
            bos_token=vocabulary.spelling(vocabulary.bos),
            eos_token=vocabulary.spelling(vocabulary.eos),
        )
        # These tags mark spans for training, and mean nothing here.
        source = re.sub(r"\{%-?\s*(end)?generation\s*-?%\}", "", source or PLAIN_TEMPLATE)
        try:
            self._template = environment.from_string(source)
        except jinja2.TemplateError as error:
            raise _unusable(error) from error

    @cached_property
    def call_format(self) -> CallFormat | None:
        """The native one, if a call that the template writes can be read back in it."""
        if form := native_format(self._source):
            question = Part("user", "Any question?")
            sample = Prompt(Part("system", ""), (question,), tools=(ANY_TOOL,), rounds=(ANY_ROUND,))
            with suppress(ModelError):
                written = self._render_in(form, sample, False).partition(question.text)[2]
                if [call.arguments for call in form.calls_in(written, ())] == [ANY_CALL.arguments]:
                    return form
        return None

    def render(self, prompt: Prompt, thinking: bool) -> str:
        """The text up to where the answer starts."""
        form = self.call_format if prompt.tools or prompt.rounds else None
        return self._render_in(form, prompt, thinking)

    def as_plain_text(self, text: str) -> str:
        """Put a seam inside whatever spells a control token, which `tokenize` never crosses."""
        return self._marker_start.sub(lambda match: match[0] + self._seam, text)

    def tokenize(self, rendered: str) -> list[int]:
        vocabulary = self._vocabulary
        tokens = [t for piece in rendered.split(self._seam) for t in vocabulary.tokenize(piece)]
        if vocabulary.wants_bos and tokens[:1] != [vocabulary.bos]:
            tokens.insert(0, vocabulary.bos)
        return tokens

    def history_form(self, prompt: Prompt, thinking: bool) -> list[int]:
        """The tokens that start the next turn's prompt, whatever the user says in it."""
        one, other = (
            self.tokenize(self.render(prompt.followed_by("user", text), thinking))
            for text in ("A", "0")
        )
        return one[: self.firm_length(one, shared_length(one, other))]

    def firm_length(self, tokens: list[int], length: int) -> int:
        """Back up to a control token, as text after one can merge with the text that follows."""
        for end in range(length, max(length - 8, 0), -1):
            if tokens[end - 1] in self.markers:
                return end
        return max(length - 1, 0)

    def _render_in(self, form: CallFormat | None, prompt: Prompt, thinking: bool) -> str:
        messages = [
            {"role": message["role"], "content": self.as_plain_text(message["content"])}
            for message in prompt.as_messages()
        ]
        variables: dict[str, Any] = {"enable_thinking": thinking}
        if form is None:
            messages = with_described_tools(messages, well_formed(prompt), self.as_plain_text)
        else:
            messages += native_rounds(well_formed(prompt), form, self.as_plain_text)
            if prompt.tools:
                variables["tools"] = all_plain(prompt.tool_schemas(), self.as_plain_text)
        try:
            return self._render(messages, variables)
        except ModelError:
            if len(messages) < 2 or messages[0]["role"] == "user":
                raise
        # Some templates take no system message, or want the user to speak first.
        first, second, *rest = messages
        joined = {"role": "user", "content": f"{first['content']}\n\n{second['content']}"}
        return self._render([joined, *rest], variables)

    def _render(self, messages: list[Message], variables: dict[str, Any]) -> str:
        try:
            return self._template.render(messages=messages, add_generation_prompt=True, **variables)
        except (jinja2.TemplateError, TypeError, ValueError) as error:
            raise _unusable(error) from error


def _to_json(value: object, **options: Any) -> str:
    return json.dumps(value, **{"ensure_ascii": False, **options})


def _refuse(reason: str) -> NoReturn:
    raise jinja2.TemplateError(reason)


def _unusable(error: Exception) -> ModelError:
    return ModelError(
        "This model's chat template failed ({reason}); choose another model.", reason=error
    )


def _strftime_now(pattern: str) -> str:
    """Templates write `%-d` for a day without its zero, which Windows spells `%#d`."""
    return datetime.now().strftime(
        pattern.replace("%-", "%#") if sys.platform == "win32" else pattern
    )
