"""A session's model settings and recall."""

import unicodedata
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QWidget

from stargrove import ModelSettings, Session, UserError
from stargrove_desktop.controls import choice, label
from stargrove_desktop.language import tr
from stargrove_desktop.work.workspace import Workspace

RECALL = ("other_trees", "subject", "off")


class ModelPage(QWidget):
    """An empty field takes the model's default, which it shows in grey."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._sessions = workspace, workspace.grove.sessions
        self._session: Session | None = None
        self._numbers = {
            name: QLineEdit() for name in ("temperature", "max_tokens", "context_length")
        }
        self._thinking = QComboBox()
        for text, value in ((tr("Default"), None), (tr("On"), True), (tr("Off"), False)):
            self._thinking.addItem(text, value)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 8, 0, 0)
        grid.setVerticalSpacing(3)
        _place(grid, tr("Temperature"), self._numbers["temperature"], 0, 0)
        _place(grid, tr("Answer length (tokens)"), self._numbers["max_tokens"], 0, 1)
        _place(grid, tr("Context length (tokens)"), self._numbers["context_length"], 2, 0)
        _place(grid, tr("Thinking"), self._thinking, 2, 1)
        self._recall = choice(
            tr("Recall"), [tr("Other trees"), tr("Everything in the subject"), tr("Off")]
        )
        self._remembered = choice("", [tr("Remember"), tr("Don't remember")])
        _place(grid, tr("Recall"), self._recall, 4, 0)
        _place(grid, tr("What is said here"), self._remembered, 4, 1)
        memory = workspace.grove.memory
        self._recall.activated.connect(lambda index: self._set(memory.set_recall, RECALL[index]))
        self._remembered.activated.connect(
            lambda index: self._set(memory.set_remembered, not index)
        )
        self.setFocusProxy(self._numbers["temperature"])

        for name, field in self._numbers.items():
            field.editingFinished.connect(partial(self._save_number, name))
        self._thinking.activated.connect(
            lambda: self._configure(thinking=self._thinking.currentData())
        )

    def show_session(self, session: Session) -> None:
        before = self._session
        if before is None or before.id != session.id:
            self.save()
        self._session = session
        self._recall.setCurrentIndex(RECALL.index(session.recall))
        self._remembered.setCurrentIndex(int(not session.remembered))
        if before is None or (before.id, before.settings) != (session.id, session.settings):
            self._show_settings()

    def save(self) -> None:
        """Write what was typed a moment ago."""
        for name in self._numbers:
            self._save_number(name)

    def _show_settings(self) -> None:
        assert self._session is not None
        settings = self._session.settings
        for name, field in self._numbers.items():
            value = getattr(settings, name)
            field.setText("" if value is None else str(value))
            field.setPlaceholderText(tr("Default"))
        self._thinking.setCurrentIndex((None, True, False).index(settings.thinking))
        in_effect = partial(self._workspace.grove.chat.settings, self._session.id)
        self._workspace.background.run(in_effect, self._show_defaults, lambda _: None, self)

    def _show_defaults(self, in_effect: ModelSettings) -> None:
        for name, field in self._numbers.items():
            value = getattr(in_effect, name)
            field.setPlaceholderText(tr("Default") if value is None or field.text() else str(value))

    def _save_number(self, name: str) -> None:
        field = self._numbers[name]
        if not field.isModified():
            return
        field.setModified(False)
        try:
            value = _number(field.text(), whole=name != "temperature")
        except ValueError:
            self._refused(
                UserError("{text} is not a number; type one, or leave it empty.", text=field.text())
            )
        else:
            self._configure(**{name: value})

    def _configure(self, **settings: object) -> None:
        if self._session is not None:
            write = partial(self._sessions.configure, self._session.id, **settings)
            self._workspace.background.write(write, on_error=self._refused, owner=self)

    def _set(self, setter: Callable[..., None], value: object) -> None:
        if self._session is not None:
            self._workspace.background.write(partial(setter, self._session.id, value))

    def _refused(self, error: UserError) -> None:
        self._workspace.background.failed.emit(error)
        self._show_settings()


def _number(typed: str, *, whole: bool) -> float | None:
    """Takes 4,096 and 0,7, and the full-width digits of a Chinese keyboard."""
    text = unicodedata.normalize("NFKC", typed).replace("。", ".").replace(" ", "")
    if not text:
        return None
    return int(text.replace(",", "")) if whole else float(text.replace(",", "."))


def _place(grid: QGridLayout, name: str, field: QWidget, row: int, column: int) -> None:
    field.setAccessibleName(name)
    grid.addWidget(label(name, "caption"), row, column)
    grid.addWidget(field, row + 1, column)
