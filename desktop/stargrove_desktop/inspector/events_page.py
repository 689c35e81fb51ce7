"""The live stream of what happens in the forest, from any process."""

from PySide6.QtWidgets import QWidget

from stargrove import Event, Session
from stargrove_desktop.controls import button, column, plain_list, row
from stargrove_desktop.language import action_name, title_of, tr
from stargrove_desktop.memory.seen import WhatTheModelSaw
from stargrove_desktop.work.workspace import Workspace

MOST_SHOWN = 200
LOOK_BACK = 3000  # changes


class EventsPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._grove, self._session_id = workspace.grove, ""
        self._cursor = max(self._grove.changes.cursor() - LOOK_BACK, 0)
        self._list = plain_list(tr("Events"))

        def step_through() -> None:
            WhatTheModelSaw(workspace, self._session_id, None, self.window()).open()

        turns = button(tr("Step through the turns…"), step_through, "link")
        self.setLayout(column(self._list, row(None, turns), margins=(0, 6, 0, 0), spacing=2))
        workspace.feed.changed.connect(self._catch_up)

    def show_session(self, session: Session) -> None:
        self._session_id = session.id
        self._catch_up()

    def _catch_up(self) -> None:
        if self.isVisible():
            for event in self._grove.changes.events(self._cursor)[-MOST_SHOWN:]:
                self._cursor = event.cursor
                title = title_of(self._grove.sessions.get(event.session_id))
                self._list.insertItem(
                    0, f"{event.at.astimezone():%H:%M:%S}   {_name(event)} · {title}"
                )
                self._list.takeItem(MOST_SHOWN)


def _name(event: Event) -> str:
    return {
        "turn_started": tr("Turn started"),
        "turn_complete": tr("Answered"),
        "turn_length": tr("Answered"),
        "turn_stopped": tr("Turn stopped"),
        "turn_failed": tr("Turn failed"),
        "turn_interrupted": tr("Turn failed"),
        "tool_called": tr("Tool call"),
        "split_proposed": tr("Split proposed"),
        "insight_proposed": tr("Insight proposed"),
        "insight_waiting": tr("Insight arrived"),
        "insight_carried": tr("Insight sent"),
        "digest_written": tr("Digest written"),
        "summary_written": tr("Summary written"),
        "reflected": tr("Reflected"),
        "subject_changed": tr("Moved to another subject"),
        "undo": tr("Undo"),
        "redo": tr("Redo"),
    }.get(event.name) or action_name(event.name)
