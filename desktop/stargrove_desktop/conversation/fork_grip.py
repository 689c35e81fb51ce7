"""A message's fork button, which can also be dragged onto the map."""

from PySide6.QtCore import QMimeData, QPoint, QSize, Qt
from PySide6.QtGui import QDrag, QMouseEvent
from PySide6.QtWidgets import QApplication, QToolButton

from stargrove_desktop.language import tr
from stargrove_desktop.theme import Theme

MESSAGE_TYPE = "application/x-stargrove-message"


class ForkGrip(QToolButton):
    def __init__(self, theme: Theme, session_id: str, message_id: str) -> None:
        super().__init__()
        self._theme, self._payload = theme, f"{session_id} {message_id}".encode()
        self._pressed_at = QPoint()
        self.setIcon(theme.icon("git-branch"))
        self.setIconSize(QSize(16, 16))
        self.setAccessibleName(tr("Fork from here"))
        self.setToolTip(tr("Fork from here: click, or drag onto the map"))
        self.setCursor(Qt.CursorShape.OpenHandCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved = (event.position().toPoint() - self._pressed_at).manhattanLength()
        if self.isDown() and moved >= QApplication.startDragDistance():
            self.setDown(False)
            # The window owns the drag, since a drop replaces this button.
            drag, data = QDrag(self.window()), QMimeData()
            data.setData(MESSAGE_TYPE, self._payload)
            drag.setMimeData(data)
            drag.setPixmap(self._theme.icon("git-branch", self._theme.accent).pixmap(22, 22))
            drag.exec(Qt.DropAction.CopyAction)
