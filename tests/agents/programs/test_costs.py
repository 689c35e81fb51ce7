import psutil
import pytest

from stargrove.agents.backends.programs.prices import Price, Prices, Tokens
from tests.agents.programs.streams import (
    MODEL,
    SESSION,
    STREAMS,
    Claude,
    Codex,
    Omp,
    OpenCode,
    whole,
)
from tests.agents.programs.streams import REQUEST_COST as COST
from tests.rigs.scripted_program import STALL, appending


def test_the_programs_own_figure_for_this_step_is_believed(start, steps):
    own = {MODEL: {"inputTokens": 1000, "outputTokens": 100, "costUSD": 0.02}}
    closing = Claude.closing(model_usage_since_last_result=own)
    start("claude").will(*Claude.opening, *Claude.answer("Mended."), *closing)
    result = steps.run(tools=False)
    assert (result.cost, result.cost_basis) == (0.02, "reported")


@pytest.mark.parametrize("figure", [0, -1, None, "free", float("nan"), True])
def test_a_figure_that_is_no_price_gives_way_to_the_tokens(figure, start, steps):
    program = start("opencode", model=OpenCode.model)
    program.will(*OpenCode.opening, *OpenCode.answer("Mended.", cost=figure), *OpenCode.closing())
    result = steps.run(tools=False)
    assert (result.cost, result.cost_basis) == (pytest.approx(COST), "priced")


def test_a_model_with_no_known_price_has_an_unknown_cost_and_still_a_brake(start, steps):
    program = start("opencode", model="own/unheard-of")
    program.will(*whole("opencode"))
    assert steps.run(tools=False).cost is None
    assert "price is not known" in steps.said("notice")
    program.will(*OpenCode.opening, *OpenCode.answer("More."), STALL)
    braked = steps.run(allowance=0.01, tools=False)
    assert (braked.ending, braked.cost) == ("over_allowance", None)


def test_totals_that_run_on_through_a_session_are_charged_once(start, steps):
    program = start("codex", model=MODEL)
    program.will(*whole("codex"))
    first = steps.run(tools=False)
    closing = Codex.closing(input_tokens=3000, cached_input_tokens=1000, output_tokens=200)
    program.will(*Codex.opening, *closing)
    assert steps.run(after=first, tools=False).cost == pytest.approx(COST + 1000 * 0.3e-6)


def test_a_step_that_is_killed_is_never_free(start, steps):
    program = start("claude")
    program.will(*Claude.opening, STALL)
    with steps.stopping_when(lambda: steps.resumes):
        early = steps.run(tools=False)
    assert (early.ending, early.cost, early.resume) == ("stopped", None, {"session": SESSION})

    program.will(*Claude.opening, *Claude.answer("Looking."), STALL)
    with steps.stopping_when(lambda: pytest.approx(COST) in steps.costs):
        later = steps.run(tools=False)
    # The request that was under way is charged as the one before it.
    assert (later.ending, later.cost) == ("stopped", pytest.approx(2 * COST))
    assert not psutil.pid_exists(program.seen["pid"])


def test_a_request_that_is_dropped_is_charged_though_the_program_says_that_it_ended(start, steps):
    aborted = Omp.failure("Request was aborted", None)
    start("omp").will(*Omp.opening, *Omp.answer("Looking."), *aborted, STALL)
    with steps.stopping_when(lambda: steps.costs):
        result = steps.run(tools=False)
    assert (result.ending, result.cost) == ("stopped", pytest.approx(2 * COST))


@pytest.mark.parametrize(("name", "stream"), STREAMS.items(), ids=STREAMS)
def test_a_step_is_stopped_as_its_allowance_runs_out(name, stream, start, steps, home):
    requests = [event for number in range(3) for event in stream.answer("More.", number)]
    if name == "codex":  # only its session's file tells of each request
        journal = home / f".codex/sessions/2026/01/01/rollout-{SESSION}.jsonl"
        usage = {"input_tokens": 1000, "output_tokens": 100}
        requests += [
            appending(journal, {"type": "token_usage_record", "payload": {"usage": usage}})
        ] * 3
    start(name, model=stream.model).will(*stream.opening, *requests, STALL)
    result = steps.run(allowance=2.5 * COST, tools=False)
    assert (result.ending, result.cost) == ("over_allowance", pytest.approx(4 * COST))
    assert steps.costs == sorted(steps.costs) != []


def test_claude_is_given_the_allowance_as_its_own_budget(start, steps):
    program = start("claude")
    closing = Claude.closing(subtype="error_max_budget_usd", is_error=True)
    program.will(*Claude.opening, *Claude.answer("More."), *closing)
    result = steps.run(allowance=0.25, tools=False)
    assert (result.ending, result.cost) == ("over_allowance", pytest.approx(COST))
    assert "--max-budget-usd=0.250000" in program.seen["arguments"]


def test_a_price_is_found_under_each_programs_name_for_the_model():
    prices, tokens = Prices(), Tokens(1000, 100)
    for name in (f"{MODEL}[1m]", f"anthropic/{MODEL}", "openrouter/anthropic/claude-sonnet-4.5"):
        assert prices.find(name).of(tokens) == pytest.approx(COST)
    assert prices.find("openrouter/some/model:free").of(tokens) == 0
    assert prices.find("ollama/llama3") is prices.find("") is None


def test_a_long_prompt_has_its_own_rate():
    price = Price({"input_cost_per_token": 1, "input_cost_per_token_above_200k_tokens": 2})
    assert price.of(Tokens(200_000)) == 200_000
    assert price.of(Tokens(200_001)) == 400_002
    assert price.of(Tokens(200_001), one_request=False) == 200_001
