"""Where a dialog says why something was not done."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame

from stargrove import UserError
from stargrove_desktop.controls import column, label
from stargrove_desktop.language import explain

LONGEST = 600  # git's own words may be part of it


class Refusal(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self._text = label(wrap=True)
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setProperty("role", "problem")
        self.setLayout(column(self._text, margins=(12, 9, 12, 9)))
        self.hide()

    def tell(self, why: UserError | str) -> None:
        text = why if isinstance(why, str) else explain(why)
        self._text.setText(text if len(text) <= LONGEST else text[:LONGEST] + "…")
        self.setVisible(bool(text))
        if text and QAccessible.isActive():
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))
