"""What a step comes to, by what its program prints."""

import pytest

from stargrove import UserError
from tests.agents.programs.streams import REQUEST_COST as COST
from tests.agents.programs.streams import SESSION, STREAMS, Claude, Codex, OpenCode, whole
from tests.rigs.scripted_program import exit_with, on_stderr

NOISE = (
    "Update available!",
    "",
    "[1, 2]",
    '{"type": "text", "da',
    "[" * 100_000,
    {"type": "from_the_future", "data": "x" * 1_000_000},
    *(
        {"type": kind} | dict.fromkeys(("event", "message", "item", "part", "usage", "data"), odd)
        for kind in ("stream_event", "assistant", "item.completed", "tool_use", "message_end")
        for odd in (None, 7, [], {})
    ),
)
for_each_program = pytest.mark.parametrize(("name", "stream"), STREAMS.items(), ids=STREAMS)


@for_each_program
def test_text_session_and_cost_are_read_through_noise(name, stream, start, steps):
    program = start(name, model=stream.model)
    program.will(*stream.opening, *NOISE, *stream.answer("修好了 <b>"), *stream.closing())
    result = steps.run(tools=False)
    assert (result.ending, result.text, steps.said("text")) == (
        "done",
        "修好了 <b>",
        "修好了 <b>\n",
    )
    # None of them gave a figure above 0 for this step, so its tokens are priced.
    assert (result.cost, result.cost_basis) == (pytest.approx(COST), "priced")
    session = result.resume["session"]
    assert steps.resumes[0]["session"] == session
    assert session == SESSION or f"--session-id={session}" in program.seen["arguments"]

    steps.run(after=result, tools=False)
    assert any(each.endswith(session) for each in program.seen["arguments"])


@for_each_program
def test_failures_are_told_and_cost_nothing_only_if_nothing_can_have_been_spent(
    name, stream, start, steps
):
    program = start(name, model=stream.model)

    def run(*acts):
        program.will(*stream.opening, *acts)
        return steps.run(tools=False)

    refused = run(*stream.failure("Too many requests", 429))
    assert (refused.ending, refused.cost) == ("failed", 0)
    assert "Too many requests" in refused.error
    broken = run(*stream.failure("Overloaded", 529))
    assert (broken.ending, broken.cost) == ("failed", None)
    crashed = run(*stream.answer("Half"), on_stderr("\x1b[31mOut of memory\x1b[0m"), exit_with(9))
    assert (crashed.ending, crashed.error.partition(": ")[2]) == ("failed", "Out of memory")
    assert crashed.cost is None or crashed.cost >= COST
    assert "left with code 0 before it had finished" in run().error
    with pytest.raises(UserError, match="is not signed in; run `"):
        run(*stream.failure("Bad key", 401))


def test_an_error_that_the_program_gets_over_does_not_fail_the_step(start, steps):
    program = start("codex", model=Codex.model)
    warning = {"type": "item.completed", "item": {"type": "error", "message": "No metadata."}}
    program.will({"type": "error", "message": "Reconnecting... 1/5"}, warning, *whole("codex"))
    assert steps.run(tools=False).ending == "done"
    assert steps.said("notice") == "Reconnecting... 1/5No metadata."


def test_a_request_that_is_tried_again_does_not_fail_the_step(start, steps):
    retry = {"type": "system", "subtype": "api_retry", "error": "overloaded"}
    start("claude").will(retry, *whole("claude"))
    assert steps.run(tools=False).ending == "done"
    assert steps.said("notice") == "Trying again after overloaded."


def test_the_text_is_the_last_message_and_tools_are_shown_shortened(start, steps):
    state = {"input": {"filePath": "a.py"}, "output": "x" * 50_000}
    used = {"type": "tool_use", "part": {"tool": "read", "state": state}}
    answers = [*OpenCode.answer("Looking."), used, *OpenCode.answer("Mended.")]
    start("opencode", model=OpenCode.model).will(*OpenCode.opening, *answers, *OpenCode.closing())
    assert steps.run(tools=False).text == "Mended."
    assert steps.said("tool") == 'read {"filePath": "a.py"}'
    assert steps.said("result") == "x" * 2000 + "…"


def test_a_version_that_is_too_old_is_told_to_be_updated(start, steps):
    start("claude").will(on_stderr("error: unknown option '--restricted'"), exit_with(1))
    with pytest.raises(
        UserError, match="update it with `npm install -g @anthropic-ai/claude-code`"
    ):
        steps.run(tools=False)


def test_a_session_that_is_gone_is_given_up(start, steps):
    program = start("claude")
    program.will(*whole("claude"))
    first = steps.run(tools=False)
    program.will(*Claude.closing(is_error=True, errors=["No conversation found"]), exit_with(1))
    second = steps.run(after=first, tools=False)
    assert (second.ending, second.cost, second.resume) == ("failed", 0, {})
