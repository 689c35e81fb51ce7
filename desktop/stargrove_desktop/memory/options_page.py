"""Which models do the background work, and which subjects may recall from which."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QComboBox, QFormLayout, QWidget

from stargrove_desktop.controls import (
    CheckList,
    ask,
    button,
    choice,
    column,
    label,
    row,
)
from stargrove_desktop.language import tr
from stargrove_desktop.work.workspace import Workspace

CAPS = (0, 500_000, 2_000_000, 10_000_000, 50_000_000)


class OptionsPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._grove, self._subject = workspace, workspace.grove, ""
        self._embedder, self._compiler = (
            choice(tr("Embedder"), []),
            choice(tr("Memories are written by"), []),
        )
        self._cap = choice(tr("Tokens a month for providers"), [])
        self._links = CheckList(tr("Also recall from these subjects"))
        form = QFormLayout()
        embedder = row(self._embedder, button(tr("A provider's…"), self._ask_for_embedder))
        embedder.setStretch(0, 1)
        form.addRow(tr("Embedder"), embedder)
        for box in (self._compiler, self._cap):
            form.addRow(box.accessibleName(), box)
        warning = label(
            tr("A provider chosen here gets the text that you store and search for."),
            "caption",
            wrap=True,
        )
        self.setLayout(
            column(
                form,
                warning,
                8,
                label(self._links.accessibleName(), "badge"),
                self._links,
                margins=(4, 14, 4, 4),
            )
        )
        for box, field in (
            (self._embedder, "embedder"),
            (self._compiler, "compiler"),
            (self._cap, "monthly_remote_tokens"),
        ):
            box.activated.connect(partial(self._save, box, field))
        self._links.itemChanged.connect(self._save_links)
        workspace.choices.changed.connect(self._list_models)
        self._list_models()

    def show_subject(self, subject: str) -> None:
        self._subject, linked = subject, self._grove.memory.linked_subjects(subject)
        others = {
            other.id: other.id for other in self._grove.subjects.list() if other.id != subject
        }
        self._links.offer(others, linked)

    def _list_models(self) -> None:
        choices, preferences = self._workspace.choices, self._grove.preferences.get()
        embedders = {model.name: model.title for model in choices.local if model.kind == "embedder"}
        _offer(self._embedder, embedders, choices.embedder)
        _offer(
            self._compiler,
            {None: tr("Rules, with no model"), **choices.chat_models()},
            preferences.compiler,
        )
        _offer(self._cap, {cap: f"{cap:,}" for cap in CAPS}, preferences.monthly_remote_tokens)

    def _save(self, box: QComboBox, field: str, _index: int) -> None:
        self._workspace.background.write(
            partial(self._grove.preferences.update, **{field: box.currentData()})
        )

    def _ask_for_embedder(self) -> None:
        def select(name: str) -> None:
            self._workspace.background.write(
                partial(self._grove.models.select, name.strip(), "embedder")
            )

        ask(self, tr("Embedder"), tr("Its name, such as openai/text-embedding-3-small"), "", select)

    def _save_links(self) -> None:
        self._workspace.background.write(
            partial(self._grove.memory.link_subjects, self._subject, self._links.checked())
        )


def _offer(box: QComboBox, titles: dict[Any, str], current: object) -> None:
    titles = titles | {current: titles.get(current, str(current or tr("None")))}
    box.clear()
    for value, title in titles.items():
        box.addItem(title, value)
    box.setCurrentIndex(list(titles).index(current))
