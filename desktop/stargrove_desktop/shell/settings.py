"""The settings dialog. Each change takes effect as it is made."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QLineEdit, QTabWidget, QWidget

from stargrove import UserError
from stargrove_desktop.controls import button, column, frame, label, row, text_box
from stargrove_desktop.language import LANGUAGES, explain, tr
from stargrove_desktop.privacy.settings_page import PrivacyPage
from stargrove_desktop.safekeeping.page import StoragePage
from stargrove_desktop.serving.page import ServingPage
from stargrove_desktop.work.workspace import Workspace


class Settings(QDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._preferences = preferences = workspace.grove.preferences.get()
        self.setObjectName("settings")
        self.setWindowTitle(tr("Settings"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(640)
        self._tabs = QTabWidget()
        self._add_page(tr("General"))
        system = {None: tr("Same as the system")}
        self._add_choice(tr("Theme"), "theme", {**system, "dark": tr("Dark"), "light": tr("Light")})
        self._add_choice(tr("Language"), "language", {**system, **LANGUAGES})
        self._add_choice(tr("Motion"), "reduced_motion", {False: tr("Full"), True: tr("Reduced")})
        gpus = {
            "dedicated": tr("A graphics card or Apple silicon, if there is one"),
            "any": tr("Any GPU, even an integrated one"),
            "off": tr("The CPU only"),
        }
        self._add_choice(tr("Run local models on"), "gpu", gpus)
        self._add_choice(
            tr("Unload an idle model after"),
            "unload_after_seconds",
            {minutes * 60: tr("{count} minutes", count=minutes) for minutes in (5, 15, 60, 240)},
        )
        self._add_choice(
            tr("Branch cache on disk"),
            "branch_cache_megabytes",
            {0: tr("Off"), **{size * 1000: f"{size} GB" for size in (1, 4, 16)}},
        )
        self._mirror = QLineEdit(preferences.mirror or "")
        self._mirror.setPlaceholderText("https://huggingface.co")
        self._mirror.setAccessibleName(tr("Download mirror"))
        self._mirror.editingFinished.connect(self._save_mirror)
        self._form.addRow(tr("Download mirror"), self._mirror)
        hint = tr("Where Hugging Face is blocked, give a mirror, such as https://hf-mirror.com.")
        self._form.addRow("", label(hint, "caption", wrap=True))
        self._add_forest_page()
        self._tabs.addTab(PrivacyPage(workspace), tr("Privacy"))
        self._tabs.addTab(ServingPage(workspace), tr("Other programs"))
        self._tabs.addTab(StoragePage(workspace), tr("Storage"))
        self._problem = label(wrap=True)
        close = row(None, button(tr("Close"), self.accept))
        self.setLayout(column(self._tabs, self._problem, close, margins=20))
        self.finished.connect(self._save_mirror)

    def _add_page(self, title: str) -> None:
        self._form = QFormLayout()
        self._form.setSpacing(10)
        self._form.setContentsMargins(0, 14, 0, 0)
        self._tabs.addTab(frame("", self._form), title)

    def _add_forest_page(self) -> None:
        self._add_page(tr("Thinking along"))
        modes = {"ask": tr("Ask"), "automatic": tr("Automatically"), "off": tr("Off")}
        self._add_choice(tr("Split off side questions"), "splitting", modes)
        self._add_choice(
            tr("Not before turn"), "split_min_turns", {n: str(n) for n in (1, 2, 3, 5, 10)}
        )
        self._add_choice(
            tr("Turns between splits"), "split_cool_down", {n: str(n) for n in (0, 2, 3, 5, 10)}
        )
        self._add_choice(
            tr("Rounds of tool calls"), "tool_rounds", {n: str(n) for n in (2, 4, 8, 16, 32)}
        )
        writers = {
            None: tr("A local model, if one is strong enough"),
            "none": tr("Central sentences, with no model"),
        }
        self._add_choice(
            tr("Digests and summaries"),
            "background_model",
            writers | self._workspace.choices.chat_models(),
        )
        hint = tr(
            "A provider chosen here gets your conversations in the background, "
            "within the monthly cap."
        )
        self._form.addRow("", label(hint, "caption", wrap=True))
        self._add_choice(
            tr("Reflect when idle"), "reflect_when_idle", {True: tr("On"), False: tr("Off")}
        )
        self._prompt = text_box(tr("System prompt of new trees"))
        self._prompt.setPlainText(self._preferences.system_prompt)
        self._prompt.setMaximumHeight(80)
        self._prompt.textChanged.connect(
            lambda: self._save(system_prompt=self._prompt.toPlainText())
        )
        self._form.addRow(self._prompt.accessibleName(), self._prompt)

    def _add_choice(self, name: str, field: str, options: dict[Any, str]) -> None:
        current = getattr(self._preferences, field)
        options = options | {current: options.get(current, str(current))}
        box, values = QComboBox(), list(options)
        box.setAccessibleName(name)
        box.addItems(list(options.values()))
        box.setCurrentIndex(values.index(current))
        box.currentIndexChanged.connect(lambda index: self._save(**{field: values[index]}))
        self._form.addRow(name, box)

    def _save_mirror(self) -> None:
        if self._mirror.isModified():
            self._mirror.setModified(False)
            self._save(mirror=self._mirror.text().strip() or None)

    def _save(self, **chosen: object) -> None:
        self._problem.clear()
        update = partial(self._workspace.grove.preferences.update, **chosen)
        self._workspace.background.write(update, on_error=self._refused, owner=self)

    def _refused(self, error: UserError) -> None:
        self._problem.setText(explain(error))
