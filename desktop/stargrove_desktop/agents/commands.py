"""The ways into this package. Each dialog is imported on first use, for a short launch."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu, QWidget

from stargrove_desktop.controls import in_front
from stargrove_desktop.language import tr
from stargrove_desktop.theme import Theme, load_theme
from stargrove_desktop.work.workspace import Workspace

if TYPE_CHECKING:
    from stargrove_desktop.agents.unstarted import Unstarted


class AgentCommands:
    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        self._workspace, self._window = workspace, window
        self._unstarted: dict[str | None, Unstarted] = {}

    def hand_over(self, session_id: str | None = None) -> None:
        """A form that was closed comes back as it was left."""
        from stargrove_desktop.agents.start import StartDialog
        from stargrove_desktop.agents.unstarted import Unstarted

        def show_star(node_id: str) -> None:
            del self._unstarted[session_id]
            self._workspace.selection.show_subject(None)
            self._workspace.selection.open(node_id)

        typed = self._unstarted.setdefault(session_id, Unstarted())
        parent = in_front(self._window)
        dialog = StartDialog(self._workspace, self._theme(), session_id, typed, parent)
        dialog.started.connect(show_star)
        dialog.open()

    def dashboard(self, node_id: str | None = None) -> None:
        from stargrove_desktop.agents.dashboard import Dashboard

        shown = node_id or self._workspace.selection.session_id
        Dashboard(self._workspace, self, self._theme(), shown, self._window).open()

    def review(self, node_id: str) -> None:
        from stargrove_desktop.agents.review import ReviewDialog

        node = self._workspace.nodes.all[node_id]
        ReviewDialog(self._workspace, self._theme(), node, in_front(self._window)).open()

    def edit_prompts(self) -> None:
        from stargrove_desktop.agents.prompts import StepPrompts

        StepPrompts(self._workspace, in_front(self._window)).open()

    def install_skill(self) -> None:
        from stargrove_desktop.agents.skill import SkillDialog

        SkillDialog(self._workspace, in_front(self._window)).open()

    def add_entries(self, menu: QMenu, session_id: str) -> None:
        """To a session's menu."""
        if (node := self._workspace.nodes.all.get(session_id)) is None:
            menu.addAction(tr("Hand to an agent…"), partial(self.hand_over, session_id))
            return
        from stargrove_desktop.agents.steering import Steering

        menu.addAction(tr("Agent dashboard"), partial(self.dashboard, session_id))
        for move in Steering(self._workspace, self, self._window).moves(node):
            menu.addAction(move.text, move.make)

    def _theme(self) -> Theme:
        return load_theme(self._workspace.grove.preferences.get().theme)
