import pytest

from stargrove import Caps
from tests.rigs.canaries import DENY_PRIVATE
from tests.rigs.forest import say, tree
from tests.rigs.workshop import Workshop

PLAN = "Should the totals be rounded per line?", "Round the totals once, with banker's rounding."
LESSON = "The invoice tests need the LEDGER_ZONE variable set to UTC, or they fail after noon."


@pytest.fixture
def shop(scripted, tmp_path):
    return Workshop(scripted, tmp_path / "shop")


def test_a_node_gets_its_sessions_digest_as_a_part_that_names_its_source(scripted, shop):
    origin, _ = tree(scripted, *PLAN)
    scripted.digests.edit(origin, "Rounding of totals", "Use banker's rounding, once.")
    node = shop.finish("Fix the totals", "totals", origin)
    [part] = [each for each in shop.prompts["totals"] if "banker's" in each.text]
    assert part.source_id == scripted.digests.get(origin).id
    assert "per line?" not in part.text.partition("\n")[2]
    goal = scripted.messages.path(node.id)[0]
    assert [each.session_id for each in scripted.chat.brought(goal.id)] == [origin]


def test_a_session_with_no_digest_yet_gets_a_stand_in_without_a_model(scripted, script, shop):
    origin, _ = tree(scripted, *PLAN)
    assert scripted.digests.get(origin) is None
    shop.finish("Fix the totals", "totals", origin)
    assert "banker's rounding" in shop.told("totals")
    assert script.requests == []


def test_a_silent_fork_tells_what_it_inherited_and_nothing_said_elsewhere(scripted, shop):
    root, ids = tree(scripted, *PLAN, "We decided to drop the zebra currency.", "Zebra it is.")
    scripted.digests.consolidate()
    fork, clean = (scripted.sessions.fork(root, ids[1], clean=each).id for each in (False, True))
    shop.finish("Fix the totals", "forked", fork)
    assert "banker's rounding" in shop.told("forked")
    assert "ebra" not in shop.told("forked")
    assert scripted.digests.get(fork) is None
    shop.finish("Mend the header", "clean", clean)
    assert "banker's" not in shop.told("clean")


def test_the_next_agent_is_told_what_the_last_one_learned_with_a_receipt(scripted, shop):
    first = shop.finish("Add a discount field", "first", report=LESSON)
    shop.finish("Make the invoice tests pass", "second")
    [part] = [each for each in shop.prompts["second"] if LESSON in each.text]
    assert f"agent: {LESSON}" in part.text
    assert part.source_id == scripted.messages.path(first.id)[-1].id
    [receipt] = scripted.receipts.list(shop.subject)
    assert receipt.task == "Make the invoice tests pass"
    assert scripted.receipts.replay(receipt.id).matches


def test_a_child_sees_other_trees_but_not_its_siblings_or_the_origin(scripted, shop):
    origin, _ = tree(scripted, *PLAN)
    scripted.episodes.add(shop.subject, "The invoice module is generated; edit its template.")

    def delegate(hands):
        hands.call("spawn_child", name="elder", goal="Study the invoice tests")
        assert scripted.agents.wait("root.elder", 30).state == "needs_review"
        hands.call("spawn_child", name="younger", goal="Make the invoice tests pass")

    shop.reports["elder"] = LESSON
    shop.finish("Split the work", "root", origin, act=delegate, caps=Caps(iterations=1))
    told = shop.told("younger")
    assert "edit its template" in told
    assert not any(words in told for words in ("LEDGER_ZONE", "banker's", "Split the work"))


@pytest.mark.parametrize("how", ["local only", "labelled", "erased", "trashed or muted"])
def test_what_may_not_leave_does_not_reach_an_agents_program(scripted, shop, how):
    origin, ids = tree(scripted, *PLAN, subject="diary")
    diary = scripted.episodes.add("diary", "The totals hide my zebra fund.")
    scripted.memory.link_subjects(shop.subject, ["diary"])
    scripted.episodes.add(shop.subject, "The totals are computed in sums.py.")
    is_hidden_from_recall = how == "trashed or muted"
    shop.start("Fix the totals", "totals", None if is_hidden_from_recall else origin)
    if how == "local only":
        scripted.policy.set_local_only("diary")
    elif how == "labelled":
        scripted.policy.set(DENY_PRIVATE, mode="enforce")
        for each in (ids[1], diary.id):
            scripted.labels.add(each, ["private"])
    elif how == "erased":
        scripted.erasure.erase(episodes=[ids[1], diary.id])
    else:
        scripted.sessions.trash(origin)
        scripted.episodes.mute(diary.id)
    shop.work()
    assert "sums.py" in shop.told("totals")
    assert not any(words in shop.told("totals") for words in ("banker's", "zebra"))
    assert scripted.agents.get("totals").state == "needs_review"


def test_what_a_local_agent_repeats_from_a_local_only_subject_stays_local(scripted, shop):
    origin, _ = tree(scripted, *PLAN, subject="diary")
    scripted.policy.set_local_only("diary")
    repeated = "The totals now use banker's rounding, as the diary asked."
    shop.finish("Fix the totals", "local", origin, backend="builtin", report=repeated)
    assert "Round the totals once" in shop.told("local")
    shop.finish("Test the rounding of totals", "remote")
    assert "banker's" not in shop.told("remote")
    shop.finish("Test the rounding of totals", "also-local", backend="builtin")
    assert repeated in shop.told("also-local")


def test_what_is_said_after_the_start_is_not_told(scripted, shop):
    origin, _ = tree(scripted, *PLAN)
    shop.start("Fix the totals", "totals", origin)
    say(scripted, origin, "We decided to drop the zebra currency.")
    scripted.digests.consolidate()
    shop.work()
    assert "banker's" in shop.told("totals")
    assert "zebra" not in shop.told("totals")


def test_the_receipt_replays_the_briefing_as_the_gate_let_it_out(scripted, shop):
    key = "sk-ant-api03-" + "Zq7" * 14
    origin, _ = tree(scripted, *PLAN)
    scripted.episodes.add(shop.subject, f"The totals service takes the key {key} for now.")
    private = scripted.episodes.add(shop.subject, "The totals hide my zebra fund.")
    scripted.labels.add(private.id, ["private"])
    rule = DENY_PRIVATE.replace("]}", "], caller_type: remote_model}")
    assert rule != DENY_PRIVATE
    scripted.policy.set(rule, mode="enforce")
    node = shop.finish("Fix the totals", "totals", origin)
    assert "zebra" not in shop.told("totals")
    [receipt] = scripted.receipts.list(shop.subject)
    done = {(each.action, each.reason) for each in receipt.clearance.verdicts}
    assert (receipt.session_id, done) == (node.id, {("deny", "rule"), ("mask", "secret")})
    replay = scripted.receipts.replay(receipt.id)
    assert (replay.matches, key in replay.text) == (True, False)
    assert all(words in replay.text for words in ("banker's", "[secret masked]"))
    scripted.erasure.erase(sessions=[origin])
    replay = scripted.receipts.replay(receipt.id)
    assert (replay.erased, "banker's" in replay.text) == (True, False)
    assert scripted.receipts.verify(receipt.id).valid
