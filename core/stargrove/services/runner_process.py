"""The detached runner's main function."""

import gc
import os
import signal
import sys
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
from filelock import Timeout

from stargrove.agents.launching import READY, runner_lock
from stargrove.store.folders import Folders
from stargrove.store.opening import open_file

# Long enough to outlast another process's look at the lock.
LOCK_SECONDS = 1.0


def main(data: str, models: str) -> None:
    folders, leave = Folders(Path(data), Path(models)), threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: leave.set())
    lock = runner_lock(folders)
    with ExitStack() as closing, suppress(Timeout):  # another runner has the lock
        database, holder = closing.enter_context(open_file(folders))
        try:
            lock.acquire(LOCK_SECONDS)
        finally:
            _release_starter()
        closing.callback(lock.release)
        # Imported only now, so that the starter does not wait for it.
        from stargrove.services.runner_parts import build_runner

        runner = build_runner(database, holder, folders, closing)
        gc.freeze()  # no collection need walk what the imports made
        _give_way()
        while True:
            runner.run(leave)
            # A start that found the lock held has committed by now, and any later one will find
            # it free and start a runner of its own.
            lock.release()
            if leave.is_set() or not runner.has_work():
                return
            lock.acquire(LOCK_SECONDS)


def _give_way() -> None:
    """The window and a chat come before agents, and before whatever they run."""
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(10)


def _release_starter() -> None:
    with suppress(OSError):  # it may be gone
        os.write(1, READY)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
