"""An assignment as fields."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from stargrove import AgentBackend, Assignment
from stargrove_desktop.agents.caps import CapsFields
from stargrove_desktop.agents.wording import step_names
from stargrove_desktop.controls import (
    button,
    captioned,
    choice,
    column,
    label,
    named,
    row,
    stretched,
    text_box,
)
from stargrove_desktop.language import tr
from stargrove_desktop.safekeeping.questions import pick_folder
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.choices import ModelChoices

BUILTIN = "builtin"
LIST_HEIGHT = 58


class AssignmentForm(QWidget):
    changed = Signal()

    def __init__(self, choices: ModelChoices, backends: list[AgentBackend], theme: Theme) -> None:
        super().__init__()
        self._choices, self._backends, self._theme = choices, backends, theme
        halves = row(self._about_the_work(), self._about_the_agent(), spacing=28)
        self.setLayout(stretched(stretched(halves), 1))
        for text in (self.goal, self.repo, self.name, self.check, self._typed_model):
            text.textChanged.connect(self.changed)
        self.caps.changed.connect(self.changed)
        self._listed_model.currentIndexChanged.connect(self.changed)
        self._backend.currentIndexChanged.connect(self._follow_backend)
        self._openrouter.toggled.connect(self._follow_backend)

    @property
    def backend(self) -> AgentBackend:
        return self._backends[self._backend.currentIndex()]

    def fill(self, assignment: Assignment) -> None:
        self.goal.setPlainText(assignment.goal)
        self.repo.setText(str(assignment.repo))
        self.name.setText(assignment.name)
        self.check.setText(assignment.check or "")
        self.scope.setPlainText("\n".join(assignment.scope))
        self._commands.setPlainText("\n".join(assignment.commands))
        self._base.setText(assignment.base or "")
        for step, gate in self._gates.items():
            gate.setChecked(step in assignment.approvals)
        names = [backend.name for backend in self._backends]
        self._backend.setCurrentIndex(names.index(assignment.backend))
        self._openrouter.setChecked(assignment.openrouter)
        self._follow_backend()
        self._list_models(assignment.model if self._lists_models() else None)
        self._typed_model.setText("" if self._lists_models() else assignment.model or "")
        self.caps.show_caps(assignment.caps)

    def assignment(self) -> Assignment:
        model = self._typed_model.text().strip()
        return Assignment(
            self.goal.toPlainText().strip(),
            # A path that was copied from a file manager may come in quotes.
            self.repo.text().strip().strip('"'),
            self.name.text().strip(),
            check=self.check.text().strip() or None,
            scope=_lines(self.scope),
            backend=self.backend.name,
            model=self._listed_model.currentData() if self._lists_models() else model or None,
            openrouter=self._openrouter.isChecked(),
            commands=_lines(self._commands),
            approvals=tuple(step for step, gate in self._gates.items() if gate.isChecked()),
            base=self._base.text().strip() or None,
            caps=self.caps.caps(),
        )

    def _about_the_work(self) -> QBoxLayout:
        self.goal = text_box(tr("Goal"), tr("What should be true when it is done?"))
        self.goal.setFixedHeight(104)
        self.repo = _line(tr("Repository"), tr("A folder with a git repository"))
        pick = partial(pick_folder, self, tr("Repository"), self.repo.setText)
        self.name = _line(tr("Name"), tr("Also names its branch"))
        self.check = _line(tr("Completion check"), tr("A command that passes when it is done"))
        self.scope = text_box(
            tr("Paths that it may change"),
            tr("One per line. Leave empty for the whole repository."),
        )
        self.scope.setFixedHeight(LIST_HEIGHT)
        self._base = _line(tr("Branch to start from"), tr("The one that is checked out"))
        folder = stretched(row(self.repo, button(tr("Choose…"), pick)))
        return column(
            captioned(self.goal),
            column(label(tr("Repository"), "caption"), folder, spacing=3),
            row(captioned(self.name), captioned(self._base), spacing=12),
            captioned(self.check),
            captioned(self.scope),
            None,
            spacing=12,
        )

    def _about_the_agent(self) -> QBoxLayout:
        titles = [
            each.title if each.installed else tr("{title} (not installed)", title=each.title)
            for each in self._backends
        ]
        self._backend = choice(tr("Backend"), titles)
        self._listed_model, self._typed_model = choice(tr("Model"), []), _line(tr("Model"), "")
        for box in (self._backend, self._listed_model):
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        models = column(
            label(tr("Model"), "caption"), self._listed_model, self._typed_model, spacing=3
        )
        self._openrouter = QCheckBox(tr("Through OpenRouter"))
        self._commands = text_box(
            tr("Commands that it may run"), tr("One per line, such as pytest or npm test.")
        )
        self._commands.setFixedHeight(LIST_HEIGHT)
        self._gates = {step: QCheckBox(name) for step, name in step_names().items()}
        for gate in self._gates.values():
            named(tr("Ask before: {step}", step=gate.text()), gate)
        gates = row(*self._gates.values(), None, spacing=12)
        self.caps = CapsFields()
        self._fold = button(tr("More caps"), self._toggle_rest, "quiet")
        self._fold.setIcon(self._theme.icon("caret-right"))
        self._rest = self.caps.rest
        self._rest.hide()
        return column(
            stretched(stretched(row(captioned(self._backend), models, spacing=12)), 1),
            self._openrouter,
            captioned(self._commands),
            column(label(tr("Wait for my approval before"), "caption"), gates, spacing=6),
            self.caps,
            row(self._fold, None),
            self._rest,
            None,
            spacing=12,
        )

    def _toggle_rest(self) -> None:
        opens = self._rest.isHidden()
        self._rest.setVisible(opens)
        self._fold.setIcon(self._theme.icon("caret-down" if opens else "caret-right"))

    def _lists_models(self) -> bool:
        return self.backend.name == BUILTIN and not self._openrouter.isChecked()

    def _list_models(self, chosen: str | None) -> None:
        chosen = chosen or self._choices.default
        self._listed_model.clear()
        for name, title in (
            ({chosen: chosen} if chosen else {}) | self._choices.chat_models()
        ).items():
            self._listed_model.addItem(title, name)
        if chosen is None:
            self._listed_model.insertItem(0, tr("The default"), None)
        self._listed_model.setCurrentIndex(0)

    def _follow_backend(self) -> None:
        self._openrouter.setEnabled(self.backend.openrouter)
        self._openrouter.setChecked(self._openrouter.isChecked() and self.backend.openrouter)
        self._listed_model.setVisible(self._lists_models())
        self._typed_model.setVisible(not self._lists_models())
        is_routed = self._openrouter.isChecked()
        self._typed_model.setPlaceholderText(tr("author/model") if is_routed else tr("The default"))
        self.changed.emit()


def _line(name: str, hint: str) -> QLineEdit:
    return named(name, QLineEdit(placeholderText=hint))


def _lines(box: QPlainTextEdit) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, box.toPlainText().splitlines())))
