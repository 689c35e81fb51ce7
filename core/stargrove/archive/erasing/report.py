"""What an erasure would take, and what it took."""

from dataclasses import dataclass
from pathlib import Path

from stargrove.errors import UserError


@dataclass(frozen=True)
class Erased:
    """`documents` are all other episodes, and `summaries` include digests."""

    sessions: int = 0
    messages: int = 0
    attachments: int = 0
    documents: int = 0
    insights: int = 0
    memories: int = 0
    summaries: int = 0
    receipts: int = 0
    agents: int = 0


@dataclass(frozen=True)
class ErasurePreview:
    """`forks` are the sessions that stay, with empty nodes for what they inherit.

    `worktrees` counts the agents that are paused first and lose their worktrees, with anything
    that is not committed. Their `branches` stay, as do the transcripts that their programs keep.
    """

    erased: Erased
    forks: int
    worktrees: int = 0
    branches: tuple[str, ...] = ()


@dataclass(frozen=True)
class ErasureReport:
    """With a `problem`, nothing of it can be read any more, but old bytes may still be on disk.

    The erasure then goes on by itself. `unreached` are backup folders that were not connected.
    """

    erased: Erased
    backups_replaced: int = 0
    unreached: tuple[Path, ...] = ()
    problem: UserError | None = None

    @property
    def finished(self) -> bool:
        return self.problem is None
