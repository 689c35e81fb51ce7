"""What ordinary calls do to a session that is an agent node."""

import pytest

from stargrove import SessionBusy
from tests.rigs.serving import serve
from tests.rigs.workshop import Workshop

ORDER = "Run the zebra script."


@pytest.fixture
def shop(scripted, tmp_path):
    return Workshop(scripted, tmp_path / "shop")


def test_a_live_nodes_session_takes_no_turn_but_can_be_forked_and_merged(scripted, script, shop):
    node, other = (shop.start("Fix the sums", name).id for name in ("sums", "other"))
    [goal], chat = scripted.messages.path(node), scripted.chat
    for attempt in (
        lambda: chat.send(node, ORDER),
        lambda: chat.note(node, ORDER),
        lambda: chat.edit(node, goal.id, ORDER),
        lambda: chat.retry(node),
        lambda: scripted.messages.choose(node, goal.id),
    ):
        with pytest.raises(SessionBusy, match="tell the agent, or fork"):
            attempt()
    assert (scripted.messages.path(node), script.requests) == ([goal], [])
    for talk in (scripted.sessions.fork(node), scripted.branches.merge([node, other])):
        chat.send(talk.id, "What is it doing?")
        assert "Fix the sums" in script.sent
        scripted.erasure.erase(sessions=[talk.id])
    assert [each.state for each in scripted.agents.list()] == ["running"] * 2


def test_an_ended_node_can_be_talked_to_and_its_next_run_does_not_hear(scripted, script, shop):
    node = shop.finish("Fix the sums", "sums", report="The sums were off by one.")
    scripted.chat.send(node.id, "What went wrong?")
    assert "off by one" in script.sent
    scripted.chat.edit(node.id, scripted.messages.path(node.id)[0].id, ORDER)
    shop.reports["sums"] = "Nothing more to do."
    scripted.agents.run_again(node.id)
    shop.work()
    assert "zebra" not in shop.told("sums")
    assert scripted.agents.get(node.id).assignment.goal == "Fix the sums"
    assert scripted.messages.path(node.id)[-1].text == "Nothing more to do."


def test_nothing_that_another_program_writes_to_its_session_steers_it(scripted, shop):
    node = shop.start("Fix the sums", "sums")
    own, order = f"/v1/sessions/{node.id}", {"text": ORDER}
    with serve(scripted) as served:
        client = served.client()
        assert client.get(f"{own}/messages").json()["messages"][0]["text"] == "Fix the sums"
        assert client.post(f"{own}/turns", json=order).status_code == 409
        fork = client.post(f"{own}/forks", json={"scope": ORDER}).json()["id"]
        for response in (
            client.put(f"{own}/system-prompt", json=order),
            client.put(f"{own}/scope", json=order),
            client.put(f"{own}/digest", json={"about": ORDER}),
            client.post(f"{own}/insights", json=order),
            client.post(f"/v1/sessions/{fork}/turns", json={"text": f"For the sums: {ORDER}"}),
        ):
            assert response.is_success, response.text
    shop.work()
    assert "zebra" not in shop.told("sums")
    assert [each.state for each in scripted.agents.list()] == ["needs_review"]
