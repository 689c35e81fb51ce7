-- The keys of passages that left a subject. None goes to another passage, and one that returns
-- takes its own again. `now` is its key today, and `husk_id` its file or memory if that is kept
-- only for old receipts, out of the index.
CREATE TABLE former_keys (
    key INTEGER PRIMARY KEY,
    now INTEGER REFERENCES passages ON DELETE SET NULL,
    husk_id TEXT
) STRICT;
CREATE INDEX former_keys_by_passage ON former_keys (now);
CREATE INDEX former_keys_by_husk ON former_keys (husk_id) WHERE husk_id IS NOT NULL;

-- The subjects that an imported tree has left, with the idempotency key of its first message.
CREATE TABLE former_imports (
    subject_key INTEGER NOT NULL REFERENCES subjects ON DELETE CASCADE,
    idempotency_key TEXT NOT NULL,
    tree_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    PRIMARY KEY (subject_key, idempotency_key)
) STRICT, WITHOUT ROWID;
CREATE INDEX former_imports_by_tree ON former_imports (tree_id);

-- The first of a line of copies, made when a memory's sources went to different subjects.
ALTER TABLE memories ADD COLUMN copy_of TEXT;
CREATE INDEX memories_by_heir ON memories (merged_into) WHERE merged_into IS NOT NULL;

-- Relations and proposed insights whose two ends are in different subjects, until they meet again.
CREATE TABLE parted_relations (
    id TEXT PRIMARY KEY,
    from_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    to_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    kind TEXT NOT NULL,
    state TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX parted_relations_by_start ON parted_relations (from_id);
CREATE INDEX parted_relations_by_end ON parted_relations (to_id);

CREATE TABLE parted_insights (
    id TEXT PRIMARY KEY REFERENCES insights ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

CREATE INDEX drafts_that_bring ON sessions (subject_key) WHERE draft_brings != '[]';
