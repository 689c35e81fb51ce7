"""The box that messages are typed in."""

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

MOST_LINES = 9


def holds_files(source: QMimeData) -> bool:
    """Office programs copy text together with a picture of it, and then the text is meant."""
    is_picture = source.hasImage() and (source.hasUrls() or not source.hasText())
    return is_picture or any(url.isLocalFile() for url in source.urls())


class Editor(QPlainTextEdit):
    """Enter submits and Shift+Enter starts a line. It grows with its text."""

    submitted = Signal()
    escaped = Signal()
    at_typed = Signal()
    pasted = Signal(QMimeData)  # files or a picture, if it `takes_files`

    def __init__(self, name: str) -> None:
        super().__init__()
        self._composing = self.takes_files = False
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)
        self.textChanged.connect(self._fit_height)
        self._fit_height()

    def replace_text(self, text: str) -> None:
        self.setPlainText(text)
        self.moveCursor(QTextCursor.MoveOperation.End)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._composing = bool(event.preeditString())
        super().inputMethodEvent(event)
        self._notice_at(event.commitString())

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return (self.takes_files and holds_files(source)) or super().canInsertFromMimeData(source)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if self.takes_files and holds_files(source):
            self.pasted.emit(source)
        else:
            super().insertFromMimeData(source)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            # While an input method is composing, Enter confirms its candidate.
            if self._composing:
                return
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self.insertPlainText("\n")
            else:
                self.submitted.emit()
        elif event.key() == Qt.Key.Key_Escape and not self._composing:
            self.escaped.emit()
        else:
            super().keyPressEvent(event)
            self._notice_at(event.text())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_height()

    def _notice_at(self, typed: str) -> None:
        """Not inside a mail address."""
        before = self.document().characterAt(self.textCursor().position() - 2)
        if typed in ("@", "＠") and not (before.isascii() and before.isalnum()):
            self.at_typed.emit()

    def _fit_height(self) -> None:
        # A plain-text document measures its height in lines.
        lines = int(self.document().size().height())
        scrolls = Qt.ScrollBarPolicy.ScrollBarAlwaysOn, Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        self.setVerticalScrollBarPolicy(scrolls[lines <= MOST_LINES])
        line_height = self.fontMetrics().lineSpacing() + 3
        self.setFixedHeight(min(max(lines, 2), MOST_LINES) * line_height + 20)
