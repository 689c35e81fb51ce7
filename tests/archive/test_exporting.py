import errno
import json
import os
import threading
import zipfile

import pytest

from stargrove import Cancelled, NotFound, StorageError, UserError
from stargrove.archive.writing import exporter
from stargrove.children import Caller
from tests.rigs.forest import raw_file, say, texts, tree
from tests.rigs.lived_in import another_installation, export_here, restore_here, unpacked
from tests.rigs.script import call


def everything_in(path):
    return b"\n".join(name.encode() + content for name, content in unpacked(path).items()).decode()


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def test_a_subject_is_exported_erased_and_imported_again(scripted, out):
    root, _ = tree(scripted, "What grows in shade?", "Ferns.", subject="花园")
    answer = scripted.chat.send(root, "And in the sun?")
    tree(scripted, "Kept apart")
    progress = []
    report = scripted.exports.subject("花园", out / "花园.zip", on_progress=progress.append)
    assert (report.subjects, report.conversations, report.messages) == (("花园",), 1, 4)
    assert list(out.iterdir()) == [report.path]
    assert report.path.stat().st_size == report.bytes
    assert os.name == "nt" or not report.path.stat().st_mode & 0o077
    assert list(dict.fromkeys(each.stage for each in progress)) == ["exporting", "verifying"]
    assert "Kept apart" not in everything_in(report.path)

    scripted.erasure.erase(subject="花园")
    added = scripted.imports.run(report.path)
    assert (added.conversations, added.messages) == (1, 4)
    assert texts(scripted, root)[1:] == ["Ferns.", "And in the sun?", "Very well."]
    assert scripted.memory.search("ferns", "花园")[0].session_id == root
    assert scripted.receipts.verify(answer.receipt_id).reason == "ok"
    assert scripted.receipts.replay(answer.receipt_id).matches
    assert scripted.imports.run(report.path).messages == 0

    scripted.imports.undo(added.id)
    assert scripted.sessions.list("花园") == []


def test_a_tree_carries_no_text_of_other_trees(scripted, script, out, request):
    other = scripted.sessions.create(title="Quokka title").id
    said = scripted.chat.send(other, "I am allergic to quokka fur. I live in Lisbon.")
    scripted.episodes.attach(other, "quokka.txt", b"quokka file")
    scripted.episodes.add("personal", "A quokka note")
    scripted.subjects.set_instructions("personal", "Mind the quokka.")
    scripted.memory.compile("personal")
    scripted.subjects.set_instructions("personal", "")
    root = scripted.sessions.create(title="Mine").id
    own_file = scripted.episodes.attach(root, "own.txt", b"My own file").id
    scripted.branches.send_conclusion(other, to=root)
    script.will(call("search_memory", query="allergic fur"), "I see.")
    answer = scripted.chat.send(
        root, "I live in Lisbon. I am vegetarian.", bring=[other, said.parent_id, own_file]
    )
    assert "quokka" in script.sent
    scripted.memory.compile("personal")
    by_word = {m.text.split()[-1]: m.id for m in scripted.memories.list("personal")}
    scripted.memories.merge([by_word["vegetarian."], by_word["fur."]])
    scripted.relations.link(root, other)

    path = scripted.exports.tree(scripted.sessions.fork(root).id, out / "tree.zip").path
    assert "quokka" not in everything_in(path).lower()

    elsewhere = another_installation(request, out, model=script)
    restore_here(elsewhere, path)
    assert [each.text for each in elsewhere.chat.brought(answer.parent_id)] == ["My own file"]
    elsewhere.memory.compile("personal")
    remembered = sorted(each.text for each in elsewhere.memories.list("personal"))
    assert "I live in Lisbon." in remembered
    assert not elsewhere.receipts.replay(answer.receipt_id).matches
    assert elsewhere.chat.send(root, "Go on").ending == "complete"


def test_an_export_holds_no_key_and_nothing_of_another_space(open_scripted, out):
    work, home = open_scripted(space="work"), open_scripted()
    tree(work, "A quokka at work")
    home.providers.add("ollama", url="http://127.0.0.1:9/quokka")
    home.chat.send(home.sessions.create().id, "Hello")
    held = b"".join(unpacked(home.exports.everything(out / "all.zip").path).values())
    key = (home.data_dir / "receipts.key").read_bytes()
    assert b"Hello" in held
    assert not any(each in held for each in (b"quokka", key, key.hex().encode()))
    with pytest.raises(NotFound):
        home.exports.tree(work.sessions.list()[0].id, out / "theirs.zip")
    with pytest.raises(NotFound):
        home.exports.subject("nobody", out / "none.zip")


def test_an_export_is_of_one_moment_and_ends_an_answer_that_is_being_written(
    scripted, script, out, request
):
    root, _ = tree(scripted, "First", "Answer")
    path = out / "now.zip"
    path.touch()

    def export_while_more_is_said():
        writer = exporter.Exporter(scripted.data_dir / "stargrove.db", "default", path)
        writer.write(Caller(lambda _: tree(scripted, "Too late"), None), None, None, "en")

    script.will(["Half", export_while_more_is_said])
    scripted.chat.send(root, "Second")
    assert len(scripted.sessions.list()) > 2
    assert "Too late" not in everything_in(path)
    elsewhere = another_installation(request, out)
    restore_here(elsewhere, path)
    assert elsewhere.messages.path(root)[-1].ending == "interrupted"
    assert not elsewhere.sessions.get(root).answering


def test_a_stopped_export_leaves_the_earlier_file_and_nothing_else(scripted, out):
    tree(scripted, "Hello")
    (out / "all.zip").write_bytes(b"the earlier one")
    stop = threading.Event()
    with pytest.raises(Cancelled):
        scripted.exports.everything(out / "all.zip", on_progress=lambda _: stop.set(), stop=stop)
    assert [each.read_bytes() for each in out.iterdir()] == [b"the earlier one"]


def test_a_full_disk_is_named(scripted, out, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "full")

    monkeypatch.setattr(exporter.os, "fsync", full)
    with pytest.raises(StorageError, match="out is full"):
        export_here(scripted, out / "all.zip")


@pytest.mark.parametrize(
    ("target", "sentence"),
    [
        ("data/stargrove.db", "cannot take the place"),
        ("data/../data/stargrove.db-wal", "cannot take the place"),
        ("out", "cannot take the place"),
        ("nowhere/all.zip", "no folder"),
        ("out/" + "long" * 80, "cannot write"),
    ],
)
def test_a_place_that_cannot_take_it_is_refused(scripted, out, target, sentence):
    with pytest.raises(UserError, match=sentence):
        scripted.exports.everything(out.parent / target)
    assert list(out.iterdir()) == []


def test_an_export_that_would_not_restore_says_so_and_is_kept(scripted, out):
    root, _ = tree(scripted, "Hello")
    with raw_file(scripted) as file:
        file.execute("UPDATE sessions SET tip = 'lost' WHERE id = ?", (root,))
    with pytest.raises(UserError, match="could not restore"):
        scripted.exports.everything(out / "all.zip")
    assert zipfile.ZipFile(out / "all.zip").testzip() is None


def test_any_text_survives(scripted, out, request):
    odd = ["a\0b", "line\u2028and\x85\r\nmore\n", "\ufeff🦘 \\u0041", " \t", "长" * 300_000]
    root = scripted.sessions.create().id
    say(scripted, root, *odd)
    payload = {"deep": json.loads("[" * 300 + "]" * 300), "big": 10**30, "small": 1e-320}
    note = scripted.episodes.add("personal", "", payload=payload)
    elsewhere = another_installation(request, out)
    restore_here(elsewhere, export_here(scripted, out / "odd.zip"))
    assert texts(elsewhere, root) == odd
    assert elsewhere.episodes.get(note.id) == note
