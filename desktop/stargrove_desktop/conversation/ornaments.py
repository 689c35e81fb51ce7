"""What is drawn around the text: panels for code with a copy button, quotation bars and rules."""

import html
import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QTextCursor
from PySide6.QtWidgets import QTextEdit, QToolButton, QWidget

from stargrove_desktop import icons
from stargrove_desktop.controls import discard
from stargrove_desktop.conversation.flattening import CODE_PADDING, QUOTE_INDENT
from stargrove_desktop.conversation.galley import Galley
from stargrove_desktop.language import tr

MARK = re.compile(r'data-(bars|rule|code|code-end)="([^"]*)"')
HEAD_HEIGHT, RADIUS, BAR_WIDTH = 30, 8, 3
MOST_BUTTONS = 100
THANKS_MS = 1500


@dataclass
class _Ornament:
    """From the block at the position `first` to the one at `last`."""

    kind: str
    value: str
    first: int
    last: int


class Ornaments(QObject):
    def __init__(self, view: QTextEdit, galley: Galley) -> None:
        super().__init__(view)
        self._view, self._galley = view, galley
        self._ornaments: list[_Ornament] = []
        self._panels: list[_Ornament] = []
        self._buttons: list[QToolButton] = []
        self._ends = [0]

    def find(self) -> None:
        self._ornaments, self._panels = [], []
        ends, bars = self._galley.ends(), dict[str, _Ornament]()
        self._ends, in_code = ends, False
        for piece, before, end in zip(self._galley.pieces, ends, ends[1:], strict=False):
            if "data-" not in piece[:12] and (in_code or not bars):
                if in_code:
                    self._panels[-1].last = end
                continue
            marks = dict(MARK.findall(piece, 0, piece.find(">")))
            if "code" in marks:
                self._panels.append(_Ornament("code", html.unescape(marks["code"]), end, end))
                in_code = True
            if "rule" in marks:
                self._ornaments.append(_Ornament("rule", "", end, end))
            lefts = marks.get("bars", "").split() or (list(bars) if in_code else [])
            for left in lefts:
                if left not in bars:
                    bars[left] = _Ornament("bar", left, before + 1, end)
                    self._ornaments.append(bars[left])
                bars[left].last = end
            bars = {left: bars[left] for left in lefts}
            if in_code:
                self._panels[-1].last, in_code = end, "code-end" not in marks
        if self._galley.is_quoted and ends[-1]:
            self._ornaments.append(_Ornament("bar", str(-QUOTE_INDENT), 1, ends[-1]))
        while len(self._buttons) > len(self._panels):
            discard(self._buttons.pop())
        while len(self._buttons) < min(len(self._panels), MOST_BUTTONS):
            self._add_button()

    def place_buttons(self) -> None:
        for button, panel in zip(self._buttons, self._panels, strict=False):
            _place(button, self._box(panel))

    def paint(self, painter: QPainter, area: QRectF) -> None:
        palette = QGuiApplication.palette()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        faint = palette.placeholderText().color()
        faint.setAlphaF(0.25)
        first, last = self._position_at(area.top() - 4), self._position_at(area.bottom())
        for each in (*self._panels, *self._ornaments):
            if each.last < first or each.first > last:
                continue
            box = self._box(each)
            if each.kind == "bar":
                left = int(each.value) + QUOTE_INDENT * self._galley.is_quoted
                painter.fillRect(QRectF(left, box.top() + 2, BAR_WIDTH, box.height() + 2), faint)
            elif each.kind == "rule":
                painter.fillRect(QRectF(box.left(), int(box.center().y()), box.width(), 1), faint)
            else:
                self._paint_panel(painter, box, each.value, faint)

    def _position_at(self, height: float) -> int:
        """The end of the first piece that reaches below it."""
        document, ends = self._view.document(), self._ends

        def top(number: int) -> float:
            block = document.findBlock(ends[number] + 1)
            return document.documentLayout().blockBoundingRect(block).top()

        return ends[bisect_left(range(len(ends) - 1), height, key=top)]

    def _paint_panel(self, painter: QPainter, box: QRectF, language: str, faint: QColor) -> None:
        palette, font = QGuiApplication.palette(), self._view.font()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(palette.base())
        painter.drawRoundedRect(box, RADIUS, RADIUS)
        painter.fillRect(QRectF(box.left(), int(box.top()) + HEAD_HEIGHT, box.width(), 1), faint)
        font.setPixelSize(12)
        painter.setFont(font)
        painter.setPen(palette.placeholderText().color())
        head = QRectF(box.left() + CODE_PADDING, box.top(), box.width() / 2, HEAD_HEIGHT)
        painter.drawText(head, Qt.AlignmentFlag.AlignVCenter, language)

    def _box(self, ornament: _Ornament) -> QRectF:
        document = self._view.document()
        first, last = document.findBlock(ornament.first), document.findBlock(ornament.last)
        rect_of, left = (
            document.documentLayout().blockBoundingRect,
            first.blockFormat().leftMargin(),
        )
        top = rect_of(first).top()
        return QRectF(left, top, self._view.viewport().width() - left, rect_of(last).bottom() - top)

    def _add_button(self) -> None:
        button = QToolButton(self._view.viewport())
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        button.setAccessibleName(tr("Copy the code"))
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.setCursor(Qt.CursorShape.PointingHandCursor)
        button.setIconSize(QSize(14, 14))
        font = button.font()
        font.setPixelSize(12)
        button.setFont(font)
        _caption(button, "copy", tr("Copy"))
        button.clicked.connect(partial(self._copy, len(self._buttons)))
        QWidget.setTabOrder(self._buttons[-1] if self._buttons else self._view, button)
        _place(button, self._box(self._panels[len(self._buttons)]))
        self._buttons.append(button)
        button.show()

    def _copy(self, number: int, _checked: bool = False) -> None:
        panel, button = self._panels[number], self._buttons[number]
        cursor = QTextCursor(self._view.document())
        # Between the two struts, each of which is a block.
        cursor.setPosition(panel.first + 1)
        cursor.setPosition(panel.last - 2, QTextCursor.MoveMode.KeepAnchor)
        QGuiApplication.clipboard().setText(cursor.selectedText().replace("\u2029", "\n"))

        def caption(icon: str, text: str) -> None:
            _caption(button, icon, text)
            self.place_buttons()

        caption("check", tr("Copied"))
        QTimer.singleShot(THANKS_MS, button, partial(caption, "copy", tr("Copy")))


def _place(button: QToolButton, panel: QRectF) -> None:
    size = button.sizeHint()
    top = round(panel.top()) + (HEAD_HEIGHT - size.height()) // 2
    button.setGeometry(round(panel.right()) - size.width() - 5, top, *size.toTuple())


def _caption(button: QToolButton, icon: str, text: str) -> None:
    colour = QGuiApplication.palette().placeholderText().color()
    button.setIcon(icons.icon(icon, colour.name()))
    button.setText(text)
