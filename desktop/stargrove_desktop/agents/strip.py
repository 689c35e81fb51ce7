"""The strip that says that a node has ended or needs the user. It stays until it is seen to."""

from PySide6.QtWidgets import QApplication, QFrame

from stargrove_desktop.agents.commands import AgentCommands
from stargrove_desktop.agents.stored_sentences import reason_of
from stargrove_desktop.agents.wording import state_line
from stargrove_desktop.controls import ElidedLabel, button, icon_button, label, row, stretched
from stargrove_desktop.language import tr
from stargrove_desktop.notices import MARGINS
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace


class NewsStrip(QFrame):
    def __init__(self, workspace: Workspace, commands: AgentCommands, theme: Theme) -> None:
        super().__init__()
        self._nodes, self._commands = workspace.nodes, commands
        self._text, self._more = ElidedLabel(), label(role="caption")
        show = button(tr("Show"), self._show_latest, "link")
        dismiss = icon_button(theme.icon("x"), tr("Dismiss"), self._dismiss, 14)
        self.setProperty("role", "strip")
        self.setLayout(stretched(row(self._text, self._more, show, dismiss, margins=MARGINS)))

    def show_news(self) -> None:
        news = self._nodes.news
        self.setVisible(bool(news))
        if not news:
            return
        node = self._nodes.all[news[-1]]
        text = tr("Agent “{name}”: {state}", name=node.name, state=state_line(node))
        if node.state in ("paused", "failed") and node.reason:
            text += f" — {reason_of(node)}"
        if text != self._text.text():
            QApplication.alert(self.window())
        self._text.setText(text)
        self._more.setText(tr("and {count} more", count=len(news) - 1) if news[1:] else "")

    def _show_latest(self) -> None:
        """One that waits for approval stays news until it has it."""
        node = self._nodes.all[self._nodes.news[-1]]
        self._commands.dashboard(node.id)
        if node.state != "awaiting_approval":
            self._nodes.dismiss_news([node.id])

    def _dismiss(self) -> None:
        self._nodes.dismiss_news(self._nodes.news)
