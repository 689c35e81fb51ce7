"""The turns that the window has started. They go on while the user looks elsewhere."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from stargrove import Cancelled, Delta, Grove, Message, Progress, UserError
from stargrove_desktop.work.background import Background, OnError
from stargrove_desktop.work.drafts import Drafts
from stargrove_desktop.work.feed import Feed

# Long enough that stepping through stars does not load a model for each.
READ_AHEAD_DELAY_MS = 500
COMMIT_CHECK_MS = 30


@dataclass
class Turn:
    stop: threading.Event = field(default_factory=threading.Event)
    written: Delta = field(default_factory=Delta)
    progress: Progress | None = None


class Turns(QObject):
    """Each signal carries a session's id."""

    state_changed = Signal(str)
    grew = Signal(str)
    moved = Signal(str, str)  # a split took the answer from the first to the second

    def __init__(self, grove: Grove, background: Background, feed: Feed, drafts: Drafts) -> None:
        super().__init__()
        self._grove, self._background, self._feed, self._drafts = grove, background, feed, drafts
        self.running: dict[str, Turn] = {}
        self.errors: dict[str, UserError] = {}
        self._reading: tuple[str, Turn] | None = None
        self._read_timer = QTimer(self, singleShot=True, interval=READ_AHEAD_DELAY_MS)
        self._read_timer.timeout.connect(self._start_reading)
        self._commit_timer = QTimer(self, singleShot=True, interval=COMMIT_CHECK_MS)
        self._commit_timer.timeout.connect(feed.poll)

    def send(self, session_id: str, text: str) -> None:
        brings = self._drafts.hand_over(session_id, text)
        send = partial(self._grove.chat.send, session_id, text, bring=brings)
        self._start(session_id, send, text, brings)

    def note(self, session_id: str, text: str) -> None:
        brings = self._drafts.hand_over(session_id, text)

        def fail(error: UserError) -> None:
            self._drafts.take_back(session_id, text, brings)
            self._background.failed.emit(error)

        note = partial(self._grove.chat.note, session_id, text, bring=brings)
        self._background.write(note, on_error=fail)

    def tell(self, node_id: str, text: str, on_error: OnError | None = None) -> None:
        """A message to an agent node is words alone, so what the draft brings in stays with it."""
        brings = self._drafts.hand_over(node_id, text)

        def keep_brings(_: object) -> None:
            for wanted in brings:
                self._drafts.bring(node_id, wanted)

        def fail(error: UserError) -> None:
            self._drafts.take_back(node_id, text, brings)
            (on_error or self._background.failed.emit)(error)

        self._background.write(lambda: self._grove.agents.tell(node_id, text), keep_brings, fail)

    def edit(self, session_id: str, message_id: str, text: str) -> None:
        self._start(session_id, partial(self._grove.chat.edit, session_id, message_id, text), text)

    def retry(
        self,
        session_id: str,
        message_id: str | None = None,
        model: str | None = None,
        *,
        send_secrets: bool = False,
    ) -> None:
        retry = partial(self._grove.chat.retry, session_id, message_id, model=model)
        self._start(session_id, partial(retry, send_secrets=send_secrets))

    def resume(self, session_id: str, message_id: str, model: str | None = None) -> None:
        self._start(
            session_id, partial(self._grove.chat.resume, session_id, message_id, model=model)
        )

    def stop(self, session_id: str) -> None:
        if turn := self.running.get(session_id):
            turn.stop.set()

    def progress(self, session_id: str) -> Progress | None:
        if turn := self.running.get(session_id):
            return turn.progress
        return (
            self._reading[1].progress if self._reading and self._reading[0] == session_id else None
        )

    def read_ahead(self, session_id: str | None) -> None:
        """Let the model read this session while the user does, instead of the one before."""
        self._read_timer.stop()
        if self._reading is not None:
            self._reading[1].stop.set()
        self._reading = (session_id, Turn()) if session_id else None
        if session_id and session_id not in self.running:
            self._read_timer.start()

    def stop_all(self) -> None:
        self.read_ahead(None)
        self._commit_timer.stop()
        for turn in self.running.values():
            turn.stop.set()

    def _start(
        self,
        session_id: str,
        call: Callable[..., Message],
        typed: str = "",
        brings: tuple[str, ...] = (),
    ) -> None:
        if session_id in self.running:
            if typed:
                self._drafts.take_back(session_id, typed, brings)
            return
        self.read_ahead(None)
        turn = self.running[session_id] = Turn()
        self.errors.pop(session_id, None)
        tip_before = self._grove.sessions.get(session_id).tip
        # Settings that the user changed a moment ago must be in the file first.
        self._drafts.save()
        earlier_writes = self._background.write(lambda: None)
        on_gui_thread = self._background.on_gui_thread

        def work() -> Message:
            wait([earlier_writes])
            return call(
                on_delta=on_gui_thread(partial(self._grow, session_id, turn)),
                on_progress=on_gui_thread(partial(self._advance, session_id, turn)),
                stop=turn.stop,
            )

        def fail(error: UserError) -> None:
            if not isinstance(error, Cancelled):
                self.errors[session_id] = error

        def end(future: Future[Message]) -> None:
            del self.running[session_id]
            answer = None if future.exception() else future.result()
            if answer is not None and answer.session_id != session_id:
                self.moved.emit(session_id, answer.session_id)
            if typed and answer is None and not self._was_stored(session_id, tip_before):
                self._drafts.take_back(session_id, typed, brings)
            self.state_changed.emit(session_id)

        self._background.run(work, on_error=fail).add_done_callback(on_gui_thread(end))
        self._commit_timer.start()
        self.state_changed.emit(session_id)

    def _was_stored(self, session_id: str, tip_before: str | None) -> bool:
        try:
            return self._grove.sessions.get(session_id).tip != tip_before
        except UserError:
            return False

    def _grow(self, session_id: str, turn: Turn, delta: Delta) -> None:
        is_first = not turn.written
        turn.written, turn.progress = turn.written + delta, None
        if is_first:
            self._feed.poll()
            self.state_changed.emit(session_id)
        self.grew.emit(session_id)

    def _advance(self, session_id: str, turn: Turn, progress: Progress | None) -> None:
        turn.progress = progress
        self.state_changed.emit(session_id)

    def _start_reading(self) -> None:
        if self._reading is None:
            return
        session_id, reading = self._reading
        advance = partial(self._advance, session_id, reading)
        on_progress = self._background.on_gui_thread(advance)
        # A model that cannot be loaded is reported when the user sends something.
        self._background.run(
            lambda: self._grove.chat.read_ahead(
                session_id, on_progress=on_progress, stop=reading.stop
            ),
            lambda _: advance(None),
            lambda _: advance(None),
        )
