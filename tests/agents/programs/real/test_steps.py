import json
import os
from contextlib import suppress

import psutil
import pytest

from stargrove import UserError
from stargrove.agents.backends.catalogue import load_entries
from tests.agents.programs.real.drivers import KEY
from tests.rigs.processes import is_running
from tests.rigs.provider import STALL

ROUTED = [name for name, entry in load_entries().items() if entry.package and entry.openrouter]


def heard(model):
    return json.dumps(model.turns[-1].body, ensure_ascii=False)


def test_a_step_and_its_resumption_each_have_their_own_text_and_cost(agent, driver, model):
    model.will_say("Looking.", driver.read(agent.worktree.path / "src/sums.py"))
    model.will_say("It subtracts, 不是加法。")
    first = agent.run("Why is the sum wrong? 为什么？")
    assert (first.ending, first.text) == ("done", "It subtracts, 不是加法。")
    assert (first.cost, first.cost_basis) == (pytest.approx(2 * driver.request_cost), driver.basis)
    assert "为什么？" in heard(model)
    assert "return a - b" in heard(model)
    assert "sums.py" in agent.said("tool")
    assert "return a - b" in agent.said("result")

    model.will_say("Mended.")
    second = agent.run("Mend it.", after=first)
    assert (second.ending, second.text) == ("done", "Mended.")
    assert second.cost == pytest.approx(driver.request_cost)
    assert second.resume["session"] == first.resume["session"]
    assert "不是加法。" in heard(model)
    assert len(model.turns) == 3


def test_it_edits_its_worktree_and_spawns_a_child_and_writes_to_it(agent, driver, model, grove):
    model.will_say(driver.write(agent.worktree.path / "notes 笔记.txt", "Add them.\n"))
    model.will_say(driver.node_tool("spawn_child", name="docs", goal="Explain it", cost=1))
    model.will_say(driver.node_tool("send_message", to="docs", text="Keep it short."))
    model.will_say(driver.node_tool("send_message", to="stranger", text="Hello."))
    assert agent.run().ending == "done"
    assert agent.worktree.read("notes 笔记.txt") == "Add them.\n"
    child = grove.agents.get("mend.docs")
    assert (child.worktree / "notes 笔记.txt").exists()
    assert "Keep it short." in grove.messages.path(child.id)[-1].text
    assert "You have no child named stranger" in heard(model)
    assert agent.worktree.status() == agent.checkout.status() == []


def test_a_stopped_step_is_not_free_and_can_be_resumed(agent, driver, model):
    model.will_say("Looking.", driver.read(agent.worktree.path / "README.md"))
    model.will_say(STALL)
    with agent.stopping_when(lambda: len(model.turns) == 2):
        stopped = agent.run("Remember the heron.")
    assert stopped.ending == "stopped"
    assert stopped.cost is None or stopped.cost > driver.request_cost * 1.1

    resumed = agent.run(after=stopped)
    assert (resumed.ending, resumed.cost) == ("done", pytest.approx(driver.request_cost))
    assert "Remember the heron." in heard(model)


def test_stopping_during_a_command_leaves_no_process_and_no_file(agent, driver, model):
    def sleepers():
        running = psutil.Process().children(recursive=True)
        return [each for each in running if is_running(each) and _is_sleeper(each)]

    agent.worktree.commit({"allowed.sh": "sleep 300\n"})
    model.will_say(driver.shell("sh allowed.sh"))
    seen = []
    with agent.stopping_when(lambda: seen.extend(sleepers()) or seen):
        assert agent.run().ending == "stopped"
    assert not any(map(is_running, seen))
    assert agent.worktree.status() == []


def _is_sleeper(process):
    with suppress(psutil.Error):
        return process.cmdline()[1:] == ["300"]


def test_a_step_is_stopped_when_its_allowance_is_spent(agent, driver, model):
    model.pause = 0.5
    for number in range(20):
        agent.worktree.write({f"{number}.txt": "Read on."})
        model.will_say(driver.read(agent.worktree.path / f"{number}.txt"))
    result = agent.run(allowance=2.5 * driver.request_cost)
    assert result.ending == "over_allowance"
    assert len(model.turns) <= 4
    assert result.cost is None or result.cost >= 2.99 * driver.request_cost


def test_signed_out_it_is_refused_before_any_branch_is_made(name, driver, steps):
    with pytest.raises(UserError, match="is not signed in; run `"):
        steps.start(name, model="anthropic/claude-sonnet-4-6" if "/" in driver.model_name else None)
    assert (steps.checkout.branches(), steps.checkout.worktrees()) == (["main"], [])


def test_a_key_that_is_refused_is_told_as_that(agent, model):
    model.key = "another-key"
    with pytest.raises(UserError, match="is not signed in"):
        agent.run()


@pytest.mark.parametrize("name", ROUTED)
def test_it_goes_through_openrouter(name, driver, steps, model):
    url = f"{model.url}/api/v1"
    os.environ["OPENROUTER_API_KEY"] = model.key = KEY
    if name == "omp":  # only its own settings move the address
        driver.configure(".omp/agent/models.yml", {"providers": {"openrouter": {"baseUrl": url}}})
    else:
        os.environ["OPENROUTER_API_BASE"] = url
    result = steps.start(name, model="anthropic/claude-sonnet-4.5", openrouter=True).run()
    assert (result.ending, result.text.endswith("there.")) == ("done", True)
    assert result.cost == pytest.approx(100 * 3e-6 + 20 * 15e-6)
    assert model.turns[0].path.startswith("/api/v1/")
    assert model.turns[0].body["model"] == "anthropic/claude-sonnet-4.5"
