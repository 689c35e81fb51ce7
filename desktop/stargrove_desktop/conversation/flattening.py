"""Markdown as pieces of the HTML that Qt draws. Raw HTML and images never get through.

Nothing nests: a list or a quotation only moves its blocks to the right.
"""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import takewhile
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_cjk_friendly import cjk_friendly

from stargrove_desktop.conversation.math_syntax import math_syntax
from stargrove_desktop.conversation.pieces import LONGEST_LINE, as_plain, code_pieces, ordered

LIST_INDENT, QUOTE_INDENT, CODE_PADDING = 26, 14, 14
CODE_HEAD_HEIGHT, CODE_FOOT_HEIGHT = 38, 11
LONGEST_HIGHLIGHTED = 50_000
CELLS_A_PIECE, MOST_COLUMNS = 240, 30
MOST_FORMULAS_A_PARAGRAPH = 150
BULLETS = ("disc", "circle", "square")
BOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}
TAGS = {"strong": "b", "em": "i", "s": "s"}
BARE_LINK = re.compile(r"(https?://(?:[-.~:?#@!$&*+,;%]*(?:[\w/=]|\([\w%-]*\)))+)", re.ASCII)


class TooMuch(Exception):
    """The text is too deep, too wide or too slow to parse, and is better shown plain."""


class Flattener:
    def __init__(self, code_style: str) -> None:
        self._code_style = code_style
        self._parser = MarkdownIt("commonmark", {"html": False})
        self._parser.enable(["table", "strikethrough"]).use(cjk_friendly).use(math_syntax)
        self._parser.block.ruler.before("math", "clock", _look_at_the_clock, {"alt": ["paragraph"]})
        self._parser.inline.ruler.before("text", "clock", _look_at_the_clock)

    def flatten(self, text: str, deadline: float = float("inf")) -> str:
        """Raises TooMuch once `time.perf_counter` passes the `deadline`."""
        tokens = self._parser.parse(text, {"deadline": deadline})
        # The parser drops whatever is nested deeper than this.
        if any(token.level >= self._parser.options["maxNesting"] - 1 for token in tokens):
            raise TooMuch
        return "\n".join(filter(None, _Walk(self._code_style).pieces(tokens)))


def _look_at_the_clock(state: Any, *_: object) -> bool:
    if time.perf_counter() > state.env["deadline"]:
        raise TooMuch
    return False


@dataclass
class _Walk:
    code_style: str
    left: int = 0
    # Where the bar of each open quotation is, and the number of each open list's next item.
    bars: list[int] = field(default_factory=list)
    numbers: list[int | None] = field(default_factory=list)
    item_is_new: bool = False

    def pieces(self, tokens: Sequence[Token]) -> Iterator[str]:
        stream = iter(tokens)
        for token in stream:
            if self.item_is_new and token.type != "paragraph_open":
                yield self._item("&nbsp;", tight=True)
            match token.type:
                case "paragraph_open" | "heading_open":
                    yield self._paragraph(token, next(stream))
                case "fence" | "code_block":
                    yield self._code(token)
                case "math_block":
                    yield self._block("p", _formula(token, display=True), "math")
                case "hr":
                    yield self._block("p", _strut(9), marks='data-rule=""')
                case "table_open":
                    yield from self._table(takewhile(lambda t: t.type != "table_close", stream))
                case _:
                    self._nest(token)

    def _nest(self, token: Token) -> None:
        match token.type:
            case "bullet_list_open":
                self.numbers.append(None)
            case "ordered_list_open":
                self.numbers.append(int(token.attrs.get("start", 1)))
            case "bullet_list_close" | "ordered_list_close":
                self.numbers.pop()
            case "list_item_open" | "list_item_close":
                self.left += LIST_INDENT * token.nesting
                self.item_is_new = token.nesting > 0
            case "blockquote_open":
                self.bars.append(self.left)
                self.left += QUOTE_INDENT
            case "blockquote_close":
                self.left = self.bars.pop()

    def _paragraph(self, opening: Token, inline: Token) -> str:
        formulas = sum(token.type == "math" for token in inline.children or ())
        if len(inline.content) > LONGEST_LINE or formulas > MOST_FORMULAS_A_PARAGRAPH:
            self.item_is_new = False
            return as_plain(inline.content)
        if self.item_is_new:
            return self._item(_inline(inline), tight=opening.hidden)
        return self._block(opening.tag, _inline(inline))

    def _block(self, tag: str, inner: str, kind: str = "", marks: str = "") -> str:
        centred = ' align="center"' * (kind == "math")
        return (
            f'<{tag} {self._bars()} {marks} class="{kind} {"quoted" * bool(self.bars)}"{centred} '
            f'style="margin-left: {self.left}px">{inner}</{tag}>'
        )

    def _bars(self) -> str:
        return f'data-bars="{" ".join(map(str, self.bars))}"' if self.bars else ""

    def _item(self, inner: str, *, tight: bool) -> str:
        self.item_is_new, number = False, self.numbers[-1]
        tag, kind = "ul", f'type="{BULLETS[(self.numbers.count(None) - 1) % len(BULLETS)]}"'
        if number is not None:
            tag, kind, self.numbers[-1] = "ol", f'start="{number}"', number + 1
        if inner[:4] in BOXES:
            inner = BOXES[inner[:4]] + inner[4:]
        style = f"margin-left: {self.left - LIST_INDENT}px; margin-top: {4 if tight else 8}px"
        item = f'<li class="{"quoted" * bool(self.bars)}" style="{style}">{inner}</li>'
        return f"<{tag} {self._bars()} {kind}>{item}</{tag}>"

    def _code(self, token: Token) -> str:
        language, left = next(iter(token.info.split()), "")[:30], self.left + CODE_PADDING
        # The closing fence may be arriving.
        code = re.sub(r"(^|\n) *``?\Z", "", token.content).removesuffix("\n")
        lines = [
            escape(line[start : start + LONGEST_LINE])
            for line in code.split("\n")
            for start in range(0, len(line) or 1, LONGEST_LINE)
        ]
        body = code_pieces(lines, left)
        is_short = len(code) <= LONGEST_HIGHLIGHTED and len(lines) == code.count("\n") + 1
        if language and code.strip() and is_short:
            body = ordered(body, "code", code, language, self.code_style, left)
        head = self._block("p", _strut(CODE_HEAD_HEIGHT), "head", f'data-code="{escape(language)}"')
        foot = self._block("p", _strut(CODE_FOOT_HEIGHT), "foot", 'data-code-end=""')
        return f"{head}\n{body}\n{foot}"

    def _table(self, tokens: Iterator[Token]) -> Iterator[str]:
        rows: list[list[str]] = []
        for token in tokens:
            if token.type == "tr_open":
                rows.append([])
            elif token.type in ("th_open", "td_open"):
                side = str(token.attrs.get("style", "left")).removeprefix("text-align:")
                inner = _inline(next(tokens))
                rows[-1].append(f'<{token.tag} align="{side}">{inner}</{token.tag}>')
        if len(rows[0]) > MOST_COLUMNS or any(len("".join(r)) > 8 * LONGEST_LINE for r in rows):
            raise TooMuch
        step = CELLS_A_PIECE // len(rows[0])
        for start in range(1, max(len(rows), 2), step):
            cells = "".join(
                f"<tr>{''.join(r)}</tr>" for r in [rows[0], *rows[start : start + step]]
            )
            yield (
                f'<table width="100%" cellspacing="0" style="margin-left: {self.left}px">'
                f"{cells}</table>"
            )


def _strut(height: int) -> str:
    return f'<img src="strut" height="{height}">'


def _formula(token: Token, *, display: bool) -> str:
    source = escape(token.markup).replace("\n", "<br>")
    stand_in = f'<span class="latex">{source}</span>'
    if not token.content.strip():
        return stand_in
    return ordered(stand_in, "formula", token.content, token.markup, display)


def _inline(inline: Token) -> str:
    parts, in_link = [], False
    for token in inline.children or ():
        match token.type:
            case "softbreak" | "hardbreak":
                parts.append("<br>")
            case "code_inline":
                parts.append(f"<code>{escape(token.content)}</code>")
            case "math":
                parts.append(_formula(token, display=token.meta["display"]))
            case "link_open" | "link_close":
                in_link = token.nesting > 0
                parts.append(
                    f'<a href="{escape(str(token.attrs["href"]))}">' if in_link else "</a>"
                )
            case "image":
                source = str(token.attrs["src"])
                words = token.content or source
                parts.append(escape(words) if in_link else _link(source, words))
            case _ if token.tag in TAGS:
                parts.append(f"<{'/' * (token.nesting < 0)}{TAGS[token.tag]}>")
            case _:
                spans = [token.content] if in_link else BARE_LINK.split(token.content)
                parts += [_link(s, s) if n % 2 else escape(s) for n, s in enumerate(spans)]
    # Models break a line in a table's cell with this one tag.
    return re.sub(r"&lt;br ?/?&gt;(?![^<]*</code>)", "<br>", "".join(parts)).replace("\n", " ")


def _link(target: str, words: str) -> str:
    return f'<a href="{escape(target)}">{escape(words)}</a>'
