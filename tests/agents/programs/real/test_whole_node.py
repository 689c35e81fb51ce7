import pytest

from stargrove import Assignment, Caps
from stargrove.agents.launching import is_runner_up
from stargrove.store.folders import Folders
from tests.rigs.processes import wait_until
from tests.rigs.repository import make_repository


def test_a_node_passes_its_check_in_the_real_runner_and_merges(
    name, driver, model, grove, tmp_path
):
    driver.sign_in()
    checkout = make_repository(tmp_path / "我的 project")
    model.gate.clear()
    assignment = Assignment(
        "Write down how to add",
        checkout.path,
        "mend",
        check="grep -q plus NOTES.md",
        backend=name,
        model=driver.model_name,
        caps=Caps(iterations=1),
    )
    node = grove.agents.start(assignment)
    try:
        model.will_say("I will write a note.")
        model.will_say(driver.write(node.worktree / "NOTES.md", "Use plus.\n"))
        for words in ("Written.", "It reads well.", "The note says how to add.\nDONE"):
            model.will_say(words)
        model.gate.set()
        node = grove.agents.wait(node.id, 400)
    finally:
        if grove.agents.get(node.id).is_live:
            grove.agents.signal(node.id, "kill")
        wait_until(lambda: not is_runner_up(Folders(grove.data_dir, grove.models_dir)))
    assert (node.state, len(model.turns)) == ("completed", 5)
    assert node.budget.spent == pytest.approx(5 * driver.request_cost, abs=1e-5)
    assert list(node.worktree.parent.glob("*.step")) == []
    grove.reviews.merge(node.id)
    assert checkout.read("NOTES.md") == "Use plus.\n"
