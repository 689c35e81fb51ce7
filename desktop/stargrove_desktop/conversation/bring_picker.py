"""What `@` opens: stars and skills by name, and messages and documents by search."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from stargrove import Hit
from stargrove_desktop.language import title_of, tr
from stargrove_desktop.memory.wording import one_line, role_name
from stargrove_desktop.picker import Entry, Picker
from stargrove_desktop.work.workspace import Workspace

RECENT_SESSIONS, SEARCH_DELAY_MS = 500, 150


class BringPicker(Picker):
    picked = Signal(str)
    given_up = Signal(str)  # what was typed, which belongs in the message after all

    def __init__(self, workspace: Workspace, session_id: str, parent: QWidget) -> None:
        hint = tr("A star, a skill, or words from a message or document")
        super().__init__(
            parent, tr("Bring in"), hint, tr("Type to search everything that was said.")
        )
        self._workspace, grove = workspace, workspace.grove
        stars = [
            self._entry(title_of(each), tr("Star"), each.id)
            for each in grove.sessions.list(limit=RECENT_SESSIONS)
            if each.id != session_id and each.tip not in (None, each.fork_point)
        ]
        skills = [
            self._entry(skill.name, tr("Skill"), f"skill:{skill.name}")
            for skill in grove.skills.list()
            if skill.problem is None
        ]
        self.offer(stars + skills)
        pause = QTimer(self, singleShot=True, interval=SEARCH_DELAY_MS)
        pause.timeout.connect(self._search)
        self.query.textChanged.connect(lambda: pause.start())
        self.rejected.connect(lambda: self.given_up.emit(self.query.text()))

    def _entry(self, text: str, kind: str, wanted: str) -> Entry:
        return Entry(text, kind, partial(self.picked.emit, wanted))

    def _search(self) -> None:
        typed = self.query.text()

        def show(hits: list[Hit]) -> None:
            if typed == self.query.text():
                self.offer_matches(
                    [self._entry(one_line(h.passage), role_name(h.kind), h.id) for h in hits]
                )

        search = partial(self._workspace.grove.memory.search, typed, kinds=("message", "document"))
        self._workspace.background.run(search, show, owner=self)
