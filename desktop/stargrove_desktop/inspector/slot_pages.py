"""A session's three slots: its prompt, its digest and its inbox."""

import json
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from stargrove import Insight, Session
from stargrove_desktop.controls import (
    ElidedLabel,
    button,
    captioned,
    clear,
    column,
    label,
    named,
    row,
    scrolling,
    stretched,
    text_box,
)
from stargrove_desktop.conversation.suggestions import insight_offer
from stargrove_desktop.language import tr
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace

MARGINS = (0, 8, 0, 0)


def _show_text(box: QPlainTextEdit, text: str, is_new_session: bool) -> None:
    """Never under the user's fingers."""
    if box.toPlainText() != text and (is_new_session or not box.hasFocus()):
        with QSignalBlocker(box):
            box.setPlainText(text)


class PromptPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._drafts, self._session_id, sessions = workspace.drafts, "", workspace.grove.sessions
        prompt = text_box(tr("System prompt"), tr("Instructions that the model gets on every turn"))
        scope = text_box(tr("Scope"), tr("What this session is for"))
        scope.setFixedHeight(56)
        self._boxes = (prompt, sessions.set_system_prompt), (scope, sessions.set_scope)
        for box, save in self._boxes:
            box.textChanged.connect(partial(self._keep, box, save))
        self.setLayout(column(captioned(prompt), captioned(scope), margins=MARGINS, spacing=6))

    def show_session(self, session: Session) -> None:
        is_new, self._session_id = session.id != self._session_id, session.id
        for (box, save), stored in zip(
            self._boxes, (session.system_prompt, session.scope), strict=True
        ):
            _show_text(box, self._drafts.typed_in((save, session.id), stored), is_new)

    def _keep(self, box: QPlainTextEdit, save: Callable[[str, str], None]) -> None:
        self._drafts.hold((save, self._session_id), box.toPlainText())


class DigestPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._digests, self._session_id = workspace, workspace.grove.digests, ""
        self._boxes = [text_box(name) for name in (tr("About"), tr("Concluded"), tr("Still open"))]
        self._author = ElidedLabel(role="caption")
        self._rewrite = button("", self._write_now, "link")
        for box in self._boxes:
            box.textChanged.connect(self._keep)
            box.setMinimumHeight(40)
        lines = []
        for box in self._boxes:
            caption = label(box.accessibleName(), "caption")
            caption.setFixedWidth(66)
            lines.append(row(caption, box))
        self.setLayout(
            column(*lines, stretched(row(self._author, self._rewrite)), margins=MARGINS, spacing=4)
        )

    def show_session(self, session: Session) -> None:
        is_new, self._session_id = session.id != self._session_id, session.id
        digest = self._digests.get(session.id)
        stored = json.dumps([digest.about, digest.concluded, digest.open] if digest else [""] * 3)
        parts = json.loads(self._workspace.drafts.typed_in((self._save, session.id), stored))
        for box, text in zip(self._boxes, parts, strict=True):
            _show_text(box, text, is_new)
        author = digest.author if digest else ""
        self._author.setText(
            {
                "": tr("It is written when the session goes quiet."),
                "user": tr("Your own words, which are never overwritten."),
                "sentences": tr("The session's most central sentences."),
            }.get(author, tr("Written by {model}.", model=author))
        )
        self._rewrite.setText(tr("Discard mine") if author == "user" else tr("Write it now"))

    def _keep(self) -> None:
        parts = json.dumps([box.toPlainText() for box in self._boxes])
        self._workspace.drafts.hold((self._save, self._session_id), parts)

    def _save(self, session_id: str, parts: str) -> None:
        self._digests.edit(session_id, *json.loads(parts))

    def _write_now(self) -> None:
        background, session_id = self._workspace.background, self._session_id
        self._workspace.drafts.save()
        background.write(
            partial(self._digests.edit, session_id, ""),
            lambda _: background.run(partial(self._digests.consolidate, session_id)),
        )


class InboxPage(QWidget):
    def __init__(self, workspace: Workspace, theme: Theme) -> None:
        super().__init__()
        self._workspace, self._theme, self._session_id = workspace, theme, ""
        self._shown: list[Insight] | None = None
        self._list = column(spacing=3)
        self._new = named(
            tr("New insight"), QLineEdit(placeholderText=tr("A note for the next message"))
        )
        self._new.returnPressed.connect(self._put)
        adding = row(self._new, button(tr("Add"), self._put))
        self.setLayout(column(scrolling(column(self._list, None)), adding, margins=MARGINS))

    def show_session(self, session: Session) -> None:
        self._session_id, inbox = session.id, self._workspace.grove.insights.list(session.id)
        if inbox != self._shown:
            self._shown = inbox
            clear(self._list)
            for insight in inbox:
                self._list.addWidget(insight_offer(self._workspace, self._theme, insight))
            if not inbox:
                teaching = tr(
                    "The inbox is empty. An insight is a note that rides on your next message: "
                    "from another branch, from reflecting, or from you."
                )
                self._list.addWidget(label(teaching, "muted", wrap=True))

    def _put(self) -> None:
        if text := self._new.text().strip():
            put = partial(self._workspace.grove.insights.put, self._session_id, text)
            self._workspace.background.write(put, lambda _: self._new.clear(), owner=self)
