"""Titles and digest cards as pictures, each set once."""

from collections.abc import Callable, Hashable
from functools import partial

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPixmap, QTextLayout
from PySide6.QtWidgets import QApplication

from stargrove_desktop.sky.sprites import blank, faded
from stargrove_desktop.theme import Theme

MOST_KEPT = 1500
LABEL_WIDTH = 170
PADDING = 10
LONGEST_DIGEST = 1000


class Lettering:
    def __init__(self, theme: Theme, density: float) -> None:
        self._theme, self._density = theme, density
        self._kept: dict[Hashable, QPixmap] = {}
        self._fonts = {
            "title": _font(13),
            "strong": _font(13, QFont.Weight.DemiBold),
            "subject": _font(16, QFont.Weight.DemiBold),
            "small": _font(12),
        }

    def label(self, text: str, style: str = "title", width: int = LABEL_WIDTH) -> QPixmap:
        return self._keep((text, style, width), partial(self._set_label, text, style, width))

    def plate(self, text: str, note: str = "", style: str = "strong") -> QPixmap:
        """On a ground of its own, for where the sky has no room."""
        return self._keep((text, note, style), partial(self._set_plate, text, note, style))

    def card(self, title: str, digest: str, note: str, width: int, lines: int) -> QPixmap:
        key = title, digest, note, width, lines
        return self._keep(key, partial(self._set_card, *key))

    def _keep(self, key: Hashable, make: Callable[[], QPixmap]) -> QPixmap:
        if key not in self._kept:
            if len(self._kept) >= MOST_KEPT:
                del self._kept[next(iter(self._kept))]
            self._kept[key] = make()
        return self._kept[key]

    def _set_label(self, text: str, style: str, width: int) -> QPixmap:
        metrics = QFontMetrics(self._fonts[style])
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
        pixmap = blank(QSize(metrics.horizontalAdvance(text) + 2, metrics.height()), self._density)
        with QPainter(pixmap) as painter:
            painter.setFont(self._fonts[style])
            painter.setPen(self._theme.text if style == "strong" else self._theme.muted)
            painter.drawText(1, metrics.ascent(), text)
        return pixmap

    def _set_plate(self, text: str, note: str, style: str) -> QPixmap:
        metrics, small = QFontMetrics(self._fonts[style]), QFontMetrics(self._fonts["small"])
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, 2 * LABEL_WIDTH)
        end = PADDING + metrics.horizontalAdvance(text)
        width = end + (small.horizontalAdvance(note) + 8 if note else 0) + PADDING
        pixmap = self._ground(QSize(width, metrics.height() + 8))
        with QPainter(pixmap) as painter:
            for x, words, font, colour in (
                (PADDING, text, style, self._theme.text),
                (end + 8, note, "small", self._theme.muted),
            ):
                painter.setFont(self._fonts[font])
                painter.setPen(colour)
                painter.drawText(x, 4 + metrics.ascent(), words)
        return pixmap

    def _set_card(self, title: str, digest: str, note: str, width: int, most: int) -> QPixmap:
        theme, room = self._theme, width - 2 * PADDING
        lines = [
            (line, style, colour, QFontMetrics(self._fonts[style]))
            for text, style, colour, count in (
                (title, "strong", theme.text, 2),
                (digest[:LONGEST_DIGEST], "small", theme.text if note else theme.muted, most),
                (note, "small", theme.muted, 3),
            )
            for line in _wrapped(text, self._fonts[style], room, count)
        ]
        height = sum(metrics.height() + 2 for *_, metrics in lines) + 2 * PADDING - 4
        pixmap, y = self._ground(QSize(width, height)), PADDING - 2
        with QPainter(pixmap) as painter:
            for line, style, colour, metrics in lines:
                painter.setFont(self._fonts[style])
                painter.setPen(colour)
                painter.drawText(QPointF(PADDING, y + metrics.ascent() + 1), line)
                y += metrics.height() + 2
        return pixmap

    def _ground(self, size: QSize) -> QPixmap:
        pixmap = blank(size, self._density)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(faded(self._theme.muted, 0.35))
            painter.setBrush(QColor(self._theme.panel))
            painter.drawRoundedRect(QRectF(0.5, 0.5, size.width() - 1, size.height() - 1), 8, 8)
        return pixmap


def _font(pixels: int, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    font = QApplication.font()
    font.setPixelSize(pixels)
    font.setWeight(weight)
    return font


def _wrapped(text: str, font: QFont, width: int, most: int) -> list[str]:
    lines = []
    for paragraph in filter(None, text.splitlines()):
        # Qt counts in UTF-16.
        layout, units = QTextLayout(paragraph, font), paragraph.encode("utf-16-le")
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            start = 2 * line.textStart()
            lines.append(units[start : start + 2 * line.textLength()].decode("utf-16-le").strip())
        layout.endLayout()
    if len(lines) > most:
        lines[most - 1 :] = [lines[most - 1] + "…"]
    return [
        QFontMetrics(font).elidedText(line, Qt.TextElideMode.ElideRight, width) for line in lines
    ]
