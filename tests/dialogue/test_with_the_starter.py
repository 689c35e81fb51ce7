"""The whole path on real llama.cpp. The starter's words are poor, so only their handling counts."""

from stargrove import ModelSettings


def test_a_thought_is_split_digested_reported_back_and_merged(local):
    local.preferences.update(split_min_turns=2)
    root = local.sessions.create(settings=ModelSettings(temperature=0, max_tokens=48)).id
    local.chat.send(root, "How do I keep a sourdough starter alive?")
    local.chat.send(root, "Change of subject: which planets in the solar system have rings?")
    [split] = local.splits.list()
    child = local.splits.accept(split.id).id

    local.digests.consolidate(root)
    assert local.digests.get(root).author == "sentences"  # the starter is too weak by default
    local.preferences.update(background_model="starter")
    local.digests.consolidate(child)
    assert "planets" in local.digests.get(child).text.lower()
    assert local.digests.reflect("personal").relations == ()

    local.branches.send_conclusion(child)
    merged = local.branches.merge([root, child]).id
    for session, kind in ((root, "insight"), (merged, "note")):
        answer = local.chat.send(session, "Go on.", max_tokens=4)
        replay = local.receipts.replay(answer.receipt_id)
        assert replay.matches
        assert kind in [part.role for part in replay.parts]


def test_the_starter_has_tools_only_when_they_are_turned_on(local):
    local.episodes.add("personal", "The dog is called Biscuit.")
    session = local.sessions.create(settings=ModelSettings(temperature=0, max_tokens=60)).id
    # Asked in plain words, whether the starter calls depends on the processor's rounding.
    call = '<tool_call>{"name": "search_memory", "arguments": {"query": "dog"}}</tool_call>'
    request = f"Write exactly this and stop:\n{call}"
    assert local.tools.calls(local.chat.send(session, request).id) == []
    local.preferences.update(tool_rounds=1)
    local.tools.choose(session, ["search_memory"])
    answer = local.chat.retry(session)
    [use] = local.tools.calls(answer.id)
    assert (use.name, use.outcome) == ("search_memory", "done")
    assert local.receipts.replay(answer.receipt_id).matches
