import pytest

from stargrove import NotFound, UserError
from stargrove.agents import signals, states, steps

NAMES = ["root", "root.a", "root.a.x", "root.b"]


@pytest.fixture
def family(tree):
    tree.plant()
    for name in NAMES[1:]:
        tree.spawn(name)
    return tree


def standing(tree, field):
    return [getattr(tree[name], field) for name in NAMES]


def test_a_pause_goes_down_the_tree_and_every_other_signal_comes_up(family):
    def reached(signal):
        return [node.name for node in family.act(signals.send, "root", signal)]

    assert reached("pause") == ["root", "root.a", "root.b", "root.a.x"]
    for signal in ("resume", "finish", "stop", "kill"):
        assert reached(signal) == ["root.a.x", "root.a", "root.b", "root"]


def test_a_signal_keeps_to_its_subtree_and_is_never_weakened(family):
    family.hold(*NAMES)
    family.agents.signal("root.a", "kill")
    assert standing(family, "signal") == [None, "kill", "kill", None]
    family.agents.signal("root.b", "stop")
    family.agents.signal("root", "finish")
    assert standing(family, "signal") == ["finish", "kill", "kill", "stop"]
    family.agents.signal("root", "pause")
    assert standing(family, "signal") == ["pause", "kill", "kill", "pause"]
    family.agents.signal("root", "resume")
    assert standing(family, "signal") == ["finish", "kill", "kill", "stop"]
    assert [(e.name, e.actor) for e in family.agents.events("root.a.x")] == [
        ("started", family["root.a"].id),
        ("kill", "user"),
    ]


def test_a_finish_waits_for_a_resume_but_a_stop_does_not(family):
    family.agents.signal("root", "pause")
    family.agents.signal("root", "finish")
    assert set(standing(family, "state")) == {"paused"}
    with pytest.raises(UserError, match="root above it is paused"):
        family.agents.signal("root.a", "resume")
    family.agents.signal("root.a", "stop")
    assert standing(family, "state") == ["paused", "running", "running", "paused"]


@pytest.mark.parametrize("signal", ["pause", "finish", "stop", "kill"])
def test_no_child_slips_in_after_a_signal(family, signal):
    family.hold(*NAMES)
    family.end("root.a.x")
    family.agents.signal("root", signal)
    with pytest.raises(UserError, match="nothing can start under it"):
        family.spawn("root.b.x")
    with pytest.raises(UserError, match="nothing can start under it"):
        family.agents.run_again("root.a.x")


def test_children_end_before_their_parent(family):
    assert [family.end(name) for name in NAMES] == [False, False, True, True]
    assert [family.end(name) for name in ("root.a", "root")] == [True, True]
    with pytest.raises(UserError, match="has ended"):
        family.agents.signal("root", "kill")


def test_a_signal_that_does_not_exist_is_refused(family):
    with pytest.raises(UserError, match="no signal halt; choose one of pause"):
        family.agents.signal("root", "halt")


def test_an_approval_opens_one_step_of_one_node(family):
    def passes(name, step="execute"):
        return family.act(states.pass_gate, name, step)

    with pytest.raises(UserError, match="not waiting for approval"):
        family.agents.approve("root")
    assert (passes("root"), passes("root.a")) == (False, False)
    assert family.agents.approve("root").state == "running"
    assert (passes("root"), passes("root"), passes("root.a")) == (True, True, False)
    family.act(steps.begin_iteration, "root")
    assert not passes("root")
    family.agents.approve("root")
    assert not passes("root", "commit")


def test_neither_a_pause_nor_a_crash_opens_a_gate(family):
    family.act(states.pass_gate, "root", "execute")
    for halt in (states.park, steps.recover):
        family.act(halt, "root")
        family.agents.signal("root", "resume")
        assert not family.act(states.pass_gate, "root", "execute")


def test_a_wait_ends_when_only_the_user_can_go_on(family):
    class Impatient:
        def wait(self, _seconds):
            raise TimeoutError

    def goes_on(name):
        try:
            family.agents.wait(name, stop=Impatient())
        except TimeoutError:
            return True
        return False

    for name in ("root", "root.a"):
        family.act(states.set_state, name, "waiting")
    family.act(states.pass_gate, "root.a.x", "execute")
    assert [goes_on(name) for name in NAMES] == [True, False, False, True]
    family.agents.signal("root.b", "pause")
    family.agents.signal("root.a", "finish")
    assert not goes_on("root")
    family.end("root.a.x")
    assert goes_on("root")
    assert family.agents.wait("root", timeout=0).state == "waiting"


def test_a_name_means_the_node_that_still_has_its_branch(tree):
    tree.plant("修复")
    tree.end("修复")
    tree.act(states.set_outcome, "修复", "discarded")
    second = tree.plant("修复")
    assert tree[" stargrove/修复 "].id == second.id
    tree.plant("修复", repo="/elsewhere")
    with pytest.raises(UserError, match="several repositories"):
        tree.agents.get("修复")
    assert tree[second.id].name == "修复"
    with pytest.raises(NotFound):
        tree.agents.get("%")


def test_a_digest_stops_asking_for_a_review_once_there_is_none_to_give(scripted, tree):
    node = tree.plant()
    for settle in (
        lambda: tree.agents.run_again("root"),
        lambda: tree.act(states.set_outcome, "root", "merged"),
    ):
        tree.end("root")
        assert "waits for review" in repr(scripted.digests.get(node.id))
        settle()
        assert "waits for review" not in repr(scripted.digests.get(node.id))
