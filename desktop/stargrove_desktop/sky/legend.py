"""What the map's lines and marks mean."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from stargrove_desktop.controls import label
from stargrove_desktop.language import tr
from stargrove_desktop.sky import marks
from stargrove_desktop.theme import Theme

WIDTH, HEIGHT = 48, 20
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
        grid = QGridLayout(self)
        grid.setContentsMargins(12, 10, 14, 10)
        grid.setVerticalSpacing(1)
        for number, (name, draw) in enumerate(entries.items()):
            grid.addWidget(_Sample(draw), number, 0)
            grid.addWidget(label(name, "caption"), number, 1)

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
