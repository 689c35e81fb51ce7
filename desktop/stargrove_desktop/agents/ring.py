"""An agent's signs: the ring of its budget, and the badge of its state. Neither needs colour."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap

from stargrove_desktop.agents.wording import standing
from stargrove_desktop.sky.sprites import blank, faded
from stargrove_desktop.theme import Theme

if TYPE_CHECKING:
    from stargrove import Node

RING_GAP, BADGE_RADIUS = 10, 8
NOTCHES = 72  # a ring is redrawn only when it has moved by one
TOP, NOTCH = 90 * 16, -360 * 16 // NOTCHES  # Qt counts sixteenths of a degree, anticlockwise
GLYPHS = {
    "running": "play-fill",
    "waiting": "hourglass-simple-bold",
    "awaiting_approval": "hand-palm-fill",
    "paused": "pause-fill",
    "completed": "check-bold",
    "needs_review": "eye-bold",
    "out_of_iterations": "repeat-bold",
    "out_of_time": "timer-bold",
    "out_of_money": "currency-dollar-simple-bold",
    "failed": "warning-fill",
    "stopped": "stop-fill",
    "killed": "x-bold",
    "merged": "git-merge-bold",
    "discarded": "trash-simple-bold",
}
TROUBLES = {"out_of_iterations", "out_of_time", "out_of_money", "failed"}
CALLS = {"running", "awaiting_approval", "completed", "needs_review"}


def notches(node: Node) -> tuple[int, int]:
    """Of what is spent and what is set aside. Any amount at all shows."""
    budget = node.budget
    spent, set_aside = (
        max(round(NOTCHES * amount / budget.cap), 1) if amount and budget.cap else 0
        for amount in (budget.spent, budget.set_aside)
    )
    return min(spent, NOTCHES), max(min(set_aside, NOTCHES - spent), 0)


def look(node: Node | None) -> object:
    """Equal for as long as the map and the outline show the same."""
    return node and (standing(node), node.signal, notches(node))


def badge(theme: Theme, state: str) -> QIcon:
    colour = theme.warning if state in TROUBLES else theme.accent if state in CALLS else None
    return theme.icon(GLYPHS[state], colour)


def draw_ring(
    painter: QPainter, theme: Theme, at: QPointF, radius: float, spent: int, set_aside: int
) -> None:
    """Clockwise from the top: thick for spent, hatched for set aside, a hairline for the rest."""
    box = QRectF(at.x() - radius, at.y() - radius, 2 * radius, 2 * radius)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(faded(theme.muted, 0.7), 1))
    painter.drawArc(box, TOP + (spent + set_aside) * NOTCH, (NOTCHES - spent - set_aside) * NOTCH)
    pen = QPen(QColor(theme.accent), 3, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap)
    painter.setPen(pen)
    painter.drawArc(box, TOP, spent * NOTCH)
    pen.setDashPattern([0.45, 0.65])
    painter.setPen(pen)
    painter.drawArc(box, TOP + spent * NOTCH, set_aside * NOTCH)


def draw_badge(painter: QPainter, theme: Theme, at: QPointF, state: str) -> None:
    painter.setPen(QPen(faded(theme.muted, 0.5), 1))
    painter.setBrush(QColor(theme.panel))
    painter.drawEllipse(at, BADGE_RADIUS, BADGE_RADIUS)
    corner = at.toPoint()
    badge(theme, state).paint(painter, QRect(corner.x() - 6, corner.y() - 6, 12, 12))


def node_sprite(
    theme: Theme, radius: int, state: str, marks: tuple[int, int], density: float
) -> QPixmap:
    """To stamp with its middle on a star. The badge sits where the ring ends, to hide the least."""
    reach = radius + RING_GAP
    half = reach + 2 * BADGE_RADIUS
    sprite, middle = blank(QSize(2 * half, 2 * half), density), QPointF(half, half)
    corner = middle + QPointF(-0.707, -0.707) * (reach + BADGE_RADIUS - 3)
    with QPainter(sprite) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_ring(painter, theme, middle, reach, *marks)
        draw_badge(painter, theme, QPointF(corner.toPoint()), state)
    return sprite
