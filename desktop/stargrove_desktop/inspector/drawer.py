"""The inspector's pages. Only the one in view is kept current."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QTabWidget

from stargrove import Session
from stargrove_desktop.controls import column
from stargrove_desktop.inspector.events_page import EventsPage
from stargrove_desktop.inspector.model_page import ModelPage
from stargrove_desktop.inspector.slot_pages import DigestPage, InboxPage, PromptPage
from stargrove_desktop.inspector.tools_page import ToolsPage
from stargrove_desktop.language import tr
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace

INBOX = 2
HEIGHT = 252


class Inspector(QFrame):
    def __init__(self, workspace: Workspace, theme: Theme) -> None:
        super().__init__()
        self._session: Session | None = None
        self._model = ModelPage(workspace)
        self._pages: dict[
            str, PromptPage | DigestPage | InboxPage | ModelPage | ToolsPage | EventsPage
        ] = {
            tr("Prompt"): PromptPage(workspace),
            tr("Digest"): DigestPage(workspace),
            tr("Inbox"): InboxPage(workspace, theme),
            tr("Model"): self._model,
            tr("Tools"): ToolsPage(workspace),
            tr("Events"): EventsPage(workspace),
        }
        self.tabs = QTabWidget()
        for title, page in self._pages.items():
            self.tabs.addTab(page, title)
        self.tabs.currentChanged.connect(self._refresh)
        self.setProperty("role", "card")
        self.setFixedHeight(HEIGHT)
        self.setLayout(column(self.tabs, margins=(12, 4, 12, 12)))
        self.setFocusProxy(self.tabs)

    def show_session(self, session: Session) -> None:
        self._session = session
        self._refresh()

    def save(self) -> None:
        """Write what was typed a moment ago."""
        self._model.save()

    def showEvent(self, _event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self._session is not None and self.isVisible():
            list(self._pages.values())[self.tabs.currentIndex()].show_session(self._session)
