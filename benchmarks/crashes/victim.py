"""A process that does one work, and the handle by which a trial watches and kills it."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.crashes.groves import Lost, require
from benchmarks.crashes.works import WORKS, Told, values
from stargrove import StorageError

PATIENCE_SECONDS = 120


class Victim:
    """It waits for `go`. With `most_bytes`, no file of it or its children can grow past that."""

    def __init__(self, work: str, folder: Path, variant: int, most_bytes: int = 0) -> None:
        self.work = work
        self.told: Told = []
        self.moments: dict[str, float] = {}
        self._news = threading.Condition()
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__, work, folder, str(variant), str(most_bytes)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=Path(__file__).parents[2],
            # Python would cache a module that the limit had cut short.
            env=os.environ | ({"PYTHONDONTWRITEBYTECODE": "1"} if most_bytes else {}),
        )
        self._listener = threading.Thread(target=self._listen)
        self._listener.start()

    def go(self) -> None:
        assert self._process.stdin is not None
        self._process.stdin.close()

    def hears(self, kind: str, seconds: float) -> bool:
        """Whether it says that, or is gone, within this time."""
        with self._news:
            return bool(self._news.wait_for(lambda: {kind, "gone"} & set(self.moments), seconds))

    def wait_for(self, kind: str) -> None:
        if not self.hears(kind, PATIENCE_SECONDS):
            self.kill(with_children=True)
            raise Lost(f"{self.work} does not hang")

    def kill(self, *, with_children: bool) -> None:
        """Children that are spared must end by themselves."""
        children: list[psutil.Process] = []
        with suppress(psutil.NoSuchProcess):
            children = psutil.Process(self._process.pid).children(recursive=True)
        self._process.kill()
        if with_children:
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.kill()
        self._reap()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while any(map(_is_running, children)):
            require(time.monotonic() < deadline, "children end with their parent")
            time.sleep(0.005)

    def finish(self) -> None:
        self.wait_for("gone")
        require(self._reap() == 0, f"{self.work} ends with a result or a sentence")

    def said(self, kind: str) -> Told:
        return values(self.told, kind)

    def _reap(self) -> int:
        self._listener.join()
        return self._process.wait()

    def _listen(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as lines:
            for line in lines:
                if line.endswith(b"\n"):
                    self.told.append(json.loads(line))
                    self._note(self.told[-1][0])
        self._note("gone")

    def _note(self, kind: str) -> None:
        with self._news:
            self.moments.setdefault(kind, time.monotonic())
            self._news.notify_all()


def _is_running(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def main(work: str, folder: Path, variant: int, most_bytes: int) -> None:
    def tell(*fields: object) -> None:
        print(json.dumps(fields), flush=True)
        if fields[0] == "end":
            with suppress(OSError):
                sizes = [file.stat().st_size for file in folder.rglob("*")]
                tell("sizes", max(sizes), sum(sizes))

    if most_bytes:
        if sys.platform == "win32":
            sys.exit("Windows has no limit on a file's size to stand for a full disk.")
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    tell("ready")
    sys.stdin.read()
    try:
        WORKS[work].run(folder, variant, tell)
    except StorageError as error:
        tell("refused", str(error))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]))
