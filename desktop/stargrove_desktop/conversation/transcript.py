"""A session's messages. Only those in or near the view are read and built."""

import os
import time

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QToolButton, QWidget

from stargrove import ChangeSet, Session
from stargrove_desktop.conversation.footer import Standing, Surroundings
from stargrove_desktop.conversation.message import MessageView
from stargrove_desktop.conversation.opening import Opening, opening_of
from stargrove_desktop.conversation.stack import MARGIN, Stack
from stargrove_desktop.language import title_of, tr

PAGE = 4  # messages built between two frames, at over 10 ms each
MOST_LOADED = 40
NEAR_EDGE_PIXELS = 300
# Drawing a streamed answer gets about one part in this many of a core. On a small machine the
# model uses every core, and all its threads wait for the one that drawing holds up.
STREAM_THRIFT = 80 if (os.cpu_count() or 1) <= 4 else 10
LONGEST_STREAM_PAUSE_MS = 600


class Transcript(Stack):
    def __init__(self, around: Surroundings) -> None:
        super().__init__()
        self._around, self._turns = around, around.workspace.turns
        self._session: Session | None = None
        self.views: list[MessageView] = []
        self._opening: Opening | None = None
        self._sought = ""
        self._stream_is_behind = False
        self._stream_pause = QTimer(self, singleShot=True)
        self._stream_pause.timeout.connect(self._catch_up)
        self._paging = QTimer(self, singleShot=True)
        self._paging.timeout.connect(self._load_near_view)
        self._turns.grew.connect(self._stream)
        around.workspace.feed.changed.connect(self._follow)
        around.workspace.selection.message_wanted.connect(self.reveal)
        self.setAccessibleName(tr("Conversation"))

    def show_session(self, session: Session) -> None:
        before, self._session = self._session, session
        if before is None or before.id != session.id:
            self.views = []
            self.jump_to_end()
            return
        start, stop = self._loaded()
        if stop >= before.length or stop > session.length:
            stop = session.length
        start = max(min(start, stop - PAGE), 0)
        if self.follows_end:
            self._load(max(start, stop - MOST_LOADED), stop)
        else:
            self._load(start, min(stop, start + MOST_LOADED))

    @property
    def is_settled(self) -> bool:
        """Whether the messages near the view are all built and drawn."""
        return not self._paging.isActive() and all(view.body.is_settled for view in self.views)

    def jump_to_end(self) -> None:
        if self._session is not None:
            self.follows_end = True
            start, stop = self._loaded()
            length = self._session.length
            self._load(start if stop == length else max(length - PAGE, 0), length)

    def user_scrolled(self) -> None:
        if self._session is not None and self._loaded()[1] < self._session.length:
            self.follows_end = False
        self._paging.start()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_End:
            self.jump_to_end()
        elif event.key() == Qt.Key.Key_Home:
            self.follows_end = False
            self._load(0, PAGE)
            self.verticalScrollBar().setValue(0)
        else:
            super().keyPressEvent(event)

    def highlight(self, text: str) -> None:
        self._sought = text
        for view in self.views:
            view.body.highlight(text)

    def reveal(self, depth: int) -> None:
        self.follows_end = False
        self._load(max(depth - PAGE, 0), depth + PAGE)
        for view in self.views:
            view.mark(view.message.depth == depth)
            if view.message.depth == depth:
                self.verticalScrollBar().setValue(view.y() - MARGIN)
                self.follows_end = False

    def _follow(self, changes: ChangeSet) -> None:
        """What a message brought in or recalled may have been erased."""
        if not changes.complete:
            for view in self.views:
                view.outdate()

    def _loaded(self) -> tuple[int, int]:
        return (
            (self.views[0].message.depth, self.views[-1].message.depth + 1)
            if self.views
            else (0, 0)
        )

    def _load(self, start: int, stop: int) -> None:
        session, messages = self._session, self._around.workspace.grove.messages
        assert session is not None
        focus = self._focused_button()
        busy = session.answering or session.id in self._turns.running or session.status == "trashed"
        busy |= self._around.workspace.nodes.is_live(session.id)
        known = {view.message.id: view for view in self.views}
        left_out = set(messages.left_out(session.id))
        self.views = []
        for message in messages.path(session.id, start, stop):
            view = known.get(message.id)
            if view is None or view.message.erased != message.erased:
                view = MessageView(self._around, session.id, message)
            alternatives = messages.alternatives(session.id, message.id)
            is_tip, is_fork_point = message.id == session.tip, message.id == session.fork_point
            forks = self._around.workspace.grove.sessions.forks_at(message.id)
            others = tuple((fork.id, title_of(fork)) for fork in forks if fork.id != session.id)
            standing = Standing(
                alternatives, is_tip, is_fork_point, busy, message.id in left_out, others
            )
            view.refresh(message, standing)
            if self._sought:
                view.body.highlight(self._sought)
            self.views.append(view)
        opening = opening_of(self._around.workspace, session) if start == 0 else None
        if opening is None:
            self._opening = None
        elif self._opening is None or self._opening.lines != opening:
            self._opening = Opening(self._around.workspace, opening)
        self.set_widgets([*filter(None, [self._opening]), *self.views])
        self._keep_tab_order(focus)
        self._paging.start()

    def _load_near_view(self) -> None:
        if self._session is None or not self.views or not self.isVisible():
            return
        bar, (start, stop) = self.verticalScrollBar(), self._loaded()
        # Never drop what is in view, however short the messages are.
        room = MOST_LOADED + self.height() // 20
        if bar.value() < NEAR_EDGE_PIXELS and start > 0:
            start = max(start - PAGE, 0)
            self._load(start, min(stop, start + room))
        elif bar.value() > bar.maximum() - NEAR_EDGE_PIXELS and stop < self._session.length:
            stop = min(stop + PAGE, self._session.length)
            self._load(max(start, stop - room), stop)

    def _focused_button(self) -> tuple[int, str] | None:
        focus = QApplication.focusWidget()
        for view in self.views:
            if isinstance(focus, QToolButton) and view.isAncestorOf(focus):
                return view.message.depth, focus.accessibleName()
        return None

    def _keep_tab_order(self, focus: tuple[int, str] | None) -> None:
        """Buttons are rebuilt as things change, and the keyboard must not lose its place."""
        previous: QWidget = self
        for view in self.views:
            stops = [
                widget
                for widget in view.findChildren(QWidget)
                if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.isVisibleTo(view)
            ]
            for widget in stops:
                QWidget.setTabOrder(previous, widget)
                previous = widget
            if focus is not None and focus[0] == view.message.depth:
                usable = [widget for widget in stops if widget.isEnabled()]
                same = [widget for widget in usable if widget.accessibleName() == focus[1]]
                (same or usable or [self])[0].setFocus()

    def _stream(self, session_id: str) -> None:
        if self._session is not None and session_id == self._session.id:
            self._stream_is_behind = True
            if not self._stream_pause.isActive():
                self._catch_up()

    def _catch_up(self) -> None:
        turn = self._session and self._turns.running.get(self._session.id)
        if self._stream_is_behind and turn and self.views and self.views[-1].is_being_written:
            self._stream_is_behind, began = False, time.thread_time()
            self.views[-1].show_written(turn.written)
            self.arrange()
            QApplication.sendPostedEvents(self.window(), QEvent.Type.UpdateRequest)
            pause = (time.thread_time() - began) * 1000 * STREAM_THRIFT
            self._stream_pause.start(min(round(pause), LONGEST_STREAM_PAUSE_MS))
