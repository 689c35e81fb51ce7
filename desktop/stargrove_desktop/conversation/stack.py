"""A scrolling column of widgets that keeps the reader's place as they come, go and grow."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from stargrove_desktop.controls import discard

MARGIN = 20
GAP = 12
WIDEST = 780
AT_END_PIXELS = 8


class Stack(QScrollArea):
    """Lays its widgets out itself, so that a change and its correction are one frame."""

    def __init__(self) -> None:
        super().__init__()
        self.canvas = QWidget()
        self.canvas.setObjectName("canvas")
        self.setWidget(self.canvas)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(30)
        self.verticalScrollBar().valueChanged.connect(self._scrolled)
        self._widgets: list[QWidget] = []
        self._arranging = False
        self.follows_end = True

    def set_widgets(self, widgets: Sequence[QWidget]) -> None:
        top = self.verticalScrollBar().value()
        staying = [widget for widget in self._widgets if widget in widgets]
        anchor = next((w for w in staying if w.geometry().bottom() >= top), None)
        for widget in self._widgets:
            if widget not in widgets:
                discard(widget)
        self._widgets = list(widgets)
        for widget in widgets:
            if widget.parent() is not self.canvas:
                widget.setParent(self.canvas)
                widget.show()
        self._arrange(anchor or next(reversed(staying), None))

    def arrange(self) -> None:
        top = self.verticalScrollBar().value()
        self._arrange(next((w for w in self._widgets if w.geometry().bottom() >= top), None))

    def user_scrolled(self) -> None:
        """For subclasses."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest and watched is self.widget():
            self.arrange()
        return super().eventFilter(watched, event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.arrange()

    def _arrange(self, anchor: QWidget | None) -> None:
        bar, room = self.verticalScrollBar(), self.viewport().width()
        offset = anchor.y() - bar.value() if anchor else 0
        width = max(min(room - MARGIN - MARGIN // 2, WIDEST), 100)
        left, top = max((room - width) // 2, MARGIN), MARGIN // 2
        self._arranging = True
        for widget in self._widgets:
            has_text = widget.hasHeightForWidth()
            height = widget.heightForWidth(width) if has_text else widget.sizeHint().height()
            widget.setGeometry(left, top, width, height)
            top += height + GAP
        self.canvas.resize(room, top)
        bar.setEnabled(bar.maximum() > 0)
        if self.follows_end:
            bar.setValue(bar.maximum())
        elif anchor is not None:
            bar.setValue(anchor.y() - offset)
        self._arranging = False

    def _scrolled(self, value: int) -> None:
        if not self._arranging:
            self.follows_end = value >= self.verticalScrollBar().maximum() - AT_END_PIXELS
            self.user_scrolled()
