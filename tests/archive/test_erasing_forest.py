"""What is left of a tree, and of its imports, when a part of it is erased."""

import pytest

from stargrove import Erased, NotFound, SessionBusy, UserError
from stargrove.archive.erasing import batches
from tests.rigs.exports import garden, node, write
from tests.rigs.forest import raw_file, say, texts, tree


def rows(grove, table):
    with raw_file(grove) as file:
        return file.execute(f"SELECT count(*) FROM {table}").get


@pytest.fixture(params=[1, 1000], ids=["message by message", "at once"])
def _any_batches(request, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_WEIGHT", request.param)


def test_an_erased_message_is_an_empty_node_that_nothing_shows_or_sends(scripted, script):
    grove = scripted
    root, (first, _, third, _) = tree(grove, "Walruses?", "Large.", "Ferns?", "Green.")
    assert grove.erasure.erase(episodes=[first]).erased == Erased(messages=1)

    assert [(m.text, m.erased) for m in grove.messages.path(root)[:2]] == [
        ("", True),
        ("Large.", False),
    ]
    assert grove.sessions.get(root).title == "Ferns?"
    assert "## You\n\n*(erased)*\n" in grove.messages.as_markdown(root)
    assert grove.memory.search("walruses") == []
    assert first not in [episode.id for episode in grove.episodes.timeline("personal")]
    answer = grove.chat.send(root, "And moss?")
    assert script.contents == ["Large.", "Ferns?", "Green.", "And moss?"]
    assert answer.left_out == 0
    with pytest.raises(UserError, match="erased"):
        grove.chat.retry(root, first)
    with pytest.raises(NotFound):
        grove.chat.send(root, "This?", bring=[first])
    assert grove.erasure.erase(episodes=[first, third]).erased.messages == 1


def test_a_fork_from_a_summary_keeps_the_rest_of_it(scripted):
    root, (first, *_) = tree(scripted, "Walruses eat clams.", "Yes.", "Ferns like shade.", "True.")
    fork = scripted.sessions.fork(root, summary=True).id
    scripted.erasure.erase(episodes=[first])
    [opening] = scripted.branches.opening(fork)
    assert "Ferns like shade." in opening.text
    assert "Walruses" not in opening.text


@pytest.mark.usefixtures("_any_batches")
def test_forks_outlive_their_parents_and_the_last_one_takes_every_row(scripted, assert_sound):
    grove = scripted
    root, (_, answer, *_) = tree(grove, "r1", "r2", "r3", "r4")
    middle = grove.sessions.fork(root, answer).id
    say(grove, middle, "m1", "m2")
    leaf = grove.sessions.fork(middle).id
    say(grove, leaf, "l1", "l2")
    assert grove.erasure.preview(sessions=[root]).forks == 2
    assert grove.erasure.preview(sessions=[root], forks=True).erased == Erased(3, 8)

    assert grove.erasure.erase(sessions=[middle]).erased == Erased(1, 2)
    assert texts(grove, leaf) == ["r1", "r2", "", "", "l1", "l2"]
    assert grove.sessions.get(leaf).parent_id == root
    grove.erasure.erase(sessions=[root])
    assert texts(grove, leaf) == ["", "", "", "", "l1", "l2"]
    assert rows(grove, "messages") == 6
    assert (grove.sessions.get(leaf).parent_id, grove.sessions.ancestors(leaf)) == (None, [])
    assert [(star.id, star.parent_id) for star in grove.sky.stars()] == [(leaf, None)]
    assert grove.sessions.list(status="trashed") == []
    for erased in (root, middle):
        with pytest.raises(NotFound):
            grove.sessions.restore(erased)

    grove.chat.send(leaf, "Still here?")
    grove.sky.tidy()
    grove.trees.move([leaf], "work")
    twig = grove.sessions.fork(leaf, grove.messages.path(leaf)[0].id).id
    assert_sound(grove)
    grove.erasure.erase(sessions=[leaf, twig])
    emptied = "sessions episodes titles derived_from passages system_prompts undo_steps unerased"
    assert [table for table in emptied.split() if rows(grove, table)] == []


def test_undo_forgets_what_was_erased_and_keeps_the_rest(scripted):
    grove = scripted
    kept, _ = tree(grove, "Kept")
    gone, (question, _) = tree(grove, "Gone", "Yes")
    grove.sessions.rename(kept, "Renamed")
    grove.chat.edit(gone, question, "Edited")
    star = grove.messages.promote(gone, question).id
    grove.sessions.rename(gone, "Named")
    grove.relations.link(kept, gone)
    grove.erasure.erase(sessions=[gone, star])
    assert [grove.history.undo() for _ in range(3)] == ["rename", "create", None]
    assert grove.history.redo() == "create"
    assert [session.title for session in grove.sessions.list()] == ["Kept"]


def test_nothing_is_erased_while_its_tree_is_being_answered(scripted, script):
    root, (question, _) = tree(scripted, "One", "Two")
    fork, refused = scripted.sessions.fork(root).id, []

    def try_to_erase():
        for target in ({"subject": "personal"}, {"sessions": [root]}, {"episodes": [question]}):
            with pytest.raises(SessionBusy):
                scripted.erasure.erase(**target)
            refused.append(target)

    script.will(["Half ", try_to_erase, "done."])
    scripted.chat.send(fork, "Three")
    assert (len(refused), texts(scripted, fork)) == (3, ["One", "Two", "Three", "Half done."])


def test_one_unknown_id_erases_nothing(scripted):
    root, _ = tree(scripted, "One")
    with pytest.raises(NotFound):
        scripted.erasure.erase(sessions=[root, "unknown"])
    for wrong in ({}, {"sessions": root}, {"subject": "personal", "sessions": [root]}):
        with pytest.raises(TypeError):
            scripted.erasure.erase(**wrong)
    assert scripted.erasure.erase(sessions=[]).erased == Erased()
    assert (texts(scripted, root), scripted.backups.list()) == (["One"], [])


@pytest.fixture
def exports(tmp_path):
    """An export, and a newer one in which both of its branches have grown."""
    newer = garden()
    newer["mapping"] |= {
        "q4": node("a2", "user", "More on ferns", time=1_800_000_000),
        "q5": node("a3b", "user", "More on hostas", time=1_800_000_001),
    }
    newer["current_node"] = "q5"
    return write(tmp_path, [garden()]), write(tmp_path, [newer], "newer.json")


def said(grove, subject="personal"):
    return {episode.text for episode in grove.episodes.timeline(subject)}


@pytest.mark.usefixtures("_any_batches")
@pytest.mark.parametrize("subject", ["personal", "moved afterwards"])
def test_a_newer_export_does_not_bring_back_an_erased_star_or_message(grove, exports, subject):
    grove.imports.run(exports[0])
    [star] = [session for session in grove.sessions.list() if session.parent_id]
    grove.erasure.erase(sessions=[star.id])
    grove.erasure.erase(episodes=[grove.sessions.get(star.parent_id).tip])
    before = said(grove)
    grove.trees.move([star.parent_id], subject)
    grove.imports.run(exports[1])
    assert said(grove, subject) == before | {"More on hostas"}


@pytest.mark.parametrize("moved", [False, True])
def test_an_erased_conversation_stays_away_until_its_subject_is_deleted(grove, exports, moved):
    grove.imports.run(exports[0])
    tree_id = grove.sessions.list()[0].tree_id
    if moved:
        grove.trees.move([tree_id], "work")
    grove.erasure.erase(sessions=[tree_id], forks=True)
    assert rows(grove, "erased_imports") == 1 + moved
    grove.imports.run(exports[1])
    assert grove.sessions.list() == []
    grove.erasure.erase(subject="personal")
    grove.imports.run(exports[1])
    assert len(said(grove)) == 9


def test_undoing_the_import_forgets_what_was_erased_of_it(grove, exports):
    grove.imports.run(exports[0])
    grove.erasure.erase(sessions=[grove.sessions.list()[0].tree_id], forks=True)
    grove.imports.undo(grove.imports.list()[0].id)
    grove.imports.run(exports[0])
    assert len(said(grove)) == 7
