"""The settings' page on storage: disk use, the folders and the backups."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, TypeVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from stargrove import (
    Backup,
    BackupStatus,
    Cancelled,
    DiskUse,
    FileDamaged,
    Finding,
    Grove,
    Place,
    Progress,
    UserError,
)
from stargrove_desktop.controls import button, column, frame, label, row, stretched
from stargrove_desktop.figures_card import FiguresCard
from stargrove_desktop.language import explain, file_size, tr
from stargrove_desktop.safekeeping.folders import FolderRows
from stargrove_desktop.safekeeping.listing import BackupList, moment
from stargrove_desktop.safekeeping.questions import confirm, pick_backup
from stargrove_desktop.safekeeping.watch import offer_backups
from stargrove_desktop.work.tasks import Task
from stargrove_desktop.work.workspace import Workspace

T = TypeVar("T")
TASK = "safekeeping"


@dataclass(frozen=True)
class Survey:
    use: DiskUse
    data: Place
    models: Place
    status: BackupStatus
    backups: list[Backup]


def survey(grove: Grove) -> Survey:
    storage, backups = grove.storage, grove.backups
    places = storage.place("data"), storage.place("models")
    return Survey(storage.use(), *places, backups.status(), backups.list())


class StoragePage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._backups = workspace, workspace.grove.backups
        self._unreached: Path | None = None
        self._figures = figures = FiguresCard(len(_uses()))
        figures.show_figures(dict.fromkeys(_uses().values(), "–"))
        self._folders = FolderRows(workspace)
        self._warning = label(wrap=True)
        self._forget = button(tr("Forget it…"), self._ask_to_forget)
        self._warnings = frame("problem", stretched(row(self._warning, self._forget, margins=10)))
        self._warnings.hide()
        self._refusal = label(wrap=True)
        self._refusals = frame("problem", row(self._refusal, margins=10))
        self._refusals.hide()
        self._list = BackupList()
        self._list.setMinimumHeight(84)
        self._none = label(tr("There is no backup yet."), "muted")
        self._restore = button(tr("Restore…"), self._ask_to_restore)
        self._delete = button(tr("Delete…"), self._ask_to_delete)
        self._news = label(role="caption", wrap=True)
        self._news.setText(
            tr("Stargrove makes a backup every six hours, if it is open and something has changed.")
        )
        buttons = row(
            self._restore,
            self._delete,
            button(tr("From a file…"), partial(pick_backup, self, self._ask_to_restore_file)),
            None,
            button(tr("Check now"), self._check),
            button(tr("Back up now"), self._back_up),
        )
        listing = frame("card", column(self._none, self._list, margins=8))
        parts = figures, self._folders, self._warnings, listing, buttons, self._news, self._refusals
        self.setLayout(stretched(column(*parts, margins=(0, 14, 0, 0), spacing=10), 3))
        self._list.currentRowChanged.connect(self._enable)
        self._folders.changed.connect(self._back_up)
        self._folders.refused.connect(self._refused)
        self._enable()

    def showEvent(self, _event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self, chosen: Backup | None = None) -> None:
        show = partial(self._show, chosen or self._list.chosen)
        self._workspace.background.run(
            partial(survey, self._workspace.grove), show, self._refused, self
        )

    def _show(self, chosen: Backup | None, found: Survey) -> None:
        sizes = {name: file_size(getattr(found.use, field)) for field, name in _uses().items()}
        self._figures.show_figures(sizes)
        self._folders.describe(found.data, found.models, found.status)
        self._list.offer(found.backups, chosen)
        self._none.setVisible(not found.backups)
        self._enable()
        self._unreached = next(iter(found.status.unreached), None)
        warnings = [explain(found.data.warning)] if found.data.warning else []
        if not found.status.connected:
            warnings.append(
                tr(
                    "The backup folder {folder} is not connected, so backups go into the data "
                    "folder.",
                    folder=found.status.folder,
                )
            )
        if self._unreached is not None:
            warnings.append(
                tr(
                    "{folder} still holds an old copy of your data; connect it, or delete the "
                    "copy yourself.",
                    folder=self._unreached,
                )
            )
        self._warning.setText("\n".join(warnings))
        self._forget.setVisible(self._unreached is not None)
        self._warnings.setVisible(bool(warnings))

    def _enable(self) -> None:
        chosen = self._list.chosen
        self._restore.setEnabled(chosen is not None and chosen.kind != "damaged")
        self._delete.setEnabled(chosen is not None)

    def _back_up(self) -> None:
        def done(backup: Backup) -> None:
            self._news.setText(tr("Backed up, and the file is sound."))
            self._refresh(backup)

        self._run(tr("Backing up…"), "backing_up", self._backups.create, done)

    def _check(self) -> None:
        self._run(tr("Checking…"), "checking", self._workspace.grove.storage.diagnose, self._report)

    def _report(self, findings: list[Finding]) -> None:
        troubles = [each.trouble for each in findings if each.trouble is not None]
        if isinstance(findings[0].trouble, FileDamaged):
            self._refused(findings[0].trouble)
            return
        sound = [tr("No damage was found.")] * all(each.state != "problem" for each in findings)
        self._news.setText("\n".join([*sound, *map(explain, troubles)]))

    def _run(
        self,
        title: str,
        stage: Literal["backing_up", "checking"],
        work: Callable[..., T],
        then: Callable[[T], None],
    ) -> None:
        """As one of the window's tasks, so that it outlives this page and stops on quitting."""

        def attempt(_on_progress: object, stop: threading.Event) -> T | UserError:
            try:
                return work(stop=stop)
            except UserError as error:
                return error

        def end(result: T | UserError) -> None:
            if isValid(self):
                self._refused(result) if isinstance(result, UserError) else then(result)
            elif isinstance(result, UserError) and not isinstance(result, Cancelled):
                failed.emit(result)

        failed = self._workspace.background.failed
        self._refusals.hide()
        self._news.setText(title)
        self._workspace.tasks.start(f"{TASK} {stage}", Task(title, Progress(stage)), attempt, end)

    def _refused(self, error: UserError) -> None:
        self._news.clear()
        self._refusal.setText(explain(error))
        self._refusals.show()
        if isinstance(error, FileDamaged):
            offer_backups(self._workspace, self)

    def _ask_to_restore(self) -> None:
        if backup := self._list.chosen:
            text = tr("Every space goes back to how it was on {moment}.", moment=moment(backup))
            self._confirm_restore(text, backup.path)

    def _ask_to_restore_file(self, file: str) -> None:
        text = tr("Every space goes back to how it is in {name}.", name=Path(file).name)
        self._confirm_restore(text, Path(file))

    def _confirm_restore(self, text: str, file: Path) -> None:
        kept = tr("What you have now is kept as a backup, so you can come back to it.")
        reopen = partial(self._workspace.reopen, None, partial(self._backups.restore, file))
        confirm(self, tr("Restore"), f"{text}\n\n{kept}", reopen)

    def _ask_to_delete(self) -> None:
        if backup := self._list.chosen:
            text = tr("The backup of {moment} will be gone for good.", moment=moment(backup))
            remove = partial(self._backups.remove, backup.name)
            confirm(self, tr("Delete"), text, partial(self._change, remove))

    def _ask_to_forget(self) -> None:
        if folder := self._unreached:
            text = tr(
                "Stargrove will stop waiting for {folder}. Whatever is in it stays, erased text "
                "included.",
                folder=folder,
            )
            forget = partial(self._backups.forget_folder, folder)
            confirm(self, tr("Stop waiting"), text, partial(self._change, forget))

    def _change(self, work: Callable[[], None]) -> None:
        self._workspace.background.run(work, lambda _: self._refresh(), self._refused, self)


def _uses() -> dict[str, str]:
    return {
        "database": tr("Conversations"),
        "backups": tr("Backups"),
        "branch_cache": tr("Branch cache"),
        "worktrees": tr("Agents' worktrees"),
        "models": tr("Models"),
        "free": tr("Free on the disk"),
    }
