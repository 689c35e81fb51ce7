import json
import threading
from contextlib import closing

import pytest
from typer.testing import CliRunner

from stargrove import Cancelled, Grove, NotFound, SessionBusy, UserError
from stargrove.archive.moving import trees
from stargrove.dialogue.insights import insert_insight
from stargrove.forest.relations import relate
from stargrove.interfaces.cli import app
from stargrove.memory import heuristic
from stargrove.memory.embedders import Embedders
from stargrove.store.database import Database
from tests.rigs.exports import garden, linear, write
from tests.rigs.forest import raw_file, recalled, say, texts, tree

MOVED = """sessions episodes passages vectors unembedded uncompiled memories derived_from notes
    relations insights digest_vectors attachments former_keys former_imports parted_relations
    parted_insights erased_imports episode_labels memory_labels"""
FOLLOW_BY_ID = """messages titles digests summaries system_prompts memory_versions muted bookmarks
    left_out tool_calls splits undigested unindexed undo_steps tree_projects answer_subjects
    unerased import_spans import_sessions import_memories unscanned_episodes unscanned_memories
    agent_nodes agent_runs agent_iterations agent_steps agent_output agent_events agent_mail"""
STAY = """spaces subjects subject_links receipts receipt_tasks receipt_heads turns changes jobs
    preferences linked_models providers profiles embedder landmarks remote_spending erasures imports
    import_subjects memory_offers documents linked_folders folder_files folder_episodes connectors
    policy_bundles receipt_adoptions compile_runs"""


def found(grove, query, subject):
    return [hit.text for hit in grove.memory.search(query, subject, kinds=["message", "document"])]


def subjects(grove, *session_ids):
    return [grove.sessions.get(each).subject for each in session_ids]


def test_every_table_is_accounted_for(grove):
    with raw_file(grove) as file:
        listed = (
            "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        )
        assert {name for (name,) in file.execute(listed)} == {
            *f"{MOVED} {FOLLOW_BY_ID} {STAY}".split()
        }


def test_any_session_takes_its_whole_tree_to_a_new_subject(scripted, assert_sound):
    grove = scripted
    root, _ = tree(grove, "What grows in shade?", "Ferns, and 苔藓\0 afterNul.")
    stays, _ = tree(grove, "Is the shade of this paint right?")
    fork, binned = grove.sessions.fork(root).id, grove.sessions.fork(root, summary=True).id
    say(grove, binned, "Hostas in shade?")
    grove.sessions.trash(binned)
    grove.digests.edit(root, "Shade plants.")
    grove.insights.put(fork, "Slugs like shade.")
    before, cursor = grove.sessions.get(root), grove.changes.cursor()

    grove.trees.move([fork, fork], " 花园 ")

    assert subjects(grove, root, fork, binned, stays) == [*["花园"] * 3, "personal"]
    after = grove.sessions.get(root)
    assert (after.title, after.digest, after.tip) == (before.title, "Shade plants.", before.tip)
    assert found(grove, "shade", "personal") == ["Is the shade of this paint right?"]
    assert set(found(grove, "shade", "花园")) == {
        "What grows in shade?",
        "Hostas in shade?",
        "Slugs like shade.",
    }
    assert [len(found(grove, "苔藓", each)) for each in ("personal", "花园")] == [0, 1]
    assert "grows" not in grove.memory.context("personal", "What grows in shade?").text
    assert "grows" in grove.memory.context("花园", "What grows in shade?").text
    assert [each.text for each in grove.insights.list(fork)] == ["Slugs like shade."]
    changed = grove.changes.since(cursor)
    assert (changed.trees, changed.sessions) == ({root}, {root, fork, binned})
    assert changed.memory
    assert_sound(grove)


def test_recall_follows_and_old_receipts_stay_and_replay_exactly(scripted, assert_sound):
    grove = scripted
    home, _ = tree(grove, "I am allergic to peanuts.", "Noted.")
    tree(grove, "I am allergic to peanuts.", subject="work")
    for subject in ("personal", "work"):
        grove.memory.compile(subject)
    answer = grove.chat.send(home, "Which snack?")
    asker = grove.sessions.create().id
    turn = grove.chat.send(asker, "Am I allergic to peanuts?").receipt_id
    context = grove.memory.context("personal", "allergic to peanuts").receipt_id
    receipts = [context, turn, answer.receipt_id]
    before = [grove.receipts.replay(each).text for each in receipts]
    assert "I am allergic to peanuts." in before[1]

    grove.trees.move([home], "work")

    assert [each.id for each in grove.receipts.list("personal")] == receipts
    assert grove.receipts.list("work") == []
    replays = [grove.receipts.replay(each) for each in receipts]
    assert [(each.text, each.matches) for each in replays] == [(text, True) for text in before]
    assert replays[0].removed
    assert "I am allergic to peanuts." not in recalled(grove, "Am I allergic to peanuts?")
    assert "I am allergic to peanuts." in recalled(grove, "Allergic to peanuts?", subject="work")
    later = grove.receipts.get(grove.chat.send(home, "And now?").receipt_id)
    assert later.subject == "work"
    assert all(grove.receipts.verify(each).valid for each in [*receipts, later.id])
    assert_sound(grove)


def test_a_mistake_or_a_running_answer_moves_nothing(scripted, script, tree_by_tree):
    grove, (quiet, _), (root, _) = scripted, tree(scripted, "One"), tree(scripted, "Two", "Yes")
    with pytest.raises(NotFound, match="no session nowhere"):
        grove.trees.move([quiet, "nowhere"], "work")
    with pytest.raises(UserError, match="name cannot be used"):
        grove.trees.move([quiet], " ")
    with pytest.raises(TypeError):
        grove.trees.move(quiet, "work")
    with Grove(grove.data_dir, space="other") as other, pytest.raises(NotFound):
        other.trees.move([quiet], "work")
    grove.trees.move([], "work")

    def move_meanwhile():
        with pytest.raises(SessionBusy):
            grove.trees.move([quiet, root], "work")
        return "Refused."

    script.will(move_meanwhile)
    assert grove.chat.send(grove.sessions.fork(root).id, "Go on").text == "Refused."
    assert [subject.id for subject in grove.subjects.list()] == ["personal"]


def test_lines_and_proposals_across_subjects_wait_for_the_trees_to_meet(scripted, tree_by_tree):
    grove = scripted
    one, two, stays = (tree(grove, f"About {n}.", f"It is {n}.")[0] for n in ("A", "B", "C"))
    merged = grove.branches.merge([one, stays]).id
    grove.insights.put(two, "Sent by hand.", sources=[stays])
    ends = [(stays, one), (one, stays), (two, one)]
    sessions = {each: grove.sessions.get(each) for each in (one, two, stays)}
    with closing(Database(grove.data_dir / "stargrove.db")) as file, file.write("default") as step:
        inner, _ = relate(step, one, two, "overlaps"), relate(step, stays, two, "answers")
        for to, source in ends:
            insert_insight(step, sessions[to], "Proposed.", "proposed", [source])

    def state():
        inboxes = [[each.text for each in grove.insights.list(s)] for s in (one, two, stays)]
        return grove.relations.list(), inboxes, grove.branches.opening(merged)

    before, cursor = state(), grove.changes.cursor()
    grove.trees.move([one, two], "work")
    assert state() == ([inner], [[], ["Sent by hand.", "Proposed."], []], before[2])
    assert grove.relations.list("work") == [inner]
    assert grove.changes.since(cursor).relations
    assert stays in grove.changes.since(cursor).sessions
    grove.trees.move([one, two], "personal")
    assert state() == before


def test_a_conversation_imported_into_both_is_kept_twice_and_grows_once(grove, tmp_path):
    said = ["Q1", "A1", "Q2", "A2", "Q3", "A3"]
    grove.imports.run(write(tmp_path, [linear(*said[:2]), garden() | {"conversation_id": "c2"}]))
    grove.imports.run(write(tmp_path, [linear(*said[:4])]))
    grove.imports.run(write(tmp_path, [linear(*said[:2])]), subject="work")
    [resident] = grove.sessions.list("work")
    [visitor] = [each for each in grove.sessions.list("personal") if each.title == "A talk"]

    grove.trees.move([each.id for each in grove.sessions.list("personal")], "work")
    export = write(tmp_path, [linear(*said), garden() | {"conversation_id": "c2"}])
    assert grove.imports.run(export, subject="work").messages == 4
    assert (texts(grove, resident.id), texts(grove, visitor.id)) == (said, said[:4])

    grove.trees.move([visitor.id], "personal")
    assert grove.imports.run(write(tmp_path, [linear(*said)])).messages == 2
    assert texts(grove, visitor.id) == said


def test_a_later_import_into_the_old_subject_continues_the_moved_tree(grove, tmp_path):
    said = ["Q1", "A1", "Q2", "A2", "Q3", "A3"]
    for subject in ("personal", "elsewhere"):
        grove.imports.run(write(tmp_path, [linear(*said[:2])]), subject=subject)
    [session], [twin] = grove.sessions.list("personal"), grove.sessions.list("elsewhere")
    for subject in ("work", "third"):
        grove.trees.move([session.id], subject)
    assert grove.imports.run(write(tmp_path, [linear(*said[:4])])).messages == 2
    assert (texts(grove, session.id), grove.sessions.list("personal")) == (said[:4], [])
    assert found(grove, "Q2", "third") == ["Q2"]

    grove.trees.move([twin.id], "personal")
    grove.imports.run(write(tmp_path, [linear(*said)]))
    assert (texts(grove, session.id), texts(grove, twin.id)) == (said[:4], said)


def test_a_tree_that_moves_while_it_is_compiled_leaves_nothing(scripted, monkeypatch, assert_sound):
    (home, _), statements = tree(scripted, "I live in Lisbon."), heuristic.statements

    def move_meanwhile(*said):
        scripted.trees.move([home], "work")
        return statements(*said)

    monkeypatch.setattr(heuristic, "statements", move_meanwhile)
    assert [len(scripted.memory.compile(each)) for each in ("personal", "work")] == [0, 1]
    assert_sound(scripted)


def test_a_file_goes_with_its_tree_and_a_shared_one_is_in_both(scripted, script, assert_sound):
    grove = scripted
    goes, stays = grove.sessions.create().id, grove.sessions.create().id
    own = grove.episodes.attach(goes, "own.txt", b"Zebra budget")
    shared = grove.episodes.attach(goes, "shared.txt", b"Zebra contract")
    answers = [
        grove.chat.send(goes, "Read these.", bring=[own.id, shared.id]),
        grove.chat.send(stays, "Read this.", bring=[shared.id]),
    ]
    before = grove.memory.search("zebra", "personal")

    for _ in range(2):
        grove.trees.move([goes], "work")
        assert found(grove, "zebra", "personal") == ["Zebra contract"]
        assert sorted(found(grove, "zebra", "work")) == ["Zebra budget", "Zebra contract"]
        assert "Zebra contract" in grove.memory.context("work", "zebra contract").text
        files = grove.chat.brought(answers[0].parent_id)
        assert [(f.title, grove.episodes.get(f.id).subject) for f in files] == [
            ("own.txt", "work"),
            ("shared.txt", "work"),
        ]
        assert [each.sent for each in files] == ["whole", "whole"]
        assert grove.episodes.content(files[1].id) == b"Zebra contract"
        answers.append(grove.chat.send(goes, "Again?"))
        assert "Zebra contract" in script.sent
        assert_sound(grove)

        grove.trees.move([goes], "personal")
        assert (grove.memory.search("zebra", "personal"), found(grove, "zebra", "work")) == (
            before,
            [],
        )
        assert_sound(grove)
    assert all(grove.receipts.replay(each.receipt_id).matches for each in answers)


def test_a_file_of_two_trees_that_both_go_is_not_copied(scripted, tree_by_tree):
    sessions = [scripted.sessions.create().id for _ in range(2)]
    file = scripted.episodes.attach(sessions[0], "plan.txt", b"Zebra plan")
    for each in sessions:
        scripted.chat.send(each, "Read this.", bring=[file.id])
    scripted.trees.move(sessions, "work")
    assert [(hit.id, hit.subject) for hit in scripted.memory.search("zebra")] == [(file.id, "work")]


def test_the_files_of_drafts_are_where_the_drafts_are(scripted):
    goes, stays = scripted.sessions.create().id, scripted.sessions.create().id
    file = scripted.episodes.attach(goes, "plan.txt", b"Zebra plan")
    for each in (goes, stays):
        scripted.sessions.save_draft(each, "Read", [file.id])
    scripted.trees.move([goes], "work")
    [there], [here] = (scripted.sessions.get(each).draft_brings for each in (goes, stays))
    assert {(hit.id, hit.subject) for hit in scripted.memory.search("zebra")} == {
        (there, "work"),
        (here, "personal"),
    }


def test_a_move_cut_short_leaves_whole_trees_and_can_be_finished(
    scripted, tree_by_tree, monkeypatch, assert_sound
):
    ids = sorted(tree(scripted, "I live in Lisbon.", "Fine.")[0] for _ in range(3))
    scripted.memory.compile("personal")
    [memory], finish = scripted.memories.list("personal"), trees.part_and_rejoin

    def fail_on_the_second(transaction, session_ids):
        if session_ids == [ids[1]]:
            raise KeyboardInterrupt
        finish(transaction, session_ids)

    with monkeypatch.context() as patch:
        patch.setattr(trees, "part_and_rejoin", fail_on_the_second)
        with pytest.raises(KeyboardInterrupt):
            scripted.trees.move(ids, "work")
    assert subjects(scripted, *ids) == ["work", "personal", "personal"]
    assert_sound(scripted)
    scripted.trees.move(ids, "work")
    assert [(m.id, m.sources) for m in scripted.memories.list("work")] == [
        (memory.id, memory.sources)
    ]
    assert_sound(scripted)


@pytest.mark.parametrize("bulk", [0, 1000])
def test_the_index_keeps_no_words_under_the_old_keys(scripted, monkeypatch, bulk):
    monkeypatch.setattr(trees, "BULK_PASSAGES", bulk)
    tree(scripted, "Something else")
    scripted.trees.move([tree(scripted, "xqzzyx")[0]], "work")
    with raw_file(scripted) as file:
        held = "SELECT count(*) FROM passage_terms_data WHERE instr(block, CAST('qzzyx' AS BLOB))"
        assert file.execute(held).get == 1
        file.execute(
            """INSERT INTO passage_terms (passage_terms, rowid, terms)
               SELECT 'delete', max(key), 'xqzzyx' FROM passages"""
        )
        assert file.execute(held).get == 0


def test_vectors_are_kept_and_no_other_process_is_fooled(
    local, open_local, monkeypatch, assert_sound
):
    monkeypatch.setattr("stargrove.memory.embedding.landmark_texts", list)  # search needs none
    local.preferences.update(threads=1)
    grove, other, embedded, embed = local, open_local(), [], Embedders.embed
    tree(grove, "I love sourdough bread.")
    grove.memory.compile("personal")
    train, _ = tree(grove, "I love sourdough bread.", "The train leaves at noon")
    grove.memory.compile("personal")
    before = other.memory.search("railway", "personal")
    assert found(other, "railway", "personal") == ["The train leaves at noon"]

    grove.trees.move([train], "work")
    assert grove.index.status().unembedded == 0
    dog, _ = tree(grove, "The puppy barks all night")
    grove.memory.compile("personal")
    # Its vector takes the train's place in the list that the other has already read.
    assert found(other, "dog", "personal")[:1] == ["The puppy barks all night"]
    assert "The train leaves at noon" not in found(other, "railway", "personal")
    assert found(other, "railway", "work") == ["The train leaves at noon"]
    assert [hit.text for hit in other.memory.search("baking", "work", kinds=["memory"])] == [
        "I love sourdough bread."
    ]
    grove.trees.move([train], "personal")
    grove.trees.move([dog], "work")
    assert other.memory.search("railway", "personal") == before

    piano, _ = tree(grove, "The piano is out of tune")

    def move_while_embedding(self, embedder, parts, stop, **options):
        if not embedded:
            grove.trees.move([piano], "work")
            tree(grove, "The volcano erupted")
        embedded.extend(part.text for part in parts)
        return embed(self, embedder, parts, stop, **options)

    monkeypatch.setattr(Embedders, "embed", move_while_embedding)
    grove.memory.compile("personal")
    grove.memory.compile("work")
    assert embedded == ["The piano is out of tune", "The volcano erupted", embedded[0]]
    assert found(grove, "lava", "personal")[:1] == ["The volcano erupted"]
    assert found(grove, "musical instrument", "work")[:1] == ["The piano is out of tune"]
    assert_sound(grove)


def test_the_command(grove):
    root, _ = tree(grove, "Hello", "Hi")
    fork = grove.sessions.fork(root).id
    runner = CliRunner(env={"STARGROVE_DATA_DIR": str(grove.data_dir)})
    done = runner.invoke(app, ["move", fork, root, "--subject", "工作", "--json"])
    assert json.loads(done.stdout) == {"subject": "工作", "tree_ids": [root]}
    assert subjects(grove, root, fork) == ["工作", "工作"]


def test_a_move_reports_its_progress_and_stops_between_trees(scripted, tree_by_tree, assert_sound):
    ids, stop = (
        sorted(tree(scripted, "I live in Lisbon.", "Fine.")[0] for _ in range(3)),
        threading.Event(),
    )
    with pytest.raises(Cancelled):
        scripted.trees.move(
            ids, "work", on_progress=lambda p: p.done == 2 and stop.set(), stop=stop
        )
    assert subjects(scripted, *ids) == ["work", "work", "personal"]
    assert_sound(scripted)
