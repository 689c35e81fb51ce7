"""What the user agrees to by starting: what holds the backend in, and where spending stops."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from stargrove import AgentBackend, Assignment
from stargrove_desktop.agents.wording import money
from stargrove_desktop.controls import column, label, row, stretched
from stargrove_desktop.language import tr
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.choices import ModelChoices


class Terms(QFrame):
    def __init__(self, choices: ModelChoices, theme: Theme) -> None:
        super().__init__()
        self._choices, self._theme = choices, theme
        self._shield, self._notice, self._spending = label(), label(wrap=True), label(wrap=True)
        self._notice.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        sentences = column(self._notice, self._spending, spacing=4)
        layout = stretched(row(self._shield, sentences, margins=12, spacing=12), 1)
        layout.setAlignment(self._shield, Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)
        self.setProperty("role", "bubble")

    def show_terms(self, assignment: Assignment, backend: AgentBackend) -> None:
        theme, notice = self._theme, tr(backend.notice)
        if not backend.installed:
            notice = tr(
                "{title} is not installed on this computer. To install it, run: {command}",
                title=backend.title,
                command=backend.install,
            )
        is_safe = backend.sandboxed and backend.installed
        shield = ("shield-check", theme.accent) if is_safe else ("shield-warning", theme.warning)
        self._shield.setPixmap(theme.icon(*shield).pixmap(20))
        self._notice.setText(notice)
        self._spending.setText(self._most_spent(assignment, backend))

    def _most_spent(self, assignment: Assignment, backend: AgentBackend) -> str:
        time = tr("{n} min", n=f"{assignment.caps.seconds / 60:,.7g}")
        if any(model.name == assignment.model for model in self._choices.local):
            return tr(
                "This model runs on this computer and is free. It stops after {time}.", time=time
            )
        most = tr(
            "With all its children, it stops at {amount} or after {time}.",
            amount=money(assignment.caps.cost),
            time=time,
        )
        return f"{most} {tr(backend.overshoot)}"
