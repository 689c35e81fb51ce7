"""The chat model's side of its child process."""

import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import replace

from stargrove.children import Caller
from stargrove.errors import Cancelled, ModelError
from stargrove.models.exchange import (
    Delta,
    Ending,
    Prompt,
    Usage,
    estimate_tokens,
)
from stargrove.models.fitting import fit
from stargrove.models.local.llama import Llama
from stargrove.models.local.orders import CacheLimits, Load, Order
from stargrove.models.local.prefixes import shared_length
from stargrove.models.local.reader import Reader
from stargrove.models.local.template import ANY_ROUND, ChatTemplate
from stargrove.models.local.writers import CallingWriter, Writer
from stargrove.models.reasoning import MARKERS, ReasoningSplitter

# Waking the parent for every token would take a core from the model.
EMIT_SECONDS = 0.08
IDLE_FLUSH_SECONDS = 30.0
LEAST_ROOM_FOR_ANSWER = 16
# A second saved state inside one prompt must spare at least this much on a retry.
WORTH_SAVING_FOR_RETRY = 64
MOST_FORK_POINTS_SAVED = 4


class ChatServer:
    def __init__(self, load: Load, limits: CacheLimits) -> None:
        self._llama = Llama(load)
        self._template = ChatTemplate(self._llama.chat_template(), self._llama.vocabulary)
        self._reader = Reader(self._llama, load, limits)
        self._flush_timer: threading.Timer | None = None
        self._changed_branch = False

    def ready(self, _caller: Caller) -> int:
        """Returns once the model is loaded, with the count of its layers that are on a GPU."""
        return self._llama.gpu_layers

    def answer(self, caller: Caller, order: Order) -> Ending:
        self._flush_after(None)
        prompt = self._fit(order.prompt, order)
        rendered, splitter = self._open_answer(prompt, order.thinking)
        tokens = self._template.tokenize(rendered)
        room = self._llama.context_length - len(tokens)
        if room < LEAST_ROOM_FOR_ANSWER:
            raise ModelError(
                "The message takes {tokens} tokens and the model's context holds {limit}; "
                "shorten it, or raise this session's context length.",
                tokens=len(tokens),
                limit=self._llama.context_length,
            )
        # The last token is always read, since a saved state has no logits.
        cached = self._seek(tokens[:-1])
        self._reader.is_scratch = order.grammar is not None
        usage = Usage.of(prompt, len(tokens), cached, 0, 0.0)
        caller.emit(usage)
        save_at = self._places_to_return_to(prompt, order.thinking, tokens)
        if prompt.tools and prompt.may_call and not self._llama.can_rewind:
            place = self._start_of_next_round(prompt, order.thinking, tokens)
            if place - max(save_at, default=0) >= WORTH_SAVING_FOR_RETRY:
                save_at.append(place)
        try:
            self._reader.read(tokens, caller.stop, save_at=save_at, on_progress=caller.emit)
            return self._generate(caller, order, min(order.max_tokens, room), splitter, usage)
        finally:
            self._flush_after(IDLE_FLUSH_SECONDS)

    def read_ahead(self, caller: Caller, order: Order, just_answered: bool) -> None:
        """Read a history as the next turn will show it, and save that state."""
        if caller.stop.is_set():
            return
        expected = self._fit(order.prompt.followed_by("user", "."), order)
        history = replace(expected, history=expected.history[:-1])
        tokens = self._template.history_form(history, order.thinking)
        if len(tokens) >= self._llama.context_length:
            return
        # An answer as it was generated, with its reasoning, is not worth going back to.
        self._seek(tokens, keep_current=not just_answered)
        self._reader.is_scratch = False
        save_at = (
            [] if just_answered else self._places_to_return_to(history, order.thinking, tokens)
        )
        with suppress(Cancelled):
            self._reader.read(
                tokens, caller.stop, save_at=save_at, on_progress=caller.emit, abrupt=False
            )
            self._reader.save()
        self._flush_after(0 if self._changed_branch else IDLE_FLUSH_SECONDS)
        self._changed_branch = False

    def limit_disk(self, _caller: Caller, disk_bytes: int) -> None:
        self._reader.files.limit(disk_bytes)

    def save_all(self, _caller: Caller) -> None:
        self._flush_after(None)
        self._reader.save()
        self._reader.cache.flush()

    def _fit(self, prompt: Prompt, order: Order) -> Prompt:
        def count(candidate: Prompt) -> int:
            return len(self._template.tokenize(self._open_answer(candidate, order.thinking)[0]))

        limit = self._llama.context_length
        # Earlier rounds' reasoning helps, but must not crowd out what the model is to answer.
        if sum(estimate_tokens(each.carried) for each in prompt.rounds) > limit // 4:
            prompt = replace(prompt, rounds=tuple(replace(r, carried="") for r in prompt.rounds))
        return fit(prompt, count, limit, order.max_tokens)

    def _open_answer(self, prompt: Prompt, thinking: bool) -> tuple[str, ReasoningSplitter]:
        """The prompt's text, with any begun answer, and a splitter that has followed it."""
        begun = Delta(prompt.begun.text if prompt.begun else "", prompt.begun_reasoning)
        rendered = self._template.render(prompt, not begun.text and (thinking or bool(begun)))
        splitter = ReasoningSplitter(rendered)
        opener = ""
        if begun.reasoning and not begun.text and not splitter.in_reasoning:
            known = " ".join(self._template.markers.values())
            opener = next((o for o, c in MARKERS if c in known), MARKERS[0][0]) + "\n"
        elif begun.text and splitter.in_reasoning:
            opener = next(c for o, c in MARKERS if rendered.rstrip().endswith(o)) + "\n\n"
        carried = opener + self._template.as_plain_text(begun.text or begun.reasoning)
        splitter.feed(carried)
        splitter.finish()
        return rendered + carried, splitter

    def _seek(self, tokens: list[int], *, keep_current: bool = True) -> int:
        current = self._llama.tokens
        if keep_current and shared_length(current, tokens) < len(current):
            self._changed_branch = True
        return self._reader.seek(tokens, keep_current=keep_current)

    def _places_to_return_to(self, prompt: Prompt, thinking: bool, tokens: list[int]) -> list[int]:
        """The latest fork points, and either side of the last question.

        A model that can rewind needs none of them.
        """
        if self._llama.can_rewind:
            return []
        template, history = self._template, prompt.history

        def end_of(count: int, *, answered: bool = False) -> int:
            start = replace(
                prompt, history=history[:count], recalled=(), insights=(), excerpts=(), rounds=()
            )
            start = start.followed_by("assistant", "A") if answered else start
            return shared_length(template.history_form(start, thinking), tokens[:-1])

        forks = [count for count, part in enumerate(history, 1) if part.is_fork_point]
        places = [end_of(count) for count in forks[-MOST_FORK_POINTS_SAVED:]]
        for question in [n for n, part in enumerate(history) if part.role == "user"][-1:]:
            before = end_of(question)
            after = template.firm_length(tokens, end_of(question + 1, answered=True))
            places += [before, after] if after - before >= WORTH_SAVING_FOR_RETRY else [before]
        return places

    def _start_of_next_round(self, prompt: Prompt, thinking: bool, tokens: list[int]) -> int:
        """A template seldom shows a round token for token as the model wrote it."""
        template = self._template
        following = template.render(replace(prompt, rounds=(*prompt.rounds, ANY_ROUND)), thinking)
        shared = shared_length(template.tokenize(following), tokens[:-1])
        return template.firm_length(tokens, shared)

    def _generate(
        self, caller: Caller, order: Order, limit: int, splitter: ReasoningSplitter, usage: Usage
    ) -> Ending:
        llama, unsent, send_at, count = self._llama, Delta(), 0.0, 0
        ending: Ending = "length"
        with ExitStack() as cleanup:
            writer = (
                CallingWriter(llama, order, splitter, cleanup, self._template.call_format)
                if order.prompt.tools
                else Writer(llama, order, splitter, cleanup)
            )
            while True:
                tokens, delta = writer.write()
                if not tokens:
                    ending = "complete"
                    break
                count += len(tokens)
                unsent += delta
                if unsent and (now := time.monotonic()) >= send_at:
                    caller.emit((unsent, replace(usage, answer_tokens=count)))
                    unsent, send_at = Delta(), now + EMIT_SECONDS
                if caller.stop.is_set():
                    raise Cancelled
                if count >= limit:
                    break
                llama.read(tokens)
        rest, calls = writer.finish(cut_off=ending == "length")
        caller.emit((unsent + rest, replace(usage, answer_tokens=count)))
        if calls is not None:
            caller.emit(calls)
        return ending

    def _flush_after(self, seconds: float | None) -> None:
        if self._flush_timer is not None:
            self._flush_timer.cancel()
        if seconds is not None:
            self._flush_timer = threading.Timer(seconds, self._reader.cache.flush)
            self._flush_timer.start()
