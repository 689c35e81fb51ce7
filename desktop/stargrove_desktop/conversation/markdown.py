"""Markdown for RichText, within a time that no message can stretch."""

import re
import time
from collections.abc import Iterator
from functools import lru_cache

from PySide6.QtGui import QFontDatabase

from stargrove_desktop.conversation.flattening import CODE_PADDING, Flattener, TooMuch
from stargrove_desktop.conversation.math_syntax import OPENING, closer_of
from stargrove_desktop.conversation.pieces import as_plain, ordered
from stargrove_desktop.theme import Theme

__all__ = ["Markdown", "as_plain"]

# A longer text is shown plain.
LONGEST_MARKDOWN = 200_000
# What is not parsed by then is left to the typesetter, as is any long section.
PARSING_SECONDS, LONGEST_PARSED_HERE = 0.025, 20_000
FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")
CARRIES_ON = re.compile(r"\s|[-*+>] |>|\d{1,9}[.)] ")
DEFINITION = re.compile(r"^\[[^\]\n]{1,80}\]: *\S{1,2000}$", re.MULTILINE)
MOST_DEFINITIONS = 100
SHORTEST_SECTION = 1000


class Markdown:
    def __init__(self, theme: Theme) -> None:
        self._code_style, self._flattener = theme.code_style, Flattener(theme.code_style)
        self._deadline = 0.0
        self._flattened = lru_cache(maxsize=4096)(self._flatten)
        fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.style_sheet = f"""
            p, h1, h2, h3, h4, h5, h6 {{ margin: 10px 0 0 0; }}
            p, li {{ line-height: 22px; }}
            ul, ol, li {{ margin: 0; }}
            h1, h2, h3, h4, h5, h6 {{ margin-top: 18px; font-weight: 600; font-size: medium; }}
            h1 {{ font-size: x-large; }} h2 {{ font-size: large; }}
            b {{ font-weight: 600; }}
            a {{ color: {theme.accent}; }}
            blockquote {{ margin: 0 0 0 14px; }}
            blockquote, .quoted, .latex {{ color: {theme.muted}; }}
            code, p.code, .latex {{ font-family: "{fixed}"; font-size: 13px; }}
            code {{ background-color: {theme.raised}; }}
            p.plain, p.code {{ white-space: pre-wrap; margin-top: 0; }}
            p.code {{ line-height: 19px; margin-right: {CODE_PADDING}px; }}
            p.head {{ margin-top: 12px; }}
            p.foot {{ margin-top: 0; line-height: 1px; font-size: 1px; }}
            table {{ border-collapse: collapse; margin-top: 10px; margin-bottom: 4px; }}
            td, th {{ vertical-align: middle; padding: 7px 10px; }}
            td, th {{ border-bottom: 1px solid {theme.line}; }}
            th {{ background-color: {theme.raised}; font-weight: 600; }}
        """

    def render(self, text: str) -> str:
        """As an answer grows, only its last section is parsed again."""
        if len(text) > LONGEST_MARKDOWN:
            return as_plain(text)
        self._deadline = time.perf_counter() + PARSING_SECONDS
        definitions = "\n".join(DEFINITION.findall(text)[:MOST_DEFINITIONS])
        pieces = []
        for section in _sections(text):
            uses_them = definitions and "]" in section and "```" not in section
            section += f"\n\n{definitions}" if uses_them else ""
            try:
                pieces.append(self._flattened(section))
            except TooMuch:
                pieces.append(ordered(as_plain(section), "markdown", section, self._code_style))
        return "\n".join(filter(None, pieces))

    def _flatten(self, section: str) -> str:
        if len(section) > LONGEST_PARSED_HERE or time.perf_counter() > self._deadline:
            raise TooMuch
        return self._flattener.flatten(section, self._deadline)


def _sections(text: str) -> Iterator[str]:
    """Cut after a blank line, where no fence, formula, list or quotation goes on."""
    start, place, closer, is_fence = 0, 0, "", False
    for line in text.split("\n"):
        if closer:
            mark = line.strip()
            is_closed = mark.startswith(closer) and not mark.strip(closer[0]) and line[:4].strip()
            closer = "" if (is_closed if is_fence else closer in line) else closer
        elif line:
            is_start = place - start > SHORTEST_SECTION and text[place - 2 : place] == "\n\n"
            if is_start and not CARRIES_ON.match(line):
                yield text[start:place]
                start = place
            if fence := FENCE.match(line):
                closer, is_fence = fence[1], True
            elif (opening := OPENING.match(line)) and closer_of(opening[0]) not in line[2:]:
                closer, is_fence = closer_of(opening[0]), False
        place += len(line) + 1
    yield text[start:]
