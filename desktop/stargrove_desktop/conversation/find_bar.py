"""Finding words in the open conversation, loaded or not."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from stargrove_desktop.controls import icon_button, label, named, row
from stargrove_desktop.conversation.transcript import Transcript
from stargrove_desktop.language import tr
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace


class FindBar(QWidget):
    """It starts at the newest match. Enter goes to the one before, and Shift+Enter to the next."""

    closed = Signal()

    def __init__(self, workspace: Workspace, transcript: Transcript, theme: Theme) -> None:
        super().__init__()
        self._workspace, self._transcript = workspace, transcript
        self._depths: list[int] = []
        self._place = 0
        name = tr("Find in the conversation")
        self._query, self._count = (
            named(name, QLineEdit(placeholderText=name)),
            label(role="caption"),
        )
        self.setLayout(
            row(
                self._query,
                self._count,
                icon_button(
                    theme.icon("caret-up"), tr("Earlier match"), partial(self._step, -1), 14
                ),
                icon_button(
                    theme.icon("caret-down"), tr("Later match"), partial(self._step, 1), 14
                ),
                icon_button(theme.icon("x"), tr("Stop finding"), self._close, 14),
                margins=(18, 2, 12, 6),
                spacing=4,
            )
        )
        self._query.textChanged.connect(self._find)
        self.hide()

    def begin(self) -> None:
        self.show()
        self._query.setFocus()
        self._query.selectAll()
        self._find()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._close()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._step(1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else -1)
        else:
            super().keyPressEvent(event)

    def hideEvent(self, _event: QHideEvent) -> None:
        self._transcript.highlight("")

    def _close(self) -> None:
        self.hide()
        self.closed.emit()

    def _find(self) -> None:
        typed, session_id = self._query.text(), self._workspace.selection.session_id

        def found(depths: list[int]) -> None:
            if typed == self._query.text() and self.isVisible():
                self._depths, self._place = depths, len(depths) - 1
                self._transcript.highlight(typed)
                self._step(0)

        find = partial(self._workspace.grove.messages.find, session_id or "", typed)
        self._workspace.background.run(find, found, owner=self)

    def _step(self, by: int) -> None:
        if self._depths:
            self._place = (self._place + by) % len(self._depths)
            self._transcript.reveal(self._depths[self._place])
            self._count.setText(f"{self._place + 1}/{len(self._depths)}")
        else:
            self._count.setText(tr("No match") if self._query.text() else "")
