"""The star map with its tools, and the outline as its other page."""

import re
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, Qt
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QFileDialog, QGridLayout, QLayout, QMenu, QToolButton, QWidget

from stargrove import UserError
from stargrove_desktop.commands import Commands
from stargrove_desktop.controls import ElidedLabel, button, column, frame, icon_button, label, row
from stargrove_desktop.language import tr
from stargrove_desktop.sky.atlas import Atlas
from stargrove_desktop.sky.camera import ZOOM_STEP
from stargrove_desktop.sky.commands import SkyCommands
from stargrove_desktop.sky.legend import Legend
from stargrove_desktop.sky.minimap import Minimap
from stargrove_desktop.sky.sprites import faded
from stargrove_desktop.sky.view import SkyView
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace

if TYPE_CHECKING:
    from stargrove_desktop.outline.page import Outline

Align = Qt.AlignmentFlag


class SkyPane(QWidget):
    def __init__(
        self, workspace: Workspace, commands: Commands, theme: Theme, parent: QWidget | None = None
    ) -> None:
        super().__init__(parent)
        self._workspace, self._theme = workspace, theme
        self._atlas = atlas = Atlas(workspace, theme, self)
        self._commands = SkyCommands(workspace, commands, atlas, self)
        self.view = view = SkyView(workspace, self._commands, atlas, theme)
        self._legend, self._minimap = Legend(theme), Minimap(view, theme)
        self._hint = _Hint(theme)
        self._empty = frame("", _invitation(commands))
        self._groups = self._make_actions()
        tools = row(*map(_tool, self._tools), margins=3, spacing=0)
        self._toolbar = frame("card", tools)

        footer = row(self._hint, self._toolbar)
        footer.setStretch(0, 1)
        corner = column(None, margins=(10, 12, 12, 10))
        for card in (self._legend, self._minimap):
            corner.addWidget(card, alignment=Align.AlignRight)
        corner.addLayout(footer)
        self._layers = layers = QGridLayout(self)
        layers.setContentsMargins(0, 0, 0, 0)
        layers.addWidget(view, 0, 0)
        layers.addLayout(corner, 0, 0)
        layers.addWidget(self._empty, 0, 0, Align.AlignCenter)
        self._legend.hide()
        view.show()
        self.setFocusProxy(view)
        view.attention_changed.connect(self._show_hints)
        view.sky_menu_wanted.connect(self._show_sky_menu)
        atlas.nodes_changed.connect(self._explain_nodes)
        self._commands.tidied.connect(self._fit)
        self._show_hints()

    @cached_property
    def outline(self) -> "Outline":
        from stargrove_desktop.outline.page import Outline

        outline = Outline(self._workspace, self._commands, self._atlas, self._theme)
        outline.hide()
        outline.map_wanted.connect(self.toggle_outline)
        self._layers.addWidget(outline, 0, 0)
        return outline

    def add_actions(self, menu: QMenu) -> None:
        for group in self._groups:
            menu.addActions(group)
            menu.addSeparator()

    def toggle_outline(self) -> None:
        page, other = (self.outline, self.view)[:: -1 if self.view.isHidden() else 1]
        page.show()
        self.outline.raise_()
        self.setFocusProxy(page)
        page.setFocus()
        other.hide()
        self._legend.hide()
        self._show_hints()

    def export_picture(self, path: str) -> None:
        def save() -> None:
            if not picture.save(path):
                raise UserError("{path} cannot be written; choose another place.", path=path)

        picture, notice = self.view.picture(), tr("Saved the picture.")
        self._workspace.background.run(save, lambda _: self._workspace.noticed.emit(notice))

    def _make_actions(self) -> list[list[QAction]]:
        view, commands, make = self.view, self._commands, self._action
        zoom_in = make(tr("Zoom in"), partial(view.zoom_by, ZOOM_STEP), "Ctrl++", "plus")
        zoom_in.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])
        zoom_out = make(tr("Zoom out"), partial(view.zoom_by, 1 / ZOOM_STEP), "Ctrl+-", "minus")
        fit = make(tr("Fit to view"), self._fit, "Ctrl+0", "corners-out")
        tidy = make(tr("Tidy"), commands.tidy, "Ctrl+T", "magic-wand")
        afresh = make(
            tr("Tidy, moving placed stars too"), partial(commands.tidy, keep_placed=False)
        )
        outline = make(tr("Switch between map and outline"), self.toggle_outline, "Ctrl+U", "list")
        legend = make(tr("Legend"), self._toggle_legend, "L", "info")
        export = make(tr("Export as a picture…"), self._choose_picture_file)
        everything = make(tr("Select every star"), lambda: view.choose(view.chart.index), "Ctrl+A")
        self._tools = [outline, tidy, legend, zoom_out, zoom_in, fit]
        self._for_the_sky = [everything, fit, tidy, export]
        return [
            [zoom_in, zoom_out, fit, make(tr("Zoom to the selection"), self._fit_selection, "F")],
            [
                make(tr("Select or deselect the open star"), self._toggle_open_star, "Space"),
                make(tr("Select the whole tree"), self._choose_tree, "T"),
                everything,
                make(tr("Go to the next star found"), self._go_to_next_hit, "N"),
            ],
            [
                make(tr("Move the selection"), view.start_moving, "M"),
                make(tr("Act on the selection…"), self._show_menu, "A"),
            ],
            [tidy, afresh],
            [outline, legend, export],
        ]

    def _action(
        self, text: str, run: Callable[[], object], keys: str = "", icon: str = ""
    ) -> QAction:
        action = QAction(text, self, shortcut=QKeySequence(keys), iconVisibleInMenu=False)
        action.triggered.connect(lambda: run())
        if icon:
            action.setIcon(self._theme.icon(icon))
        if keys == "Ctrl+A" or not keys.startswith("Ctrl"):
            # Elsewhere, these keys belong to what the user is typing.
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            self.view.addAction(action)
        return action

    def _fit(self) -> None:
        self.view.fit_all(glide=True)

    def _fit_selection(self) -> None:
        view = self.view
        if not view.chosen and self._workspace.selection.lit:
            view.fit_stars(self._workspace.selection.lit)
        else:
            view.fit_stars(view.chosen or self._tree_in_hand())

    def _tree_in_hand(self) -> list[str]:
        chart = self.view.chart
        trees = chart.rows["tree"]
        in_hand = chart.numbers(star.id for star in self.view.stars_in_hand())
        return chart.ids(np.isin(trees, trees[in_hand]))

    def _choose_tree(self) -> None:
        self.view.choose(self._tree_in_hand())

    def _toggle_open_star(self) -> None:
        if self._workspace.selection.session_id is not None:
            self.view.toggle(self._workspace.selection.session_id)

    def _go_to_next_hit(self) -> None:
        selection = self._workspace.selection
        if hits := sorted(selection.lit & self.view.chart.index.keys()):
            selection.open(next((h for h in hits if h > (selection.session_id or "")), hits[0]))

    def _toggle_legend(self) -> None:
        self._legend.setVisible(self._legend.isHidden() and not self.view.isHidden())
        self._explain_nodes()
        self.view.viewport().update()

    def _explain_nodes(self) -> None:
        if not self._legend.isHidden():
            chart = self.view.chart
            self._legend.explain(node for node in chart.nodes.values() if node.id in chart.index)

    def _show_menu(self) -> None:
        (self.outline if self.view.isHidden() else self.view).show_menu()

    def _show_sky_menu(self, at: QPoint) -> None:
        def start_tree() -> None:
            self.view.hold_still()
            self._commands.start_tree(place)

        menu, place = self._commands.new_menu(), self.view.place_at(QPointF(at))
        menu.addAction(tr("New conversation here"), start_tree)
        menu.addSeparator()
        menu.addActions(self._for_the_sky)
        menu.popup(self.view.mapToGlobal(at))

    def _choose_picture_file(self) -> None:
        dialog = QFileDialog(self, tr("Export as a picture…").rstrip("…"), filter="PNG (*.png)")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("png")
        dialog.selectFile("Stargrove.png")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.fileSelected.connect(self.export_picture)
        dialog.open()

    def _show_hints(self) -> None:
        view, on_map = self.view, not self.view.isHidden()
        self._empty.setVisible(on_map and not view.chart.stars)
        for widget in (self._toolbar, self._hint):
            widget.setVisible(on_map and bool(view.chart.stars))
        self._minimap.follow()
        if view.chosen:
            hint = tr("Selected: {count}. Right-click one, or press A.", count=len(view.chosen))
        elif found := len(view.spotlight.lit):
            hint = tr("Found: {count}. N goes to the next; Escape clears.", count=found)
        else:
            hint = tr("Drag from a star to fork it. Shift+drag moves or selects.")
        self._hint.setText(hint)


class _Hint(ElidedLabel):
    """On a patch of plain sky, so that no star shows through its words."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(role="caption")
        self._ground = faded(theme.sky, 0.9)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFixedHeight(24)

    def paintEvent(self, _event: QPaintEvent) -> None:
        metrics = self.fontMetrics()
        # Whole sentences, as many as fit.
        text, *rest = re.findall(r"[^.。]+[.。]?", self.text()) or [""]
        while rest and metrics.horizontalAdvance(text + rest[0]) <= self.width() - 16:
            text += rest.pop(0)
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, self.width() - 16)
        patch = QRect(0, 0, metrics.horizontalAdvance(text) + 16, self.height())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            pen = painter.pen()
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self._ground)
            painter.drawRoundedRect(patch, 8, 8)
            painter.setPen(pen)
            painter.drawText(patch, Align.AlignCenter, text)


def _tool(action: QAction) -> QToolButton:
    tool = icon_button(action.icon(), action.text(), action.trigger)
    keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    tool.setToolTip(f"{action.text()} ({keys})")
    tool.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return tool


def _invitation(commands: Commands) -> QLayout:
    heading = label(tr("The sky is clear"), "display")
    line = label(tr("Every conversation becomes a star here."), "muted")
    for text in (heading, line):
        text.setAlignment(Align.AlignCenter)
    start = button(tr("Start a conversation"), commands.new_conversation, "primary")
    bring = button(tr("Import your history…"), commands.choose_import)
    return column(heading, line, 14, row(None, start, bring, None))
