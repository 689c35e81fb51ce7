"""What stands above a session's first message: what it opens with, or how to begin."""

from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QFrame

from stargrove import Session
from stargrove_desktop.controls import button, column, label, row
from stargrove_desktop.language import tr
from stargrove_desktop.memory.sources import show_text
from stargrove_desktop.work.workspace import Workspace

SHOWN_CHARACTERS = 280


class Line(NamedTuple):
    heading: str
    text: str
    session_id: str | None = None


def opening_of(workspace: Workspace, session: Session) -> list[Line] | None:
    lines = [
        Line(tr("Merged from {title}", title=each.title), each.text, each.session_id)
        if each.kind == "star"
        else Line(tr("Starts from a summary"), each.text)
        for each in workspace.grove.branches.opening(session.id)
    ]
    if session.scope and session.length == 0:
        lines.append(Line(tr("Scope"), session.scope))
    if not lines and session.length == 0:
        hint = tr(
            "Ask anything. Drop a file here to attach it, or type @ to bring in another star. "
            "When a side question comes up, fork and give it room."
        )
        return [Line(tr("A new star"), hint)]
    return lines or None


class Opening(QFrame):
    def __init__(self, workspace: Workspace, lines: list[Line]) -> None:
        super().__init__()
        self.lines = lines
        self.setProperty("role", "card")
        layout = column(margins=14, spacing=4)
        for heading, text, session_id in lines:
            top = row(label(heading, "badge", wrap=True))
            top.setStretch(0, 1)
            if is_long := len(text) > SHOWN_CHARACTERS:
                top.addWidget(button(tr("Read"), partial(show_text, self, heading, text), "link"))
            if session_id is not None:
                top.addWidget(
                    button(tr("Open"), partial(workspace.selection.open, session_id), "link")
                )
            layout.addSpacing(8 if layout.count() else 0)
            layout.addLayout(top)
            layout.addWidget(label(text[:SHOWN_CHARACTERS] + "…" * is_long, "muted", wrap=True))
        self.setLayout(layout)
