import os

import pytest

from stargrove.agents.git.repository import branch_name
from stargrove.agents.git.worktree import Worktree
from tests.rigs.repository import Checkout, make_repository


@pytest.fixture(autouse=True)
def _no_git_settings(monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture
def user(tmp_path):
    return make_repository(tmp_path / "我的 project")


@pytest.fixture
def start(user, tmp_path):
    """Gives a new worktree, and its folder as the agent sees it."""

    def start(name="fix", parent=None, base="main"):
        branch = branch_name(name, parent and parent.branch)
        folder = tmp_path / "数据 data" / f"w{name.encode().hex()}"
        worktree = Worktree(user.path, folder, branch, parent.branch if parent else base)
        worktree.create()
        return worktree, Checkout(folder)

    return start
