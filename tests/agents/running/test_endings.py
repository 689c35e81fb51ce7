import time
from dataclasses import replace

import pytest

from stargrove import Caps, UserError
from stargrove.agents.backends.step import StepResult
from stargrove.agents.running import verdicts
from stargrove.agents.running.wording import split_claim
from tests.rigs.crew import CHECK, MENDED, python

TWICE, MANY = Caps(iterations=2), Caps(iterations=5)


def mend(hands):
    hands.write("src/sums.py", MENDED)


def scribble(hands):
    hands.write("notes.txt", str(time.time_ns()))


def says(text, cost=0.01):
    return lambda _: StepResult("done", text, cost)


def fails(_hands):
    return StepResult("failed", cost=0, error="The server is down.")


def dawdle(hands):
    assert hands.stop.wait(60)


def test_saying_done_does_not_complete_a_node_whose_check_fails(shop, grove):
    node = shop.finish("Mend it", "sure", act=scribble, check=CHECK, caps=TWICE)
    assert (node.state, node.iteration) == ("out_of_iterations", 2)
    assert "AssertionError" in shop.told("sure")
    assert not grove.reviews.get("sure").check.passed


def test_a_node_completes_in_the_iteration_whose_check_passes(shop, endings):
    def act(hands):
        (mend if "The check failed" in hands.prompt else scribble)(hands)

    node = shop.finish("Mend it", "late", act={"plan": act}, check=CHECK, caps=MANY)
    assert (node.state, node.reason) == ("completed", "The check passed.")
    one = ["plan done", "execute done", "review done", "commit done"]
    assert endings("late") == [*one, "check failed", *one, "check passed"]
    assert shop.checkout.show(node.branch, "src/sums.py") == MENDED


def test_without_a_check_it_waits_for_review_once_done_or_idle(shop):
    more = says("More to do.\nCONTINUE")
    shop.start("Mend it", "done", act=mend, caps=MANY)
    shop.start("Mend it", "idle", act={"commit": more}, caps=MANY)
    shop.start("Mend it", "busy", act={"execute": scribble, "commit": more}, caps=TWICE)
    shop.work()
    assert [(node.state, node.iteration) for node in shop.grove.agents.list()] == [
        ("needs_review", 1),
        ("needs_review", 2),
        ("out_of_iterations", 2),
    ]


@pytest.mark.parametrize(
    ("path", "goal", "verdict"),
    [
        ("check.py", "Mend it", verdicts.CHECK_CHANGED),
        ("check.py", "Mend check.py", verdicts.PASSED),
        ("tests/sums.py", "Mend it", verdicts.TESTS_CHANGED),
        ("tests/more.py", "Mend it", verdicts.PASSED),
        ("src/sums.py", "Mend it", verdicts.PASSED),
    ],
)
def test_a_check_that_the_agent_has_changed_is_not_taken_at_its_word(shop, path, goal, verdict):
    shop.checkout.commit({"check.py": "pass", "tests/sums.py": "assert 0"})
    check = python("exec(open('./check.py').read())") + " src/sums.py"
    node = shop.finish(goal, "sly", act=lambda hands: hands.write(path, "1"), check=check)
    assert (node.state, node.reason) == (verdict.ending, verdict.reason)


def test_changes_outside_the_scope_are_undone_after_each_step(shop):
    seen = []
    acts = {
        "plan": lambda hands: hands.write("README.md", "mine now"),
        "execute": lambda hands: (
            seen.extend([hands.read("README.md"), hands.prompt]),
            mend(hands),
        ),
        "commit": scribble,
    }
    node = shop.finish("Mend it", "wide", act=acts, scope=("src",), check=CHECK)
    assert seen[0] == "# Sums\n"
    assert "outside your scope: README.md" in seen[1]
    assert node.state == "completed"
    assert shop.checkout.git("diff", "--name-only", "main", node.branch) == "src/sums.py"


def test_what_the_check_writes_is_not_part_of_the_work(shop, grove):
    shop.finish("Mend it", "tidy", act=mend, check=python("open('out.log', 'w')"))
    assert [each.path for each in grove.reviews.get("tidy").files] == ["src/sums.py"]


def test_failures_in_a_row_end_it_though_its_check_passed_from_the_start(shop, endings):
    caps = replace(MANY, failures=2)
    node = shop.finish("Mend it", "down", act={"plan": fails}, check=python("pass"), caps=caps)
    assert (node.state, node.reason) == ("failed", "The server is down.")
    assert endings("down") == ["plan failed"] * 4


def test_a_pause_does_not_make_work_of_an_iteration_that_did_none(shop, agents):
    acts = dict.fromkeys(
        ("execute", "review", "commit"), lambda _: StepResult("over_allowance", cost=0)
    )
    acts["plan"] = lambda hands: (agents.signal("idle", "pause"), dawdle(hands))
    assert shop.finish("Mend it", "idle", act=acts, check=python("pass")).state == "paused"
    acts["plan"] = acts["execute"]
    agents.signal("idle", "resume")
    shop.work()
    assert agents.get("idle").state == "failed"


def test_a_failed_step_is_tried_once_more(shop, endings):
    tries = [mend, fails]
    node = shop.finish("Mend it", "flaky", act=lambda hands: tries.pop()(hands), check=CHECK)
    assert node.state == "completed"
    assert endings("flaky")[1:3] == ["execute failed", "execute done"]


def test_a_backend_that_refuses_ends_the_run_at_once(shop, endings):
    def refuse(_hands):
        raise UserError("Log in first.")

    node = shop.finish("Mend it", "out", act={"plan": refuse}, caps=MANY)
    assert (node.state, node.reason, node.budget.spent) == ("failed", "Log in first.", 0)
    assert endings("out") == ["plan failed"]


def test_a_fault_of_our_own_pauses_the_node_and_logs_none_of_its_words(shop, caplog):
    node = shop.finish("Mend it", "odd", act=lambda hands: {}[hands.prompt])
    assert node.state == "paused"
    assert "KeyError" in node.reason
    assert "KeyError" in caplog.text
    assert "step: execute" not in caplog.text


def test_each_cap_on_time_cuts_what_it_covers(shop, agents, endings):
    def overstay(name, **cap):
        def act(hands):
            mend(hands)
            agents.set_caps(name, Caps(iterations=1, **cap))
            dawdle(hands)

        return act

    def relent(hands):
        agents.set_caps("step", Caps(iterations=1))

    shop.start("Mend it", "run", act=overstay("run", seconds=0.001))
    shop.start("Mend it", "iteration", act=overstay("iteration", iteration_seconds=0.001))
    shop.start(
        "Mend it", "step", act={"execute": overstay("step", step_seconds=0.001), "review": relent}
    )
    shop.work()
    assert endings("run") == endings("iteration") == ["plan done", "execute timed_out"]
    assert endings("step")[1::2] == ["execute timed_out", "commit done"]
    assert [n.state for n in agents.list()] == ["out_of_time", "out_of_iterations", "needs_review"]
    assert shop.checkout.show("stargrove/run", "src/sums.py") == MENDED


def test_money_runs_out_with_the_reserve_kept_for_cleaning_up(shop, agents):
    told = {}

    def spend_it_all(hands):
        scribble(hands)
        return StepResult("over_allowance", cost=hands.allowance)

    acts = {"execute": spend_it_all, "review": lambda h: told.update(at=(h.allowance, h.prompt))}
    caps = Caps(cost=1, step_cost=1, reserve=0.2)
    node = shop.finish("Mend it", "poor", act=acts, check=CHECK, caps=caps)
    assert (node.state, node.iteration) == ("out_of_money", 1)
    assert [step.cost for step in agents.steps("poor")] == [0, 0.01, 0.79, 0.01, 0.01, 0]
    assert told["at"][0] == 0.2
    assert "nearly spent" in told["at"][1]
    assert "notes.txt" in shop.checkout.files(node.branch)


def test_a_step_gets_the_least_of_its_caps_and_unknown_cost_takes_all_of_that(shop, agents):
    acts = dict.fromkeys(("plan", "execute", "review", "commit"), says("Hm.\nCONTINUE", None))
    caps = Caps(cost=1, iteration_cost=0.5, step_cost=0.2)
    node = shop.finish("Mend it", "vague", act=acts, check=CHECK, caps=caps)
    paid = [step for step in agents.steps("vague") if step.cost]
    assert [step.cost for step in paid] == [0.2, 0.2, 0.1, 0.2, 0.2, 0.1]
    assert {step.cost_basis for step in paid} == {"assumed"}
    assert (node.state, node.budget.spent) == ("out_of_money", 1)


def test_no_step_begins_after_one_has_overshot_the_run(shop, endings):
    node = shop.finish("Mend it", "over", act=says("Oops.", 1.5), check=CHECK, caps=Caps(cost=1))
    assert (node.state, node.budget.spent) == ("out_of_money", 1.51)
    assert endings("over") == ["plan done", "execute done", "check failed"]


def test_an_edited_prompt_is_used_from_the_next_step(shop, agents):
    usual = agents.step_prompts()
    agents.set_step_prompt("prepare", "先读 README。")
    shop.finish("Mend it", "told", act=lambda _: agents.set_step_prompt("commit", "Rhyme."))
    assert "step: prepare.\n先读 README。" in shop.told("told")
    assert "Rhyme.\nEnd with a line of one word" in shop.told("told")
    agents.set_step_prompt("prepare", None)
    agents.set_step_prompt("commit", " ")
    assert agents.step_prompts() == usual
    with pytest.raises(UserError, match="plan"):
        agents.set_step_prompt("dream", "x")


@pytest.mark.parametrize(
    ("report", "claim"),
    [
        ("Mended.\n**DONE**", "done"),
        ("Mended.\r\nStatus: done.", "done"),
        ("已修好。DONE", "done"),
        ("Mended.\nNot done", "continue"),
        ("Mended. CONTINUE", "continue"),
        ("It is far from done", None),
        ("", None),
    ],
)
def test_the_last_word_of_a_report_is_read_as_models_write_it(report, claim):
    assert split_claim(report)[1] == claim
