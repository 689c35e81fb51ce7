"""The detached runner, with nothing scripted but the model's words."""

import json
import os
import subprocess
import sys

import psutil
import pytest

from stargrove import Caps
from tests.rigs.crew import CHECK, MENDED, MODEL, Crew, Hold, python, write
from tests.rigs.processes import is_running, wait_until
from tests.rigs.provider import Call

PATIENCE = 240


@pytest.fixture
def crew(grove, tmp_path):
    with Crew(grove, tmp_path / "我的 sums") as crew:
        yield crew


def test_three_levels_change_a_repository_pass_its_check_and_merge(grove, crew, tmp_path):
    checkout = crew.checkout
    remote = checkout.add_remote(tmp_path / "remote.git")
    checkout.write({"README.md": "# Sums, half edited\n", "notes.txt": "mine"})
    before = checkout.state()
    mend = crew.spawn("mend", {"execute": [write("src/sums.py", MENDED)]}, check=CHECK)
    code = {"execute": [mend, write("src/twice.py", "def twice(a):\n    return 2 * a\n")]}
    docs = {"execute": [write("docs/用法.md", "加法\n")]}
    moves = [crew.spawn("code", code, scope=["src"], cost=2, check=CHECK), crew.spawn("docs", docs)]
    crew.start(
        "top",
        {"execute": [*moves, write("CHANGES", "Mended\n")]},
        check=CHECK,
        caps=Caps(iterations=1),
    )

    top = crew.wait("top")
    assert [(n.name, n.state, n.outcome) for n in grove.agents.list()] == [
        ("top", "completed", None),
        ("top.code", "completed", "merged"),
        ("top.code.mend", "completed", "merged"),
        ("top.docs", "needs_review", "merged"),
    ]
    assert "child top.code is now in your files" in crew.asked("top", "review")[0].prompt
    assert top.budget.spent == pytest.approx(len(crew.model.asked) * crew.model.cost)
    assert top.budget.set_aside == 0
    assert checkout.state() == before
    assert remote.branches() == ["main"]
    wait_until(lambda: not crew.runners())

    review = grove.reviews.get("top")
    assert review.check.passed
    assert {f.path for f in review.files} == {
        "CHANGES",
        "docs/用法.md",
        "src/sums.py",
        "src/twice.py",
    }
    grove.reviews.push("top")
    assert remote.branches() == ["main", "stargrove/top"]
    grove.reviews.merge("top", review.revision)
    assert checkout.read("src/sums.py") == MENDED
    assert "Merge stargrove/top\n\nI did the work." in checkout.git("log", "-1", "--format=%B")
    assert checkout.status() == [" M README.md", "?? notes.txt"]
    assert (checkout.branches(), checkout.worktrees()) == (["main"], [])
    assert remote.tip("main") == before[0]
    assert (tmp_path / "data" / "runner.log").read_text() == ""


def test_a_runner_outlives_its_starter_and_a_crash_loses_no_work(grove, crew, tmp_path):
    pid_file, hold = tmp_path / "pid", Hold()
    sleeper = python(
        "import os, pathlib, time; "
        f"pathlib.Path(r'{pid_file}').write_text(str(os.getpid())); time.sleep(300)"
    )
    running = Call("run_command", {"command": sleeper})
    child = crew.spawn("kid", {"execute": [write("kid.txt", "half"), running]})
    goal = crew.script("top", execute=[write("src/sums.py", MENDED), child, hold])
    options = ("--repo", crew.checkout.path, "--name", "top", "--model", MODEL, "--check", CHECK)
    command = [sys.executable, "-m", "stargrove_launcher", "agent", "start", goal, *options]
    started = subprocess.run(
        [*command, "--allow", sleeper, "--json"],
        env=os.environ | {"STARGROVE_DATA_DIR": str(tmp_path / "data")},
        capture_output=True,
        check=True,
        timeout=PATIENCE,
    )
    assert json.loads(started.stdout)["state"] == "running"
    wait_until(lambda: pid_file.exists() and pid_file.read_text(), PATIENCE)
    assert hold.reached.wait(PATIENCE)

    runner = min(crew.runners(), key=psutil.Process.create_time)
    everyone = runner.children(recursive=True)
    assert psutil.Process(int(pid_file.read_text())) in everyone
    runner.kill()
    wait_until(lambda: not any(map(is_running, everyone)))
    wait_until(lambda: {node.state for node in grove.agents.list()} == {"paused"})
    top, kid = grove.agents.list()
    assert "crashed" in top.reason
    assert (kid.worktree / "kid.txt").read_text() == "half"
    cut = grove.agents.steps("top")[-1]
    assert (cut.ending, cut.cost_basis, cut.cost) == ("interrupted", "assumed", Caps().step_cost)
    assert top.budget.spent > cut.cost + kid.budget.spent > cut.cost

    crew.script("top")
    crew.script("kid")
    hold.release()
    grove.agents.signal("top", "resume")
    assert crew.wait("top").state == "completed"
    assert crew.checkout.show("stargrove/top", "kid.txt") == "half\n"
    assert len(crew.asked("top", "plan")) == 1
