"""The whole sky in small, with the part that is in view."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from stargrove_desktop.language import tr
from stargrove_desktop.sky.canvas import Canvas
from stargrove_desktop.sky.dust import Dust
from stargrove_desktop.sky.sprites import faded
from stargrove_desktop.theme import Theme

WIDTH, HEIGHT, PADDING = 156, 104, 9
SMALLEST_VIEW = 5


class Minimap(QWidget):
    """It shows only while some of the sky is out of view."""

    def __init__(self, canvas: Canvas, theme: Theme) -> None:
        super().__init__()
        self._canvas, self._theme, self._dust = canvas, theme, Dust(theme)
        self._picture: QImage | None = None
        self.setFixedSize(WIDTH, HEIGHT)
        self.setAccessibleName(tr("Minimap"))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        canvas.moved.connect(self.follow)
        canvas.attention_changed.connect(self._forget_picture)

    def follow(self) -> None:
        canvas = self._canvas
        view = QRectF(canvas.viewport().rect())
        corners = (canvas.point_at(QPointF(*corner)) for corner in canvas.chart.corners)
        is_needed = bool(canvas.chart.stars) and not all(map(view.contains, corners))
        self.setVisible(is_needed and not canvas.isHidden())
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        canvas, theme = self._canvas, self._theme
        if self._picture is None or self._picture.devicePixelRatio() != self.devicePixelRatioF():
            self._picture = self._draw_sky()
        scale, origin = self._projection()
        size = QPointF(canvas.width(), canvas.height())
        start, end = (canvas.place_at(point) * scale + origin for point in (QPointF(), size))
        grow = max(0.0, SMALLEST_VIEW - (end - start).y()) / 2
        view = QRectF(start, end).adjusted(-grow, -grow, grow, grow)
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._picture)
            painter.setPen(QPen(QColor(theme.text), 1))
            painter.setBrush(faded(theme.text, 0.08))
            painter.drawRect(view.intersected(QRectF(3, 3, WIDTH - 7, HEIGHT - 7)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        scale, origin = self._projection()
        self._canvas.centre_on((event.position() - origin) / scale)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.rect().contains(event.position().toPoint()):
            self.mousePressEvent(event)

    def _forget_picture(self) -> None:
        self._picture = None
        self.follow()

    def _projection(self) -> tuple[float, QPointF]:
        (low, high), size = self._canvas.chart.corners, np.array([WIDTH, HEIGHT])
        scale = float(((size - 2 * PADDING) / np.maximum(high - low, 600)).min())
        return scale, QPointF(*size / 2 - (low + high) / 2 * scale)

    def _draw_sky(self) -> QImage:
        chart, density = self._canvas.chart, self.devicePixelRatioF()
        image = QImage(self.size() * density, QImage.Format.Format_ARGB32_Premultiplied)
        image.setDevicePixelRatio(density)
        image.fill(Qt.GlobalColor.transparent)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(self._theme.line))
            painter.setBrush(QColor(self._theme.panel))
            painter.drawRoundedRect(QRectF(0.5, 0.5, WIDTH - 1, HEIGHT - 1), 8, 8)
        scale, origin = self._projection()
        points = (chart.places * scale + (origin.x(), origin.y())) * density
        radius = density * (0.9 if len(points) < 300 else 0.1)
        self._dust.draw_points(image, points, chart.hues, chart.dimness, radius)
        lit = self._canvas.spotlight.lit
        self._dust.draw_points(image, points[lit], chart.hues[lit], 0 * lit, 2.3 * density)
        return image
