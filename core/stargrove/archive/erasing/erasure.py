"""Erasing for good."""

from collections.abc import Sequence
from dataclasses import replace

from stargrove.archive.erasing.eraser import Eraser
from stargrove.archive.erasing.report import Erased, ErasurePreview, ErasureReport
from stargrove.archive.erasing.targets import EpisodesTarget, SessionsTarget, SubjectTarget, Target
from stargrove.forest.spaces import Space
from stargrove.progress import OnProgress, ignore


class Erasure:
    """`grove.erasure`. Name a `subject`, or `sessions`, or `episodes` such as messages.

    A session's forks stay and inherit empty nodes, unless `forks` takes them too.
    """

    def __init__(self, space: Space, eraser: Eraser) -> None:
        self._space, self._eraser = space, eraser

    def preview(
        self,
        *,
        subject: str | None = None,
        sessions: Sequence[str] | None = None,
        episodes: Sequence[str] | None = None,
        forks: bool = False,
    ) -> ErasurePreview:
        target = _target(subject, sessions, episodes, forks)
        with self._space.read() as transaction:
            preview, agents = target.preview(transaction), target.agents(transaction)
        return replace(
            preview,
            erased=replace(preview.erased, agents=len(agents.going)),
            worktrees=sum(not (node.is_record or node.outcome) for node in agents.nodes),
            branches=agents.branches,
        )

    def erase(
        self,
        *,
        subject: str | None = None,
        sessions: Sequence[str] | None = None,
        episodes: Sequence[str] | None = None,
        forks: bool = False,
        on_progress: OnProgress = ignore,
    ) -> ErasureReport:
        """It cannot be stopped or undone, and every backup is replaced by one fresh backup.

        If this raises a UserError, nothing was erased. SessionBusy means that a turn is running
        in one of the trees. Agents that run there are paused.
        """
        target = _target(subject, sessions, episodes, forks)
        if subject is None and not (sessions or episodes):
            return ErasureReport(Erased())
        return self._eraser.erase(self._space, target, on_progress)

    def is_pending(self) -> bool:
        """Whether an erasure, in any space, has yet to get its last bytes off the disk."""
        return self._eraser.is_pending()


def _target(
    subject: str | None, sessions: Sequence[str] | None, episodes: Sequence[str] | None, forks: bool
) -> Target:
    if isinstance(sessions, str) or isinstance(episodes, str):
        raise TypeError("give a list of ids, not one string")
    match subject, sessions, episodes:
        case str(name), None, None:
            return SubjectTarget(name)
        case None, ids, None if ids is not None:
            return SessionsTarget(list(ids), forks)
        case None, None, ids if ids is not None:
            return EpisodesTarget(list(ids))
    raise TypeError("give exactly one of subject, sessions and episodes")
