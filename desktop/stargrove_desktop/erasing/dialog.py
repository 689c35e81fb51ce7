"""One dialog in three acts: what would go, the work, and what went."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QLayout, QProgressBar, QWidget
from shiboken6 import isValid

from stargrove import Erased, ErasurePreview, ErasureReport, Progress, UserError
from stargrove_desktop.controls import (
    button,
    column,
    frame,
    label,
    row,
    set_up_dialog,
    stretched,
)
from stargrove_desktop.erasing import wording
from stargrove_desktop.figures_card import FiguresCard
from stargrove_desktop.language import describe, explain, tr
from stargrove_desktop.work.workspace import Workspace

TEXT_WIDTH = 520


@dataclass(frozen=True)
class Request:
    """`target` are the arguments of `grove.erasure`, and `export` those of `choose_export`."""

    question: str
    name: str
    target: dict[str, Any]
    export: dict[str, Any]


class EraseDialog(QDialog):
    def __init__(self, workspace: Workspace, request: Request, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace, self._request, self._is_erasing = workspace, request, False
        set_up_dialog(self, tr("Erase"), TEXT_WIDTH)
        self._heading, self._name = label(request.question, "title"), label(request.name, wrap=True)
        self._figures = FiguresCard()
        self._figures.show_note(tr("Counting…"))
        self._forks, self._forks_note = QCheckBox(), label(role="caption", wrap=True)
        self._note = label(
            tr(
                "This cannot be undone. Titles and search entries that were made from it go too. "
                "All backups, of every space, are replaced by one fresh backup."
            ),
            wrap=True,
        )
        self._note.setFixedWidth(TEXT_WIDTH)
        self._agents = label(wrap=True)
        self._agents.hide()
        self._problem, self._status = label(wrap=True), label(role="caption")
        self._problem_box = frame("problem", column(self._problem, margins=12))
        self._bar = QProgressBar(textVisible=False)
        self._export = button(tr("Export first…"), self._export_first)
        self._close = button(tr("Cancel"), self.reject)
        self._erase = button(tr("Erase for good"), self._begin, "danger")
        layout = column(
            column(self._heading, self._name, spacing=4),
            self._figures,
            column(self._forks, self._forks_note, spacing=2),
            self._agents,
            self._note,
            _limits(),
            self._problem_box,
            column(self._status, self._bar, spacing=4),
            row(self._export, None, self._close, self._erase),
            margins=20,
            spacing=14,
        )
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        for hidden in (self._forks, self._forks_note, self._problem_box, self._status, self._bar):
            hidden.hide()
        self._close.setDefault(True)
        self._close.setFocus()
        self._forks.toggled.connect(self._count)
        self._count()

    def reject(self) -> None:
        if not self._is_erasing:
            super().reject()

    def _arguments(self) -> dict[str, Any]:
        return self._request.target | {"forks": self._forks.isChecked()}

    def _count(self, _checked: bool = False) -> None:
        self._erase.setEnabled(False)
        arguments = self._arguments()

        def show(preview: ErasurePreview) -> None:
            if arguments == self._arguments() and not self._is_erasing:
                self._show_preview(preview)

        preview = partial(self._workspace.grove.erasure.preview, **arguments)
        self._workspace.background.run(preview, show, self._refused, self)

    def _show_preview(self, preview: ErasurePreview) -> None:
        self._show_figures(preview.erased)
        self._agents.setText(wording.about_agents(preview))
        self._agents.setVisible(bool(self._agents.text()))
        if preview.forks:
            self._forks.setText(tr("Erase its forks too ({count})", count=preview.forks))
            self._forks_note.setText(
                tr("Forks that stay keep their own messages, but lose those they inherited.")
            )
            self._forks.show()
            self._forks_note.show()
        self._erase.setEnabled(True)

    def _show_figures(self, erased: Erased) -> None:
        if figures := wording.figures(erased):
            self._figures.show_figures({name: f"{count:,}" for name, count in figures})
        else:
            self._figures.show_note(tr("It holds nothing."))

    def _export_first(self) -> None:
        from stargrove_desktop.exporting import choose_export

        def exported() -> None:
            if isValid(self) and not self._is_erasing:
                self._status.setText(tr("The export is saved."))
                self._status.show()

        choose_export(self._workspace, self, then=exported, **self._request.export)

    def _begin(self) -> None:
        if any(key.startswith("export") for key in self._workspace.tasks.running):
            self._refused(UserError("An export is still being written; wait for it to end."))
            return
        self._set_erasing(True)
        self._problem_box.hide()
        self._show_progress(Progress("erasing"))
        background = self._workspace.background
        erase = partial(
            self._workspace.grove.erasure.erase,
            on_progress=background.on_gui_thread(self._show_progress),
            **self._arguments(),
        )
        running = background.run(erase, self._show_report, self._refused, self)
        # Whatever happens, even a bug, the dialog must not stay locked.
        running.add_done_callback(background.on_gui_thread(lambda _: self._unlock()))

    def _set_erasing(self, is_erasing: bool) -> None:
        self._is_erasing = is_erasing
        for control in (self._export, self._close, self._erase, self._forks):
            control.setEnabled(not is_erasing)
        self._status.setVisible(is_erasing)
        self._bar.setVisible(is_erasing)

    def _unlock(self) -> None:
        if isValid(self):
            self._set_erasing(False)
            self._close.setFocus(Qt.FocusReason.OtherFocusReason)

    def _show_progress(self, progress: Progress) -> None:
        if isValid(self):
            self._status.setText(describe(progress))
            self._bar.setRange(0, progress.total)
            self._bar.setValue(progress.done)

    def _refused(self, error: UserError) -> None:
        self._problem.setText(explain(error))
        self._problem_box.show()

    def _show_report(self, report: ErasureReport) -> None:
        self._heading.setText(tr("Erased") if report.finished else tr("Not finished yet"))
        self._name.clear()
        self._agents.hide()
        self._show_figures(report.erased)
        self._note.setText(wording.outcome(report))
        self._close.setText(tr("Close"))
        for done in (self._name, self._forks, self._forks_note, self._export, self._erase):
            done.hide()


def _limits() -> QLayout:
    lines = (
        stretched(row(column(label("•", "muted"), None), label(line, "muted", wrap=True)), 1)
        for line in wording.out_of_reach()
    )
    return column(label(tr("Stargrove cannot reach"), "strong"), *lines, spacing=3)
