"""The window's contents: the sidebar, the sky or the welcome screen, and the conversation.

What a launch does not show is imported and built when it is first wanted.
"""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from stargrove_desktop.branches.where_was_i import WhereWasI
from stargrove_desktop.commands import Commands
from stargrove_desktop.controls import column, frame, stretched
from stargrove_desktop.notices import Notices
from stargrove_desktop.shell.dialogs import Dialogs
from stargrove_desktop.shell.sidebar import Sidebar
from stargrove_desktop.sky.pane import SkyPane
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace

if TYPE_CHECKING:
    from stargrove_desktop.agents.strip import NewsStrip
    from stargrove_desktop.conversation.pane import ConversationPane


class Panes(QWidget):
    settings_wanted = Signal()

    def __init__(
        self, workspace: Workspace, commands: Commands, theme: Theme, window: QWidget
    ) -> None:
        # With its parent from the start, since each change of parent styles every widget again.
        super().__init__(window)
        self._commands = commands
        self._workspace, self._theme = workspace, theme
        self._conversation_is_wide = False
        self.dialogs = Dialogs(workspace, commands, theme, window)
        self.splitter = splitter = QSplitter(self, childrenCollapsible=False, handleWidth=1)
        self.sidebar = Sidebar(workspace, commands, self.dialogs, theme, splitter)
        self._centre = QStackedWidget(splitter)
        self._centre.setMinimumWidth(240)
        self.sky = SkyPane(workspace, commands, theme, self._centre)
        self._centre.addWidget(self.sky)
        self.where_was_i = WhereWasI(workspace, theme, self.sky)
        self._right = column()
        self._right_pane = frame("", self._right)
        splitter.addWidget(self._right_pane)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([216, 560, 500])
        self._foot = column(Notices(workspace, theme), spacing=0)
        self.setLayout(stretched(column(splitter, self._foot, spacing=0)))

        self.sidebar.settings_wanted.connect(self.settings_wanted)
        workspace.selection.session_changed.connect(self._arrange)
        workspace.selection.typing_wanted.connect(self.focus_conversation)
        workspace.comparison_wanted.connect(self._compare)
        workspace.choices.changed.connect(self._arrange)
        workspace.feed.changed.connect(self._arrange)
        workspace.nodes.news_changed.connect(self._show_news)
        self._arrange()
        self._show_news()

    @cached_property
    def conversation(self) -> "ConversationPane":
        from stargrove_desktop.conversation.pane import ConversationPane

        pane = ConversationPane(self._workspace, self._commands, self._theme)
        pane.composer.models_wanted.connect(self.dialogs.library)
        pane.composer.left.connect(self.focus_sky)
        pane.header.widen_wanted.connect(self.toggle_wide_conversation)
        self._right.addWidget(pane)
        return pane

    def save(self) -> None:
        """What is being typed in the inspector."""
        if "conversation" in vars(self):
            self.conversation.inspector.save()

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
        if self._right_pane.isVisible():
            self.conversation.setFocus()

    @cached_property
    def _welcome(self) -> QWidget:
        from stargrove_desktop.models.library import INSTALLED, PROVIDERS
        from stargrove_desktop.models.welcome import Welcome

        welcome = Welcome(self._workspace, self._commands)
        welcome.files_wanted.connect(partial(self.dialogs.library, INSTALLED))
        welcome.providers_wanted.connect(partial(self.dialogs.library, PROVIDERS))
        welcome.settings_wanted.connect(self.settings_wanted)
        self._centre.addWidget(welcome)
        return welcome

    @cached_property
    def _news(self) -> "NewsStrip":
        from stargrove_desktop.agents.strip import NewsStrip

        strip = NewsStrip(self._workspace, self._commands.agents, self._theme)
        self._foot.insertWidget(0, strip)
        return strip

    def _show_news(self) -> None:
        if self._workspace.nodes.all or "_news" in vars(self):
            self._news.show_news()

    def _compare(self, left_id: str, right_id: str) -> None:
        self.dialogs.comparison(left_id, right_id)

    def _arrange(self) -> None:
        choices, is_open = self._workspace.choices, self._workspace.selection.session_id is not None
        is_new = choices.loaded and choices.default is None and not self.sky.view.chart.stars
        centre = self._welcome if is_new else self.sky
        self._centre.setCurrentWidget(centre)
        self._centre.setFocusProxy(centre)
        self._centre.setVisible(not (is_open and self._conversation_is_wide))
        if is_open:
            self.conversation.show()
        elif self._right_pane.isAncestorOf(self.focusWidget() or self):
            self._centre.setFocus()
        self._right_pane.setVisible(is_open)
