"""A view of an endless sky that pans and zooms."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEasingCurve, QEvent, QPointF, QRectF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QInputDevice, QNativeGestureEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea

from stargrove_desktop.sky.chart import Floats

FARTHEST, NEAREST = 0.0004, 3.0
CLOSEST_FIT = 1.25
FIT_MARGINS = (95, 70)
REVEAL_MARGIN = 90
ZOOM_STEP = 1.25
GLIDE_MS = 260


class Camera(QAbstractScrollArea):
    """A place is in the sky's units, and a point in the view's pixels."""

    moved = Signal()

    def __init__(self, may_animate: Callable[[], bool]) -> None:
        super().__init__()
        self._may_animate = may_animate
        self._centre, self._zoom = QPointF(), 1.0
        # Until the user takes over, the view keeps these places in sight as it is resized.
        self._fitted: Floats | None = None
        self._route = (self._centre, self._zoom), (self._centre, self._zoom)
        self._glide = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=GLIDE_MS)
        self._glide.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self._glide.valueChanged.connect(self._glide_on)
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    @property
    def zoom(self) -> float:
        return self._zoom

    @property
    def is_fitted(self) -> bool:
        return self._fitted is not None

    @property
    def origin(self) -> QPointF:
        """The point of the sky's centre. It is a whole pixel, so that panning does not shimmer."""
        return QPointF((self._middle() - self._centre * self._zoom).toPoint())

    def place_at(self, point: QPointF) -> QPointF:
        return (point - self.origin) / self._zoom

    def point_at(self, place: QPointF) -> QPointF:
        return place * self._zoom + self.origin

    def fit(self, places: Floats, *, glide: bool = False) -> None:
        self.hold_still()
        self._fitted = places
        low, high = places.min(axis=0), places.max(axis=0)
        room = np.maximum(np.array([self.width(), self.height()]) - np.multiply(2, FIT_MARGINS), 50)
        zoom = float(min(CLOSEST_FIT, *(room / np.maximum(high - low, 1))))
        if glide and self.isVisible() and self._may_animate():
            self._route = (self._centre, self._zoom), (QPointF(*(low + high) / 2), zoom)
            self._glide.start()
        else:
            self._look_at(QPointF(*(low + high) / 2), zoom)

    def hold_still(self) -> None:
        self._fitted = None
        self._glide.stop()

    def centre_on(self, place: QPointF) -> None:
        self.hold_still()
        self._look_at(place, self._zoom)

    def pan(self, pixels: QPointF) -> None:
        self.centre_on(self._centre - pixels / self._zoom)

    def zoom_by(self, factor: float, around: QPointF | None = None) -> None:
        """`around` is the point of the view that stays put."""
        self.hold_still()
        zoom = min(max(self._zoom * factor, FARTHEST), NEAREST)
        offset = QPointF() if around is None else around - self._middle()
        self._look_at(self._centre + offset / self._zoom - offset / zoom, zoom)

    def reveal(self, place: QPointF) -> None:
        """Pan as little as brings `place` well into view."""
        margin = min(REVEAL_MARGIN, self.width() // 2, self.height() // 2)
        at = self.point_at(place)
        x = min(max(at.x(), margin), self.width() - margin)
        y = min(max(at.y(), margin), self.height() - margin)
        if (x, y) != (at.x(), at.y()):
            self.pan(QPointF(x, y) - at)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        if self._fitted is not None:
            self.fit(self._fitted)
        else:
            self._look_at(self._centre, self._zoom)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A wheel zooms. Two fingers on a trackpad pan, as in other canvases."""
        on_trackpad = event.deviceType() == QInputDevice.DeviceType.TouchPad
        zooming = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if on_trackpad and not zooming and not event.pixelDelta().isNull():
            self.pan(QPointF(event.pixelDelta()))
        else:
            self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())

    def viewportEvent(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self.zoom_by(1 + event.value(), event.position())
            return True
        return super().viewportEvent(event)

    def _middle(self) -> QPointF:
        return QRectF(self.viewport().rect()).center()

    def _glide_on(self, share: float) -> None:
        (start, zoom), (end, last_zoom) = self._route
        now = zoom * (last_zoom / zoom) ** share
        # The centre keeps pace with the width of the view, so that the goal never swings away.
        if abs(zoom / last_zoom - 1) > 0.01:
            share = (1 / now - 1 / zoom) / (1 / last_zoom - 1 / zoom)
        self._look_at(start + (end - start) * share, now)

    def _look_at(self, centre: QPointF, zoom: float) -> None:
        self._centre, self._zoom = centre, max(zoom, FARTHEST)
        self.viewport().update()
        self.moved.emit()
