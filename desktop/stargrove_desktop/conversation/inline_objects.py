"""Formulas and struts. This takes the place of Qt's handler of images, so none is ever loaded."""

import base64
import zlib
from functools import lru_cache

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import (
    QFontMetricsF,
    QGuiApplication,
    QPainter,
    QPyTextObject,
    QTextDocument,
    QTextFormat,
)
from PySide6.QtSvg import QSvgRenderer

FORMULA = "formula:"
# Subscripts may hang this far into the space between lines.
OVERHANG = 2


class InlineObjects(QPyTextObject):
    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self._drawing = lru_cache(maxsize=None)(_load)
        document.documentLayout().registerHandler(QTextFormat.ObjectTypes.ImageObject.value, self)

    def intrinsicSize(self, document: QTextDocument, position: int, looks: QTextFormat) -> QSizeF:
        """Qt can only centre an object on the line, so a formula gets as much above as below."""
        image = looks.toImageFormat()
        if not image.name().startswith(FORMULA):
            return QSizeF(1, image.height())
        box = self._drawing(image.name()).viewBoxF()
        block = document.findBlock(position).blockFormat()
        room = document.textWidth() - block.leftMargin() - document.indentWidth()
        scale = min(room / box.width(), 1) if room > 0 else 1
        middle = _middle(looks)
        half = max(-box.top() * scale - middle, box.bottom() * scale + middle - OVERHANG)
        return QSizeF(box.width() * scale, 2 * half)

    def drawObject(
        self,
        painter: QPainter,
        rect: QRectF,  # type: ignore[override]
        _document: QTextDocument,
        _position: int,
        looks: QTextFormat,
    ) -> None:
        if (name := looks.toImageFormat().name()).startswith(FORMULA):
            drawing = self._drawing(name)
            box, baseline = drawing.viewBoxF(), rect.center().y() + _middle(looks)
            scale = rect.width() / box.width()
            top = round(baseline) + box.top() * scale
            drawing.render(painter, QRectF(rect.left(), top, rect.width(), box.height() * scale))


def _middle(looks: QTextFormat) -> float:
    """How far above the baseline Qt puts an object's centre."""
    return QFontMetricsF(looks.toCharFormat().font()).xHeight() / 4


def _load(name: str) -> QSvgRenderer:
    colour = QGuiApplication.palette().text().color().name().encode()
    svg = zlib.decompress(base64.b64decode(name.removeprefix(FORMULA)))
    return QSvgRenderer(svg.replace(b"currentColor", colour))
