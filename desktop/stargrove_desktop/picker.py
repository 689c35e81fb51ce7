"""A dialog that narrows a list as the user types."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QDialog, QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from stargrove_desktop.controls import column, label, named, plain_list, set_up_dialog
from stargrove_desktop.language import tr

LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
MOST_SHOWN = 100
DETAIL = Qt.ItemDataRole.AccessibleDescriptionRole

Index = QModelIndex | QPersistentModelIndex


class Entry(NamedTuple):
    text: str
    detail: str
    run: Callable[[], object]


class Picker(QDialog):
    """Enter or a click closes it and runs the chosen entry."""

    def __init__(self, parent: QWidget, title: str, hint: str, if_empty: str = "") -> None:
        super().__init__(parent)
        set_up_dialog(self, title, 560, 440)
        self._entries: list[Entry] = []
        self._matches: list[Entry] = []
        self._shown: list[Entry] = []
        self._if_empty = if_empty
        self.query = named(title, QLineEdit(placeholderText=hint))
        self._list, self._note = plain_list(tr("Results")), label(role="muted", wrap=True)
        self._list.setItemDelegate(_WithDetail(self))
        self.setLayout(column(self.query, self._note, self._list, margins=14))
        self.query.textChanged.connect(self._narrow)
        self._list.itemClicked.connect(self._choose)

    def offer(self, entries: list[Entry]) -> None:
        self._entries = entries
        self._narrow()

    def offer_matches(self, entries: list[Entry]) -> None:
        """They were found for the present query, so they follow the others unfiltered."""
        self._matches, place = entries, self._list.currentRow()
        self._narrow()
        self._list.setCurrentRow(min(max(place, 0), len(self._shown) - 1))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in LIST_KEYS and self.query.hasFocus():
            self._list.keyPressEvent(event)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose()
        else:
            super().keyPressEvent(event)

    def _narrow(self) -> None:
        typed = self.query.text().casefold().strip()
        fitting = [e for e in self._entries if all(w in e.text.casefold() for w in typed.split())]
        fitting.sort(key=lambda entry: not entry.text.casefold().startswith(typed))
        self._shown = fitting[:MOST_SHOWN] + self._matches
        self._list.clear()
        for place, entry in enumerate(self._shown):
            self._list.addItem(entry.text)
            self._list.item(place).setData(DETAIL, entry.detail)
        self._list.setCurrentRow(0)
        self._note.setText(tr("Nothing was found.") if typed else self._if_empty)
        self._note.setVisible(not self._shown)

    def _choose(self) -> None:
        if self._shown:
            entry = self._shown[max(self._list.currentRow(), 0)]
            self.accept()
            entry.run()


class _WithDetail(QStyledItemDelegate):
    """The detail stands at the right, in grey, and the text makes room for it."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        room = option.rect.width() - option.fontMetrics.horizontalAdvance(_detail(option, index))
        option.text = option.fontMetrics.elidedText(
            option.text, Qt.TextElideMode.ElideRight, room - 36
        )

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        painter.setPen(option.palette.placeholderText().color())
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        painter.drawText(option.rect.adjusted(0, 0, -10, 0), right, _detail(option, index))


def _detail(option: QStyleOptionViewItem, index: Index) -> str:
    return option.fontMetrics.elidedText(index.data(DETAIL) or "", Qt.TextElideMode.ElideRight, 190)
