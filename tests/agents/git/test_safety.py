"""Nothing that an agent writes in its worktree is run by our git, or leads it elsewhere."""

import shutil
import sys

import pytest

from stargrove import UserError
from stargrove.agents.git import pushing
from stargrove.agents.git.diffs import file_diffs
from tests.rigs.loopback import Loopback
from tests.rigs.repository import Checkout, make_repository

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the scripts are for sh")

HOOKS = "pre-commit post-commit post-merge post-checkout pre-push reference-transaction"


@pytest.fixture
def alarm(tmp_path):
    return tmp_path / "ran"


def plant(folder, name, alarm):
    folder.write({name: f"#!/bin/sh\necho $0 >> '{alarm}'\nexit 1\n"})
    (folder.path / name).chmod(0o755)


@pytest.mark.parametrize(
    "settings",
    [
        {"core.hooksPath": "hooks"},
        {"hook.own.command": "./tool", "hook.own.event": "reference-transaction"},
        {"core.fsmonitor": "./tool"},
        {"filter.own.clean": "./tool", "filter.own.smudge": "./tool", "filter.own.required": "1"},
        {"filter.own.process": "./git-lfs filter-process"},
        {"merge.own.driver": "./tool"},
        {"diff.own.textconv": "./tool", "diff.own.command": "./tool", "diff.external": "./tool"},
        {"commit.gpgSign": "true", "push.gpgSign": "true", "gpg.program": "./tool"},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_no_script_in_the_worktree_is_run(user, start, tmp_path, alarm, settings):
    user.add_remote(tmp_path / "remote")
    user.commit({"README.md": "1\n2\n3\n4\n5\n"})
    user.git("switch", "-c", "later")
    user.commit({"README.md": "one\n2\n3\n4\n5\n"})
    user.git("switch", "main")
    for key, value in settings.items():
        user.git("config", key, value)
    worktree, agent = start()
    for name in ("tool", "git-lfs", *(f"hooks/{hook}" for hook in HOOKS.split())):
        plant(agent, name, alarm)
    attributes = "* filter=own merge=own diff=own\n"
    agent.write({".gitattributes": attributes, "README.md": "1\n2\n3\n4\nfive\n"})
    assert worktree.enforce_scope(()) == worktree.bring_in("later") == []
    with worktree.checking():
        agent.write({"README.md": "litter"})
    assert worktree.merge((), "Merge")
    assert file_diffs(worktree.repository.git, "main^", "main")[0]
    pushing.push(worktree.repository, worktree.branch)
    worktree.remove()
    assert user.read("README.md") == "one\n2\n3\n4\nfive\n"
    assert not alarm.exists(), alarm.read_text()


@pytest.mark.parametrize("where", ["--local", "--worktree"])
def test_a_filter_that_is_added_during_the_run_is_not_run(user, start, alarm, where):
    user.git("config", "extensions.worktreeConfig", "true")
    parent, agent = start()
    child, childs_files = start("part", parent)
    assert parent.enforce_scope(()) == child.enforce_scope(()) == []
    plant(agent, "tool", alarm)
    for key in ("filter.own.clean", "filter.own.smudge"):
        agent.git("config", where, key, "./tool")
    agent.write({".gitattributes": "* filter=own\n"})
    assert parent.commit("Work").id
    childs_files.write({"README.md": "child\n"})
    assert child.merge((), "Merge")
    assert not alarm.exists()


def test_a_git_program_in_the_worktree_is_not_found_through_a_relative_path(
    start, alarm, monkeypatch
):
    monkeypatch.setenv("PATH", ".", prepend=":")
    worktree, agent = start()
    plant(agent, "git", alarm)
    assert worktree.commit("Work").id
    assert not alarm.exists()


@pytest.mark.parametrize("how", ["rewritten", "deleted", "linked", "replaced"])
def test_a_changed_dot_git_leads_to_no_other_repository(user, start, tmp_path, how):
    other = make_repository(tmp_path / "other")
    before = other.state(), user.state()
    worktree, agent = start()
    link = agent.path / ".git"
    link.unlink()
    if how == "rewritten":
        link.write_text(f"gitdir: {other.path / '.git'}\n")
    elif how == "linked":
        link.symlink_to(other.path / ".git")
    elif how == "replaced":
        agent.git("init")
    agent.write({"a": "1"})
    assert worktree.commit("Work").id == user.tip(worktree.branch) == agent.tip()
    assert (other.state(), user.state()) == before


def test_a_worktree_swapped_for_a_link_is_made_again(user, start, tmp_path):
    other = make_repository(tmp_path / "other", {"theirs": "1"})
    before = other.state()
    worktree, agent = start()
    shutil.rmtree(agent.path)
    agent.path.symlink_to(other.path)
    assert worktree.enforce_scope(["src"]) == []
    worktree.remove()
    assert other.state() == before


def test_a_repository_inside_the_worktree_is_not_entered(user, start, alarm):
    worktree, agent = start()
    inner = make_repository(agent.path / "inner")
    agent.git("add", "inner")
    agent.git("commit", "-m", "Embed")
    make_repository(agent.path / "loose")
    plant(inner, "tool", alarm)
    inner.git("config", "filter.own.clean", "./tool")
    inner.write({".gitattributes": "* filter=own\n", "README.md": "# Same\n"})
    agent.write({"a": "1"})
    user.commit({"later": "1"})
    assert worktree.enforce_scope(()) == worktree.bring_in() == []
    assert Checkout(agent.path).files() == ["README.md", "a", "inner", "later", "src/sums.py"]
    assert not alarm.exists()


class WantsSignIn(Loopback):
    def respond(self, request):
        request.send_json({}, 401, {"WWW-Authenticate": 'Basic realm="git"'})


def test_a_push_that_needs_a_password_says_so_and_asks_nobody(user, start, alarm):
    with WantsSignIn() as server:
        user.git("remote", "add", "origin", f"{server.url}/acme/api.git")
        plant(user, "ask", alarm)
        user.git("config", "core.askPass", user.path / "ask")
        worktree, _ = start()
        with pytest.raises(UserError, match="not signed in to origin"):
            pushing.push(worktree.repository, worktree.branch)
    assert not alarm.exists()


def test_a_credential_helper_that_waits_is_stopped(user, start, monkeypatch):
    monkeypatch.setattr(pushing, "PUSH_SECONDS", 0.5)
    with WantsSignIn() as server:
        user.git("remote", "add", "origin", f"{server.url}/acme/api.git")
        user.git("config", "credential.helper", "!sleep 600 #")
        worktree, _ = start()
        with pytest.raises(UserError, match="did not finish"):
            pushing.push(worktree.repository, worktree.branch)
