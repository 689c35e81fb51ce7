"""Icons from the Phosphor font that QtAwesome ships. Importing that package takes half a second."""

import importlib.util
import json
from functools import cache
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap, QRawFont

SIDE, GLYPH = 64, 58  # pixels; Qt scales it down


@cache
def icon(name: str, colour: str, disabled_colour: str | None = None) -> QIcon:
    drawn = QIcon(_pixmap(name, colour))
    if disabled_colour is not None:
        drawn.addPixmap(_pixmap(name, disabled_colour), QIcon.Mode.Disabled)
    # Or Qt would tint it in a selected row.
    drawn.addPixmap(drawn.pixmap(SIDE), QIcon.Mode.Selected)
    return drawn


def _pixmap(name: str, colour: str) -> QPixmap:
    font, codes = _font()
    [glyph] = font.glyphIndexesForString(chr(int(codes[name], 16)))
    pixmap, margin = QPixmap(SIDE, SIDE), (SIDE - GLYPH) / 2
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(margin, (SIDE + font.ascent() - font.descent()) / 2)
        painter.fillPath(font.pathForGlyph(glyph), QColor(colour))
    return pixmap


@cache
def _font() -> tuple[QRawFont, dict[str, str]]:
    package = importlib.util.find_spec("qtawesome")
    assert package is not None
    assert package.origin is not None
    folder = Path(package.origin).with_name("fonts")
    codes = json.loads(next(folder.glob("phosphor*.json")).read_bytes())
    return QRawFont(str(next(folder.glob("phosphor*.ttf"))), GLYPH), codes
