"""The dialog for profiles and skills."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDialog, QFileDialog, QTabWidget, QWidget

from stargrove import Profile, Skill
from stargrove_desktop.controls import (
    ask,
    button,
    captioned,
    choice,
    column,
    frame,
    label,
    plain_list,
    row,
    set_up_dialog,
    stretched,
    text_box,
)
from stargrove_desktop.inspector.tools_page import NameChoice, skill_texts, tool_texts
from stargrove_desktop.language import explain, tr
from stargrove_desktop.notices import Notices
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace

PLACEMENTS = ("append", "prepend", "replace")
MARGINS = (0, 12, 0, 0)


class Presets(QDialog):
    def __init__(self, workspace: Workspace, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        set_up_dialog(self, tr("Profiles and skills"), 820, 560)
        tabs, profiles = QTabWidget(), _ProfilesPage(workspace)
        tabs.addTab(profiles, tr("Profiles"))
        tabs.addTab(_SkillsPage(workspace), tr("Skills"))
        tabs.currentChanged.connect(profiles.show_profile)
        close = row(None, button(tr("Close"), self.accept))
        self.setLayout(
            stretched(column(column(tabs, close, margins=14), Notices(workspace, theme), spacing=0))
        )


class _ProfilesPage(QWidget):
    """Each change is saved as it is made."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._grove = workspace, workspace.grove
        self._profiles: list[Profile] = []
        self._names = plain_list(tr("Profiles"))
        self._names.setFixedWidth(200)
        self._prompt = text_box(tr("Prompt"))
        self._placement = choice(
            tr("Its prompt goes"),
            [tr("After the inherited one"), tr("Before it"), tr("In its place")],
        )
        self._model = choice(tr("Model"), [])
        self._tools, self._skills = (
            NameChoice(tr("Tools"), tr("As inherited")),
            NameChoice(tr("Skills"), tr("As inherited")),
        )
        choices = row(captioned(self._placement), captioned(self._model))
        self._form = frame(
            "", column(captioned(self._prompt), choices, row(self._tools, self._skills))
        )
        self._teaching = label(
            tr(
                "A profile is a named preset of prompt, model, skills and tools. "
                "Choose one when you fork with options."
            ),
            "muted",
            wrap=True,
        )
        self._delete = button(tr("Delete"), self._remove)
        new = button(tr("New…"), lambda: ask(self, tr("New profile"), tr("Name"), "", self._add))
        self.setLayout(
            row(
                column(self._names, row(new, self._delete)),
                self._form,
                self._teaching,
                margins=MARGINS,
                spacing=16,
            )
        )
        self._names.currentRowChanged.connect(self.show_profile)
        for signal in (
            self._prompt.textChanged,
            self._placement.activated,
            self._model.activated,
            self._tools.changed,
            self._skills.changed,
        ):
            signal.connect(self._save)
        self._list("")

    def show_profile(self) -> None:
        profile = self._current()
        self._form.setVisible(profile is not None)
        self._teaching.setVisible(profile is None)
        self._delete.setEnabled(profile is not None)
        if profile is None:
            return
        with QSignalBlocker(self._prompt):
            self._prompt.setPlainText(profile.prompt)
        self._placement.setCurrentIndex(PLACEMENTS.index(profile.placement))
        models = {
            profile.model: profile.model,
            None: tr("As inherited"),
        } | self._workspace.choices.chat_models()
        self._model.clear()
        for name, title in models.items():
            self._model.addItem(title or "", name)
        self._tools.offer(tool_texts(self._grove), profile.tools)
        self._skills.offer(skill_texts(self._grove), profile.skills)

    def _current(self) -> Profile | None:
        place = self._names.currentRow()
        return self._profiles[place] if 0 <= place < len(self._profiles) else None

    def _list(self, chosen: str) -> None:
        self._profiles = self._grove.profiles.list()
        names = [profile.name for profile in self._profiles]
        with QSignalBlocker(self._names):
            self._names.clear()
            self._names.addItems(names)
            self._names.setCurrentRow(names.index(chosen) if chosen in names else 0)
        self.show_profile()

    def _add(self, typed: str) -> None:
        name = " ".join(typed.split())
        known = [profile for profile in self._profiles if profile.name == name]
        save = partial(self._grove.profiles.save, known[0] if known else Profile(name))
        self._workspace.background.write(save, lambda _: self._list(name), owner=self)

    def _remove(self) -> None:
        if profile := self._current():
            remove = partial(self._grove.profiles.remove, profile.name)
            self._workspace.background.write(remove, lambda _: self._list(""), owner=self)

    def _save(self) -> None:
        if current := self._current():
            self._profiles[self._names.currentRow()] = profile = Profile(
                current.name,
                self._prompt.toPlainText(),
                placement=PLACEMENTS[self._placement.currentIndex()],  # type: ignore[arg-type]
                model=self._model.currentData(),
                skills=self._skills.chosen(),
                tools=self._tools.chosen(),
            )
            self._workspace.background.write(partial(self._grove.profiles.save, profile))


class _SkillsPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._background, self._skills = workspace.background, workspace.grove.skills
        self._listed: list[Skill] = []
        self._names = plain_list(tr("Skills"))
        self._delete = button(tr("Remove"), self._remove)
        teaching = tr(
            "A skill is a folder with a SKILL.md. "
            "A model loads one when it needs it, or you bring one in with @."
        )
        buttons = row(button(tr("Add a folder…"), self._choose), self._delete, None)
        self.setLayout(
            column(label(teaching, "muted", wrap=True), self._names, buttons, margins=MARGINS)
        )
        self._list()

    def _list(self, _result: object = None) -> None:
        self._listed = self._skills.list()
        self._names.clear()
        self._names.addItems(
            [
                f"{s.name}\n{explain(s.problem) if s.problem else s.description}"
                for s in self._listed
            ]
        )
        self._names.setCurrentRow(0)
        self._delete.setEnabled(bool(self._listed))

    def _choose(self) -> None:
        dialog = QFileDialog(self, tr("Choose a skill's folder"))
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        dialog.fileSelected.connect(
            lambda path: self._background.run(
                partial(self._skills.add, path), self._list, owner=self
            )
        )
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _remove(self) -> None:
        name = self._listed[max(self._names.currentRow(), 0)].name
        self._background.run(partial(self._skills.remove, name), self._list, owner=self)
