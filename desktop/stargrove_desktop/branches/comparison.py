"""Two branches side by side, from the last message that they share."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QDialog, QWidget

import stargrove
from stargrove import ChangeSet, Message
from stargrove_desktop.branches.questions import other_branches
from stargrove_desktop.commands import Commands
from stargrove_desktop.controls import (
    ElidedLabel,
    button,
    column,
    frame,
    label,
    named,
    row,
    set_up_dialog,
    stretched,
)
from stargrove_desktop.conversation.markdown import Markdown, as_plain
from stargrove_desktop.conversation.rich_text import RichText
from stargrove_desktop.conversation.stack import Stack
from stargrove_desktop.language import explain, title_of, tr
from stargrove_desktop.memory.wording import one_line
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace

PAGE = 12


class _Side(Stack):
    def __init__(self, name: str, markdown: Markdown) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._markdown, self._shown, self.follows_end = markdown, PAGE, False
        self._messages: tuple[Message, ...] = ()
        self._views: dict[str, tuple[QWidget, RichText]] = {}
        self._remark = label(role="muted", wrap=True)
        self._remark_text = ""

    def show_messages(self, messages: tuple[Message, ...], remark: str) -> None:
        self._messages, self._remark_text = messages, remark
        self._views = {
            m.id: self._views.get(m.id) or self._view(m) for m in messages[: self._shown]
        }
        for message in messages[: self._shown]:
            render = as_plain if message.role == "user" else self._markdown.render
            self._views[message.id][1].show_html(render(message.text))
        self._remark.setText(remark or " ")
        self.follows_end = False
        self.set_widgets([*(widget for widget, _ in self._views.values()), self._remark])

    def user_scrolled(self) -> None:
        if self.follows_end and self._shown < len(self._messages):
            self._shown += PAGE
            self.show_messages(self._messages, self._remark_text)

    def _view(self, message: Message) -> tuple[QWidget, RichText]:
        body = RichText(self._markdown.style_sheet)
        if message.role == "user":
            return frame("bubble", column(body, margins=(14, 10, 14, 10))), body
        return frame("", column(body, label(message.model or "", "caption"), spacing=4)), body


class Comparison(QDialog):
    """It follows answers that are still being written."""

    def __init__(
        self,
        workspace: Workspace,
        commands: Commands,
        theme: Theme,
        left_id: str,
        right_id: str,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self._workspace, grove, markdown = workspace, workspace.grove, Markdown(theme)
        set_up_dialog(self, tr("Compare"), 1040, 620)
        others = other_branches(grove, left_id)
        titles = {
            each: title_of(grove.sessions.get(each)) for each in (left_id, right_id) if each
        } | others
        self._fork_point = ElidedLabel(role="muted")
        self._choices = [
            named(name, QComboBox()) for name in (tr("Left branch"), tr("Right branch"))
        ]
        self._sides = [_Side(name, markdown) for name in (tr("Left"), tr("Right"))]
        columns = row(spacing=12)
        for box, side, chosen in zip(
            self._choices,
            self._sides,
            (left_id, right_id or next(iter(others), left_id)),
            strict=True,
        ):
            box.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            for session_id, title in titles.items():
                box.addItem(title, session_id)
            box.setCurrentIndex(box.findData(chosen))
            box.currentIndexChanged.connect(self._compare)
            top = stretched(row(box, button(tr("Open"), partial(self._open, box))))
            columns.addLayout(column(top, side), 1)

        def merge() -> None:
            commands.merge(self._ids())
            self.accept()

        self._merge = button(tr("Merge these two"), merge, "primary")
        bottom = row(None, button(tr("Close"), self.accept), self._merge)
        self.setLayout(
            stretched(column(self._fork_point, columns, bottom, margins=16, spacing=10), 1)
        )
        workspace.feed.changed.connect(self._follow)
        workspace.turns.state_changed.connect(self._compare)
        self._asked = 0
        self._compare()

    def _ids(self) -> list[str]:
        return [box.currentData() for box in self._choices]

    def _open(self, box: QComboBox) -> None:
        self.accept()
        self._workspace.selection.open(box.currentData(), to_type=True)

    def _follow(self, changes: ChangeSet) -> None:
        if changes.messages or not changes.sessions.isdisjoint(self._ids()):
            self._compare()

    def _compare(self) -> None:
        self._asked += 1
        self._merge.setEnabled(len(set(self._ids())) == 2)
        compare = partial(self._workspace.grove.branches.compare, *self._ids())
        self._workspace.background.run(compare, partial(self._show, self._asked), owner=self)

    def _show(self, asked: int, compared: stargrove.Comparison) -> None:
        if asked != self._asked:
            return
        shared, turns = compared.fork_point, self._workspace.turns
        self._fork_point.setText(
            tr("They part after: {text}", text=one_line(shared.text))
            if shared
            else tr("They share no message.")
        )
        for session_id, side, messages in zip(
            self._ids(), self._sides, (compared.left, compared.right), strict=True
        ):
            remark = "" if messages else tr("Nothing has been said here since.")
            if error := turns.errors.get(session_id):
                remark = explain(error)
            elif (turn := turns.running.get(session_id)) and not turn.written:
                remark = tr("Waiting for the model…")
            side.show_messages(messages, remark)
