"""The agent nodes, kept current off the GUI thread. Where there are none, nothing is read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from stargrove import ChangeSet, Grove, UserError
from stargrove_desktop.work.background import Background
from stargrove_desktop.work.feed import Feed

if TYPE_CHECKING:
    from stargrove import Node

# A space, and those of its nodes that are at work, parents first.
AtWork = list[tuple[Grove, list["Node"]]]


def is_at_work(node: Node) -> bool:
    """Whether the runner holds it."""
    return node.is_live and node.state != "paused"


def nodes_at_work(grove: Grove) -> AtWork:
    """In every space, since one runner serves them all. A damaged file must not keep us open."""
    found: AtWork = []
    with suppress(UserError):
        for name in grove.spaces.list():
            with suppress(UserError):
                space = grove if name == grove.spaces.current() else grove.in_space(name)
                nodes = space.agents.list() if space.sky.has_nodes() else []
                if working := list(filter(is_at_work, nodes)):
                    found.append((space, working))
    return found


class Nodes(QObject):
    """`all` has parents first. `news` are the ids of those that the user should look at."""

    changed = Signal(object)  # the ids of those that came, went or differ
    news_changed = Signal()

    def __init__(self, grove: Grove, background: Background, feed: Feed) -> None:
        super().__init__()
        self._grove, self._background = grove, background
        self.all: dict[str, Node] = {}
        self.news: list[str] = []
        # One read runs at a time. What changes meanwhile waits here.
        self._is_reading, self._needs_all = False, True
        self._stale: set[str] = set()
        self._is_awake = False
        feed.changed.connect(self._follow)

    def wake(self) -> None:
        self._is_awake = True
        self.refresh()

    def is_live(self, session_id: str | None) -> bool:
        return session_id in self.all and self.all[session_id].is_live

    def lineage(self, node_id: str | None) -> Iterator[Node]:
        """A node and its ancestors."""
        while node_id in self.all:
            yield (node := self.all[node_id])
            node_id = node.parent_id

    def dismiss_news(self, node_ids: Iterable[str]) -> None:
        seen = set(node_ids)
        self.news = [each for each in self.news if each not in seen]
        self.news_changed.emit()

    def refresh(self, node_ids: Iterable[str] = ()) -> None:
        self._stale.update(node_ids)
        if self._is_reading or not self._is_awake or not (self._needs_all or self._stale):
            return
        # What a child spends shows in the budget of each ancestor.
        wanted = {node.id for each in self._stale for node in self.lineage(each)}
        ids = None if self._needs_all or not self._stale <= wanted else wanted
        self._is_reading, self._needs_all, self._stale = True, False, set()
        self._background.run(partial(self._read, ids), partial(self._take, ids), self._fail)

    def _follow(self, changes: ChangeSet) -> None:
        self._needs_all |= not changes.complete
        self.refresh(changes.agents)

    def _read(self, ids: set[str] | None) -> list[Node]:
        wanted = None if ids is None else list(ids)
        return self._grove.agents.list(ids=wanted) if self._grove.sky.has_nodes() else []

    def _take(self, ids: set[str] | None, nodes: list[Node]) -> None:
        before, found = self.all, {node.id: node for node in nodes}
        asked = before.keys() if ids is None else ids
        kept = {key: found.get(key, node) for key, node in before.items()} | found
        self.all = {key: node for key, node in kept.items() if key in found or key not in asked}
        self._is_reading = False
        if differing := {key for key in {*asked, *found} if before.get(key) != found.get(key)}:
            self._weigh_news(before, differing)
            self.changed.emit(differing)
        self.refresh()

    def _fail(self, _error: UserError) -> None:
        """The user hears of a failing disk from their own next action."""
        self._is_reading, self._needs_all = False, True

    def _weigh_news(self, before: dict[str, Node], differing: set[str]) -> None:
        def standing(node: Node | None) -> object:
            return node and (
                node.state,
                node.outcome,
                node.state == "awaiting_approval" and node.step,
            )

        moved = {
            key for key in differing if standing(before.get(key)) != standing(self.all.get(key))
        }
        fresh = [key for key in self.all if key in moved and self._is_news(key, key in before)]
        if moved:
            self.news = [*(key for key in self.news if key not in moved), *fresh]
            self.news_changed.emit()

    def _is_news(self, node_id: str, was_known: bool) -> bool:
        """A child's ending is its parent's business, and the user knows what they did themself."""
        node = self.all[node_id]
        parent = self.all.get(node.parent_id or "")
        if node.outcome is not None or node.is_record:
            return False
        if node.state == "paused":  # with a reason where it was not the user's doing
            return bool(node.reason) and (parent is None or parent.state != "paused")
        if node.is_live:
            return node.state == "awaiting_approval"
        return parent is None and (was_known or node.state not in ("stopped", "killed"))
