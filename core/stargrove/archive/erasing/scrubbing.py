"""Once the rows are gone: getting their old bytes out of every file that we wrote."""

import threading
import time
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

from stargrove.archive.moving.passages import merge_terms
from stargrove.errors import Cancelled, StorageError
from stargrove.store.database import Database, Transaction

TASKS_AT_A_TIME = 500
CHECKPOINT_WAIT_MS = 200
# A writer that is waiting in another process looks again within this time.
GIVE_WAY_SECONDS = 0.11


def drop_tasks_that_cited(transaction: Transaction, after: int) -> int | None:
    """A question often repeats what answered it. Returns where to go on, or None at the end."""
    last: int | None = transaction.value(
        """SELECT max(rowid) FROM (SELECT rowid FROM receipt_tasks WHERE rowid > ?
                                   ORDER BY rowid LIMIT ?)""",
        (after, TASKS_AT_A_TIME),
    )
    transaction.run(
        """DELETE FROM receipt_tasks WHERE rowid > ? AND rowid <= ? AND text != '' AND EXISTS (
               SELECT 1 FROM receipts r CROSS JOIN subjects s ON s.key = r.subject_key,
                    json_each(iif(json_valid(r.body), r.body, '{}'), '$.references') cited
               WHERE r.id = receipt_id AND s.space = ?
                 AND cited.value ->> 0 NOT IN (SELECT id FROM memories)
                 AND NOT EXISTS (SELECT 1 FROM episodes e
                                 WHERE e.id = cited.value ->> 0 AND state != 'erased'))""",
        (after, last, transaction.space),
    )
    return last


def rewrite_index(database: Database, stop: threading.Event) -> None:
    """FTS5's own secure delete is far slower in bulk, and keeps the terms that head its pages."""
    for step in count():
        if stop.wait(GIVE_WAY_SECONDS * (step > 1)):
            raise Cancelled
        with database.write() as transaction:
            if not merge_terms(transaction, first=step == 0):
                return


def give_back_room(database: Database, stop: threading.Event) -> None:
    """Free pages are zeroed already. Rewriting holds up every writer, so it must be worth it."""
    with database.read() as transaction:
        free, pages = (transaction.value(f"PRAGMA {n}_count") for n in ("freelist", "page"))
    if free > pages / 2:
        with suppress(StorageError):  # it needs room itself
            database.rewrite(stop)


def empty_log(path: Path, seconds: float, stop: threading.Event) -> None:
    """It succeeds only once no process reads the file as it was before."""
    deadline = time.monotonic() + seconds
    with closing(Database(path)) as own:
        # A checkpoint keeps every writer out for as long as it waits for a reader.
        own.at_length(f"PRAGMA busy_timeout = {CHECKPOINT_WAIT_MS}")
        while own.at_length("PRAGMA wal_checkpoint(TRUNCATE)", stop=stop)[0][0]:
            if time.monotonic() > deadline:
                raise StorageError(
                    "Another program is reading {path}, so its log cannot be emptied yet; "
                    "close that program.",
                    path=path,
                )
            time.sleep(GIVE_WAY_SECONDS)
