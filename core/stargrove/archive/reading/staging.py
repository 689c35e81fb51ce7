"""Checking a whole export before anything changes, and holding its records tree by tree."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import apsw

from stargrove.archive.export_format import MANIFEST, Record, kinds_in, records_file
from stargrove.archive.meter import Meter
from stargrove.archive.reading.export_files import Export
from stargrove.archive.reading.shapes import SHAPES, Manifest, checker
from stargrove.errors import StorageError
from stargrove.progress import OnProgress

_TABLES = """
    PRAGMA journal_mode = off;
    CREATE TABLE records
        (kind TEXT, id TEXT, tree TEXT, parent TEXT, owner TEXT, brings INT, record TEXT);
    CREATE UNIQUE INDEX by_id
        ON records (id, iif(kind IN ('messages', 'insights'), 'episodes', kind));
    CREATE INDEX by_tree ON records (kind, tree);
    CREATE INDEX by_parent ON records (parent) WHERE parent NOT NULL;
    CREATE INDEX by_owner ON records (owner) WHERE owner NOT NULL;
    CREATE TABLE needs (needer TEXT, kind TEXT, id TEXT, tree TEXT);
    BEGIN"""

# The fields that name a record of the same tree, and that record's kind.
_NEEDS = {
    "sessions": {
        "tree": "sessions",
        "parent": "sessions",
        "fork_point": "messages",
        "tip": "messages",
        "left_out": "messages",
        "title": "titles",
    },
    "insights": {"carried_by": "messages"},
    "summaries": {"up_to": "messages"},
    "splits": {"message": "messages", "fork_point": "messages", "child": "sessions"},
    "memories": {"merged_into": "memories"},
    "agents": {"parent": "sessions", "goal": "messages"},
}
_UNMET = """SELECT needer FROM needs n WHERE NOT EXISTS (
    SELECT 1 FROM records INDEXED BY by_id WHERE id = n.id AND kind = n.kind AND tree IS n.tree)"""
_IN_A_RING = """
    WITH RECURSIVE rooted(id) AS (
        SELECT id FROM records WHERE kind = 'sessions' AND parent IS NULL
        UNION SELECT r.id FROM rooted CROSS JOIN records r ON r.parent = rooted.id)
    SELECT count(*) != (SELECT count(*) FROM records WHERE kind = 'sessions') FROM rooted"""

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def checked_manifest(export: Export) -> Record:
    try:
        manifest: Record = checker(Manifest).validate_python(export.manifest())
    except ValueError as error:
        raise export.damaged(MANIFEST) from error
    if not manifest["records"].keys() >= set(kinds_in(manifest["version"])):
        raise export.damaged(MANIFEST)
    return manifest


class Stage:
    """A database with no name, which the system removes however the process ends."""

    def __init__(self) -> None:
        self._file = apsw.Connection("")
        self._file.execute(_TABLES).fetchall()

    def load(
        self, export: Export, on_progress: OnProgress, rename: Callable[[str], str] | None = None
    ) -> None:
        """Raises UserError unless every record is whole and all that it needs is there."""
        manifest = checked_manifest(export)
        listings, kinds = manifest["records"], kinds_in(manifest["version"])
        meter = Meter("verifying", sum(listings[kind]["count"] for kind in kinds), on_progress)
        try:
            for kind in kinds:
                check = checker(SHAPES[kind]).validate_python
                for number, line in enumerate(export.lines(kind, **listings[kind]), 1):
                    try:
                        record = check(json.loads(line), context=rename)
                        self._add(kind, record)
                    except (ValueError, RecursionError, apsw.ConstraintError) as error:
                        raise export.damaged(f"{records_file(kind)}:{number}") from error
                    if file := record.get("file"):
                        export.attachment(file["sha256"], file["bytes"])
                    meter.advance()
            for (kind,) in self._file.execute(_UNMET):
                raise export.damaged(records_file(kind))
            if self._file.execute(_IN_A_RING).get:
                raise export.damaged(records_file("sessions"))
        except (apsw.FullError, apsw.IOError, apsw.CantOpenError) as error:
            raise StorageError(
                "There is no room for temporary files; free some space on the system's disk "
                "and try again."
            ) from error

    def records(self, kind: str, tree: str | None = None) -> Iterator[Record]:
        """In the export's order. Without `tree`, those that belong to none."""
        return self._select("kind = ? AND tree IS ? ORDER BY rowid", (kind, tree))

    def all_sessions(self) -> Iterator[Record]:
        return self._select("kind = 'sessions'", ())

    def all_agents(self) -> Iterator[Record]:
        return self._select("kind = 'agents'", ())

    def bringers(self) -> Iterator[Record]:
        """The messages that bring something in, and the sessions that open with something."""
        return self._select("brings", ())

    def trees(self) -> Iterator[str]:
        listed = "SELECT id FROM records WHERE +kind = 'sessions' AND id = tree ORDER BY rowid"
        return (tree for (tree,) in self._file.execute(listed))

    def held_by(self, subject: str) -> Iterator[str]:
        """The ids of its trees, and of its records that are in none."""
        listed = "SELECT id FROM records WHERE owner = ?"
        return (each for (each,) in self._file.execute(listed, (subject,)))

    def has(self, record_id: str | None) -> bool:
        found = "SELECT EXISTS (SELECT 1 FROM records WHERE id = ?)"
        return bool(self._file.execute(found, (record_id,)).get)

    def count(self, *kinds: str) -> int:
        counted = "SELECT count(*) FROM records WHERE kind = ?"
        return sum(self._file.execute(counted, (kind,)).get for kind in kinds)

    def remove(self, kind: str, record_id: str) -> None:
        self._file.execute("DELETE FROM records WHERE id = ? AND +kind = ?", (record_id, kind))

    def close(self) -> None:
        self._file.close()

    def _select(self, where: str, bindings: tuple[Any, ...]) -> Iterator[Record]:
        rows = self._file.execute(f"SELECT record FROM records WHERE {where}", bindings)
        return (json.loads(text) for (text,) in rows)

    def _add(self, kind: str, record: Record) -> None:
        tree = record.get("tree")
        if "subject" in record:
            self._tree_of("subjects", record["subject"])
        if "session" in record:
            tree = self._tree_of("sessions", record["session"])
        parent = record.get("parent")
        # A message follows its parent, so no path can run in a ring.
        if kind == "messages" and parent and self._tree_of(kind, parent) != tree:
            _refuse(parent)
        for field, needed in _NEEDS.get(kind, {}).items():
            ids = record[field] if isinstance(record[field], list) else [record[field]]
            self._file.executemany(
                "INSERT INTO needs VALUES (?, ?, ?, ?)",
                [(kind, needed, each, tree) for each in ids if each is not None],
            )
        self._file.execute(
            "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                *(kind, record.get("id"), tree, parent if kind == "sessions" else None),
                record.get("subject") if tree in (None, record.get("id")) else None,
                *(bool(record.get("brought") or record.get("opening")), _encode(record)),
            ),
        )

    def _tree_of(self, kind: str, record_id: str) -> str | None:
        found = "SELECT tree FROM records WHERE id = ? AND +kind = ?"
        rows: list[Any] = self._file.execute(found, (record_id, kind)).fetchall()
        tree: str | None = rows[0][0] if rows else _refuse(record_id)
        return tree


def _refuse(record_id: str) -> NoReturn:
    raise ValueError(f"{record_id} is not where it should be")
