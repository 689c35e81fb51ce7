"""The canary is in no byte of the data folder afterwards, wherever it had spread."""

import random
from contextlib import closing

import pytest

from stargrove import Erased, NotFound
from stargrove.archive.erasing import batches, scrubbing
from stargrove.store.database import Database
from stargrove.store.vault import Replacement, Vault
from tests.rigs.canary import CANARY, ENGLISH, holding
from tests.rigs.forest import raw_file, texts, tree
from tests.rigs.script import call
from tests.rigs.spread import SECRET, Spread


@pytest.fixture
def spread(scripted, script):
    made = Spread(scripted, script)
    assert {"backups", "stargrove.db-wal"} <= holding(scripted.data_dir)
    return made


@pytest.fixture
def _small_batches(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_WEIGHT", 1)


KINDS = ["subject", "session", "tree", "messages"]


@pytest.mark.parametrize("kind", KINDS)
def test_no_byte_is_left_and_the_report_is_what_the_preview_said(
    scripted, spread, kind, assert_sound
):
    target = spread.targets()[kind]
    preview = scripted.erasure.preview(**target)
    report = scripted.erasure.erase(**target)
    assert holding(scripted.data_dir) == set()
    assert (report.erased, report.finished, report.backups_replaced) == (preview.erased, True, 1)
    assert (report.erased.attachments, report.erased.insights, report.erased.memories) == (1, 1, 1)
    assert [backup.kind for backup in scripted.backups.list()] == ["after-erasure"]
    assert texts(scripted, spread.kept) == ["My name is Ada. Where do ferns grow?", "In shade."]
    assert scripted.memory.search("ferns")[0].session_id == spread.kept
    assert not scripted.erasure.is_pending()
    assert_sound(scripted)

    scripted.digests.consolidate()
    scripted.memory.compile("private")
    scripted.close()
    assert holding(scripted.data_dir) == set()


@pytest.mark.usefixtures("_small_batches")
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("moves", [["elsewhere"], ["elsewhere", "private"]])
def test_no_byte_is_left_after_the_tree_was_moved(
    scripted, spread, kind, moves, tree_by_tree, assert_sound
):
    # The new subject knows the same memory and file, so that the move leaves husks behind.
    twin = scripted.sessions.create("elsewhere").id
    file = scripted.episodes.attach(twin, f"{ENGLISH}.txt", f"A file on {CANARY}.".encode())
    scripted.chat.note(twin, SECRET, bring=[file.id])
    scripted.memory.compile("elsewhere")
    for subject in moves:
        scripted.trees.move([spread.root], subject)
    scripted.erasure.erase(sessions=[twin])
    assert "stargrove.db" in holding(scripted.data_dir)
    target = spread.targets(moves[-1])[kind]
    preview = scripted.erasure.preview(**target)
    assert scripted.erasure.erase(**target).erased.messages == preview.erased.messages
    assert holding(scripted.data_dir) == set()
    assert_sound(scripted)


def test_all_that_was_typed_into_a_session_goes_with_it(scripted, script):
    grove = scripted
    root = grove.sessions.create(title=CANARY, system_prompt=CANARY, scope=CANARY).id
    grove.insights.put(root, CANARY)
    grove.chat.send(root, "Hello")
    fork = grove.sessions.fork(root, system_prompt="").id
    grove.chat.edit(root, grove.messages.path(root)[0].id, CANARY)
    grove.sessions.rename(root, "Harmless")
    grove.digests.edit(root, CANARY)
    file = grove.episodes.attach(root, "unsent.txt", CANARY.encode())
    grove.sessions.save_draft(root, CANARY, bring=[file.id])
    grove.erasure.erase(sessions=[root])
    assert holding(grove.data_dir) == set()
    assert texts(grove, fork) == ["", ""]


def test_a_subjects_name_and_instructions_go_also_from_a_tree_that_left_it(scripted):
    grove = scripted
    grove.subjects.set_instructions(CANARY, f"Speak of {CANARY}.")
    grove.memories.add(CANARY, SECRET)
    grove.episodes.add(CANARY, "A note", payload={"on": CANARY}, idempotency_key=ENGLISH)
    grove.memory.link_subjects("personal", [CANARY])
    root = grove.sessions.create(CANARY).id
    before = grove.chat.send(root, "Hello")
    grove.trees.move([root], "personal")
    after = grove.chat.send(root, "Hello again")
    grove.erasure.erase(subject=CANARY)
    assert holding(grove.data_dir) == set()
    assert [subject.id for subject in grove.subjects.list()] == ["personal"]
    assert grove.spaces.list() == ["default"]
    assert grove.messages.get(before.id).receipt_id is None
    assert grove.receipts.replay(after.receipt_id).matches


def test_a_models_split_and_a_fork_named_after_the_question_are_taken_back(scripted, script):
    grove = scripted
    grove.preferences.update(splitting="automatic", split_min_turns=1)
    root = grove.sessions.create().id
    script.will(call("create_child_session", title=CANARY, scope=CANARY, first_prompt=CANARY), "Ok")
    answer = grove.chat.send(root, "Split this.")
    assert CANARY in [session.draft for session in grove.sessions.list()]
    [named] = grove.branches.fan_out(root, ["some/model"], CANARY)
    note = grove.chat.note(named.id, CANARY)
    grove.erasure.erase(episodes=[answer.id, note.id])
    assert holding(grove.data_dir) == set()
    assert len(grove.sessions.list()) == 3


def test_a_merged_memory_goes_and_its_other_part_stands_alone_again(scripted):
    grove = scripted
    _, (secret,) = tree(grove, SECRET)
    tree(grove, "My name is Ada.")
    grove.memory.compile("personal")
    ids = [m.id for m in sorted(grove.memories.list("personal"), key=lambda m: m.text)]
    grove.memories.merge(ids)
    grove.erasure.erase(episodes=[secret])
    assert holding(grove.data_dir) == set()
    assert [(m.text, m.status) for m in grove.memories.list("personal")] == [
        ("My name is Ada.", "active")
    ]


def test_a_memory_that_another_message_says_too_stays_until_that_goes(scripted):
    (_, (first,)), (_, (second,)) = tree(scripted, SECRET), tree(scripted, SECRET)
    scripted.memory.compile("personal")
    assert scripted.erasure.erase(episodes=[first]).erased == Erased(messages=1)
    assert [memory.sources for memory in scripted.memories.list("personal")] == [(second,)]
    assert scripted.erasure.erase(episodes=[second]).erased == Erased(messages=1, memories=1)
    assert holding(scripted.data_dir) == set()


def test_a_file_stays_while_another_message_brings_it_unless_it_is_erased_itself(scripted):
    grove, root = scripted, scripted.sessions.create().id
    file = grove.episodes.attach(root, "a.txt", CANARY.encode())
    first, second = (grove.chat.send(root, text, bring=[file.id]) for text in ("One", "Two"))
    grove.erasure.erase(episodes=[first.parent_id])
    assert grove.episodes.content(file.id) == CANARY.encode()
    assert grove.erasure.erase(episodes=[file.id]).erased == Erased(attachments=1)
    assert holding(grove.data_dir) == set()
    assert grove.chat.brought(second.parent_id) == []
    assert grove.receipts.replay(second.receipt_id).erased


@pytest.mark.parametrize("kind", KINDS[1:])
def test_receipts_still_verify_and_say_what_they_cited(scripted, spread, kind):
    receipts = scripted.receipts
    untouched = scripted.chat.send(spread.kept, "And hostas?").receipt_id
    before = [receipt.id for receipt in receipts.list("private")]
    scripted.erasure.erase(**spread.targets()[kind])
    assert [receipt.id for receipt in receipts.list("private")] == before
    assert {receipts.verify(each).reason for each in [*before, untouched]} == {"ok"}
    assert {(r.matches, r.erased) for r in map(receipts.replay, before)} == {(False, True)}
    assert receipts.get(spread.context.receipt_id).task == ""
    later = scripted.chat.send(spread.other, "Anything else?").receipt_id
    for whole in map(receipts.replay, (untouched, later)):
        assert (whole.matches, whole.erased) == (True, False)


def test_vectors_go_and_search_by_meaning_goes_on(embedding, assert_sound):
    grove = embedding
    gone, _ = tree(grove, "My cat has been sick all week.", "Take her to a vet.")
    kept, _ = tree(grove, "My dog barks at night.", "Walk him before bed.")
    grove.memory.compile("personal")
    grove.digests.reflect("personal")
    assert grove.memory.search("unwell feline")[0].session_id == gone
    with raw_file(grove) as file:
        vectors = file.execute(
            """SELECT vector FROM vectors JOIN passages ON key = passage_key
               JOIN episodes e ON e.seq = episode_seq JOIN messages USING (id) WHERE session_id = ?1
               UNION ALL SELECT about FROM digest_vectors WHERE session_id = ?1""",
            (gone,),
        ).fetchall()
    needles = [vector[:32] for (vector,) in vectors]
    assert len(needles) >= 3
    assert holding(grove.data_dir, needles)
    grove.erasure.erase(sessions=[gone])
    assert holding(grove.data_dir, needles) == set()
    assert {hit.session_id for hit in grove.memory.search("noisy puppy")} == {kept}
    assert_sound(grove)


def _nothing(*_):
    return None


@pytest.mark.parametrize(
    ("owner", "step", "instead", "left_in"),
    [
        (scrubbing, "rewrite_index", _nothing, "stargrove.db"),
        (scrubbing, "drop_tasks_that_cited", _nothing, "stargrove.db"),
        (scrubbing, "empty_log", _nothing, "stargrove.db-wal"),
        (Vault, "replace_all", lambda _: Replacement(None, 0, ()), "backups"),
    ],
)
def test_the_search_finds_what_a_missing_step_leaves(
    scripted, spread, monkeypatch, owner, step, instead, left_in
):
    monkeypatch.setattr(owner, step, instead)
    scripted.erasure.erase(sessions=[spread.root])
    assert left_in in holding(scripted.data_dir)


def test_this_sqlite_leaves_no_copy_where_it_has_moved_a_row_from(tmp_path):
    """Erasure rests on that. SQLite 3.40 leaves about ten here, even with `secure_delete`."""
    chance, rows = random.Random(1), range(5000)
    with closing(Database(tmp_path / "churned.db")) as file, file.write() as transaction:
        transaction.run("CREATE TABLE t (id INTEGER PRIMARY KEY, text TEXT)")
        transaction.run_many(
            "INSERT INTO t VALUES (?1, ?2) ON CONFLICT DO UPDATE SET text = ?2",
            (
                (row, f"<{row % 4}>" * chance.randint(2, chance.choice([20, 120, 300])))
                for row in [*rows, *chance.choices(rows, k=30_000)]
            ),
        )
        transaction.run("UPDATE t SET text = '' WHERE id % 4 = 0")
    assert holding(tmp_path, [b"<1><1>"])
    assert holding(tmp_path, [b"<0><0>"]) == set()


def test_the_file_shrinks_once_most_of_it_is_erased(scripted):
    root = scripted.sessions.create("heavy").id
    scripted.sessions.set_system_prompt(root, "x" * 2_000_000)
    scripted.erasure.erase(subject="heavy")
    assert (scripted.data_dir / "stargrove.db").stat().st_size < 1_000_000


def test_another_space_can_neither_see_nor_erase_it(scripted, spread, open_scripted):
    outsider = open_scripted(space="other")
    for target in spread.targets().values():
        for ask in (outsider.erasure.preview, outsider.erasure.erase):
            with pytest.raises(NotFound):
                ask(**target)
    assert texts(scripted, spread.root)[0] == SECRET
    assert [backup.kind for backup in scripted.backups.list()] == ["manual"]
    assert not scripted.erasure.is_pending()


@pytest.mark.parametrize("merged_again", [False, True])
def test_a_merged_memory_that_a_move_has_copied_goes_in_both_subjects(scripted, merged_again):
    grove, (_, (secret,)) = scripted, tree(scripted, SECRET)
    leaving, _ = tree(grove, "My name is Ada.")
    grove.memory.compile("personal")
    grove.memories.merge([memory.id for memory in grove.memories.list("personal")])
    grove.trees.move([leaving], "work")
    if merged_again:
        [copy] = grove.memories.list("work")
        grove.memories.merge([grove.memories.add("work", "I drink tea.").id, copy.id])
    assert ENGLISH in grove.memories.list("work")[0].text
    grove.erasure.erase(episodes=[secret])
    assert holding(grove.data_dir) == set()
