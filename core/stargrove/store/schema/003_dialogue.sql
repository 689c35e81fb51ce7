ALTER TABLE changes ADD COLUMN event TEXT;
ALTER TABLE changes ADD COLUMN at REAL;

ALTER TABLE subjects ADD COLUMN instructions TEXT NOT NULL DEFAULT '';

ALTER TABLE sessions DROP COLUMN scope;
ALTER TABLE sessions ADD COLUMN scope_id TEXT;
ALTER TABLE sessions DROP COLUMN digest;
ALTER TABLE sessions ADD COLUMN digest_id TEXT;
-- The session whose openings come before this one's path: itself, or an ancestor.
ALTER TABLE sessions ADD COLUMN opened_by TEXT;
-- JSON lists of names. NULL is all skills, and all tools if the model is known to call them.
ALTER TABLE sessions ADD COLUMN tools TEXT;
ALTER TABLE sessions ADD COLUMN skills TEXT;
-- JSON: what the draft will bring in.
ALTER TABLE sessions ADD COLUMN draft_brings TEXT NOT NULL DEFAULT '[]';
-- How many older messages a summary stood for in this answer's prompt.
ALTER TABLE messages ADD COLUMN summarised INTEGER NOT NULL DEFAULT 0;

CREATE TABLE profiles (
    space TEXT NOT NULL REFERENCES spaces,
    name TEXT NOT NULL,
    prompt TEXT NOT NULL,
    placement TEXT NOT NULL CHECK (placement IN ('prepend', 'append', 'replace')),
    model TEXT,
    skills TEXT,
    tools TEXT,
    PRIMARY KEY (space, name)
) STRICT, WITHOUT ROWID;

-- A session's digest, and any earlier one that was brought in or quoted.
CREATE TABLE digests (
    id TEXT PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions,
    -- The tip that it describes.
    tip TEXT,
    -- 'user', 'sentences', 'program', or a model's name.
    author TEXT NOT NULL,
    created_at REAL NOT NULL,
    about TEXT NOT NULL,
    concluded TEXT NOT NULL,
    open TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX digests_by_session ON digests (session_id);

CREATE TABLE digest_vectors (
    session_id TEXT PRIMARY KEY REFERENCES sessions,
    digest_id TEXT NOT NULL,
    embedder TEXT NOT NULL,
    reflected INTEGER NOT NULL DEFAULT 0,
    about BLOB NOT NULL,
    concluded BLOB,
    open BLOB
) STRICT;

-- Sessions whose path has changed, and when they count as quiet.
CREATE TABLE undigested (
    session_id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    due REAL NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX undigested_by_due ON undigested (due);

CREATE TRIGGER digest_changed_paths AFTER UPDATE OF tip ON sessions WHEN new.tip IS NOT old.tip
BEGIN
    DELETE FROM undigested WHERE session_id = new.id;
    INSERT INTO undigested VALUES (new.id, new.active_at + 90);
END;
CREATE TRIGGER queue_consolidation AFTER INSERT ON undigested
BEGIN
    INSERT INTO jobs (kind, target, run_after) SELECT 'consolidate', '', new.due
    WHERE NOT EXISTS (SELECT 1 FROM jobs WHERE kind = 'consolidate' AND holder IS NULL);
    UPDATE jobs SET run_after = min(run_after, max(new.due, unixepoch())), attempts = 0
    WHERE kind = 'consolidate' AND holder IS NULL;
END;
INSERT INTO undigested SELECT id, active_at FROM sessions WHERE tip IS NOT NULL;

-- It stands for the path down to `message_id`, less the JSON list of messages `without`, in
-- prompts of `context_length` that reach `from_depth`. One that opens a fork has neither.
CREATE TABLE summaries (
    id TEXT PRIMARY KEY,
    tree_id TEXT NOT NULL,
    message_id TEXT NOT NULL REFERENCES messages,
    context_length INTEGER,
    from_depth INTEGER,
    without TEXT NOT NULL,
    author TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX summaries_by_tree ON summaries (tree_id, context_length, from_depth);
CREATE INDEX summaries_by_message ON summaries (message_id);

-- What a user's message brought in, or a session opens with; see memory/notes.py.
CREATE TABLE notes (
    owner_id TEXT NOT NULL,
    number INTEGER NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('summary', 'star', 'episode', 'skill')),
    source_id TEXT NOT NULL,
    title_id TEXT,
    PRIMARY KEY (owner_id, number)
) STRICT, WITHOUT ROWID;

CREATE INDEX notes_by_title ON notes (title_id) WHERE title_id IS NOT NULL;

CREATE TABLE bookmarks (message_id TEXT PRIMARY KEY REFERENCES messages) STRICT;

CREATE TABLE left_out (
    session_id TEXT NOT NULL REFERENCES sessions,
    message_id TEXT NOT NULL REFERENCES messages,
    PRIMARY KEY (session_id, message_id)
) STRICT, WITHOUT ROWID;

-- The text is the episode's, and the sessions that it came from are in derived_from.
CREATE TABLE insights (
    id TEXT PRIMARY KEY REFERENCES episodes (id),
    session_id TEXT NOT NULL REFERENCES sessions,
    state TEXT NOT NULL CHECK (state IN ('proposed', 'waiting', 'carried', 'dismissed')),
    message_id TEXT REFERENCES messages
) STRICT, WITHOUT ROWID;
CREATE INDEX insights_by_session ON insights (session_id, state);
CREATE INDEX insights_by_message ON insights (message_id);

CREATE TABLE tool_calls (
    message_id TEXT NOT NULL REFERENCES messages,
    number INTEGER NOT NULL,
    round INTEGER NOT NULL,
    -- The span of the answer that was written in this round.
    said_start INTEGER NOT NULL,
    said_end INTEGER NOT NULL,
    call_id TEXT NOT NULL,
    name TEXT NOT NULL,
    arguments TEXT NOT NULL,
    outcome TEXT NOT NULL CHECK (outcome IN ('done', 'failed', 'declined')),
    result TEXT NOT NULL,
    -- JSON: references to what the result quotes from this file.
    quotes TEXT NOT NULL,
    PRIMARY KEY (message_id, number)
) STRICT;

-- One without a `prompt` moves the question `message_id` itself.
CREATE TABLE splits (
    id TEXT PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions,
    message_id TEXT NOT NULL REFERENCES messages,
    fork_point TEXT REFERENCES messages,
    state TEXT NOT NULL CHECK (state IN ('proposed', 'made', 'dismissed')),
    child_id TEXT REFERENCES sessions,
    x REAL NOT NULL,
    y REAL NOT NULL,
    profile TEXT,
    title TEXT NOT NULL,
    scope TEXT NOT NULL,
    prompt TEXT
) STRICT;
CREATE INDEX splits_by_session ON splits (session_id);
CREATE INDEX proposed_splits ON splits (x) WHERE state = 'proposed';

CREATE TABLE relations (
    id TEXT PRIMARY KEY,
    from_id TEXT NOT NULL REFERENCES sessions,
    to_id TEXT NOT NULL REFERENCES sessions,
    kind TEXT NOT NULL CHECK (kind IN ('overlaps', 'contradicts', 'answers', 'merged', 'linked')),
    -- A 'kept' line is the user's own, which reflection leaves alone. Undoing it withdraws it.
    state TEXT NOT NULL CHECK (state IN ('drawn', 'kept', 'dismissed', 'withdrawn'))
) STRICT, WITHOUT ROWID;
CREATE INDEX relations_by_start ON relations (from_id);
CREATE INDEX relations_by_end ON relations (to_id);
