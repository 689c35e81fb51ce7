"""The star map's gestures and keys."""

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
)
from PySide6.QtWidgets import QApplication, QMenu

from stargrove import Star
from stargrove_desktop.conversation.fork_grip import MESSAGE_TYPE
from stargrove_desktop.language import tr
from stargrove_desktop.sky.atlas import Atlas
from stargrove_desktop.sky.camera import ZOOM_STEP
from stargrove_desktop.sky.canvas import Canvas
from stargrove_desktop.sky.commands import SkyCommands
from stargrove_desktop.sky.frame import Drag
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace

Key, Cursor, Modifier = Qt.Key, Qt.CursorShape, Qt.KeyboardModifier

CLEAR_SKY_PIXELS = 28
CLEAR_SKY_UNITS = 45  # from close by, pixels alone would let two stars touch
PAN_PIXELS, NUDGE_PIXELS = 80, 20
HOVER_MS = 350
CHOOSING = Modifier.ShiftModifier | Modifier.ControlModifier
DIRECTIONS: dict[int, tuple[int, int]] = {
    Key.Key_Left: (-1, 0),
    Key.Key_Right: (1, 0),
    Key.Key_Up: (0, -1),
    Key.Key_Down: (0, 1),
}


class SkyView(Canvas):
    sky_menu_wanted = Signal(QPoint)

    def __init__(
        self, workspace: Workspace, commands: SkyCommands, atlas: Atlas, theme: Theme
    ) -> None:
        super().__init__(workspace, atlas, theme)
        self._commands = commands
        # The place where the button went down, and on which star if any.
        self._press: tuple[QPointF, Star | None] | None = None
        self._has_dragged = self._is_banding = False
        self._clicked: str | None = None
        self._hover_timer = QTimer(self, singleShot=True, interval=HOVER_MS)
        self._hover_timer.timeout.connect(self._explain_hovered)
        self.moved.connect(self._unhover)
        self.setAcceptDrops(True)
        self.viewport().setAcceptDrops(True)
        self.viewport().setMouseTracking(True)

    def start_moving(self) -> None:
        """Carry the stars in hand with the arrow keys."""
        if stars := self.stars_in_hand():
            self.setFocus()
            self.hold_still()
            self._carry(stars[0], QPointF(stars[0].x, stars[0].y))

    def show_menu(self) -> None:
        stars, middle = self.stars_in_hand(), self.viewport().rect().center()
        if stars:
            at = self.point_of(stars[-1])
            self._pop(self._commands.menu_for(stars), at if self.rect().contains(at) else middle)
        else:
            self.sky_menu_wanted.emit(middle)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._end_gesture()
        is_left = event.button() == Qt.MouseButton.LeftButton
        if is_left or event.button() == Qt.MouseButton.MiddleButton:
            star = self.star_at(event.position()) if is_left else None
            self._press = self.place_at(event.position()), star
            self._is_banding = is_left and star is None and bool(event.modifiers() & CHOOSING)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if self._press is None:
            self._hover(self.star_at(at))
            return
        start, star = self.point_at(self._press[0]), self._press[1]
        self._has_dragged |= (at - start).manhattanLength() >= QApplication.startDragDistance()
        if not self._has_dragged:
            return
        self.hold_still()
        if self._is_banding:
            self.spotlight.band = QRectF(start, at).normalized()
        elif star is None:
            self.viewport().setCursor(Cursor.ClosedHandCursor)
            self.pan(at - start)
        elif star.id not in self.chart.index:
            self._end_gesture()
        elif event.modifiers() & Modifier.ShiftModifier:
            self.viewport().setCursor(Cursor.SizeAllCursor)
            self._carry(star, self.place_at(at))
        else:
            self.viewport().setCursor(Cursor.CrossCursor)
            self._pull(star.id, at, may_offer=True)
        self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, drag, band = self._press, self.spotlight.drag, self.spotlight.band
        is_click = not self._has_dragged and event.button() == Qt.MouseButton.LeftButton
        self._end_gesture()
        if drag is not None:
            self._drop(drag)
        elif band is not None:
            xs, ys = self.current_frame().points.T
            inside = (xs >= band.left()) & (xs <= band.right())
            inside &= (ys >= band.top()) & (ys <= band.bottom())
            self.choose([*self.chosen, *self.chart.ids(inside)])
        elif press is not None and is_click:
            self._click(press[1], event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or event.modifiers() & CHOOSING:
            self.mousePressEvent(event)
        elif self._clicked is not None:
            # The first click may have opened the conversation, and moved the sky under the pointer.
            self._selection.open(self._clicked, to_type=True)
        else:
            self.hold_still()
            self._commands.start_tree(self.place_at(event.position()))

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._unhover()
        return super().viewportEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if self._press is None:
            self._end_gesture()
        super().focusOutEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        at = event.pos()
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            self.show_menu()
        elif star := self.star_at(QPointF(at)):
            stars = self.stars_in_hand() if star.id in self.chosen else [star]
            self._pop(self._commands.menu_for(stars), at)
        elif not self._offer_what_is_at(QPointF(at)):
            self.sky_menu_wanted.emit(at)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(_dragged_message(event) is not None)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        message = _dragged_message(event)
        if message is not None and message[0] in self.chart.index:
            self._pull(message[0], event.position(), may_offer=False)
        event.setAccepted(message is not None and self._is_clear(event.position()))

    def dragLeaveEvent(self, _event: QDragLeaveEvent) -> None:
        self._end_gesture()

    def dropEvent(self, event: QDropEvent) -> None:
        self._end_gesture()
        if (message := _dragged_message(event)) and self._is_clear(event.position()):
            self.hold_still()
            self._commands.fork(message[0], self.place_at(event.position()), message[1])
            event.acceptProposedAction()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, selected = event.key(), self.chart.star(self.spotlight.selected)
        carried = self.spotlight.drag if self._press is None else None
        is_enter = key in (Key.Key_Return, Key.Key_Enter)
        shifted = event.modifiers() & Modifier.ShiftModifier
        if key == Key.Key_Escape:
            self._let_go()
        elif carried and key in DIRECTIONS and (held := self.chart.star(carried.star_id)):
            pixels = PAN_PIXELS if shifted else NUDGE_PIXELS
            self._carry(held, to := carried.to + QPointF(*DIRECTIONS[key]) * pixels / self.zoom)
            self.reveal(to)
        elif carried and is_enter:
            self._end_gesture()
            self._drop(carried)
        elif key in DIRECTIONS and shifted:
            self.pan(QPointF(*DIRECTIONS[key]) * -PAN_PIXELS)
        elif key in DIRECTIONS:
            self._step(selected, *DIRECTIONS[key])
        elif key in (Key.Key_Plus, Key.Key_Equal, Key.Key_Minus):
            self.zoom_by(1 / ZOOM_STEP if key == Key.Key_Minus else ZOOM_STEP)
        elif selected and is_enter:
            self._selection.open(selected.id, to_type=True)
        elif key in (Key.Key_Delete, Key.Key_Backspace) and (stars := self.stars_in_hand()):
            self._commands.trash(stars)
        else:
            event.ignore()

    def _click(self, star: Star | None, event: QMouseEvent) -> None:
        self._clicked = star.id if star else None
        if event.modifiers() & CHOOSING:
            if star is not None:
                self.toggle(star.id)
            return
        self.choose([])
        if star is not None:
            self._selection.open(star.id)
        else:
            self._offer_what_is_at(event.position())

    def _offer_what_is_at(self, at: QPointF) -> bool:
        if split := self.split_at(at):
            self._pop(self._commands.split_menu(split), at.toPoint())
        elif relation := self.relation_at(at):
            self._pop(self._commands.relation_menu(relation), at.toPoint())
        else:
            return False
        return True

    def _is_clear(self, at: QPointF, but: list[str] | None = None) -> bool:
        pixels = min(
            max(CLEAR_SKY_PIXELS, CLEAR_SKY_UNITS * self.zoom), 3 * CLEAR_SKY_UNITS * self.zoom
        )
        near = self.star_at(at, pixels)
        return near is None or near.id in (but or ())

    def _pull(self, star_id: str, at: QPointF, *, may_offer: bool) -> None:
        drag, target = Drag(star_id, self.place_at(at), "nothing"), self.star_at(at)
        if target is not None and target.id != star_id and may_offer:
            drag.does, drag.target = "offer", target.id
            drag.caption = tr("Release to link, send or merge")
        elif target is None and self._is_clear(at) and self.rect().contains(at.toPoint()):
            drag.does, drag.caption = "fork", tr("Release to fork")
        self.spotlight.drag = drag
        self.viewport().update()

    def _carry(self, star: Star, to: QPointF) -> None:
        moving = self.chosen if star.id in self.chosen else [star.id]
        drag = self.spotlight.drag = Drag(star.id, to, "move", moving=moving)
        if not self._is_clear(self.point_at(to), moving):
            drag.does, drag.caption = "nothing", tr("Too close to another star")
        elif self._press is None:
            drag.caption = tr("Arrows move, Enter drops, Escape cancels")
        else:
            drag.caption = tr("Release to move")
        self.viewport().update()

    def _drop(self, drag: Drag) -> None:
        star, target = self.chart.star(drag.star_id), self.chart.star(drag.target)
        if drag.does == "fork":
            self._commands.fork(drag.star_id, drag.to)
        elif star and target:
            self._pop(self._commands.drop_menu(star, target), self.point_at(drag.to).toPoint())
        elif star and drag.does == "move":
            dx, dy = drag.to.x() - star.x, drag.to.y() - star.y
            stars = filter(None, map(self.chart.star, drag.moving))
            self.spotlight.landing = drag if dx or dy else None
            self._commands.move({each.id: (each.x + dx, each.y + dy) for each in stars})

    def _let_go(self) -> None:
        """Of one thing at a time: a gesture, the chosen stars, a search, the open session."""
        if self._press or self.spotlight.drag:
            self._end_gesture()
        elif self.chosen:
            self.choose([])
        elif self._selection.lit:
            self._selection.light(frozenset())
        else:
            self._selection.open(None)

    def _step(self, start: Star | None, dx: int, dy: int) -> None:
        middle = QPointF(self.viewport().rect().center())
        star = self.chart.next_towards(start, dx, dy) if start else self.star_at(middle, 10**9)
        if star is not None:
            self._selection.open(star.id)

    def _pop(self, menu: QMenu, at: QPoint) -> None:
        self._hover_timer.stop()
        menu.popup(self.mapToGlobal(at))

    def _hover(self, star: Star | None) -> None:
        star_id = star.id if star else None
        if star_id != self.spotlight.hovered:
            self.spotlight.hovered, self.spotlight.explained = star_id, None
            self.viewport().setCursor(Cursor.PointingHandCursor if star else Cursor.ArrowCursor)
            self.viewport().update()
            self._hover_timer.start()

    def _unhover(self) -> None:
        self._hover(None)

    def _explain_hovered(self) -> None:
        if self.spotlight.hovered and self._press is None:
            self.spotlight.explained = self.spotlight.hovered
            self.viewport().update()

    def _end_gesture(self) -> None:
        spotlight, self._has_dragged = self.spotlight, False
        self._press = spotlight.drag = spotlight.band = spotlight.explained = None
        spotlight.landing = None
        self.viewport().unsetCursor()
        self.viewport().update()


def _dragged_message(event: QDropEvent) -> tuple[str, str] | None:
    """The ids of its session and of itself."""
    ids = bytes(event.mimeData().data(MESSAGE_TYPE).data()).decode(errors="replace").split()
    return (ids[0], ids[1]) if len(ids) == 2 else None
