"""A user at the real window: the mouse, the keyboard, and what they can see."""

from functools import partial

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QInputMethodEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QLabel,
    QLineEdit,
    QListWidget,
    QMenu,
    QTabBar,
    QTreeWidget,
    QTreeWidgetItemIterator,
    QWidget,
)

from stargrove import Grove
from stargrove_desktop.language import Language
from stargrove_desktop.shell.opener import Opener

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class User:
    def __init__(self, qtbot, data_dir):
        self._qtbot, self._data_dir, self._language = qtbot, data_dir, Language()
        self._opener, self.patience = None, 15  # seconds

    @property
    def window(self):
        return self._opener and self._opener.window

    @property
    def grove(self):
        return self._opener.grove

    def opens_the_app(self, models_dir=None, **own):
        self._models_dir = models_dir or self._data_dir / "models"
        self._own = own
        make_grove = partial(Grove, self._data_dir, models_dir=self._models_dir, **own)
        self._opener = Opener(self._language, make_grove)
        assert self._opener.open()
        if self.grove.preferences.get().window_layout is None:
            self.window.resize(1280, 760)  # whatever the screen
        self._returns_to(self.window)
        self.waits_until(lambda: self.window.workspace.choices.loaded)
        return self

    def quits(self):
        if self.window is not None:
            self._opener.close()
            self._opener = None
            self._language.use("en")
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def restarts_the_app(self):
        self.quits()
        self.opens_the_app(self._models_dir, **self._own)

    def waits_for_a_new_window(self, old):
        self.waits_until(lambda: self.window is not old and self.window.workspace.choices.loaded)
        self._returns_to(self.window)

    def waits_until(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=self.patience * 1000 + 1)
        return condition()

    # Looking

    @property
    def front(self):
        return QApplication.activeModalWidget() or self.window

    @property
    def sky(self):
        return self.window.panes.sky.view

    @property
    def transcript(self):
        return self.window.panes.conversation.transcript

    @property
    def typed(self):
        return self.window.panes.conversation.composer.editor.toPlainText()

    def stars(self):
        """Once a read of the whole sky, which runs off the GUI thread, has arrived."""
        self.waits_until(lambda: not self.window.panes.sky._atlas._reading)
        return sorted(star.title for star in self.sky.chart.stars)

    def star(self, title):
        return self.waits_until(lambda: [s for s in self.sky.chart.stars if s.title == title])[0]

    def sees(self, name, state):
        """The agent node of that name, once the window knows it to be in that state."""

        def matches():
            nodes = self.window.workspace.nodes.all.values()
            return [n for n in nodes if n.name == name and (n.outcome or n.state) == state]

        return self.waits_until(matches)[0]

    def table(self, name):
        """Each row's texts, with a child after its parent."""
        view = self.finds(name, QTreeWidget)
        items = (each.value() for each in QTreeWidgetItemIterator(view))
        return [[item.text(place) for place in range(view.columnCount())] for item in items]

    def messages(self):
        self.waits_until(lambda: self.transcript.is_settled)
        return [view.body.toPlainText() for view in self.transcript.views]

    def can_read(self, words):
        return any(
            words in text.text() for text in self.front.findChildren(QLabel) if text.isVisible()
        )

    def reads(self, words):
        self.waits_until(lambda: self.can_read(words))

    def finds(self, name, kind=QWidget, within=None):
        """The last usable control of that name, which in a conversation is the newest."""

        def matches():
            return [
                control
                for control in (within or self.front).findChildren(kind)
                if control.isVisible()
                and control.isEnabled()
                and (
                    control.accessibleName() == name
                    or (isinstance(control, QAbstractButton) and control.text().startswith(name))
                )
            ]

        return max(self.waits_until(matches), key=lambda control: control.mapToGlobal(QPoint()).y())

    # Acting

    def clicks(self, name, within=None):
        QTest.mouseClick(self.finds(name, QAbstractButton, within), LEFT)

    def picks(self, text):
        menu = self.waits_until(QApplication.activePopupWidget)
        assert isinstance(menu, QMenu)
        [action] = [action for action in menu.actions() if action.text() == text]
        QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(action).center())

    def presses(self, *keys):
        for key in keys:
            self._returns_to(self.front)
            QTest.keySequence(QApplication.focusWidget() or self.front, QKeySequence(key))

    def types(self, text):
        self._returns_to(self.front)
        event = QInputMethodEvent()
        event.setCommitString(text)
        QApplication.sendEvent(QApplication.focusWidget(), event)

    def fills(self, name, text):
        field = self.finds(name)
        field.setFocus()
        (field.findChild(QLineEdit) or field).selectAll()
        self.types(text)

    def opens(self, title):
        star = self.star(title)
        QTest.mouseClick(self.sky.viewport(), LEFT, PLAIN, self.sky.point_of(star))
        self.waits_until(lambda: self.transcript.isVisible())
        self.presses("Return")

    def drags(self, start, by, *, holding=PLAIN, then=()):
        """From a star's title, or from a point of the sky."""
        start = start if isinstance(start, QPoint) else self.sky.point_of(self.star(start))
        screen, start = self.window.windowHandle(), self.sky.viewport().mapTo(self.window, start)
        QTest.mousePress(screen, LEFT, holding, start)
        for share in (0.5, 1):
            QTest.mouseEvent(QTest.MouseAction.MouseMove, screen, LEFT, holding, start + by * share)
        self.presses(*then)
        QTest.mouseRelease(screen, LEFT, holding, start + by)

    def inspects(self, page):
        inspector = self.window.panes.conversation.inspector
        if not inspector.isVisible():
            self.presses("Ctrl+I")
        self.turns_to(page, inspector)

    def turns_to(self, page, within=None):
        bar = (within or self.front).findChild(QTabBar)
        place = [bar.tabText(each) for each in range(bar.count())].index(page)
        QTest.mouseClick(bar, LEFT, PLAIN, bar.tabRect(place).center())

    def commands(self, name):
        """Through the command palette."""
        self.presses("Ctrl+Shift+P")
        self.says(name)

    def rows(self, name):
        view = self.finds(name, QListWidget)
        return [view.item(row).text() for row in range(view.count())]

    def says(self, text):
        self.types(text)
        self.presses("Return")

    def waits_for_the_answer(self):
        self.waits_until(lambda: not self.window.workspace.turns.running)
        return self.messages()[-1] if self.messages() else None

    def _returns_to(self, window):
        if not window.isActiveWindow():
            window.activateWindow()
            self.waits_until(window.isActiveWindow)
