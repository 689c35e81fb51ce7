"""Where LaTeX starts and ends in Markdown, as models write it. Prices are left alone."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

LONGEST_FORMULA = 4000
CLOSERS = {"$$": "$$", "\\[": "\\]"}
OPENING = re.compile(r"\$\$|\\\[|\\begin\{(?:equation|align|gather)\*?\}")
INLINE = re.compile(
    r"""\$\$(?P<display>.{1,4000}?)\$\$
      | \\\((?P<round>.{1,1000}?)\\\)
      | \\\[(?P<square>.{1,4000}?)\\\]
      | (?<![0-9A-Za-z$])\$(?P<dollar>(?:\\.|[^\\$\n`]){1,1000})\$(?![0-9A-Za-z])""",
    re.DOTALL | re.VERBOSE,
)
SURELY_MATH = re.compile(r"\\[A-Za-z]|[=^_<>]|^\s*[A-Za-z](\(.*\))?\s*$|[A-Za-z] ?[-+] ?\w\b")
ONLY_WORDS = re.compile(r"[\s$,]*(?:(?<=[ ,])[a-z]{2,}[\s$,]+)*")
# What lies between two prices: `$5 (or 6$)`, `$5/$`, `**$5** and **$`, `$5，约合$`.
BETWEEN_PRICES = re.compile(r"\d[\d,.]*[kKmM]?(\*\*|.*[-–/~(]$| [a-z]{2,} |.*[\u3000-\u9fff，])")


def math_syntax(parser: MarkdownIt) -> None:
    """Tokens have the LaTeX as `content`, and all that was written as `markup`."""
    parser.inline.ruler.before("escape", "math", _inline)
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("table", "math", _block, {"alt": interrupts})


def closer_of(opening: str) -> str:
    return CLOSERS.get(opening) or opening.replace("begin", "end")


def _is_math(kind: str, latex: str) -> bool:
    if kind == "square":  # Markdown's own way to write [1]
        return bool(SURELY_MATH.search(latex))
    if kind != "dollar":
        return not ONLY_WORDS.fullmatch(latex)
    if latex[0] == latex[-1] == " ":
        return bool(SURELY_MATH.search(latex))
    return latex == latex.strip() and not (BETWEEN_PRICES.match(latex) and "\\" not in latex)


def _inline(state: StateInline, silent: bool) -> bool:
    match = state.src[state.pos] in "$\\" and INLINE.match(state.src, state.pos, state.posMax)
    if not match or not _is_math(kind := match.lastgroup or "", match[kind]):
        return False
    if not silent:
        token = state.push("math", "", 0)
        token.content, token.markup = match[kind], match[0]
        token.meta["display"] = kind in ("display", "square")
    state.pos = match.end()
    return True


def _block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """One that is not closed yet runs to the next blank line, and has no `content`."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]

    opening = OPENING.match(line(first))
    if opening is None or state.is_code_block(first):
        return False
    closer, lines, length = closer_of(opening[0]), [line(first)[opening.end() :]], 0
    while closer not in lines[-1] and first + len(lines) < end and length < LONGEST_FORMULA:
        lines.append(line(first + len(lines)))
        length += len(lines[-1]) + 1
    latex, closed, after = "\n".join(lines).partition(closer)
    # Words after it, or a start that is not a formula's, leave it to the paragraph.
    if after.strip(" .,。，") or (
        lines[0].strip() and not SURELY_MATH.search(latex) and not closed
    ):
        return False
    if opening[0] == "\\[" and len(lines) == 1 and closed and latex.isdigit():
        return False
    if not closed:
        lines = lines[: [*lines, ""].index("", 1)]
    if not silent:
        token = state.push("math_block", "", 0)
        token.markup = opening[0] + (latex + closer if closed else "\n".join(lines))
        token.content = (latex if opening[0] in CLOSERS else token.markup) if closed else ""
        state.line = first + len(lines)
    return True
