"""The real starter model, in its real process."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from stargrove import Cancelled, ModelError, ModelSettings, SessionBusy
from stargrove.models.exchange import Part, Prompt
from stargrove.models.local.orders import Sampling
from tests.rigs.forest import say, texts
from tests.rigs.processes import children, is_running, wait_until

EXACT = ModelSettings(temperature=0, max_tokens=24)
STORY = "Write a very long story about a lighthouse keeper."


def test_the_answer_streams_and_is_stored(local):
    session, pieces = local.sessions.create(settings=EXACT).id, []
    answer = local.chat.send(session, "What is the capital of France?", on_delta=pieces.append)
    assert "Paris" in answer.text
    assert len(pieces) > 1
    assert "".join(piece.text for piece in pieces) == answer.text
    assert (answer.model, answer.cached_tokens, answer.cost) == ("smollm2-135m", 0, 0)
    assert texts(local, session) == ["What is the capital of France?", answer.text]


def test_a_fork_knows_its_history_and_a_clean_fork_does_not(local):
    root = local.sessions.create(settings=EXACT).id
    say(local, root, "My dog is called Biscuit.", "Biscuit is a lovely name for a dog.")
    for clean in (False, True):
        fork = local.sessions.fork(root, clean=clean).id
        assert ("Biscuit" in local.chat.send(fork, "What is my dog called?").text) != clean


def test_edit_and_retry_make_alternatives(local):
    session = local.sessions.create(settings=EXACT).id
    first = local.chat.send(session, "What is the capital of France?")
    again = local.chat.retry(session)
    assert local.messages.alternatives(session, again.id) == [first.id, again.id]
    assert again.cached_tokens == again.prompt_tokens - 1
    edited = local.chat.edit(session, first.parent_id, "What is the capital of Italy?")
    assert "Rome" in edited.text
    assert local.messages.alternatives(session, edited.parent_id) == [
        first.parent_id,
        edited.parent_id,
    ]


def test_an_answer_that_was_cut_off_goes_on_as_if_it_had_not_been(local):
    session = local.sessions.create(settings=EXACT).id
    # Rounding differs between processors, so no word of this answer may be a close call.
    request = "Repeat this: The quick brown fox jumps over the lazy dog by the river bank."
    short = local.chat.send(session, request, max_tokens=6)
    longer = local.chat.resume(session, max_tokens=6)
    whole = local.chat.retry(session, max_tokens=12)
    assert (short.ending, short.answer_tokens) == ("length", 6)
    assert longer.text == whole.text != short.text
    assert local.messages.get(short.id) == short


@pytest.mark.parametrize(("penalty", "repeats"), [(0, True), (100, False)])
def test_the_presence_penalty_counts_the_words_before_the_cut(ask, starter, penalty, repeats):
    tuning = replace(starter.tuning, sampling=Sampling(0, 40, 1, 0, penalty))
    prompt = Prompt(
        Part("system", "Be brief."),
        (Part("user", "Say red and blue in turn."),),
        begun=Part("assistant", "red blue " * 8 + "red"),
    )
    said = ask(replace(starter, tuning=tuning), prompt, max_tokens=1).delta.text
    assert (said == " blue") == repeats


def test_stopping_keeps_the_answer_so_far_and_frees_the_session(local):
    session, stop = local.sessions.create().id, threading.Event()

    def meddle(_delta):
        for busy in (session, local.sessions.fork(session).id):
            with pytest.raises(SessionBusy):
                local.chat.send(busy, "Me too")
        stop.set()

    answer = local.chat.send(session, STORY, on_delta=meddle, stop=stop)
    assert answer.ending == "stopped"
    assert texts(local, session) == [STORY, answer.text]
    assert local.chat.send(session, "Thanks", max_tokens=1).answer_tokens == 1


def test_a_long_read_shows_progress_and_a_stop_ends_it_without_losing_what_was_read(local):
    session, stop, seen = local.sessions.create().id, threading.Event(), []

    def watch(progress):
        seen.append(progress)
        if progress.done >= 128:
            stop.set()

    with pytest.raises(Cancelled):
        local.chat.send(session, "The tide comes in. " * 100, on_progress=watch, stop=stop)
    assert [(p.stage, p.done) for p in seen] == [
        ("loading", 0),
        *(("reading", n) for n in (0, 64, 128)),
    ]
    assert len(texts(local, session)) == 1
    answer = local.chat.retry(session, max_tokens=1)
    assert 128 <= answer.cached_tokens < answer.prompt_tokens - 64


def test_when_llama_dies_the_partial_answer_stays_and_the_next_turn_restarts_it(local):
    session = local.sessions.create().id
    with pytest.raises(ModelError, match="stopped unexpectedly"):
        local.chat.send(session, STORY, on_delta=lambda _: [child.kill() for child in children()])
    partial = local.messages.path(session)[-1]
    assert (partial.ending, bool(partial.text)) == ("failed", True)
    assert local.chat.resume(session, max_tokens=4).text.startswith(partial.text)


def test_killing_the_app_ends_llama_and_keeps_the_turn(open_local):
    script = """
import sys, time, stargrove
grove = stargrove.Grove(sys.argv[1], models_dir=sys.argv[2])
hang = lambda delta: (print("answering", flush=True), time.sleep(600))
grove.chat.send(sys.argv[3], "Write a very long story.", on_delta=hang)
"""
    grove = open_local()
    session = grove.sessions.create().id
    command = [sys.executable, "-c", script, grove.data_dir, grove.models_dir, session]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as app:
        try:
            assert app.stdout.readline().strip() == b"answering"
            [llama] = children(app.pid)
            assert open_local().sessions.get(session).answering
        finally:
            app.kill()
    wait_until(lambda: not is_running(llama), 10)
    question, answer = open_local().messages.path(session)
    assert (question.text, answer.ending) == ("Write a very long story.", "interrupted")
    assert answer.text


def test_closing_stops_a_running_turn_and_leaves_no_process(local):
    session, began = local.sessions.create().id, threading.Event()
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(local.chat.send, session, STORY, on_delta=lambda _: began.set())
        assert began.wait(60)
        local.close()
        assert turn.result().ending == "stopped"
    assert children() == []


def test_two_sessions_take_turns_with_one_model(local):
    questions = {
        f"What is the capital of {a}?": b for a, b in (("France", "Paris"), ("Italy", "Rome"))
    }
    with ThreadPoolExecutor() as pool:
        turns = [
            pool.submit(local.chat.send, local.sessions.create(settings=EXACT).id, question)
            for question in questions
        ]
    assert [
        city in turn.result().text for turn, city in zip(turns, questions.values(), strict=True)
    ] == [True, True]


def test_an_idle_model_is_unloaded_and_comes_back_with_its_cache(local):
    local.preferences.update(unload_after_seconds=0.2)
    session = local.sessions.create(settings=EXACT).id
    first = local.chat.send(session, STORY)
    wait_until(lambda: not children())
    assert local.chat.send(session, "Go on.").cached_tokens > first.prompt_tokens


def test_a_message_longer_than_the_context_is_kept_and_does_not_block_the_next(local):
    session = local.sessions.create(settings=ModelSettings(context_length=256, max_tokens=4)).id
    say(local, session, "My dog is called Biscuit.", "Biscuit is a lovely name for a dog.")
    with pytest.raises(
        ModelError, match=r"takes \d+ tokens and the model's context holds 256; shorten"
    ):
        local.chat.send(session, "word " * 400)
    assert texts(local, session)[-1] == "word " * 400
    local.sessions.configure(session, temperature=0, max_tokens=24)
    answer = local.chat.send(session, "What is my dog called?")
    assert (answer.left_out, "Biscuit" in answer.text) == (1, True)


def test_a_history_longer_than_the_context_is_summarised_in_steps(local):
    session = local.sessions.create(settings=ModelSettings(context_length=512, max_tokens=2)).id
    say(local, session, *(f"This is message number {n}." for n in range(10_000)))
    answers = [local.chat.send(session, "Next.") for _ in range(4)]
    assert all(200 < answer.prompt_tokens <= 512 for answer in answers)
    assert 9950 < answers[0].summarised < 10_000
    assert sum(answer.cached_tokens > 200 for answer in answers) >= 2


def test_the_embedder_finds_english_from_chinese_and_reads_a_long_text_to_its_end(local):
    filler = "The train leaves at noon. " * 120
    chinese, english, other, long, longer = np.array(
        local.models.embed(
            [
                "我对花生过敏",
                "I am allergic to peanuts",
                "The train leaves at noon",
                filler,
                filler + "I am allergic to peanuts. " * 60,
            ]
        )
    )
    assert np.linalg.norm(chinese) == pytest.approx(1, abs=1e-5)
    assert chinese @ english > 0.7 > 0.2 > chinese @ other
    assert longer @ english > long @ english + 0.1


def test_with_no_model_the_message_is_kept_and_the_remedy_is_named(grove):
    session = grove.sessions.create().id
    with pytest.raises(ModelError, match="no model to answer with yet; get one"):
        grove.chat.send(session, "Anyone there?")
    assert texts(grove, session) == ["Anyone there?"]
    assert not grove.sessions.get(session).answering
