"""LaTeX as an SVG drawing. Only the typesetter's process imports this."""

import base64
import re
import xml.etree.ElementTree as ET
import zlib
from html import escape
from typing import Any

from ziamath.config import config
from ziamath.drawable import Glyph
from ziamath.zmath import Latex, loadedfonts

SIZE = 16.5  # pixels, at which its small letters are as tall as the text's
LARGEST_DRAWING, LARGEST_SIDE = 600_000, 4000
# It is as wide as a Chinese character, which the font of formulas lacks.
STAND_IN = "\N{BLACK LARGE SQUARE}"
# What models write, and what ziamath understands instead.
RESPELLINGS = (
    (r"\\(?:begin|end)\{equation\*?\}|\\label\{[^{}]*\}|\\no(?:number|tag)\b", ""),
    (r"\\(begin|end)\{(?:align|split)\}", r"\\\1{align*}"),
    (r"\\(begin|end)\{gather(?:ed|\*)?\}", r"\\\1{matrix}"),
    (r"\\tag\*?\{([^{}]*)\}", r"\\qquad(\\text{\1})"),
    (r"\\bm\b", r"\\boldsymbol"),
)


class Formulas:
    def __init__(self) -> None:
        config.svg2 = False  # Qt draws no <symbol>
        config.precision = 2
        font: Any = loadedfonts["default"]
        self._font = font
        find = font.findglyph
        font.findglyph = lambda c, variant: find(STAND_IN if self._lacks(c) else c, variant)

    def typeset(self, latex: str, source: str, display: bool) -> str:
        """An <img> that holds its own drawing, or nothing if the formula is not understood."""
        for written, understood in RESPELLINGS:
            latex = re.sub(written, understood, latex)
        formula = Latex(latex.strip(), size=SIZE, inline=not display)
        if any(re.match(r"\\[A-Za-z]", each.text or "") for each in formula.mathml.iter()):
            return ""
        self._write_what_it_lacks(formula.node)
        drawing = formula.svgxml()
        drawing.set("fill", "currentColor")
        svg = ET.tostring(drawing).replace(b'"black"', b'"currentColor"')
        sides = float(drawing.attrib["width"]), float(drawing.attrib["height"])
        if len(svg) > LARGEST_DRAWING or not all(2 < side < LARGEST_SIDE for side in sides):
            return ""
        alt = escape(source).replace("\n", "&#10;")
        data = base64.b64encode(zlib.compress(svg)).decode()
        return f'<img src="formula:{data}" alt="{alt}" style="vertical-align: middle">'

    def _lacks(self, character: str) -> bool:
        return not self._font.glyphindex(character)

    def _write_what_it_lacks(self, node: Any) -> None:
        for place, child in enumerate(node.nodes):
            if isinstance(child, Glyph) and len(child.char) == 1 and self._lacks(child.char):
                node.nodes[place] = _Letter(child.glyph, child.char, child.size, child.style)
            else:
                self._write_what_it_lacks(child)


class _Letter(Glyph):
    """Left for Qt to draw, in a font of the system's."""

    def draw(self, x: float, y: float, svg: ET.Element) -> tuple[float, float]:
        width = self.xadvance()
        at = f"translate({x + width / 2} {y}) scale({min(width, self.size * 0.9) / 100})"
        looks = {"transform": at, "font-size": "100", "text-anchor": "middle"}
        ET.SubElement(svg, "text", looks).text = self.char
        return x + width, y
