"""Selectable text that is as tall as it needs to be, and loads nothing."""

import math
from functools import partial

from PySide6.QtCore import QByteArray, QMimeData, QRectF, QSize, QSizeF, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QCursor,
    QDesktopServices,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QPalette,
    QResizeEvent,
    QShowEvent,
    QTextCursor,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QMenu,
    QMessageBox,
    QSizePolicy,
    QTextBrowser,
    QTextEdit,
    QToolTip,
    QWidget,
)

from stargrove_desktop.controls import plain_tooltip
from stargrove_desktop.conversation.copying import for_clipboard, selected_text, text_of
from stargrove_desktop.conversation.flattening import LIST_INDENT
from stargrove_desktop.conversation.galley import Galley
from stargrove_desktop.conversation.inline_objects import InlineObjects
from stargrove_desktop.conversation.ornaments import Ornaments
from stargrove_desktop.language import tr

OPENED_SCHEMES = ("http", "https", "mailto")
MATCH_FILL, MATCH_TEXT = "#ffd866", "#1b2238"
MOST_MARKS = 500
# A text of more characters is laid out bit by bit when its width changes.
LONGEST_LAID_OUT_AT_ONCE = 20_000
MEASURING_MS = 60


class RichText(QTextBrowser):
    # The selected passage.
    fork_wanted = Signal(str)

    def __init__(self, style_sheet: str) -> None:
        super().__init__()
        self.offers_fork = False
        self._sought = ""
        self._selection: tuple[tuple[int, int], ...] = ()
        self._size = QSizeF(0, 0)
        self._heights: dict[int, int] = {}
        document = self.document()
        document.setDefaultStyleSheet(style_sheet)
        document.setDocumentMargin(0)
        document.setIndentWidth(LIST_INDENT)
        self._objects, self._galley = InlineObjects(document), Galley(document)
        self._ornaments = Ornaments(self, self._galley)
        self._galley.about_to_change.connect(self._note_selection)
        self._galley.changed.connect(self._follow_change)
        self._measuring = QTimer(self, singleShot=True, interval=MEASURING_MS)
        self._measuring.timeout.connect(self._measure)
        document.documentLayout().documentSizeChanged.connect(self._note_size)
        self.setPalette(_with_soft_selection(QGuiApplication.palette()))
        self.setOpenLinks(False)
        self.setTabStopDistance(32)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().valueChanged.connect(self._stay_at_the_top)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.anchorClicked.connect(self._offer_to_open)
        self.highlighted.connect(self._show_target)

    @property
    def is_settled(self) -> bool:
        """Whether all that it was given is shown, with its formulas and colours."""
        return self._galley.is_settled

    def show_html(self, html: str) -> None:
        """`html` is from `Markdown.render` or `as_plain`, and may be put in one <blockquote>."""
        self._galley.follow(html)

    def toPlainText(self) -> str:
        return text_of(self.document(), list_markers=False)

    def highlight(self, text: str) -> int:
        """Mark each match, whatever its case, now and as the text grows. Returns their number."""
        self._sought, document = text, self.document()
        marks: list[QTextEdit.ExtraSelection] = []
        found = document.find(text)
        while not found.isNull() and len(marks) < MOST_MARKS:
            mark = QTextEdit.ExtraSelection()
            mark.cursor = found
            mark.format.setBackground(QColor(MATCH_FILL))
            mark.format.setForeground(QColor(MATCH_TEXT))
            marks.append(mark)
            found = document.find(text, found)
        self.setExtraSelections(marks)
        return len(marks) if found.isNull() else document.toPlainText().lower().count(text.lower())

    def createMimeDataFromSelection(self) -> QMimeData:
        return for_clipboard(self.textCursor())

    def loadResource(self, _type: int, _name: QUrl | str) -> QByteArray:
        # Not None, which would make the document try the file itself.
        return QByteArray(b" ")

    def heightForWidth(self, width: int) -> int:
        document = self.document()
        if document.characterCount() > LONGEST_LAID_OUT_AT_ONCE:
            return math.ceil(self._size.height())
        if width not in self._heights:
            if document.textWidth() != width:
                document.setTextWidth(width)
            self._heights[width] = math.ceil(document.size().height())
        return self._heights[width]

    def sizeHint(self) -> QSize:
        return QSize(0, 0)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._galley.typesetter.serve(self.window())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_buttons_soon()

    def paintEvent(self, event: QPaintEvent) -> None:
        # A layout may have asked for the height at a width that it then did not give.
        if self.document().textWidth() != self.viewport().width():
            self.document().setTextWidth(self.viewport().width())
        with QPainter(self.viewport()) as painter:
            self._ornaments.paint(painter, QRectF(event.rect()))
        super().paintEvent(event)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """From a copy button, Tab leaves instead of going through the links again."""
        if self.hasFocus():
            return super().focusNextPrevChild(forwards)
        return QWidget.focusNextPrevChild(self, forwards)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu, passage = QMenu(self.window()), selected_text(self.textCursor())
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction(tr("Copy"), self.copy).setEnabled(bool(passage))
        if link := self.anchorAt(event.pos()):
            menu.addAction(tr("Copy the link"), partial(QGuiApplication.clipboard().setText, link))
        menu.addAction(tr("Select all"), self.selectAll)
        if self.offers_fork:
            menu.addSeparator()
            fork = partial(self.fork_wanted.emit, passage.strip())
            menu.addAction(tr("Fork on this passage"), fork).setEnabled(bool(passage.strip()))
        self.destroyed.connect(menu.close)
        menu.popup(event.globalPos())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Scrolling keys are the conversation's."""
        keys = QKeySequence.StandardKey
        ours = event.matches(keys.Copy) or event.matches(keys.SelectAll)
        if ours or event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        else:
            event.ignore()

    def _note_selection(self) -> None:
        cursor = self.textCursor()
        self._selection = tuple(map(self._galley.place_of, (cursor.anchor(), cursor.position())))

    def _follow_change(self) -> None:
        cursor = self.textCursor()
        anchor, position = map(self._galley.position_of, self._selection)
        if (anchor, position) != (cursor.anchor(), cursor.position()):
            cursor.setPosition(anchor)
            cursor.setPosition(position, QTextCursor.MoveMode.KeepAnchor)
            self.setTextCursor(cursor)
        # Tab stops here only if there is a link to reach.
        has_links = any("<a href" in piece for piece in self._galley.pieces)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if has_links else Qt.FocusPolicy.ClickFocus)
        if self._sought:
            self.highlight(self._sought)
        self._size = self.document().size()
        self._ornaments.find()
        self._place_buttons_soon()
        self._heights.clear()
        self.updateGeometry()
        self.viewport().update()

    def _note_size(self, _size: QSizeF) -> None:
        """Until a long text is laid out to its end, it keeps the height that it had."""
        if self.document().characterCount() > LONGEST_LAID_OUT_AT_ONCE:
            self._measuring.start()

    def _place_buttons_soon(self) -> None:
        if self.document().characterCount() <= LONGEST_LAID_OUT_AT_ONCE:
            self._ornaments.place_buttons()
        else:
            self._measuring.start()

    def _measure(self) -> None:
        self._size = self.document().size()
        self._ornaments.place_buttons()
        self.updateGeometry()

    def _stay_at_the_top(self) -> None:
        """The conversation scrolls, and this does not, even while it waits to be made taller."""
        self.verticalScrollBar().setValue(0)

    def _show_target(self, url: QUrl) -> None:
        QToolTip.showText(QCursor.pos(), plain_tooltip(_spelled_out(url)), self)

    def _offer_to_open(self, url: QUrl) -> None:
        box = QMessageBox(self.window())
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setTextFormat(Qt.TextFormat.PlainText)
        buttons = QMessageBox.StandardButton
        if url.scheme() in OPENED_SCHEMES:
            box.setText(tr("Open this link?\n\n{url}", url=_spelled_out(url)))
            box.setStandardButtons(buttons.Open | buttons.Cancel)
            box.accepted.connect(lambda: QDesktopServices.openUrl(url))
        else:
            box.setText(
                tr("Only web and mail links can be opened.\n\n{url}", url=_spelled_out(url))
            )
        box.open()


def _with_soft_selection(palette: QPalette) -> QPalette:
    """A formula keeps its colour when it is selected, so the text does too."""
    accent, page = palette.highlight().color(), palette.window().color()
    channels = (QColor.red, QColor.green, QColor.blue)
    red, green, blue = ((channel(accent) + 3 * channel(page)) // 4 for channel in channels)
    palette.setColor(QPalette.ColorRole.Highlight, QColor(red, green, blue))
    palette.setColor(QPalette.ColorRole.HighlightedText, palette.text().color())
    return palette


def _spelled_out(url: QUrl) -> str:
    """Encoded, so that no look-alike letter can disguise the host."""
    return bytes(url.toEncoded().data()).decode()
