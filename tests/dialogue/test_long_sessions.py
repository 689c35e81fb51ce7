from itertools import pairwise

from stargrove import ModelSettings
from stargrove.memory.tokens import general_counter
from tests.rigs.forest import say, tree
from tests.rigs.processes import wait_until


def remark(n):
    return (
        f"Stage {n} of the walk crosses bridge number {n * 13} and ends at inn number {n * 7}. " * 2
    )


def has_summarised(grove):
    return any(event.name == "summary_written" for event in grove.changes.events())


def test_a_long_session_stays_within_its_context_and_keeps_its_beginning_for_many_turns(
    scripted, script
):
    session = scripted.sessions.create(
        settings=ModelSettings(context_length=2000), scope="A walk"
    ).id
    scripted.tools.choose(session, [])
    scripted.chat.send(session, "My walking boots are from Zermatt.")
    answers = [scripted.chat.send(session, remark(n)) for n in range(90)]

    count = general_counter()
    assert max(sum(count(m["content"]) for m in r.messages) for r in script.requests) <= 1500
    assert {answer.left_out for answer in answers} == {0}
    assert 3 <= sum(a.summarised != b.summarised for a, b in pairwise(answers)) <= 12
    assert script.contents[0].startswith("Summary of our conversation so far:\nuser: ")
    assert "A walk" in script.contents[0]
    assert all(scripted.receipts.replay(answer.receipt_id).matches for answer in answers[::9])
    assert len(scripted.messages.path(session)) == 182
    scripted.chat.send(session, "Do you remember where my boots are from?")
    assert "Zermatt" in script.contents[-1]


def test_a_summary_serves_only_the_paths_and_sizes_that_it_was_made_for(scripted, script):
    root, ids = tree(scripted, *map(remark, range(80)))
    scripted.sessions.configure(root, context_length=2000)
    scripted.tools.choose(root, [])
    scripted.memory.set_recall(root, "off")
    scripted.chat.send(root, "Go on")
    first = script.contents[0]
    stage = int(first.split("Stage ")[1].split()[0])

    assert scripted.chat.send(scripted.sessions.fork(root, ids[3]).id, "Early").summarised == 0
    roomy = scripted.sessions.fork(root).id
    scripted.sessions.configure(roomy, context_length=50_000)
    assert scripted.chat.send(roomy, "Roomy").summarised == 0
    scripted.chat.send(scripted.sessions.fork(root).id, "Shares it")
    assert script.contents[0] == first
    scripted.messages.leave_out(root, ids[stage])
    scripted.chat.send(root, "Without that one")
    assert f"Stage {stage} " not in script.sent


def test_the_background_model_summarises_ahead_of_need_and_betters_a_forks_opening(
    scripted, script
):
    scripted.preferences.update(background_model="own")
    root, _ = tree(scripted, *map(remark, range(20)))
    scripted.sessions.configure(root, context_length=2000)
    scripted.tools.choose(root, [])
    script.will(
        "Fine.", '{"summary": "They walk from inn to inn."}', "Fine.", '{"summary": "A walk."}'
    )
    assert scripted.chat.send(root, "Go on").summarised == 0
    wait_until(lambda: has_summarised(scripted))
    assert scripted.chat.send(root, "And then?").summarised > 10
    assert "They walk from inn to inn." in script.contents[0]

    fork = scripted.sessions.fork(root, summary=True).id
    wait_until(lambda: scripted.branches.opening(fork)[0].text == "A walk.")


def test_the_starter_counts_in_its_own_tokens_and_has_read_the_summary_before_the_next_turn(local):
    local.preferences.update(splitting="off")
    session = local.sessions.create(settings=ModelSettings(context_length=768, max_tokens=8)).id
    local.memory.set_recall(session, "off")
    say(local, session, *(f"第{n}天我们翻过了一座山，住在山脚下的客栈。" for n in range(40)))
    answers = [local.chat.send(session, "Where did we sleep?")]
    cursor = local.changes.cursor()
    while answers[-1].prompt_tokens + 8 <= 760 * 0.7:
        answers.append(local.chat.send(session, remark(len(answers))))
    wait_until(lambda: "summary_written" in [event.name for event in local.changes.events(cursor)])
    local.chat.read_ahead(session)
    last = local.chat.send(session, "And then?")
    assert {answer.left_out for answer in [*answers, last]} == {0}
    assert 0 < answers[0].summarised == answers[-1].summarised < last.summarised
    assert last.prompt_tokens - last.cached_tokens < 20


def test_a_long_last_answer_stays_whole_and_a_long_prompt_does_not_shorten_the_steps(
    scripted, script
):
    settings, letter = ModelSettings(context_length=4096), "Dear all, " + remark(1) * 20
    session = scripted.sessions.create(settings=settings).id
    for number in range(3):
        script.will(f"{number} {letter}")
        scripted.chat.send(session, "Write a letter.")
    assert scripted.chat.send(session, "Make that shorter.").summarised > 0
    assert f"2 {letter}" in script.contents

    session = scripted.sessions.create(settings=settings, system_prompt=letter).id
    scripted.tools.choose(session, [])
    assert len({scripted.chat.send(session, remark(n)).summarised for n in range(60)}) <= 6
