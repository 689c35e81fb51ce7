"""Erasing, where agent nodes have worked or are at work."""

import pytest

from stargrove import Caps, SessionBusy, StorageError
from stargrove.archive.erasing import worktrees
from stargrove.archive.removing import agents
from tests.rigs.canary import CANARY, ENGLISH, holding
from tests.rigs.commands import Shell
from tests.rigs.forest import raw_file, tree
from tests.rigs.lived_in import another_installation, export_here, restore_here
from tests.rigs.workshop import Workshop, until

TABLES = "nodes runs iterations steps output events mail"


@pytest.fixture
def shop(scripted, tmp_path):
    return Workshop(scripted, tmp_path / "shop")


def rows(grove):
    with raw_file(grove) as file:
        return [t for t in TABLES.split() if file.execute(f"SELECT 1 FROM agent_{t} LIMIT 1").get]


def scribble(hands):
    hands.say(CANARY)
    hands.write(f"{ENGLISH}.txt", CANARY)


def spread(grove, shop, last=lambda hands: None):
    """The canary in every place that a tree of nodes has."""

    def lead(hands):
        scribble(hands)
        hands.call("spawn_child", name="child", goal=f"Look into {CANARY}")
        hands.call("send_message", to="child", text=CANARY)
        last(hands)

    shop.acts["child"] = lambda hands: [scribble(hands), last(hands)]
    shop.reports["child"] = CANARY
    origin, _ = tree(grove, "Should we fix the sums?", "Yes.")
    more = {"check": f"git {ENGLISH}", "commands": (ENGLISH,), "model": ENGLISH}
    root = shop.start(f"Find {CANARY}", ENGLISH, origin, act=lead, report=CANARY, **more)
    grove.agents.tell(root.id, CANARY)
    return origin, root


@pytest.mark.parametrize("what", ["subject", "session"])
@pytest.mark.parametrize("when", ["ended", "running"])
def test_nothing_of_a_tree_is_left_but_its_branches(scripted, shop, assert_sound, what, when):
    last = (lambda hands: hands.keep_saying(CANARY)) if when == "running" else lambda hands: None
    (origin, root), checkout = spread(scripted, shop, last), shop.checkout.state()
    target = {"subject": shop.subject} if what == "subject" else {"sessions": [root.id]}
    with shop.working():
        if when == "running":
            until(lambda: len(nodes := scripted.agents.list()) == 2 and nodes[1].step == "execute")
            until(lambda: any(CANARY in e.text for e in scripted.agents.output(f"{ENGLISH}.child")))
        else:
            scripted.agents.wait(root.id)
            assert CANARY in scripted.insights.list(origin)[0].text
        assert "worktrees" in holding(scripted.data_dir)
        assert rows(scripted) == TABLES.split()
        preview = scripted.erasure.preview(**target)
        report = scripted.erasure.erase(**target)
    assert (report.finished, report.erased.agents, preview.erased.agents) == (True, 2, 2)
    assert (holding(scripted.data_dir), rows(scripted)) == (set(), [])
    assert list((scripted.data_dir / "worktrees").iterdir()) == []
    assert (shop.checkout.worktrees(), shop.checkout.state()) == ([], checkout)
    assert shop.checkout.branches() == ["main", *preview.branches]
    assert root.branch in preview.branches
    assert scripted.insights.list(origin) == []
    assert_sound(scripted)


def test_erasing_a_message_pauses_the_node_which_then_goes_on_without_it(scripted, shop):
    def echo(hands):
        scribble(hands)
        hands.keep_saying(CANARY)

    node = shop.start("Fix the sums", "sums", act=echo)
    scripted.agents.tell(node.id, CANARY)
    with shop.working():
        until(lambda: any(CANARY in each.text for each in scripted.agents.output(node.id)))
        scripted.erasure.erase(episodes=[scripted.messages.path(node.id)[1].id])
    assert holding(scripted.data_dir) == set()
    paused = scripted.agents.get(node.id)
    assert (paused.state, paused.reason) == ("paused", agents.PAUSED)
    assert paused.budget.spent > 0

    shop.acts["sums"], shop.prompts["sums"] = lambda hands: hands.write("new.txt", "New"), []
    scripted.agents.signal(node.id, "resume")
    shop.work()
    assert ENGLISH not in shop.told("sums")
    assert "Fix the sums" in shop.told("sums")
    assert [each.path for each in scripted.reviews.get(node.id).files] == ["new.txt"]


def test_erasing_a_goal_takes_the_assignment_and_the_names_below(scripted, shop, assert_sound):
    def lead(hands):
        hands.call("spawn_child", name="child", goal="Look around")
        hands.call("send_message", to="child", text="Be quick.")

    origin, _ = tree(scripted, "Should we fix the sums?", "Yes.")
    node = shop.finish(f"Find {CANARY}", ENGLISH, origin, act=lead, check=f"git {ENGLISH}")
    assert scripted.erasure.erase(episodes=[scripted.messages.path(node.id)[0].id]).erased.agents
    scripted.digests.consolidate()
    assert (holding(scripted.data_dir), rows(scripted)) == (set(), [])
    assert scripted.messages.path(node.id)[-1].text == "It is done."
    assert_sound(scripted)


def test_erasing_a_child_takes_what_it_told_its_parent_and_gives_no_money_back(scripted, shop):
    def lead(hands):
        hands.call("spawn_child", name=ENGLISH, goal=f"Look into {CANARY}")

    shop.acts[ENGLISH] = lambda hands: hands.call("send_message", to="parent", text=CANARY)
    shop.reports[ENGLISH] = CANARY
    other = shop.finish("Something else", "other", act=lambda hands: hands.say("Kept."))
    root = shop.finish("Fix the sums", "root", act=lead)
    scripted.erasure.erase(sessions=[scripted.agents.get(f"root.{ENGLISH}").id])
    assert holding(scripted.data_dir) == set()
    assert scripted.agents.get(root.id).budget == root.budget
    assert "Kept." in "".join(each.text for each in scripted.agents.output(other.id))
    assert other.worktree.is_dir()


def test_a_node_that_will_not_pause_keeps_everything(scripted, shop, monkeypatch):
    monkeypatch.setattr(agents, "PAUSE_SECONDS", 0.2)
    refused = []

    def erase_meanwhile(hands):
        with pytest.raises(SessionBusy, match="still at work") as refusal:
            scripted.erasure.erase(subject=shop.subject)
        refused.append(refusal)

    node = shop.finish("Fix the sums", "sums", act=erase_meanwhile)
    assert (len(refused), node.assignment.goal, node.worktree.is_dir()) == (1, "Fix the sums", True)


def test_a_dead_runners_node_does_not_hold_an_erasure_up(scripted, shop):
    shop.start(CANARY, "sums")
    with raw_file(scripted) as file:
        file.execute("UPDATE agent_nodes SET holder = 'dead'")
    assert scripted.erasure.erase(subject=shop.subject).erased.agents == 1
    assert holding(scripted.data_dir) == set()


def test_a_worktree_that_cannot_be_deleted_yet_goes_at_the_next_start(open_scripted, tmp_path):
    def refuse(folders):
        raise StorageError("In use.")

    shop = Workshop(grove := open_scripted(), tmp_path / "shop")
    shop.finish("Fix the sums", "sums", act=scribble)
    shop.checkout.path.rename(tmp_path / "moved")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(worktrees, "sweep", refuse)
        assert not grove.erasure.erase(subject=shop.subject).finished
    assert "worktrees" in holding(grove.data_dir)
    grove.close()
    assert not open_scripted().erasure.is_pending()
    assert holding(grove.data_dir) == set()


def test_the_command_says_what_stays(scripted, shop, capsys, monkeypatch):
    shop.finish("Fix the sums", "sums", caps=Caps(iterations=1))
    monkeypatch.setenv("STARGROVE_DATA_DIR", str(scripted.data_dir))
    refusal = Shell(capsys).refuses("subjects", "delete", shop.subject)
    assert "1 agent and their worktrees" in refusal
    assert "commits on stargrove/sums and the programs' own transcripts stay" in refusal


@pytest.mark.parametrize("what", ["message", "session", "subject", "note", "report"])
def test_erasing_what_a_node_was_told_takes_its_echo_and_the_node_goes_on(scripted, shop, what):
    def echo(hands):
        hands.write("notes.txt", shop.told("sums"))
        hands.keep_saying(shop.told("sums"))

    other = shop.finish("Something else", "other", act=lambda hands: hands.say("Kept."))
    words, origin = f"The sums need {CANARY}.", None
    if what == "note":
        target = {"episodes": [scripted.episodes.add(shop.subject, words).id]}
    elif what == "report":
        target = {"sessions": [shop.finish("Look around", "scout", report=words).id]}
    else:
        origin, ids = tree(scripted, words, "Yes.", subject="diary")
        named = {"message": {"episodes": ids[:1]}, "session": {"sessions": [origin]}}
        target = named.get(what, {"subject": "diary"})
    node = shop.start("Fix the sums", "sums", origin, act=echo)
    (scripted.data_dir / "runner.log").write_text(CANARY, "utf-8")
    with shop.working():
        until(lambda: any(ENGLISH in each.text for each in scripted.agents.output(node.id)))
        assert node.branch in scripted.erasure.preview(**target).branches
        scripted.erasure.erase(**target)
    assert (holding(scripted.data_dir), scripted.agents.get(node.id).state) == (set(), "paused")
    assert "Kept." in "".join(each.text for each in scripted.agents.output(other.id))

    shop.acts["sums"], shop.prompts["sums"] = None, []
    scripted.agents.signal(node.id, "resume")
    shop.work()
    assert scripted.agents.get(node.id).state == "needs_review"
    assert ENGLISH not in shop.told("sums")


def test_a_restored_record_still_knows_what_it_was_told_and_quoted(scripted, shop, request):
    def lead(hands):
        hands.say(shop.told("root"))
        hands.call("spawn_child", name="child", goal="Look around")

    origin, _ = tree(scripted, f"The sums need {CANARY}.", "Yes.")
    shop.reports["child"] = "I saw a zebra."
    root = shop.finish("Fix the sums", "root", origin, act=lead)
    elsewhere = another_installation(request, scripted.data_dir.parent)
    restore_here(elsewhere, export_here(scripted, scripted.data_dir.parent / "all.zip"))
    elsewhere.erasure.erase(sessions=[origin])
    assert holding(elsewhere.data_dir) == set()

    assert "zebra" in elsewhere.messages.as_markdown(root.id)
    report = elsewhere.messages.path(elsewhere.agents.get("root.child").id)[-1]
    elsewhere.erasure.erase(episodes=[report.id])
    assert "zebra" not in elsewhere.messages.as_markdown(root.id)
