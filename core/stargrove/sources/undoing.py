"""Undoing an import, in a child process and a batch to a transaction."""

import itertools
import json
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing
from pathlib import Path

from stargrove.archive.import_record import ImportRecord
from stargrove.archive.removing.memories import remove_memories
from stargrove.archive.removing.removal import remove_episodes, remove_sessions
from stargrove.archive.removing.subjects import remove_subject
from stargrove.children import Caller
from stargrove.forest.records import load_session, require_quiet
from stargrove.forest.spaces import Space
from stargrove.progress import Progress
from stargrove.sources.import_report import UndoneImport
from stargrove.sources.undo_plan import IS_REMEMBERED_BY_HAND, Graft, find_graft, trees_of
from stargrove.store import changes
from stargrove.store.database import Database, Transaction

BATCH = 1000  # episodes
# A writer that is waiting in another process looks again this often.
GIVE_WAY_SECONDS = 0.03


class Undoer:
    """With `dry_run` it only counts. With `written_in_too` it spares nothing of the user's."""

    def __init__(
        self, database: Path, space: str, import_id: str, written_in_too: bool, dry_run: bool
    ) -> None:
        self._space, self._id = Space(Database(database), space), import_id
        self._written_in_too, self._dry_run = written_in_too, dry_run
        self._counts = Counter[str]()

    def run(self, caller: Caller) -> UndoneImport:
        with closing(self._space.database):
            if not self._dry_run:
                with self._space.write() as transaction:
                    transaction.run(
                        "UPDATE imports SET state = 'undoing' WHERE id = ?", (self._id,)
                    )
            with self._space.read() as transaction:
                trees = trees_of(transaction, self._id)
            total = len(trees)
            while trees:
                caller.emit(Progress("undoing", total - len(trees), total))
                with self._transaction() as transaction:
                    self._take_trees(transaction, trees)
            for first, last in self._spans():
                with self._transaction() as transaction:
                    self._take_documents(transaction, first, last)
            with self._transaction() as transaction:
                self._take_memories(transaction)
                if not self._dry_run:
                    self._end(transaction)
        return UndoneImport(**self._counts)

    def _transaction(self) -> AbstractContextManager[Transaction]:
        if self._dry_run:
            return self._space.read()
        time.sleep(GIVE_WAY_SECONDS)
        return self._space.write()

    def _take_trees(self, transaction: Transaction, trees: list[str]) -> None:
        """A batch of them, off the end of the list."""
        going, looked_at = Graft(), 0
        while trees and looked_at < BATCH:
            graft = find_graft(transaction, self._id, trees.pop())
            looked_at += len(graft.messages) + 1
            if graft.is_written_in and not self._written_in_too:
                self._counts["written_in"] += 1
            elif graft.later is not None and not graft.is_written_in:
                self._counts["continued"] += 1
                if not self._dry_run:
                    self._hand_over(transaction, graft, ImportRecord(graft.later))
            elif graft.messages or graft.sessions:
                self._counts.update(conversations=1, messages=len(graft.messages))
                going.messages |= graft.messages
                going.sessions |= graft.sessions
        if not self._dry_run:
            _remove(transaction, going)

    def _hand_over(self, transaction: Transaction, graft: Graft, heir: ImportRecord) -> None:
        """The later export holds these messages too, so undoing that one takes them."""
        for first, last in _runs(sorted(graft.seqs)):
            heir.take_span(transaction, first, last)
        transaction.run(
            """UPDATE import_sessions SET import_id = :heir
               WHERE +import_id = :id AND session_id IN (SELECT value FROM json_each(:sessions));
               UPDATE erased_imports SET import_id = :heir WHERE +import_id = :id AND tree_id IN (
                   SELECT tree_id FROM json_each(:sessions) CROSS JOIN sessions s ON s.id = value);
               UPDATE import_subjects SET created = 1 WHERE import_id = :heir AND subject_key IN (
                   SELECT subject_key FROM import_subjects WHERE import_id = :id AND created)""",
            {"heir": heir.id, "id": self._id, "sessions": json.dumps(list(graft.sessions))},
        )

    def _spans(self) -> Iterator[tuple[int, int]]:
        """In pieces of a batch, and only those that hold something other than messages."""
        with self._space.read() as transaction:
            spans = transaction.all(
                """SELECT min(seq), max(seq) FROM import_spans
                   CROSS JOIN episodes e ON seq BETWEEN first_seq AND last_seq
                   WHERE import_id = ? AND NOT EXISTS (SELECT 1 FROM messages WHERE id = e.id)
                   GROUP BY first_seq, seq / ?""",
                (self._id, BATCH),
            )
        yield from spans

    def _take_documents(self, transaction: Transaction, first: int, last: int) -> None:
        """A linked folder keeps what it has adopted, and a message the files that it shows."""
        going = []
        for episode_id, is_file, is_brought, is_remembered in transaction.all(
            f"""SELECT id, EXISTS (SELECT 1 FROM attachments WHERE id = e.id),
                       EXISTS (SELECT 1 FROM notes WHERE source_id = e.id)
                       OR EXISTS (SELECT 1 FROM sessions INDEXED BY drafts_that_bring
                                  WHERE subject_key = e.subject_key AND draft_brings != '[]'
                                    AND instr(draft_brings, e.id)),
                       {IS_REMEMBERED_BY_HAND}
                FROM episodes e WHERE seq BETWEEN ? AND ?
                  AND NOT EXISTS (SELECT 1 FROM messages WHERE id = e.id)
                  AND NOT EXISTS (SELECT 1 FROM insights WHERE id = e.id)
                  AND NOT EXISTS (SELECT 1 FROM folder_episodes WHERE episode_id = e.id)""",
            (first, last),
        ):
            if is_file:
                going += [episode_id] * (not is_brought)
            elif (is_brought or is_remembered) and not self._written_in_too:
                self._counts["written_in"] += 1
            else:
                self._counts["documents"] += 1
                going.append(episode_id)
        if going and not self._dry_run:
            remove_episodes(transaction, going)

    def _take_memories(self, transaction: Transaction) -> None:
        """Those that were restored or accepted. One with sources has gone or stayed with them."""
        rows = transaction.all(
            """SELECT id, m.version > i.version AND NOT ?2 FROM import_memories i
               CROSS JOIN memories m ON id = memory_id WHERE import_id = ?1 AND NOT EXISTS (
                   SELECT 1 FROM derived_from WHERE derived_kind = 'memory' AND derived_id = id)""",
            (self._id, self._written_in_too),
        )
        self._counts["written_in"] += sum(is_reworded for _, is_reworded in rows)
        if not self._dry_run:
            remove_memories(transaction, [each for each, is_reworded in rows if not is_reworded])

    def _end(self, transaction: Transaction) -> None:
        """A subject that the import made goes too, if nothing is left in it.

        One that is local only stays, or importing again would make it anew without that rule.
        """
        tables = "sessions", "episodes", "memories", "connectors", "linked_folders"
        unused = " AND ".join(
            f"NOT EXISTS (SELECT 1 FROM {table} WHERE subject_key = s.key)" for table in tables
        )
        emptied = transaction.column(
            f"""SELECT s.key FROM import_subjects CROSS JOIN subjects s ON s.key = subject_key
                CROSS JOIN imports i ON i.id = import_id
                WHERE import_id = ?1 AND created AND NOT local_only AND {unused}
                  AND (instructions = '' OR instr(sources, '"stargrove"'))
                  AND NOT EXISTS (SELECT 1 FROM memory_offers
                                  WHERE subject_key = s.key AND import_id != ?1)""",
            (self._id,),
        )
        transaction.run("DELETE FROM imports WHERE id = ?", (self._id,))
        for subject_key in emptied:
            remove_subject(transaction, subject_key)
        changes.record(transaction, "everything")


def _remove(transaction: Transaction, going: Graft) -> None:
    for session_id in going.sessions.intersection(
        transaction.column("SELECT session_id FROM turns")
    ):
        require_quiet(load_session(transaction, session_id))
    if going.sessions:
        remove_sessions(transaction, going.sessions)
    rest = transaction.all(
        "SELECT m.id, session_id FROM json_each(?) CROSS JOIN messages m ON m.id = value",
        (json.dumps(list(going.messages)),),
    )
    if rest:
        remove_episodes(transaction, [message_id for message_id, _ in rest])
        transaction.run_many(
            """UPDATE sessions SET active_at = coalesce(
                   (SELECT occurred_at FROM episodes WHERE id = tip), active_at) WHERE id = ?""",
            {row[1:] for row in rest},
        )


def _runs(numbers: list[int]) -> Iterator[tuple[int, int]]:
    for _, run in itertools.groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        members = [number for _, number in run]
        yield members[0], members[-1]
