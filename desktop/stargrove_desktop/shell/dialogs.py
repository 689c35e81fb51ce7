"""The window's large dialogs. Each is imported on first use, which keeps the launch short."""

from PySide6.QtWidgets import QWidget

from stargrove_desktop.commands import Commands
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace


class Dialogs:
    def __init__(
        self, workspace: Workspace, commands: Commands, theme: Theme, window: QWidget
    ) -> None:
        self._workspace, self._commands = workspace, commands
        self._theme, self._window = theme, window

    def library(self, page: int | None = None) -> None:
        from stargrove_desktop.models import library

        if page is None:
            page = library.INSTALLED if self._workspace.choices.local else library.CATALOGUE
        library.Library(self._workspace, self._theme, page, self._window).open()

    def about(self) -> None:
        from stargrove_desktop.shell.about import About

        About(self._window).open()

    def search(self) -> None:
        from stargrove_desktop.memory.search_box import SearchBox

        SearchBox(self._workspace, self._window).open()

    def memory(self) -> None:
        from stargrove_desktop.memory.browser import MemoryBrowser

        MemoryBrowser(self._workspace, self._theme, self._window).open()

    def labels(self) -> None:
        from stargrove_desktop.privacy.entries import review_labels

        review_labels(self._workspace, self._window)

    def policy(self) -> None:
        from stargrove_desktop.privacy.entries import edit_policy

        edit_policy(self._workspace, self._window)

    def presets(self) -> None:
        from stargrove_desktop.branches.presets import Presets

        Presets(self._workspace, self._theme, self._window).open()

    def bookmarks(self) -> None:
        from stargrove_desktop.conversation.bookmarks import Bookmarks

        Bookmarks(self._workspace, self._window).open()

    def step_through(self, session_id: str) -> None:
        from stargrove_desktop.memory.seen import WhatTheModelSaw

        WhatTheModelSaw(self._workspace, session_id, None, self._window).open()

    def comparison(self, left_id: str, right_id: str) -> None:
        from stargrove_desktop.branches.comparison import Comparison

        Comparison(
            self._workspace, self._commands, self._theme, left_id, right_id, self._window
        ).open()

    def subjects(self, subject: str | None = None) -> None:
        from stargrove_desktop.shell.subjects import SubjectsDialog

        shown = subject or self._commands.subject_in_view()
        SubjectsDialog(self._workspace, self._commands, self._theme, shown, self._window).open()

    def folders(self) -> None:
        self._sources(0)

    def connectors(self) -> None:
        self._sources(1)

    def _sources(self, page: int) -> None:
        from stargrove_desktop.shell.sources import SourcesDialog

        SourcesDialog(self._workspace, self._theme, page, self._window).open()
