"""Choosing an answer's tokens one at a time, and telling its words, reasoning and calls apart."""

import codecs
from contextlib import ExitStack

from stargrove.models.calls import carry, with_ids
from stargrove.models.exchange import Calls, Delta
from stargrove.models.local.call_formats import HERMES, CallFormat
from stargrove.models.local.call_grammar import call_grammar
from stargrove.models.local.call_splitter import CallSplitter
from stargrove.models.local.llama import Llama
from stargrove.models.local.orders import Order
from stargrove.models.local.tool_messages import LOCAL
from stargrove.models.reasoning import ReasoningSplitter


class Writer:
    def __init__(
        self, llama: Llama, order: Order, splitter: ReasoningSplitter, cleanup: ExitStack
    ) -> None:
        self._llama, self._order, self._splitter, self._cleanup = llama, order, splitter, cleanup
        begun = order.prompt.begun
        written = order.prompt.begun_reasoning + (begun.text if begun else "")
        self._sampler = llama.sampler(order.sampling, order.grammar, cleanup, written)
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")

    def write(self) -> tuple[list[int], Delta]:
        """The tokens that the model is to read next, or none at the end, and what they show."""
        token, vocabulary = self._choose(), self._llama.vocabulary
        if vocabulary.ends_answer(token):
            return [], Delta()
        return [token], self._splitter.feed(self._decoder.decode(vocabulary.piece(token)))

    def finish(self, *, cut_off: bool) -> tuple[Delta, Calls | None]:
        return self._splitter.finish(), None

    def _choose(self) -> int:
        return self._llama.sample(self._sampler)


class CallingWriter(Writer):
    """Words are always free. Without a `native` format, a grammar takes over where a call opens."""

    def __init__(
        self,
        llama: Llama,
        order: Order,
        splitter: ReasoningSplitter,
        cleanup: ExitStack,
        native: CallFormat | None,
    ) -> None:
        super().__init__(llama, order, splitter, cleanup)
        self._format, self._awaits_grammar = native or HERMES, native is None
        self._calls = CallSplitter(self._format.opener)
        self._owes_words = not order.prompt.may_call and order.prompt.begun is None
        self._reasoning = [order.prompt.begun_reasoning]

    def write(self) -> tuple[list[int], Delta]:
        if self._calls.markup and not self._order.prompt.may_call:
            return [], Delta()
        tokens, delta = super().write()
        shown = self._shown(delta)
        if self._awaits_grammar and self._calls.markup:
            tokens = self._start_grammar(tokens[0])
        return tokens, shown

    def finish(self, *, cut_off: bool) -> tuple[Delta, Calls | None]:
        prompt, shown = self._order.prompt, self._shown(self._splitter.finish())
        held, markup = self._calls.finish(cut_off=cut_off)
        if not (markup and prompt.may_call):
            return shown + held, None
        calls = with_ids(self._format.calls_in(markup, prompt.tools), prompt)
        return shown, Calls(calls, carry(LOCAL, {"reasoning_content": "".join(self._reasoning)}))

    def _shown(self, delta: Delta) -> Delta:
        shown = self._calls.feed(delta)
        self._reasoning.append(shown.reasoning)
        self._owes_words = self._owes_words and not shown.text
        return shown

    def _choose(self) -> int:
        token = super()._choose()
        while self._owes_words and not self._splitter.in_reasoning and self._shirks(token):
            self._llama.rule_out(token)
            token = super()._choose()
        return token

    def _shirks(self, token: int) -> bool:
        vocabulary, opener = self._llama.vocabulary, self._format.opener
        start = vocabulary.spelling(token).lstrip()[: len(opener)]
        return vocabulary.ends_answer(token) or (start != "" and opener.startswith(start))

    def _start_grammar(self, token: int) -> list[int]:
        """The grammar starts right after the opener, so a token that runs past it is cut short."""
        self._awaits_grammar, vocabulary = False, self._llama.vocabulary
        grammar = call_grammar(self._order.prompt.tools, vocabulary.takes_grammar)
        self._sampler = self._llama.sampler(self._order.sampling, grammar, self._cleanup)
        past = self._calls.markup.removeprefix(self._format.opener).encode()
        if not (past := past + self._decoder.getstate()[0]):
            return [token]
        self._calls.cut_back_to_opener()
        self._decoder.reset()
        kept = vocabulary.piece(token).removesuffix(past)
        return vocabulary.tokenize(kept.decode(errors="ignore"), plain=True)
