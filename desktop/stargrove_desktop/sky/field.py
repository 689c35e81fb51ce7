"""Drawing one frame of the sky."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap

from stargrove_desktop.agents.ring import node_sprite, notches
from stargrove_desktop.agents.wording import described, standing
from stargrove_desktop.language import local_day, tr
from stargrove_desktop.sky import marks
from stargrove_desktop.sky.chart import Numbers, name_of
from stargrove_desktop.sky.dust import Dust
from stargrove_desktop.sky.frame import MOST_NODES, Drag, Frame, Level
from stargrove_desktop.sky.labels import Label, Labels
from stargrove_desktop.sky.lettering import Lettering
from stargrove_desktop.sky.sprites import GLOW, Sprites, faded
from stargrove_desktop.theme import Theme

MOST_GLOWING = 700
MOST_MARKED = 400
MOST_STROKED = 100
HOVER_WIDTH, HOVER_LINES = 300, 9


class StarField:
    def __init__(self, theme: Theme, digest: Callable[[str], str]) -> None:
        self._theme, self._digest = theme, digest
        self._sprites, self._dust = Sprites(theme), Dust(theme)
        self._node_sprite = lru_cache(2 * MOST_NODES)(partial(node_sprite, theme))
        self._letterings: dict[float, Lettering] = {}

    def paint(self, painter: QPainter, frame: Frame, density: float) -> list[Label]:
        if density not in self._letterings:
            self._letterings[density] = Lettering(self._theme, density)
        lettering, spotlight = self._letterings[density], frame.spotlight
        backdrop = self._sprites.backdrop(QSize(*frame.size), density)
        is_dense = len(frame.visible) > MOST_GLOWING
        if is_dense:
            backdrop = backdrop.copy()
            self._dust.draw_frame(backdrop, frame)
        painter.drawImage(0, 0, backdrop)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if not is_dense:
            self._draw_forks(painter, frame)
        self._draw_other_lines(painter, frame)
        if not is_dense:
            self._draw_stars(painter, frame, frame.visible, density)
        if len(spotlight.lit):
            self._draw_hits(painter, frame, density)
        self._draw_nodes(painter, frame, density)
        self._draw_marks(painter, frame)
        labels = Labels(frame, lettering, self._digest).placed
        for label in labels:
            painter.drawPixmap(label.area.topLeft(), label.picture)
        if spotlight.band is not None:
            painter.setPen(QColor(self._theme.accent))
            painter.setBrush(faded(self._theme.accent, 0.12))
            painter.drawRect(spotlight.band)
        if spotlight.drag is not None:
            self._draw_drag(painter, frame, spotlight.drag, lettering)
        elif spotlight.explained in frame.chart.index:
            self._draw_hover_card(painter, frame, frame.chart.index[spotlight.explained], lettering)
        return labels

    def _draw_forks(self, painter: QPainter, frame: Frame) -> None:
        lines, hues = np.hstack([frame.fork_starts, frame.fork_ends]), frame.chart.hues[frame.forks]
        width = 1 if len(lines) <= MOST_STROKED else 0  # a hairline is far quicker
        for hue in set(hues.tolist()):
            painter.setPen(QPen(faded(self._theme.hues[hue], 0.55), width))
            painter.drawLines([QLineF(*line) for line in lines[hues == hue].tolist()])

    def _draw_other_lines(self, painter: QPainter, frame: Frame) -> None:
        chart, theme = frame.chart, self._theme
        for number, arc, strong in zip(frame.relations, frame.arcs, frame.strong, strict=True):
            marks.draw_relation(painter, theme, chart.relations[number].kind, arc, strong=strong)
        for arc in frame.handovers:
            marks.draw_relation(painter, theme, marks.HANDOVER, arc)
        if len(lineage := chart.lineage(frame.spotlight.selected)) > 1:
            painter.setPen(QPen(QColor(theme.hues[chart.hues[lineage[0]]]), 2.2))
            painter.drawPolyline([QPointF(x, y) for x, y in frame.points[lineage].tolist()])
        if frame.level > Level.SUBJECTS:
            for split, at in zip(chart.splits, frame.ghosts.tolist(), strict=True):
                parent = chart.index[split.session_id]
                colour = theme.hues[chart.hues[parent]]
                marks.draw_ghost(painter, colour, QPointF(*at), frame.point(parent))

    def _draw_stars(
        self, painter: QPainter, frame: Frame, numbers: Numbers, density: float
    ) -> None:
        chart, radii = frame.chart, frame.radii(numbers)
        corners = (frame.points[numbers] - (radii * GLOW).round()[:, None]).round().astype(int)
        kinds = np.column_stack([corners, chart.hues[numbers], chart.dimness[numbers], radii])
        for x, y, hue, dimness, radius in kinds.tolist():
            painter.drawPixmap(x, y, self._sprites.star(hue, dimness, radius, density))

    def _draw_hits(self, painter: QPainter, frame: Frame, density: float) -> None:
        lit = frame.spotlight.lit[frame.inside[frame.spotlight.lit]][:MOST_MARKED]
        painter.fillRect(0, 0, *frame.size, faded(self._theme.sky, 0.55))
        self._draw_stars(painter, frame, lit, density)
        for at, radius in frame.spots(lit):
            marks.draw_hit(painter, self._theme, at, radius)

    def _draw_nodes(self, painter: QPainter, frame: Frame, density: float) -> None:
        chart = frame.chart
        for number, (at, radius) in zip(frame.nodes, frame.spots(frame.nodes), strict=True):
            node = chart.nodes[chart.stars[number].id]
            sprite = self._node_sprite(radius, standing(node), notches(node), density)
            half = round(sprite.deviceIndependentSize().width() / 2)
            painter.drawPixmap(round(at.x()) - half, round(at.y()) - half, sprite)

    def _draw_marks(self, painter: QPainter, frame: Frame) -> None:
        chart, theme, spotlight = frame.chart, self._theme, frame.spotlight
        for column, draw in (("answering", marks.draw_answering), ("insights", marks.draw_insight)):
            if frame.level > Level.SUBJECTS or column == "answering":
                marked = np.flatnonzero(chart.rows[column] & frame.inside)[:MOST_MARKED]
                for at, radius in frame.spots(marked):
                    draw(painter, theme, at, radius)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        chosen = spotlight.chosen[frame.inside[spotlight.chosen]]
        painter.setPen(QPen(QColor(theme.accent if len(chosen) <= MOST_MARKED else theme.text), 1))
        if len(chosen) > MOST_MARKED:
            painter.drawPointsNp(*frame.points[chosen].T.copy())
        else:
            painter.setBrush(faded(theme.accent, 0.16))
            for at, radius in frame.spots(chosen):
                corner = QPointF(radius + 5, radius + 5)
                painter.drawRoundedRect(QRectF(at - corner, at + corner), 3, 3)
            painter.setBrush(Qt.BrushStyle.NoBrush)
        for star_id, pen in (
            (spotlight.hovered, QPen(faded(theme.text, 0.4), 1.2)),
            (spotlight.selected, QPen(QColor(theme.text), 1.5)),
            (spotlight.drag.target if spotlight.drag else None, QPen(QColor(theme.accent), 3)),
        ):
            for at, radius in frame.spots(chart.numbers([star_id])):
                painter.setPen(pen)
                painter.drawEllipse(at, radius + 6, radius + 6)

    def _draw_drag(self, painter: QPainter, frame: Frame, drag: Drag, lettering: Lettering) -> None:
        number, to = frame.chart.index[drag.star_id], frame.point_at(drag.to)
        colour = self._theme.hues[frame.chart.hues[number]]
        if drag.moving:
            marks.draw_move(painter, self._theme, to)
        elif drag.does == "fork":
            marks.draw_ghost(painter, colour, to, frame.point(number))
        else:
            colour = self._theme.accent if drag.target else self._theme.muted
            painter.setPen(QPen(QColor(colour), 1.5, Qt.PenStyle.DashLine))
            painter.drawLine(frame.point(number), to)
        if drag.caption:
            _draw_near(painter, frame, to, 26, lettering.plate(drag.caption, style="title"))

    def _draw_hover_card(
        self, painter: QPainter, frame: Frame, number: int, lettering: Lettering
    ) -> None:
        star = frame.chart.stars[number]
        facts = [star.subject, tr("Turns: {count}", count=star.turns)]
        facts.append(local_day(star.active_at))
        digest, note = self._digest(star.id), " · ".join(facts)
        if node := frame.chart.nodes.get(star.id):
            note = f"{star.subject}\n{described(node)}"
        elif star.insights:
            note += "\n" + tr("Insights waiting: {count}", count=star.insights)
        card = lettering.card(name_of(star), digest, note, HOVER_WIDTH, HOVER_LINES)
        _draw_near(painter, frame, frame.point(number), 18, card)


def _draw_near(painter: QPainter, frame: Frame, at: QPointF, gap: int, picture: QPixmap) -> None:
    """Below `at`, or above it where the view ends."""
    size = picture.deviceIndependentSize()
    x = max(min(at.x() - size.width() / 2, frame.size[0] - size.width() - 6), 6)
    fits = at.y() + gap + size.height() < frame.size[1] - 40
    painter.drawPixmap(round(x), round(at.y() + (gap if fits else -gap - size.height())), picture)
