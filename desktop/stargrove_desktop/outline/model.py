"""A listing as Qt's table model. A row costs nothing until it is shown."""

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QPointF,
    QSize,
    Qt,
)
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from stargrove import Star
from stargrove_desktop.agents.ring import draw_badge
from stargrove_desktop.agents.wording import described, standing, state_name
from stargrove_desktop.controls import plain_tooltip
from stargrove_desktop.language import local_day, tr
from stargrove_desktop.outline.listing import Column, Listing, home_of
from stargrove_desktop.sky.atlas import Atlas
from stargrove_desktop.sky.chart import name_of
from stargrove_desktop.theme import Theme

if TYPE_CHECKING:
    from stargrove import Node

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

INDENT, DEEPEST_INDENT = 16, 8


class OutlineModel(QAbstractTableModel):
    def __init__(self, atlas: Atlas, theme: Theme, parent: QObject) -> None:
        super().__init__(parent)
        self._atlas, self._theme = atlas, theme
        self.listing = Listing()
        self._headings = [tr("Title"), tr("State"), tr("Subject"), tr("Turns"), tr("Last active")]

    def show(self, listing: Listing) -> None:
        self.beginResetModel()
        self.listing = listing
        self.endResetModel()

    def node_of(self, star: Star) -> "Node | None":
        return self._atlas.chart.nodes.get(star.id)

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.listing.stars)

    def columnCount(self, parent: Index | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(Column)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        is_heading = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._headings[section] if is_heading else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        star, column = self.listing.stars[index.row()], index.column()
        if role == Role.DisplayRole:
            return self._text(star, column)
        if column == Column.SUBJECT and role == Role.ToolTipRole:
            return plain_tooltip(home_of(star))
        if column == Column.STATE and role == Role.ToolTipRole:
            return plain_tooltip(self._text(star, column))
        if column != Column.TITLE:
            return QColor(self._theme.muted) if role == Role.ForegroundRole else None
        if role == Role.ToolTipRole:
            return plain_tooltip(self._atlas.digest(star.id))
        if role == Role.AccessibleDescriptionRole:
            parent = self._atlas.chart.star(star.parent_id)
            origin = tr("Forked from {title}.", title=name_of(parent)) if parent else ""
            node = self.node_of(star)
            parts = origin, described(node) if node else "", self._atlas.digest(star.id)
            return " ".join(filter(None, parts))
        return None

    def _text(self, star: Star, column: int) -> str:
        match column:
            case Column.TITLE:
                return name_of(star)
            case Column.SUBJECT:
                return home_of(star)
            case Column.TURNS:
                return str(star.turns)
            case Column.ACTIVE:
                return local_day(star.active_at)
        node = self.node_of(star)
        states = {
            tr("Agent: {state}", state=state_name(node)) if node else "": node,
            tr("Being answered"): star.answering,
            tr("Insight waiting"): star.insights,
            tr("Proposed split"): any(s.session_id == star.id for s in self._atlas.chart.splits),
            tr("Pinned"): star.pinned,
        }
        return " · ".join(name for name, holds in states.items() if holds)


class TitleDelegate(QStyledItemDelegate):
    """Indents a fork, after a dot of its tree's hue: full for a root, and hollow for a fork.

    An agent node has the badge of its state instead.
    """

    def __init__(self, model: OutlineModel, theme: Theme) -> None:
        super().__init__(model)
        self._model, self._theme = model, theme

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.features |= QStyleOptionViewItem.ViewItemFeature.HasDecoration
        option.decorationSize = QSize(self._indent(index) + INDENT, INDENT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        star = self._model.listing.stars[index.row()]
        hue = QColor(self._theme.hue(star.tree_id))
        at = QPointF(option.rect.left() + self._indent(index) + 14, option.rect.center().y() + 1)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if node := self._model.node_of(star):
            draw_badge(painter, self._theme, at, standing(node))
        else:
            painter.setPen(hue)
            painter.setBrush(Qt.GlobalColor.transparent if star.parent_id else hue)
            painter.drawEllipse(at, 3.5, 3.5)
        painter.restore()

    def _indent(self, index: Index) -> int:
        listing = self._model.listing
        return INDENT * min(listing.depths.get(listing.stars[index.row()].id, 0), DEEPEST_INDENT)
