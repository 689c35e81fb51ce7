"""With real git: a node gets its branch, worktree and record together, or none of them."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from stargrove import Assignment, Caps, UserError
from stargrove.agents.backends.programs.finding import find_command
from stargrove.agents.git.worktree import Worktree
from stargrove.agents.tools import NodeTools
from tests.rigs.repository import Checkout, make_repository


@pytest.fixture
def user(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    return make_repository(tmp_path / "我的 project")


@pytest.fixture
def start(scripted, user):
    scripted.agents._ensure_runner = lambda: None

    def start(session=None, **changes):
        form = replace(Assignment("Mend add", user.path, "fix"), **changes)
        return scripted.agents.start(form, session)

    return start


@pytest.fixture
def traces(scripted, user):
    def traces():
        folders = sorted((scripted.data_dir / "worktrees").glob("*"))
        records = scripted.agents.list(), scripted.sessions.list(), scripted.subjects.list()
        return user.branches(), user.worktrees(), folders, *map(len, records)

    return traces


def outcomes(calls):
    """Of calls that begin at the same moment, each on its own thread."""
    ready = threading.Barrier(len(calls))

    def attempt(call):
        ready.wait()
        try:
            call()
        except UserError as error:
            return str(error)
        return "started"

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(attempt, calls))


def test_a_dirty_checkout_stays_as_it_is_and_the_node_has_the_last_commit(start, user):
    user.write({"README.md": "Staged\n"})
    user.git("add", "README.md")
    user.write({"src/sums.py": "Edited\n", "新 file.txt": "Untracked\n"})
    before = user.state()
    node = start(repo=user.path / "src", name=" 修复 ")
    assert (node.branch, node.subject) == ("stargrove/修复", "repo:我的 project")
    assert (node.assignment.repo, node.assignment.base) == (user.path.resolve(), "main")
    assert (Checkout(node.worktree).tip(), Checkout(node.worktree).status()) == (user.tip(), [])
    assert user.state() == before


def test_each_refusal_names_its_cause_and_leaves_nothing(start, traces, user, tmp_path):
    start(name="taken")
    user.git("branch", "stargrove/by-hand")
    (plain := tmp_path / "普通 folder").mkdir()
    empty, before = make_repository(tmp_path / "empty", None), traces()
    for changes, cause in (
        ({"repo": tmp_path / "gone"}, "no folder at"),
        ({"repo": user.path / "README.md"}, "no folder at"),
        ({"repo": plain}, "普通 folder is not in a git repository"),
        ({"repo": empty.path}, "no commit yet"),
        ({"base": "release"}, "no branch release"),
        ({"name": "TAKEN"}, "already has an agent named"),
        ({"name": "by-hand"}, "exists already"),
        *(({"name": name}, "name is 1 to 40") for name in ("", "a b", "a.b", "../x", "-f")),
        ({"goal": " \n"}, "goal is empty"),
        ({"goal": "x" * 100_001}, "at most 100,000"),
        ({"goal": "\udcff"}, "Unicode"),
        ({"check": "\udcff"}, "Unicode"),
        ({"check": "a\0b"}, "plain text"),
        ({"scope": ("../other",)}, "inside the repository"),
        ({"approvals": ("deploy",)}, "no step deploy"),
        ({"backend": "nobody"}, "no backend nobody"),
        ({"caps": Caps(cost=float("nan"))}, "cannot be nan"),
        ({"session": "nonsense"}, "no session"),
    ):
        with pytest.raises(UserError, match=cause):
            start(**changes)
        assert traces() == before, changes
    assert (empty.branches(), list(plain.iterdir())) == ([], [])


def test_a_models_file_is_found_from_any_folder(tree, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.GGUF").touch()
    typed = ["./own.GGUF", "own.GGUF", "lm_studio/author/model.gguf"]
    stored = [tree.plant(f"n{n}", terms={"model": each}) for n, each in enumerate(typed)]
    assert [each.assignment.model for each in stored] == [*[str(tmp_path / typed[1])] * 2, typed[2]]


def test_with_no_git_nothing_starts(start, traces, tmp_path):
    before = traces()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        with pytest.raises(UserError, match="need git"):
            start()
    assert traces() == before


@pytest.mark.skipif(sys.platform == "win32", reason="the program is a shell script")
def test_a_backend_that_is_missing_or_signed_out_leaves_nothing(
    start, traces, tmp_path, monkeypatch
):
    (programs := tmp_path / "bin").mkdir()
    monkeypatch.setattr(
        "stargrove.agents.backends.programs.backend.find_command",
        lambda name, _path: find_command(name, str(programs)),
    )
    before = traces()
    with pytest.raises(UserError, match="Codex is not installed; install it with"):
        start(backend=" Codex ")
    (programs / "codex").write_text("#!/bin/sh\necho 'Not logged in' >&2\nexit 1\n")
    (programs / "codex").chmod(0o755)
    with pytest.raises(UserError, match="codex login"):
        start(backend="codex")
    assert traces() == before


def test_with_no_runner_to_be_had_the_node_is_paused(scripted, start):
    def fail():
        raise UserError("No runner.")

    scripted.agents._ensure_runner = fail
    with pytest.raises(UserError, match="No runner"):
        start()
    assert scripted.agents.get("fix").state == "paused"


def test_of_two_starts_under_one_name_one_wins(start, traces):
    assert outcomes([start, start]).count("started") == 1
    branches, worktrees, folders, nodes, *_ = traces()
    assert (branches, len(worktrees), len(folders), nodes) == (["main", "stargrove/fix"], 1, 1, 1)


def test_a_child_starts_from_its_parents_work_within_the_scope(scripted, start, user):
    root = start(scope=("src",))
    Checkout(root.worktree).write({"src/new.py": "new\n", "README.md": "Strayed\n"})
    said = NodeTools(scripted.agents._space, root.id).spawn_child("测试", "Test it", cost=1)
    assert said.startswith("Started 测试, which may spend $1.00. Your changes outside your scope")
    child = Checkout(scripted.agents.get("fix.测试").worktree)
    assert (child.read("src/new.py"), child.read("README.md")) == ("new\n", "# Sums\n")


def test_a_signal_that_comes_during_a_spawn_takes_the_worktree_away_again(
    scripted, start, traces, monkeypatch
):
    tools, create = NodeTools(scripted.agents._space, start().id), Worktree.create
    before = traces()
    monkeypatch.setattr(
        Worktree, "create", lambda self: (create(self), scripted.agents.signal("fix", "kill"))
    )
    with pytest.raises(UserError, match="nothing can start under it"):
        tools.spawn_child("late", "Too late")
    assert traces() == before


def test_spawns_at_once_never_share_a_dollar(scripted, start, traces):
    root = start(caps=Caps(cost=10, children=8, reserve=0))
    tools = NodeTools(scripted.agents._space, root.id)
    calls = [lambda n=n: tools.spawn_child(f"n{n}", "A part", cost=3) for n in range(8)]
    said = outcomes(calls)
    assert said.count("started") == 3
    assert set(said) == {
        "started",
        "That takes $3.00 from the agent fix, which can spare only $1.00.",
    }
    branches, worktrees, folders, nodes, *_ = traces()
    assert (len(branches), len(worktrees), len(folders), nodes) == (5, 4, 4, 4)


SPAWNER = """
import sys
from stargrove import Grove, UserError
from tests.rigs.node_tree import NodeTree

with Grove(sys.argv[1]) as grove:
    tree = NodeTree(grove)
    print("ready", flush=True)
    input()
    for number in range(12):
        try:
            tree.spawn(f"root.{sys.argv[2]}{number}", cost=0.5)
        except UserError as error:
            assert "can spare only" in str(error), error
"""


def test_nor_do_spawns_from_several_processes(scripted, tree, request):
    tree.plant(cost=10, children=100, descendants=100, reserve=0)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": request.config.rootpath}
    spawners = [
        subprocess.Popen([sys.executable, "-c", SPAWNER, scripted.data_dir, name], **pipes)
        for name in "abc"
    ]
    for spawner in spawners:
        spawner.stdout.readline()
    assert outcomes([lambda each=each: each.communicate(b"\n") for each in spawners])
    assert [spawner.returncode for spawner in spawners] == [0, 0, 0]
    assert (len(tree.agents.list()), tree["root"].budget.set_aside) == (21, 10)
