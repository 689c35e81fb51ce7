"""What the user may do to a node as it stands. Menus, the banner and the dashboard all offer it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple

from PySide6.QtWidgets import QWidget

from stargrove_desktop.controls import in_front
from stargrove_desktop.language import tr
from stargrove_desktop.safekeeping.questions import confirm
from stargrove_desktop.work.background import OnError
from stargrove_desktop.work.workspace import Workspace

if TYPE_CHECKING:
    from stargrove import Node
    from stargrove_desktop.agents.commands import AgentCommands

Signal = Literal["pause", "resume", "finish", "stop", "kill"]


class Move(NamedTuple):
    """`is_awaited` marks the one that the node waits for."""

    text: str
    hint: str
    make: Callable[[], object]
    is_awaited: bool = False


class Steering:
    def __init__(
        self,
        workspace: Workspace,
        commands: AgentCommands,
        parent: QWidget,
        on_error: OnError | None = None,
    ) -> None:
        self._workspace, self._commands = workspace, commands
        self._parent, self._on_error = parent, on_error

    def moves(self, node: Node) -> list[Move]:
        review = Move(
            tr("Review the work…"),
            tr("See what it changed, then merge, push or discard it."),
            partial(self._commands.review, node.id),
            not node.is_live and node.outcome is None and node.parent_id is None,
        )
        if node.is_live:
            return [*self._live_moves(node), review._replace(text=tr("Changes…"))]
        if node.outcome is not None or node.is_record:
            return []
        again = partial(self._ask_for_caps, node.id, to_run_again=True)
        return [review, Move(tr("Run again…"), tr("Go on from the work it has done."), again)]

    def _live_moves(self, node: Node) -> list[Move]:
        def signal(name: Signal) -> Callable[[], object]:
            return partial(self._run, partial(agents.signal, node.id, name))

        agents, moves = self._workspace.grove.agents, []
        if node.state == "awaiting_approval":
            approve = partial(self._run, partial(agents.approve, node.id))
            moves.append(Move(tr("Approve"), tr("Let the next step begin."), approve, True))
        if node.state == "paused":
            moves.append(Move(tr("Resume"), tr("Go on where it left off."), signal("resume"), True))
        else:
            hint = tr("Break off now, with its children. It can be resumed.")
            moves.append(Move(tr("Pause"), hint, signal("pause")))
        question = tr(
            "“{name}” and its children end at once, in the middle of a step. Their work is kept.",
            name=node.name,
        )
        return [
            *moves,
            Move(tr("Finish"), tr("End after this iteration."), signal("finish")),
            Move(tr("Stop"), tr("End after this step."), signal("stop")),
            Move(
                tr("Kill…"),
                tr("End at once."),
                lambda: confirm(in_front(self._parent), tr("Kill"), question, signal("kill")),
            ),
            Move(
                tr("Caps…"),
                tr("Change how much it may spend and do."),
                partial(self._ask_for_caps, node.id, to_run_again=False),
            ),
        ]

    def _run(self, call: Callable[[], object]) -> None:
        self._workspace.background.run(call, on_error=self._on_error, owner=self._parent)

    def _ask_for_caps(self, node_id: str, *, to_run_again: bool) -> None:
        from stargrove_desktop.agents.caps import CapsDialog

        if node := self._workspace.nodes.all.get(node_id):
            parent = in_front(self._parent)
            CapsDialog(self._workspace, node, parent, to_run_again=to_run_again).open()
