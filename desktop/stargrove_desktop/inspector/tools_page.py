"""The tools and skills that a session's model is offered."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from stargrove import Grove, Session
from stargrove_desktop.controls import CheckList, captioned, choice, column, row
from stargrove_desktop.conversation.calls import tool_titles
from stargrove_desktop.language import tr
from stargrove_desktop.work.workspace import Workspace


class NameChoice(QWidget):
    """Either a default, which is None, or the checked names."""

    changed = Signal(object)

    def __init__(self, name: str, default: str) -> None:
        super().__init__()
        self._mode, self._names = (
            choice(name, [default, tr("Only those checked")]),
            CheckList(tr("{name} to offer", name=name)),
        )
        self.setLayout(column(captioned(self._mode), self._names, spacing=4))
        self._mode.activated.connect(lambda: self.changed.emit(self.chosen()))
        self._names.itemChanged.connect(self._checked)

    def offer(self, texts: dict[str, str], chosen: Sequence[str] | None) -> None:
        self._mode.setCurrentIndex(int(chosen is not None))
        self._names.offer(texts, texts if chosen is None else chosen)

    def chosen(self) -> list[str] | None:
        return self._names.checked() if self._mode.currentIndex() else None

    def _checked(self) -> None:
        self._mode.setCurrentIndex(1)
        self.changed.emit(self.chosen())


def tool_texts(grove: Grove) -> dict[str, str]:
    return {name: tool_titles().get(name, name) for name in grove.tools.names()}


def skill_texts(grove: Grove) -> dict[str, str]:
    return {skill.name: skill.name for skill in grove.skills.list() if skill.problem is None}


class ToolsPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._grove, self._session_id, write = workspace.grove, "", workspace.background.write
        self._tools = NameChoice(tr("Tools"), tr("If the model knows how"))
        self._skills = NameChoice(tr("Skills"), tr("All"))
        self.setLayout(row(self._tools, self._skills, margins=(0, 8, 0, 0)))
        self._tools.changed.connect(
            lambda names: write(partial(self._grove.tools.choose, self._session_id, names))
        )
        self._skills.changed.connect(
            lambda names: write(partial(self._grove.skills.choose, self._session_id, names))
        )

    def show_session(self, session: Session) -> None:
        self._session_id = session.id
        self._tools.offer(tool_texts(self._grove), session.tools)
        self._skills.offer(skill_texts(self._grove), session.skills)
