"""The list of bookmarked messages."""

from functools import partial

from PySide6.QtWidgets import QWidget

from stargrove_desktop.language import title_of, tr
from stargrove_desktop.memory.sources import show_source
from stargrove_desktop.memory.wording import one_line
from stargrove_desktop.picker import Entry, Picker
from stargrove_desktop.work.workspace import Workspace


class Bookmarks(Picker):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        teaching = tr("There are no bookmarks yet. Choose ⋯ under a message to make one.")
        super().__init__(parent, tr("Bookmarks"), tr("Filter"), teaching)
        self.offer(
            [
                Entry(
                    one_line(message.text),
                    title_of(workspace.grove.sessions.get(message.session_id)),
                    partial(show_source, workspace, message.id, parent),
                )
                for message in workspace.grove.messages.bookmarks()
            ]
        )
