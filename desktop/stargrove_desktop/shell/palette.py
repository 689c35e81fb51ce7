"""The command palette: every menu entry and recent session, by name."""

from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from stargrove_desktop.language import title_of, tr
from stargrove_desktop.picker import Entry, Picker
from stargrove_desktop.work.workspace import Workspace

RECENT_SESSIONS = 500


class Palette(Picker):
    def __init__(self, workspace: Workspace, actions: list[QAction], parent: QWidget) -> None:
        super().__init__(parent, tr("Command palette"), tr("Type a command or a session's title"))
        native = QKeySequence.SequenceFormat.NativeText
        commands = [
            Entry(action.text(), action.shortcut().toString(native), action.trigger)
            for action in actions
            if action.text() and action.isEnabled() and action.menu() is None
        ]
        sessions = [
            Entry(
                title_of(each),
                each.subject,
                partial(workspace.selection.open, each.id, to_type=True),
            )
            for each in workspace.grove.sessions.list(limit=RECENT_SESSIONS)
        ]
        self.offer(commands + sessions)
