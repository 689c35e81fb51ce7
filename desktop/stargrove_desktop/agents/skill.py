"""Installing the `/stargrove` skill for the coding programs that read one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QDialog, QWidget

from stargrove import SkillPlace
from stargrove_desktop.agents.refusal import Refusal
from stargrove_desktop.controls import (
    ElidedLabel,
    button,
    clear,
    column,
    frame,
    label,
    named,
    plain_tooltip,
    row,
    set_up_dialog,
    stretched,
)
from stargrove_desktop.language import tr
from stargrove_desktop.work.workspace import Workspace

TITLES = {"claude": "Claude Code", "codex": "Codex"}


class SkillDialog(QDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._skill, self._background = workspace.grove.agents.skill, workspace.background
        set_up_dialog(self, tr("The /stargrove skill"), 620)
        self._places, self._refusal = column(), Refusal()
        self._close = button(tr("Close"), self.reject)
        hint = tr(
            "With it, you can type /stargrove and a directive in Claude Code, or $stargrove in "
            "Codex. They fill in the same form, and ask you before anything starts."
        )
        body = label(hint, "muted", wrap=True), self._places, self._refusal
        self.setLayout(column(*body, row(None, self._close), margins=20, spacing=14))
        self._list()

    def _list(self, _changed: object = None) -> None:
        self._close.setFocus()
        clear(self._places)
        for place in self._skill.status():
            self._places.addWidget(self._card(place))

    def _card(self, place: SkillPlace) -> QWidget:
        install, remove = self._skill.install, self._skill.remove
        title = TITLES[place.program]
        state, action, change = {
            "absent": (tr("Not installed"), tr("Install"), install),
            "outdated": (tr("Out of date"), tr("Update"), install),
            "installed": (tr("Installed"), tr("Remove"), remove),
            "foreign": (tr("Another skill has this name"), "", install),
        }[place.state]
        path = ElidedLabel(str(place.path), "caption")
        path.setToolTip(plain_tooltip(str(place.path)))
        texts = column(label(title, "strong"), path, spacing=1)
        line = stretched(row(texts, label(state, "muted"), margins=12, spacing=12))
        if action:
            act = button(action, partial(self._change, partial(change, [place.program])))
            line.addWidget(named(tr("{name}: {value}", name=title, value=action), act))
        return frame("card", line)

    def _change(self, work: Callable[[], object]) -> None:
        self._refusal.hide()
        self._background.run(work, self._list, self._refusal.tell, self)
