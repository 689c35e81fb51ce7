"""What becomes of working nodes when the window closes, or needs the file to itself."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QWidget

from stargrove import Grove, UserError
from stargrove_desktop.agents.refusal import Refusal
from stargrove_desktop.agents.wording import money
from stargrove_desktop.controls import button, column, label, row, set_up_dialog
from stargrove_desktop.language import tr
from stargrove_desktop.work.nodes import AtWork, nodes_at_work
from stargrove_desktop.work.workspace import Workspace

if TYPE_CHECKING:
    from stargrove import Node


def _topmost(nodes: list[Node]) -> list[Node]:
    ids = {node.id for node in nodes}
    return [node for node in nodes if node.parent_id not in ids]


def _pause_all(grove: Grove) -> None:
    for space, nodes in nodes_at_work(grove):
        for node in _topmost(nodes):
            try:
                space.agents.signal(node.id, "pause")
            except UserError:
                if space.agents.get(node.id).is_live:  # or it ended by itself just now
                    raise


class ClosingQuestion(QDialog):
    """`then` runs once the nodes have been paused, or have been let go on."""

    def __init__(
        self,
        workspace: Workspace,
        at_work: AtWork,
        then: Callable[[], object],
        parent: QWidget,
        *,
        may_go_on: bool,
    ) -> None:
        super().__init__(parent)
        self._workspace, self._refusal = workspace, Refusal()
        set_up_dialog(self, tr("Agents are still working"), 540)
        count = sum(len(nodes) for _, nodes in at_work)
        budgets = [node.budget for _, nodes in at_work for node in _topmost(nodes)]
        left = money(sum(max(budget.cap - budget.spent, 0) for budget in budgets))
        cancel = button(tr("Cancel"), self.reject)
        if may_go_on:
            text = tr(
                "They can go on without the window, within their caps, which leave {amount} to "
                "spend. Paused agents keep their work until you resume them.",
                amount=left,
            )
            self._pause = button(tr("Pause them and quit"), self._pause_all)
            buttons = row(None, cancel, self._pause)
            buttons.addWidget(button(tr("Let them go on"), self.accept, "primary"))
        else:
            text = tr("They have to pause for this. Their work is kept, and you can resume them.")
            self._pause = button(tr("Pause them and go on"), self._pause_all, "primary")
            buttons = row(None, cancel, self._pause)
        heading = label(tr("Agents still working: {count}", count=count), "title")
        body = heading, label(text, wrap=True), self._refusal, 4, buttons
        self.setLayout(column(*body, margins=20, spacing=10))
        # Afterwards, since this dialog goes with the window.
        self.accepted.connect(lambda: QTimer.singleShot(0, workspace, then))
        cancel.setFocus()

    def _pause_all(self) -> None:
        def refused(error: UserError) -> None:
            self._pause.setEnabled(True)
            self._refusal.tell(error)

        def paused(_: None) -> None:
            if self.isVisible():
                self.accept()

        grove = self._workspace.grove
        self._pause.setEnabled(False)
        self._workspace.background.run(lambda: _pause_all(grove), paused, refused, self)
