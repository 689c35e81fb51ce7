"""Running another program so that nothing of it is left afterwards."""

import json
import os
import queue
import re
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import translate
from pathlib import Path
from typing import IO, Literal

from stargrove.agents import keeper
from stargrove.agents.backends.programs.finding import search_path
from stargrove.children import python_command
from stargrove.progress import ignore

NODE_VARIABLE = "STARGROVE_NODE"
MAX_LINE_BYTES = 16 * 2**20
TAIL_CHARACTERS = 16_000
POLL_SECONDS, DRAIN_SECONDS = 0.1, 30.0

# What programs need to find the user, the system and their tools. None of these is a secret.
_PASSED_ON = """
    HOME USER LOGNAME SHELL TMPDIR TEMP TMP TZ LANG LANGUAGE LC_* XDG_*_HOME XDG_*_DIRS
    XDG_RUNTIME_DIR SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY
    SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT OS USERNAME USERPROFILE HOMEDRIVE HOMEPATH
    APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES* PROGRAMW6432 COMMONPROGRAM* PSMODULEPATH
    NUMBER_OF_PROCESSORS PROCESSOR_ARCHITECTURE DEVELOPER_DIR SDKROOT
    VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT JAVA_HOME ANDROID_HOME GOPATH GOROOT CARGO_HOME RUSTUP_HOME
    NVM_DIR PNPM_HOME BUN_INSTALL VOLTA_HOME GEM_HOME GEM_PATH DOTNET_ROOT CC CXX PKG_CONFIG_PATH
"""

Ending = Literal["exited", "stopped", "timed_out"]


@dataclass(frozen=True)
class Exit:
    """`output` and `errors` are the ends of the two streams. `code` is None unless it exited."""

    ending: Ending
    code: int | None
    output: str
    errors: str


def filtered_environment(node_id: str, *also: str) -> dict[str, str]:
    """Ours, less all but a list of harmless names and `also`, which may hold a `*`."""
    allowed = re.compile("|".join(map(translate, (*_PASSED_ON.split(), *also))))
    return {name: value for name, value in os.environ.items() if allowed.match(name.upper())} | {
        NODE_VARIABLE: node_id,
        "PATH": search_path(),
    }


def command_environment(node_id: str) -> dict[str, str]:
    """For a check, or a command that the user allowed."""
    return filtered_environment(node_id) | {
        # Python trusts a cached module whose source has the same size and second, as a fix may.
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONIOENCODING": "utf-8",
        "NO_COLOR": "1",
        "CI": "true",
    }


def run_command(
    command: Sequence[str] | str,
    *,
    cwd: Path,
    environment: Mapping[str, str],
    stdin: str = "",
    on_line: Callable[[str], object] = ignore,
    merge_errors: bool = False,
    timeout: float | None = None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Exit:
    """Returns, or passes on what a callback raised, only once every descendant has ended.

    A string goes to the system's shell, so it must be the user's own. Standard input is closed
    after `stdin`. `on_line` gets each line of output, without its ending, on the calling thread.
    A program that cannot be started exits with 127, and `errors` says why.
    """
    mark = uuid.uuid4().hex
    order = {
        "command": command if isinstance(command, str) else list(command),
        "cwd": str(cwd),
        "environment": {**environment, keeper.MARK: mark},
        "stdin": stdin,
    }
    deadline = float("inf") if timeout is None else time.monotonic() + timeout
    ending: Ending = "exited"
    with _Kept(order, mark, merge_errors) as kept:
        while not kept.is_over:
            if (line := kept.next_line()) is not None:
                on_line(line)
            if ending == "exited" and not kept.is_over:
                if should_stop():
                    ending = "stopped"
                elif time.monotonic() >= deadline:
                    ending = "timed_out"
                if ending != "exited":
                    kept.cut_lifeline()
    return Exit(ending, kept.code if ending == "exited" else None, *kept.tails())


def _keeper_command() -> list[str]:
    """As a script it needs none of our package, and so starts a quarter sooner."""
    if getattr(sys, "frozen", False):
        return python_command(f"{keeper.__name__}:keep")
    return [sys.executable, "-P", keeper.__file__]


class _Kept:
    """A keeper, and the threads that read from it."""

    def __init__(self, order: object, mark: str, merge_errors: bool) -> None:
        self._process = subprocess.Popen(
            _keeper_command(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if merge_errors else subprocess.PIPE,
            start_new_session=True,
            creationflags=keeper.NO_CONSOLE,
        )
        assert self._process.stdin is not None
        self._lifeline, self._mark = self._process.stdin, mark
        self._lines: queue.Queue[str | None] = queue.Queue(maxsize=256)
        self._tails = ["", ""]
        self._pipes = [pipe for pipe in (self._process.stdout, self._process.stderr) if pipe]
        self._open_pipes = len(self._pipes)
        self._exited_at: float | None = None
        self.is_over = False
        for number, pipe in enumerate(self._pipes):
            threading.Thread(target=self._read, args=(number, pipe), daemon=True).start()
        with suppress(OSError):
            self._lifeline.write(json.dumps(order).encode() + b"\n")
            self._lifeline.flush()

    @property
    def code(self) -> int:
        return self._process.wait()

    def tails(self) -> tuple[str, str]:
        output, errors = (tail[-TAIL_CHARACTERS:] for tail in self._tails)
        return output, errors

    def next_line(self) -> str | None:
        """None if there is none for a moment."""
        # A process that got away from the keeper may hold the pipes open, or write, for ever.
        lingered = self._seconds_since_exit()
        try:
            line = self._lines.get(timeout=POLL_SECONDS)
        except queue.Empty:
            self.is_over = lingered > keeper.GRACE_SECONDS
            return None
        self._open_pipes -= line is None
        self.is_over = self._open_pipes == 0 or lingered > DRAIN_SECONDS
        return line

    def cut_lifeline(self) -> None:
        with suppress(OSError):
            self._lifeline.close()

    def __enter__(self) -> "_Kept":
        return self

    def __exit__(self, *_: object) -> None:
        self.cut_lifeline()
        while not self.is_over:
            self.next_line()
        self._process.wait()
        self._seconds_since_exit()

    def _seconds_since_exit(self) -> float:
        """The first call after a keeper was killed does its job for it."""
        if self._exited_at is None:
            if self._process.poll() is None:
                return 0
            if self.code < 0:
                keeper.end_all(self._mark)
            self._exited_at = time.monotonic()
        return time.monotonic() - self._exited_at

    def _read(self, number: int, pipe: IO[bytes]) -> None:
        with pipe:
            while raw := pipe.readline(MAX_LINE_BYTES):
                line = raw.decode(errors="replace").rstrip("\r\n")
                tail = f"{self._tails[number]}{line}\n"
                is_long = len(tail) > 2 * TAIL_CHARACTERS
                self._tails[number] = tail[-TAIL_CHARACTERS:] if is_long else tail
                if number == 0:
                    self._lines.put(line)
        self._lines.put(None)
