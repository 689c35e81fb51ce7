"""Making sure that a data folder's runner is up. It outlives whatever started it."""

import os
import subprocess
import sys
from pathlib import Path

from filelock import FileLock, Timeout

from stargrove.agents.processes import NODE_VARIABLE
from stargrove.children import python_command
from stargrove.errors import UserError
from stargrove.store.folders import Folders, writing_to

# A name, since what builds the runner's parts lies above this layer.
RUNNER_ENTRY = "stargrove.services.runner_process:main"
READY = b"ready\n"
LOG_NAME = "runner.log"


def runner_lock(folders: Folders) -> FileLock:
    """The runner holds it for as long as it will take up nodes."""
    return FileLock(folders.locks / "runner.lock", mode=0o600, thread_local=False)


def is_runner_up(folders: Folders) -> bool:
    with _one_at_a_time(folders):
        return _is_locked(folders)


def _one_at_a_time(folders: Folders) -> FileLock:
    """Looking at the runner's lock takes it for a moment, which another look must not see."""
    return FileLock(folders.locks / "runner-start.lock", mode=0o600)


def _is_locked(folders: Folders) -> bool:
    try:
        with runner_lock(folders).acquire(blocking=False):
            return False
    except Timeout:
        return True


def ensure_runner(folders: Folders) -> None:
    """Call it after the write that gives the runner work, and outside any transaction.

    A runner looks for work once more after it lets go of its lock, so its exit cannot lose any.
    """
    with writing_to(folders.data), _one_at_a_time(folders):
        if _is_locked(folders):
            return
        environment = {name: value for name, value in os.environ.items() if name != NODE_VARIABLE}
        with (
            (folders.data / LOG_NAME).open("ab") as log,
            subprocess.Popen(
                python_command(f"{__name__}:detach", str(folders.data), str(folders.models)),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                env=environment,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            ) as go_between,
        ):
            assert go_between.stdout is not None
            answer = go_between.stdout.readline()
    if answer.strip() != READY.strip():
        raise UserError(
            "The process that runs agents could not be started; {path} says why.",
            path=folders.data / LOG_NAME,
        )


def detach(data: str, models: str) -> None:
    """A go-between that exits at once, so that the runner is nobody's child."""
    command = python_command(RUNNER_ENTRY, data, models)
    # A frozen build must not take the runner for a helper that ends before it does.
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
    # Elsewhere it would keep the starter's folder from being removed or unmounted.
    os.chdir(Path(os.sep).resolve())
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        try:
            free = flags | subprocess.CREATE_BREAKAWAY_FROM_JOB
            runner = subprocess.Popen(command, stdin=0, stdout=1, stderr=2, creationflags=free)
        except PermissionError:  # the starter's job lets nothing out
            runner = subprocess.Popen(command, stdin=0, stdout=1, stderr=2, creationflags=flags)
    else:
        runner = subprocess.Popen(command, start_new_session=True)
    os._exit(0 if runner.pid else 1)
