import json

import pytest

from stargrove import Consolidation, ModelSettings
from tests.rigs.forest import raw_file, say, tree
from tests.rigs.processes import wait_until

TRIP = (
    "Hi!",
    "Hello! How can I help you today?",
    "I am planning a cycling trip along the Danube in May.",
    "The Danube cycling route from Passau to Vienna is flat. It takes six days.\n```\nmap()\n```",
    "Let's go with Passau to Vienna. I'm still not sure whether to rent a bike or bring mine.",
    "Renting a bike in Passau is easy. Would you like a packing list?",
)
CHINESE = (
    "我想在五月沿着青海湖骑行一圈。",
    "青海湖骑行一圈大约三百六十公里，通常需要四天。五月早晚很冷。",
    "那就按四天来安排。住宿还没想好。",
    "好的。你更想住帐篷还是客栈？",
)


def test_with_no_model_a_digest_is_the_central_sentences_in_the_sessions_language(grove):
    (english, _), (chinese, _) = tree(grove, *TRIP), tree(grove, *CHINESE)
    grove.digests.consolidate()
    digest = grove.digests.get(english)
    assert digest.about == "I am planning a cycling trip along the Danube in May."
    assert digest.concluded == "Let's go with Passau to Vienna."
    assert digest.open == "I'm still not sure whether to rent a bike or bring mine."
    assert digest.title.startswith("I am planning a cycling trip")
    assert grove.sessions.get(chinese).digest == (
        "我想在五月沿着青海湖骑行一圈。\n结论：那就按四天来安排。"
        "\n待解决：住宿还没想好。 你更想住帐篷还是客栈？"
    )
    assert [(each.session_id, each.text) for each in grove.digests.open_questions()] == [
        (chinese, "你更想住帐篷还是客栈？"),
        (english, digest.open),
    ]


def test_a_forks_digest_is_of_its_own_messages_less_those_left_out(grove):
    root, _ = tree(grove, *TRIP)
    fork = grove.sessions.fork(root).id
    secret, *_ = say(
        grove, fork, "My passport number is private.", "Noted.", "Which panniers are waterproof?"
    )
    grove.messages.leave_out(fork, secret)
    grove.digests.consolidate(fork)
    digest = grove.digests.get(fork)
    assert "panniers" in digest.text
    assert not {"Danube", "passport"} & set(digest.text.split())
    assert grove.digests.get(root) is None


def test_tables_code_and_emphasis_stay_out_of_a_digest(grove):
    answer = (
        "Choose *thick* leaves against **slugs**.\n| Barrier | Lasts |\n|---|---|\n```\nx = 1\n```"
    )
    session, _ = tree(grove, "How do I stop slugs eating leaves?", answer)
    grove.digests.consolidate()
    assert grove.digests.get(session).concluded == "Choose thick leaves against slugs."


def test_digests_are_listed_by_subject_and_status(grove):
    (first, _), (second, _) = tree(grove, *TRIP), tree(grove, *TRIP, subject="work")
    grove.digests.consolidate()
    grove.sessions.archive(first)

    def listed(*subject, **status):
        return [digest.session_id for digest in grove.digests.list(*subject, **status)]

    assert (listed(), listed("personal"), listed("nowhere")) == ([second], [], [])
    assert (listed(status="archived"), listed(status=None)) == ([first], [second, first])


def test_the_worker_waits_until_a_session_is_left_or_quiet(grove):
    (left, _), (quiet, _), (busy, _) = (tree(grove, *TRIP) for _ in range(3))
    grove.digests.leave(left)
    wait_until(lambda: grove.digests.get(left))
    assert grove.digests.get(quiet) is None
    with raw_file(grove) as file:  # as if two minutes had passed for this one
        file.execute("UPDATE undigested SET due = due - 120 WHERE session_id = ?", (quiet,))
        file.execute("UPDATE jobs SET run_after = run_after - 120")
    wait_until(lambda: grove.digests.get(quiet))
    assert grove.digests.get(busy) is None


def test_the_users_own_title_and_digest_are_kept_even_if_typed_while_it_writes(open_scripted):
    def consolidate(session, messages):
        if len(messages) == len(TRIP):
            grove.sessions.rename(session.id, "Mine")
            grove.digests.edit(session.id, "My words", open="Why?")
        return Consolidation(f"{len(messages)} messages", title="Theirs")

    grove = open_scripted(consolidate=consolidate)
    session, _ = tree(grove, *TRIP)
    grove.digests.consolidate()
    say(grove, session, "More")
    grove.digests.consolidate()
    assert grove.sessions.get(session).digest == "My words\nOpen: Why?"
    grove.digests.edit(session, "")
    grove.digests.consolidate()
    digest = grove.digests.get(session)
    assert (digest.title, digest.text, digest.author) == ("Mine", "7 messages", "program")


WRITTEN = json.dumps(
    {"title": "Danube ride", "about": "A ride.", "concluded": None, "open": ["Bike?"]}
)


@pytest.mark.parametrize(
    ("words", "author"),
    [
        (f"Sure:\n```json\n{WRITTEN}\n```", "own"),
        ("I cannot.", "sentences"),
        ("[1]", "sentences"),
        ('{"title": "骑行", "about": "一次多瑙河骑行。"}', "sentences"),
    ],
)
def test_a_background_model_writes_the_digest_unless_it_strays(scripted, script, words, author):
    scripted.preferences.update(background_model="own")
    session, _ = tree(scripted, *TRIP)
    scripted.chat.send(session, "Thanks")
    script.will(words)
    scripted.digests.consolidate()
    digest = scripted.digests.get(session)
    assert "user: I am planning a cycling trip" in script.sent
    assert digest.author == author
    assert ((digest.title, digest.text) == ("Danube ride", "A ride.\nOpen: Bike?")) == (
        author == "own"
    )


def test_a_remote_model_consolidates_only_if_chosen_for_it_and_within_the_cap(grove, provider):
    grove.providers.add("compatible", name="mine", url=provider.url, models=["a"])
    grove.models.select("mine/a")
    session = grove.sessions.create(settings=ModelSettings("mine/a")).id
    asked = []
    for chosen in ({}, {"background_model": "mine/a"}, {"monthly_remote_tokens": 1}):
        grove.preferences.update(**chosen)
        grove.chat.send(session, TRIP[2])
        before = len(provider.requests)
        grove.digests.consolidate()
        asked.append(len(provider.requests) - before)
        assert grove.digests.get(session)
    assert asked == [0, 1, 0]


def test_a_session_without_words_has_no_digest_and_old_digests_do_not_pile_up(grove):
    wordless, _ = tree(grove, "👍", "🙂")
    session, _ = tree(grove, *TRIP)
    for turn in range(20):
        say(grove, session, f"Let's go with route {turn} then.", "Fine.")
        grove.digests.consolidate()
    assert grove.digests.get(wordless) is None
    with raw_file(grove) as file:
        assert (
            file.execute("SELECT count(*) FROM derived_from WHERE derived_kind != 'memory'").get
            < 100
        )
    for still_open in ("A? B?", "A?\nB?"):
        grove.digests.edit(session, "Mine", open=still_open)
    assert grove.digests.get(session).open == "A?\nB?"


def test_a_left_out_message_does_not_travel_in_the_title(grove):
    fork = grove.sessions.fork(tree(grove, *TRIP)[0]).id
    secret, *_ = say(
        grove, fork, "My passport is private.", "Noted.", "Which panniers are waterproof?"
    )
    grove.messages.leave_out(fork, secret)
    assert "passport" not in grove.branches.send_conclusion(fork).text


def test_a_programs_function_is_not_given_another_spaces_sessions(open_scripted):
    home = open_scripted(space="home", consolidate=lambda *_: Consolidation("By the program"))
    work = open_scripted()
    mine, (other, _) = home.sessions.create().id, tree(work, *TRIP)
    home.chat.send(mine, "Hello there")
    home.index.resume()
    for grove, session in ((home, mine), (work, other)):
        grove.digests.leave(session)
    wait_until(lambda: home.digests.get(mine) and work.digests.get(other))
    assert work.digests.get(other).author == "sentences"
