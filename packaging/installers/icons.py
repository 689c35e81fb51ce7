"""The one SVG icon in each system's format."""

import struct

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgRenderer

from installers.product import ROOT

SVG = ROOT / "resources/stargrove_resources/icons/stargrove.svg"
ICO_SIDES = 16, 24, 32, 48, 64, 256
ICNS_SIDES = {b"ic11": 32, b"ic12": 64, b"ic07": 128, b"ic08": 256, b"ic09": 512, b"ic10": 1024}
# The Dock's icons leave this share of each side empty, beyond the drawing's own margin.
MACOS_MARGIN = 0.07


def png(side: int, margin: float = 0) -> bytes:
    image, inset = QImage(side, side, QImage.Format.Format_ARGB32), round(side * margin)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(SVG)).render(painter, image.rect().adjusted(inset, inset, -inset, -inset))
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def ico() -> bytes:
    """Qt writes only one size to a file, and Windows scales that badly."""
    head, body = struct.pack("<3H", 0, 1, len(ICO_SIDES)), b""
    for side in ICO_SIDES:
        picture, start = png(side), 6 + 16 * len(ICO_SIDES) + len(body)
        head += struct.pack("<4B2H2I", side % 256, side % 256, 0, 0, 1, 32, len(picture), start)
        body += picture
    return head + body


def icns() -> bytes:
    def chunk(kind: bytes, body: bytes) -> bytes:
        return kind + struct.pack(">I", len(body) + 8) + body

    pictures = (chunk(kind, png(side, MACOS_MARGIN)) for kind, side in ICNS_SIDES.items())
    return chunk(b"icns", b"".join(pictures))
