"""Every table and column is either carried through an export, or left out for a reason."""

import json
import re
from pathlib import Path
from typing import get_args

from typing_extensions import is_typeddict

from stargrove.archive.export_format import KINDS, MANIFEST
from stargrove.archive.reading.shapes import SHAPES, Manifest
from tests.rigs.forest import raw_file
from tests.rigs.lived_in import (
    another_installation,
    delegate_from,
    export_here,
    live_in,
    restore_here,
)

REBUILT = "rebuilt from what is exported"
WORK = "work that is running or waiting"
MACHINE = "this installation's own set-up"
HISTORY = "a record of what was done to this file"
CAUTION = "a restore never lets more leave"
INERT = "a restored agent is a record, which can reach no folder and no program"
LEFT_OUT = {
    "passage_terms": REBUILT,
    "former_keys": REBUILT,
    "embedder": REBUILT,
    "vectors": REBUILT,
    "landmarks": REBUILT,
    "digest_vectors": REBUILT,
    "receipt_heads": REBUILT,
    "receipt_adoptions": REBUILT,
    "turns": WORK,
    "jobs": WORK,
    "unindexed": WORK,
    "unembedded": WORK,
    "unscanned_episodes": WORK,
    "unscanned_memories": WORK,
    "erasures": WORK,
    "unerased": WORK,
    "compile_runs": WORK,
    "preferences": MACHINE,
    "linked_models": MACHINE,
    "providers": MACHINE,
    "remote_spending": MACHINE,
    "connectors": MACHINE,
    "linked_folders": MACHINE,
    "folder_files": MACHINE,
    "folder_episodes": MACHINE,
    "undo_steps": HISTORY,
    "changes": HISTORY,
    "imports": HISTORY,
    "import_subjects": HISTORY,
    "import_spans": HISTORY,
    "import_sessions": HISTORY,
    "import_memories": HISTORY,
    "erased_imports": HISTORY,
    "subjects.key": REBUILT,
    "episodes.seq": REBUILT,
    "passages.key": REBUILT,
    "spaces.next_plot": REBUILT,
    "memory_offers.id": REBUILT,
    "undigested.due": WORK,
    "spaces.created_at": HISTORY,
    "memory_offers.import_id": HISTORY,
    "spaces.terms": MACHINE,
    "spaces.masks_secrets": CAUTION,
    "subjects.granted": CAUTION,
    "agent_nodes.repo": INERT,
    "agent_nodes.worktree": INERT,
    "agent_iterations.resume": INERT,
    **{f"agent_nodes.{c}": WORK for c in ("signal", "pausing", "step", "approved", "holder")},
    "agent_nodes.clock_since": WORK,
    "agent_steps.id": REBUILT,
    "agent_output.seq": REBUILT,
    "agent_events.seq": REBUILT,
}
# Numbers that mean nothing outside one file, and how to read them.
NAMED = {
    "subject_key": "(SELECT id FROM subjects WHERE key = subject_key)",
    "other_key": "(SELECT id FROM subjects WHERE key = other_key)",
    "episode_seq": "(SELECT id FROM episodes WHERE seq = episode_seq)",
    "step_id": "(SELECT started_at FROM agent_steps WHERE id = step_id)",
}
TABLES = """SELECT name FROM pragma_table_list
            WHERE schema = 'main' AND type IN ('table', 'virtual') AND name NOT GLOB 'sqlite_*'"""


def columns_of(file):
    tables = [name for (name,) in file.execute(TABLES)]
    return {
        table: [c[1:5] for c in file.execute(f"PRAGMA table_info({table})")] for table in tables
    }


def carried(grove):
    """Each table's rows, and the columns that hold nothing but their default."""
    rows, unused = {}, []
    with raw_file(grove) as file:
        for table, columns in columns_of(file).items():
            if table in LEFT_OUT:
                continue
            kept = {c[0]: c[3] for c in columns if f"{table}.{c[0]}" not in LEFT_OUT}
            found = file.execute(f"SELECT {', '.join(NAMED.get(c, c) for c in kept)} FROM {table}")
            rows[table] = sorted((tuple(map(unspaced, row)) for row in found), key=repr)
            unused += [
                f"{table}.{column}"
                for column, default in kept.items()
                if not file.execute(
                    f"SELECT 1 FROM {table} WHERE {column} IS NOT {default or 'NULL'}"
                ).get
            ]
    return rows, unused


def unspaced(cell):
    is_json = isinstance(cell, str) and cell.startswith(("[", "{"))
    return json.loads(cell) if is_json else cell


def test_every_column_comes_back_or_is_left_out_for_a_reason(
    scripted, script, tmp_path, assert_sound, request
):
    elsewhere = another_installation(request, tmp_path)
    delegate_from(scripted, live_in(scripted, script, tmp_path).trip, tmp_path)
    before, unused = carried(scripted)
    assert unused == [], "export these and use them in rigs/lived_in.py, or add them to LEFT_OUT"
    with raw_file(scripted) as file:
        known = {n for t, cs in columns_of(file).items() for n in (t, *(f"{t}.{c[0]}" for c in cs))}
    assert set(LEFT_OUT) <= known

    archive = export_here(scripted, tmp_path / "all.zip")
    assert restore_here(elsewhere, archive).conversations == 7
    after = carried(elsewhere)[0]
    for table, rows in before.items():
        assert after[table] == rows, table
    assert_sound(elsewhere)
    assert elsewhere.messages.bookmarks() == scripted.messages.bookmarks()

    for grove in (elsewhere, scripted):
        cursor, again = grove.changes.cursor(), restore_here(grove, archive)
        assert (again.conversations, again.messages, again.documents) == (0, 0, 0)
        assert carried(grove)[0] == before
        assert not grove.changes.since(cursor).trees


def fields_in(shape):
    """Nested ones too."""
    if is_typeddict(shape):
        return {*shape.__annotations__}.union(*map(fields_in, shape.__annotations__.values()))
    return set().union(*map(fields_in, get_args(shape)))


def test_the_manual_names_every_field():
    page = (Path(__file__).parents[2] / "docs" / "export.md").read_text("utf-8")
    sections = dict(section.split("\n", 1) for section in page.split("\n### ")[1:])
    assert sections.keys() == {MANIFEST, *KINDS}
    for name, shape in (SHAPES | {MANIFEST: Manifest}).items():
        shared = {"messages": "episodes", "insights": "episodes", "memories": "episodes"}
        text = sections[name] + sections[shared.get(name, name)]
        assert fields_in(shape) <= set(re.findall(r"`(\w+)`", text)), name
