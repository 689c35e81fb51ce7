import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from stargrove import UserError
from stargrove.agents.git.worktree import Committed, Worktree
from tests.rigs.repository import FILES, Checkout

links = pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")


def test_a_node_works_without_touching_a_dirty_checkout(user, start):
    user.write({"README.md": "staged\n"})
    user.git("add", "README.md")
    user.write({"README.md": "edited\n", "notes.txt": "mine\n"})
    before = user.state()
    worktree, agent = start("修复")
    assert agent.read("README.md") == FILES["README.md"]
    agent.write({"src/新 file.py": "x\n", "README.md": None, "-rf": "dash\n"})
    assert worktree.changed_paths() == ["-rf", "README.md", "src/新 file.py"]
    assert worktree.commit("Work").id == user.tip("stargrove/修复")
    assert (agent.status(), worktree.commit("Nothing")) == ([], Committed(None))
    assert agent.files() == ["-rf", "src/sums.py", "src/新 file.py"]
    worktree.remove()
    assert (user.state(), user.branches(), user.worktrees()) == (before, ["main"], [])
    assert list(worktree.folder.parent.iterdir()) == []


@pytest.mark.parametrize(
    "taken", ["stargrove/fix", "stargrove/FIX", "stargrove", "stargrove/fix/a"]
)
def test_a_branch_in_use_is_refused_and_kept(user, start, taken):
    user.git("branch", taken)
    with pytest.raises(UserError, match=f"branch {taken} exists"):
        start("fix")
    assert (user.branches(), user.worktrees()) == (["main", taken], [])


def test_a_failed_start_leaves_no_branch_and_no_folder(user, start, tmp_path):
    blob = user.tip("HEAD:README.md")
    stored = user.path / ".git" / "objects" / blob[:2] / blob[2:]
    stored.chmod(0o600)
    stored.unlink()
    with pytest.raises(UserError, match="Git reported"):
        start()
    assert (user.branches(), user.worktrees()) == (["main"], [])
    assert list((tmp_path / "数据 data").iterdir()) == []


def test_a_commit_has_the_users_name_or_ours_and_its_message_is_text(user, start):
    worktree, agent = start()
    agent.write({"a": "1"})
    message = "--amend $(touch x) `y` 修复\n\n# kept"
    worktree.commit(message + "\0")
    assert agent.git("log", "-1", "--format=%an|%B") == f"Stargrove|{message}"
    user.git("config", "user.name", "Owner")
    worktree, agent = start("named")
    agent.write({"a": "1"})
    worktree.commit("")
    assert agent.git("log", "-1", "--format=%an|%s") == "Owner|stargrove/named"


def test_a_file_can_become_a_folder_and_back(start):
    worktree, agent = start()
    shutil.rmtree(agent.path / "src")
    agent.write({"README.md": None, "README.md/a": "1", "src": "now a file"})
    worktree.commit("Swap")
    assert (agent.files(), agent.status()) == (["README.md/a", "src"], [])


def test_changes_outside_the_scope_are_undone_and_the_rest_kept(user, start):
    user.commit({"docs/guide.md": "guide\n", "LICENSE": "free\n"})
    worktree, agent = start()
    agent.git("mv", "docs/guide.md", "src/guide.md")
    agent.write({"README.md": "no\n", "LICENSE": None, "new/deep/a": "no", "src/sums.py": "yes\n"})
    undone = ["LICENSE", "README.md", "docs/guide.md", "new/deep/a"]
    assert worktree.enforce_scope(["src"]) == undone
    assert worktree.changed_paths() == ["src/guide.md", "src/sums.py"]
    assert (agent.read("docs/guide.md"), agent.read("LICENSE")) == ("guide\n", "free\n")
    assert not (agent.path / "new").exists()
    assert worktree.enforce_scope(["src"]) == []


@links
def test_undoing_never_writes_through_a_link(user, start, tmp_path):
    user.commit({"docs/guide.md": "guide\n"})
    worktree, agent = start()
    elsewhere = Checkout(tmp_path / "elsewhere")
    elsewhere.write({"guide.md": "not ours\n"})
    shutil.rmtree(agent.path / "docs")
    (agent.path / "docs").symlink_to(elsewhere.path)
    (agent.path / "src/out").symlink_to("../README.md")
    (agent.path / "src/in").symlink_to("sums.py")
    assert worktree.enforce_scope(["src"]) == ["docs", "docs/guide.md", "src/out"]
    assert (elsewhere.read("guide.md"), agent.read("docs/guide.md")) == ("not ours\n", "guide\n")
    assert worktree.changed_paths() == ["src/in"]


@links
def test_a_folder_swapped_for_a_link_to_itself_is_put_back(start):
    worktree, agent = start()
    shutil.rmtree(agent.path / "src")
    (agent.path / "src").symlink_to("src")
    assert worktree.enforce_scope(["docs"]) == ["src", "src/sums.py"]
    assert agent.status() == []


def test_what_a_stray_ignore_file_hid_is_undone_with_it(start):
    worktree, agent = start()
    agent.write({".gitignore": "build\n", "build/out": "x"})
    assert worktree.enforce_scope(["src"]) == [".gitignore", "build/out"]
    assert agent.status() == []


def test_a_stray_that_we_committed_between_two_steps_is_still_undone(start):
    worktree, agent = start()
    assert worktree.enforce_scope(["src"]) == []
    agent.write({"README.md": "no"})
    worktree.commit("Work")
    assert worktree.enforce_scope(["src"]) == ["README.md"]


def test_an_agents_own_commit_is_kept_but_held_to_the_scope(start):
    worktree, agent = start()
    assert worktree.enforce_scope(["src"]) == []
    own = agent.commit({"src/a": "yes", "README.md": "no"})
    assert worktree.enforce_scope(["src"]) == ["README.md"]
    assert worktree.enforce_scope(["src"]) == []
    worktree.commit("Work")
    assert (agent.tip("HEAD^"), worktree.changed_paths()) == (own, ["src/a"])


@pytest.mark.parametrize(
    "leaving", [("switch", "-c", "mine"), ("switch", "--detach"), ("branch", "-m", "renamed")]
)
def test_an_agent_that_leaves_its_branch_is_put_back_with_its_work(user, start, leaving):
    worktree, agent = start()
    agent.git(*leaving)
    agent.commit({"src/a": "committed"})
    agent.write({"src/b": "loose"})
    worktree.commit("Work")
    assert agent.git("branch", "--show-current") == "stargrove/fix"
    assert {"src/a", "src/b"} < set(user.files("stargrove/fix"))


def test_what_a_check_writes_is_undone_and_caches_are_never_committed(start):
    worktree, agent = start()
    agent.write({"src/sums.py": "work\n", "src/new.py": "new\n", "src/__pycache__/a.pyc": "x"})
    with worktree.checking():
        agent.write({"build/out.o": "x", "src/sums.py": "formatted\n", "src/new.py": None})
    worktree.commit("Work")
    assert agent.files() == ["README.md", "src/new.py", "src/sums.py"]
    assert agent.show("HEAD", "src/sums.py") == "work\n"
    assert not (agent.path / "build").exists()


def test_locks_left_by_a_crash_are_cleared_but_not_the_users(user, start):
    worktree, agent = start()
    git_dir = user.path / ".git"
    own = git_dir / "worktrees" / agent.path.name / "index.lock"
    for lock in (own, git_dir / "refs/heads/stargrove/fix.lock", git_dir / "index.lock"):
        lock.touch()
        os.utime(lock, (0, 0))
    agent.write({"a": "1"})
    assert worktree.commit("Work").id
    with pytest.raises(UserError, match=r"index\.lock"):
        worktree.merge((), "Merge")
    assert (git_dir / "index.lock").exists()
    assert "a" not in user.files()


def test_a_deleted_worktree_comes_back_from_its_branch(user, start):
    worktree, agent = start()
    agent.write({"a": "kept"})
    worktree.commit("Work")
    shutil.rmtree(agent.path)
    assert worktree.bring_in() == []
    assert (agent.read("a"), agent.status(), user.worktrees()) == ("kept", [], [agent.path])


@pytest.mark.parametrize("pruned", [False, True])
def test_a_moved_worktree_keeps_its_loose_work(user, start, tmp_path, pruned):
    old, agent = start()
    agent.write({"a": "loose"})
    folder = old.folder.parent.rename(tmp_path / "moved") / old.folder.name
    if pruned:
        user.git("worktree", "prune")
    assert Worktree(user.path, folder, old.branch, "main").changed_paths() == ["a"]
    assert (Checkout(folder).status(), user.worktrees()) == (["?? a"], [folder])


def test_a_moved_repository_is_named_and_the_worktree_can_still_go(user, start, tmp_path):
    worktree, agent = start()
    agent.write({"a": "1"})
    user.path.rename(tmp_path / "away")
    with pytest.raises(UserError, match="no longer at"):
        worktree.commit("Work")
    (tmp_path / "away").rename(user.path)
    assert worktree.commit("Work").id
    user.path.rename(tmp_path / "away")
    worktree.remove()
    assert not agent.path.exists()


def test_removal_spares_the_users_worktrees_and_a_branch_that_they_are_on(user, start, tmp_path):
    worktree, _ = start()
    user.git("worktree", "add", "-b", "usb", tmp_path / "unplugged")
    shutil.rmtree(tmp_path / "unplugged")
    user.git("switch", "--ignore-other-worktrees", worktree.branch)
    with pytest.raises(UserError, match="Switch away"):
        worktree.remove()
    user.git("switch", "main")
    worktree.remove()
    worktree.remove()
    assert (user.branches(), user.worktrees()) == (["main", "usb"], [tmp_path / "unplugged"])


def test_a_step_calls_git_once(start, monkeypatch):
    worktree, agent = start()
    worktree.enforce_scope(["src"])
    agent.write({"src/a": "1"})
    worktree.commit("Work")
    agent.write({"src/a": "2"})
    calls, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda c, **o: calls.append(c[1]) or popen(c, **o))
    worktree.enforce_scope(["src"])
    assert calls == ["status"]


def test_many_nodes_start_commit_merge_and_go_at_once(user, start):
    def work(number):
        worktree, agent = start(f"n{number}")
        agent.write({f"src/{number}.txt": "done"})
        assert worktree.enforce_scope(["src"]) == worktree.bring_in() == []
        worktree.merge(["src"], "Merge")
        worktree.remove()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    assert len(user.files()) == len(FILES) + 6
    assert (user.status(), user.branches(), user.worktrees()) == ([], ["main"], [])
