import sys

import pytest

from stargrove.agents.git import merging
from stargrove.agents.git.merging import MergeConflict, MergeRefused
from stargrove.agents.git.worktree import Committed
from tests.rigs.repository import Checkout


def test_a_merge_into_a_dirty_checkout_that_has_moved_on_loses_nothing(user, start):
    worktree, agent = start()
    agent.write({"src/sums.py": "fixed\n"})
    moved_on = user.commit({"later.txt": "later\n"})
    user.write({"staged.txt": "staged\n"})
    user.git("add", "staged.txt")
    user.write({"README.md": "edited\n", "loose.txt": "loose\n"})
    dirty = user.status()
    assert worktree.merge(["src"], "Merge") == user.tip()
    assert (user.tip("HEAD^1"), user.tip("HEAD^2")) == (moved_on, agent.tip())
    assert (user.read("src/sums.py"), user.status()) == ("fixed\n", dirty)
    assert worktree.merge(["src"], "Again") is None


@pytest.mark.parametrize("path", ["README.md", "new.txt", "secret.env", "folder", "deep/inner"])
def test_the_users_uncommitted_files_are_never_overwritten(user, start, path):
    worktree, agent = start()
    agent.write(dict.fromkeys(["README.md", "new.txt", "secret.env", "folder/a", "deep"], "its"))
    user.write({".gitignore": "secret.env\nfolder\ndeep\n", path: "mine"})
    user.git("config", "merge.autoStash", "true")
    before = user.state()
    with pytest.raises(MergeRefused, match=f"uncommitted changes .*: {path}"):
        worktree.merge((), "Merge")
    assert user.state() == before


def test_a_branch_is_merged_into_wherever_it_is_or_is_not_checked_out(user, start, tmp_path):
    user.git("branch", "release")
    before = user.state()
    worktree, agent = start(base="release")
    agent.write({"a": "1"})
    worktree.merge((), "Merge")
    user.git("worktree", "add", tmp_path / "release", "release")
    agent.write({"b": "2"})
    worktree.merge((), "Merge")
    release = Checkout(tmp_path / "release")
    assert (release.read("a"), release.read("b"), release.status()) == ("1", "2", [])
    assert user.state() == before


@pytest.mark.parametrize("checked_out", [True, False])
def test_a_commit_that_lands_during_the_merge_is_kept(user, start, monkeypatch, checked_out):
    worktree, agent = start()
    agent.commit({"a": "1"})
    real, racing = merging.commit_tree, []

    def commit_first(*arguments):
        if not racing:
            racing.append(user.commit({"b": "2"}))
            if not checked_out:
                user.git("switch", "-c", "other")
        return real(*arguments)

    monkeypatch.setattr(merging, "commit_tree", commit_first)
    worktree.merge((), "Merge")
    assert [user.tip("main^1")] == racing
    assert {"a", "b"} < set(user.files("main"))
    assert ((user.path / "a").exists(), user.status()) == (checked_out, [])


@pytest.mark.parametrize("operation", ["merge", "rebase"])
def test_nothing_is_merged_while_the_user_is_in_a_merge_or_rebase(user, start, operation):
    worktree, agent = start()
    agent.write({"a": "1"})
    user.git("switch", "-c", "side")
    user.commit({"README.md": "side\n"})
    user.git("switch", "main")
    tip = user.commit({"README.md": "main\n"})
    user.git(operation, "side", check=False)
    with pytest.raises(MergeRefused, match="under way"):
        worktree.merge((), "Merge")
    assert user.tip("main") == tip


def test_a_conflict_touches_nothing_and_the_agent_settles_it_in_its_worktree(user, start):
    worktree, agent = start()
    agent.write({"src/sums.py": "ours\n"})
    user.commit({"src/sums.py": "theirs\n", "README.md": "Sums\n=======\n"})
    before = user.state()
    with pytest.raises(MergeConflict, match=r"src/sums\.py"):
        worktree.merge(["src"], "Merge")
    assert worktree.bring_in() == ["src/sums.py"]
    assert worktree.enforce_scope(["src"]) == []
    tip, unsettled = agent.tip(), Committed(None, ("src/sums.py",))
    agent.git("add", "-A")
    assert (worktree.commit("Marked"), worktree.bring_in()) == (unsettled, ["src/sums.py"])
    agent.write({"src/sums.py": "ours\n=======\ntheirs\n"})
    assert worktree.commit("Half settled") == unsettled
    assert (agent.tip(), user.state()) == (tip, before)
    agent.write({"src/sums.py": "both\n"})
    assert worktree.commit("Settled").id
    assert (agent.tip("HEAD^2"), agent.status()) == (user.tip(), [])
    worktree.merge(["src"], "Merge")
    assert user.read("src/sums.py") == "both\n"


def test_markers_that_an_agent_committed_itself_are_taken_back(user, start):
    worktree, agent = start()
    agent.write({"README.md": "ours\n"})
    tip = user.commit({"README.md": "theirs\n"})
    worktree.bring_in()
    agent.commit({})
    with pytest.raises(MergeConflict, match="README"):
        worktree.merge((), "Merge")
    assert worktree.bring_in() == ["README.md"]
    assert user.tip() == tip
    agent.write({"README.md": "both\n"})
    worktree.merge((), "Merge")
    assert ">>>>>>>" not in user.git("log", "-p", "--cc")


def test_a_document_about_conflicts_is_no_conflict(user, start):
    worktree, agent = start()
    agent.write({"git.md": "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"})
    assert worktree.merge((), "Merge")


def test_a_deletion_against_an_edit_is_settled_by_what_the_agent_leaves(user, start):
    worktree, agent = start()
    agent.write({"README.md": "edited\n"})
    user.commit({"README.md": None})
    assert worktree.bring_in() == ["README.md"]
    agent.write({"README.md": None})
    assert worktree.commit("Let it go").id
    assert agent.files() == ["src/sums.py"]


@pytest.mark.parametrize("settler", ["child", "parent"])
def test_a_conflict_between_a_child_and_its_parent(user, start, settler):
    parent, parents_files = start()
    child, childs_files = start("part", parent)
    parents_files.commit({"README.md": "parent\n"})
    childs_files.write({"README.md": "child\n", "extra": "1"})
    with pytest.raises(MergeConflict):
        child.merge((), "Merge")
    assert parents_files.status() == []
    if settler == "child":
        assert child.bring_in() == ["README.md"]
        childs_files.write({"README.md": "both\n"})
        child.merge((), "Merge")
    else:
        assert parent.bring_in(child.branch) == ["README.md"]
        parents_files.write({"README.md": "both\n"})
    parent.merge((), "Merge")
    assert (user.read("README.md"), user.read("extra")) == ("both\n", "1")


def _link(agent):
    (agent.path / "src/link").symlink_to("../README.md")


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, and names that differ by case")
@pytest.mark.parametrize(
    ("change", "stray"),
    [
        (lambda agent: agent.git("mv", "README.md", "src/README.md"), "README.md"),
        (lambda agent: agent.git("mv", "src/sums.py", "sums.py"), "sums.py"),
        (lambda agent: agent.write({"README.md": None}), "README.md"),
        (lambda agent: (agent.path / "README.md").chmod(0o755), "README.md"),
        (lambda agent: agent.write({"SRC/a": "1"}), "SRC/a"),
        (_link, "src/link"),
    ],
)
def test_the_scope_is_checked_again_at_the_merge(user, start, change, stray):
    worktree, agent = start()
    change(agent)
    before = user.state()
    with pytest.raises(MergeRefused, match="scope") as refused:
        worktree.merge(["src"], "Merge")
    assert (refused.value.values["paths"], user.state()) == (stray, before)


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that differ by case")
def test_a_new_name_may_not_differ_by_case_alone_but_an_old_one_may(user, start):
    user.commit({"readme.md": "twin\n"})
    worktree, agent = start()
    agent.write({"readme.md": "edited\n", "src/SUMS.py": "1"})
    with pytest.raises(MergeRefused, match=r"letter case.*: src/SUMS\.py$"):
        worktree.merge((), "Merge")
    agent.write({"src/sums.py": None})
    assert worktree.merge((), "Merge")


def test_an_agent_that_gives_up_a_merge_gets_it_again(user, start):
    worktree, agent = start()
    agent.write({"README.md": "ours\n"})
    user.commit({"README.md": "theirs\n"})
    worktree.bring_in()
    agent.git("merge", "--abort")
    assert (worktree.unresolved(), worktree.commit("Nothing")) == ([], Committed(None))
    assert worktree.bring_in() == ["README.md"]


def test_a_cherry_pick_that_an_agent_left_half_done_blocks_nothing(user, start):
    worktree, agent = start()
    user.git("switch", "-c", "side")
    picked = user.commit({"README.md": "side\n"})
    user.git("switch", "main")
    user.commit({"later": "1"})
    agent.commit({"README.md": "ours\n"})
    agent.git("cherry-pick", picked, check=False)
    assert worktree.commit("Marked").unresolved == ("README.md",)
    agent.write({"README.md": "both\n"})
    assert worktree.bring_in() == []
    assert agent.read("later") == "1"


def test_with_autocrlf_the_checkout_has_crlf_and_the_history_does_not(user, start):
    user.git("config", "core.autocrlf", "true")
    user.git("config", "core.safecrlf", "true")
    worktree, agent = start()
    assert agent.read("README.md") == "# Sums\r\n"
    agent.write({"README.md": "# Sums\n"})
    assert (worktree.enforce_scope(["src"]), worktree.commit("Same")) == ([], Committed(None))
    agent.write({"src/crlf": "a\r\n", "src/lf": "a\n"})
    worktree.merge(["src"], "Merge")
    assert user.tip("HEAD:src/crlf") == user.tip("HEAD:src/lf")
    assert (user.read("src/lf"), user.status()) == ("a\r\n", [])
