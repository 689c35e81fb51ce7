"""One step: rounds of the model's calls, until it answers in words."""

from collections import Counter
from dataclasses import replace
from typing import Literal

from stargrove.agents.backends.builtin.calling import Calling
from stargrove.agents.backends.builtin.conversation import fitted
from stargrove.agents.backends.builtin.meter import Meter
from stargrove.agents.backends.step import StepListener, StepRequest, StepResult
from stargrove.dialogue.answerers import Answerer, Answerers
from stargrove.dialogue.sentences import shortened
from stargrove.dialogue.toolbox import as_text
from stargrove.errors import Cancelled, ModelError, UserError
from stargrove.models.exchange import (
    AnswerEvent,
    Calls,
    Delta,
    Part,
    Prompt,
    Round,
    ToolCall,
    ToolResult,
    Usage,
    estimate_tokens,
)
from stargrove.models.fitting import estimate_prompt
from stargrove.policy.refusals import Withheld

MOST_ROUNDS = 40
MOST_CALLS_A_ROUND = 16
# The same call with the same result, this often, is a model going in circles.
MOST_REPEATS = 3
SHOWN_BYTES = 1_000
REPEATED = "You have made this call before, with this result. Do something else, or answer."
CUT_OFF = "Your answer was too long, and was cut off. Write a short part, and add with edit_file."


class Loop:
    """`room` is the tokens that a prompt may take."""

    def __init__(
        self,
        answerers: Answerers,
        answerer: Answerer,
        calling: Calling,
        meter: Meter,
        room: int,
        request: StepRequest,
        listener: StepListener,
    ) -> None:
        self._answerers, self._answerer, self._calling = answerers, answerer, calling
        self._meter, self._room, self._request, self._listener = meter, room, request, listener
        self._repeats: Counter[tuple[str, str, str]] = Counter()
        self._said, self._has_begun, self._was_cut_off = "", False, False

    def run(self, prompt: Prompt) -> StepResult:
        """Raises UserError only if the first prompt was never sent."""
        try:
            result = self._converse(prompt)
        except Cancelled:
            result = StepResult("stopped")
        except UserError as error:
            may_pass = isinstance(error, ModelError) and not isinstance(error, Withheld)
            if not (self._has_begun or may_pass):
                raise
            result = StepResult("failed", error=str(error))
        meter = self._meter
        return replace(result, text=self._said.strip(), cost=meter.cost, cost_basis=meter.basis)

    def _converse(self, prompt: Prompt) -> StepResult:
        for number in range(MOST_ROUNDS + 1):
            if self._request.stop.is_set():
                raise Cancelled
            is_stuck = max(self._repeats.values(), default=0) >= MOST_REPEATS
            may_call = number < MOST_ROUNDS and not is_stuck
            prompt = fitted(replace(prompt, may_call=may_call), self._room)
            if self._meter.would_pass(self._request.allowance, estimate_prompt(prompt)):
                return StepResult("over_allowance")
            calls = self._ask(prompt)
            if calls is None or not may_call:
                break
            results = tuple(self._call(call) for call in calls.calls[:MOST_CALLS_A_ROUND])
            prompt = replace(
                prompt, rounds=(*prompt.rounds, Round(self._said, results, calls.carried))
            )
        if not (prompt.rounds or self._said.strip()):
            return StepResult("failed", error="The model gave no answer.")
        return StepResult("done")

    def _ask(self, prompt: Prompt) -> Calls | None:
        calls: Calls | None = None
        usage: Usage | None = None
        written: Delta | None = None

        def take(event: AnswerEvent) -> None:
            nonlocal calls, usage, written
            if isinstance(event, Calls):
                calls = event
            elif isinstance(event, Usage):
                usage, self._has_begun = event, True
            elif isinstance(event, Delta):
                written = (written or Delta()) + event
                if event.text:
                    self._said = written.text
                    self._listener.output("text", event.text)
            elif written is not None and event.stage == "waiting":  # it broke off, and is retried
                self._meter.add_cut_off(*counts())
                written = None

        def counts() -> tuple[int, int]:
            arguments = "".join(call.arguments for call in calls.calls) if calls else ""
            answer = as_text((written.text + written.reasoning if written else "") + arguments)
            return estimate_prompt(prompt), estimate_tokens(answer)

        self._said = ""
        try:
            ending = self._answerers.answer(self._answerer, prompt, take, self._request.stop)
        except UserError as error:
            # A request that was turned away costs nothing.
            if usage is not None and (written is not None or isinstance(error, Cancelled)):
                self._meter.add_cut_off(*counts())
            raise
        self._was_cut_off = ending == "length"
        self._meter.add(usage or Usage(), *counts())
        if not self._meter.is_free:
            self._listener.spent(self._meter.spent)
        return calls

    def _call(self, call: ToolCall) -> ToolResult:
        if self._request.stop.is_set():
            raise Cancelled
        self._show("tool", f"{call.name} {call.arguments}")
        result = ToolResult(call, self._calling.run(call))
        self._show("result", result.text)
        if result.text.startswith(("Saved ", "Deleted ")):  # what was tried before may work now
            self._repeats = Counter({k: n for k, n in self._repeats.items() if k[2] == result.text})
        seen = call.name, call.arguments, result.text
        self._repeats[seen] += 1
        advice = [REPEATED] * (self._repeats[seen] > 1)
        advice += [CUT_OFF] * (self._was_cut_off and result.text.startswith("Error: "))
        return ToolResult(call, (*result.parts, *(Part("user", each) for each in advice)))

    def _show(self, kind: Literal["tool", "result"], text: str) -> None:
        self._listener.output(kind, shortened(as_text(text), SHOWN_BYTES))
