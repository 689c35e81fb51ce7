"""What passes between a turn and a model, local or remote."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import asdict, dataclass, field, replace
from itertools import groupby
from typing import Any, Literal, Self

from stargrove.progress import Progress
from stargrove.store.preferences import require_between

Role = Literal["user", "assistant"]
Ending = Literal["complete", "length", "stopped", "failed", "interrupted"]

# Receipts replay these words, so a change to them needs a second version beside the first.
RECALL_OPENING = "Notes from our earlier conversations. Use them only where they matter:"
RECALL_CLOSING = "(End of notes. My message follows.)"
ROUND_BREAK = "\n\n"


def estimate_tokens(text: str) -> int:
    """Three bytes is about one token of Chinese, and less than one of English."""
    return len(text.encode()) // 3 + 1


@dataclass(frozen=True)
class ModelSettings:
    """A session's choices. None takes the default of the model, or of the user for `model`."""

    model: str | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    context_length: int | None = None
    thinking: bool | None = None

    def __post_init__(self) -> None:
        require_between("temperature", self.temperature, 0, 2)
        require_between("max_tokens", self.max_tokens, 1, 1_000_000)
        require_between("context_length", self.context_length, 256, 10_000_000)


def overlay(base: ModelSettings, chosen: ModelSettings) -> ModelSettings:
    return replace(base, **{name: v for name, v in asdict(chosen).items() if v is not None})


@dataclass(frozen=True)
class Part:
    """A piece of a prompt, with the id of the record that it came from. `image` is a data URL.

    The gate goes by `source_id` and `also_from`, so only Stargrove's own wording may have neither.
    """

    role: Role | Literal["system"]
    text: str
    source_id: str = ""
    is_fork_point: bool = False
    image: str = ""
    also_from: tuple[str, ...] = ()

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.source_id, *self.also_from)))


@dataclass(frozen=True)
class Delta:
    """More of an answer."""

    text: str = ""
    reasoning: str = ""

    def __add__(self, more: "Delta") -> "Delta":
        return Delta(self.text + more.text, self.reasoning + more.reasoning)

    def __bool__(self) -> bool:
        return bool(self.text or self.reasoning)


@dataclass(frozen=True)
class Note:
    """Text that stands before the message at `depth`. A `lasting` one outlives that message."""

    depth: int
    part: Part
    lasting: bool = False
    whole: bool = True


@dataclass(frozen=True)
class ToolSpec:
    """`parameters` is the JSON Schema of an object."""

    name: str
    description: str
    parameters: Mapping[str, Any]

    @property
    def schema(self) -> dict[str, Any]:
        """In OpenAI's form."""
        return {"type": "function", "function": vars(self)}


@dataclass(frozen=True)
class ToolCall:
    """`arguments` is JSON text, or whatever the model wrote if that could not be read."""

    name: str
    arguments: str = "{}"
    id: str = ""


@dataclass(frozen=True)
class ToolResult:
    call: ToolCall
    parts: tuple[Part, ...]

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.parts if part.text)


@dataclass(frozen=True)
class Calls:
    """Ends a round in which the model called tools.

    `carried` is JSON that the provider needs back in the next round, such as signed reasoning.
    """

    calls: tuple[ToolCall, ...]
    carried: str = ""


@dataclass(frozen=True)
class Round:
    """What the model said before it called tools in this turn, and what they gave back."""

    said: str
    results: tuple[ToolResult, ...]
    carried: str = ""


@dataclass(frozen=True)
class Prompt:
    """`history` has one part a message, after `left_out` older ones. The `omitted` ones are blank.

    `begun` is the start of an answer that the model is to carry on, or `begun_reasoning` if it
    was cut off before that. Reasoning never goes to a remote model.

    `insights`, `recalled`, `excerpts` and `rounds` are in no later prompt, so the beginning stays
    stable.
    Unless it `may_call`, the model must answer in words, though the `tools` are still described.
    """

    system: Part
    history: tuple[Part, ...]
    left_out: int = 0
    omitted: tuple[str, ...] = ()
    begun: Part | None = None
    begun_reasoning: str = ""
    recalled: tuple[Part, ...] = ()
    notes: tuple[Note, ...] = ()
    insights: tuple[Part, ...] = ()
    tools: tuple[ToolSpec, ...] = ()
    rounds: tuple[Round, ...] = ()
    may_call: bool = True
    results_cut_to: int | None = None  # characters
    excerpts: tuple[Part, ...] = ()
    # No model's state is saved for a prompt that is older than the last erasure.
    composed_at: float = field(default_factory=time.time, compare=False)

    @property
    def recall_text(self) -> str:
        lines = [part.text for part in self.recalled if part.text]
        return "\n".join([RECALL_OPENING, *lines, RECALL_CLOSING]) if lines else ""

    def followed_by(self, role: Role, text: str) -> Self:
        return replace(
            self,
            history=(*self.history, Part(role, text)),
            begun=None,
            begun_reasoning="",
            recalled=(),
            insights=(),
            excerpts=(),
            rounds=(),
        )

    def answered_with(self, text: str) -> Self:
        """As the next turn will show it: one answer, without its calls."""
        said = [*(each.said for each in self.rounds), text]
        return self.followed_by("assistant", ROUND_BREAK.join(filter(None, said)))

    def without_first(self, count: int) -> Self:
        return replace(self, history=self.history[count:], left_out=self.left_out + count)

    def without(self, source_ids: Collection[str]) -> Self:
        history = tuple(
            replace(p, text="") if p.source_id in source_ids else p for p in self.history
        )
        omitted = tuple(dict.fromkeys((*self.omitted, *source_ids)))
        return replace(self, history=history, omitted=omitted)

    def in_order(self) -> Iterator[tuple[str, Part]]:
        """Each part up to the question, as it is sent, with what kind of part it is."""
        yield "system", self.system
        notes: dict[int, list[Part]] = {}
        for note in self.notes:
            if note.lasting or note.depth >= self.left_out:
                notes.setdefault(max(note.depth - self.left_out, 0), []).append(note.part)
        for place, part in enumerate(self.history):
            yield from (("note", note) for note in notes.get(place, ()))
            if place == len(self.history) - 1:
                yield from (("note", excerpt) for excerpt in self.excerpts)
                yield from (("insight", insight) for insight in self.insights)
                yield "recall", Part("user", self.recall_text)
            yield part.role, part

    def as_messages(self) -> list[dict[str, str]]:
        """Up to the question. Roles alternate, as many templates insist, and nothing is empty."""
        return [{"role": run[0].role, "content": _joined(run)} for run in self._runs()]

    def as_messages_with_images(self) -> list[dict[str, Any]]:
        """In OpenAI's form, where a message with an image has a list for its content."""
        messages: list[dict[str, Any]] = []
        for run in self._runs():
            content: list[dict[str, Any]] = []
            for has_image, parts in groupby(run, lambda part: bool(part.image)):
                if not has_image:
                    content.append({"type": "text", "text": _joined(parts)})
                    continue
                for part in parts:
                    image = {"type": "image_url", "image_url": {"url": part.image}}
                    content += [{"type": "text", "text": part.text}, image]
            is_text = len(content) == 1
            messages.append({"role": run[0].role, "content": _joined(run) if is_text else content})
        return messages

    def _runs(self) -> list[list[Part]]:
        parts = (part for _, part in self.in_order() if part.text.strip())
        return [list(run) for _, run in groupby(parts, lambda part: part.role)]

    def round_messages(self) -> list[dict[str, Any]]:
        """What follows the question, in OpenAI's form."""
        messages: list[dict[str, Any]] = []
        for each in self.rounds:
            calls = [
                {
                    "id": c.id,
                    "type": "function",
                    "function": {"name": c.name, "arguments": c.arguments},
                }
                for c in (result.call for result in each.results)
            ]
            messages.append({"role": "assistant", "content": each.said, "tool_calls": calls})
            messages += [
                {"role": "tool", "tool_call_id": r.call.id, "name": r.call.name, "content": r.text}
                for r in each.results
            ]
        return messages

    def tool_schemas(self) -> list[dict[str, Any]]:
        """Copies, since LiteLLM changes them to suit a provider."""
        return [deepcopy(tool.schema) for tool in self.tools]

    def with_each_part(self, change: Callable[[str, Part], Part]) -> Self:
        """Every text that is sent, with its place, but for what a provider has `carried`.

        Receipts record the places, which stay the same when old messages are left out.
        """

        def each(kind: str, parts: Iterable[Part], first: int = 0) -> tuple[Part, ...]:
            return tuple(change(f"{kind} {n}", part) for n, part in enumerate(parts, first))

        def words(place: str, text: str) -> str:
            return change(place, Part("assistant", text)).text

        def result(place: str, given: ToolResult) -> ToolResult:
            call = replace(given.call, arguments=words(f"call {place}", given.call.arguments))
            own, quotes = given.parts[:1], given.parts[1:]
            return ToolResult(call, each(f"result {place}", own) + each(f"quote {place}", quotes))

        def one_round(number: int, given: Round) -> Round:
            results = tuple(result(f"{number}.{n}", r) for n, r in enumerate(given.results))
            return replace(given, said=words(f"said {number}", given.said), results=results)

        system, notes = change("system", self.system), each("note", (n.part for n in self.notes))
        return replace(
            self,
            system=system,
            notes=tuple(replace(n, part=part) for n, part in zip(self.notes, notes, strict=True)),
            history=each("message", self.history, self.left_out),
            insights=each("insight", self.insights),
            recalled=each("recall", self.recalled),
            excerpts=each("excerpt", self.excerpts),
            tools=tuple(
                replace(tool, description=words(f"tool {n}", tool.description))
                for n, tool in enumerate(self.tools)
            ),
            rounds=tuple(one_round(number, given) for number, given in enumerate(self.rounds)),
            begun=self.begun and change("begun", self.begun),
        )

    def placed_parts(self) -> list[tuple[str, Part]]:
        """The system prompt first."""
        placed: list[tuple[str, Part]] = []

        def collect(place: str, part: Part) -> Part:
            placed.append((place, part))
            return part

        self.with_each_part(collect)
        return placed


def _joined(parts: Iterable[Part]) -> str:
    return "\n\n".join(part.text for part in parts)


@dataclass(frozen=True)
class Abilities:
    """What a model is known to do. None is unknown."""

    calls_tools: bool = False
    context_length: int | None = None
    sees_images: bool = False


@dataclass(frozen=True)
class Usage:
    """What is known so far about one answer. Each report replaces the one before."""

    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    answer_tokens: int | None = None
    cost: float | None = None
    left_out: int = 0
    omitted: tuple[str, ...] = ()
    results_cut_to: int | None = None

    @classmethod
    def of(cls, sent: Prompt, *counts: Any) -> Self:
        """`counts` are the first four fields, as far as they are known."""
        return replace(
            cls(*counts),
            left_out=sent.left_out,
            omitted=sent.omitted,
            results_cut_to=sent.results_cut_to,
        )


AnswerEvent = Delta | Usage | Progress | Calls
OnEvent = Callable[[AnswerEvent], None]
