import pytest

from stargrove import ModelError
from stargrove.dialogue.pairing import contradict
from tests.rigs.forest import raw_file, say
from tests.rigs.processes import wait_until

DIGESTS = {
    "Visa": ("Planning a holiday in Japan.", "", "Do I need a visa to visit Japan?"),
    "签证": ("办理证件的问题。", "去日本旅游九十天以内不需要签证。", ""),
    "Roses": ("When to prune roses.", "Prune the roses in autumn.", ""),
    "Garden": ("Pruning my rose bushes.", "Do not prune the roses in autumn.", ""),
    "Runs": ("Training for a first marathon.", "Build the long run up slowly.", ""),
    "Race": ("A training plan for my marathon.", "Rest for two weeks before the race.", ""),
    "Rust": ("The borrow checker in Rust.", "Clone the string.", "Is cloning slow?"),
}


@pytest.fixture
def subject(open_scripted, starter_models):
    grove = open_scripted(starter_models)
    ids = {title: grove.sessions.create(title=title).id for title in DIGESTS}
    for title, parts in DIGESTS.items():
        grove.digests.edit(ids[title], *parts)
    return grove, ids


def lines(grove):
    title = {session.id: session.title for session in grove.sessions.list()}
    return {
        (r.kind, frozenset((title[r.from_id], title[r.to_id])))
        for r in grove.relations.list("personal")
    }


def test_the_embedder_alone_finds_overlaps_contradictions_and_answers(subject, script):
    grove, ids = subject
    found = grove.digests.reflect("personal")
    assert lines(grove) == {
        ("answers", frozenset(("签证", "Visa"))),
        ("contradicts", frozenset(("Roses", "Garden"))),
        ("overlaps", frozenset(("Runs", "Race"))),
    }
    [insight] = grove.insights.list(ids["Visa"])
    assert insight in found.insights
    assert (insight.text, insight.sources) == (
        "来自“签证”：去日本旅游九十天以内不需要签证。",
        (ids["签证"],),
    )
    assert "differs" in grove.insights.list(ids["Garden"])[0].text
    assert grove.digests.reflect("personal").relations == ()

    grove.chat.send(ids["Visa"], "Anything new?")
    assert "九十天" not in script.sent
    grove.insights.accept(insight.id)
    grove.chat.send(ids["Visa"], "And now?")
    assert "九十天" in script.sent

    grove.relations.dismiss(grove.relations.list(session_id=ids["Race"])[0].id)
    grove.digests.edit(ids["Race"], "My marathon training.", "Rest first.")
    grove.digests.edit(ids["Garden"], "Mending a bicycle.")
    grove.digests.reflect("personal")
    assert [kind for kind, _ in lines(grove)] == ["answers"]


@pytest.mark.parametrize("has_gone_on", [False, True])
def test_a_fork_is_not_offered_what_its_own_history_holds(subject, has_gone_on):
    grove, ids = subject
    say(grove, ids["Runs"], "How do I train?", "Slowly.")
    grandchild = grove.sessions.fork(grove.sessions.fork(ids["Runs"]).id).id
    say(grove, grandchild, "And the last weeks?", "Rest.")
    if has_gone_on:
        say(grove, ids["Runs"], "And shoes?", "Light ones.")
    grove.digests.edit(ids["Runs"], *DIGESTS["Runs"])
    grove.digests.edit(grandchild, *DIGESTS["Race"])
    grove.digests.reflect("personal")
    joined = {
        end for r in grove.relations.list(session_id=grandchild) for end in (r.from_id, r.to_id)
    }
    assert ids["Race"] in joined
    assert (ids["Runs"] in joined) == has_gone_on


def test_a_model_judges_the_candidates_and_an_unremembered_session_is_not_read(subject, script):
    grove, ids = subject
    grove.preferences.update(background_model="own")
    grove.memory.set_remembered(ids["签证"], False)
    script.will('{"relation": "unrelated"}', '{"relation": "second_answers_first"}')
    grove.digests.reflect("personal")
    assert [kind for kind, _ in lines(grove)] == ["answers"]
    assert len(script.requests) == 2
    assert "九十天" not in str(script.requests)


def test_it_reflects_by_itself_once_nobody_has_talked_for_a_while(subject):
    grove, _ = subject
    with raw_file(grove) as file:
        file.execute("UPDATE sessions SET active_at = active_at - 600")
    grove.index.resume()
    wait_until(lambda: len(lines(grove)) == 3)


def test_reflecting_needs_an_embedder(grove):
    grove.sessions.create()
    with pytest.raises(ModelError, match="no embedder"):
        grove.digests.reflect("personal")


@pytest.mark.parametrize(
    ("one", "other", "clash"),
    [
        ("The launch budget is 500 euros.", "The launch budget is 800 euros.", True),
        ("周末的会议需要预约。", "周末的会议不需要预约。", True),
        ("Use the cache for images.", "Don't use the cache for images.", True),
        ("The launch budget is 500 euros.", "The launch budget is 500 euros.", False),
        ("Prune the roses.", "Do not water the cactus.", False),
    ],
)
def test_only_like_statements_contradict(one, other, clash):
    assert contradict(one, other) == clash
