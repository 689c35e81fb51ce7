"""The dashboard's list: every node under its parent, with its state and its figures."""

from collections.abc import Collection

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from stargrove import Node
from stargrove_desktop.agents import ring, wording
from stargrove_desktop.controls import named, plain_tooltip
from stargrove_desktop.language import tr
from stargrove_desktop.theme import Theme

ID = Qt.ItemDataRole.UserRole
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
WIDTHS = 164, 64, 66, 72  # of each column after the name


def plain_table(name: str, headings: list[str]) -> QTreeWidget:
    table = named(name, QTreeWidget())
    table.setUniformRowHeights(True)
    table.setRootIsDecorated(False)
    table.setHeaderLabels(headings)
    table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    table.header().setSectionsMovable(False)
    table.header().setStretchLastSection(False)
    table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    return table


class NodeTree:
    """The newest tree is on top."""

    def __init__(self, theme: Theme) -> None:
        headings = [tr("Agent"), tr("State"), tr("Iteration"), tr("Time"), tr("Cost")]
        self._theme, self.table = theme, plain_table(tr("Agents"), headings)
        self._items: dict[str, QTreeWidgetItem] = {}
        self.table.setIndentation(14)
        self.table.setItemsExpandable(False)
        self.table.setIconSize(QSize(14, 14))
        for place, width in enumerate(WIDTHS, 1):
            self.table.setColumnWidth(place, width)
            if place > 1:
                self.table.headerItem().setTextAlignment(place, RIGHT)

    @property
    def chosen(self) -> str | None:
        item = self.table.currentItem()
        return item.data(0, ID) if item else None

    def choose(self, node_id: str | None) -> None:
        if item := self._items.get(node_id or "") or self.table.topLevelItem(0):
            self.table.setCurrentItem(item)

    def show_nodes(self, nodes: dict[str, Node], changed: Collection[str]) -> None:
        if not self._items.keys() <= nodes.keys():
            chosen, self._items = self.chosen, {}
            with QSignalBlocker(self.table):
                self.table.clear()
            self.show_nodes(nodes, ())
            self.choose(chosen)
            return
        for node_id, node in nodes.items():
            if node_id not in self._items:
                self._add(node)
            elif node_id in changed:
                self._describe(self._items[node_id], node)

    def _add(self, node: Node) -> None:
        item = self._items[node.id] = QTreeWidgetItem()
        item.setData(0, ID, node.id)
        item.setToolTip(0, plain_tooltip(f"{node.subject}\n{node.branch}"))
        for place in range(2, len(WIDTHS) + 1):
            item.setTextAlignment(place, RIGHT)
        self._describe(item, node)
        if parent := self._items.get(node.parent_id or ""):
            parent.addChild(item)
        else:
            self.table.insertTopLevelItem(0, item)
        item.setExpanded(True)

    def _describe(self, item: QTreeWidgetItem, node: Node) -> None:
        texts = (
            node.assignment.name,
            wording.state_name(node),
            f"{node.iteration}/{node.assignment.caps.iterations}",
            wording.clock(node.seconds_used),
            wording.spent(node.budget),
        )
        if item.text(1) != texts[1]:
            item.setIcon(0, ring.badge(self._theme, wording.standing(node)))
            item.setToolTip(1, texts[1])
        item.setToolTip(len(WIDTHS), wording.assumption(node.budget))
        for place, text in enumerate(texts):
            item.setText(place, text)
        item.setData(0, Qt.ItemDataRole.AccessibleDescriptionRole, wording.described(node))
