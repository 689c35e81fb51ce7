import sys
import threading
import time

import psutil
import pytest

from stargrove import Caps
from stargrove.agents.backends.step import StepResult
from tests.rigs.crew import CHECK, MENDED, python
from tests.rigs.processes import is_running, wait_until

NAMES = ("top", "top.mid", "top.mid.low")


class Tree:
    """Three levels, each of which stays in its `execute` step until it is cut short or let go."""

    def __init__(self, shop, **options):
        self.agents, self.go, self.arrived = shop.grove.agents, threading.Event(), []
        shop.acts |= {"mid": self._act("mid", "low"), "low": self._act("low")}
        shop.start("Mend it", "top", act=self._act("top", "mid"), caps=Caps(), **options)

    def _act(self, name, child=None):
        def act(hands):
            hands.write(f"{name}.txt", name)
            if child and name not in self.arrived:
                hands.call("spawn_child", name=child, goal="Help")
            self.arrived.append(name)
            wait_until(lambda: self.go.is_set() or hands.stop.is_set())

        return act

    def signal(self, name, signal):
        wait_until(lambda: len(self.arrived) >= 3)
        self.agents.signal(name, signal)

    def reaches(self, *states):
        wait_until(lambda: tuple(node.state for node in self.agents.list()) == states)

    def order_of(self, *names):
        events = [(e.at, n) for n in NAMES for e in self.agents.events(n) if e.name in names]
        return tuple(name for _, name in sorted(events, key=lambda each: (each[0], -len(each[1]))))


def test_a_paused_tree_goes_on_in_the_step_where_it_was(shop, agents, endings):
    tree = Tree(shop)
    with shop.working():
        tree.signal("top", "pause")
        tree.reaches("paused", "paused", "paused")
    paused = agents.get("top")
    assert (agents.get("top.mid.low").worktree / "low.txt").exists()
    tree.go.set()
    assert agents.signal("top", "resume").seconds_used == paused.seconds_used
    shop.work()
    tree.reaches("needs_review", "needs_review", "needs_review")
    assert endings("top.mid")[:3] == ["plan done", "execute paused", "execute done"]
    assert {"top.txt", "mid.txt", "low.txt"} < set(shop.checkout.files("stargrove/top"))


@pytest.mark.parametrize(
    ("signal", "state", "last"),
    [
        ("finish", "needs_review", "commit done"),
        ("stop", "stopped", "execute done"),
        ("kill", "killed", "execute killed"),
    ],
)
def test_a_tree_ends_from_the_bottom_up(shop, agents, endings, signal, state, last):
    tree = Tree(shop)
    with shop.working():
        tree.signal("top", signal)
        if signal != "kill":
            tree.go.set()
        tree.reaches(state, state, state)
    assert tree.order_of(state) == NAMES[::-1]
    assert {endings(name)[-1] for name in NAMES} == {last}
    top = agents.get("top")
    assert top.budget.set_aside == 0
    assert (top.worktree / "low.txt").exists() == (signal == "finish")
    assert (top.worktree / "top.txt").exists()


def test_a_parent_goes_on_without_a_killed_child_and_is_told(shop):
    tree = Tree(shop)
    with shop.working():
        tree.signal("top.mid", "kill")
        tree.go.set()
        tree.reaches("needs_review", "killed", "killed")
    assert "top.mid, not the user:\nThe agent was killed before it was done." in shop.told("top")
    said = [message.text for message in shop.grove.messages.path(shop.grove.agents.get("top").id)]
    assert any(text.startswith("From a child agent:\nThe agent was killed") for text in said)
    assert "mid.txt" not in shop.checkout.files("stargrove/top")


def test_a_parent_out_of_time_stops_its_children_first(shop, agents):
    tree = Tree(shop)
    with shop.working():
        tree.signal("top.mid", "pause")
        tree.reaches("running", "paused", "paused")
        agents.set_caps("top", Caps(seconds=0.001))
        tree.reaches("out_of_time", "stopped", "stopped")


def test_a_runner_that_is_asked_to_exit_pauses_its_nodes(shop, agents):
    tree = Tree(shop)
    with shop.working():
        wait_until(lambda: len(tree.arrived) == 3)
    tree.reaches("paused", "paused", "paused")
    assert "asked to exit" in agents.get("top").reason
    agents.signal("top", "kill")
    shop.work()
    tree.reaches("killed", "killed", "killed")


def test_killing_a_node_ends_the_daemon_that_its_check_started(shop, agents, tmp_path):
    pid_file = tmp_path / "pid"
    daemon = (
        f"import os, time; open({str(pid_file)!r}, 'w').write(str(os.getpid())); time.sleep(300)"
    )
    starter = f"subprocess.Popen([{sys.executable!r}, '-c', {daemon!r}], start_new_session=True)"
    shop.checkout.commit({"go.py": f"import subprocess\n{starter}"})
    check = f"{python('import go')} && {python('import time; time.sleep(300)')}"
    shop.start("Mend it", "stuck", check=check)
    with shop.working():
        process = psutil.Process(
            int(wait_until(lambda: pid_file.exists() and pid_file.read_text()))
        )
        agents.signal("stuck", "kill")
        assert agents.wait("stuck").state == "killed"
        assert not is_running(process)


def test_a_gate_holds_its_step_in_every_iteration_with_the_clock_stopped(shop, agents, endings):
    caps = Caps(iterations=2)
    shop.start("Mend it", "asks", check=CHECK, approvals=("execute",), caps=caps)
    with shop.working():
        for iteration in (1, 2):
            node = agents.wait("asks")
            assert (node.state, node.step, node.iteration) == (
                "awaiting_approval",
                "execute",
                iteration,
            )
            assert endings("asks")[-1] == "plan done"
            assert agents.get("asks").seconds_used == node.seconds_used
            agents.approve("asks")
        assert agents.wait("asks").state == "out_of_iterations"


def test_caps_that_are_raised_in_mid_run_let_it_go_on(shop, agents):
    def act(hands):
        agents.set_caps("more", Caps(iterations=2))
        hands.write("src/sums.py", MENDED if hands.iteration == 2 else "")

    node = shop.finish("Mend it", "more", act=act, check=CHECK)
    assert (node.state, node.iteration) == ("completed", 2)


def test_a_message_that_comes_at_the_last_moment_is_still_read(shop, agents):
    def interject(hands):
        if hands.iteration == 1:
            agents.tell("deaf", "也写个测试")

    node = shop.finish("Mend it", "deaf", act={"commit": interject}, caps=Caps())
    assert (node.state, node.iteration) == ("needs_review", 2)
    assert shop.told("deaf").count("A message from the user:\n也写个测试") == 1


def test_a_parent_that_waits_for_its_child_answers_the_user(shop, agents):
    def lead(hands):
        if "Give up" in hands.prompt:
            hands.call("stop_child", name="kid", how="kill")
        else:
            hands.call("spawn_child", name="kid", goal="Help")

    shop.acts["kid"] = lambda hands: hands.stop.wait(60)
    shop.start("Mend it", "top", act=lead)
    with shop.working():
        wait_until(lambda: agents.get("top").state == "waiting")
        agents.tell("top", "Give up on the child.")
        assert agents.wait("top").state == "needs_review"
    assert agents.get("top.kid").state == "killed"


def test_a_parent_settles_the_conflict_between_two_children(shop, agents):
    def delegate(hands):
        for name in "ab":
            hands.call("spawn_child", name=name, goal="Help")

    def settle(hands):
        assert "in conflict after a merge" in hands.prompt
        assert "<<<<<<<" in hands.read("src/sums.py")
        hands.write("src/sums.py", MENDED)

    shop.acts |= {n: lambda hands, n=n: hands.write("src/sums.py", f"{n} = 1\n") for n in "ab"}
    node = shop.finish("Mend it", "top", act={"execute": delegate, "review": settle}, check=CHECK)
    assert node.state == "completed"
    assert [each.outcome for each in agents.list()] == [None, "merged", "merged"]
    assert shop.checkout.branches() == ["main", "stargrove/top"]


def test_another_run_takes_in_what_the_user_has_committed_since(shop, agents):
    shop.finish("Mend it", "again", act=lambda hands: hands.write("README.md", "its\n"))
    shop.checkout.commit({"README.md": "mine\n"})
    shop.acts["again"] = {"prepare": lambda hands: hands.write("README.md", "both\n")}
    agents.run_again("again")
    shop.work()
    shop.grove.reviews.merge("again")
    assert shop.checkout.read("README.md") == "both\n"


def test_a_night_asleep_is_not_counted_as_the_nodes_time(shop, monkeypatch):
    def nap(_hands):
        monkeypatch.setattr(time, "time", lambda real=time.time: real() + 8 * 3600)

    node = shop.finish("Mend it", "owl", act=nap)
    assert node.state == "needs_review"
    assert node.seconds_used < 3600


def test_a_step_keeps_the_two_ends_of_a_flood_of_output(shop, agents):
    def flood(hands):
        for words in ("first\0\ud800", *["x" * 1000] * 500, "last"):
            hands.say(words)
        return StepResult("done", cost=0)

    shop.finish("Mend it", "loud", act=flood)
    written = "".join(piece.text for piece in agents.output("loud"))
    assert len(written) < 250_000
    assert written.index("first") < written.index("left out") < written.index("last")
