"""Bringing a linked folder up to date, in a child process that may be ended at any moment.

A file's stamp is written last, so whatever was cut short is read again. New files are read before
anything is removed, so that a file that moved finds its episode still there.
"""

import json
import time
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from stargrove.archive.removing.removal import remove_episodes
from stargrove.children import Caller
from stargrove.errors import UserError
from stargrove.forest.spaces import Space
from stargrove.memory.file_text import FileReader
from stargrove.memory.passages import Cut, index_new_episodes
from stargrove.progress import Progress
from stargrove.sources.documents.finding import File
from stargrove.sources.documents.folder_rows import (
    REFUSED,
    FolderRow,
    compare,
    load_row,
    no_folder,
    packed,
)
from stargrove.sources.documents.reading import items_of
from stargrove.sources.documents.records import Blank, Item
from stargrove.sources.documents.shelving import (
    BatchMeter,
    Prepared,
    is_known,
    keep_vectors,
    prepare,
    store,
    stored_as,
)
from stargrove.sources.succession import pass_on
from stargrove.store import changes
from stargrove.store.database import Database, Transaction

MOST_PROBLEMS_A_FILE, REMOVAL_BATCH = 5, 200
# Some disks keep times in steps of two seconds, so a second save within one may not show.
SETTLING_SECONDS = 2.5


@dataclass
class _Reading:
    """One file on its way in. `items` are keys that wait for the next commit."""

    file: File
    stamp: str
    digest: str | None = None
    items: list[tuple[str, Prepared | None]] = field(default_factory=list)
    held: set[str] = field(default_factory=set)
    problems: list[UserError] = field(default_factory=list)
    is_cut_short: bool = False
    is_read: bool = False


class FolderSync:
    def __init__(self, database: Path, space: str, folder_id: str) -> None:
        self._space, self._id = Space(Database(database), space), folder_id
        self._counts = Counter[str]()
        self._batch: list[_Reading] = []
        self._meter = BatchMeter()
        self._by_digest: dict[str, int] = {}

    def sync(self, caller: Caller, retry: bool) -> Counter[str]:
        """Removes only once a listing shows nothing new, since files may move meanwhile."""
        tried = set[str]()
        with closing(self._space.database), closing(FileReader()) as reader:
            while True:
                with self._space.read() as transaction:
                    folder = self._folder(transaction)
                    self._by_digest = dict(
                        transaction.all(
                            "SELECT digest, key FROM folder_files WHERE folder_id = ?", (self._id,)
                        )
                    )
                difference = compare(self._space, folder, retry=retry)
                unread = [file for file in difference.unread if file.path not in tried]
                if not unread:
                    break
                tried.update(file.path for file in unread)
                self._read_all(caller, unread, reader, folder.subject_key)
            self._remove_files(caller, difference.gone)
            with self._space.write() as transaction:
                transaction.run(
                    """UPDATE linked_folders SET identity = ?, problem = NULL, synced_at = ?
                       WHERE id = ?""",
                    (difference.identity, time.time(), self._id),
                )
        return self._counts

    def leave(self, caller: Caller) -> Counter[str]:
        """Remove the folder's documents, and then the folder."""
        with closing(self._space.database):
            with self._space.read() as transaction:
                paths = "SELECT path FROM folder_files WHERE folder_id = ?"
                gone = transaction.column(paths, (self._id,))
            self._remove_files(caller, gone)
            with self._space.write() as transaction:
                transaction.run("DELETE FROM linked_folders WHERE id = ?", (self._id,))
        return self._counts

    def _folder(self, transaction: Transaction) -> FolderRow:
        folder = load_row(transaction, self._id)
        if folder.leaving:
            raise no_folder(self._id)
        return folder

    def _read_all(
        self, caller: Caller, files: list[File], reader: FileReader, subject_key: int
    ) -> None:
        done, total = 0, sum(file.size for file in files)
        with self._space.read() as transaction:
            subject = transaction.value("SELECT id FROM subjects WHERE key = ?", (subject_key,))
        for file in files:
            is_settled = abs(time.time() - file.modified_at) > SETTLING_SECONDS
            reading = _Reading(file, file.stamp if is_settled else "")
            self._batch.append(reading)
            for item in items_of(file, reader, subject):
                if self._meter.is_full_with(self._take(reading, item, subject_key)):
                    self._commit()
                    inside = item.position if isinstance(item, Item) else 0
                    caller.emit(Progress("syncing", done + inside, total))
            reading.is_read = True
            done += file.size
        self._commit()

    def _take(self, reading: _Reading, item: Item | UserError, subject_key: int) -> Prepared | None:
        if isinstance(item, Item):
            with self._space.read() as transaction:
                is_new = not is_known(transaction, subject_key, item.key)
            try:
                prepared = prepare(item.key, reading.file, item.read()) if is_new else None
            except UserError as problem:
                item = problem
            else:
                reading.items.append((item.key, prepared))
                reading.digest = item.digest
                return prepared
        if isinstance(item.__cause__, OSError):
            reading.stamp, reading.is_cut_short = REFUSED, True
        if not isinstance(item, Blank):
            self._counts["failed"] += 1
            reading.problems += [item][: MOST_PROBLEMS_A_FILE - len(reading.problems)]
        return None

    def _commit(self) -> None:
        with self._space.write() as transaction:
            subject_key = self._folder(transaction).subject_key
            cuts: dict[str, list[Cut]] = {}
            heirs: dict[str, list[str]] = {}
            keys = [self._store(transaction, subject_key, r, cuts, heirs) for r in self._batch]
            index_new_episodes(transaction, cuts=cuts)
            for new_id, old_ids in heirs.items():
                keep_vectors(transaction, old_ids, new_id)
                for old_id in old_ids:
                    pass_on(transaction, old_id, new_id)
            released = [
                episode_id
                for key, reading in zip(keys, self._batch, strict=True)
                if reading.is_read
                for episode_id in _finish(transaction, key, reading)
            ]
            self._settle(transaction, released)
        self._counts["added"] += len(cuts)
        self._batch = [reading for reading in self._batch if not reading.is_read]
        self._meter = BatchMeter()

    def _store(
        self,
        transaction: Transaction,
        subject_key: int,
        reading: _Reading,
        cuts: dict[str, list[Cut]],
        heirs: dict[str, list[str]],
    ) -> int:
        """Returns the file's key. `heirs` gets the earlier versions of each new document."""
        file_key: int = transaction.value(
            """INSERT INTO folder_files (folder_id, path, stamp) VALUES (?, ?, '')
               ON CONFLICT DO UPDATE SET stamp = '' RETURNING key""",
            (self._id, reading.file.shown),
        )
        joined = []
        for key, prepared in reading.items:
            episode_id = stored_as(transaction, subject_key, key)
            if episode_id is None and not is_known(transaction, subject_key, key):
                if prepared is None:
                    reading.stamp = ""  # it was removed since we looked
                    continue
                episode_id = store(transaction, subject_key, prepared)
                cuts[episode_id] = prepared.cuts
                if reading.digest is not None:
                    heirs[episode_id] = transaction.column(
                        "SELECT episode_id FROM folder_episodes WHERE file_key IN (?, ?)",
                        (file_key, self._by_digest.get(reading.digest)),
                    )
            # What a connector or a program stored under the same key is not ours to remove.
            if transaction.run(
                """INSERT OR IGNORE INTO folder_episodes
                   SELECT ?, episode_id FROM documents WHERE episode_id = ?""",
                (file_key, episode_id),
            ) and (episode_id not in cuts):
                joined.append(episode_id)
            reading.held.add(episode_id or "")
        reading.items.clear()
        _relocate(transaction, joined)
        return file_key

    def _remove_files(self, caller: Caller, paths: list[str]) -> None:
        for start in range(0, len(paths), REMOVAL_BATCH):
            files = """SELECT key FROM folder_files
                       WHERE folder_id = :id AND path IN (SELECT value FROM json_each(:paths))"""
            these = {"id": self._id, "paths": json.dumps(paths[start : start + REMOVAL_BATCH])}
            released = [""]
            while released:
                with self._space.write() as transaction:
                    released = transaction.column(
                        f"""DELETE FROM folder_episodes WHERE (file_key, episode_id) IN (
                                SELECT * FROM folder_episodes WHERE file_key IN ({files})
                                LIMIT {REMOVAL_BATCH}) RETURNING episode_id""",
                        these,
                    )
                    self._settle(transaction, released)
                    # A file that comes back before this is done must be read again.
                    transaction.run(
                        f"UPDATE folder_files SET stamp = '' WHERE key IN ({files})"
                        if released
                        else f"DELETE FROM folder_files WHERE key IN ({files})",
                        these,
                    )
            caller.emit(Progress("syncing", min(start + REMOVAL_BATCH, len(paths)), len(paths)))

    def _settle(self, transaction: Transaction, released: Collection[str]) -> None:
        """An episode goes with the last file that holds it."""
        orphans = set(released) - set(_relocate(transaction, released))
        if orphans:
            remove_episodes(transaction, orphans)
            self._counts["removed"] += len(orphans)


def _finish(transaction: Transaction, file_key: int, reading: _Reading) -> list[str]:
    """Returns what the file no longer holds. One that cannot be read keeps its last good text."""
    transaction.run(
        "UPDATE folder_files SET stamp = ?, digest = ?, problems = ? WHERE key = ?",
        (reading.stamp, reading.digest, packed(reading.problems), file_key),
    )
    if reading.is_cut_short or (reading.problems and not reading.held):
        return []
    return transaction.column(
        """DELETE FROM folder_episodes WHERE file_key = ?
           AND episode_id NOT IN (SELECT value FROM json_each(?)) RETURNING episode_id""",
        (file_key, json.dumps(list(reading.held))),
    )


def _relocate(transaction: Transaction, episode_ids: Iterable[str | None]) -> list[str]:
    """Each is cited in the newest folder that holds it. Returns those that some file holds."""
    held = transaction.column(
        """UPDATE documents SET (root, path) = (
               SELECT root, f.path FROM folder_episodes e JOIN folder_files f ON f.key = file_key
               JOIN linked_folders ON id = folder_id WHERE e.episode_id = documents.episode_id
               ORDER BY folder_id DESC, f.key LIMIT 1)
           WHERE episode_id IN (SELECT episode_id FROM json_each(?)
                                CROSS JOIN folder_episodes ON episode_id = value)
           RETURNING episode_id""",
        (json.dumps(list(episode_ids)),),
    )
    if held:
        changes.record(transaction, "memory")
    return held
