import sys

import pytest

from stargrove import UserError
from stargrove.agents.git.repository import Repository, branch_name
from stargrove.agents.git.scope import link_leaves, outside, tidy_scope
from tests.rigs.repository import make_repository

posix = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, git is also found off PATH")


@posix
def test_a_missing_git_is_named(user, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match=r"Agents need git\. Install"):
        Repository.find(user.path)


@posix
def test_an_old_git_is_refused_with_both_versions(user, tmp_path, monkeypatch):
    (tmp_path / "git").write_text("#!/bin/sh\necho git version 2.34.1\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match=r"2\.38 or later, and this is 2\.34"):
        Repository.find(user.path)


def test_folders_that_are_no_checkout(user, tmp_path):
    with pytest.raises(UserError, match="no folder"):
        Repository.find(tmp_path / "absent")
    for folder in (tmp_path, user.add_remote(tmp_path / "bare").path, user.path / ".git"):
        with pytest.raises(UserError, match="not in a git repository"):
            Repository.find(folder)


def test_a_subfolder_and_a_linked_worktree_lead_to_their_repository(user, tmp_path):
    found = Repository.find(user.path / "src")
    assert (found.root, found.base()) == (user.path, "main")
    user.git("worktree", "add", "-b", "side", tmp_path / "side")
    linked = Repository.find(tmp_path / "side")
    assert (linked.subject, linked.base()) == ("repo:我的 project", "side")
    assert {folder for folder, _ in linked.checkouts()} == {user.path, tmp_path / "side"}


def test_git_variables_of_the_caller_do_not_redirect_us(user, tmp_path, monkeypatch):
    other = make_repository(tmp_path / "other")
    monkeypatch.setenv("GIT_DIR", str(other.path / ".git"))
    assert Repository.find(user.path).common_dir == user.path / ".git"


def test_there_must_be_a_branch_with_a_commit(user, tmp_path):
    with pytest.raises(UserError, match="no commit yet"):
        Repository.find(make_repository(tmp_path / "new", None).path).base()
    user.git("checkout", "--detach")
    found = Repository.find(user.path)
    with pytest.raises(UserError, match="not on a branch"):
        found.base()
    with pytest.raises(UserError, match="has no branch --all"):
        found.base("--all")
    assert found.base("main") == "main"


@pytest.mark.parametrize(
    ("url", "subject"),
    [
        ("https://me:token@example.com/acme/api.git", "repo:acme/api"),
        ("git@example.com:acme/api.git", "repo:acme/api"),
        ("ssh://git@example.com:2222/group/acme/api/", "repo:acme/api"),
        ("/srv/git/api.git", "repo:我的 project"),
        ("file:///srv/git/api.git", "repo:我的 project"),
        ("C:\\git\\api", "repo:我的 project"),
    ],
)
def test_the_subject_follows_the_origin(user, url, subject):
    user.git("remote", "add", "origin", url)
    assert Repository.find(user.path).subject == subject


@pytest.mark.parametrize("name", ["", "-f", "a b", "a.b", "a/b", "..", "a\n", "NUL", "x" * 41, "@"])
def test_a_name_that_cannot_be_a_branch_is_refused(name):
    with pytest.raises(UserError):
        branch_name(name)


def test_a_child_is_named_after_its_parent_unless_git_reserves_that():
    assert branch_name("修复", "stargrove/fix") == "stargrove/fix.修复"
    with pytest.raises(UserError, match="another name"):
        branch_name("lock", "stargrove/fix")


def test_a_scope_is_taken_as_people_type_it():
    assert tidy_scope([" ./src/ ", "src\\app", "docs/**", "src", ""]) == ("src", "src/app", "docs")
    assert tidy_scope(["src", "."]) == tidy_scope(["**"]) == ()
    for typed in ("../x", "/etc", "C:\\x", "src/*.py"):
        with pytest.raises(UserError, match="inside the repository"):
            tidy_scope([typed])


def test_a_scope_holds_whole_names_in_their_own_case():
    paths = ["src/a", "src2/a", "SRC/a", "README.md", "README.md.old", "cafe\u0301/a"]
    assert outside(paths, ["src", "README.md", "café"]) == ["README.md.old", "SRC/a", "src2/a"]


@pytest.mark.parametrize(
    ("destination", "leaves"),
    [("b", False), ("../src/b", False), ("../docs", True), ("/etc", True), ("b/../../x", True)],
)
def test_a_link_counts_by_where_it_leads(destination, leaves):
    assert link_leaves("src/link", destination, ["src"]) == leaves
