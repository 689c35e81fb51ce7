"""The typesetter's own process. It answers each line, an order, with a line of JSON."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pygments
from pygments.filter import Filter
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.token import Error, Text

from stargrove_desktop.conversation.flattening import Flattener
from stargrove_desktop.conversation.pieces import code_pieces, read_order

if TYPE_CHECKING:
    from stargrove_desktop.conversation.formulas import Formulas


class Workshop:
    """A method for each kind of order."""

    def markdown(self, text: str, code_style: str) -> str:
        return Flattener(code_style).flatten(text)

    def code(self, code: str, language: str, code_style: str, left: int) -> str:
        lexer = get_lexer_by_name(language, stripnl=False)
        lexer.add_filter(_ForgiveErrors())
        formatter = HtmlFormatter(style=code_style, noclasses=True, nowrap=True)
        lines = pygments.highlight(code + "\n", lexer, formatter).split("\n")
        return code_pieces(lines[: code.count("\n") + 1], left)

    def formula(self, latex: str, source: str, display: bool) -> str:
        return self._formulas.typeset(latex, source, display)

    @cached_property
    def _formulas(self) -> "Formulas":
        from stargrove_desktop.conversation.formulas import Formulas

        return Formulas()


class _ForgiveErrors(Filter):
    """Code that is unfinished, or only a sketch, is not marked as wrong."""

    def filter(
        self, _lexer: object, stream: Iterable[tuple[Any, str]]
    ) -> Iterator[tuple[Any, str]]:
        return ((Text if kind is Error else kind, text) for kind, text in stream)


def serve() -> None:
    workshop = Workshop()
    print(flush=True)
    for line in sys.stdin:
        kind, *arguments = read_order(line)
        result = ""
        # Whatever a library makes of a model's words, the stand-in is there to show.
        with suppress(Exception), redirect_stdout(sys.stderr):
            result = getattr(workshop, kind)(*arguments)
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    serve()
