"""`stargrove agent ...` with real git and the real loop. Only the backend's work is scripted."""

import io
import json
import os
import re
import shlex
import subprocess
import sys
import threading
from dataclasses import asdict

import pytest

from stargrove import Caps
from stargrove.agents import launching, steps
from stargrove.agents.backends.registry import Backends
from stargrove.store.folders import Folders
from tests.rigs.commands import Shell
from tests.rigs.node_tree import NodeTree
from tests.rigs.repository import make_repository
from tests.rigs.workshop import Workshop, until

MENDED = "def add(a, b):\n    return a + b\n"
CHECK = f'"{sys.executable}" -B -c "from src.sums import add; print(n := add(2, 3)); assert n == 5"'
NOISE = "[bold red]loud[/] [/nothing] \x1b[2J\x1b]0;title\x07\x9b31m\rend"


@pytest.fixture
def ask(scripted, capsys, monkeypatch):
    monkeypatch.setenv("STARGROVE_DATA_DIR", str(scripted.data_dir))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    return Shell(capsys)


@pytest.fixture
def shop(scripted, tmp_path, monkeypatch):
    """Its runner is a thread of this process."""
    shop, leave, runners = Workshop(scripted, tmp_path / "我的 shop"), threading.Event(), []

    def ensure_runner(_folders):
        runners.append(threading.Thread(target=shop.work, args=(leave,)))
        runners[-1].start()

    monkeypatch.setattr(launching, "ensure_runner", ensure_runner)
    monkeypatch.setattr(Backends, "get", lambda _self, _name: shop)
    monkeypatch.chdir(shop.checkout.path)
    shop.acts["fix"] = lambda hands: hands.write("src/sums.py", MENDED)
    yield shop
    leave.set()
    for runner in runners:
        runner.join()


@pytest.fixture
def terminal(monkeypatch):
    """Makes both ends a terminal, at which the given answers are typed."""

    def type_in(*answers):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{each}\n" for each in answers)))
        for stream in (sys.stdin, sys.stdout):
            monkeypatch.setattr(stream, "isatty", lambda: True)
        for name, value in {"TERM": "xterm", "COLUMNS": "130"}.items():
            monkeypatch.setenv(name, value)

    return type_in


def start(name="fix", *more):
    return ("agent", "start", "Mend add", "--repo", ".", "--name", name, *more)


def test_the_installed_command_starts_a_node_waits_for_it_and_merges_it(provider, tmp_path):
    user, data = make_repository(tmp_path / "我的 project"), tmp_path / "数据 data"
    environment = os.environ | {"STARGROVE_DATA_DIR": str(data), "GIT_CONFIG_GLOBAL": os.devnull}

    def stargrove(*arguments):
        launch = "import sys, stargrove_launcher; sys.exit(stargrove_launcher.main())"
        done = subprocess.run(
            [sys.executable, "-c", launch, *arguments, "--json"],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    added = stargrove("providers", "add", "compatible", "--url", provider.url, "--no-key")
    stargrove("policy", "own-provider", added["id"], "on")
    provider.will_say("I will mend the sign.")
    provider.will_call("write_file", path="src/sums.py", content=MENDED)
    node = stargrove(
        *("agent", "start", "Mend add", "--repo", str(user.path), "--name", "fix"),
        *("--backend", "builtin", "--model", f"{added['id']}/small", "--check", CHECK),
        *("--max-iters", "2", "--wait"),
    )
    assert (node["state"], node["branch"]) == ("completed", "stargrove/fix")
    assert user.read("src/sums.py") != MENDED
    assert stargrove("agent", "merge", node["id"])["commit"] == user.tip()
    assert (user.read("src/sums.py"), user.branches(), user.worktrees()) == (MENDED, ["main"], [])
    until(lambda: not launching.is_runner_up(Folders(data, data)))


def test_every_option_reaches_the_form(ask, shop):
    typed = """--max-iters 4 --max-depth 1 --max-children 2 --max-descendants 5 --max-failures 6
        --max-time 1.5h --max-iter-time 30m --max-step-time 45s --max-cost $2 --max-iter-cost 1.50
        --max-step-cost 0.25 --reserve 20% --backend Codex --model a/b --openrouter --check make
        --scope src/ --scope docs --allow pytest --approve Prepare,commit --base main"""
    form = ask(*start("fix", *typed.split()))["assignment"]
    counts = {"iterations": 4, "depth": 1, "children": 2, "descendants": 5, "failures": 6}
    times = {"seconds": 5400, "iteration_seconds": 1800, "step_seconds": 45}
    assert form == {
        "goal": "Mend add",
        "repo": str(shop.checkout.path.resolve()),
        "name": "fix",
        "backend": "codex",
        "model": "a/b",
        "openrouter": True,
        "check": "make",
        "base": "main",
        "scope": ["src", "docs"],
        "commands": ["pytest"],
        "approvals": ["prepare", "commit"],
        "caps": counts
        | times
        | {"cost": 2, "iteration_cost": 1.5, "step_cost": 0.25, "reserve": 0.2},
    }
    printed = ask.prints("agent", "caps", "fix").split()
    assert ask(*start("same", *printed))["assignment"]["caps"] == form["caps"]
    changed = ask("agent", "caps", "fix", "--max-cost", "8")
    assert changed["assignment"]["caps"] == form["caps"] | {"cost": 8}


def test_a_start_says_what_holds_the_agent_in(ask, shop):
    status, out, err = ask.run(*start("fix", "--backend", "opencode"))
    assert (status, "stargrove agent watch fix" in out) == (0, True)
    assert "last commit of main" in err
    assert "no sandbox" in err.lower()


def test_a_mistake_is_one_sentence_and_starts_nothing(ask, shop, monkeypatch):
    for typed, cause in (
        (start("fix", "--max-cost", "lots"), "--max-cost cannot be lots"),
        (start("fix", "--max-cost", "--wait"), "perhaps to the shell"),
        (start("fix", "--max-iters", "0"), "from 1 to"),
        (start("fix", "--max-time", "9999d"), "cannot be"),
        (start("fix", "--approve", "deploy"), "no step deploy"),
        (start("two words"), "letters, digits"),
        (start()[:-2], "--name"),
        (("agent", "prompt", "deploy"), "prepare"),
        (("agent", "prompt", "plan", "Be brief.", "--reset"), "not both"),
        (("agent", "skill", "install", "emacs"), "emacs"),
    ):
        assert cause in ask.refuses(*typed)
    monkeypatch.setenv("STARGROVE_NODE", "an agent's id")
    for typed in (start(), ("agent", "approve", "x"), ("agent", "caps", "x", "--max-cost", "9")):
        assert "An agent may not" in ask.refuses(*typed)
    assert (ask("agent", "list"), shop.checkout.branches()) == ([], ["main"])


def test_work_is_reviewed_pushed_and_merged(ask, shop, tmp_path):
    user = shop.checkout
    remote = user.add_remote(tmp_path / "remote.git")
    assert ask(*start("fix", "--check", CHECK, "--wait"))["state"] == "completed"
    assert (remote.branches(), user.read("src/sums.py") != MENDED) == (["main"], True)
    printed = ask.prints("agent", "review", "fix", "--patch")
    for line in ("src/sums.py  +1 -1", "+    return a + b", "The check passed", "  5", "can be"):
        assert line in printed
    assert ask("agent", "push", "fix")["remote"] == "origin"
    assert remote.show("stargrove/fix", "src/sums.py") == MENDED
    assert "has changed" in ask.refuses("agent", "merge", "fix", "--revision", "0" * 40)
    revision = ask("agent", "review", "fix")["revision"]
    assert ask("agent", "merge", "fix", "--revision", revision)["outcome"] == "merged"
    assert (user.read("src/sums.py"), user.branches()) == (MENDED, ["main"])
    assert re.search(r"1\.1 execute  done  \$0\.01", ask.prints("agent", "show", "fix"))


def test_a_conflict_is_shown_and_the_work_discarded_only_on_a_yes(ask, shop):
    assert ask(*start("fix", "--wait"))["state"] == "needs_review"
    tip = shop.checkout.commit({"src/sums.py": "def add(a, b):\n    return b + a\n"})
    review = ask("agent", "review", "fix")
    assert (review["conflicts"], review["can_merge"]) == (["src/sums.py"], False)
    assert "src/sums.py" in ask.refuses("agent", "merge", "fix")
    assert "--yes" in ask.refuses("agent", "discard", "fix")
    assert shop.checkout.branches() == ["main", "stargrove/fix"]
    assert ask("agent", "discard", "fix", "--yes")["outcome"] == "discarded"
    assert (shop.checkout.tip(), shop.checkout.branches()) == (tip, ["main"])


def test_a_node_is_approved_paused_told_resumed_killed_and_run_again(ask, shop):
    def reaches(state):
        until(lambda: ask("agent", "show", "fix")["state"] == state)

    shop.acts["fix"] = lambda hands: hands.keep_saying("Working. ")
    ask(*start("fix", "--approve", "execute"))
    reaches("awaiting_approval")
    assert "Working" not in ask.prints("agent", "log", "fix")
    ask("agent", "approve", "fix")
    until(lambda: "Working" in ask.prints("agent", "log", "fix"))
    assert ask("agent", "pause", "fix", "--wait")["state"] == "paused"
    ask("agent", "tell", "fix", "Mind the sign.")
    assert ask("agent", "resume", "fix")["state"] == "running"
    until(lambda: "Mind the sign." in shop.told("fix"))
    assert ask("agent", "kill", "fix", "--wait")["state"] == "killed"
    assert "has ended" in ask.refuses("agent", "stop", "fix")
    for run, signal in enumerate(("stop", "finish"), start=2):
        shop.acts["fix"] = None
        again = ask("agent", "run-again", "fix", "--max-iters", run)
        assert (again["run"], again["assignment"]["caps"]["iterations"]) == (run, run)
        reaches("awaiting_approval")
        assert ask("agent", signal, "fix")["signal"] in (signal, None)
        if signal == "finish":
            ask("agent", "approve", "fix")
        ending = {"stop": "stopped", "finish": "needs_review"}[signal]
        assert ask("agent", "wait", "fix")["state"] == ending


def test_a_steps_prompt_is_changed_and_reset(ask, shop):
    own = ask("agent", "prompt", "plan")["text"]
    ask("agent", "prompt", "plan", "Plan in one line.")
    ask(*start("fix", "--wait"))
    assert "Plan in one line." in shop.told("fix")
    assert ask("agent", "prompt", "plan", "--reset")["text"] == own


def test_a_draft_prints_the_command_that_starts_it(ask, shop):
    directive = "Mend the user's add. Only change src/, for at most $2 and 30 minutes"
    command, gaps = ask.prints("agent", "draft", directive).splitlines()
    assert (gaps, ask("agent", "list")) == ("Still to decide: check.", [])
    assert shlex.split(command)[1:] == ask("agent", "draft", directive)["command"]
    form = ask(*shlex.split(command)[1:])["assignment"]
    assert (form["scope"], form["caps"]) == (["src"], asdict(Caps(cost=2, seconds=1800)))


@pytest.mark.parametrize("answer", ["", "n", "y"])
def test_on_a_terminal_a_draft_asks_what_is_missing_and_starts_only_on_a_yes(
    ask, shop, terminal, answer
):
    terminal("make", "lots", "3", "20m", "", answer)
    status, out, err = ask.run("agent", "draft", "Mend add, for at most €9")
    assert (status, "caps: $3.00, 20m, 10 iterations" in out) == (0, True), out
    assert "cannot be lots" in err
    started = [(each.assignment.check, each.assignment.caps) for each in shop.grove.agents.list()]
    assert started == [("make", Caps(cost=3, seconds=1200))] * (answer == "y")


def test_what_an_agent_wrote_never_drives_the_terminal(ask, shop):
    shop.acts["fix"] = lambda hands: (hands.say(NOISE), hands.write("noise.txt", NOISE))
    shop.reports["fix"] = NOISE
    ask("agent", "start", NOISE, "--repo", ".", "--name", "fix", "--wait")
    for typed in (["log"], ["log", "--follow"], ["show"], ["review", "--patch"], ["log", "--json"]):
        printed = ask.prints("agent", *typed, "fix")
        assert "[bold red]loud[/]" in printed
        assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", printed)


def test_watch_draws_the_live_tree_with_the_latest_words_as_text(
    ask, scripted, terminal, monkeypatch
):
    tree = NodeTree(scripted)
    root = tree.plant()
    for name in ("root.甲", "root.甲.x", "root.b"):
        tree.spawn(name)
    tree.spend("root.b", None)
    tree.act(steps.add_output, "root", tree.begin_step("root").id, [("text", NOISE)])
    monkeypatch.setattr(
        "stargrove.interfaces.cli.agents.watching.sleep",
        lambda _: scripted.agents.signal(root.id, "pause"),
    )
    plain = ask.prints("agent", "watch", "root.甲").splitlines()
    assert [line.split()[1:3] for line in plain] == [
        [name, state] for state in ("running", "paused") for name in ("root.甲", "root.甲.x")
    ]
    scripted.agents.signal(root.id, "resume")
    terminal()
    drawn = ask.prints("agent", "watch")
    for part in ("├─ 甲", "│  └─ x", "└─ b", "running", "paused", "~$", "[bold red]loud[/]"):
        assert part in drawn
    assert not re.search(r"\x1b\[2J|\x1b\]|[\x07\x9b]", drawn)
    monkeypatch.setenv("COLUMNS", "60")
    tree.plant("a-name-that-is-much-too-long-to-fit")
    scripted.agents.signal("a-name-that-is-much-too-long-to-fit", "pause")
    narrow = ask.prints("agent", "watch")
    assert ("a-name-that" in narrow, "$0.00 of $5.00" in narrow, "to-fit" in narrow) == (1, 1, 0)


def test_the_skill_is_installed_and_removed(ask, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)

    def states(*typed):
        return {each["program"]: each["state"] for each in ask("agent", "skill", *typed)}

    assert states("install", "claude") == {"claude": "installed"}
    assert (tmp_path / "home/.claude/skills/stargrove/SKILL.md").is_file()
    assert states("status") == {"claude": "installed", "codex": "absent"}
    assert states("remove") == {"claude": "absent", "codex": "absent"}
