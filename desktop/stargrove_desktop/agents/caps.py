"""A node's caps as fields: the three that matter most, and the rest."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QWheelEvent
from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QGridLayout, QWidget

from stargrove import Caps, Node, UserError
from stargrove_desktop.agents.refusal import Refusal
from stargrove_desktop.agents.wording import spent
from stargrove_desktop.controls import (
    button,
    captioned,
    column,
    frame,
    label,
    named,
    row,
    set_up_dialog,
    text_box,
)
from stargrove_desktop.language import tr
from stargrove_desktop.work.workspace import Workspace

IN_A_ROW = 3


class Unit(NamedTuple):
    """`size` is what one of it is in `Caps`. The engine has the last word on the range."""

    size: float
    decimals: int
    least: float


DOLLARS, MINUTES, PER_CENT = Unit(1, 2, 0), Unit(60, 1, 0.1), Unit(0.01, 0, 0)
SOME, ANY = Unit(1, 0, 1), Unit(1, 0, 0)


def _fields() -> dict[str, tuple[str, Unit]]:
    return {
        "cost": (tr("Budget (US$)"), DOLLARS),
        "seconds": (tr("Time (minutes)"), MINUTES),
        "iterations": (tr("Iterations"), SOME),
        "iteration_cost": (tr("US$ an iteration"), DOLLARS),
        "iteration_seconds": (tr("Minutes an iteration"), MINUTES),
        "failures": (tr("Failures in a row"), SOME),
        "step_cost": (tr("US$ a step"), DOLLARS),
        "step_seconds": (tr("Minutes a step"), MINUTES),
        "reserve": (tr("Reserve for cleaning up (%)"), PER_CENT),
        "children": (tr("Children at once"), ANY),
        "descendants": (tr("Descendants at once"), ANY),
        "depth": (tr("Levels below it"), ANY),
    }


class _Number(QDoubleSpinBox):
    def __init__(self, unit: Unit) -> None:
        super().__init__()
        self.unit = unit
        self.setDecimals(unit.decimals)
        self.setRange(unit.least, 1_000_000)
        self.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def textFromValue(self, value: float) -> str:
        is_whole = value == int(value) and self.unit != DOLLARS
        return str(int(value)) if is_whole else super().textFromValue(value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling through a form must not change a budget


class CapsFields(QWidget):
    """It shows the main caps. `rest` is a widget of its own, to be put elsewhere."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rest = QWidget()
        self._wanted, self._numbers = Caps(), dict[str, _Number]()
        grids = QGridLayout(self), QGridLayout(self.rest)
        for place, (cap, (name, unit)) in enumerate(_fields().items()):
            number = self._numbers[cap] = named(name, _Number(unit))
            number.valueChanged.connect(partial(self._take, cap))
            grid = grids[place >= IN_A_ROW]
            grid.addLayout(captioned(number), max(place // IN_A_ROW - 1, 0), place % IN_A_ROW)
            grid.setColumnStretch(place % IN_A_ROW, 1)
        for grid in grids:
            grid.setContentsMargins(0, 0, 0, 0)
            grid.setSpacing(12)
        self.setFocusProxy(self._numbers["cost"])
        self._show()

    def show_caps(self, caps: Caps) -> None:
        self._wanted = caps
        self._show()
        self.changed.emit()

    def caps(self) -> Caps:
        """A cap that was not touched keeps its value, even one finer than its field can show."""
        return self._wanted

    def _take(self, cap: str, value: float) -> None:
        unit = self._numbers[cap].unit
        amount = int(value) if unit in (SOME, ANY) else round(value * unit.size, 6)
        self._wanted = replace(self._wanted, **{cap: amount})  # type: ignore[arg-type]
        self.changed.emit()

    def _show(self) -> None:
        for cap, number in self._numbers.items():
            with QSignalBlocker(number):
                number.setValue(getattr(self._wanted, cap) / number.unit.size)


class CapsDialog(QDialog):
    def __init__(
        self, workspace: Workspace, node: Node, parent: QWidget, *, to_run_again: bool
    ) -> None:
        super().__init__(parent)
        self._workspace, self._node, self._runs_again = workspace, node, to_run_again
        self._told = ""
        action = tr("Run again") if to_run_again else tr("Change the caps")
        set_up_dialog(self, action, 620)
        self._fields, self._refusal = CapsFields(), Refusal()
        self._fields.show_caps(node.assignment.caps)
        self._confirm = button(action, self._save, "primary")
        QShortcut(QKeySequence("Ctrl+Return"), self, self._confirm.click)
        self._message = text_box(tr("What should it do now?"), tr("You may leave this empty."))
        self._message.setFixedHeight(64)
        asking = frame("", captioned(self._message))
        if not to_run_again:
            asking.hide()
        so_far = spent(node.budget)
        lines = [tr("The budget includes the {amount} that it has spent so far.", amount=so_far)]
        if to_run_again:
            lines.append(tr("Its time and its iterations start from zero."))
        self.setLayout(
            column(
                label(node.name, "title"),
                label(" ".join(lines), "muted", wrap=True),
                asking,
                self._fields,
                self._fields.rest,
                self._refusal,
                row(None, button(tr("Cancel"), self.reject), self._confirm),
                margins=20,
                spacing=12,
            )
        )
        (self._message if to_run_again else self._fields).setFocus()

    def _save(self) -> None:
        def refused(error: UserError) -> None:
            self._confirm.setEnabled(True)
            self._refusal.tell(error)

        def run_again() -> None:
            # First, so that its first step reads it. After a refusal it has been left already.
            if message and message != self._told:
                agents.tell(node_id, message)
                self._told = message
            agents.run_again(node_id, caps)

        agents, node_id, caps = self._workspace.grove.agents, self._node.id, self._fields.caps()
        message = self._message.toPlainText().strip()
        work = run_again if self._runs_again else partial(agents.set_caps, node_id, caps)
        self._confirm.setEnabled(False)
        self._workspace.background.run(work, lambda _: self.accept(), refused, self)
