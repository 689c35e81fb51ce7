import threading

import pytest

from stargrove import Tool, ToolCall, UserError
from tests.rigs.forest import raw_file, say, tree
from tests.rigs.script import call

CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}


def outcomes(grove, answer):
    return [(use.name, use.outcome) for use in grove.tools.calls(answer.id)]


def test_a_call_is_run_answered_stored_and_replayed_but_stays_out_of_later_prompts(
    open_scripted, script
):
    weather = Tool("weather", "The weather.", lambda city: {city: "rain"}, CITY, asks_first=False)
    grove = open_scripted(tools=[weather])
    session, shown = grove.sessions.create().id, []
    script.will(["Let me look.", call("weather", city="大理")], ["It ", "rains."])
    answer = grove.chat.send(session, "Weather?", on_delta=lambda delta: shown.append(delta.text))

    assert answer.text == "".join(shown) == "Let me look.\n\nIt rains."
    assert script.contents == ["Weather?", "Let me look.", '{"大理": "rain"}']
    [use] = grove.tools.calls(answer.id)
    assert (use.round, use.name, use.result) == (0, "weather", '{"大理": "rain"}')
    replays = [grove.receipts.replay(receipt.id) for receipt in grove.receipts.list("personal")]
    assert [replay.matches for replay in replays] == [True, True]
    assert [p.role for p in replays[0].parts] == ["tools", "user", "assistant", "call", "result"]

    grove.chat.send(session, "Thanks")
    assert script.contents == ["Weather?", answer.text, "Thanks"]


@pytest.mark.parametrize(
    ("malformed", "complaint"),
    [
        (ToolCall("serch_memory", "{}"), "there is no tool 'serch_memory'"),
        (ToolCall("", "<function="), "there is no tool ''"),
        (ToolCall("remember", '{"text": "cut of'), "not a JSON object"),
        (ToolCall("remember", "[1]"), "not a JSON object"),
        (ToolCall("remember", "[" * 100_000), "not a JSON object"),
        (ToolCall("remember", '{"text": "\\ud800"}'), "not a JSON object"),
        (call("remember"), "'text' is a required property"),
        (call("remember", text=3), "text: 3 is not of type 'string'"),
        (call("remember", text=" "), "text: "),
        (call("remember", text="x", kind="rumour"), "kind: 'rumour' is not one of"),
        (call("remember", text="x", occasion=1), "Additional properties"),
    ],
    ids=range(11),
)
def test_a_malformed_call_goes_back_as_an_error(scripted, script, malformed, complaint):
    script.will(malformed, call("remember", text="I keep bees.", kind=None), "Noted.")
    answer = scripted.chat.send(scripted.sessions.create().id, "Bees are my thing")
    assert complaint in script.requests[1].messages[-1]["content"]
    assert [outcome for _, outcome in outcomes(scripted, answer)] == ["failed", "done"]
    [memory] = scripted.memories.list("personal")
    assert (memory.text, memory.author, memory.sources) == (
        "I keep bees.",
        "own",
        (answer.parent_id,),
    )


def test_after_the_round_limit_the_model_must_answer_in_words(scripted, script):
    scripted.preferences.update(tool_rounds=2)
    script.will(*[call("search_memory", query="x")] * 2, ["Enough.", call("remember", text="x")])
    answer = scripted.chat.send(scripted.sessions.create().id, "Go")
    assert (answer.text, answer.ending, script.tools) == ("Enough.", "complete", [])
    assert outcomes(scripted, answer) == [("search_memory", "done")] * 2


@pytest.mark.parametrize(
    ("allows", "outcome"), [(None, "declined"), (False, "declined"), (True, "done")]
)
def test_a_tool_that_reaches_outside_asks_first(open_scripted, script, allows, outcome):
    sent, asked = [], []

    def confirm(_session, tool_call):
        asked.append(tool_call.arguments)
        return allows

    mail = Tool("mail", "Send a letter.", lambda city: sent.append(city), CITY)
    grove = open_scripted(tools=[mail], confirm=None if allows is None else confirm)
    script.will(call("mail", city="Oslo"))
    answer = grove.chat.send(grove.sessions.create().id, "Write")
    assert outcomes(grove, answer) == [("mail", outcome)]
    assert sent == ["Oslo"] * bool(allows)
    assert asked == ['{"city": "Oslo"}'] * (allows is not None)


def test_a_tool_that_fails_tells_the_model_and_a_stop_ends_the_calls(open_scripted, script):
    stop = threading.Event()
    tools = [
        Tool("divide", "", lambda: 1 / 0, asks_first=False),
        Tool("halt", "", stop.set, asks_first=False),
    ]
    grove = open_scripted(tools=tools)
    script.will([call("divide"), call("halt"), call("divide")])
    answer = grove.chat.send(grove.sessions.create().id, "Go", stop=stop)
    assert answer.ending == "stopped"
    assert [use.result for use in grove.tools.calls(answer.id)] == [
        "Error: division by zero",
        "Done.",
    ]


def test_searching_sees_what_recall_would_and_stores_no_copy(scripted, script):
    tree(scripted, "The quince jelly recipe needs two lemons.", "An unrelated remark.")
    root, _ = tree(scripted, "Hello", "Hi")
    say(scripted, scripted.sessions.fork(root).id, "The quince sibling secret.")
    script.will(call("search_memory", query="quince"))
    answer = scripted.chat.send(scripted.sessions.fork(root).id, "Look")
    assert "two lemons" in script.contents[-1]
    assert "sibling secret" not in script.sent
    assert "unrelated" not in script.sent
    assert "two lemons" in scripted.tools.calls(answer.id)[0].result
    with raw_file(scripted) as file:
        assert "lemons" not in str(file.execute("SELECT * FROM tool_calls").fetchall())


def test_only_tools_that_can_work_and_were_chosen_are_offered(scripted, script):
    session = scripted.sessions.create().id
    scripted.chat.send(session, "One")
    assert script.tools == ["create_child_session", "search_memory", "remember"]
    scripted.preferences.update(splitting="off")
    scripted.memory.set_recall(session, "off")
    scripted.chat.send(session, "Two")
    assert script.tools == ["remember"]
    scripted.memory.set_remembered(session, False)
    scripted.chat.send(session, "Three")
    assert script.tools == []
    other = scripted.sessions.create().id
    scripted.tools.choose(other, ["search_memory"])
    script.will(call("remember", text="Not offered"))
    answer = scripted.chat.send(scripted.sessions.fork(other).id, "Four")
    assert (script.tools, outcomes(scripted, answer)) == (
        ["search_memory"],
        [("remember", "failed")],
    )
    with pytest.raises(UserError, match="choose one of"):
        scripted.tools.choose(other, ["teleport"])


def test_hooks_see_each_turn_and_the_event_stream_tells_its_story(open_scripted, script):
    seen = []
    grove = open_scripted(
        before_turn=lambda _, message: seen.append(message.text),
        after_turn=lambda session, message: seen.append((session.answering, message.text)),
    )
    session, cursor = grove.sessions.create().id, grove.changes.cursor()
    grove.insights.put(session, "A hint")
    script.will(call("remember", text="I row."), "Done.")
    grove.chat.send(session, "Go")
    assert seen == ["Go", (False, "Done.")]
    assert [(event.name, event.session_id) for event in grove.changes.events(cursor)] == [
        (name, session)
        for name in (
            "insight_waiting",
            "insight_carried",
            "turn_started",
            "tool_called",
            "turn_complete",
        )
    ]


def test_results_that_were_cut_to_fit_replay_as_they_were_sent(open_scripted, script):
    grove = open_scripted(tools=[Tool("dump", "", lambda: "word " * 9000, asks_first=False)])
    session = grove.sessions.create().id
    grove.sessions.configure(session, context_length=4096)
    script.will(*[call("dump")] * 3)
    replay = grove.receipts.replay(grove.chat.send(session, "Go").receipt_id)
    assert replay.matches
    assert [part.text for part in replay.parts if part.role == "result"] == script.contents[2::2]
    assert "cut off" in script.contents[-1]
