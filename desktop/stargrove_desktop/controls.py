"""Small widgets and layouts. None of them reads its text as markup."""

import html
from collections.abc import Callable, Collection
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QComboBox,
    QDialog,
    QFrame,
    QHBoxLayout,
    QInputDialog,
    QLabel,
    QLayout,
    QListWidget,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

# In a row or a column, None is a stretch and a number is a gap.
Item = QWidget | QLayout | int | None
W = TypeVar("W", bound=QWidget)
Margins = int | tuple[int, int, int, int]


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    return widget


def button(text: str, on_click: Callable[[], object], role: str = "") -> QPushButton:
    widget = QPushButton(literal(text))
    widget.setProperty("role", role)
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: on_click())
    return widget


def icon_button(
    icon: QIcon, name: str, on_click: Callable[[], object], size: int = 18
) -> QToolButton:
    widget = QToolButton()
    widget.setIcon(icon)
    widget.setIconSize(QSize(size, size))
    widget.setToolTip(name)
    widget.setAccessibleName(name)
    widget.clicked.connect(lambda: on_click())
    return widget


def named(name: str, widget: W) -> W:
    """For screen readers."""
    widget.setAccessibleName(name)
    return widget


def choice(name: str, texts: list[str]) -> QComboBox:
    widget = named(name, QComboBox())
    widget.addItems(texts)
    return widget


def plain_list(name: str) -> QListWidget:
    widget = named(name, QListWidget())
    widget.setIconSize(QSize(16, 16))
    widget.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return widget


def text_box(name: str, hint: str = "") -> QPlainTextEdit:
    return named(name, QPlainTextEdit(tabChangesFocus=True, placeholderText=hint))


def captioned(field: QWidget) -> QBoxLayout:
    return column(label(field.accessibleName(), "caption"), field, spacing=3)


def stretched(layout: QBoxLayout, index: int = 0) -> QBoxLayout:
    layout.setStretch(index, 1)
    return layout


def set_up_dialog(dialog: QDialog, title: str, width: int, height: int = 0) -> None:
    """With no `height`, it is as tall as its contents need at that width."""
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.resize(width, height)
    if not height:
        dialog.installEventFilter(_TallEnough(dialog))


class _TallEnough(QObject):
    """A window's least height leaves out the lines that its labels wrap into."""

    def eventFilter(self, dialog: QObject, event: QEvent) -> bool:
        is_due = event.type() in (QEvent.Type.Show, QEvent.Type.LayoutRequest)
        if is_due and isinstance(dialog, QDialog):
            width = dialog.width()
            dialog.resize(width, max(dialog.height(), dialog.heightForWidth(width)))
        return False


class CheckList(QListWidget):
    """Values with their texts. Space or a click on the box checks one."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self._texts: dict[str, str] = {}

    def offer(self, texts: dict[str, str], checked: Collection[str] = ()) -> None:
        with QSignalBlocker(self):
            if texts != self._texts:
                self._texts = texts
                self.clear()
                self.addItems(list(texts.values()))
                self.setCurrentRow(0)
            for place, value in enumerate(texts):
                state = Qt.CheckState.Checked if value in checked else Qt.CheckState.Unchecked
                self.item(place).setCheckState(state)

    def showEvent(self, _event: QShowEvent) -> None:
        self.doItemsLayout()  # rows that were added before the style sheet applied are too low

    def checked(self) -> list[str]:
        return [
            value
            for place, value in enumerate(self._texts)
            if self.item(place).checkState() == Qt.CheckState.Checked
        ]


def ask(parent: QWidget, title: str, question: str, text: str, then: Callable[[str], None]) -> None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(question)
    dialog.setTextValue(text)
    dialog.resize(480, dialog.sizeHint().height())
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.textValueSelected.connect(then)
    dialog.open()


def in_front(window: QWidget) -> QWidget:
    """The parent for a dialog that another dialog may have asked for."""
    return QApplication.activeModalWidget() or window


def literal(text: str) -> str:
    """For buttons and menus, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def plain_tooltip(text: str) -> str:
    """Tooltips guess whether their text is markup, so it is made markup on purpose."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def row(*items: Item, margins: Margins = 0, spacing: int = 8) -> QBoxLayout:
    return _fill(QHBoxLayout(), items, margins, spacing)


def column(*items: Item, margins: Margins = 0, spacing: int = 8) -> QBoxLayout:
    return _fill(QVBoxLayout(), items, margins, spacing)


def frame(role: str, layout: QLayout) -> QFrame:
    widget = QFrame()
    widget.setProperty("role", role)
    widget.setLayout(layout)
    return widget


def scrolling(layout: QLayout) -> QScrollArea:
    canvas = QWidget()
    canvas.setObjectName("canvas")
    canvas.setLayout(layout)
    area = QScrollArea()
    area.setWidget(canvas)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def clear(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            discard(widget)


def discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()


def _fill(
    layout: QBoxLayout, items: tuple[Item, ...], margins: Margins, spacing: int
) -> QBoxLayout:
    layout.setContentsMargins(*(margins if isinstance(margins, tuple) else (margins,) * 4))
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


class ElidedLabel(QLabel):
    """One line that takes the room there is, and ends in an ellipsis if that is too little."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, _event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class ElidedButton(QPushButton):
    """A quiet button whose text takes the room there is."""

    def __init__(
        self, text: str, icon: QIcon, on_click: Callable[[], object], role: str = "crumb"
    ) -> None:
        super().__init__(icon, "")
        self._text = text
        self.setProperty("role", role)
        self.setAccessibleName(text)
        self.setToolTip(plain_tooltip(text))
        self.setAutoDefault(False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.clicked.connect(lambda: on_click())
        self.setText(literal(text))

    def resizeEvent(self, _event: QResizeEvent) -> None:
        room = self.width() - self.iconSize().width() - 20
        self.setText(
            literal(self.fontMetrics().elidedText(self._text, Qt.TextElideMode.ElideRight, room))
        )
