"""How much of the context a session uses, and what it has cost."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QWidget

from stargrove import ModelSettings, Session
from stargrove_desktop.controls import ElidedLabel, named, row, stretched
from stargrove_desktop.conversation.captions import dollars
from stargrove_desktop.language import tr
from stargrove_desktop.work.workspace import Workspace


class Meter(QWidget):
    """It goes by the last answer's own counts, so it is empty until there is one."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: tuple[object, ...] = ()
        self._text = ElidedLabel(role="caption")
        self._text.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._bar = named(tr("Context used"), QProgressBar(textVisible=False))
        self._bar.setFixedWidth(32)
        self.setLayout(stretched(row(self._text, self._bar, margins=(0, 0, 6, 0), spacing=6)))

    def show_session(self, session: Session) -> None:
        state = session.id, session.tip, session.answering, session.settings
        if state == self._shown or (session.answering and self._shown[:1] == state[:1]):
            return
        self._shown, grove = state, self._workspace.grove
        counted = [m for m in grove.messages.path(session.id, -2) if m.prompt_tokens]
        used = (counted[-1].prompt_tokens or 0) + (counted[-1].answer_tokens or 0) if counted else 0
        self._show(0, None, None)

        def measure() -> tuple[float | None, ModelSettings]:
            return grove.sessions.cost(session.id), grove.chat.settings(session.id)

        def show(measured: tuple[float | None, ModelSettings]) -> None:
            if state == self._shown:
                self._show(used, measured[1].context_length, measured[0])

        if used:
            self._workspace.background.run(measure, show, lambda _: None, self)

    def _show(self, used: int, limit: int | None, cost: float | None) -> None:
        context = " / ".join(_short(count) for count in (used, limit) if count) if used else ""
        self._text.setText(" · ".join(filter(None, (dollars(cost) if cost else "", context))))
        self._bar.setVisible(bool(used and limit))
        self._bar.setValue(min(100 * used // (limit or 1), 100))
        self.setToolTip(tr("Tokens in the context, and what this session has cost") if used else "")


def _short(count: int) -> str:
    return str(count) if count < 1000 else f"{count / 1000:.{int(count < 10_000)}f}k"
