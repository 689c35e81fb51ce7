"""The dialog with the folders and services that keep feeding the forest."""

from PySide6.QtWidgets import QDialog, QTabWidget, QWidget

from stargrove_desktop.connectors.page import ConnectorsPage
from stargrove_desktop.controls import button, column, row, set_up_dialog, stretched
from stargrove_desktop.documents.page import FoldersPage
from stargrove_desktop.language import tr
from stargrove_desktop.notices import Notices
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace


class SourcesDialog(QDialog):
    def __init__(self, workspace: Workspace, theme: Theme, page: int, parent: QWidget) -> None:
        super().__init__(parent)
        set_up_dialog(self, tr("Folders and connectors"), 760, 580)
        tabs = QTabWidget()
        tabs.addTab(FoldersPage(workspace), tr("Linked folders"))
        tabs.addTab(ConnectorsPage(workspace), tr("Connectors"))
        tabs.setCurrentIndex(page)
        close = row(None, button(tr("Close"), self.accept))
        pages = column(tabs, close, margins=(12, 6, 12, 12))
        self.setLayout(stretched(column(pages, Notices(workspace, theme), spacing=0)))
