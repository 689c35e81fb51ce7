import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest

from stargrove import Cancelled
from stargrove.store import jobs
from stargrove.store.database import Database
from stargrove.store.leases import Holder
from stargrove.store.migrations import known_steps, migrate
from tests.rigs.processes import wait_until


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(jobs, "RETRY_SECONDS", 0)
    database = Database(tmp_path / "file.db")
    migrate(database, known_steps(), lambda: False)
    yield database
    database.close()


@pytest.fixture
def start_worker(file, tmp_path):
    with ExitStack() as cleanup:

        def start(handler, turn_is_running=lambda: False):
            holder = Holder(tmp_path / "locks")
            holder.enter()
            cleanup.callback(holder.leave)
            worker = jobs.Worker(file, holder, turn_is_running)
            cleanup.callback(worker.close)
            worker.start({"work": handler})
            return worker

        yield start


def enqueue(file, *targets):
    with file.write() as write:
        for target in targets:
            jobs.enqueue(write, "work", target)


def waiting(file):
    with file.read() as read:
        return read.all("SELECT target, attempts, failure FROM jobs")


def test_jobs_run_once_each_in_order_however_many_workers_there_are(file, start_worker):
    done = []
    enqueue(file, *"abcabd")
    for _ in range(3):
        start_worker(lambda job: done.append((job.target, threading.current_thread())))
    wait_until(lambda: not waiting(file))
    assert [target for target, _ in done] == list("abcd")
    assert len({thread for _, thread in done}) == 1


def test_a_turn_interrupts_a_job_which_runs_again_after_it(file, start_worker):
    turn, events = threading.Event(), []

    def work(job):
        events.append("started")
        if len(events) == 1:
            job.stop.wait()
            raise Cancelled

    enqueue(file, "a")
    worker = start_worker(work, turn.is_set)
    wait_until(lambda: events)
    turn.set()
    worker.give_way()
    wait_until(lambda: waiting(file) == [("a", 0, None)])
    assert events == ["started"]
    turn.clear()
    wait_until(lambda: not waiting(file))
    assert events == ["started", "started"]


def test_a_failing_job_is_given_up_without_holding_back_others_or_storing_its_message(
    file, start_worker
):
    def work(job):
        if job.target == "bad":
            raise ValueError("the user's words")

    enqueue(file, "bad", "good")
    start_worker(work)
    wait_until(lambda: waiting(file) == [("bad", jobs.MAX_ATTEMPTS, "ValueError")])


def test_a_job_is_taken_over_only_once_its_holder_is_dead(file, start_worker, tmp_path):
    script = """
import sys, time, pathlib
from stargrove.store import database, jobs, leases
folder = pathlib.Path(sys.argv[1])
holder = leases.Holder(folder / "locks"); holder.enter()
work = lambda job: (print("working", flush=True), time.sleep(600))
jobs.Worker(database.Database(folder / "file.db"), holder, lambda: False).start({"work": work})
time.sleep(600)
"""
    enqueue(file, "a")
    done, looks = [], []
    with subprocess.Popen(
        [sys.executable, "-c", script, tmp_path], stdout=subprocess.PIPE
    ) as other:
        try:
            assert other.stdout.readline().strip() == b"working"
            start_worker(lambda job: done.append(job.target), lambda: looks.append(1))
            wait_until(lambda: len(looks) > 5)
            assert done == []
        finally:
            other.kill()
    wait_until(lambda: done == ["a"])
