"""The backends by name, and what the form says of each."""

from dataclasses import dataclass

from stargrove.agents.backends.step import Backend
from stargrove.errors import NotFound
from stargrove.models.remote.directory import Directory

BUILTIN = "builtin"
BUILTIN_NOTICE = (
    "It reads and edits only inside its worktree. There is no sandbox: the commands that you "
    "allow run with all your rights."
)


@dataclass(frozen=True)
class AgentBackend:
    """`sandboxed` is whether this system holds the agent's commands in. `notice` says how far.

    `openrouter` is whether it can be routed there. `install` is the command that installs it.
    """

    name: str
    title: str
    installed: bool
    sandboxed: bool
    notice: str
    openrouter: bool
    install: str = ""


class Backends:
    """Making one starts nothing and opens no socket."""

    def __init__(self, builtin: Backend, directory: Directory) -> None:
        self._backends = {BUILTIN: builtin}
        self._directory = directory

    def get(self, name: str) -> Backend:
        if name not in self._backends:
            raise NotFound(
                "There is no backend {name}; choose one of {names}.",
                name=name,
                names=", ".join(self._backends),
            )
        return self._backends[name]

    def describe(self) -> list[AgentBackend]:
        return [AgentBackend(BUILTIN, "Stargrove", True, False, BUILTIN_NOTICE, True)]
