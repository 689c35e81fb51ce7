"""The menu bar, which is also the list of shortcuts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from stargrove_desktop.agents.commands import AgentCommands
from stargrove_desktop.commands import Commands
from stargrove_desktop.language import action_name, tr
from stargrove_desktop.shell.panes import Panes
from stargrove_desktop.shell.spaces import SpacesMenu
from stargrove_desktop.work.workspace import Workspace

Keys = QKeySequence.StandardKey


class Menus(QMenuBar):
    def __init__(self, workspace: Workspace, commands: Commands, panes: Panes) -> None:
        super().__init__()
        self._workspace = workspace
        self._need_session: list[QAction] = []

        self._add_file_menu(commands, panes)
        edit = self.addMenu(tr("&Edit"))
        self._undo = _add(edit, "", commands.undo, Keys.Undo)
        self._redo = _add(edit, "", commands.redo, Keys.Redo)
        edit.addSeparator()
        self._need_session.append(
            _add(
                edit,
                tr("Find in the conversation"),
                lambda: panes.conversation.find_bar.begin(),
                Keys.Find,
            )
        )
        _add(
            edit,
            tr("Reflect on this subject"),
            lambda: commands.reflect(commands.subject_in_view()),
            "Ctrl+Shift+R",
        )

        self._add_session_menu(commands, panes)
        self._add_view_menu(panes)
        panes.sky.add_actions(self.addMenu(tr("&Map")))
        self._add_agents_menu(commands.agents)
        self._add_tools_menu(commands, panes)
        self._add_help_menu(commands, panes)
        workspace.feed.changed.connect(self._refresh)
        workspace.selection.session_changed.connect(self._refresh)
        self._refresh()

    def _add_file_menu(self, commands: Commands, panes: Panes) -> None:
        menu = self.addMenu(tr("&File"))
        _add(menu, tr("New conversation"), commands.new_conversation, Keys.New)
        _add(menu, tr("New subject…"), commands.new_subject, "Ctrl+Shift+N")
        _add(menu, tr("Subjects…"), panes.dialogs.subjects, "Ctrl+Shift+U")
        menu.addMenu(SpacesMenu(self._workspace, menu))
        menu.addSeparator()
        _add(menu, tr("Import…"), commands.choose_import, "Ctrl+O")
        _add(menu, tr("Import a folder…"), lambda: commands.choose_import(folder=True))
        _add(menu, tr("Past imports…"), commands.show_past_imports)
        _add(menu, tr("Export everything…"), commands.data.export)
        _add(menu, tr("Empty the trash…"), commands.data.empty_trash)
        menu.addSeparator()
        settings = _add(menu, tr("Settings…"), panes.settings_wanted.emit, "Ctrl+,")
        settings.setMenuRole(QAction.MenuRole.PreferencesRole)
        leave = _add(menu, tr("Quit"), lambda: panes.window().close(), "Ctrl+Q")
        leave.setMenuRole(QAction.MenuRole.QuitRole)

    def _add_agents_menu(self, agents: AgentCommands) -> None:
        menu, selection = self.addMenu(tr("&Agents")), self._workspace.selection
        _add(
            menu, tr("Hand to an agent…"), lambda: agents.hand_over(selection.session_id), "Ctrl+G"
        )
        _add(menu, tr("New agent…"), agents.hand_over)
        _add(menu, tr("Agent dashboard"), agents.dashboard, "Ctrl+Shift+G")
        menu.addSeparator()
        _add(menu, tr("Step prompts…"), agents.edit_prompts)
        _add(menu, tr("The /stargrove skill…"), agents.install_skill)

    def _add_tools_menu(self, commands: Commands, panes: Panes) -> None:
        menu = self.addMenu(tr("&Tools"))
        _add(menu, tr("Models…"), panes.dialogs.library, "Ctrl+Shift+M")
        _add(menu, tr("Profiles and skills…"), panes.dialogs.presets)
        _add(
            menu,
            tr("Standing instructions…"),
            lambda: commands.edit_instructions(commands.subject_in_view()),
        )
        menu.addSeparator()
        _add(menu, tr("Linked folders…"), panes.dialogs.folders)
        _add(menu, tr("Connectors…"), panes.dialogs.connectors)
        menu.addSeparator()
        _add(menu, tr("Review labels…"), panes.dialogs.labels)
        _add(menu, tr("Edit the policy…"), panes.dialogs.policy)

    def _add_help_menu(self, commands: Commands, panes: Panes) -> None:
        menu = self.addMenu(tr("&Help"))
        _add(menu, tr("Plant the example forest"), commands.plant_example)
        about = _add(menu, tr("About Stargrove"), panes.dialogs.about)
        about.setMenuRole(QAction.MenuRole.AboutRole)

    def _add_session_menu(self, commands: Commands, panes: Panes) -> None:
        menu, selection = self.addMenu(tr("&Session")), self._workspace.selection

        def add(text: str, command: Callable[[str], object], keys: str = "") -> None:
            action = _add(menu, text, lambda: command(selection.session_id or ""), keys)
            self._need_session.append(action)

        add(tr("Fork"), commands.fork, "Ctrl+B")
        add(tr("Fork without history"), partial(commands.fork, clean=True), "Ctrl+Shift+B")
        add(tr("Fork from a summary"), partial(commands.fork, summary=True))
        add(tr("Fork with options…"), commands.fork_with_options, "Ctrl+Alt+B")
        menu.addSeparator()
        add(tr("Compare with…"), commands.compare, "Ctrl+D")
        add(tr("Merge with…"), commands.choose_merge, "Ctrl+J")
        add(tr("Ask several models…"), commands.ask_several, "Ctrl+E")
        add(tr("Send the conclusion to the parent"), commands.send_conclusion, "Ctrl+Shift+E")
        menu.addSeparator()
        add(tr("Retry the last answer"), self._workspace.turns.retry, "Ctrl+R")
        add(tr("Stop"), self._workspace.turns.stop, "Ctrl+.")
        add(
            tr("Write as a note"),
            lambda _: panes.conversation.composer.write_note(),
            "Ctrl+Shift+Return",
        )
        add(tr("Attach files…"), commands.files.choose_attachments)
        add(tr("Inspector"), lambda _: panes.conversation.header.settings.toggle(), "Ctrl+I")
        add(tr("Step through the turns…"), panes.dialogs.step_through)
        add(tr("Hand off…"), commands.hand_off)
        add(tr("Copy as Markdown"), commands.files.copy_markdown)
        add(tr("Save as Markdown…"), commands.files.save_markdown, "Ctrl+Shift+S")
        add(tr("Export this tree…"), lambda chosen: commands.data.export(session_id=chosen))
        menu.addSeparator()
        add(tr("Rename…"), commands.rename, "F2")
        add(tr("Pin or unpin"), commands.toggle_pin, "Ctrl+P")
        add(tr("Archive"), commands.archive)
        add(tr("Move to trash"), commands.trash)
        add(tr("Restore"), commands.restore)
        add(tr("Erase…"), commands.data.erase_sessions)
        menu.addSeparator()
        add(tr("Close"), lambda _: selection.open(None), "Ctrl+W")

    def _add_view_menu(self, panes: Panes) -> None:
        menu, selection = self.addMenu(tr("&View")), self._workspace.selection
        _add(menu, tr("Command palette"), self._open_palette, "Ctrl+Shift+P")
        _add(menu, tr("Search"), panes.dialogs.search, "Ctrl+K")
        _add(menu, tr("Memory"), panes.dialogs.memory, "Ctrl+Shift+K")
        _add(menu, tr("Bookmarks"), panes.dialogs.bookmarks, "Ctrl+L")
        _add(menu, tr("Where was I?"), panes.where_was_i.ask)
        menu.addSeparator()
        self._back = _add(menu, tr("Back"), partial(selection.go, forward=False), Keys.Back)
        self._forward = _add(menu, tr("Forward"), partial(selection.go, forward=True), Keys.Forward)
        _add(menu, tr("Go to the sidebar"), panes.focus_sidebar, "Ctrl+1")
        _add(menu, tr("Go to the map"), panes.focus_sky, "Ctrl+2")
        _add(menu, tr("Go to the conversation"), panes.focus_conversation, "Ctrl+3")
        menu.addSeparator()
        _add(menu, tr("Show or hide the sidebar"), panes.toggle_sidebar, "Ctrl+\\")
        _add(
            menu,
            tr("Widen or narrow the conversation"),
            panes.toggle_wide_conversation,
            "Ctrl+Shift+F",
        )

    def _open_palette(self) -> None:
        from stargrove_desktop.shell.palette import Palette

        actions = [action for menu in self.findChildren(QMenu) for action in menu.actions()]
        Palette(self._workspace, actions, self.window()).open()

    def _refresh(self) -> None:
        for action in self._need_session:
            action.setEnabled(self._workspace.selection.session_id is not None)
        self._back.setEnabled(self._workspace.selection.can_go(forward=False))
        self._forward.setEnabled(self._workspace.selection.can_go(forward=True))
        history = self._workspace.grove.history
        undo, redo = history.next_undo(), history.next_redo()
        self._undo.setEnabled(undo is not None)
        self._undo.setText(tr("Undo: {action}", action=action_name(undo)) if undo else tr("Undo"))
        self._redo.setEnabled(redo is not None)
        self._redo.setText(tr("Redo: {action}", action=action_name(redo)) if redo else tr("Redo"))


def _add(menu: QMenu, text: str, run: Callable[[], object], keys: str | Keys = "") -> QAction:
    action = menu.addAction(text)
    action.setMenuRole(QAction.MenuRole.NoRole)  # macOS would guess one from the text
    action.setShortcuts(
        [QKeySequence(keys)] if isinstance(keys, str) else QKeySequence.keyBindings(keys)
    )
    action.triggered.connect(lambda: run())
    return action
