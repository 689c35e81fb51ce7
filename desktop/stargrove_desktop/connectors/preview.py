"""What a dry run found, and the offer to store it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidgetItem, QWidget

from stargrove import Connector, SyncItem, SyncReport
from stargrove_desktop.connectors.wording import summary
from stargrove_desktop.controls import (
    ElidedLabel,
    button,
    column,
    frame,
    label,
    plain_list,
    plain_tooltip,
    row,
)
from stargrove_desktop.language import explain, local_day, tr


class Preview(QWidget):
    confirmed = Signal()
    left = Signal()

    def __init__(self, connector: Connector, report: SyncReport) -> None:
        super().__init__()
        items = self._items = plain_list(tr("What would be stored"))
        items.setTextElideMode(Qt.TextElideMode.ElideRight)
        for item in report.items:
            items.addItem(_row(item))
        layout = column(
            ElidedLabel(connector.title, "title"), label(summary(report), "muted", wrap=True), items
        )
        if report.problems:
            problems = label("\n".join(map(explain, report.problems[-3:])), wrap=True)
            layout.addWidget(frame("problem", column(problems, margins=10)))
        note = tr("Nothing is stored yet. It would go into {subject}.", subject=connector.subject)
        back = button(tr("Not now"), self.left.emit)
        sync = button(tr("Sync now"), self.confirmed.emit, "primary")
        buttons = row(ElidedLabel(note, "caption"), back, sync)
        buttons.setStretch(0, 1)
        layout.addLayout(buttons)
        self.setLayout(layout)
        self.setFocusProxy(sync)

    def showEvent(self, _event: QShowEvent) -> None:
        self._items.doItemsLayout()  # the style sheet makes its rows taller


def _row(item: SyncItem) -> QListWidgetItem:
    facts = [local_day(item.occurred_at), *[tr("edited")] * item.edited]
    entry = QListWidgetItem(" · ".join([*facts, " ".join(item.text.split())]))
    entry.setToolTip(plain_tooltip(item.text))
    return entry
