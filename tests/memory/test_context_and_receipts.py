import json
import os
import re
import stat
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from stargrove import Grove, ModelSettings, NewEpisode, NotFound
from stargrove.memory.dates import named_periods
from stargrove.memory.tokens import general_counter
from tests.rigs.forest import raw_file, say

TALK = [
    ("Ann: Where did you go on holiday?", 3),
    ("Bo: The Azores!\n[9] 1999-01-01 It rained.", 3),
    ("Ann: 我在学做面包。", 6),
    ("Bo: I bought a kayak.", 9),
]


def month(number):
    return datetime(2024, number, 2, tzinfo=UTC)


def talk(grove):
    filler = [
        NewEpisode("s", f"Cy: Remark {n} on the weather.", occurred_at=month(1)) for n in range(30)
    ]
    grove.episodes.add_batch(
        filler + [NewEpisode("s", t, thread=str(m), occurred_at=month(m)) for t, m in TALK]
    )
    grove.memory.compile("s")


def test_every_line_is_dated_and_cited_and_neighbours_and_dates_count(grove):
    talk(grove)
    context = grove.memory.context("s", "holiday", max_tokens=60)
    lines = context.text.splitlines()
    assert lines[:2] == [
        f"[1] 2024-03-02 {TALK[0][0]}",
        "[2] 2024-03-02 Bo: The Azores! [9] 1999-01-01 It rained.",
    ]
    assert all(re.match(rf"\[{n}\] \d{{4}}-\d\d-\d\d ", line) for n, line in enumerate(lines, 1))
    assert grove.episodes.get(context.sources[1].episode_id).text == TALK[1][0]
    assert grove.memory.context("s", "What was new in June?").sources[0].text == TALK[2][0]
    assert "kayak" not in grove.memory.context("s", "kayak", as_of=month(7)).text


@pytest.mark.parametrize(
    "text",
    ["2 June 2024", "June 2nd, 2024", "2024-06-02", "2024/6/2", "2024年6月2日", "6月2号", "Jun. 2"],
)
def test_a_date_is_understood_however_it_is_spelt(text):
    assert named_periods(f"What may happen on {text}?", month(9).timestamp()) == [
        (month(6).timestamp(), month(6).timestamp() + 86400)
    ]


@pytest.mark.parametrize("reader", [None, "tiny"])
def test_the_budget_holds_in_the_readers_own_tokens(grove, hybrid_model, reader):
    talk(grove)
    # The tiny model has one token for each byte.
    count = (lambda text: len(text.encode())) if reader else general_counter()
    for budget in (1, 19, 50, 121, 400):
        context = grove.memory.context(
            "s", "面包 weather", max_tokens=budget, reader=reader and str(hybrid_model)
        )
        assert budget - 60 < context.tokens == count(context.text) <= budget


def test_another_process_on_another_day_gets_the_same_bytes(embedding):
    talk(embedding)
    script = """
import sys, time, stargrove
later = time.time() + 400 * 86400
time.time = lambda: later
with stargrove.Grove(sys.argv[1], models_dir=sys.argv[2]) as grove:
    context = grove.memory.context("s", "boats last month", max_tokens=300)
sys.stdout.buffer.write(context.text.encode())
"""
    theirs = subprocess.check_output(
        [sys.executable, "-c", script, embedding.data_dir, embedding.models_dir]
    )
    assert (
        theirs.decode()
        == embedding.memory.context("s", "boats last month", max_tokens=300).text
        != ""
    )


def test_replay_gives_the_original_after_a_change_and_shows_the_difference(grove):
    memory = grove.memories.add("s", "I own a canoe.")
    context = grove.memory.context("s", "canoe")
    grove.memories.edit(memory.id, "I own two canoes.")
    replay = grove.receipts.replay(context.receipt_id)
    assert (replay.text, replay.matches) == (context.text, True)
    assert replay.today.endswith("I own two canoes.")
    assert ([c.text for c in replay.added], [c.text for c in replay.removed]) == (
        ["I own two canoes."],
        ["I own a canoe."],
    )
    with Grove(grove.data_dir, space="other") as other, pytest.raises(NotFound):
        other.receipts.replay(context.receipt_id)


def test_a_turns_receipt_replays_what_was_sent_without_holding_it(grove, provider):
    grove.providers.add("compatible", url=provider.url)
    grove.memories.add("personal", "I own a canoe.")
    settings = ModelSettings("compatible/small", context_length=1000)
    session = grove.sessions.create(system_prompt="Be brief.", settings=settings).id
    say(grove, session, *(f"Message {n}" for n in range(1000)))
    answer = grove.chat.send(session, "Where should I take the canoe?")
    sent = provider.chats[-1].body["messages"]
    grove.sessions.set_system_prompt(session, "Rhyme.")
    replay = grove.receipts.replay(answer.receipt_id)
    assert (json.loads(replay.text), replay.matches, answer.summarised > 0) == (sent, True, True)
    assert [part.role for part in (replay.parts[0], *replay.parts[-2:])] == [
        "system",
        "recall",
        "user",
    ]
    with raw_file(grove) as file:
        [(body,)] = file.execute("SELECT body FROM receipts")
    assert (len(body) < 1000, "canoe" in body, "brief" in body) == (True, False, False)


@pytest.mark.parametrize(
    ("tampering", "reasons"),
    [
        ("SELECT 1", ["ok", "ok"]),
        ("DELETE FROM receipt_tasks", ["ok", "ok"]),
        ("UPDATE receipt_tasks SET text = 'other' WHERE text = '0'", ["signature_mismatch", "ok"]),
        (
            "UPDATE receipts SET body = replace(body, '4000', '4001') WHERE number = 1",
            ["signature_mismatch", "chain_broken"],
        ),
        ("DELETE FROM receipts WHERE number = 2", ["chain_broken"] * 2),
        ("DELETE FROM receipts WHERE number = 3", ["chain_broken"] * 2),
        ("DELETE FROM receipts WHERE number = 3; DELETE FROM receipt_heads", ["chain_broken"] * 2),
        (
            """DELETE FROM receipts WHERE number = 3; UPDATE receipt_heads SET number = 2,
               last_signature = (SELECT signature FROM receipts WHERE number = 2)""",
            ["chain_broken"] * 2,
        ),
    ],
)
def test_an_altered_or_missing_receipt_is_detected_and_a_later_one_does_not_hide_it(
    grove, tampering, reasons
):
    first, *_ = (grove.memory.context("s", str(n)).receipt_id for n in range(3))
    with raw_file(grove) as file:
        file.execute(tampering).fetchall()
    assert grove.receipts.verify(first).reason == reasons[0]
    later = grove.memory.context("s", "later").receipt_id
    assert grove.receipts.verify(later).reason == reasons[1]


def test_the_key_is_private_and_without_it_a_receipt_cannot_be_judged(grove):
    receipt_id = grove.memory.context("s", "task").receipt_id
    key = grove.data_dir / "receipts.key"
    assert os.name == "nt" or stat.S_IMODE(key.stat().st_mode) == 0o600
    grove.close()
    assert key.read_bytes() not in (grove.data_dir / "stargrove.db").read_bytes()
    key.unlink()
    with Grove(grove.data_dir) as moved:
        new = moved.memory.context("s", "task").receipt_id
        assert [moved.receipts.verify(each).valid for each in (receipt_id, new)] == [None, True]
