import subprocess
import sys
import threading

import pytest

from stargrove import Cancelled, Delta, ModelError, NotFound, UserError
from tests.rigs.forest import say, texts, tree

CRASH = """
import os, sys
from stargrove import Grove
Grove(sys.argv[1], model=lambda request: os._exit(9)).chat.send(sys.argv[2], "Crashes")
"""


def test_insights_queue_ride_on_one_message_and_come_back_only_by_recall_on_that_path(
    scripted, script
):
    root, _ = tree(scripted, "Hello", "Hi")
    sibling = scripted.sessions.fork(root).id
    notes = "The ferry timetable changed in June.", "Dropped", "Pack a raincoat."
    _, dropped, _ = (scripted.insights.put(root, text) for text in notes)
    scripted.insights.dismiss(dropped.id)
    assert [each.text for each in scripted.insights.list(root)] == [notes[0], notes[2]]
    assert {star.id: star.insights for star in scripted.sky.stars()} == {root: 2, sibling: 0}

    answer = scripted.chat.send(root, "Go on")
    scripted.chat.retry(root)
    for request in script.requests:
        assert [note in request.messages[-1]["content"] for note in notes] == [True, False, True]
    assert len(scripted.insights.carried_by(answer.parent_id)) == 2
    assert scripted.receipts.replay(answer.receipt_id).matches
    with pytest.raises(NotFound):
        scripted.insights.dismiss(scripted.insights.carried_by(answer.parent_id)[0].id)

    scripted.chat.send(root, "Next")
    assert "ferry" not in script.sent
    scripted.memory.set_recall(sibling, "subject")
    for session in (root, sibling, scripted.sessions.create().id):
        scripted.chat.send(session, "Do you remember the ferry timetable?")
        assert ("changed in June" in script.sent) == (session == root)


@pytest.mark.parametrize("afterwards", ["retry", "send", "edit"])
@pytest.mark.parametrize("mishap", ["fails", "only_thinks", "stopped", "crashes"])
def test_an_insight_survives_a_turn_that_gave_no_answer(scripted, script, mishap, afterwards):
    session, stop = scripted.sessions.create().id, threading.Event()
    scripted.insights.put(session, "The hint")
    if mishap == "crashes":
        crashed = subprocess.run([sys.executable, "-c", CRASH, scripted.data_dir, session])
        assert crashed.returncode == 9
    else:
        script.will(
            stop.set
            if mishap == "stopped"
            else [Delta(reasoning="Hm")] * (mishap == "only_thinks") + [ModelError("No.")]
        )
        with pytest.raises((ModelError, Cancelled)):
            scripted.chat.send(session, "Goes wrong", stop=stop)
    question = scripted.messages.path(session)[0].id
    arguments = {"retry": (), "send": ("Again",), "edit": (question, "Shorter")}[afterwards]
    getattr(scripted.chat, afterwards)(session, *arguments)
    assert script.sent.count("The hint") == 1
    scripted.chat.send(session, "Next")
    assert "The hint" not in script.sent


def test_insights_that_would_not_fit_wait_for_the_next_message(scripted, script):
    session = scripted.sessions.create().id
    scripted.sessions.configure(session, context_length=4000)
    for letter in "abc":
        scripted.insights.put(session, f"{letter} " * 900)
    scripted.chat.send(session, "One")
    assert [each.text[0] for each in scripted.insights.list(session)] == ["c"]


def test_what_is_brought_in_stays_with_its_message_and_its_edits(scripted, script):
    root, _ = tree(scripted, "Hello", "Hi")
    sibling = scripted.sessions.fork(root, title="Soil").id
    _, said = say(
        scripted, sibling, "Is my clay soil good for lavender?", "Lavender rots in clay soil."
    )
    document = scripted.episodes.add("work", "Order number 5521. " + "Terms. " * 5000)
    scripted.sessions.configure(root, context_length=3000)
    answer = scripted.chat.send(root, "See these", bring=[sibling, said, document.id])
    for words in ("“Soil”", "Concluded: Lavender rots", "(assistant, ", "Order number 5521", "[…]"):
        assert words in script.contents[-1]
    assert [(b.kind, b.session_id) for b in scripted.chat.brought(answer.parent_id)] == [
        ("star", sibling),
        ("episode", sibling),
        ("episode", None),
    ]
    first = script.contents

    scripted.digests.edit(sibling, "Changed since")
    scripted.chat.send(root, "Next")
    assert script.contents[:3] == first
    assert scripted.receipts.replay(answer.receipt_id).matches
    scripted.chat.edit(root, answer.parent_id, "See those")
    assert "Lavender rots" in script.contents[-1]


def test_what_cannot_be_brought_in_is_refused_and_the_draft_is_kept(scripted):
    root, _ = tree(scripted, "Hello", "Hi")
    scripted.sessions.save_draft(root, "Typed")
    empty = scripted.sessions.create(title="Blank").id
    for wanted, cause in (
        (root, "itself"),
        (empty, "in Blank"),
        ("nothing", "no star"),
        ("skill:x", "no skill"),
    ):
        with pytest.raises(UserError, match=cause):
            scripted.chat.send(root, "Typed", bring=[wanted])
    assert (texts(scripted, root), scripted.sessions.get(root).draft) == (["Hello", "Hi"], "Typed")


def test_a_message_that_is_left_out_is_neither_sent_nor_recalled_there(scripted, script):
    root, (said, _) = tree(scripted, "My locker code is quokka nine.", "Noted")
    earlier_fork = scripted.sessions.fork(root).id
    scripted.messages.leave_out(root, said)
    for session in (earlier_fork, scripted.sessions.fork(root).id, root):
        answer = scripted.chat.send(session, "Do you remember my locker code?")
        assert ("quokka" in script.sent) == (session == earlier_fork)
    assert (answer.left_out, scripted.messages.left_out(root)) == (0, [said])
    scripted.messages.leave_out(root, said, False)
    assert scripted.receipts.replay(answer.receipt_id).matches
    scripted.chat.retry(root)
    assert "quokka" in script.contents[0]
