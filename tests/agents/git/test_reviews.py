"""`grove.reviews`, on nodes that the real loop has run."""

import shutil
import sys
import threading

import pytest

from stargrove import Caps, UserError
from tests.rigs.repository import Checkout, make_repository
from tests.rigs.workshop import Workshop, until

FIXED = "def add(a, b):\n    return a + b\n"
CHECK = f'"{sys.executable}" -S -c "from src.sums import add; print(add(2, 3)); assert add(1, 1)"'


@pytest.fixture
def shop(grove, tmp_path):
    return Workshop(grove, tmp_path / "我的 project")


@pytest.fixture
def user(shop):
    return shop.checkout


@pytest.fixture
def node(shop):
    return shop.finish("Mend add", "修复", act=writes("src/sums.py", FIXED))


def writes(path, text="text\n"):
    return lambda hands: hands.write(path, text)


def spawns(name, *, then=lambda hands: None):
    def act(hands):
        hands.call("spawn_child", name=name, goal="A part")
        then(hands)

    return act


def is_tidy(user, node):
    return (user.branches(), user.worktrees(), list(node.worktree.parent.iterdir())) == (
        ["main"],
        [],
        [],
    )


def test_a_review_changes_nothing_and_a_merge_leaves_only_the_work(grove, shop, user, tmp_path):
    remote = user.add_remote(tmp_path / "remote")
    user.write({"README.md": "mine\n"})
    before = user.state()
    node = shop.finish("Mend add", "修复", act=writes("src/sums.py", FIXED), check=CHECK)
    review = grove.reviews.get("修复")
    [file] = review.files
    assert (file.path, file.patch.split("\n")[-2]) == ("src/sums.py", "+    return a + b")
    assert (review.check.passed, review.check.output, review.check.outdated) == (True, "5\n", False)
    assert (review.target, review.remote, review.can_merge) == ("main", "origin", True)
    assert user.state() == before

    assert grove.reviews.merge(node.id, review.revision) == user.tip()
    assert (user.read("src/sums.py"), user.status()) == (FIXED, [" M README.md"])
    assert (remote.branches(), remote.tip()) == (["main"], before[0])
    assert is_tidy(user, node)
    assert grove.agents.get(node.id).outcome == "merged"
    for act in (grove.reviews.get, grove.reviews.merge, grove.reviews.push):
        with pytest.raises(UserError, match="no worktree any more"):
            act(node.id)


def test_a_conflict_is_reported_and_running_again_settles_it(grove, shop, user, node):
    user.commit({"src/sums.py": "theirs\n", "later": "1"})
    before = user.state()
    review = grove.reviews.get(node.id)
    assert review.conflicts == tuple(each.path for each in review.files) == ("src/sums.py",)
    with pytest.raises(UserError, match="conflict with main") as refused:
        grove.reviews.merge(node.id)
    assert (str(review.refusal), user.state()) == (str(refused.value), before)
    grove.agents.run_again(node.id)
    shop.work()
    grove.reviews.merge(node.id)
    assert (user.read("src/sums.py"), user.read("later")) == (FIXED, "1")


def test_what_keeps_a_merge_back_is_named(grove, shop, user):
    node = shop.finish("Mend add", "fix", act=writes("src/sums.py", FIXED), scope=("src",))
    user.write({"src/sums.py": "mine\n"})
    review = grove.reviews.get(node.id)
    assert (review.in_the_way, review.can_merge) == (("src/sums.py",), False)
    user.git("restore", ".")
    Checkout(node.worktree).write({"README.md": "by hand\n"})
    assert grove.reviews.get(node.id).out_of_scope == ("README.md",)
    with pytest.raises(UserError, match="work has changed"):
        grove.reviews.merge(node.id, review.revision)
    with pytest.raises(UserError, match="outside the agent's scope"):
        grove.reviews.merge(node.id)
    user.git("branch", "-m", "trunk")
    with pytest.raises(UserError, match="has no branch main"):
        grove.reviews.get(node.id)
    assert user.status() == []


def test_a_live_node_can_be_looked_at_and_no_more(grove, shop, user):
    is_working = threading.Event()

    def act(hands):
        hands.write("new", "so far\n")
        is_working.set()
        hands.keep_saying(".")

    node = shop.start("Work", "busy", act=act)
    agent = Checkout(node.worktree)
    with shop.working():
        until(is_working.is_set)
        agent.git("switch", "--detach")
        review = grove.reviews.get(node.id)
        assert ([each.path for each in review.files], review.can_merge) == (["new"], False)
        assert (agent.status(), agent.git("branch", "--show-current")) == (["?? new"], "")
        for refused in (grove.reviews.merge, grove.reviews.discard):
            with pytest.raises(UserError, match="has not ended"):
                refused(node.id)


def test_a_push_sends_one_branch_and_never_by_force(grove, user, node, tmp_path):
    with pytest.raises(UserError, match="no remote"):
        grove.reviews.push(node.id)
    remote = user.add_remote(tmp_path / "远程 remote", "backup")
    first, _ = user.tip(), user.commit({"private": "1"})
    user.git("tag", "-a", "v1", "-m", "One", first)
    user.git("config", "push.followTags", "true")
    assert grove.reviews.push(node.id) == "backup"
    assert (remote.tip(node.branch), remote.tip("main")) == (user.tip(node.branch), first)
    assert (remote.git("tag"), grove.agents.events(node.id)[-1].name) == ("", "pushed")
    user.git("push", "--force", "backup", f"main:{node.branch}")
    with pytest.raises(UserError, match="has other work"):
        grove.reviews.push(node.id)
    grove.reviews.discard(node.id)
    assert remote.tip(node.branch) == user.tip()
    assert is_tidy(user, node)


def test_a_discarded_nodes_name_is_free_and_its_namesake_safe(grove, shop, user, node):
    before = user.state()
    grove.reviews.discard(node.id)
    assert (is_tidy(user, node), user.state()) == (True, before)
    namesake = shop.finish("Again", "修复", act=writes("new"))
    grove.reviews.discard(node.id)
    assert [each.path for each in grove.reviews.get(namesake.id).files] == ["new"]


@pytest.mark.parametrize("is_made_anew", [False, True])
def test_a_node_whose_repository_is_gone_says_so_and_can_be_discarded(
    grove, user, node, tmp_path, is_made_anew
):
    shutil.move(user.path, tmp_path / "away")
    if is_made_anew:
        make_repository(user.path)
    with pytest.raises(UserError, match="has no branch" if is_made_anew else "no longer at"):
        grove.reviews.merge(node.id)
    grove.reviews.discard(node.id)
    assert (node.worktree.exists(), grove.agents.get(node.id).outcome) == (False, "discarded")


@pytest.fixture
def loose_end(grove, shop):
    """`top` has merged `middle`, whose own child was stopped with work of its own."""

    def stopped(hands):
        hands.write("deep", "text\n")
        grove.agents.signal("top.middle.deep", "stop")

    shop.acts |= {"middle": spawns("deep", then=writes("middle")), "deep": stopped}
    caps = Caps(iterations=1, step_cost=0.1)
    top = shop.finish("Split", "top", act=spawns("middle"), caps=caps, check="git --version")
    assert [each.outcome for each in grove.agents.list()] == [None, "merged", None]
    return top


def test_a_child_left_over_is_merged_into_the_nearest_branch_that_is_left(grove, user, loose_end):
    with pytest.raises(UserError, match=r"top\.middle\.deep has work that is not merged"):
        grove.reviews.merge("top")
    review = grove.reviews.get("top.middle.deep")
    assert (review.target, [each.path for each in review.files]) == ("stargrove/top", ["deep"])
    assert not grove.reviews.get("top").check.outdated
    grove.reviews.merge("top.middle.deep")
    assert grove.reviews.get("top").check.outdated
    assert "deep" not in user.files()
    grove.reviews.merge("top")
    assert {"middle", "deep"} < set(user.files())
    assert is_tidy(user, loose_end)


def test_discarding_takes_the_whole_tree(grove, user, loose_end):
    grove.reviews.discard("top")
    assert [each.outcome for each in grove.agents.list()] == ["discarded", "merged", "discarded"]
    assert is_tidy(user, loose_end)
