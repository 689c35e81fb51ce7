"""The selected session."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFrame

from stargrove import ChangeSet, Session
from stargrove_desktop.commands import Commands
from stargrove_desktop.controls import column, frame, row
from stargrove_desktop.conversation.composer import Composer
from stargrove_desktop.conversation.editor import holds_files
from stargrove_desktop.conversation.find_bar import FindBar
from stargrove_desktop.conversation.footer import Surroundings
from stargrove_desktop.conversation.header import Header
from stargrove_desktop.conversation.markdown import Markdown
from stargrove_desktop.conversation.stack import WIDEST
from stargrove_desktop.conversation.status import Status
from stargrove_desktop.conversation.suggestions import Suggestions
from stargrove_desktop.conversation.transcript import Transcript
from stargrove_desktop.inspector.drawer import INBOX, Inspector
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace

if TYPE_CHECKING:
    from stargrove_desktop.agents.banner import Banner

# In a lower pane, the inspector and the offers together would leave no conversation.
ROOM_FOR_BOTH = 820


class ConversationPane(QFrame):
    def __init__(self, workspace: Workspace, commands: Commands, theme: Theme) -> None:
        super().__init__()
        self._workspace, self._selection = workspace, workspace.selection
        self._commands, self._theme = commands, theme
        self._session: Session | None = None
        self.header = Header(workspace, commands, theme)
        self.inspector = Inspector(workspace, theme)
        self.transcript = Transcript(Surroundings(workspace, commands, theme, Markdown(theme)))
        self._status = Status(workspace, commands)
        self.find_bar = FindBar(workspace, self.transcript, theme)
        self._suggestions = Suggestions(workspace, commands, theme)
        self.composer = Composer(workspace, commands, theme)

        self._banners = column(margins=(16, 2, 16, 6))
        self._above = frame("", self._banners)
        self._above.hide()
        self._drawer = frame("", column(self.inspector, margins=(16, 4, 16, 8)))
        self._drawer.hide()
        self._offers = frame("", column(self._suggestions))
        bottom = frame(
            "",
            column(self._offers, self._status, self.composer, margins=(16, 6, 16, 16), spacing=4),
        )
        bottom.setMaximumWidth(WIDEST + 32)
        centred = row(0, bottom, 0, spacing=0)
        layout = column(
            self.header,
            self._above,
            self._drawer,
            self.find_bar,
            self.transcript,
            centred,
            spacing=0,
        )
        layout.setStretchFactor(self.transcript, 1)
        self.setLayout(layout)
        self.setProperty("role", "panel")
        self.setMinimumWidth(420)
        self.setAcceptDrops(True)
        self.setFocusProxy(self.composer)

        self.header.settings.toggled.connect(self._show_drawer)
        self.find_bar.closed.connect(self.composer.setFocus)
        self._suggestions.inbox_wanted.connect(lambda: self.inspect(INBOX))
        self._suggestions.acted_on.connect(self.composer.setFocus)
        self.composer.sent.connect(self.transcript.jump_to_end)
        self._selection.session_changed.connect(self._open)
        workspace.feed.changed.connect(self._follow)
        workspace.turns.state_changed.connect(self._follow_turn)
        workspace.nodes.changed.connect(self._follow_node)
        self._answering = False
        self._node_is_live: bool | None = None  # None for any other session
        self._open()

    def inspect(self, page: int) -> None:
        self.inspector.tabs.setCurrentIndex(page)
        self.header.settings.setChecked(True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(holds_files(event.mimeData()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.composer.attach(event.mimeData())

    def _open(self) -> None:
        self.find_bar.hide()
        session_id = self._selection.session_id
        is_node = session_id in self._workspace.nodes.all
        self._workspace.turns.read_ahead(None if is_node else session_id)
        self._show(lineage_changed=True)

    def _follow(self, changes: ChangeSet) -> None:
        session = self._session
        if session is None or session.id != self._selection.session_id:
            return
        reshaped = session.tree_id in changes.trees or not changes.complete
        # An answer that this window streams is saved now and then, and that is no news.
        shown = {view.message.id for view in self.transcript.views}
        rewritten = not self._answering and not shown.isdisjoint(changes.messages)
        if reshaped or rewritten or session.id in changes.sessions:
            self._show(lineage_changed=reshaped)
        elif changes.sessions:
            self.header.show_session(session, lineage_changed=True)

    def _follow_node(self, changed: set[str]) -> None:
        if (session_id := self._selection.session_id) not in changed:
            return
        node = self._workspace.nodes.all.get(session_id or "")
        if self._node_is_live != (node and node.is_live):
            self._workspace.turns.read_ahead(None)
            self._show(lineage_changed=False)
        else:
            self._show_node()

    def _show_node(self) -> None:
        node = self._workspace.nodes.all.get(self._selection.session_id or "")
        self._node_is_live = node.is_live if node else None
        if node is not None:
            self._banner.show_node(node)
        self._above.setVisible(node is not None and self._drawer.isHidden())

    @cached_property
    def _banner(self) -> "Banner":
        from stargrove_desktop.agents.banner import Banner

        banner = Banner(self._workspace, self._commands.agents, self._theme)
        self._banners.addWidget(banner)
        return banner

    def _follow_turn(self, session_id: str) -> None:
        if session_id != self._selection.session_id:
            return
        if self._answering != (session_id in self._workspace.turns.running):
            self._show(lineage_changed=False)
        else:
            self._show_status()

    def _show(self, *, lineage_changed: bool) -> None:
        if self._selection.session_id is None:
            self.inspector.save()
            return
        self._session = session = self._workspace.grove.sessions.get(self._selection.session_id)
        self._answering = session.id in self._workspace.turns.running
        self.header.show_session(session, lineage_changed=lineage_changed)
        self.inspector.show_session(session)
        self.composer.show_session(session)
        self.composer.setVisible(session.status != "trashed")
        self._suggestions.show_session(session)
        self.transcript.show_session(session)
        self._show_node()
        self._show_status()

    def _show_status(self) -> None:
        if (session := self._session) is not None:
            tip = session.tip and self._workspace.grove.messages.get(session.tip)
            awaits_answer = bool(tip and tip.role == "user" and not tip.erased)
            is_node = session.id in self._workspace.nodes.all
            self._status.show_session(session, awaits_answer=awaits_answer and not is_node)

    def _show_drawer(self, shown: bool) -> None:
        self._drawer.setVisible(shown)
        self._show_node()
        self._offers.setVisible(not shown or self.height() >= ROOM_FOR_BOTH)
        (self.inspector if shown else self.composer).setFocus()
