"""The dashboard's view of one node: where it stands, what it writes, and its controls."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QLineEdit, QTabWidget, QWidget
from shiboken6 import isValid

from stargrove import Node, NotFound, UserError
from stargrove_desktop.agents import history
from stargrove_desktop.agents.banner import Glance, MoveButtons
from stargrove_desktop.agents.commands import AgentCommands
from stargrove_desktop.agents.output import MOST_PIECES, OutputView, Reader
from stargrove_desktop.agents.refusal import Refusal
from stargrove_desktop.agents.steering import Steering
from stargrove_desktop.agents.wording import step_name
from stargrove_desktop.controls import ElidedLabel, button, column, frame, named, row, stretched
from stargrove_desktop.language import tr
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace

OUTPUT, STEPS, EVENTS, ASSIGNMENT = range(4)
MOST_MOVES = 7


class NodeDetails(QWidget):
    star_wanted = Signal(str)

    def __init__(self, workspace: Workspace, commands: AgentCommands, theme: Theme) -> None:
        super().__init__()
        self._workspace, self._agents = workspace, workspace.grove.agents
        self._node: Node | None = None
        # One read runs at a time, and what it brings is dropped if the view has moved on.
        self._is_reading = self._is_stale = self._is_typing = False
        self._view = 0
        self._title, self._glance, self._refusal = (
            ElidedLabel(role="title"),
            Glance(theme),
            Refusal(),
        )
        self._steering = Steering(workspace, commands, self, self._refusal.tell)
        self.output, self._assignment = OutputView(theme), Reader(tr("Assignment"))
        self._steps, self._events = history.steps_table(), history.events_table()
        self._tabs = QTabWidget()
        for page in (self.output, self._steps, self._events, self._assignment):
            self._tabs.addTab(frame("", column(page, margins=(0, 10, 0, 0))), page.accessibleName())
        self._moves = MoveButtons(MOST_MOVES, self._tabs.setFocus)
        self._moves.made.connect(self._refusal.hide)
        self._message = named(tr("Message to the agent"), QLineEdit())
        self._send = button(tr("Send"), self._tell)
        star = button(tr("Open its conversation"), self._open_star, "link")
        self.setLayout(
            column(
                stretched(row(self._title, star)),
                self._glance,
                row(self._moves, None),
                self._refusal,
                self._tabs,
                stretched(row(self._message, self._send)),
                spacing=10,
            )
        )
        order = star, *self._moves.buttons, self._tabs, self.output, self._steps, self._events
        for before, after in pairwise((*order, self._assignment, self._message, self._send)):
            QWidget.setTabOrder(before, after)
        self._tabs.currentChanged.connect(self.read)
        self._message.returnPressed.connect(self._tell)
        self._message.textChanged.connect(self._keep_draft)
        workspace.drafts.returned.connect(self._load_draft)

    def show_node(self, node: Node) -> None:
        before, self._node = self._node, node
        self._glance.show_node(node)
        self._moves.offer(self._steering.moves(node))
        if before is None or (before.id, before.assignment) != (node.id, node.assignment):
            self._title.setText(node.name)
            self._assignment.setPlainText(_assignment_text(node))
        if before is None or before.id != node.id:
            self._load_draft(node.id)
            self.start_afresh()
        self._message.setPlaceholderText(
            tr("Tell the agent something for its next step…")
            if node.is_live
            else tr("Leave a message for its next run…")
        )
        for widget in (self._message, self._send):
            widget.setVisible(node.outcome is None and not node.is_record)

    def start_afresh(self) -> None:
        self._view += 1
        self._refusal.hide()
        for page in (self._steps, self._events):
            page.clear()
        self.output.start_afresh()
        self.read()

    def read(self) -> None:
        """What the page in front shows."""
        self._is_stale, page = self._is_reading, self._tabs.currentIndex()
        if self._node is None or self._is_reading or page == ASSIGNMENT:
            return
        self._is_reading = True
        work = partial(self._read, self._node.id, page, self.output.after)
        done = partial(self._take, self._view)
        # A node that has gone leaves the tree too, so there is nothing to tell.
        self._workspace.background.run(work, done, lambda _: done(lambda: None), self)

    def _read(self, node_id: str, page: int, after: int) -> Callable[[], None]:
        """On any thread. What it returns shows it, on the GUI thread."""
        if page == STEPS:
            return partial(history.show_steps, self._steps, self._agents.steps(node_id))
        if page == EVENTS:
            events = self._agents.events(node_id)
            return lambda: history.show_events(self._events, events, self._workspace.nodes.all)
        pieces = self._agents.output(node_id, after, limit=MOST_PIECES)
        is_new_step = bool(pieces) and pieces[-1].step_id != self.output.step_id
        steps = self._agents.steps(node_id) if is_new_step else []
        return partial(self.output.add, pieces, {step.id: step for step in steps})

    def _take(self, view: int, show: Callable[[], None]) -> None:
        self._is_reading = False
        if view == self._view:
            show()
        if self._is_stale:
            self.read()

    def _open_star(self) -> None:
        if self._node is not None:
            self.star_wanted.emit(self._node.id)

    def _load_draft(self, session_id: str) -> None:
        """It is the draft of the node's conversation, so closing the dashboard loses nothing."""
        if self._node is not None and self._node.id == session_id and not self._is_typing:
            with suppress(NotFound), QSignalBlocker(self._message):
                session = self._workspace.grove.sessions.get(session_id)
                self._message.setText(self._workspace.drafts.of(session))

    def _keep_draft(self, text: str) -> None:
        if self._node is not None:
            self._is_typing = True
            self._workspace.drafts.keep(self._node.id, text)
            self._workspace.drafts.returned.emit(self._node.id)
            self._is_typing = False

    def _tell(self) -> None:
        if self._node is not None and (text := self._message.text()).strip():
            self._refusal.hide()
            self._message.clear()
            self._workspace.turns.tell(self._node.id, text, self._refused)

    def _refused(self, error: UserError) -> None:
        (self._refusal.tell if isValid(self) else self._workspace.background.failed.emit)(error)


def _assignment_text(node: Node) -> str:
    assignment = node.assignment
    model = " · ".join(filter(None, (assignment.model, "OpenRouter" * assignment.openrouter)))
    fields = {
        tr("Repository"): "" if node.is_record else str(assignment.repo),
        tr("Branch"): f"{node.branch} → {assignment.base}",
        tr("Worktree"): "" if node.is_record or node.outcome else str(node.worktree),
        tr("Backend"): assignment.backend,
        tr("Model"): model,
        tr("Completion check"): assignment.check,
        tr("Paths that it may change"): ", ".join(assignment.scope),
        tr("Commands that it may run"): ", ".join(assignment.commands),
        tr("Wait for my approval before"): ", ".join(map(step_name, assignment.approvals)),
    }
    lines = [tr("{name}: {value}", name=name, value=text) for name, text in fields.items() if text]
    return "\n".join([assignment.goal, "", *lines])
