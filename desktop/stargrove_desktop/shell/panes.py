"""The window's contents: the sidebar, the sky or the welcome screen, and the conversation."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from stargrove_desktop.branches.comparison import Comparison
from stargrove_desktop.branches.presets import Presets
from stargrove_desktop.branches.where_was_i import WhereWasI
from stargrove_desktop.commands import Commands
from stargrove_desktop.controls import column
from stargrove_desktop.conversation.bookmarks import Bookmarks
from stargrove_desktop.conversation.pane import ConversationPane
from stargrove_desktop.memory.browser import MemoryBrowser
from stargrove_desktop.memory.search_box import SearchBox
from stargrove_desktop.memory.seen import WhatTheModelSaw
from stargrove_desktop.models import library
from stargrove_desktop.models.welcome import Welcome
from stargrove_desktop.notices import Notices
from stargrove_desktop.shell.sidebar import Sidebar
from stargrove_desktop.sky.pane import SkyPane
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace


class Panes(QWidget):
    settings_wanted = Signal()

    def __init__(self, workspace: Workspace, commands: Commands, theme: Theme) -> None:
        super().__init__()
        self._commands = commands
        self._workspace, self._theme = workspace, theme
        self._conversation_is_wide = False
        self.sidebar = Sidebar(workspace, commands, theme)
        self.sky = SkyPane(workspace, commands, theme)
        self._welcome = Welcome(workspace, commands)
        self.conversation = ConversationPane(workspace, commands, theme)
        self._centre = QStackedWidget()
        self._centre.addWidget(self.sky)
        self._centre.addWidget(self._welcome)
        self._centre.setMinimumWidth(240)
        self.where_was_i = WhereWasI(workspace, theme, self.sky)
        self.splitter = splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        for pane in (self.sidebar, self._centre, self.conversation):
            splitter.addWidget(pane)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([216, 560, 500])
        layout = column(splitter, Notices(workspace, theme), spacing=0)
        layout.setStretch(0, 1)
        self.setLayout(layout)

        self._welcome.files_wanted.connect(partial(self.open_library, library.INSTALLED))
        self._welcome.providers_wanted.connect(partial(self.open_library, library.PROVIDERS))
        self._welcome.settings_wanted.connect(self.settings_wanted)
        self.sidebar.settings_wanted.connect(self.settings_wanted)
        self.sidebar.search_wanted.connect(self.open_search)
        self.sidebar.memory_wanted.connect(self.open_memory)
        self.sidebar.models_wanted.connect(self.open_library)
        self.conversation.composer.models_wanted.connect(self.open_library)
        self.conversation.composer.left.connect(self.focus_sky)
        self.conversation.header.widen_wanted.connect(self.toggle_wide_conversation)
        workspace.selection.session_changed.connect(self._arrange)
        workspace.selection.typing_wanted.connect(self.focus_conversation)
        workspace.comparison_wanted.connect(self._compare)
        workspace.choices.changed.connect(self._arrange)
        workspace.feed.changed.connect(self._arrange)
        self._arrange()

    def open_library(self, page: int | None = None) -> None:
        if page is None:
            page = library.INSTALLED if self._workspace.choices.local else library.CATALOGUE
        library.Library(self._workspace, self._theme, page, self.window()).open()

    def open_search(self) -> None:
        SearchBox(self._workspace, self.window()).open()

    def open_memory(self) -> None:
        MemoryBrowser(self._workspace, self._theme, self.window()).open()

    def open_presets(self) -> None:
        Presets(self._workspace, self._theme, self.window()).open()

    def open_bookmarks(self) -> None:
        Bookmarks(self._workspace, self.window()).open()

    def step_through(self, session_id: str) -> None:
        WhatTheModelSaw(self._workspace, session_id, None, self.window()).open()

    def toggle_sidebar(self) -> None:
        self.sidebar.setVisible(self.sidebar.isHidden())

    def toggle_wide_conversation(self) -> None:
        self._conversation_is_wide = not self._conversation_is_wide
        self._arrange()

    def focus_sidebar(self) -> None:
        self.sidebar.show()
        self.sidebar.setFocus()

    def focus_sky(self) -> None:
        self._conversation_is_wide = False
        self._arrange()
        self._centre.setFocus()

    def focus_conversation(self) -> None:
        if self.conversation.isVisible():
            self.conversation.setFocus()

    def _compare(self, left_id: str, right_id: str) -> None:
        Comparison(
            self._workspace, self._commands, self._theme, left_id, right_id, self.window()
        ).open()

    def _arrange(self) -> None:
        choices, is_open = self._workspace.choices, self._workspace.selection.session_id is not None
        is_new = choices.loaded and choices.default is None and not self.sky.view.chart.stars
        centre = self._welcome if is_new else self.sky
        self._centre.setCurrentWidget(centre)
        self._centre.setFocusProxy(centre)
        self._centre.setVisible(not (is_open and self._conversation_is_wide))
        if not is_open and self.conversation.isAncestorOf(self.focusWidget() or self):
            self._centre.setFocus()
        self.conversation.setVisible(is_open)
