-- The bytes of an attached file. Its episode holds its name, and the text that was read from it.
CREATE TABLE attachments (
    id TEXT PRIMARY KEY REFERENCES episodes (id),
    content BLOB NOT NULL
) STRICT;

CREATE INDEX notes_by_source ON notes (source_id);
