"""The star map's gestures and keys."""

from functools import partial

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QMenu

from stargrove import ChangeSet, Star
from stargrove_desktop.commands import Commands
from stargrove_desktop.controls import plain_tooltip
from stargrove_desktop.language import session_title, tr
from stargrove_desktop.sky import marks
from stargrove_desktop.sky.camera import ZOOM_STEP, Camera
from stargrove_desktop.sky.chart import Chart
from stargrove_desktop.sky.field import Drag, StarField
from stargrove_desktop.sky.sprites import Sprites
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace

GRAB_PIXELS = 18
CLEAR_SKY_PIXELS = 30
PAN_PIXELS = 80
DIRECTIONS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class SkyView(Camera):
    def __init__(self, workspace: Workspace, commands: Commands, theme: Theme) -> None:
        sprites = Sprites(theme)
        super().__init__(sprites)
        self._grove, self._selection = workspace.grove, workspace.selection
        self._commands, self._write = commands, workspace.background.write
        self.chart = Chart(theme)
        self._field = StarField(self.chart, sprites, theme)
        self.scene().addItem(self._field)
        # Where the button went down, and on which star if any.
        self._press: tuple[QPointF, Star | None] | None = None
        self.setAccessibleName(tr("Star map"))
        self.setAcceptDrops(False)
        self.viewport().setMouseTracking(True)
        workspace.feed.changed.connect(self._follow)
        self._selection.subject_changed.connect(self._reload)
        self._selection.session_changed.connect(self._show_selection)
        self._reload()
        self._show_selection()

    def fit_all(self) -> None:
        self.fit(self.chart.places)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._press = event.position(), self._star_at(event.position())
        elif event.button() == Qt.MouseButton.MiddleButton:
            self._press = event.position(), None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if self._press is None:
            self._hover(self._star_at(at))
            return
        start, star = self._press
        if star is None:
            self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
            self.pan(at - start)
            self._press = at, None
        elif self._field.drag or (at - start).manhattanLength() >= QApplication.startDragDistance():
            self.hold_still()
            moving = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            nearby = self._star_at(at, CLEAR_SKY_PIXELS)
            is_clear = nearby is None or (moving and nearby.id == star.id)
            allowed = is_clear and self.viewport().rect().contains(at.toPoint())
            self._field.drag = Drag(star.id, self.mapToScene(at.toPoint()), moving, allowed)
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        star, drag = self._press and self._press[1], self._field.drag
        self._end_gesture()
        if drag is None:
            if star:
                self._selection.open(star.id)
            else:
                self._offer(event.position().toPoint())
        elif drag.allowed and drag.moving:
            self._commands.move(drag.star_id, (drag.to.x(), drag.to.y()))
        elif drag.allowed:
            self._commands.fork(drag.star_id, position=(drag.to.x(), drag.to.y()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        # The first click may have opened the conversation, and moved the sky under the pointer.
        if star := self._star_at(event.position()) or self.chart.star(self._field.hovered):
            self._selection.open(star.id, to_type=True)
        else:
            self.hold_still()
            place = self.mapToScene(event.position().toPoint())
            self._commands.new_conversation((place.x(), place.y()))

    def leaveEvent(self, _event: QEvent) -> None:
        self._hover(None)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        star = (
            self.chart.star(self._field.selected) if by_key else self._star_at(QPointF(event.pos()))
        )
        if star is not None:
            self._commands.show_session_menu(star.id, self.mapToGlobal(self.point_of(star)))
        else:
            self._offer(event.pos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, selected = event.key(), self.chart.star(self._field.selected)
        if key == Qt.Key.Key_Escape and self._press is not None:
            self._end_gesture()
        elif key == Qt.Key.Key_Escape:
            self._selection.open(None)
        elif key in DIRECTIONS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.pan(QPointF(*DIRECTIONS[key]) * -PAN_PIXELS)
        elif key in DIRECTIONS:
            self._step(selected, *DIRECTIONS[key])
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self.zoom_by(1 / ZOOM_STEP if key == Qt.Key.Key_Minus else ZOOM_STEP)
        elif selected and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._selection.open(selected.id, to_type=True)
        elif selected and key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._commands.trash(selected.id)
        else:
            event.ignore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._reveal_selected()

    def point_of(self, star: Star) -> QPoint:
        return self.mapFromScene(QPointF(star.x, star.y))

    def _offer(self, at: QPoint) -> None:
        menu, grove, place = QMenu(self), self._grove, self.mapToScene(at)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for split in self.chart.splits:
            if (QPointF(split.x, split.y) - place).manhattanLength() * self.zoom < GRAB_PIXELS:
                for text, act in (
                    (tr("Accept the split"), grove.splits.accept),
                    (tr("Dismiss the split"), grove.splits.dismiss),
                ):
                    menu.addAction(text, partial(self._write, partial(act, split.id)))
        for line in self.chart.relations:
            ends = [self.chart.index.get(end) for end in (line.from_id, line.to_id)]
            if None not in ends:
                arc = marks.arcs(*(self.chart.places[[end or 0]] for end in ends))[0]
                if abs(arc - (place.x(), place.y())).sum(axis=1).min() * self.zoom < GRAB_PIXELS:
                    dismiss = partial(grove.relations.dismiss, line.id)
                    menu.addAction(tr("Dismiss this line"), partial(self._write, dismiss))
        if menu.actions():
            menu.popup(self.mapToGlobal(at))
        else:
            menu.deleteLater()

    def _load_proposals(self) -> None:
        self.chart.relations = self._grove.relations.list(self._selection.subject)
        self.chart.splits = self._grove.splits.list(self._selection.subject)
        self.viewport().update()

    def _star_at(self, at: QPointF, pixels: int = GRAB_PIXELS) -> Star | None:
        place = self.mapToScene(at.toPoint())
        return self.chart.nearest(place.x(), place.y(), pixels / self.zoom)

    def _step(self, start: Star | None, dx: int, dy: int) -> None:
        middle = QPointF(self.viewport().rect().center())
        star = self.chart.next_towards(start, dx, dy) if start else self._star_at(middle, 10**9)
        if star is not None:
            self._selection.open(star.id)

    def _hover(self, star: Star | None) -> None:
        star_id = star.id if star else None
        if star_id != self._field.hovered:
            self._field.hovered = star_id
            hand, arrow = Qt.CursorShape.PointingHandCursor, Qt.CursorShape.ArrowCursor
            self.viewport().setCursor(hand if star else arrow)
            self.viewport().setToolTip(plain_tooltip(star.title if star else ""))
            self.viewport().update()

    def _end_gesture(self) -> None:
        self._press = self._field.drag = None
        self.viewport().unsetCursor()
        self.viewport().update()

    def _reload(self) -> None:
        self.chart.replace(self._grove.sky.stars(self._selection.subject))
        self.fit_all()
        self._load_proposals()

    def _follow(self, changes: ChangeSet) -> None:
        if changes.relations or changes.sessions or changes.trees:
            self._load_proposals()
        if not changes.complete:
            self._reload()
        elif changes.trees or changes.sessions:
            subject, sky = self._selection.subject, self._grove.sky
            stars = sky.stars(subject, trees=changes.trees, sessions=changes.sessions)
            self.chart.update(stars, changes.trees)
            if self.is_fitted and changes.trees:
                self.fit_all()
            self.viewport().update()

    def _show_selection(self) -> None:
        self._field.selected = self._selection.session_id
        star = self.chart.star(self._field.selected)
        is_fork = star is not None and star.id != star.tree_id
        self.setAccessibleDescription(session_title(star.title, is_fork=is_fork) if star else "")
        self._reveal_selected()
        self.viewport().update()

    def _reveal_selected(self) -> None:
        if not self.is_fitted and (star := self.chart.star(self._field.selected)):
            self.reveal(QPointF(star.x, star.y))
