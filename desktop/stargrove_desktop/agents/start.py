"""Handing work to an agent: a directive, then the form that it fills. Only Start runs anything."""

import threading
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QProgressBar, QStackedLayout, QWidget

from stargrove import Assignment, Draft, Node, UserError
from stargrove_desktop.agents.form import AssignmentForm
from stargrove_desktop.agents.refusal import Refusal
from stargrove_desktop.agents.wording import clock, money
from stargrove_desktop.controls import (
    ElidedLabel,
    button,
    column,
    frame,
    label,
    named,
    row,
    scrolling,
    set_up_dialog,
    stretched,
)
from stargrove_desktop.conversation.editor import Editor
from stargrove_desktop.language import title_of, tr
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace

DIRECTIVE, FORM = range(2)
SIZES = {DIRECTIVE: (640, 300), FORM: (1000, 660)}


@dataclass
class Unstarted:
    """What was typed. `assignment` is the form that was filled from `read`, with its edits."""

    directive: str = ""
    read: str | None = None
    assignment: Assignment | None = None


class StartDialog(QDialog):
    started = Signal(str)

    def __init__(
        self,
        workspace: Workspace,
        theme: Theme,
        session_id: str | None,
        typed: Unstarted,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self._workspace, self._theme, self._session_id = workspace, theme, session_id
        self._typed, self._stop, self._is_starting = typed, threading.Event(), False
        self._form: AssignmentForm | None = None
        self._suggested_check: str | None = None
        set_up_dialog(self, tr("Hand to an agent"), *SIZES[DIRECTIVE])
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self._directive_page())
        self._directive.replace_text(typed.directive)
        self._directive.setFocus()
        QShortcut(QKeySequence("Ctrl+Return"), self, self._go_on)
        if typed.assignment is not None and typed.read == typed.directive:
            self._show_form(typed.assignment)

    def reject(self) -> None:
        """Not while it starts, since it would look as if nothing had."""
        if not self._is_starting:
            super().reject()

    def done(self, result: int) -> None:
        self._stop.set()
        self._typed.directive = self._directive.toPlainText()
        if self._form is not None:
            self._typed.assignment = self._form.assignment()
        super().done(result)

    def _directive_page(self) -> QWidget:
        self._directive, self._unread = Editor(tr("What should the agent do?")), Refusal()
        self._directive.setPlaceholderText(
            tr("Add CSV export in ~/code/shop until pytest passes, and spend at most $2.")
        )
        self._directive.submitted.connect(self._read)
        self._directive.escaped.connect(self.reject)
        self._reading = named(tr("Reading…"), QProgressBar(textVisible=False, maximum=0))
        self._reading.hide()
        self._next = button(tr("Fill in the form"), self._read, "primary")
        origin = ElidedLabel(role="caption")
        if self._session_id is not None:
            title = title_of(self._workspace.grove.sessions.get(self._session_id))
            origin.setText(tr("It will be given the digest of “{title}”.", title=title))
        hint = tr(
            "Say it in your own words. You will see a form to check, and nothing runs before you "
            "start it."
        )
        buttons = stretched(row(origin, button(tr("Cancel"), self.reject), self._next))
        heading = label(tr("What should the agent do?"), "title"), label(hint, "muted", wrap=True)
        body = self._directive, self._reading, self._unread, None, buttons
        return frame("", column(*heading, 4, *body, margins=24, spacing=10))

    def _form_page(self, form: AssignmentForm) -> QWidget:
        self._asking, self._refusal = label(role="muted", wrap=True), Refusal()
        self._shield = label()
        self._notice, self._spending = label(wrap=True), label(wrap=True)
        self._start = button(tr("Start the agent"), self._start_node, "primary")
        self._start.setToolTip(
            QKeySequence("Ctrl+Return").toString(QKeySequence.SequenceFormat.NativeText)
        )
        terms = row(self._shield, column(self._notice, self._spending, spacing=4), margins=12)
        terms.setAlignment(self._shield, Qt.AlignmentFlag.AlignTop)
        terms.setSpacing(12)
        back = button(tr("Back"), partial(self._turn_to, DIRECTIVE), "quiet")
        layout = column(
            row(label(tr("Check the form"), "title"), 8, self._asking),
            scrolling(column(form, margins=(0, 0, 6, 0))),
            frame("bubble", stretched(terms, 1)),
            self._refusal,
            row(back, None, button(tr("Cancel"), self.reject), self._start),
            margins=(24, 18, 24, 18),
            spacing=10,
        )
        layout.itemAt(0).layout().setStretch(2, 1)  # type: ignore[union-attr]
        form.changed.connect(self._describe)
        return frame("", stretched(layout, 1))

    def _go_on(self) -> None:
        self._read() if self._pages.currentIndex() == DIRECTIVE else self._start_node()

    def _read(self) -> None:
        def failed(error: UserError) -> None:
            self._set_reading(False)
            self._unread.tell(error)

        directive = self._directive.toPlainText()
        if self._reading.isVisible():
            return
        if self._typed.read == directive and self._form is not None:
            self._turn_to(FORM)
            return
        self._set_reading(True)
        latest = next(
            (n for n in reversed(self._workspace.nodes.all.values()) if not n.is_record), None
        )
        grove, repo = self._workspace.grove, latest.assignment.repo if latest else None

        def draft() -> Draft:
            return grove.agents.draft(directive, self._session_id, repo=repo, stop=self._stop)

        self._workspace.background.run(draft, partial(self._take, directive), failed, self)

    def _set_reading(self, is_reading: bool) -> None:
        self._unread.hide()
        self._reading.setVisible(is_reading)
        self._directive.setReadOnly(is_reading)

    def _take(self, directive: str, draft: Draft) -> None:
        self._set_reading(False)
        before = self._form.assignment() if self._form else self._typed.assignment
        self._typed.read = directive
        self._suggested_check = None if "check" in draft.stated else draft.check
        self._show_form(_filled(draft, before))

    def _show_form(self, assignment: Assignment) -> None:
        if self._form is None:
            backends = self._workspace.grove.agents.backends()
            self._form = AssignmentForm(self._workspace.choices, backends, self._theme)
            self._pages.addWidget(self._form_page(self._form))
        self._form.fill(assignment)
        self._refusal.hide()
        self._turn_to(FORM)

    def _turn_to(self, page: int) -> None:
        self._pages.setCurrentIndex(page)
        if page == DIRECTIVE or self._form is None:
            self._directive.setFocus()
            return
        room, middle = self.screen().availableGeometry(), self.geometry().center()
        width, height = SIZES[FORM]
        self.resize(min(width, room.width()), min(height, room.height() - 40))
        self.move(self.pos() + middle - self.geometry().center())
        next(iter(self._missing().values()), self._form.goal).setFocus()

    def _missing(self) -> dict[str, QWidget]:
        """The questions that are open, each with its field."""
        form = self._form
        assert form is not None
        assignment = form.assignment()
        questions = (
            (assignment.goal, tr("What should it do?"), form.goal),
            (assignment.repo, tr("Which repository should it work in?"), form.repo),
            (assignment.name, tr("What should it be called?"), form.name),
        )
        return {question: field for value, question, field in questions if not value}

    def _describe(self) -> None:
        assert self._form is not None
        assignment, backend = self._form.assignment(), self._form.backend
        if assignment.check is None:
            advice = tr("With no completion check, it will end waiting for your review.")
        elif assignment.check == self._suggested_check:
            advice = tr("The completion check is a guess from the repository's files.")
        else:
            advice = tr("It works on a branch of its own; your files stay as they are.")
        self._asking.setText(" ".join(self._missing()) or advice)

        theme = self._theme
        shield = (
            ("shield-check", theme.accent)
            if backend.sandboxed
            else ("shield-warning", theme.warning)
        )
        self._shield.setPixmap(theme.icon(*shield).pixmap(20))
        notice = tr(backend.notice)
        if not backend.installed:
            notice = tr(
                "{title} is not installed on this computer. To install it, run: {command}",
                title=backend.title,
                command=backend.install,
            )
        self._notice.setText(notice)
        self._spending.setText(self._most_spent(assignment))

    def _most_spent(self, assignment: Assignment) -> str:
        assert self._form is not None
        time = clock(assignment.caps.seconds)
        if any(model.name == assignment.model for model in self._workspace.choices.local):
            return tr(
                "This model runs on this computer and is free. It stops after {time}.", time=time
            )
        most = tr(
            "With all its children, it stops at {amount} or after {time}.",
            amount=money(assignment.caps.cost),
            time=time,
        )
        return f"{most} {tr(self._form.backend.overshoot)}"

    def _start_node(self) -> None:
        def refused(error: UserError) -> None:
            self._set_starting(False)
            self._refusal.tell(error)

        def started(node: Node) -> None:
            self.accept()
            self.started.emit(node.id)

        assert self._form is not None
        if self._is_starting:
            return
        if missing := self._missing():
            question, field = next(iter(missing.items()))
            self._refusal.tell(question)
            field.setFocus()
            return
        self._set_starting(True)
        start = partial(
            self._workspace.grove.agents.start, self._form.assignment(), self._session_id
        )
        future = self._workspace.background.run(start, started, refused, self)
        # Even a bug must not leave the form locked.
        future.add_done_callback(self._workspace.background.on_gui_thread(self._unlock))

    def _unlock(self, _future: object) -> None:
        self._is_starting = False

    def _set_starting(self, is_starting: bool) -> None:
        self._is_starting = is_starting
        self._refusal.hide()
        self._start.setText(tr("Starting…") if is_starting else tr("Start the agent"))


def _filled(draft: Draft, before: Assignment | None) -> Assignment:
    """What a reworded directive does not say stays as the user had it."""
    drafted = Assignment(
        draft.goal,
        draft.repo or "",
        draft.name,
        check=draft.check,
        scope=draft.scope,
        backend=draft.backend,
        model=draft.model,
        openrouter=draft.openrouter,
        caps=draft.caps,
    )
    if before is None:
        return drafted
    taken = {
        "goal",
        *draft.stated,
        *(f for f in ("repo", "name", "check") if not getattr(before, f)),
    }
    if "backend" in taken:
        taken |= {"model", "openrouter"}
    return replace(before, **{field: getattr(drafted, field) for field in taken})
