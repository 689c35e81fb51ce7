"""What the map's lines and marks mean."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from stargrove_desktop.agents import ring
from stargrove_desktop.agents.wording import standing, standing_names
from stargrove_desktop.controls import clear, label
from stargrove_desktop.language import tr
from stargrove_desktop.sky import marks
from stargrove_desktop.theme import Theme

if TYPE_CHECKING:
    from stargrove import Node

WIDTH, HEIGHT = 48, 20
MOST_ROWS = 17  # in one column, on a screen of 720 pixels
MIDDLE = QPointF(WIDTH / 2, HEIGHT / 2)


class Legend(QFrame):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.setProperty("role", "card")
        self.setAccessibleName(tr("Legend"))
        entries: dict[str, Callable[[QPainter], None]] = {tr("Fork"): self._fork}
        for kind, name in marks.relation_names().items():
            entries[name] = partial(self._relation, kind)
        entries[tr("Proposed split")] = lambda painter: marks.draw_ghost(
            painter, theme.hues[0], MIDDLE + QPointF(12, 0), QPointF(2, MIDDLE.y())
        )
        entries[tr("Insight waiting")] = self._insight
        entries[tr("Being answered")] = self._answering
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(12, 10, 14, 10)
        self._grid.setVerticalSpacing(1)
        self._always, self._states = entries, set[str]()
        self._list(entries)

    def explain(self, nodes: "Iterable[Node]") -> None:
        """Of the many states, only those that some agent is in."""
        states = set(map(standing, nodes))
        if states == self._states:
            return
        self._states, entries = states, dict(self._always)
        if states:
            entries[tr("Handed to an agent")] = partial(self._relation, marks.HANDOVER)
            entries[tr("An agent's budget: spent")] = partial(self._ring, ring.NOTCHES, 0)
            entries[tr("An agent's budget: set aside")] = partial(self._ring, 0, ring.NOTCHES)
            entries[tr("An agent's budget: left")] = partial(self._ring, 0, 0)
        for state, name in standing_names().items():
            if state in states:
                entries[tr("Agent: {state}", state=name)] = partial(self._badge, state)
        self._list(entries)

    def _list(self, entries: dict[str, Callable[[QPainter], None]]) -> None:
        clear(self._grid)
        rows = len(entries) if len(entries) <= MOST_ROWS else (len(entries) + 1) // 2
        for number, (name, draw) in enumerate(entries.items()):
            side, line = divmod(number, rows)
            self._grid.addWidget(_Sample(draw), line, 2 * side)
            self._grid.addWidget(label(name, "caption"), line, 2 * side + 1)

    def _ring(self, spent: int, set_aside: int, painter: QPainter) -> None:
        ring.draw_ring(painter, self._theme, MIDDLE, 7.5, spent, set_aside)

    def _badge(self, state: str, painter: QPainter) -> None:
        ring.draw_badge(painter, self._theme, MIDDLE, state)

    def _fork(self, painter: QPainter) -> None:
        painter.setPen(QColor(self._theme.hues[0]))
        painter.drawLine(QPointF(2, MIDDLE.y()), QPointF(WIDTH - 2, MIDDLE.y()))

    def _relation(self, kind: str, painter: QPainter) -> None:
        line = np.linspace((2, MIDDLE.y()), (WIDTH - 2, MIDDLE.y()), 3)
        marks.draw_relation(painter, self._theme, kind, line)

    def _insight(self, painter: QPainter) -> None:
        at = MIDDLE + QPointF(-3, 5)
        self._star(painter, at)
        marks.draw_insight(painter, self._theme, at, 2)

    def _answering(self, painter: QPainter) -> None:
        self._star(painter, MIDDLE)
        marks.draw_answering(painter, self._theme, MIDDLE, -2)

    def _star(self, painter: QPainter, at: QPointF) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(self._theme.hues[0]))
        painter.drawEllipse(at, 3.5, 3.5)


class _Sample(QWidget):
    def __init__(self, draw: Callable[[QPainter], None]) -> None:
        super().__init__()
        self._draw = draw
        self.setFixedSize(WIDTH, HEIGHT)

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._draw(painter)
