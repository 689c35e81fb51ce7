"""The subjects of this space: what each holds, and what can be done to a whole one."""

from dataclasses import asdict
from functools import partial

from PySide6.QtCore import QSignalBlocker, QSize
from PySide6.QtWidgets import QDialog, QWidget

from stargrove import ChangeSet, Holdings
from stargrove_desktop.commands import Commands
from stargrove_desktop.controls import (
    ElidedLabel,
    ask,
    button,
    column,
    frame,
    label,
    plain_list,
    row,
    scrolling,
    set_up_dialog,
    stretched,
)
from stargrove_desktop.figures_card import FiguresCard
from stargrove_desktop.language import file_size, tr
from stargrove_desktop.notices import Notices
from stargrove_desktop.privacy.switch import LocalOnlySwitch
from stargrove_desktop.support.section import SupportSection
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace

WITH_SUPPORT = QSize(900, 860)


class SubjectsDialog(QDialog):
    def __init__(
        self, workspace: Workspace, commands: Commands, theme: Theme, subject: str, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self._workspace, self._subject = workspace, subject
        set_up_dialog(self, tr("Subjects"), 760, 440)
        self._list = plain_list(tr("Subjects"))
        self._list.setFixedWidth(200)
        self._name = ElidedLabel(role="title")
        actions = row(
            button(tr("Rename…"), lambda: commands.rename_subject(self._subject, self._show)),
            button(tr("Standing instructions…"), lambda: commands.edit_instructions(self._subject)),
            None,
        )
        parting = row(
            button(tr("Export…"), lambda: commands.data.export(subject=self._subject)),
            button(tr("Erase…"), lambda: commands.data.erase_subject(self._subject)),
            None,
        )
        self._figures = FiguresCard()
        self._local_only = LocalOnlySwitch(workspace)
        self._support = SupportSection(workspace)
        self._support.appeared.connect(self._make_room)
        self._details = frame(
            "",
            column(
                self._name,
                self._figures,
                self._local_only,
                actions,
                parting,
                self._support,
                None,
                spacing=12,
            ),
        )
        page = scrolling(column(self._details))
        self._none = label(tr("There are no subjects yet. A conversation starts one."), "muted")
        left = column(self._list, button(tr("New subject…"), self._ask_for_name))
        right = column(self._none, page, row(None, button(tr("Close"), self.accept)))
        body = stretched(row(left, right, margins=16, spacing=20), 1)
        self.setLayout(stretched(column(body, Notices(workspace, theme), spacing=0)))
        self._list.currentTextChanged.connect(self._show)
        workspace.feed.changed.connect(self._follow)
        self._show(subject)

    def _make_room(self) -> None:
        screen = self.screen().availableGeometry().adjusted(20, 50, -20, -20)
        room = self.geometry()
        room.setSize(self.size().expandedTo(WITH_SUPPORT.boundedTo(screen.size())))
        room.moveBottom(min(room.bottom(), screen.bottom()))
        room.moveRight(min(room.right(), screen.right()))
        self.setGeometry(room)

    def _follow(self, changes: ChangeSet) -> None:
        if changes.setup or not changes.complete:
            self._show(self._subject)

    def _show(self, wanted: str) -> None:
        subjects = self._workspace.grove.subjects
        names = [each.id for each in subjects.list()]
        self._subject = subject = wanted if wanted in names or not names else names[0]
        with QSignalBlocker(self._list):
            if names != [self._list.item(place).text() for place in range(self._list.count())]:
                self._list.clear()
                self._list.addItems(names)
            self._list.setCurrentRow(names.index(subject) if names else -1)
        self._local_only.show_subject(subject)
        self._support.show_subject(subject)
        self._details.setVisible(bool(names))
        self._none.setVisible(not names)
        if subject != self._name.text():
            self._name.setText(subject)
            self._figures.show_figures(dict.fromkeys(_figure_names().values(), "–"))
        if names:
            read, show = partial(subjects.holdings, subject), partial(self._show_figures, subject)
            # It may be renamed or erased meanwhile, and then the feed brings us here again.
            self._workspace.background.run(read, show, lambda _: None, self)

    def _show_figures(self, subject: str, holdings: Holdings) -> None:
        if subject == self._subject:
            figures = {field: f"{count:,}" for field, count in asdict(holdings).items()}
            figures["bytes"] = file_size(holdings.bytes)
            names = _figure_names()
            self._figures.show_figures({name: figures[field] for field, name in names.items()})

    def _ask_for_name(self) -> None:
        def create(name: str) -> None:
            make = partial(self._workspace.grove.subjects.create, name)
            self._workspace.background.write(make, self._show, owner=self)

        ask(self, tr("New subject"), tr("What is it about?"), "", create)


def _figure_names() -> dict[str, str]:
    return {
        "trees": tr("Trees"),
        "sessions": tr("Sessions"),
        "messages": tr("Messages"),
        "records": tr("Documents and other records"),
        "memories": tr("Memories"),
        "receipts": tr("Receipts"),
        "bytes": tr("Text and files"),
    }
