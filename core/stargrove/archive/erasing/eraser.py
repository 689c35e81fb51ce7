"""Seeing erasures through, in one process at a time.

An erasure is pending while it has a row in `erasures`, and after that while a marker file exists.
The fresh backup is made under the marker, so that restoring it sets off no second erasure.
"""

import json
import os
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress

from filelock import FileLock, Timeout

from stargrove.agents.launching import LOG_NAME
from stargrove.archive.erasing import scrubbing, worktrees
from stargrove.archive.erasing.batches import Batches
from stargrove.archive.erasing.forgetting import Forgetting
from stargrove.archive.erasing.report import Erased, ErasureReport
from stargrove.archive.erasing.targets import Target
from stargrove.archive.removing import agents
from stargrove.errors import Cancelled, StorageError
from stargrove.forest.spaces import Space
from stargrove.progress import OnProgress, Progress, ignore
from stargrove.store import changes, jobs
from stargrove.store.database import Database, Transaction
from stargrove.store.durable import sync_folder, write_whole
from stargrove.store.folders import Folders, writing_to
from stargrove.store.leases import Holder
from stargrove.store.vault import Replacement, Vault

ERASE_JOB = "erase"
LOOK_AGAIN_SECONDS = 60.0
# After this much work, a writer that waits in another process gets its chance.
GIVE_WAY_AFTER = 2.0
# How long to wait for readers of the old file: when the user asked, and at a start or in a job.
PATIENT_SECONDS, BRIEF_SECONDS = 15.0, 2.0


class Eraser:
    def __init__(
        self,
        database: Database,
        folders: Folders,
        forgetting: Forgetting,
        delete_key: Callable[[str], None],
    ) -> None:
        self._database, self._folders, self._data = database, folders, folders.data
        self._forgetting, self._delete_key = forgetting, delete_key
        self._marker = folders.erasure_marker
        self._lock = FileLock(folders.locks / "erasure.lock", mode=0o600)

    def is_pending(self) -> bool:
        with self._database.read() as transaction:
            return bool(transaction.value("SELECT 1 FROM erasures")) or self._marker.exists()

    def erase(self, space: Space, target: Target, on_progress: OnProgress) -> ErasureReport:
        with writing_to(self._data):
            self._lock.acquire()
        try:
            seq, tally = self._begin(space, target)
            tallies = {seq: tally}
            try:
                backups = self._finish(tallies, on_progress, PATIENT_SECONDS, threading.Event())
            except StorageError as problem:
                return ErasureReport(Erased(**tallies[seq]), problem=problem)
            return ErasureReport(Erased(**tallies[seq]), backups.removed, backups.unreached)
        finally:
            self._lock.release()

    def resume(self, stop: threading.Event | None = None) -> None:
        """Finish what was cut off, unless a living process is at it or the disk is in the way."""
        with suppress(Timeout, StorageError):
            if self.is_pending():
                with self._lock.acquire(blocking=False):
                    if self.is_pending():
                        self._finish({}, ignore, BRIEF_SECONDS, stop or threading.Event())

    def job(self, job: jobs.Job) -> None:
        self.resume(job.stop)
        if self.is_pending():
            with self._database.write() as transaction:
                jobs.enqueue(transaction, ERASE_JOB, delay=LOOK_AGAIN_SECONDS)

    def _begin(self, space: Space, target: Target) -> tuple[int, Counter[str]]:
        """Once this returns, it is final."""
        agents.pause(space, target.agents, Holder(self._folders.locks).is_alive)
        with ExitStack() as on_failure:
            with space.write() as transaction:
                touched = target.agents(transaction)
                agents.require_paused(transaction, touched)
                seq = transaction.value(
                    "INSERT INTO erasures (space) VALUES (?) RETURNING seq", (space.id,)
                )
                counts = target.begin(transaction, seq) + Counter(agents=len(touched.going))
                agents.clear(transaction, touched)
                tally = _tally(transaction, seq, counts)
                changes.record(transaction, "everything")
                jobs.enqueue(transaction, ERASE_JOB, delay=LOOK_AGAIN_SECONDS)
                worktrees.set_aside(touched.nodes, on_failure)
            on_failure.pop_all()
        worktrees.unlink_from_repositories(touched.nodes)
        return seq, tally

    def _finish(
        self,
        tallies: dict[int, Counter[str]],
        on_progress: OnProgress,
        patience: float,
        stop: threading.Event,
    ) -> Replacement:
        # First too, since that frees room, and should not wait for a disk that has none.
        self._empty_caches()
        with self._database.read() as transaction:
            pending = transaction.all("SELECT seq, space, subject_key FROM erasures ORDER BY seq")
        for seq, space, subject_key in pending:
            self._delete_tokens(subject_key)
            batches = Batches(seq, subject_key)
            self._remove_rows(
                Space(self._database, space), seq, batches, tallies, on_progress, stop
            )
        on_progress(Progress("scrubbing"))
        worktrees.sweep(self._folders)
        self._empty_runner_log()
        vault = Vault(self._data)
        with vault.locked(stop):
            if pending:
                scrubbing.rewrite_index(self._database, stop)
                scrubbing.give_back_room(self._database, stop)
                with writing_to(self._data):
                    write_whole(self._marker, b"")
                with self._database.write() as transaction:
                    transaction.run("DELETE FROM erasures")
            scrubbing.empty_log(self._database.path, patience, stop)
            # Only now is it certain that no prompt can be composed with the text any more.
            self._empty_caches()
            on_progress(Progress("backing_up"))
            replaced = vault.replace_all()
        with writing_to(self._data):
            self._marker.unlink(missing_ok=True)
            sync_folder(self._data)
        return replaced

    def _remove_rows(
        self,
        space: Space,
        seq: int,
        batches: Batches,
        tallies: dict[int, Counter[str]],
        on_progress: OnProgress,
        stop: threading.Event,
    ) -> None:
        with space.read() as transaction:
            done, total = 0, batches.remaining(transaction)
        gave_way_at = time.monotonic()
        while True:
            on_progress(Progress("erasing", min(done, total), total))
            if stop.is_set():
                raise Cancelled
            if time.monotonic() > gave_way_at + GIVE_WAY_AFTER:
                time.sleep(scrubbing.GIVE_WAY_SECONDS)
                gave_way_at = time.monotonic()
            with space.write() as transaction:
                if (counts := batches.step(transaction)) is None:
                    changes.record(transaction, "everything")
                    break
                tally = _tally(transaction, seq, counts)
            tallies[seq] = tally
            done += counts["messages"] + counts["documents"] + counts["attachments"]
        after: int | None = 0
        while after is not None:
            with space.write() as transaction:
                after = scrubbing.drop_tasks_that_cited(transaction, after)

    def _delete_tokens(self, subject_key: int | None) -> None:
        with self._database.read() as transaction:
            own = "SELECT id FROM connectors WHERE subject_key = ?"
            connectors = transaction.column(own, (subject_key,))
        for connector_id in connectors:
            self._delete_key(f"connector:{connector_id}")

    def _empty_runner_log(self) -> None:
        """A library's warning or a crash may have quoted anything. The runner may have it open."""
        with writing_to(self._data), suppress(FileNotFoundError):
            os.truncate(self._data / LOG_NAME, 0)

    def _empty_caches(self) -> None:
        with writing_to(self._data):
            self._forgetting.mark.begin_era()
        self._forgetting.catch_up()


def _tally(transaction: Transaction, seq: int, counts: Counter[str]) -> Counter[str]:
    before = transaction.value("SELECT counts FROM erasures WHERE seq = ?", (seq,))
    tally = counts + Counter(json.loads(before))
    transaction.run("UPDATE erasures SET counts = ? WHERE seq = ?", (json.dumps(tally), seq))
    return tally
