"""A new table fails here until someone has decided what erasure does with it."""

from tests.rigs.canary import CANARY, ENGLISH, holding
from tests.rigs.exports import garden, write
from tests.rigs.forest import raw_file
from tests.rigs.spread import Spread

# Emptied of a subject's rows by archive/removing.
REMOVED = """subjects subject_links sessions titles episodes messages derived_from muted memories
    memory_versions passages vectors unindexed uncompiled unembedded system_prompts receipts
    receipt_tasks receipt_heads digests digest_vectors undigested summaries notes bookmarks left_out
    insights tool_calls splits relations attachments parted_relations turns undo_steps
    linked_folders erasures unerased agent_nodes"""
# By a foreign key or a trigger, with what they belong to.
FOLLOW = """former_imports parted_insights episode_labels memory_labels answer_subjects
    unscanned_episodes unscanned_memories imports import_subjects import_spans import_sessions
    import_memories tree_projects memory_offers documents folder_files folder_episodes connectors
    erased_imports receipt_adoptions compile_runs agent_runs agent_iterations agent_steps
    agent_output agent_events agent_mail"""
# Ids and numbers, our own sentences, or set-up that belongs to no subject.
STAY = """spaces changes jobs former_keys embedder landmarks remote_spending preferences profiles
    linked_models providers policy_bundles"""


def test_every_table_is_accounted_for(grove):
    with raw_file(grove) as file:
        listed = """SELECT name FROM pragma_table_list
                    WHERE type IN ('table', 'virtual') AND name NOT LIKE 'sqlite%'"""
        tables = {name for (name,) in file.execute(listed)}
        assert tables == {*f"{REMOVED} {FOLLOW} {STAY} passage_terms".split()}
        cascades = "SELECT 1 FROM pragma_foreign_key_list(?) WHERE on_delete = 'CASCADE'"
        assert [t for t in FOLLOW.split() if not file.execute(cascades, (t,)).get] == ["imports"]


def test_erasing_every_subject_empties_every_table_of_theirs(scripted, script, tmp_path):
    grove, spread = scripted, Spread(scripted, script)
    grove.imports.run(write(tmp_path, [garden()]), subject="imported")
    (tmp_path / f"{ENGLISH}.md").write_text(f"# {CANARY}\n\nWrite to ada@example.org.", "utf-8")
    grove.imports.run(tmp_path / f"{ENGLISH}.md", subject="imported")
    grove.relations.link(spread.root, spread.other)
    grove.messages.leave_out(spread.fork, spread.message)
    grove.episodes.mute(spread.message)
    grove.trees.move([spread.root, grove.sessions.list("imported")[0].id], "personal")
    grove.erasure.erase(sessions=[spread.fork])
    for subject in grove.subjects.list():
        grove.erasure.erase(subject=subject.id)
    with raw_file(grove) as file:
        tables = f"{REMOVED} {FOLLOW} passage_terms".split()
        assert [table for table in tables if file.execute(f"SELECT 1 FROM {table}").get] == []
    assert holding(grove.data_dir) == set()


def test_an_erased_document_takes_its_name_along_and_is_not_imported_again(grove, tmp_path):
    (path := tmp_path / f"{ENGLISH}.md").write_text(f"# {CANARY}\n\nOn {CANARY}.", "utf-8")
    grove.imports.run(path)
    [document] = grove.episodes.timeline("personal")
    assert grove.erasure.erase(episodes=[document.id]).erased.documents == 1
    grove.imports.run(path)
    assert (grove.episodes.timeline("personal"), holding(grove.data_dir)) == ([], set())
