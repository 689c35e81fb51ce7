"""The tool that runs a command, if the user allowed it. No shell gets a model's words."""

import os
import re
import shlex
import shutil
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from stargrove.agents.backends.builtin.files import schema
from stargrove.agents.backends.builtin.places import Refused
from stargrove.agents.processes import command_environment, run_command
from stargrove.dialogue.extensions import Tool

COMMAND_SECONDS = 300
_SHELL_WORD = re.compile(r"&&?|\|\|?|;|<|\d?>>?(&\d|/dev/null)?")
# What only a shell understands, such as `cd web && npm test`, `CI=1 make` or `ruff check *.py`.
_FOR_A_SHELL = re.compile(r"[&|;<>*$`%~\n]|^\w+=")
# Windows hands a batch file's arguments to its shell, and no quoting holds these back.
_UNSAFE_IN_BATCH = re.compile(r'[&|<>^%!"()\r\n]')
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Commands:
    """An allowed command may be followed by more arguments, unless it needs a shell."""

    def __init__(
        self, allowed: Sequence[str], root: Path, node_id: str, room: int, stop: threading.Event
    ) -> None:
        self._allowed, self._root, self._room, self._stop = allowed, root, room, stop
        self._environment = command_environment(node_id) if allowed else {}

    def tools(self) -> list[Tool]:
        about = f"Run a command, with no shell. It must begin with one of: {self._choices}"
        parameters = schema({"command": {"type": "string"}})
        return [Tool("run_command", about, self.run, parameters)] if self._allowed else []

    def run(self, command: str) -> str:
        ended = run_command(
            self._permitted(command),
            cwd=self._root,
            environment=self._environment,
            merge_errors=True,
            timeout=COMMAND_SECONDS,
            should_stop=self._stop.is_set,
        )
        verdict = {
            "exited": f"Exit code {ended.code}.",
            "timed_out": f"Stopped after {COMMAND_SECONDS} seconds.",
            "stopped": "Stopped.",
        }[ended.ending]
        output = _COLOUR.sub("", ended.output).rstrip().encode()
        if len(output) > self._room:  # what went wrong is said last
            end = output[-self._room :]
            output = b"[The start is left out.]\n" + (end.partition(b"\n")[2] or end)
        return f"{verdict}\n{output.decode(errors='ignore')}".rstrip()

    @property
    def _choices(self) -> str:
        return ", ".join(f"`{each}`" for each in self._allowed)

    def _permitted(self, command: str) -> list[str] | str:
        """The words to run, or the user's own line for the shell."""
        try:
            words = words_of(command)
        except ValueError as error:
            raise Refused(f"The command cannot be read: {error}.") from None
        lengths = []
        for line in self._allowed:
            allowed = words_of(line)
            if _FOR_A_SHELL.search(line):
                if words == allowed:
                    return line
            elif allowed and words[: len(allowed)] == allowed:
                lengths.append(len(allowed))
        if not lengths:
            raise Refused(f"The user has not allowed that command. Allowed: {self._choices}")
        added = words[max(lengths) :]
        if any(map(_SHELL_WORD.fullmatch, added)):
            raise Refused("There is no shell. Run one command at a time, with no && | ; or >.")
        for word in filter(self._leads_out, added):
            raise Refused(f"{word!r} names a place outside the project, which is not allowed.")
        return [self._program(words), *words[1:]]

    def _leads_out(self, word: str) -> bool:
        """It stops a slip, such as `--out=/etc`. What the command itself does is not held in."""
        value = re.sub(r"^(--?[\w-]+=|-\w(?=[/\\~.]))", "", word)
        place = Path(os.path.realpath(self._root / value))
        return value.startswith("~") or not place.is_relative_to(self._root)

    def _program(self, words: list[str]) -> str:
        """A bare name is never looked up in the worktree, where the model could put a file."""
        name = words[0]
        folders = [Path(each) for each in os.get_exec_path(self._environment)]
        places = [self._root] if re.search(r"[/\\]", name) else filter(Path.is_absolute, folders)
        endings = os.environ.get("PATHEXT", "").split(";") if sys.platform == "win32" else []
        candidates = (f"{place / name}{ending}" for place in places for ending in (*endings, ""))
        program = next(filter(None, map(shutil.which, candidates)), None)
        if program is None:
            raise Refused(f"{name} is not installed on this computer, or cannot be run.")
        if program.lower().endswith((".bat", ".cmd")) and _UNSAFE_IN_BATCH.search(
            "".join(words[1:])
        ):
            raise Refused(f'The arguments of {name} cannot hold any of & | < > ^ % ! " ( ).')
        return program


def words_of(command: str) -> list[str]:
    """Raises ValueError for an open quotation."""
    if "\0" in command:
        raise ValueError("it holds a null character")
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape = ""
    return list(lexer)
