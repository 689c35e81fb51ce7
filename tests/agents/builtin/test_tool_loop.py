import pytest

from stargrove import Tool, ToolCall, UserError
from stargrove.agents.backends.builtin import backend, loop
from stargrove.agents.backends.builtin.conversation import LEFT_OUT
from stargrove.models.exchange import ModelSettings
from tests.rigs.script import call


def test_a_step_is_shown_as_it_goes_and_the_next_one_knows_of_it(bench, script):
    mend = call("edit_file", path="src/sums.py", old_text="a - b", new_text="a + b")
    script.will(["Mending.", mend], ["It ", "adds."])
    first = bench.step()
    assert (first.ending, first.text, first.cost, first.cost_basis) == (
        "done",
        "It adds.",
        0,
        "free",
    )
    assert [kind for kind, _ in bench.shown] == ["text", "tool", "result", "text", "text"]
    assert "README.md\nsrc/sums.py" in script.contents[1]
    assert "a + b" in bench.files.read("src/sums.py")
    bench.step("Review.", resume=first.resume)
    assert script.contents[2:] == ["It adds.", "Review."]


def test_a_conversation_that_a_restart_lost_begins_again_with_the_goal(bench, script):
    bench.step("Review.", resume={"conversation": "of another process"})
    [_, asked] = script.contents
    assert asked.endswith("The goal:\nMend add().\n\nReview.")


def test_malformed_calls_go_back_to_the_model(bench, script):
    cases = [
        (ToolCall("bash", "{}"), "there is no tool 'bash'"),
        (ToolCall("write_file", '{"path": "a", "content": "cut of'), "not a JSON object"),
        (ToolCall("write_file", "[" * 5_000), "not a JSON object"),
        (ToolCall("write_file", '{"path": "a", "content": "\\ud800"}'), "not a JSON object"),
        (ToolCall("read_file", '{"path": "README.md", "start_line": NaN}'), "start_line"),
        (call("write_file", path="a"), "'content' is a required property"),
        (call("write_file", path=["a"], content="x"), "not of type 'string'"),
        (call("write_file", path="", content="x"), "not a file"),
        (call("write_file", path="README.md/a", content="x"), "Error: "),
        (call("read_file", path="README.md", start_line="first"), "not of type 'integer'"),
    ]
    script.will(*(each for each, _ in cases), "I give up.")
    assert bench.step().ending == "done"
    told = [each["content"] for each in script.requests[-1].messages if each["role"] == "tool"]
    for words, (_, why) in zip(told, cases, strict=True):
        assert why in words
    assert bench.files.status() == []


def test_calls_that_are_nearly_right_are_taken(bench, script):
    script.will(
        [
            ToolCall("write_file", '{"file_path": "a", "contents": "1\n2\n", "why": "to try"}'),
            call("edit_file", filename="a", old_string="2", new_string="two", replace_all=None),
            ToolCall("list_files", ""),
            call("read_file", path="a", start_line="2"),
        ]
    )
    bench.step()
    assert script.contents[-2:] == ["README.md\na\nsrc/sums.py", "two"]


def test_the_apps_own_tools_are_offered_and_their_refusals_told(bench, script):
    def spawn_child(name):
        raise UserError("No room for {name}.", name=name)

    named = {"type": "object", "properties": {"name": {"type": "string"}}}
    script.will(call("spawn_child", name="docs"))
    bench.step(tools=[Tool("spawn_child", "Start one.", spawn_child, named)])
    assert script.contents[-1] == "Error: No room for docs."


def test_a_model_that_goes_in_circles_must_answer(bench, script):
    script.will(*[call("read_file", path="README.md")] * 20)
    assert bench.step().ending == "done"
    assert (len(script.requests), script.tools) == (loop.MOST_REPEATS + 1, [])
    assert script.contents[-1].endswith(loop.REPEATED)


def test_a_long_step_is_bounded_in_rounds_and_in_room_and_keeps_its_goal(
    bench, script, monkeypatch
):
    monkeypatch.setattr(backend, "USUAL_ROOM", 3000)
    bench.files.write({"long": "".join(f"line {number}\n" for number in range(5000))})
    script.will(*(call("read_file", path="long", start_line=number) for number in range(1, 100)))
    assert bench.step().ending == "done"
    assert len(script.requests) == loop.MOST_ROUNDS + 1
    assert max(sum(len(m["content"]) for m in each.messages) for each in script.requests) < 9000
    assert "Mend add()." in script.contents[1]
    assert LEFT_OUT in script.contents
    assert script.contents[-1].startswith("line 39\n")


def test_silence_is_a_failure(bench, script):
    script.will("")
    assert bench.step().ending == "failed"


def test_with_no_model_nothing_starts(grove, set_up):
    with pytest.raises(UserError, match="model"):
        set_up(grove)


def test_the_starter_model_takes_a_step_offline(local, set_up, monkeypatch):
    monkeypatch.setattr(loop, "MOST_ROUNDS", 1)
    monkeypatch.setattr(backend, "settings_for", lambda _: ModelSettings(None, 0, max_tokens=24))
    result = set_up(local).step()
    assert (result.ending, result.cost, result.cost_basis) == ("done", 0, "free")
    assert result.text
