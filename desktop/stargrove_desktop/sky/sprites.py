"""Pictures that are drawn once and then stamped: stars, and the sky behind them."""

import random

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap, QRadialGradient

from stargrove_desktop.theme import Theme

GLOW = 3.6  # a star's glow, in radii
OPACITIES = (1.0, 0.95, 0.9, 0.85)
GLOWS = (1.0, 0.72, 0.5, 0.32)
PIXELS_PER_SPECK = 5200


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


class Sprites:
    def __init__(self, theme: Theme) -> None:
        self._theme = theme
        self._stars: dict[tuple[int, int, int, float], QPixmap] = {}
        self._backdrop: tuple[tuple[QSize, float], QImage] | None = None

    def star(self, hue: int, dimness: int, radius: int, density: float) -> QPixmap:
        key = hue, dimness, radius, density
        if key not in self._stars:
            self._stars[key] = self._draw_star(self._theme.hues[hue], dimness, radius, density)
        return self._stars[key]

    def backdrop(self, size: QSize, density: float) -> QImage:
        if self._backdrop is None or self._backdrop[0] != (size, density):
            self._backdrop = (size, density), self._draw_backdrop(size, density)
        return self._backdrop[1]

    def _draw_star(self, colour: str, dimness: int, radius: int, density: float) -> QPixmap:
        reach, opacity = round(radius * GLOW), OPACITIES[dimness]
        pixmap, centre = blank(QSize(2 * reach, 2 * reach), density), QPointF(reach, reach)
        strength = GLOWS[dimness] * (0.65 if self._theme.dark else 0.4)
        glow = QRadialGradient(centre, reach)
        for stop, share in ((0.2, 1), (0.45, 0.34), (0.7, 0.09), (1, 0)):
            glow.setColorAt(stop, faded(colour, strength * share))
        core = QRadialGradient(centre, radius)
        heart = QColor(colour).lighter(100 + round(55 * GLOWS[dimness]))
        core.setColorAt(0.3, heart if self._theme.dark else QColor(colour).lighter(125))
        core.setColorAt(1, QColor(colour))
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(glow)
            painter.drawEllipse(centre, reach, reach)
            # Sky first, so that lines do not show through a dim star.
            painter.setBrush(QColor(self._theme.sky))
            painter.drawEllipse(centre, radius - 0.5, radius - 0.5)
            painter.setOpacity(opacity)
            painter.setBrush(core)
            painter.drawEllipse(centre, radius, radius)
        return pixmap

    def _draw_backdrop(self, size: QSize, density: float) -> QImage:
        width, height = size.width(), size.height()
        image = QImage(size * density, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(density)
        image.fill(QColor(self._theme.sky))
        light = QRadialGradient(QPointF(width / 2, height * 0.42), max(width, height) * 0.8)
        light.setColorAt(0, QColor(self._theme.sky_glow))
        light.setColorAt(1, QColor(self._theme.sky))
        specks = random.Random(0)
        with QPainter(image) as painter:
            painter.fillRect(QRectF(0, 0, width, height), light)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for _ in range(width * height // PIXELS_PER_SPECK):
                painter.setBrush(faded(self._theme.muted, specks.uniform(0.06, 0.22)))
                radius = specks.uniform(0.4, 1.0)
                place = QPointF(specks.uniform(0, width), specks.uniform(0, height))
                painter.drawEllipse(place, radius, radius)
        return image


def blank(size: QSize, density: float) -> QPixmap:
    pixmap = QPixmap(size * density)
    pixmap.setDevicePixelRatio(density)
    pixmap.fill(Qt.GlobalColor.transparent)
    return pixmap
