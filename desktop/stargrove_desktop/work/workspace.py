"""What the panes share. It outlives them: they are built again for a new theme or language."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from stargrove import Grove
from stargrove_desktop.language import tr
from stargrove_desktop.work.background import Background
from stargrove_desktop.work.choices import ModelChoices
from stargrove_desktop.work.drafts import Drafts
from stargrove_desktop.work.feed import Feed
from stargrove_desktop.work.selection import Selection
from stargrove_desktop.work.tasks import Tasks
from stargrove_desktop.work.turns import Turns


class Workspace(QObject):
    noticed = Signal(str)  # good news for the user
    comparison_wanted = Signal(str, str)  # two sessions, or one and an empty string

    def __init__(self, grove: Grove) -> None:
        super().__init__()
        self.grove = grove
        self.background = Background()
        self.feed = Feed(grove)
        self.background.finished.connect(self.feed.poll)
        self.selection = Selection()
        self.drafts = Drafts(grove, self.background)
        self.turns = Turns(grove, self.background, self.feed, self.drafts)
        self.tasks = Tasks(self.background)
        self.choices = ModelChoices(grove, self.background, self.feed)
        self.selection.left.connect(self._leave)
        self.turns.moved.connect(self._follow_split)

    def _leave(self, session_id: str) -> None:
        self.background.write(
            partial(self.grove.digests.leave, session_id), on_error=lambda _: None
        )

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
        self.background.close()
