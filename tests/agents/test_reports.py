import pytest

from stargrove import Caps
from tests.rigs.forest import recalled, tree
from tests.rigs.workshop import Workshop

LESSON = "The invoice tests need the LEDGER_ZONE variable set to UTC, or they fail after noon."
CHINESE_LESSON = "发票测试需要把环境变量 LEDGER_ZONE 设为 UTC，否则下午会失败。"


@pytest.fixture
def shop(scripted, tmp_path):
    return Workshop(scripted, tmp_path / "shop")


def test_the_next_conversation_recalls_a_report_by_its_words(scripted, script, shop):
    shop.finish("Add a discount field", "discount", report=LESSON)
    assert recalled(scripted, "Why do the invoice tests fail?", subject=shop.subject) == [LESSON]
    assert f"agent: {LESSON}" in script.sent
    assert recalled(scripted, "Why do the invoice tests fail?") == []
    assert LESSON in scripted.memory.context(shop.subject, "invoice tests").text


def test_the_next_conversation_recalls_a_report_by_its_meaning(embedding, tmp_path):
    shop = Workshop(embedding, tmp_path / "shop")
    shop.finish("Add a discount field", "discount", report=LESSON)
    shop.finish("给发票加备注", "remarks", report=CHINESE_LESSON)
    embedding.memory.compile(shop.subject)
    asked = "Why do the invoice tests fail every afternoon?"
    assert LESSON in recalled(embedding, asked, subject=shop.subject)
    assert CHINESE_LESSON in recalled(embedding, "发票测试为什么下午失败？", subject=shop.subject)
    # Too loose for a turn's recall, but the next agent's context has no such bar.
    assert LESSON in embedding.memory.context(shop.subject, "Billing specs go red after lunch").text
    assert recalled(embedding, "Suggest a name for a cat", subject=shop.subject) == []


def test_what_an_agent_wrote_is_never_taken_for_the_users_words(scripted, shop):
    def delegate(hands):
        hands.call("spawn_child", name="child", goal="I live in Oslo. I am vegetarian.")
        hands.call("send_message", to="child", text="My name is Ada. I prefer spaces.")

    shop.finish("I prefer tabs. Tidy up.", "root", act=delegate, report="I live in Lisbon.")
    child = scripted.agents.get("root.child")
    assert {message.role for message in scripted.messages.path(child.id)} == {"assistant"}
    scripted.memory.set_remembered(child.id, True)
    assert [memory.text for memory in scripted.memory.compile(shop.subject)] == ["I prefer tabs."]


def test_a_roots_result_rides_on_the_next_message_of_its_session(scripted, script, shop):
    origin, _ = tree(scripted, "Should we add discounts?", "Yes.")
    act = lambda hands: hands.call("spawn_child", name="child", goal="Look around")  # noqa: E731
    node = shop.finish("Add a discount field", "discount", origin, act=act, report=LESSON)
    [insight] = scripted.insights.list(origin)
    assert (insight.state, insight.sources) == ("waiting", (node.id,))
    scripted.chat.send(origin, "How did it go?")
    assert "“discount” has finished, and its work waits for review" in script.sent
    assert "stargrove/discount" in script.sent
    assert LESSON in script.sent


def test_the_star_has_a_title_and_a_digest_and_no_model_is_asked(scripted, script, shop):
    origin, _ = tree(scripted, "要不要加折扣？")
    node = shop.start(
        "给发票加上折扣字段。", "折扣", origin, report=CHINESE_LESSON, check="git nope"
    )
    assert scripted.sessions.get(node.id).title == "给发票加上折扣字段。"
    assert scripted.digests.get(node.id).about == "给发票加上折扣字段。"
    shop.work()
    scripted.digests.consolidate()
    digest = scripted.digests.get(node.id)
    assert (digest.concluded, digest.open) == (CHINESE_LESSON, "智能体轮数已用完，尚未完成。")
    assert scripted.insights.list(origin)[0].text.startswith("智能体“折扣”轮数已用完")
    assert script.requests == []


def test_a_report_that_repeats_is_filed_once_and_an_edited_digest_stays(scripted, shop):
    node = shop.start("Add a field", "field", report=LESSON, caps=Caps(iterations=1))
    scripted.digests.edit(node.id, "My own words")
    shop.work()
    scripted.agents.run_again(node.id)
    shop.work()
    assert [each.text for each in scripted.messages.path(node.id)] == ["Add a field", LESSON]
    assert scripted.digests.get(node.id).text == "My own words"


def test_a_node_ends_well_though_its_session_was_erased_meanwhile(scripted, shop):
    origin, _ = tree(scripted, "Should we add discounts?", "Yes.")
    scripted.sessions.fork(origin)
    node = shop.start("Add a discount field", "discount", origin)
    scripted.erasure.erase(sessions=[origin])
    shop.work()
    node = scripted.agents.get(node.id)
    assert (node.state, node.origin_id) == ("needs_review", None)
