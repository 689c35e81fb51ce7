import pytest

from stargrove.archive.moving import trees
from stargrove.memory.passages import NUMBER_BITS, SHELF_BITS
from stargrove.memory.terms import index_terms
from tests.rigs.forest import raw_file

HOME = f">> {NUMBER_BITS + SHELF_BITS}"
STRAYS = f"""
    SELECT 'passage', key FROM passages LEFT JOIN episodes e ON seq = episode_seq
    LEFT JOIN memories m ON m.id = memory_id
    WHERE key {HOME} != coalesce(e.subject_key, m.subject_key)
    UNION ALL SELECT 'vector', seq FROM vectors WHERE seq >> 32 != passage_key >> 32
    UNION ALL SELECT 'unembedded', passage_key FROM unembedded
    WHERE passage_key NOT IN (SELECT key FROM passages)
    UNION ALL SELECT 'uncompiled', seq FROM uncompiled u JOIN episodes e ON seq = episode_seq
    WHERE u.subject_key != e.subject_key
    UNION ALL SELECT 'episode', e.id FROM episodes e JOIN (
        SELECT id, session_id FROM messages UNION ALL SELECT id, session_id FROM insights
    ) own USING (id) JOIN sessions s ON s.id = session_id WHERE e.subject_key != s.subject_key
    UNION ALL SELECT 'memory', m.id FROM memories m
    JOIN derived_from ON derived_kind = 'memory' AND derived_id = m.id
    JOIN episodes e ON e.id = source_id WHERE e.subject_key != m.subject_key
    UNION ALL SELECT 'merged', m.id FROM memories m JOIN memories heir ON heir.id = m.merged_into
    WHERE heir.subject_key != m.subject_key OR heir.status = 'merged'"""


@pytest.fixture
def tree_by_tree(monkeypatch):
    """Every move is a bulk one, with a transaction for each tree."""
    for limit in ("BATCH_PASSAGES", "BULK_PASSAGES", "GIVE_WAY_SECONDS"):
        monkeypatch.setattr(trees, limit, 0)


@pytest.fixture
def assert_sound():
    """Everything is in its owner's subject, and the keyword index is as if built afresh."""

    def check(grove):
        with raw_file(grove) as file:
            assert file.execute(STRAYS).fetchall() == []
            assert file.execute("PRAGMA foreign_key_check").fetchall() == []
            passages = file.execute(
                """SELECT key, start, length, coalesce(e.text, v.text) FROM passages
                   LEFT JOIN episodes e ON seq = episode_seq
                   LEFT JOIN memory_versions v USING (memory_id, version)"""
            ).fetchall()
            file.execute(
                """INSERT INTO passage_terms (passage_terms) VALUES ('integrity-check');
                   CREATE VIRTUAL TABLE temp.fresh USING fts5(terms, tokenize='porter unicode61');
                   CREATE VIRTUAL TABLE temp.wanted USING fts5vocab(temp, fresh, instance);
                   CREATE VIRTUAL TABLE temp.held USING fts5vocab(main, passage_terms, instance)"""
            )
            file.executemany(
                "INSERT INTO fresh (rowid, terms) VALUES (?, ?)",
                [(key, index_terms(text[at : at + n])) for key, at, n, text in passages],
            )
            held, wanted = (
                file.execute(f"SELECT * FROM {t}").fetchall() for t in ("held", "wanted")
            )
            assert held == wanted
            assert file.execute("SELECT v FROM passage_terms_config WHERE k = 'secure-delete'").get

    return check
