"""The signs on the map. Each has a shape of its own, so that none depends on its colour."""

import math

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from stargrove_desktop.language import tr
from stargrove_desktop.sky.sprites import faded
from stargrove_desktop.theme import Theme

ARC_POINTS = 17
BEND = 0.16
GHOST_RADIUS = 9
SHORTEST_SIGNED = 36
HANDOVER = "handover"
DASHES = {
    "overlaps": [1, 3],
    "contradicts": [4, 3],
    "answers": [8, 3],
    "linked": [7, 3, 1, 3],
    HANDOVER: [2, 5],
}


def relation_names() -> dict[str, str]:
    return {
        "overlaps": tr("Overlaps"),
        "contradicts": tr("Contradicts"),
        "answers": tr("Answers"),
        "merged": tr("Merged into"),
        "linked": tr("Linked"),
    }


def arcs(starts: NDArray[np.float64], ends: NDArray[np.float64]) -> NDArray[np.float64]:
    """The points of a curve for each pair. Forks are straight, so the two never lie together."""
    along, spans = np.linspace(0, 1, ARC_POINTS)[:, None], (ends - starts)[:, None]
    aside = spans[..., ::-1] * (1, -1) * 2 * BEND
    points: NDArray[np.float64] = starts[:, None] + spans * along + aside * along * (1 - along)
    return points


def draw_relation(
    painter: QPainter, theme: Theme, kind: str, arc: NDArray[np.float64], *, strong: bool = False
) -> None:
    colour = theme.warning if kind == "contradicts" else theme.text if strong else theme.muted
    pen = QPen(faded(colour, 1 if strong else 0.75), 1)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    chord = arc[-1] - arc[0]
    length = math.hypot(*chord)
    if kind in DASHES:
        pen.setDashPattern(DASHES[kind])
    painter.setPen(pen)
    rail = chord[::-1] * (1.6, -1.6) / max(length, 1)
    for line in (arc + rail, arc - rail) if kind == "merged" else (arc,):
        painter.drawPolyline([QPointF(x, y) for x, y in line.tolist()])
    if length >= SHORTEST_SIGNED:
        painter.save()
        painter.translate(*arc[len(arc) // 2])
        painter.rotate(math.degrees(math.atan2(chord[1], chord[0])))
        _draw_sign(painter, theme, kind, QColor(colour))
        painter.restore()


def _draw_sign(painter: QPainter, theme: Theme, kind: str, colour: QColor) -> None:
    painter.setPen(QPen(colour, 1.8 if kind == "contradicts" else 1.2))
    if kind == "overlaps":
        for x in (-2.5, 2.5):
            painter.drawEllipse(QPointF(x, 0), 4, 4)
    elif kind == "contradicts":
        painter.drawLines([QLineF(-4, -4, 4, 4), QLineF(-4, 4, 4, -4)])
    elif kind == HANDOVER:
        for x in (-1, 4):
            painter.drawPolyline([QPointF(x - 4, -4), QPointF(x, 0), QPointF(x - 4, 4)])
    elif kind == "linked":
        painter.setBrush(colour)
        painter.drawRect(-3, -3, 6, 6)
    else:
        painter.setBrush(colour if kind == "answers" else QColor(theme.sky))
        painter.drawPolygon([QPointF(5, 0), QPointF(-4, -4.5), QPointF(-4, 4.5)])


def draw_ghost(painter: QPainter, colour: str, at: QPointF, parent: QPointF | None) -> None:
    """A star that is not there yet."""
    pen = QPen(faded(colour, 0.9), 1.2)
    pen.setDashPattern([2, 2.5])
    painter.setPen(pen)
    painter.setBrush(faded(colour, 0.12))
    if parent is not None and (stem := QLineF(parent, at)).length() > GHOST_RADIUS:
        stem.setLength(stem.length() - GHOST_RADIUS)
        painter.drawLine(stem)
    painter.drawEllipse(at, GHOST_RADIUS, GHOST_RADIUS)
    painter.setPen(QPen(QColor(colour), 1.4))
    painter.drawLines([QLineF(at - arm, at + arm) for arm in (QPointF(4, 0), QPointF(0, 4))])


def draw_insight(painter: QPainter, theme: Theme, star: QPointF, radius: float) -> None:
    """A spark at the star's shoulder."""
    at = star + QPointF(1, -1) * (radius * 0.7 + 6)
    turns = [(n * math.pi / 4, 2.2 if n % 2 else 7.5) for n in range(8)]
    painter.setPen(QPen(QColor(theme.sky), 1))
    painter.setBrush(QColor(theme.text))
    painter.drawPolygon([at + QPointF(math.cos(a), math.sin(a)) * reach for a, reach in turns])


def draw_answering(painter: QPainter, theme: Theme, star: QPointF, radius: float) -> None:
    pen = QPen(QColor(theme.accent), 2.2, Qt.PenStyle.DotLine, Qt.PenCapStyle.RoundCap)
    pen.setDashPattern([0.01, 2.6])
    painter.setPen(pen)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(star, radius + 10, radius + 10)


def draw_hit(painter: QPainter, theme: Theme, star: QPointF, radius: float) -> None:
    """Four rays, for a star that a search found."""
    painter.setPen(QPen(QColor(theme.text), 1.6))
    ways = (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1))
    painter.drawLines([QLineF(star + w * (radius + 3), star + w * (radius + 9)) for w in ways])


def draw_move(painter: QPainter, theme: Theme, star: QPointF) -> None:
    """Four arrowheads, for a star that is being carried."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(theme.text))
    for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        way, aside = QPointF(x, y), QPointF(y, x) * 4
        base = star + way * 18
        painter.drawPolygon([base + aside, base - aside, base + way * 5])
