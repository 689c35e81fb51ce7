"""The main window. A new theme or language rebuilds its contents, which hold nothing of value."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QByteArray, QEvent, Qt, QTimer
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QIcon,
    QMouseEvent,
)
from PySide6.QtWidgets import QDialog, QMainWindow, QMessageBox

from stargrove import ChangeSet, FileDamaged, Grove, UserError
from stargrove_desktop.commands import Commands
from stargrove_desktop.controls import in_front
from stargrove_desktop.language import Language, explain, tr
from stargrove_desktop.safekeeping.watch import DamageWatch
from stargrove_desktop.shell.menus import Menus
from stargrove_desktop.shell.panes import Panes
from stargrove_desktop.shell.spaces import space_name
from stargrove_desktop.theme import Theme, apply_theme, load_theme, resource
from stargrove_desktop.work.nodes import nodes_at_work
from stargrove_desktop.work.workspace import Workspace

# Loading the rest of the engine competes with reading and drawing the stars.
MAP_FIRST_MS = 400


class Window(QMainWindow):
    def __init__(self, grove: Grove, language: Language) -> None:
        super().__init__()
        self.workspace, self._language = Workspace(grove), language
        self.commands = Commands(self.workspace, self)
        self._look: tuple[Theme, str | None] | None = None
        self._closed = self._leaves_agents = False
        self.setWindowIcon(QIcon(str(resource("icons/stargrove.svg"))))
        self.setAcceptDrops(True)
        self.resize(1280, 760)
        self.workspace.feed.changed.connect(self._follow)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._dress)
        try:
            self._dress()
        except FileDamaged:
            self._closed = True
            self.workspace.close()
            raise
        DamageWatch(self.workspace, self)
        geometry, _, sizes = (grove.preferences.get().window_layout or "").partition(" ")
        self.restoreGeometry(QByteArray.fromHex(geometry.encode()))
        self.panes.splitter.restoreState(QByteArray.fromHex(sizes.encode()))
        QTimer.singleShot(MAP_FIRST_MS if self.panes.sky.view.chart.stars else 0, self, self._wake)

    def come_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.raise_()
        self.activateWindow()

    def close_leaving_agents(self) -> bool:
        """Without asking about those that are at work."""
        self._leaves_agents = True
        is_closed, self._leaves_agents = self.close(), False
        return is_closed

    def asks_about_agents(self, then: Callable[[], object], *, may_go_on: bool) -> bool:
        """False if none is at work. Otherwise `then` runs unless the user cancels."""
        if not (at_work := nodes_at_work(self.workspace.grove)):
            return False
        from stargrove_desktop.agents.closing import ClosingQuestion

        if not isinstance(front := in_front(self), ClosingQuestion):
            ClosingQuestion(self.workspace, at_work, then, front, may_go_on=may_go_on).open()
        return True

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self._look_at_folders()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() in (Qt.MouseButton.BackButton, Qt.MouseButton.ForwardButton):
            self.workspace.selection.go(forward=event.button() == Qt.MouseButton.ForwardButton)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.commands.preview_import([url.toLocalFile() for url in urls if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._closed:
            return
        if not self._leaves_agents and self.asks_about_agents(
            self.close_leaving_agents, may_go_on=True
        ):
            event.ignore()
            return
        self.panes.save()
        failure = self.workspace.drafts.save_for_good()
        if failure is not None and not self._agrees_to_lose_text(failure):
            event.ignore()
            return
        self._closed = True
        states = self.saveGeometry(), self.panes.splitter.saveState()
        layout = " ".join(bytes(state.data()).hex() for state in states)
        self.workspace.background.write(
            partial(self.workspace.grove.preferences.update, window_layout=layout)
        )
        if session_id := self.workspace.selection.session_id:
            self.workspace.selection.left.emit(session_id)
        # Hidden first, so that losing the focus can still save a field.
        self.hide()
        self.workspace.close()

    def _agrees_to_lose_text(self, failure: UserError) -> bool:
        buttons, box = QMessageBox.StandardButton, QMessageBox(self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(f"{explain(failure)}\n\n{tr('Quit anyway, and lose the unsent text?')}")
        box.setStandardButtons(buttons.Yes | buttons.No)
        box.setDefaultButton(buttons.No)
        return box.exec() == buttons.Yes

    def _wake(self) -> None:
        if not self._closed:
            self.workspace.choices.refresh()
            self.workspace.nodes.wake()
            self.panes.where_was_i.greet()

    def _look_at_folders(self) -> None:
        """A note that was just saved in another program should be here on coming back."""
        if self.workspace.choices.loaded and not self._closed:
            look = self.workspace.grove.folders.look_soon
            self.workspace.background.write(look, on_error=lambda _: None)

    def _follow(self, changes: ChangeSet) -> None:
        if changes.setup or not changes.complete:
            self._dress()

    def _dress(self) -> None:
        if self._closed:
            return
        preferences = self.workspace.grove.preferences.get()
        theme = load_theme(preferences.theme)
        before, self._look = self._look, (theme, preferences.language)
        if before == self._look:
            return
        sizes = QByteArray()
        if before is not None:
            self.panes.save()
            sizes = self.panes.splitter.saveState()
        self._language.use(preferences.language)
        apply_theme(theme)
        spaces = self.workspace.grove.spaces
        where = f"{space_name(spaces.current())} — " if len(spaces.list()) > 1 else ""
        self.setWindowTitle(f"{where}Stargrove")
        self.panes: Panes = Panes(self.workspace, self.commands, theme, self)
        self.panes.settings_wanted.connect(self._open_settings)
        self.panes.splitter.restoreState(sizes)
        self.setCentralWidget(self.panes)
        self.setMenuBar(Menus(self.workspace, self.commands, self.panes))
        self.panes.show()
        self.panes.focus_sky()
        self.panes.focus_conversation()
        if before is not None and before[1] != preferences.language:
            for dialog in self.findChildren(QDialog, "settings"):
                if dialog.isVisible():
                    dialog.close()
                    self._open_settings()

    def _open_settings(self) -> None:
        from stargrove_desktop.shell.settings import Settings

        Settings(self.workspace, self).open()
