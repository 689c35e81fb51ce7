"""Erasing beside other work and other processes, and when it is cut off."""

import subprocess
import sys
import threading

import pytest

from stargrove import Consolidation, Grove, StorageError
from stargrove.archive.erasing import eraser, scrubbing
from stargrove.dialogue.condensing import Condenser
from stargrove.dialogue.summaries import OPENING_JOB
from stargrove.store import jobs
from stargrove.store.erasure_mark import ErasureMark
from tests.rigs.canary import AS_TOKENS, CANARY, holding
from tests.rigs.forest import raw_file, texts, tree
from tests.rigs.processes import children, wait_until

SECRET = f"I live in {CANARY}, far from any town."

# It dies on entering its nth call of a step, as if the power were cut.
CRASH = """
import os, pkgutil, sys
from stargrove import Grove
from stargrove.archive.erasing import batches
batches.BATCH_WEIGHT = 2
owner, step = pkgutil.resolve_name(sys.argv[2]), sys.argv[3]
real, calls = getattr(owner, step), []
def dying(*arguments):
    calls.append(0)
    return os._exit(9) if len(calls) == int(sys.argv[4]) else real(*arguments)
setattr(owner, step, dying)
with Grove(sys.argv[1]) as grove:
    ids = [session.id for session in grove.sessions.list("private")]
    grove.erasure.erase(**{sys.argv[5]: ids if sys.argv[5] == "sessions" else "private"})
"""
# It chats, and then saves its branch cache when its input ends.
OTHER = """
import sys
from stargrove import Grove
with Grove(sys.argv[1]) as grove:
    grove.chat.send(sys.argv[2], sys.argv[3], max_tokens=1)
    print("answered", flush=True)
    sys.stdin.read()
"""


@pytest.mark.parametrize(
    ("owner", "step", "nth", "kind"),
    [
        ("stargrove.archive.erasing.batches:Batches", "step", 1, "sessions"),
        ("stargrove.archive.erasing.batches:Batches", "step", 3, "subject"),
        ("stargrove.archive.erasing.scrubbing", "rewrite_index", 1, "sessions"),
        ("stargrove.archive.erasing.scrubbing", "empty_log", 1, "subject"),
        ("stargrove.store.vault:Vault", "replace_all", 1, "sessions"),
    ],
)
def test_an_erasure_that_was_cut_off_finishes_at_the_next_start(
    open_scripted, owner, step, nth, kind, assert_sound
):
    grove = open_scripted()
    kept, _ = tree(grove, "Ferns?", "Green.")
    for _ in range(2):
        tree(grove, *[SECRET] * 5, subject="private")
    grove.memory.compile("private")
    grove.backups.create()
    grove.close()
    arguments = [str(grove.data_dir), owner, step, str(nth), kind]
    assert subprocess.run([sys.executable, "-c", CRASH, *arguments], check=False).returncode == 9
    assert "backups" in holding(grove.data_dir)

    grove = open_scripted()
    assert holding(grove.data_dir) == set()
    assert not grove.erasure.is_pending()
    assert [session.id for session in grove.sessions.list()] == [kept]
    assert_sound(grove)


def test_what_is_stored_under_its_name_meanwhile_does_not_go_with_a_subject(scripted):
    tree(scripted, SECRET)
    later = []

    def meanwhile(progress):
        if not later:
            assert scripted.sessions.list() == []
            later.append(tree(scripted, "A new start")[0])

    scripted.erasure.erase(subject="personal", on_progress=meanwhile)
    assert texts(scripted, later[0]) == ["A new start"]
    assert holding(scripted.data_dir) == set()


def test_a_reader_delays_the_end_and_the_report_says_so(open_scripted, monkeypatch):
    monkeypatch.setattr(eraser, "PATIENT_SECONDS", 0)
    grove = open_scripted()
    root, _ = tree(grove, SECRET)
    with raw_file(grove) as reader:
        reader.execute("BEGIN; SELECT count(*) FROM episodes").fetchall()
        report = grove.erasure.erase(sessions=[root])
    assert (report.finished, report.erased.messages) == (False, 1)
    assert "Another program is reading" in str(report.problem)
    assert grove.erasure.is_pending()
    assert holding(grove.data_dir)

    grove.index.pause()  # any change of setup makes waiting jobs look again
    wait_until(lambda: not grove.erasure.is_pending())
    assert holding(grove.data_dir) == set()


def test_a_full_disk_leaves_it_pending_and_the_file_still_opens(open_scripted, monkeypatch):
    def full(*_):
        raise StorageError("The disk is full.")

    grove = open_scripted()
    root, _ = tree(grove, SECRET)
    with monkeypatch.context() as patch:
        patch.setattr(scrubbing, "rewrite_index", full)
        assert str(grove.erasure.erase(sessions=[root]).problem) == "The disk is full."
        grove.close()
        with open_scripted() as grove:
            assert (grove.sessions.list(), grove.erasure.is_pending()) == ([], True)
    assert not open_scripted().erasure.is_pending()
    assert holding(grove.data_dir) == set()


def test_restoring_the_fresh_backup_sets_off_no_second_erasure(open_scripted):
    with open_scripted() as grove:
        grove.erasure.erase(sessions=[tree(grove, SECRET)[0]])
    grove.backups.restore()
    kinds = {backup.kind for backup in open_scripted().backups.list()}
    assert kinds == {"after-erasure", "before-restore"}


def test_a_digest_that_was_being_written_is_not_stored(open_scripted):
    def erase_while_writing(session, messages):
        if not erased:
            erased.append(grove.erasure.erase(episodes=[secret]))
        return Consolidation(" ".join(message.text for message in messages))

    grove, erased = open_scripted(consolidate=erase_while_writing), []
    root, (secret, _) = tree(grove, SECRET, "Noted.")
    grove.digests.consolidate()
    assert (len(erased), holding(grove.data_dir)) == (1, set())
    grove.digests.consolidate()
    assert grove.digests.get(root).about == "Noted."


def test_a_summary_that_was_being_written_is_not_stored(scripted, monkeypatch):
    def erase_while_writing(*_):
        scripted.erasure.erase(episodes=[secret])
        written.set()
        return SECRET, "a model"

    written = threading.Event()
    monkeypatch.setattr(Condenser, "_by_model", erase_while_writing)
    root, (secret, _) = tree(scripted, SECRET, "Noted, and more. " * 200)
    scripted.sessions.fork(root, summary=True)
    assert written.wait(30)
    with raw_file(scripted) as file:
        waiting = "SELECT count(*) FROM jobs WHERE kind = ?"
        wait_until(lambda: not file.execute(waiting, (OPENING_JOB,)).get)
    assert holding(scripted.data_dir) == set()


@pytest.fixture
def tiny(tmp_path, hybrid_model, monkeypatch):
    monkeypatch.setattr(jobs, "POLL_SECONDS", 0.1)
    with Grove(tmp_path / "data", models_dir=tmp_path / "models") as grove:
        grove.index.pause()
        grove.preferences.update(model=str(hybrid_model))
        yield grove


def test_the_branch_cache_is_emptied_and_then_fills_again(tiny):
    root, folder = tiny.sessions.create().id, tiny.data_dir
    answer = tiny.chat.send(root, SECRET, max_tokens=1)
    tiny.close()
    assert holding(folder, AS_TOKENS) == {"branch-cache"}
    with Grove(folder) as grove:
        assert grove.chat.send(root, "And in memory too?", max_tokens=1).cached_tokens > 0
        grove.erasure.erase(episodes=[answer.parent_id])
        assert holding(folder) == set()
        wait_until(lambda: not children())
        assert grove.chat.send(root, "And now?", max_tokens=1).cached_tokens == 0
    assert list((folder / "branch-cache").glob("*.state"))
    assert holding(folder) == set()


@pytest.mark.parametrize("marked", [True, False])
def test_another_process_does_not_write_its_cache_back(tiny, monkeypatch, marked):
    root = tiny.sessions.create().id
    if not marked:
        monkeypatch.setattr(ErasureMark, "begin_era", lambda _: None)
    command = [sys.executable, "-c", OTHER, str(tiny.data_dir), root, SECRET]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        assert other.stdout.readline().strip() == b"answered"
        assert children(other.pid)
        assert tiny.erasure.erase(sessions=[root]).finished
        if marked:
            wait_until(lambda: not children(other.pid))
    assert holding(tiny.data_dir) == (set() if marked else {"branch-cache"})


def test_a_turn_that_had_read_the_text_before_saves_no_state(tiny):
    _, (secret,) = tree(tiny, SECRET)
    reader, erased = tiny.sessions.create().id, []

    def erase_once_composed(progress):
        if progress.stage == "loading" and not erased:
            erased.append(tiny.erasure.erase(episodes=[secret]))

    tiny.chat.send(reader, "This?", bring=[secret], max_tokens=1, on_progress=erase_once_composed)
    tiny.close()
    assert (len(erased), holding(tiny.data_dir)) == (1, set())


def test_a_prompt_from_before_an_erasure_belongs_to_no_era(tmp_path):
    mark = ErasureMark(tmp_path / "branch-cache")
    mark.begin_era()
    assert mark.era_of(mark.era() - 1) != mark.era() == mark.era_of(mark.era() + 1)
