"""What a node's steps write, as plain text. Only the newest part is kept on show."""

import re
from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from stargrove import NodeOutput, NodeStep
from stargrove_desktop.agents.stored_sentences import translated
from stargrove_desktop.agents.wording import step_name
from stargrove_desktop.language import tr
from stargrove_desktop.theme import Theme

MOST_PIECES, MOST_LINES, MOST_CHARACTERS = 400, 3000, 200_000
MOST_AT_ONCE = 40_000  # characters laid out between two frames
LONGEST_LINE = 2000  # Qt lays out a whole line again for each word added to it
# Colours and cursor moves, which mean something only to a terminal, and other control characters.
UNPRINTABLE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f]")
LONG_LINE = re.compile(rf"([^\n]{{{LONGEST_LINE}}})(?=[^\n])")


def printable(text: str) -> str:
    return LONG_LINE.sub("\\1\n", UNPRINTABLE.sub("", text))


def fixed_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setPixelSize(12)
    return font


class Reader(QPlainTextEdit):
    """Text that can be moved through and copied by keyboard, and not changed."""

    def __init__(self, name: str, hint: str = "") -> None:
        super().__init__(readOnly=True, tabChangesFocus=True, placeholderText=hint)
        flag = Qt.TextInteractionFlag
        self.setAccessibleName(name)
        self.setUndoRedoEnabled(False)
        self.setTextInteractionFlags(flag.TextSelectableByMouse | flag.TextSelectableByKeyboard)


class OutputView(Reader):
    def __init__(self, theme: Theme) -> None:
        super().__init__(tr("Output"), tr("Nothing has been written yet."))
        self.setMaximumBlockCount(MOST_LINES)
        self._looks = {
            "text": _look(theme.text),
            "tool": _look(theme.accent, fixed_font()),
            "result": _look(theme.muted, fixed_font()),
            "notice": _look(theme.warning),
            "heading": _look(theme.muted),
        }
        self._looks["heading"].setFontWeight(QFont.Weight.DemiBold)
        self._follows_end = True
        bar = self.verticalScrollBar()
        bar.valueChanged.connect(self._note_place)
        bar.rangeChanged.connect(self._keep_to_end)
        self.start_afresh()

    def start_afresh(self) -> None:
        self.clear()
        self.after, self._follows_end = 0, True
        self._last: NodeOutput | None = None
        self.step_id: int | None = None

    def add(self, pieces: Sequence[NodeOutput], steps: Mapping[int, NodeStep]) -> None:
        if not pieces:
            return
        end, follows_end = QTextCursor(self.document()), self._follows_end
        end.movePosition(QTextCursor.MoveOperation.End)
        end.beginEditBlock()
        texts = _newest(pieces)
        if len(pieces) == MOST_PIECES or sum(map(len, texts)) >= MOST_AT_ONCE:
            self._write(end, tr("Some earlier output is not shown."), "heading", gap=True)
            self._last = None
        for piece, text in zip(pieces[-len(texts) :], texts, strict=True):
            last, self._last = self._last, piece
            is_new_step = last is None or last.step_id != piece.step_id
            if is_new_step and (step := steps.get(piece.step_id)):
                heading = tr("Iteration {number}", number=step.iteration)
                self._write(end, f"{heading} · {step_name(step.name)}", "heading", gap=True)
            goes_on = last is not None and not is_new_step and last.kind == piece.kind == "text"
            words = translated(text) if piece.kind == "notice" else text
            self._write(end, printable(words), piece.kind, goes_on=goes_on)
        self._trim()
        end.endEditBlock()
        self.after, self.step_id = pieces[-1].cursor, pieces[-1].step_id
        self._follows_end = follows_end
        self._keep_to_end()

    def _write(
        self, end: QTextCursor, text: str, look: str, *, gap: bool = False, goes_on: bool = False
    ) -> None:
        if not end.atBlockStart() and (not goes_on or end.positionInBlock() > LONGEST_LINE):
            end.insertBlock()
        if gap and not end.atStart():
            end.insertBlock()
        end.insertText(text, self._looks[look])

    def _trim(self) -> None:
        if (excess := self.document().characterCount() - MOST_CHARACTERS) > 0:
            oldest = QTextCursor(self.document())
            oldest.setPosition(excess + MOST_AT_ONCE, QTextCursor.MoveMode.KeepAnchor)
            oldest.removeSelectedText()

    def _note_place(self, value: int) -> None:
        self._follows_end = value == self.verticalScrollBar().maximum()

    def _keep_to_end(self) -> None:
        if self._follows_end:
            self.verticalScrollBar().setValue(self.verticalScrollBar().maximum())


def _newest(pieces: Sequence[NodeOutput]) -> list[str]:
    """The texts of the last few, as much as may be laid out at once."""
    texts, room = list[str](), MOST_AT_ONCE
    for piece in reversed(pieces):
        texts.append(piece.text[-room:])
        if (room := room - len(piece.text)) <= 0:
            break
    return texts[::-1]


def _look(colour: str, font: QFont | None = None) -> QTextCharFormat:
    look = QTextCharFormat()
    look.setForeground(QColor(colour))
    if font is not None:
        look.setFont(font)
    return look
