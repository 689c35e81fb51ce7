"""The one graphics item that draws every star, line and label, in batches."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from stargrove_desktop.language import session_title, tr
from stargrove_desktop.sky import marks
from stargrove_desktop.sky.chart import Chart
from stargrove_desktop.sky.sprites import GLOW, OPACITIES, Sprites, faded
from stargrove_desktop.theme import Theme

EXTENT = 10_000_000.0
MARGIN = 90  # pixels beyond the view in which a star's glow or label can still show
MOST_GLOWING = 1200
MOST_LABELS = 120
LABEL_WIDTH = 160
SHORTEST_LINE = 3


@dataclass
class Drag:
    """A star being pulled to `to`: a fork of it, or the star itself if `moving`."""

    star_id: str
    to: QPointF
    moving: bool
    allowed: bool = True


@dataclass(frozen=True)
class _Frame:
    """The chart in the view's pixels."""

    painter: QPainter
    points: NDArray[np.float64]
    radii: NDArray[np.int64]
    visible: NDArray[np.intp]
    size: tuple[int, int]

    def point(self, number: int) -> QPointF:
        return QPointF(*self.points[number])


class StarField(QGraphicsItem):
    def __init__(self, chart: Chart, sprites: Sprites, theme: Theme) -> None:
        super().__init__()
        self._chart, self._sprites, self._theme = chart, sprites, theme
        self.selected: str | None = None
        self.hovered: str | None = None
        self.drag: Drag | None = None

    def boundingRect(self) -> QRectF:
        return QRectF(-EXTENT, -EXTENT, 2 * EXTENT, 2 * EXTENT)

    def paint(
        self, painter: QPainter, _option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        chart, view, drag = self._chart, painter.worldTransform(), self.drag
        if not chart.stars or widget is None:
            return
        points = chart.places * view.m11() + (view.dx(), view.dy())
        if drag is not None and drag.moving and drag.star_id in chart.index:
            points[chart.index[drag.star_id]] = view.map(drag.to).x(), view.map(drag.to).y()
        size = widget.width(), widget.height()
        inside = ((points > -MARGIN) & (points < np.add(size, MARGIN))).all(axis=1)
        # Stars shrink more slowly than the sky, so that they stay in sight from afar.
        radii = np.maximum(chart.radii * min(view.m11() ** 0.5, 1.5), 1.5).round().astype(np.int64)
        frame = _Frame(painter, points, radii, np.flatnonzero(inside), size)
        painter.setWorldTransform(QTransform())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, frame.visible.size <= MOST_GLOWING)
        self._draw_lines(frame)
        self._draw_proposals(frame, view)
        if drag is not None and not drag.moving and drag.star_id in chart.index:
            self._draw_fork_preview(frame, drag, view.map(drag.to))
        if frame.visible.size <= MOST_GLOWING:
            self._draw_glowing(frame, widget.devicePixelRatioF())
        else:
            self._draw_dots(frame)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._draw_rings(frame)
        self._draw_labels(frame)

    def _draw_lines(self, frame: _Frame) -> None:
        chart = self._chart
        children = np.flatnonzero(chart.parents >= 0)
        ends, starts = frame.points[children], frame.points[chart.parents[children]]
        low, high = np.minimum(starts, ends), np.maximum(starts, ends)
        shown = ((high > 0) & (low < frame.size)).all(axis=1)
        shown &= (high - low).max(axis=1, initial=0) > SHORTEST_LINE
        lines, hues = np.hstack([starts, ends])[shown], chart.hues[children[shown]]
        for hue in np.unique(hues):
            frame.painter.setPen(QPen(faded(self._theme.hues[hue], 0.4), 1))
            frame.painter.drawLines([QLineF(*line) for line in lines[hues == hue].tolist()])
        if len(lineage := chart.lineage(self.selected)) > 1:
            frame.painter.setPen(QPen(faded(self._theme.hues[chart.hues[lineage[0]]], 0.85), 1.8))
            frame.painter.drawPolyline([frame.point(number) for number in lineage])

    def _draw_proposals(self, frame: _Frame, view: QTransform) -> None:
        chart, painter = self._chart, frame.painter
        for line in chart.relations:
            if line.from_id in chart.index and line.to_id in chart.index:
                ends = (frame.points[[chart.index[end]]] for end in (line.from_id, line.to_id))
                marks.draw_relation(painter, self._theme, line.kind, marks.arcs(*ends)[0])
        for split in chart.splits:
            if (number := chart.index.get(split.session_id)) is not None:
                colour, at = self._theme.hues[chart.hues[number]], QPointF(split.x, split.y)
                marks.draw_ghost(painter, colour, view.map(at), frame.point(number))
        for number in frame.visible[:MOST_GLOWING].tolist():
            if chart.stars[number].insights:
                marks.draw_insight(painter, self._theme, frame.point(number), frame.radii[number])

    def _draw_glowing(self, frame: _Frame, density: float) -> None:
        chart, visible = self._chart, frame.visible
        for (x, y), hue, dimness, radius in zip(
            frame.points[visible].tolist(),
            chart.hues[visible].tolist(),
            chart.dimness[visible].tolist(),
            frame.radii[visible].tolist(),
            strict=True,
        ):
            reach = round(radius * GLOW)
            sprite = self._sprites.star(hue, dimness, radius, density)
            frame.painter.drawPixmap(QPointF(x - reach, y - reach), sprite)

    def _draw_dots(self, frame: _Frame) -> None:
        chart, visible = self._chart, frame.visible
        kinds = chart.hues[visible] * len(OPACITIES) + chart.dimness[visible]
        for kind in np.unique(kinds):
            hue, dimness = divmod(int(kind), len(OPACITIES))
            frame.painter.setPen(QPen(faded(self._theme.hues[hue], OPACITIES[dimness]), 2))
            xs, ys = frame.points[visible[kinds == kind]].T.copy()
            frame.painter.drawPointsNp(xs, ys)

    def _draw_rings(self, frame: _Frame) -> None:
        chart, painter = self._chart, frame.painter
        painter.setBrush(Qt.BrushStyle.NoBrush)
        rings = [(self.hovered, 6, QPen(faded(self._theme.text, 0.35), 1.2))]
        rings.append((self.selected, 6, QPen(QColor(self._theme.text), 1.5)))
        if frame.visible.size <= MOST_GLOWING:
            dotted = QPen(QColor(self._theme.accent), 1.6, Qt.PenStyle.DotLine)
            stars = (chart.stars[number] for number in frame.visible.tolist())
            rings.extend((star.id, 11, dotted) for star in stars if star.answering)
        for star_id, gap, pen in rings:
            if star_id in chart.index:
                number = chart.index[star_id]
                painter.setPen(pen)
                radius = int(frame.radii[number]) + gap
                painter.drawEllipse(frame.point(number), radius, radius)

    def _draw_labels(self, frame: _Frame) -> None:
        """The most important first, and none where it would cover another label or a star."""
        chart, painter, metrics = self._chart, frame.painter, frame.painter.fontMetrics()
        marked = [chart.index[i] for i in (self.selected, self.hovered) if i in chart.index]
        others = frame.visible[:0]
        if frame.visible.size <= MOST_GLOWING // 4:
            rank = chart.radii[frame.visible] - 2 * chart.dimness[frame.visible]
            others = frame.visible[np.argsort(-rank, kind="stable")[:MOST_LABELS]]
        reach = frame.radii[others, None]
        taken = np.hstack([frame.points[others] - reach, frame.points[others] + reach])
        for number in dict.fromkeys([*marked, *others.tolist()]):
            star = chart.stars[number]
            title = session_title(star.title, is_fork=star.id != star.tree_id)
            text = metrics.elidedText(title, Qt.TextElideMode.ElideRight, LABEL_WIDTH)
            (x, y), half = frame.points[number], metrics.horizontalAdvance(text) / 2 + 4
            gap, height = frame.radii[number] + 9, metrics.height()
            for top in (y + gap, y - gap - height):
                box = np.array([x - half, top, x + half, top + height])
                covers = ((taken[:, :2] < box[2:]) & (taken[:, 2:] > box[:2])).all(axis=1).any()
                if not covers or (number in marked[:1] and top < y):
                    taken = np.vstack([taken, box])
                    painter.setPen(self._theme.text if number in marked else self._theme.muted)
                    area = QRectF(x - half, top, 2 * half, height)
                    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)
                    break

    def _draw_fork_preview(self, frame: _Frame, drag: Drag, to: QPointF) -> None:
        painter, number = frame.painter, self._chart.index[drag.star_id]
        colour = self._theme.hues[self._chart.hues[number]] if drag.allowed else self._theme.muted
        painter.setPen(QPen(faded(colour, 0.9), 1.5, Qt.PenStyle.DashLine))
        painter.drawLine(frame.point(number), to)
        if drag.allowed:
            painter.setBrush(faded(colour, 0.25))
            painter.drawEllipse(to, 11, 11)
            painter.setPen(self._theme.text)
            area = QRectF(to.x() - 100, to.y() + 18, 200, 24)
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, tr("Release to fork"))
