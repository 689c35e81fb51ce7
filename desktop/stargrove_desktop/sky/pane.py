"""The star map with its hints and zoom buttons."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLayout, QWidget

from stargrove_desktop.commands import Commands
from stargrove_desktop.controls import ElidedLabel, button, column, frame, icon_button, label, row
from stargrove_desktop.language import tr
from stargrove_desktop.sky.camera import ZOOM_STEP
from stargrove_desktop.sky.legend import Legend
from stargrove_desktop.sky.view import SkyView
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace


class SkyPane(QWidget):
    def __init__(self, workspace: Workspace, commands: Commands, theme: Theme) -> None:
        super().__init__()
        self.view = view = SkyView(workspace, commands, theme)
        self._hint = ElidedLabel(role="caption")
        self._hint.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        legend = Legend(theme)
        legend.hide()
        footer = row(
            self._hint,
            icon_button(
                theme.icon("info"), tr("Legend"), lambda: legend.setVisible(legend.isHidden())
            ),
            icon_button(theme.icon("minus"), tr("Zoom out"), lambda: view.zoom_by(1 / ZOOM_STEP)),
            icon_button(theme.icon("plus"), tr("Zoom in"), lambda: view.zoom_by(ZOOM_STEP)),
            icon_button(theme.icon("corners-out"), tr("Fit to view"), view.fit_all),
            margins=(18, 0, 12, 10),
            spacing=2,
        )
        footer.setStretch(0, 1)
        self._empty = frame("", _invitation(commands))

        layers = QGridLayout(self)
        layers.setContentsMargins(0, 0, 0, 0)
        layers.addWidget(view, 0, 0)
        layers.addLayout(footer, 0, 0, Qt.AlignmentFlag.AlignBottom)
        layers.addWidget(self._empty, 0, 0, Qt.AlignmentFlag.AlignCenter)
        layers.addWidget(legend, 0, 0, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setFocusProxy(view)
        workspace.feed.changed.connect(self._show_hints)
        workspace.selection.subject_changed.connect(self._show_hints)
        self._show_hints()

    def _show_hints(self) -> None:
        self._empty.setVisible(not self.view.chart.stars)
        self._hint.setText(
            tr("Drag from a star into empty sky to fork it.") if self.view.chart.stars else ""
        )


def _invitation(commands: Commands) -> QLayout:
    heading = label(tr("The sky is clear"), "display")
    line = label(tr("Every conversation becomes a star here."), "muted")
    for text in (heading, line):
        text.setAlignment(Qt.AlignmentFlag.AlignCenter)
    start = button(tr("Start a conversation"), commands.new_conversation, "primary")
    bring = button(tr("Import from ChatGPT…"), commands.choose_import)
    return column(heading, line, 14, row(None, start, bring, None))
