"""The form of the HTML that passes from Markdown to RichText.

Each line is a piece that stands alone, so that a text can be changed a piece at a time. What is
slow to make is left as an order for the typesetter, around a plain stand-in.
"""

import base64
import html
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

# Qt lays a paragraph out in one go, so a longer line is broken.
LONGEST_LINE = 6000
CODE_A_PIECE = 3000  # characters of HTML
ORDER = re.compile(r"<!--order ([\w+/=]+)-->(.*?)<!--/order-->", re.DOTALL)


def ordered(stand_in: str, *order: object) -> str:
    encoded = base64.b64encode(json.dumps(order).encode()).decode()
    return f"<!--order {encoded}-->{stand_in}<!--/order-->"


def read_order(order: str) -> list[Any]:
    return list(json.loads(base64.b64decode(order)))


def filled(text: str, result_of: Callable[[str], str | None]) -> str:
    """With each order's result in its place, or else its stand-in. A result may hold orders."""

    def fill(match: re.Match[str]) -> str:
        result = result_of(match[1])
        return filled(result, result_of) if result else match[2]

    return ORDER.sub(fill, text)


def as_plain(text: str) -> str:
    pieces = (html.escape(piece).replace("\n", "<br>") for piece in _plain_pieces(text))
    return "\n".join(f'<p class="plain">{piece}</p>' for piece in pieces)


def _plain_pieces(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > LONGEST_LINE // 4:
        end = text.find("\n", start + LONGEST_LINE // 8, start + LONGEST_LINE)
        if end < 0 and len(text) - start <= LONGEST_LINE:
            break
        yield text[start : end if end > 0 else start + LONGEST_LINE]
        start = end + 1 if end > 0 else start + LONGEST_LINE
    if start < len(text):
        yield text[start:]


def code_pieces(lines: list[str], left: int) -> str:
    """`lines` are HTML already."""
    style = f"margin-left: {left}px"
    blocks = [
        f'<p class="code" style="{style}">{line}</p>'
        if line
        else f'<p class="code" style="{style}; -qt-paragraph-type: empty"><br></p>'
        for line in lines
    ]
    pieces = [""]
    for block in blocks:
        if len(pieces[-1]) > CODE_A_PIECE:
            pieces.append("")
        pieces[-1] += block
    return "\n".join(pieces)
