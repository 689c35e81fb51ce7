"""A node at a glance: its ring, its state, its figures, and what it waits for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRect, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from stargrove_desktop.agents import ring, wording
from stargrove_desktop.agents.output import printable
from stargrove_desktop.agents.steering import Move, Steering
from stargrove_desktop.agents.stored_sentences import reason_of
from stargrove_desktop.controls import (
    ElidedLabel,
    button,
    column,
    label,
    literal,
    row,
    stretched,
)
from stargrove_desktop.language import tr
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace

if TYPE_CHECKING:
    from stargrove import Node, NodeOutput
    from stargrove_desktop.agents.commands import AgentCommands

DIAL, GLYPH = 48, 18
LATEST_PIECES, LONGEST_LATEST = 4, 300
CLOCK_MS = 1000


class Dial(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._look: tuple[str, tuple[int, int]] = "running", (0, 0)
        self.setFixedSize(DIAL, DIAL)

    def show_node(self, node: Node) -> None:
        if self._look != (look := (wording.standing(node), ring.notches(node))):
            self._look = look
            self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        (state, notches), edge = self._look, (DIAL - GLYPH) // 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            middle = QPointF(DIAL / 2, DIAL / 2)
            ring.draw_ring(painter, self._theme, middle, DIAL / 2 - 3, *notches)
            ring.badge(self._theme, state).paint(painter, QRect(edge, edge, GLYPH, GLYPH))


class Glance(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._dial, self._state = Dial(theme), ElidedLabel(role="strong")
        self._progress, self._budget = ElidedLabel(role="caption"), ElidedLabel(role="caption")
        self._reason, self._assumption = (label(role=r, wrap=True) for r in ("muted", "caption"))
        lines = column(self._state, self._progress, self._budget, spacing=1)
        figures = stretched(row(self._dial, lines, spacing=12), 1)
        self.setLayout(column(figures, self._assumption, self._reason, spacing=4))

    def show_node(self, node: Node) -> None:
        self._dial.show_node(node)
        self._state.setText(wording.state_line(node))
        self._progress.setText(wording.progress_line(node))
        self._budget.setText(wording.budget_line(node.budget))
        self._assumption.setText(wording.assumption(node.budget))
        self._assumption.setVisible(bool(node.budget.assumed))
        reason = "" if node.outcome else reason_of(node)
        self._reason.setText(reason)
        self._reason.setVisible(bool(reason))


class MoveButtons(QWidget):
    """Its buttons stay while their texts change, so that the keyboard keeps its place."""

    made = Signal()

    def __init__(self, count: int, when_gone: Callable[[], object]) -> None:
        super().__init__()
        self._moves: Sequence[Move] = ()
        self._when_gone = when_gone
        self.buttons = [self._button(place) for place in range(count)]
        self.setLayout(row(*self.buttons, spacing=6))

    def offer(self, moves: Sequence[Move]) -> None:
        before, self._moves = [(move.text, move.is_awaited) for move in self._moves], moves
        if before and before == [(move.text, move.is_awaited) for move in moves]:
            return
        for place, widget in enumerate(self.buttons):
            move = moves[place] if place < len(moves) else None
            # A key meant for one move must not land on another that took its place.
            if widget.hasFocus() and (move is None or literal(move.text) != widget.text()):
                self._when_gone()
            widget.setVisible(move is not None)
            if move is not None:
                widget.setText(literal(move.text))
                widget.setToolTip(move.hint)
                widget.setAccessibleDescription(move.hint)
                widget.setProperty("role", "primary" if move.is_awaited else "")
                widget.style().unpolish(widget)
                widget.style().polish(widget)

    def _button(self, place: int) -> QPushButton:
        def make() -> None:
            self.made.emit()
            self._moves[place].make()

        return button("", make)


class Banner(QFrame):
    """Over a node's conversation."""

    def __init__(self, workspace: Workspace, commands: AgentCommands, theme: Theme) -> None:
        super().__init__()
        self._workspace, self._glance = workspace, Glance(theme)
        self._steering = Steering(workspace, commands, self)
        dashboard = button(tr("Dashboard"), commands.dashboard)
        self._awaited = MoveButtons(1, dashboard.setFocus)
        self.setProperty("role", "card")
        self._origin = button(tr("Where it started"), self._open_origin, "crumb")
        buttons = row(self._origin, None, self._awaited, dashboard, spacing=6)
        self._latest = ElidedLabel(role="caption")
        self._node_id, self._is_reading = "", False
        # A quiet step writes nothing, and its time still passes.
        self._clock = QTimer(self, interval=CLOCK_MS, singleShot=True)
        self._clock.timeout.connect(self._tick)
        self.setLayout(column(self._glance, self._latest, buttons, margins=12, spacing=6))

    def show_node(self, node: Node) -> None:
        self._glance.show_node(node)
        self._origin.setVisible(node.origin_id is not None)
        moves = self._steering.moves(node)
        self._awaited.offer([move for move in moves if move.is_awaited] or moves[:1])
        if node.id != self._node_id or not node.is_live:
            self._latest.clear()
        self._node_id = node.id
        if node.state in ("running", "waiting"):
            self._clock.start()
        self._latest.setVisible(node.state == "running")
        if node.state == "running" and not self._is_reading:
            self._is_reading = True
            read = partial(self._workspace.grove.agents.output, node.id, limit=LATEST_PIECES)
            show = partial(self._show_latest, node.id)
            self._workspace.background.run(read, show, lambda _: show([]), self)

    def _tick(self) -> None:
        if self._workspace.selection.session_id == self._node_id:
            self._workspace.nodes.refresh([self._node_id])

    def _show_latest(self, node_id: str, pieces: Sequence[NodeOutput]) -> None:
        """The last line that it wrote, as a sign of life. What a tool answered says less."""
        self._is_reading = False
        ends = {"text": "", "tool": "\n", "notice": "\n"}
        text = "".join(
            f"{ends[each.kind]}{each.text[-LONGEST_LATEST:]}{ends[each.kind]}"
            for each in pieces
            if each.kind in ends
        )
        if node_id == self._node_id and (lines := printable(text).strip().splitlines()):
            self._latest.setText(lines[-1])

    def _open_origin(self) -> None:
        selection = self._workspace.selection
        node = self._workspace.nodes.all.get(selection.session_id or "")
        if node is not None and node.origin_id is not None:
            selection.show_subject(None)
            selection.open(node.origin_id)
