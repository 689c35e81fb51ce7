"""Handing work to an agent: a directive, then the form that it fills. Only Start runs anything."""

import threading
from functools import partial

from PySide6.QtCore import QPoint, QRect, QSize, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QProgressBar, QStackedLayout, QWidget
from shiboken6 import isValid

from stargrove import AgentBackend, Assignment, AssignmentDraft, Node, UserError
from stargrove_desktop.agents.form import AssignmentForm
from stargrove_desktop.agents.refusal import Refusal
from stargrove_desktop.agents.terms import Terms
from stargrove_desktop.agents.unstarted import Unstarted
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
FORM_SIZE, TITLE_BAR = QSize(1000, 680), 36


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
        set_up_dialog(self, tr("Hand to an agent"), 680, 250)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self._directive_page())
        self._directive.replace_text(typed.directive)
        self._directive.setFocus()
        # A key that is held down must not go on from the directive to confirm the form.
        QShortcut(QKeySequence("Ctrl+Return"), self, self._go_on).setAutoRepeat(False)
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
        self._terms = Terms(self._workspace.choices, self._theme)
        self._unclear = label(wrap=True)
        self._doubts = frame("offer", column(self._unclear, margins=(12, 8, 12, 8)))
        self._start = button(tr("Start the agent"), self._start_node, "primary")
        self._start.setToolTip(
            QKeySequence("Ctrl+Return").toString(QKeySequence.SequenceFormat.NativeText)
        )
        back = button(tr("Back"), partial(self._turn_to, DIRECTIVE), "quiet")
        layout = column(
            stretched(row(label(tr("Check the form"), "title"), 8, self._asking), 2),
            self._doubts,
            scrolling(column(form, margins=(0, 0, 6, 0))),
            self._terms,
            self._refusal,
            row(back, None, button(tr("Cancel"), self.reject), self._start),
            margins=(24, 18, 24, 18),
            spacing=10,
        )
        form.changed.connect(self._describe)
        return frame("", stretched(layout, 2))

    def _go_on(self) -> None:
        self._read() if self._pages.currentIndex() == DIRECTIVE else self._start_node()

    def _read(self) -> None:
        def failed(error: UserError) -> None:
            self._set_reading(False)
            self._unread.tell(error)

        directive = self._directive.toPlainText()
        if not self._reading.isHidden():
            return
        if self._typed.read == directive and self._form is not None:
            self._turn_to(FORM)
            return
        self._set_reading(True)
        nodes = [node for node in self._workspace.nodes.all.values() if not node.is_record]
        own = [node for node in nodes if self._session_id in (node.id, node.origin_id)]
        likely = own if own and self._session_id is not None else nodes
        grove, repo = self._workspace.grove, likely[-1].assignment.repo if likely else None

        def draft() -> AssignmentDraft:
            return grove.agents.draft(directive, self._session_id, repo=repo, stop=self._stop)

        self._workspace.background.run(draft, partial(self._take, directive), failed, self)

    def _set_reading(self, is_reading: bool) -> None:
        self._unread.hide()
        self._reading.setVisible(is_reading)
        self._directive.setReadOnly(is_reading)

    def _take(self, directive: str, draft: AssignmentDraft) -> None:
        if self._form is not None:
            self._typed.assignment = self._form.assignment()
        self._show_form(self._typed.take(directive, draft))

    def _show_form(self, assignment: Assignment) -> None:
        def build(backends: list[AgentBackend]) -> None:
            self._form = AssignmentForm(self._workspace.choices, backends, self._theme)
            self._pages.addWidget(self._form_page(self._form))
            self._show_form(assignment)

        self._set_reading(self._form is None)
        if self._form is None:  # looking for their programs may wait on a slow disk
            self._workspace.background.run(self._workspace.grove.agents.backends, build, owner=self)
            return
        self._form.fill(assignment)
        self._unclear.setText("\n".join(self._unclear_fields()))
        self._doubts.setVisible(bool(self._typed.unclear))
        self._refusal.hide()
        self._turn_to(FORM)

    def _turn_to(self, page: int) -> None:
        self._pages.setCurrentIndex(page)
        if page == DIRECTIVE or self._form is None:
            self._directive.setFocus()
            return
        self._grow()
        next(iter((self._missing() | self._unclear_fields()).values()), self._form.goal).setFocus()

    def _grow(self) -> None:
        """Around its middle, with the title bar kept on the screen."""
        room = self.screen().availableGeometry().adjusted(0, TITLE_BAR, 0, -8)
        place = QRect(QPoint(), FORM_SIZE.expandedTo(self.size()).boundedTo(room.size()))
        place.moveCenter(self.geometry().center())
        place.moveLeft(max(min(place.left(), room.right() - place.width() + 1), room.left()))
        place.moveTop(max(min(place.top(), room.bottom() - place.height() + 1), room.top()))
        self.setGeometry(place)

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

    def _unclear_fields(self) -> dict[str, QWidget]:
        """What the directive said and the form does not, each with its field."""
        form = self._form
        assert form is not None
        doubts = {
            "name": (tr("The name that you gave is in use or not allowed."), form.name),
            "scope": (tr("The paths that you gave could not be used. List them here."), form.scope),
            "caps": (
                tr("A limit that you gave may not have been understood. Check the caps."),
                form.caps,
            ),
        }
        return dict(doubts[field] for field in self._typed.unclear)

    def _describe(self) -> None:
        assert self._form is not None
        assignment = self._form.assignment()
        if assignment.check is None:
            advice = tr("With no completion check, it will end waiting for your review.")
        elif assignment.check == self._typed.guessed_check:
            advice = tr("The completion check is a guess from the repository's files.")
        else:
            advice = tr("It works on a branch of its own; your files stay as they are.")
        self._asking.setText(" ".join(self._missing()) or advice)
        self._terms.show_terms(assignment, self._form.backend)

    def _start_node(self) -> None:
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
        self._refusal.hide()
        self._set_starting(True)
        start = partial(
            self._workspace.grove.agents.start, self._form.assignment(), self._session_id
        )
        future = self._workspace.background.run(start, started, self._refusal.tell, self)
        # Whatever came of it, so that even a bug does not leave the form locked.
        future.add_done_callback(self._workspace.background.on_gui_thread(self._unlock))

    def _unlock(self, _future: object) -> None:
        if isValid(self):
            self._set_starting(False)

    def _set_starting(self, is_starting: bool) -> None:
        self._is_starting = is_starting
        self._start.setText(tr("Starting…") if is_starting else tr("Start the agent"))
