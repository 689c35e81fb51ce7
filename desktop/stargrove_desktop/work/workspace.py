"""What the panes share. It outlives them: they are built again for a new theme or language."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from stargrove import ChangeSet, Grove
from stargrove_desktop.language import tr
from stargrove_desktop.serving.host import ServerHost
from stargrove_desktop.work.background import Background
from stargrove_desktop.work.choices import ModelChoices
from stargrove_desktop.work.drafts import Drafts, is_gone
from stargrove_desktop.work.feed import Feed
from stargrove_desktop.work.nodes import Nodes
from stargrove_desktop.work.selection import Selection
from stargrove_desktop.work.tasks import Tasks
from stargrove_desktop.work.turns import Turns


class Workspace(QObject):
    noticed = Signal(str)  # good news for the user
    comparison_wanted = Signal(str, str)  # two sessions, or one and an empty string
    reopen_wanted = Signal(str, object)

    def __init__(self, grove: Grove) -> None:
        super().__init__()
        self.grove = grove
        self.background = Background()
        self.feed = Feed(grove)
        self.background.finished.connect(self.feed.poll)
        self.selection = Selection()
        # Connected first, so that no pane asks for what has gone.
        self.feed.changed.connect(self._drop_what_went)
        self.drafts = Drafts(grove, self.background)
        self.feed.changed.connect(self.drafts.forget_erased)
        self.turns = Turns(grove, self.background, self.feed, self.drafts)
        self.tasks = Tasks(self.background)
        self.choices = ModelChoices(grove, self.background, self.feed)
        self.nodes = Nodes(grove, self.background, self.feed)
        self.server = ServerHost(grove, self.background, self.feed)
        self.selection.left.connect(self._leave)
        self.turns.moved.connect(self._follow_split)

    def reopen(
        self, space: str | None = None, meanwhile: Callable[[], object] | None = None
    ) -> None:
        """Close the window and the file, run `meanwhile` off the GUI thread, and open again."""
        self.reopen_wanted.emit(space or self.grove.spaces.current(), meanwhile)

    def _drop_what_went(self, changes: ChangeSet) -> None:
        if changes.trees or not changes.complete:
            self.selection.forget(partial(is_gone, self.grove.sessions.get))
        shown = self.selection.subject
        if not changes.complete and all(each.id != shown for each in self.grove.subjects.list()):
            self.selection.show_subject(None)

    def _leave(self, session_id: str) -> None:
        self.background.write(lambda: self.grove.digests.leave(session_id), on_error=lambda _: None)

    def _follow_split(self, parent_id: str, child_id: str) -> None:
        if self.selection.session_id == parent_id:
            self.drafts.move(parent_id, child_id)
            self.selection.open(child_id, to_type=True)
        self.noticed.emit(
            tr("That was a new topic, so it has a star of its own. Undo takes it back.")
        )

    def close(self) -> None:
        self.feed.close()
        self.turns.stop_all()
        self.tasks.stop_all()
        self.server.close()
        self.background.close()
        # The garbage collector may free these on another thread, where no timer can be stopped.
        for part in (self.drafts, self.turns, self.server):
            for timer in part.findChildren(QTimer):
                timer.stop()
