"""Creating spaces and going between them."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from stargrove_desktop.controls import ask, literal
from stargrove_desktop.language import tr
from stargrove_desktop.work.workspace import Workspace


def space_name(space: str) -> str:
    return tr("Main space") if space == "default" else space


class SpacesMenu(QMenu):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(tr("Spaces"), parent)
        self._workspace = workspace
        self.aboutToShow.connect(self._list)
        self._list()

    def _list(self) -> None:
        self.clear()
        spaces = self._workspace.grove.spaces
        for space in spaces.list():
            action = self.addAction(literal(space_name(space)), partial(self._go, space))
            action.setMenuRole(action.MenuRole.NoRole)  # or macOS moves a space named "Settings"
            action.setCheckable(True)
            action.setChecked(space == spaces.current())
        self.addSeparator()
        self.addAction(tr("New space…"), self._ask_for_name)

    def _ask_for_name(self) -> None:
        def create(name: str) -> None:
            make = partial(self._workspace.grove.spaces.create, name)
            self._workspace.background.write(make, self._go)

        question = tr("Nothing crosses between spaces, such as Work and Home. Its name:")
        ask(self._home(), tr("New space"), question, "", create)

    def _go(self, space: str) -> None:
        workspace = self._workspace
        if space == workspace.grove.spaces.current():
            return
        if workspace.turns.running or workspace.tasks.running:
            workspace.noticed.emit(tr("Something is still running here; wait, or stop it first."))
        else:
            workspace.reopen(space)

    def _home(self) -> QWidget:
        widget: QWidget = self
        while (parent := widget.parentWidget()) is not None:
            widget = parent
        return widget
