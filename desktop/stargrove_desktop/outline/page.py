"""The outline: a filter, a table, and what can be done to its selected rows."""

from functools import partial
from itertools import groupby

from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPoint,
    QSignalBlocker,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QLineEdit, QTableView

from stargrove import Star
from stargrove_desktop.controls import button, choice, column, icon_button, label, named, row
from stargrove_desktop.language import tr
from stargrove_desktop.outline.listing import Column, Listing, filtered, ordered
from stargrove_desktop.outline.model import OutlineModel, TitleDelegate
from stargrove_desktop.sky.atlas import Atlas
from stargrove_desktop.sky.commands import SkyCommands
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace

MOST_SORTED_AT_ONCE = 3000
ROW_HEIGHT = 30
# Each column's width, and the width of the page below which it gives way to the titles.
WIDTHS = {
    Column.STATE: (220, 730),
    Column.SUBJECT: (120, 560),
    Column.TURNS: (72, 440),
    Column.ACTIVE: (112, 340),
}
STYLE = """
QTableView {{ background: transparent; border: none; outline: none; }}
QTableView::item {{ padding: 0 4px; border: none; }}
QTableView::item:selected {{ background: {hover}; color: {text}; }}
QTableView::item:focus {{ border-bottom: 1px solid {accent}; }}
QHeaderView {{ background: transparent; }}
QHeaderView::section {{ background: transparent; color: {muted}; padding: 6px 7px;
                        border: none; border-bottom: 1px solid {line}; }}
"""


class Outline(QFrame):
    map_wanted = Signal()

    def __init__(
        self, workspace: Workspace, commands: SkyCommands, atlas: Atlas, theme: Theme
    ) -> None:
        super().__init__()
        self._workspace, self._commands, self._atlas = workspace, commands, atlas
        self._is_sorting = self._is_stale = False
        self._whole, self._needs_order = Listing(), True
        self.model = OutlineModel(atlas, theme, self)
        self.table = self._make_table(theme)
        self._filter = named(tr("Filter"), QLineEdit(clearButtonEnabled=True))
        self._filter.setPlaceholderText(tr("Filter by title or subject"))
        self._project = choice(tr("Project"), [tr("All projects")])
        self._project.setMaximumWidth(200)
        self._project.hide()
        self._project.currentIndexChanged.connect(self._refresh)
        self._count = label(role="caption")
        self._act = button(tr("Actions…"), self.show_menu)
        self._sort = icon_button(theme.icon("sort-ascending"), tr("Sort"), self._show_sort_menu)
        back = icon_button(theme.icon("planet"), tr("Show the map"), self.map_wanted.emit)
        footer = row(self._count, None, self._act, back)
        self.setProperty("role", "panel")
        self.setLayout(
            column(row(self._filter, self._project, self._sort), self.table, footer, margins=12)
        )
        self.setFocusProxy(self.table)

        self._filter.textChanged.connect(self._refresh)
        self._filter.returnPressed.connect(self.table.setFocus)
        self.table.horizontalHeader().sortIndicatorChanged.connect(self._reorder)
        self.table.selectionModel().selectionChanged.connect(self._show_count)
        self.table.clicked.connect(self._open_clicked)
        self.table.doubleClicked.connect(self._open_to_type)
        self.table.customContextMenuRequested.connect(self.show_menu)
        for keys, run in (
            ("Return", self._open_to_type),
            ("Delete", self._trash),
            ("/", self._filter.setFocus),
            ("Escape", self.map_wanted.emit),
        ):
            shortcut = QShortcut(QKeySequence(keys), self.table)
            shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
            shortcut.activated.connect(run)
        atlas.changed.connect(self._reorder)
        atlas.nodes_changed.connect(self.table.viewport().update)

    def selected(self) -> list[Star]:
        stars = self.model.listing.stars
        return [star for first, last in self._spans() for star in stars[first : last + 1]]

    def show_menu(self, at: QPoint | None = None) -> None:
        if stars := self.selected():
            point = at or self.table.visualRect(self.table.currentIndex()).center()
            self._commands.menu_for(stars).popup(self.table.viewport().mapToGlobal(point))

    def showEvent(self, _event: QShowEvent) -> None:
        self.table.clearSelection()
        self._refresh()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        for each, (_, needs) in WIDTHS.items():
            self.table.setColumnHidden(each, self.width() < needs)

    def _make_table(self, theme: Theme) -> QTableView:
        table = named(tr("Outline"), QTableView(showGrid=False, wordWrap=False))
        table.setModel(self.model)
        table.setStyleSheet(STYLE.format_map(vars(theme)))
        table.setItemDelegateForColumn(Column.TITLE, TitleDelegate(self.model, theme))
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setTabKeyNavigation(False)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        header = table.horizontalHeader()
        # Or it would ask every row whether a whole column is selected.
        header.setSelectionModel(QItemSelectionModel(self.model, header))
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSectionResizeMode(Column.TITLE, QHeaderView.ResizeMode.Stretch)
        for each, (width, _) in WIDTHS.items():
            header.resizeSection(each, width)
        return table

    def _show_sort_menu(self) -> None:
        menu, header = self._commands.new_menu(), self.table.horizontalHeader()
        names = {int(each): self.model.headerData(each, header.orientation()) for each in Column}
        for section, name in ({-1: tr("As trees")} | names).items():
            is_current = section == header.sortIndicatorSection()
            flips = is_current and header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
            order = Qt.SortOrder.DescendingOrder if flips else Qt.SortOrder.AscendingOrder
            action = menu.addAction(name, partial(header.setSortIndicator, section, order))
            action.setCheckable(True)
            action.setChecked(is_current)
        menu.popup(self._sort.mapToGlobal(self._sort.rect().bottomLeft()))

    def _reorder(self) -> None:
        self._needs_order = True
        self._refresh()

    def _refresh(self) -> None:
        self._is_stale = self._is_sorting
        if self._is_sorting or self.isHidden():
            return
        header, query, known = self.table.horizontalHeader(), self._filter.text(), self._whole
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        stars, section = list(self._atlas.chart.stars), header.sortIndicatorSection()
        needs_order, self._needs_order = self._needs_order, False

        project = self._project.currentData() or ""

        def work() -> tuple[Listing, Listing]:
            whole = ordered(stars, section, descending) if needs_order else known
            return whole, filtered(whole, query, project)

        if len(stars) <= MOST_SORTED_AT_ONCE:
            self._show(*work())
        else:
            # Each cell would wait its turn behind the sorting thread, and stall the window.
            self.table.repaint()
            self.table.setUpdatesEnabled(False)
            self._is_sorting = True
            self._workspace.background.run(work, lambda both: self._show(*both), owner=self)

    def _show(self, whole: Listing, new: Listing) -> None:
        """The same stars stay selected."""
        table, old, index = self.table, self.model.listing, self.model.index
        selected, current = [star.id for star in self.selected()], table.currentIndex().row()
        current_id = old.stars[current].id if selected and current >= 0 else None
        is_fresh, scrolled = not selected, table.verticalScrollBar().value()
        if is_fresh and (current_id := self._workspace.selection.session_id):
            selected = [current_id]
        if whole.projects != self._whole.projects:
            self._offer_projects(whole.projects)
        self._whole = whole
        self.model.show(new)
        table.setUpdatesEnabled(True)
        rows, selection = sorted(new.rows[i] for i in selected if i in new.rows), QItemSelection()
        for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
            span = list(run)
            selection.select(index(span[0][1], 0), index(span[-1][1], len(Column) - 1))
        flag = QItemSelectionModel.SelectionFlag
        place = new.rows.get(current_id or "", min(max(current, 0), len(new.stars) - 1))
        table.selectionModel().setCurrentIndex(index(place, 0), flag.NoUpdate)
        table.selectionModel().select(selection, flag.Select)
        if not (is_fresh and rows):
            table.verticalScrollBar().setValue(scrolled)
        self._show_count()
        self._is_sorting = False
        if self._is_stale:
            self._refresh()

    def _offer_projects(self, names: list[str]) -> None:
        chosen = self._project.currentData()
        with QSignalBlocker(self._project):
            self._project.clear()
            for text, name in [(tr("All projects"), None), *zip(names, names, strict=True)]:
                self._project.addItem(text, name)
            self._project.setCurrentIndex(names.index(chosen) + 1 if chosen in names else 0)
        self._project.setVisible(bool(names))
        self._is_stale |= chosen is not None and chosen not in names

    def _spans(self) -> list[tuple[int, int]]:
        ranges = self.table.selectionModel().selection().toList()
        return list(dict.fromkeys((each.top(), each.bottom()) for each in ranges))

    def _show_count(self) -> None:
        count = sum(last - first + 1 for first, last in self._spans())
        self._act.setEnabled(count > 0)
        self._count.setText(
            tr("Selected: {count}", count=f"{count:,}")
            if count > 1
            else tr("Sessions: {count}", count=f"{self.model.rowCount():,}")
        )

    def _open_clicked(self, _index: QModelIndex) -> None:
        if len(stars := self.selected()) == 1:
            self._workspace.selection.open(stars[0].id)

    def _open_to_type(self) -> None:
        if (current := self.table.currentIndex()).isValid():
            self._workspace.selection.open(self.model.listing.stars[current.row()].id, to_type=True)

    def _trash(self) -> None:
        if stars := self.selected():
            self._commands.trash(stars)
