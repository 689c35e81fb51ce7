"""Keeping the chart up to date. A large sky is read off the GUI thread."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, Signal

from stargrove import ChangeSet, NotFound, UserError
from stargrove_desktop.agents.ring import look
from stargrove_desktop.sky.chart import Chart
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace

SMALL_SKY = 500  # read at once, with no moment of emptiness
MOST_PATCHED = 2500  # past this, building a new chart elsewhere spares the GUI thread


class Atlas(QObject):
    changed = Signal()
    subject_shown = Signal()
    nodes_changed = Signal()  # in a way that shows

    def __init__(self, workspace: Workspace, theme: Theme, parent: QObject) -> None:
        super().__init__(parent)
        self._grove, self._selection = workspace.grove, workspace.selection
        self._background, self._theme = workspace.background, theme
        self._nodes = workspace.nodes
        self.chart = Chart(theme)
        self._digests: dict[str, str] = {}
        # One read runs at a time. What changes meanwhile waits here.
        self._reading = self._needs_all = self._needs_lines = False
        self._trees: set[str] = set()
        self._sessions: set[str] = set()
        workspace.feed.changed.connect(self._follow)
        self._nodes.changed.connect(self._follow_nodes)
        self._selection.subject_changed.connect(self._show_subject)
        self._show_subject()

    def digest(self, star_id: str) -> str:
        if star_id not in self._digests:
            with suppress(NotFound):
                digest = self._grove.digests.get(star_id)
                self._digests[star_id] = digest.text if digest else ""
        return self._digests.get(star_id, "")

    def _show_subject(self) -> None:
        """The first few stars at once, and the rest when they have been read."""
        stars = self._grove.sky.stars(self._selection.subject, limit=SMALL_SKY)
        self.chart = Chart(self._theme, stars)
        self.chart.nodes = self._nodes.all
        self._needs_all, self._needs_lines = len(stars) == SMALL_SKY, True
        self.subject_shown.emit()
        self._catch_up()

    def _follow(self, changes: ChangeSet) -> None:
        self._needs_all |= not changes.complete
        self._needs_lines |= changes.relations
        self._trees |= changes.trees
        self._sessions |= changes.sessions
        self._catch_up()

    def _follow_nodes(self, changed: set[str]) -> None:
        before, self.chart.nodes = self.chart.nodes, self._nodes.all
        if any(look(before.get(each)) != look(self.chart.nodes.get(each)) for each in changed):
            self.nodes_changed.emit()

    def _catch_up(self) -> None:
        if self._reading or not (
            self._needs_all or self._needs_lines or self._trees or self._sessions
        ):
            return
        subject, trees, sessions = self._selection.subject, self._trees, self._sessions
        read = partial(self._read, subject, trees, sessions, self._needs_all)
        is_small = len(self.chart.stars) + len(trees) + len(sessions) < SMALL_SKY
        at_once = is_small and not self._needs_all
        self._trees, self._sessions = set(), set()
        self._needs_all = self._needs_lines = False
        if at_once:
            self._show(subject, read())
        else:
            self._reading = True
            self._background.run(read, partial(self._show, subject), self._fail, self)

    def _read(
        self, subject: str | None, trees: set[str], sessions: set[str], everything: bool
    ) -> Callable[[], Chart]:
        """On any thread. What it returns gives the chart, on the GUI thread."""
        sky = self._grove.sky
        relations, splits = self._grove.relations.list(subject), self._grove.splits.list(subject)
        stars = sky.stars(subject, trees=trees, sessions=sessions, limit=MOST_PATCHED)
        if everything or len(stars) == MOST_PATCHED or len(trees) > MOST_PATCHED:
            chart = Chart(self._theme, sky.stars(subject))
            chart.connect(relations, splits)
            return lambda: chart

        def patch() -> Chart:
            self.chart.update(stars, trees)
            self.chart.connect(relations, splits)
            return self.chart

        return patch

    def _show(self, subject: str | None, make_chart: Callable[[], Chart]) -> None:
        self._reading = False
        if subject == self._selection.subject:
            self.chart = make_chart()
            self.chart.nodes = self._nodes.all
            self._digests.clear()
            self.changed.emit()
        self._catch_up()

    def _fail(self, error: UserError) -> None:
        self._reading, self._needs_all = False, True
        self._background.failed.emit(error)
