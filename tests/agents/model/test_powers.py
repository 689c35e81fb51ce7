"""What a node may do through its tools, and what it may not."""

from dataclasses import replace

import pytest

from stargrove import Caps, NotFound, UserError
from stargrove.agents import granting
from stargrove.agents.mail import MAX_LETTER_LENGTH, MOST_UNREAD


@pytest.fixture
def family(tree):
    tree.plant(cost=100)
    tree.plant("stranger")
    for name in ("root.a", "root.b", "root.a.x"):
        tree.spawn(name)
    return tree


def test_depth_children_and_descendants_are_capped(tree):
    tree.plant(depth=2, children=2, descendants=3)
    for name in ("root.a", "root.b", "root.a.x"):
        tree.spawn(name)
    with pytest.raises(UserError, match="root may have 2 children"):
        tree.spawn("root.c")
    with pytest.raises(UserError, match="root may have 3 descendants"):
        tree.spawn("root.b.x")
    tree.end("root.b")
    with pytest.raises(UserError, match="allows 0 levels"):
        tree.spawn("root.a.x.y")
    tree.spawn("root.c")
    with pytest.raises(UserError, match="root may have 2 children"):
        tree.agents.run_again("root.b")


def test_a_lowered_depth_holds_for_the_children_that_are_there(family):
    family.agents.set_caps("root", replace(family["root"].assignment.caps, depth=1))
    with pytest.raises(UserError, match="root allows 1 levels"):
        family.spawn("root.b.x")


def test_a_node_is_offered_only_the_tools_that_it_can_use(family):
    def offered(name):
        return {tool.name for tool in family.tools(name).all()}

    family.plant("alone", depth=0)
    assert offered("alone") == set()
    assert offered("root.a.x") == {"send_message", "read_messages"}
    assert {"spawn_child", "stop_child", "change_child_caps"} < offered("root.a")


@pytest.mark.parametrize("other", ["root", "root.a", "root.b", "stranger"])
def test_a_node_reaches_nothing_outside_its_subtree_nor_itself(family, other):
    tools, before = family.tools("root.a"), family.agents.list()
    for name in (other, other.rpartition(".")[2], family[other].id):
        for call in (
            lambda name: tools.stop_child(name, "kill"),
            lambda name: tools.change_child_caps(name, cost=50),
            lambda name: tools.run_child_again(name),
            lambda name: tools.send_message(name, "Hello"),
        ):
            with pytest.raises(NotFound):
                call(name)
    assert family.agents.list() == before
    assert [part.text.split(":")[0] for part in tools.list_children()] == ["x"]


def test_a_node_changes_only_its_childrens_caps_and_within_its_own(family):
    tools = family.tools("root")
    with pytest.raises(UserError, match="only the caps of its own children"):
        family.act(granting.change_caps, "root", Caps(cost=1000), family["root"].id)
    with pytest.raises(UserError, match="not your own child"):
        tools.change_child_caps("a.x", cost=1)
    with pytest.raises(UserError, match="iterations can be at most 10"):
        tools.change_child_caps("a", iterations=11)
    with pytest.raises(UserError, match="can spare only"):
        tools.change_child_caps("a", cost=100)
    assert tools.change_child_caps("A", 30, 3.0) == "A may spend $30.00, in 3 iterations."


@pytest.mark.parametrize(
    "cap", ["iterations", "depth", "children", "descendants", "seconds", "step_cost"]
)
def test_a_child_gets_no_more_room_than_its_parent(tree, cap):
    most = getattr(tree.plant().assignment.caps, cap)
    with pytest.raises(UserError, match="can be at most"):
        tree.spawn("root.a", **{cap: most + (cap not in ("depth", "descendants"))})


@pytest.mark.parametrize("wider", ["docs", "src", "src/app2", "src/app/../..", "/etc", "C:\\x"])
def test_a_childs_scope_is_never_wider(tree, wider):
    tree.plant(terms={"scope": ("src/app",)})
    with pytest.raises(UserError, match="scope"):
        tree.spawn("root.a", {"scope": ["src/app/a.py", wider]})


@pytest.mark.parametrize("everything", [[], ["."], ["**"], [" "]])
def test_everything_is_no_more_than_the_parents_scope(tree, everything):
    tree.plant(terms={"scope": ("src/app",)})
    assert tree.spawn("root.a", {"scope": everything}).assignment.scope == ("src/app",)


def test_a_child_runs_only_what_the_user_wrote_and_keeps_the_gates(tree):
    terms = {"check": "make test", "commands": ("pytest",), "approvals": ("execute",), "model": "m"}
    tree.plant(terms=terms)
    for asked in ({"check": "true"}, {"check": "pytest; true"}, {"commands": ["make test"]}):
        with pytest.raises(UserError, match="has not allowed"):
            tree.spawn("root.a", asked)
    child = tree.spawn("root.a", {"check": "pytest"}).assignment
    assert {name: getattr(child, name) for name in terms} == terms | {"check": "pytest"}
    assert tree["root"].assignment.check == "make test"


def test_a_command_does_not_leave_a_sandbox_as_a_childs_check(tree):
    tree.plant(terms={"backend": "codex", "commands": ("pytest",)})
    with pytest.raises(UserError, match="has not allowed"):
        tree.spawn("root.a", {"check": "pytest"})
    assert "check" not in tree.tools("root").all()[0].parameters["properties"]


@pytest.mark.parametrize("signal", ["pause", "finish", "stop", "kill"])
def test_a_parent_cannot_undo_what_the_user_did_to_its_child(family, signal):
    tools = family.tools("root")
    family.agents.signal("root.b", signal)
    tools.stop_child("b")
    family.end("root.b", "stopped")
    with pytest.raises(UserError, match="only the user"):
        tools.run_child_again("b")

    family.agents.run_again("root.b")
    family.agents.signal("root.b", "pause")
    family.agents.signal("root.b", "resume")
    tools.stop_child("b")
    family.end("root.b", "stopped")
    tools.run_child_again("b", "Try the other way.")
    assert family["root.b"].run == 3
    assert family.unread("root.b") == [("root", "From the parent agent:\nTry the other way.")]


def test_a_parent_can_neither_pause_nor_resume(family):
    family.agents.signal("root.b", "pause")
    with pytest.raises(UserError, match="finish, stop or kill"):
        family.tools("root").stop_child("b", "resume")
    assert family["root.b"].state == "paused"


def test_messages_go_one_level_up_or_down_and_say_who_wrote_them(family):
    root, child = family.tools("root"), family.tools("root.a")
    root.send_message("a", "Begin with the parser.")
    family.tools("root.a.x").send_message("parent", "解析器好了。")
    family.agents.tell("root.a", "Keep the API.")
    assert [part.text for part in child.read_messages()] == [
        "A message from the agent root, not the user:\nBegin with the parser.",
        "A message from the agent root.a.x, not the user:\n解析器好了。",
        "A message from the user:\nKeep the API.",
    ]
    assert child.read_messages() == "There are no new messages."
    assert family.unread("root") == family.unread("root.b") == []
    for to, refusal in (("a.x", "not your own child"), ("parent", "no parent")):
        with pytest.raises(UserError, match=refusal):
            root.send_message(to, "Hello")
    family.end("root.b")
    with pytest.raises(UserError, match="has ended"):
        root.send_message("b", "Hello")


def test_a_node_cannot_flood_another_but_the_user_is_never_refused(family):
    child = family.tools("root.a")
    for text, refusal in ((" ", "empty"), ("x" * (MAX_LETTER_LENGTH + 1), "at most")):
        with pytest.raises(UserError, match=refusal):
            child.send_message("parent", text)
    for _ in range(MOST_UNREAD):
        child.send_message("parent", "Again")
    with pytest.raises(UserError, match="has not read"):
        child.send_message("parent", "Again")
    family.agents.tell("root", "Hello")
    assert family.unread("root")[-1] == (None, "Hello")


def test_telling_a_node_keeps_a_draft_that_was_not_sent(scripted, tree):
    node = tree.plant()
    scripted.sessions.save_draft(node.id, "Half a thought")
    tree.agents.tell("root", "From a terminal")
    assert scripted.sessions.get(node.id).draft == "Half a thought"
    tree.agents.tell("root", "Half a thought")
    assert scripted.sessions.get(node.id).draft == ""
