"""A document that follows some HTML, changing only the pieces that differ, a few at a time."""

import operator
import time
from bisect import bisect_left
from itertools import accumulate, compress, count

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QTextCursor, QTextDocument, QTextDocumentFragment

from stargrove_desktop.conversation.pieces import filled
from stargrove_desktop.conversation.typesetter import Typesetter

SLICE_SECONDS = 0.008
GATHERING_MS, LONGEST_WAIT_MS = 150, 1200
QUOTE, UNQUOTE = "<blockquote>", "</blockquote>"
KEEP = QTextCursor.MoveMode.KeepAnchor


class Galley(QObject):
    """The first HTML shows at once, with stand-ins. Any later one waits a while for its orders, so
    that nothing in a growing answer shows first one way and then another.

    The document's first block is hidden, so that every piece follows one.
    """

    about_to_change = Signal()
    changed = Signal()

    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self._document, self.typesetter = document, Typesetter.of_application()
        self._scratch = QTextDocument(self, layoutEnabled=False)
        self._scratch.setDefaultStyleSheet(document.defaultStyleSheet())
        self._latest = self._in_hand = ""
        self._shows_stand_ins = self._is_listening = False
        self._results: dict[str, str] = {}
        self._missing: set[str] = set()
        self._wanted: list[str] = []
        self._lengths: list[int] = []
        self.pieces: list[str] = []
        self.is_quoted = False
        self._next_slice = QTimer(self, singleShot=True)
        self._next_slice.timeout.connect(self._set_a_slice)
        self._gathering = QTimer(self, singleShot=True)
        self._gathering.timeout.connect(self._fill)
        self._patience = QTimer(self, singleShot=True, interval=LONGEST_WAIT_MS)
        self._patience.timeout.connect(self._stop_waiting)
        document.setUndoRedoEnabled(False)
        document.firstBlock().setVisible(False)

    @property
    def is_settled(self) -> bool:
        waits = self._missing or self._gathering.isActive() or self._next_slice.isActive()
        return not waits

    def ends(self) -> list[int]:
        """The position before each piece's first block, and then the document's end."""
        return list(accumulate(self._lengths, initial=0))

    def place_of(self, position: int) -> tuple[int, int]:
        """A piece and how far into it, which holds while other pieces change."""
        ends = self.ends()
        number = max(bisect_left(ends, position) - 1, 0)
        return number, position - ends[number]

    def position_of(self, place: tuple[int, int]) -> int:
        ends, (number, offset) = self.ends(), place
        return min(ends[number] + offset, ends[number + 1]) if number + 1 < len(ends) else ends[-1]

    def follow(self, html: str) -> None:
        if html != self._latest:
            self._latest = html
            if not self._missing and not self._gathering.isActive():
                self._take_latest()
            if self._missing and not self._patience.isActive():
                self._patience.start()

    def _stop_waiting(self) -> None:
        self._in_hand, self._shows_stand_ins = self._latest, True
        self._fill()

    def _take_latest(self) -> None:
        self._in_hand, self._shows_stand_ins = self._latest, not self.pieces
        self._fill()

    def _fill(self) -> None:
        known, self._results, missing = self._results, {}, list[str]()

        def result_of(order: str) -> str | None:
            result = known.get(order, self.typesetter.result_of(order))
            if result is None:
                missing.append(order)
            else:
                self._results[order] = result
            return result

        html = filled(self._in_hand, result_of)
        self._missing = set(missing)
        if missing:
            if not self._is_listening:
                self._is_listening = bool(self.typesetter.delivered.connect(self._receive))
            self.typesetter.order(missing)
        if not missing:
            self._patience.stop()
        if self._shows_stand_ins or not missing:
            self.is_quoted = html.startswith(QUOTE)
            html = html.removeprefix(QUOTE).removesuffix(UNQUOTE)
            self._wanted = html.split("\n") if html else []
            self._set_a_slice()
        if not missing and self._in_hand != self._latest:
            self._take_latest()

    def _receive(self, order: str, result: str) -> None:
        if order in self._missing:
            self._missing.remove(order)
            self._results[order] = result
            if not self._missing:
                self._gathering.start(0)
            elif self._shows_stand_ins and not self._gathering.isActive():
                self._gathering.start(GATHERING_MS)

    def _set_a_slice(self) -> None:
        pieces, wanted = self.pieces, self._wanted
        self._next_slice.stop()
        if pieces == wanted:
            return
        self.about_to_change.emit()
        deadline, place = time.thread_time() + SLICE_SECONDS, 0
        while (place := self._next_difference(place)) < max(len(pieces), len(wanted)):
            if time.thread_time() > deadline:
                self._next_slice.start()
                break
            surplus, position = len(pieces) - len(wanted), sum(self._lengths[:place])
            if place == len(wanted):
                self._remove(place, position, surplus)
            elif surplus > 0 and wanted[place] in pieces[place : place + surplus + 1]:
                self._remove(place, position, 1)
            else:
                comes_later = wanted[place : place + 1 - surplus] if surplus < 0 else []
                if place < len(pieces) and pieces[place] not in comes_later:
                    self._remove(place, position, 1)
                self._insert(place, position, wanted[place])
        self.changed.emit()

    def _next_difference(self, start: int) -> int:
        differs = map(operator.ne, self.pieces[start:], self._wanted[start:])
        return next(compress(count(start), differs), min(len(self.pieces), len(self._wanted)))

    def _remove(self, place: int, position: int, many: int) -> None:
        cursor = QTextCursor(self._document)
        cursor.setPosition(position)
        before, state = cursor.blockFormat(), cursor.blockCharFormat()
        cursor.setPosition(position + sum(self._lengths[place : place + many]), KEEP)
        cursor.removeSelectedText()
        # An empty block takes on the format of the one that is joined to it.
        if not cursor.block().text():
            cursor.setBlockFormat(before)
            cursor.setBlockCharFormat(state)
        self._document.firstBlock().setVisible(False)
        del self.pieces[place : place + many], self._lengths[place : place + many]

    def _insert(self, place: int, position: int, piece: str) -> None:
        document, cursor = self._document, QTextCursor(self._document)
        source = self._scratch
        # Qt merges a fragment's first block into the one at the cursor, so that is a spare.
        source.setHtml(f"<p>x</p>{QUOTE}{piece}{UNQUOTE}" if self.is_quoted else f"<p>x</p>{piece}")
        length = document.characterCount()
        cursor.setPosition(position)
        cursor.beginEditBlock()
        before = cursor.blockFormat()
        cursor.insertFragment(QTextDocumentFragment(source))
        cursor.setPosition(position)
        cursor.deleteChar()
        cursor.setBlockFormat(before)
        if place == 0 and cursor.movePosition(QTextCursor.MoveOperation.NextBlock):
            first = cursor.blockFormat()
            first.setTopMargin(0)
            cursor.setBlockFormat(first)
        for block in (document.firstBlock(), document.firstBlock().next()):
            block.setVisible(block.blockNumber() > 0)
        cursor.endEditBlock()
        document.size()  # lays it out now, within this slice's time
        self.pieces.insert(place, piece)
        self._lengths.insert(place, document.characterCount() - length)
