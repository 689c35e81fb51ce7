"""The backends by name, and what the form says of each."""

from dataclasses import dataclass

from stargrove.agents.backends.catalogue import Entry, load_entries
from stargrove.agents.backends.programs.backend import ProgramBackend
from stargrove.agents.backends.programs.claude import Claude
from stargrove.agents.backends.programs.codex import Codex
from stargrove.agents.backends.programs.finding import find_command, search_path
from stargrove.agents.backends.programs.grok import Grok
from stargrove.agents.backends.programs.omp import Omp
from stargrove.agents.backends.programs.opencode import OpenCode
from stargrove.agents.backends.programs.prices import Prices
from stargrove.agents.backends.programs.program import Program
from stargrove.agents.backends.step import Backend
from stargrove.errors import NotFound
from stargrove.models.remote.directory import Directory

BUILTIN = "builtin"


@dataclass(frozen=True)
class AgentBackend:
    """`sandboxed` is whether this system holds the agent's commands in. `notice` says how far.

    `overshoot` says how far a step can pass its allowance, and `openrouter` whether it can be
    routed there. `install` is the command that installs it.
    """

    name: str
    title: str
    installed: bool
    sandboxed: bool
    notice: str
    overshoot: str
    openrouter: bool
    install: str


class Backends:
    """Making or describing them starts nothing and opens no socket."""

    def __init__(self, builtin: Backend, directory: Directory) -> None:
        self._entries, prices = load_entries(), Prices()
        self._programs: dict[str, Program] = {
            "claude": Claude(),
            "codex": Codex(),
            "grok": Grok(),
            "opencode": OpenCode(),
            "omp": Omp(),
        }
        self._backends = {BUILTIN: builtin} | {
            name: ProgramBackend(self._entries[name], program, directory, prices)
            for name, program in self._programs.items()
        }

    def get(self, name: str) -> Backend:
        if name not in self._backends:
            raise NotFound(
                "There is no backend {name}; choose one of {names}.",
                name=name,
                names=", ".join(self._backends),
            )
        return self._backends[name]

    def describe(self) -> list[AgentBackend]:
        path = search_path()
        return [self._described(entry, path) for entry in self._entries.values()]

    def _described(self, entry: Entry, path: str) -> AgentBackend:
        program = self._programs.get(entry.name)
        sandboxed = program is not None and program.has_sandbox(path)
        return AgentBackend(
            entry.name,
            entry.title,
            program is None or find_command(entry.name, path) is not None,
            sandboxed,
            entry.sandbox_notice if sandboxed else entry.notice,
            entry.overshoot,
            entry.openrouter,
            entry.install,
        )
