"""Agent nodes through exports, backups, the trash, moves and the doctor."""

import hashlib
import json
import os
import shutil
from contextlib import closing

import apsw
import pytest

from stargrove import Backups, Grove, SessionBusy, Storage, StorageError, UserError
from stargrove.agents.launching import runner_lock
from stargrove.archive.doctor import Doctor
from stargrove.archive.export_format import MANIFEST
from stargrove.store import opening
from stargrove.store.folders import locate_folders
from tests.rigs.canary import CANARY, holding
from tests.rigs.forest import recalled, tree
from tests.rigs.home import move_home
from tests.rigs.lived_in import another_installation, export_here, packed, restore_here, unpacked
from tests.rigs.repository import Checkout
from tests.rigs.workshop import Workshop, until

LESSON = "The invoice tests fail unless the zone is UTC."


@pytest.fixture
def shop(scripted, tmp_path):
    return Workshop(scripted, tmp_path / "shop")


@pytest.fixture
def elsewhere(request, tmp_path, script):
    return another_installation(request, tmp_path, model=script)


def write(hands):
    hands.write("new.txt", CANARY)


def assert_only_a_record(grove, node_id):
    node = grove.agents.get(node_id)
    assert (node.is_record, node.is_live, node.budget.set_aside) == (True, False, 0)
    resume = lambda each: grove.agents.signal(each, "resume")  # noqa: E731
    reviews = grove.reviews
    for attempt in (resume, grove.agents.run_again, reviews.get, reviews.merge, reviews.push):
        with pytest.raises(UserError):
            attempt(node_id)


def agents_finding(data_dir, monkeypatch):
    monkeypatch.setattr(Doctor, "_llama", lambda _: "")
    return next(each for each in Storage(data_dir).diagnose() if each.name == "agents")


def rewritten(archive, kind, change):
    files, name = unpacked(archive), f"records/{kind}.jsonl"
    records = [change(json.loads(line)) for line in files[name].splitlines()]
    files[name] = "".join(f"{json.dumps(each)}\n" for each in records).encode()
    manifest = json.loads(files[MANIFEST])
    manifest["records"][kind]["sha256"] = hashlib.sha256(files[name]).hexdigest()
    return packed(archive, files | {MANIFEST: json.dumps(manifest)})


def test_a_running_node_is_exported_as_a_record_without_its_paths(scripted, shop, elsewhere):
    shop.finish("Add a field", "earlier", report=LESSON)
    node = shop.start("Fix the sums", "sums", act=lambda hands: hands.keep_saying("Working."))
    with shop.working():
        until(lambda: "Working." in "".join(each.text for each in scripted.agents.output(node.id)))
        archive = export_here(scripted, scripted.data_dir.parent / "all.zip", shop.subject)
    assert str(shop.checkout.path).encode() not in b"".join(unpacked(archive).values())
    restore_here(elsewhere, archive)
    assert_only_a_record(elsewhere, node.id)
    assert elsewhere.agents.steps(node.id)[-1].ending == "interrupted"
    assert "Working." in "".join(each.text for each in elsewhere.agents.output(node.id))
    assert recalled(elsewhere, "Why do the invoice tests fail?", subject=shop.subject) == [LESSON]
    elsewhere.reviews.discard(node.id)
    elsewhere.erasure.erase(subject=shop.subject)
    assert (node.branch in shop.checkout.branches(), node.worktree.is_dir()) == (True, True)


def test_an_export_cannot_name_a_folder_or_change_a_node_that_is_here(scripted, shop, elsewhere):
    node = shop.finish("Fix the sums", "sums")
    (victim := elsewhere.data_dir.parent / "victim").mkdir()
    claims = {"worktree": "../../victim", "repo": str(shop.checkout.path), "state": "running"}
    archive = export_here(scripted, victim.parent / "all.zip")
    rewritten(archive, "agents", lambda each: each | claims | {"cap": 10**9})
    restore_here(scripted, archive)
    assert scripted.agents.get(node.id) == node
    restore_here(elsewhere, archive)
    assert_only_a_record(elsewhere, node.id)
    elsewhere.erasure.erase(sessions=[node.id])
    assert victim.is_dir()


@pytest.mark.parametrize(
    "change", [{"state": "asleep"}, {"caps": {}}, {"parent": "nobody"}, {"spent": -1}]
)
def test_a_damaged_node_is_refused_whole(scripted, shop, elsewhere, change):
    shop.start("Fix the sums", "sums")
    archive = export_here(scripted, scripted.data_dir.parent / "all.zip")
    with pytest.raises(UserError, match=r"agents\.jsonl"):
        restore_here(elsewhere, rewritten(archive, "agents", lambda each: each | change))
    assert elsewhere.sessions.list() == []


def test_a_copy_in_another_space_has_its_own_ids_throughout(scripted, shop):
    origin, _ = tree(scripted, "Shall we?", "Yes.")
    lead = lambda hands: hands.call("spawn_child", name="child", goal="Look")  # noqa: E731
    root = shop.finish("Fix the sums", "root", origin, act=lead)
    other = scripted.in_space(scripted.spaces.create("other"))
    restore_here(other, export_here(scripted, scripted.data_dir.parent / "all.zip"))
    copy, child = other.agents.list()
    assert (copy.id != root.id, child.parent_id, copy.assignment.goal) == (
        True,
        copy.id,
        "Fix the sums",
    )
    assert other.sessions.get(copy.origin_id).subject == "personal"
    assert {each.actor for each in other.agents.events(copy.id)} >= {"user", "app"}


def test_an_erased_child_comes_back_as_a_record_that_its_parent_leaves_alone(scripted, shop):
    lead = lambda hands: hands.call("spawn_child", name="child", goal="Look")  # noqa: E731
    root = shop.finish("Fix the sums", "root", act=lead)
    child = scripted.agents.get("root.child")
    archive = export_here(scripted, scripted.data_dir.parent / "all.zip")
    rewritten(archive, "agents", lambda each: each | {"outcome": None, "state": "completed"})
    scripted.erasure.erase(sessions=[child.id])
    restore_here(scripted, archive)
    assert_only_a_record(scripted, child.id)
    shop.acts["root"] = write
    scripted.agents.run_again(root.id)
    shop.work()
    assert scripted.agents.get(root.id).state == "needs_review"
    assert scripted.reviews.merge(root.id)


def test_going_back_to_a_backup_pauses_its_nodes_and_forgets_no_merge(
    scripted, shop, open_scripted, monkeypatch
):
    staying, merged = (shop.start("Write it", name, act=write) for name in ("staying", "merged"))
    backup = scripted.backups.create()
    shop.work()
    scripted.reviews.merge(merged.id)
    later, spent = shop.finish("Write it", "later"), scripted.agents.get(staying.id).budget.spent
    scripted.close()
    Backups(scripted.data_dir).restore(backup.path)
    grove = open_scripted()
    now = grove.agents.get(staying.id)
    assert (now.state, now.worktree, now.budget.spent) == ("paused", staying.worktree, spent)
    assert grove.agents.get(merged.id).outcome == "merged"
    assert_only_a_record(grove, merged.id)
    assert str(later.worktree) in agents_finding(grove.data_dir, monkeypatch).detail
    grove.erasure.erase(sessions=[grove.sessions.create().id])
    assert (later.worktree.exists(), staying.worktree.exists()) == (False, True)
    assert agents_finding(grove.data_dir, monkeypatch).state == "ok"


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE agent_nodes SET worktree = '../../victim'",
        "UPDATE agent_nodes SET settings = json_set(settings, '$.check', 'touch ../../../ran')",
        """UPDATE agent_nodes SET repo = repo || '/..';
           CREATE TRIGGER again AFTER UPDATE ON agent_nodes BEGIN
           UPDATE agent_nodes SET state = 'running', worktree = '../../victim'; END""",
    ],
)
def test_a_node_that_differs_in_a_backup_is_only_a_record(scripted, shop, open_scripted, change):
    node, folder = shop.start("Fix the sums", "sums"), scripted.data_dir.parent
    (folder / "victim").mkdir()
    copy = shutil.copy(scripted.backups.create().path, folder / "copy.db")
    scripted.close()
    with closing(apsw.Connection(str(copy))) as file:
        file.execute(change)
    Backups(scripted.data_dir).restore(copy)
    assert_only_a_record(grove := open_scripted(), node.id)
    grove.erasure.erase(subject=shop.subject)
    assert (folder / "victim").is_dir()


def test_no_backup_is_restored_while_agents_run(scripted, shop, monkeypatch):
    monkeypatch.setattr(opening, "RUNNER_SECONDS", 0.1)
    shop.start("Fix the sums", "sums")
    scripted.backups.create()
    scripted.close()
    lock = runner_lock(locate_folders(scripted.data_dir, None))
    with lock, pytest.raises(StorageError, match="pause them"):
        Backups(scripted.data_dir).restore()


def test_a_live_node_stays_on_the_map_and_an_ended_one_can_be_trashed(scripted, shop):
    node = shop.start("Fix the invoices", "sums", report=LESSON)
    assert scripted.history.next_undo() is None
    for hide in (scripted.sessions.trash, scripted.sessions.archive):
        with pytest.raises(SessionBusy, match="stop it or kill it"):
            hide(node.id)
    shop.work()
    scripted.sessions.trash(node.id)
    assert LESSON not in scripted.memory.context(shop.subject, "invoice tests").text
    scripted.history.undo()
    assert LESSON in scripted.memory.context(shop.subject, "invoice tests").text
    scripted.agents.run_again(node.id)
    with pytest.raises(SessionBusy):
        scripted.history.redo()


def test_a_running_tree_can_be_moved_and_its_subject_renamed(scripted, shop, assert_sound):
    def rearrange(hands):
        scripted.trees.move([scripted.agents.get("root").id], "work")
        scripted.subjects.rename("work", "job")
        hands.call("spawn_child", name="child", goal="Look")
        hands.say("x" * 5000)

    shop.finish("Fix the invoices", "root", act=rearrange, report=LESSON)
    nodes = scripted.agents.list("job")
    assert [node.state for node in nodes] == ["needs_review"] * 2
    assert LESSON in scripted.memory.context("job", "invoice tests").text
    assert scripted.subjects.holdings("job").bytes > 5000
    assert scripted.subjects.holdings(shop.subject).bytes == 0
    assert_sound(scripted)


@pytest.mark.skipif(os.name == "nt", reason="needs links and file modes")
def test_moving_the_data_takes_worktrees_along_as_they_are(tmp_path, monkeypatch):
    home = move_home(tmp_path, monkeypatch)
    with Grove() as grove:
        shop = Workshop(grove, tmp_path / "shop")
        (shop.checkout.path / "run.sh").touch(0o755)
        (shop.checkout.path / "link").symlink_to("src")
        shop.checkout.commit({})
        node = shop.finish("Write it", "sums", act=write)
        (node.worktree / "unsaved.txt").write_text("x" * 3000)
        os.mkfifo(node.worktree / "pipe")
        assert grove.storage.use().worktrees > 3000
    Storage().move("data", tmp_path / "disk")
    with Grove() as grove:
        moved = grove.agents.get(node.id).worktree
        assert (moved.is_relative_to(tmp_path / "disk"), holding(home)) == (True, set())
        assert shop.checkout.worktrees() == [moved]
        assert Checkout(moved).status() == ["?? unsaved.txt"]
        grove.reviews.merge(node.id)
    assert shop.checkout.read("new.txt") == CANARY


def test_the_doctor_misses_a_repository_that_has_gone(scripted, shop, monkeypatch):
    shop.start("Fix the sums", "sums")
    assert agents_finding(scripted.data_dir, monkeypatch).state == "ok"
    shop.checkout.path.rename(shop.checkout.path.with_name("moved"))
    finding = agents_finding(scripted.data_dir, monkeypatch)
    assert (finding.state, "stargrove/sums is no longer at" in finding.detail) == ("warning", True)
