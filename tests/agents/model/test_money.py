import math
from dataclasses import astuple, fields, replace

import pytest

from stargrove import Budget, Caps, UserError
from stargrove.agents import steps


def test_every_cap_is_finite_unless_asked():
    assert all(0 < value < math.inf for value in astuple(Caps()))


@pytest.mark.parametrize("value", [math.nan, math.inf, -1, 10**12, None, "3", True])
def test_a_cap_that_makes_no_sense_is_refused(tree, value):
    tree.plant()
    for each in fields(Caps):
        with pytest.raises(UserError, match=f"cap on {each.name.replace('_', ' ')} cannot be"):
            tree.plant("other", **{each.name: value})
        with pytest.raises(UserError, match="cannot be"):
            tree.agents.set_caps("root", Caps(**{each.name: value}))
        with pytest.raises(UserError, match="cannot be"):
            tree.spawn("root.a", **{each.name: value})
    assert [node.assignment.caps for node in tree.agents.list()] == [Caps()]


def test_a_childs_cap_is_set_aside_and_what_it_leaves_comes_back(tree):
    tree.plant(cost=10)
    tree.spawn("root.a", cost=6)
    assert tree["root"].budget == Budget(10, 0, 6)
    with pytest.raises(UserError, match=r"takes \$3.01 .* only \$3.00"):  # $1 is the reserve
        tree.spawn("root.b", cost=3.01)
    tree.spend("root.a", 0.75)
    assert tree["root"].budget == Budget(10, 0.75, 5.25)
    tree.end("root.a")
    assert tree["root"].budget == Budget(10, 0.75, 0)
    tree.spawn("root.b", cost=8.25)
    with pytest.raises(UserError, match=r"takes \$5.25 .* only \$0.00"):
        tree.agents.run_again("root.a")
    assert (tree["root.a"].state, tree["root.a"].run) == ("needs_review", 1)


def test_children_that_name_no_sum_get_as_much_as_their_parent_keeps(tree):
    tree.plant(cost=10, reserve=0.2)
    assert [tree.spawn(f"root.{name}").budget.cap for name in "abc"] == [2, 2, 2]


def test_with_the_default_caps_every_child_and_a_grandchild_have_enough_to_work(tree):
    tree.plant()
    tree.begin_step("root")
    assert [tree.spawn(f"root.{name}").budget.cap for name in "abc"] == [1, 1, 1]
    tree.begin_step("root.a")
    assert tree.spawn("root.a.x").budget.cap == 0.4


def test_no_child_is_started_only_to_run_out_of_money(tree):
    tree.plant(cost=1)
    tree.begin_step("root")
    with pytest.raises(UserError, match=r"A child needs money.* can spare \$0.00"):
        tree.spawn("root.a")
    tree.plant("local", cost=0)
    tree.begin_step("local", free=True)
    assert tree.spawn("local.a").budget.cap == 0


def test_an_allowance_is_the_least_that_the_step_the_iteration_and_the_run_have_left(tree):
    tree.plant(cost=3, iteration_cost=1.5, step_cost=1)

    def allowance(**more):
        if step := tree.begin_step("root", **more):
            tree.on_step(steps.end_step, step, "done", step.allowance)
        return step and step.allowance

    assert [allowance(), allowance(), allowance()] == [1, 0.5, None]
    tree.act(steps.begin_iteration, "root")
    assert [allowance(), allowance(), allowance()] == [1, 0.2, None]
    assert [allowance(use_reserve=True), allowance(use_reserve=True)] == [0.3, None]
    assert allowance(free=True) == 0


@pytest.mark.parametrize("told", [None, math.nan, -1, math.inf, 1e300])
def test_a_cost_that_is_unknown_is_the_whole_allowance(tree, told):
    tree.plant()
    tree.spawn("root.a", cost=2, step_cost=0.5)
    tree.spend("root.a", 0.1)
    tree.spend("root.a", told)
    assert [(step.cost, step.cost_basis) for step in tree.agents.steps("root.a")] == [
        (0.1, "reported"),
        (0.5, "assumed"),
    ]
    assert tree["root"].budget == Budget(5, 0.6, 1.4, assumed=0.5)


def test_no_cost_is_too_small_to_count(tree):
    tree.plant()
    tree.spend("root", 1e-8)
    assert tree["root"].budget.spent == 1e-6


def test_what_one_child_overshoots_is_not_spent_again_by_another(tree):
    tree.plant(cost=4, reserve=0, step_cost=2)
    for name in "ab":
        tree.spawn(f"root.{name}", cost=2, step_cost=2)
    tree.spend("root.a", 3.5)
    assert tree.begin_step("root.b").allowance == 0.5
    assert tree.begin_step("root") is None


def test_a_cap_is_changed_within_what_is_promised(tree):
    caps = tree.plant(cost=10).assignment.caps
    own = tree.spawn("root.a", cost=4).assignment.caps
    with pytest.raises(UserError, match=r"already spent or set aside \$4.00"):
        tree.agents.set_caps("root", replace(caps, cost=3.99))
    with pytest.raises(UserError, match="can spare only"):
        tree.agents.set_caps("root.a", replace(own, cost=9.01))
    tree.agents.set_caps("root.a", replace(own, cost=9, iterations=50))
    assert tree["root"].budget.set_aside == 9
    assert tree["root.a"].assignment.caps.iterations == 50


def test_another_run_starts_its_counts_afresh_but_not_its_cost(tree):
    caps = tree.plant(cost=1).assignment.caps
    tree.act(steps.begin_iteration, "root")
    with pytest.raises(UserError, match="has not ended"):
        tree.agents.run_again("root")
    tree.spend("root", 1)
    tree.end("root", "out_of_money")
    with pytest.raises(UserError, match="raise the cap first"):
        tree.agents.run_again("root")
    node = tree.agents.run_again("root", replace(caps, cost=2))
    assert (node.state, node.run, node.iteration, node.budget) == ("running", 2, 0, Budget(2, 1, 0))


def test_a_node_that_is_off_the_map_does_not_run_again(scripted, tree):
    node = tree.plant()
    tree.end("root")
    scripted.sessions.archive(node.id)
    with pytest.raises(UserError, match="restore it first"):
        tree.agents.run_again("root")
