"""Every agent node of the space, and one of them in detail."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QStackedWidget, QWidget

from stargrove import ChangeSet
from stargrove_desktop.agents.banner import CLOCK_MS
from stargrove_desktop.agents.commands import AgentCommands
from stargrove_desktop.agents.details import NodeDetails
from stargrove_desktop.agents.tree import NodeTree
from stargrove_desktop.agents.wording import spent
from stargrove_desktop.controls import button, column, frame, label, row, set_up_dialog, stretched
from stargrove_desktop.language import tr
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.nodes import is_at_work
from stargrove_desktop.work.workspace import Workspace

TREE_WIDTH = 530


class Dashboard(QDialog):
    def __init__(
        self,
        workspace: Workspace,
        commands: AgentCommands,
        theme: Theme,
        node_id: str | None,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self._workspace, self._nodes = workspace, workspace.nodes
        room = self.screen().availableSize()
        set_up_dialog(self, tr("Agents"), min(1200, room.width()), min(660, room.height() - 40))
        self.tree, self.details = NodeTree(theme), NodeDetails(workspace, commands, theme)
        self.tree.table.setFixedWidth(TREE_WIDTH)
        self._total = label(role="caption")
        self._pages = QStackedWidget()
        self._pages.addWidget(invitation := _invitation(commands))
        self._pages.addWidget(
            frame("", stretched(row(self.tree.table, self.details, spacing=24), 1))
        )
        footer = row(
            button(tr("New agent…"), commands.hand_over),
            button(tr("Step prompts…"), commands.edit_prompts, "quiet"),
            button(tr("The /stargrove skill…"), commands.install_skill, "quiet"),
            None,
            self._total,
            8,
            button(tr("Close"), self.reject),
        )
        self.setLayout(stretched(column(self._pages, footer, margins=(20, 18, 20, 16), spacing=14)))

        # A quiet step writes nothing, and its time still passes.
        self._clock = QTimer(self, interval=CLOCK_MS)
        self._clock.timeout.connect(self._tick)
        self.tree.table.currentItemChanged.connect(self._show_chosen)
        self.details.star_wanted.connect(self._open_star)
        self._nodes.changed.connect(self._show_nodes)
        workspace.feed.changed.connect(self._follow)
        workspace.selection.session_changed.connect(self._choose_open_star)
        self._nodes.wake()
        self._show_nodes(set())
        self.tree.choose(node_id)
        (self.tree.table if self._nodes.all else invitation).setFocus()

    def _show_nodes(self, changed: set[str]) -> None:
        nodes = self._nodes.all
        self.tree.show_nodes(nodes, changed)
        self._pages.setCurrentIndex(bool(nodes))
        if self.tree.chosen is None and changed:
            self.tree.choose(None)
        elif self.tree.chosen in changed:
            self.details.show_node(nodes[self.tree.chosen])
        working = sum(map(is_at_work, nodes.values()))
        amount = spent(*(node.budget for node in nodes.values() if node.parent_id is None))
        total = tr("Working: {count} · Spent in all: {amount}", count=working, amount=amount)
        self._total.setText(total if nodes else "")
        if bool(working) != self._clock.isActive():
            self._clock.start() if working else self._clock.stop()

    def _show_chosen(self) -> None:
        if node := self._nodes.all.get(self.tree.chosen or ""):
            self.details.show_node(node)

    def _choose_open_star(self) -> None:
        """That of an agent which was started from here."""
        if self._workspace.selection.session_id in self._nodes.all:
            self.tree.choose(self._workspace.selection.session_id)

    def _follow(self, changes: ChangeSet) -> None:
        if not changes.complete:
            self.details.start_afresh()
        elif self.tree.chosen in changes.agents:
            self.details.read()

    def _tick(self) -> None:
        self._nodes.refresh(node.id for node in self._nodes.all.values() if is_at_work(node))
        self.details.read()

    def _open_star(self, node_id: str) -> None:
        selection = self._workspace.selection
        self.accept()
        if selection.subject != self._nodes.all[node_id].subject:
            selection.show_subject(None)
        selection.open(node_id, to_type=True)


def _invitation(commands: AgentCommands) -> QWidget:
    heading = label(tr("No agents yet"), "display")
    line = label(
        tr("An agent works towards a goal in a repository, on a branch of its own."), "muted"
    )
    first = button(tr("New agent…"), commands.hand_over, "primary")
    for text in (heading, line):
        text.setAlignment(Qt.AlignmentFlag.AlignCenter)
    page = frame("", column(None, heading, line, 12, row(None, first, None), None))
    page.setFocusProxy(first)
    return page
