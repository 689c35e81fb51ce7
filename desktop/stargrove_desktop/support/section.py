"""A subject's health, SLA and threads. It shows only for a subject that has support work."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QListWidgetItem, QWidget

from stargrove import ChangeSet, Grove, Health, Resolution, Sla, ThreadTimes
from stargrove_desktop.controls import (
    Item,
    button,
    choice,
    clear,
    column,
    frame,
    label,
    named,
    plain_list,
    plain_tooltip,
    row,
    stretched,
)
from stargrove_desktop.language import local_day, tr
from stargrove_desktop.support.handoff import HandoffDialog
from stargrove_desktop.support.resolution import ResolutionDialog
from stargrove_desktop.support.wording import duration, language, state_name, status_names
from stargrove_desktop.work.workspace import Workspace

MOST_LISTED = 200
# A sync changes the subject many times a second, and it is read again no more often than this.
REST_MS = 1000


@dataclass(frozen=True)
class _Thread:
    name: str
    status: str
    times: ThreadTimes | None
    resolution: Resolution | None

    @property
    def is_late(self) -> bool:
        times = self.times
        return times is not None and (times.first_response_breached or times.resolution_breached)

    @property
    def summary(self) -> str:
        return " ".join(((self.resolution and self.resolution.summary) or "").split())


@dataclass(frozen=True)
class _Work:
    health: Health
    sla: Sla
    threads: list[_Thread]


def _read(grove: Grove, subject: str) -> _Work | None:
    sla = grove.support.sla(subject)
    resolutions = {each.thread: each for each in grove.support.resolutions(subject, limit=None)}
    threads = [
        _Thread(each.thread, each.status, each, resolutions.pop(each.thread, None))
        for each in sla.threads
        if each.first_message_at is not None or each.status != "unknown"
    ]
    threads += [_Thread(name, each.status, None, each) for name, each in resolutions.items()]
    if not threads:
        return None
    return _Work(grove.support.health(subject, language=language()), sla, threads)


class SupportSection(QWidget):
    appeared = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._subject = workspace, ""
        self._threads: list[_Thread] = []
        self._listed: list[_Thread] = []
        self._is_reading = self._is_behind = False
        self._rest = QTimer(self, singleShot=True, interval=REST_MS)
        self._rest.timeout.connect(self._catch_up)

        self._score, self._factors = label(role="title"), QGridLayout()
        self._factors.setVerticalSpacing(1)
        self._factors.setHorizontalSpacing(10)
        self._factors.setColumnStretch(1, 1)
        self._counts, self._waits = label(role="title"), label(role="muted")
        health = _card(tr("Health"), self._score, self._factors)
        sla = _card(tr("SLA"), self._counts, self._waits)
        self._search = named(tr("Find a thread"), QLineEdit(placeholderText=tr("Find a thread")))
        self._which = choice(tr("Show"), [tr("All threads"), tr("In progress"), tr("In breach")])
        self._list = plain_list(tr("Threads"))
        self._list.setFixedHeight(150)
        self._list.setTextElideMode(Qt.TextElideMode.ElideRight)
        self._more = label(role="caption")
        self._buttons = (
            button(tr("Resolution…"), self._change_resolution),
            button(tr("Hand off…"), self._hand_off),
        )
        cards = stretched(row(health, sla, spacing=12))
        finding, acting = row(self._search, self._which), row(*self._buttons, None, self._more)
        self.setLayout(stretched(column(cards, finding, self._list, acting), 2))
        self.hide()

        self._search.textChanged.connect(self._fill_list)
        self._which.currentIndexChanged.connect(self._fill_list)
        self._list.itemActivated.connect(self._change_resolution)
        workspace.feed.changed.connect(self._follow)

    def show_subject(self, subject: str) -> None:
        if subject != self._subject:
            self._subject, self._is_behind = subject, True
            self.hide()
            self._search.clear()
            self._rest.stop()
            self._catch_up()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # The page would take it for its default button, and find that in the dialog just opened.
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def _follow(self, changes: ChangeSet) -> None:
        if changes.memory or not changes.complete:
            self._is_behind = True
            self._catch_up()

    def _catch_up(self) -> None:
        if self._subject and self._is_behind and not (self._is_reading or self._rest.isActive()):
            self._is_reading, self._is_behind = True, False
            read = partial(_read, self._workspace.grove, self._subject)
            show = partial(self._show, self._subject)
            self._workspace.background.run(read, show, lambda _: show(None), self)

    def _show(self, subject: str, work: _Work | None) -> None:
        self._is_reading = False
        if subject != self._subject:
            self._catch_up()
            return
        self._rest.start()
        if work is not None and self.isHidden():
            self.appeared.emit()
        self.setVisible(work is not None)
        if work is None:
            return
        health, sla, self._threads = work.health, work.sla, work.threads
        self._score.setText(f"{health.score} · {state_name(health.state)}")
        self._list_factors(health)
        self._counts.setText(
            tr("{open} open · {resolved} resolved", open=sla.open, resolved=sla.resolved)
        )
        waits = (
            tr("First response: {time} on average", time=duration(sla.mean_first_response_seconds)),
            tr("Over 5 minutes: {count}", count=sla.first_response_breaches),
            tr("Resolution: {time} on average", time=duration(sla.mean_resolution_seconds)),
            tr("Over 24 hours: {count}", count=sla.resolution_breaches),
        )
        self._waits.setText("\n".join(waits))
        self._fill_list()

    def _list_factors(self, health: Health) -> None:
        clear(self._factors)
        rows = [(f"{each.impact:+d}".replace("-", "−"), each.detail) for each in health.factors]
        corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop
        for place, (impact, detail) in enumerate(rows or [("", tr("Nothing counts against it."))]):
            self._factors.addWidget(label(impact), place, 0, corner)
            self._factors.addWidget(label(detail, "muted", wrap=True), place, 1)

    def _fill_list(self) -> None:
        chosen, words = self._chosen(), self._search.text().strip().casefold()
        found = [
            each
            for each in self._threads
            if (True, each.status == "open", each.is_late)[self._which.currentIndex()]
            and (not words or words in f"{each.name} {each.summary}".casefold())
        ]
        self._listed, bar = found[:MOST_LISTED], self._list.verticalScrollBar()
        names, scrolled = [each.name for each in self._listed], bar.value()
        with QSignalBlocker(self._list):
            self._list.clear()
            for text in map(_described, self._listed):
                QListWidgetItem(text, self._list).setToolTip(plain_tooltip(text))
            self._list.setCurrentRow(
                names.index(chosen.name) if chosen and chosen.name in names else 0
            )
        bar.setValue(scrolled)
        for each in self._buttons:
            each.setEnabled(bool(found))
        self._more.setText(tr("Showing {shown} of {total}", shown=len(names), total=len(found)))

    def _chosen(self) -> _Thread | None:
        place = self._list.currentRow()
        return self._listed[place] if place >= 0 else None

    def _change_resolution(self) -> None:
        if thread := self._chosen():
            about = self._subject, thread.name, thread.resolution
            dialog = ResolutionDialog(self._workspace, *about, self)
            dialog.accepted.connect(self._show_at_once)
            dialog.open()

    def _show_at_once(self) -> None:
        self._rest.stop()
        self._catch_up()

    def _hand_off(self) -> None:
        if thread := self._chosen():
            write = partial(self._workspace.grove.support.handoff, self._subject, thread.name)
            HandoffDialog(self._workspace, write, self, with_reason=True).open()


def _card(name: str, figure: QWidget, details: Item) -> QWidget:
    body = column(
        label(name, "caption"), figure, details, None, margins=(16, 12, 16, 12), spacing=3
    )
    return frame("card", body)


def _described(thread: _Thread) -> str:
    status = status_names().get(thread.status, tr("No resolution yet"))
    facts = [" ".join(thread.name.split()), status]
    if (times := thread.times) is not None:
        if times.first_response_breached:
            answered = times.first_response_at is not None
            facts.append(tr("Late response") if answered else tr("Unanswered"))
        if times.resolution_breached:
            facts.append(tr("Late resolution") if times.resolved_at else tr("Overdue"))
    details = thread.summary
    if not details and times is not None:
        details = tr("Last active on {date}", date=local_day(times.last_at))
    return " — ".join(filter(None, (" · ".join(facts), details)))
