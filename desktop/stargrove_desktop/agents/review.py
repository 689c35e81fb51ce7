"""A node's work before it is merged: the diff, the check, and what a trial merge found."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QTextCursor
from PySide6.QtWidgets import QDialog, QProgressBar, QTabWidget, QTreeWidgetItem, QWidget

from stargrove import FileDiff, Node, Review, UserError
from stargrove_desktop.agents.caps import CapsDialog
from stargrove_desktop.agents.diff import DiffView, remarks_on, spelled_out
from stargrove_desktop.agents.findings import TROUBLE, findings
from stargrove_desktop.agents.output import Reader, fixed_font, printable
from stargrove_desktop.agents.refusal import Refusal
from stargrove_desktop.agents.tree import RIGHT, plain_table
from stargrove_desktop.controls import (
    ElidedLabel,
    button,
    clear,
    column,
    frame,
    label,
    named,
    plain_tooltip,
    row,
    set_up_dialog,
    stretched,
)
from stargrove_desktop.language import tr
from stargrove_desktop.safekeeping.questions import confirm
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace

T = TypeVar("T")

FILES_WIDTH = 380


class ReviewDialog(QDialog):
    def __init__(self, workspace: Workspace, theme: Theme, node: Node, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace, self._theme, self._node = workspace, theme, node
        self._reviews = workspace.grove.reviews
        self._review: Review | None = None
        room = self.screen().availableSize()
        set_up_dialog(
            self, tr("Review the work"), min(1160, room.width()), min(650, room.height() - 40)
        )
        self._heading, self._findings = ElidedLabel(node.branch, "title"), column(spacing=4)
        self._figures, self._news = label(role="caption"), ElidedLabel(role="muted")
        self._busy = named(tr("Checking…"), QProgressBar(textVisible=False, maximum=0))
        self._refusal = Refusal()
        self._tabs = QTabWidget()
        self._tabs.addTab(self._changes_page(), tr("Changes"))
        self._check = Reader(tr("Output of the check"), tr("There is no output."))
        self._check.setFont(fixed_font())
        self._tabs.addTab(
            frame("", column(self._check, margins=(0, 10, 0, 0))), self._check.accessibleName()
        )
        self._again = button(tr("Look again"), self._look_again, "quiet")
        self._rerun = button(tr("Run again…"), self._ask_to_run_again)
        self._discard = button(tr("Discard…"), self._ask_to_discard)
        self._push = button(tr("Push…"), self._ask_to_push)
        self._merge = button(tr("Merge"), self._merge_work, "primary")
        self._actions = self._discard, self._rerun, self._push, self._merge
        close = button(tr("Close"), self.reject)
        buttons = row(self._again, self._news, close, 12, *self._actions)
        top = stretched(row(self._heading, self._figures))
        body = top, self._findings, self._busy, self._tabs, self._refusal, stretched(buttons, 1)
        self.setLayout(stretched(column(*body, margins=(20, 18, 20, 16), spacing=10), 3))
        order = self._tabs, self._files, self._diff, self._check, self._again, close
        for before, after in pairwise((*order, *self._actions)):
            QWidget.setTabOrder(before, after)
        self._files.setFocus()
        workspace.nodes.changed.connect(self._follow)
        self._read()

    def _changes_page(self) -> QWidget:
        self._files = plain_table(tr("Changed files"), [tr("File"), tr("Change"), tr("Lines")])
        self._files.setFixedWidth(FILES_WIDTH)
        self._files.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._files.setColumnWidth(1, 100)
        self._files.setColumnWidth(2, 84)
        self._files.headerItem().setTextAlignment(2, RIGHT)
        self._files.currentItemChanged.connect(self._show_file)
        self._diff, self._remarks = DiffView(self._theme), label(role="muted", wrap=True)
        self._remarks.hide()
        right = stretched(column(self._remarks, self._diff), 1)
        return frame("", stretched(row(self._files, right, margins=(0, 10, 0, 0), spacing=16), 1))

    def _follow(self, changed: set[str]) -> None:
        if self._node.id not in changed:
            return
        before, node = self._node, self._workspace.nodes.all.get(self._node.id)
        if node is None:
            self.reject()  # erased, and its words go from the screen too
            return
        self._node = node
        if before.is_live != node.is_live and not self._busy.isVisible():
            self._read()

    def _run(
        self,
        work: Callable[[], T],
        then: Callable[[T], object],
        if_refused: Callable[[], object] = lambda: None,
    ) -> None:
        def done(result: T) -> None:
            self._set_busy(False)
            then(result)

        def refused(error: UserError) -> None:
            self._set_busy(False)
            self._refusal.tell(error)
            if_refused()

        self._set_busy(True)
        self._workspace.background.run(work, done, refused, self)

    def _set_busy(self, is_busy: bool) -> None:
        review, has_ended = self._review, not self._node.is_live
        if is_busy and self.focusWidget() in (self._again, *self._actions):
            self._tabs.setFocus()  # or the next key would land on the button beside it
        self._busy.setVisible(is_busy)
        self._again.setEnabled(not is_busy)
        self._discard.setEnabled(not is_busy and has_ended)
        self._rerun.setEnabled(not is_busy and has_ended)
        self._push.setEnabled(not is_busy and bool(review and review.remote and review.files))
        self._merge.setEnabled(not is_busy and has_ended and bool(review and review.can_merge))

    def _look_again(self) -> None:
        self._refusal.hide()
        self._read()

    def _read(self) -> None:
        self._run(partial(self._reviews.get, self._node.id), self._show)

    def _show(self, review: Review) -> None:
        current = self._files.currentItem()
        shown, self._review = current and current.text(0), review
        self._heading.setText(f"{review.branch}  →  {review.target}")
        self._figures.setText(
            tr("Files: {count}", count=f"{len(review.files) + review.files_left_out:,}")
            + f" · +{sum(file.added for file in review.files):,}"
            + f" −{sum(file.removed for file in review.files):,}"
        )
        self._push.setToolTip("" if review.remote else tr("The repository has no remote."))
        clear(self._findings)
        for icon, text in findings(review, self._node):
            colour, mark = self._theme.warning if icon == TROUBLE else None, label()
            mark.setPixmap(self._theme.icon(icon, colour).pixmap(16))
            self._findings.addWidget(frame("", stretched(row(mark, label(text, wrap=True)), 1)))
        check = review.check
        self._check.setPlainText(printable(f"$ {check.command}\n{check.output}") if check else "")
        self._check.moveCursor(QTextCursor.MoveOperation.End)
        self._files.clear()
        troubles = (
            dict.fromkeys(review.in_the_way, tr("In the way"))
            | dict.fromkeys(review.out_of_scope, tr("Out of scope"))
            | dict.fromkeys(review.conflicts, tr("Conflict"))
        )
        items = [self._item(file, troubles.get(file.path)) for file in review.files]
        self._files.addTopLevelItems(items)
        if items:
            self._files.setCurrentItem(next((i for i in items if i.text(0) == shown), items[0]))
        self._set_busy(False)

    def _item(self, file: FileDiff, trouble: str | None) -> QTreeWidgetItem:
        change = {
            "added": tr("Added"),
            "modified": tr("Modified"),
            "deleted": tr("Deleted"),
            "renamed": tr("Renamed"),
        }[file.change]
        lines = tr("Binary") if file.binary else f"+{file.added:,} −{file.removed:,}"
        item = QTreeWidgetItem([spelled_out(file.path), trouble or change, lines])
        item.setToolTip(0, plain_tooltip(item.text(0)))
        item.setForeground(1, QColor(self._theme.warning if trouble else self._theme.muted))
        item.setForeground(2, QColor(self._theme.muted))
        item.setTextAlignment(2, RIGHT)
        return item

    def _show_file(self, item: QTreeWidgetItem | None) -> None:
        if item is None or self._review is None:
            self._diff.clear()
            self._remarks.hide()
            return
        file = self._review.files[self._files.indexOfTopLevelItem(item)]
        self._diff.show_file(file)
        self._remarks.setText(remarks_on(file))
        self._remarks.setVisible(bool(self._remarks.text()))

    def _merge_work(self) -> None:
        review = self._review
        assert review is not None
        news = tr("Merged {branch} into {target}.", branch=review.branch, target=review.target)
        merge = partial(self._reviews.merge, self._node.id, revision=review.revision)
        self._refusal.hide()
        self._run(merge, lambda _: self._end_with(news), if_refused=self._read)

    def _ask_to_run_again(self) -> None:
        dialog = CapsDialog(self._workspace, self._node, self, to_run_again=True)
        dialog.accepted.connect(self.accept)
        dialog.open()

    def _ask_to_push(self) -> None:
        def pushed(remote: str) -> None:
            self._news.setText(tr("Pushed to {remote}.", remote=remote))

        review = self._review
        assert review is not None
        text = tr(
            "The branch {branch} leaves this computer for the remote “{remote}”. {target} is not "
            "pushed.",
            branch=review.branch,
            remote=review.remote,
            target=review.target,
        )
        push = partial(self._reviews.push, self._node.id)
        self._refusal.hide()
        confirm(self, tr("Push"), text, partial(self._run, push, pushed))

    def _ask_to_discard(self) -> None:
        text = tr(
            "The branch {branch} and its worktree are deleted for good, with those of its "
            "children. Its conversation and its reports stay.",
            branch=self._node.branch,
        )
        news = tr("Discarded {branch}.", branch=self._node.branch)
        discard = partial(self._reviews.discard, self._node.id)
        self._refusal.hide()
        confirm(
            self, tr("Discard"), text, partial(self._run, discard, lambda _: self._end_with(news))
        )

    def _end_with(self, news: str) -> None:
        self._workspace.noticed.emit(news)
        self.accept()
