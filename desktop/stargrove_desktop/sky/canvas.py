"""The chart on screen, with what is selected, chosen and found."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QImage,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QWidget

from stargrove import Grove, Relation, Split, Star
from stargrove_desktop.agents.wording import described
from stargrove_desktop.language import tr
from stargrove_desktop.sky.atlas import Atlas
from stargrove_desktop.sky.camera import Camera
from stargrove_desktop.sky.chart import Chart, name_of
from stargrove_desktop.sky.field import StarField
from stargrove_desktop.sky.frame import Frame, Level, Spotlight
from stargrove_desktop.sky.labels import Label
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace

GRAB_PIXELS = 18
LINE_PIXELS = 7
PICTURE_DENSITY = 3


class Canvas(Camera):
    attention_changed = Signal()

    def __init__(self, workspace: Workspace, atlas: Atlas, theme: Theme) -> None:
        super().__init__(partial(_may_animate, workspace.grove))
        self._atlas, self._selection = atlas, workspace.selection
        self._field = StarField(theme, atlas.digest)
        self.spotlight = Spotlight()
        self.chosen: list[str] = []
        self.labels: list[Label] = []  # as last drawn
        self._awaited: str | None = None  # selected before its star had been read
        self._fits_all = True
        self.setAccessibleName(tr("Star map"))
        atlas.changed.connect(self._follow)
        atlas.nodes_changed.connect(self._follow_nodes)
        atlas.subject_shown.connect(self._start_afresh)
        self._selection.session_changed.connect(self._show_selection)
        self._selection.lit_changed.connect(self._renumber)
        self.fit_all()
        self._show_selection()

    @property
    def chart(self) -> Chart:
        return self._atlas.chart

    def fit_all(self, *, glide: bool = False) -> None:
        self.fit(self.chart.corners, glide=glide)
        self._fits_all = True
        self._renumber()

    def fit_stars(self, star_ids: Iterable[str]) -> None:
        if len(numbers := self.chart.numbers(star_ids)):
            self.fit(self.chart.places[numbers], glide=True)
            self._fits_all = False

    def choose(self, star_ids: Iterable[str]) -> None:
        self.chosen = list(dict.fromkeys(star_ids))
        self._renumber()

    def toggle(self, star_id: str) -> None:
        others = [each for each in self.chosen if each != star_id]
        self.choose(others if len(others) < len(self.chosen) else [*others, star_id])

    def stars_in_hand(self) -> list[Star]:
        """What a command applies to: the chosen stars, or else the open one."""
        ids = self.chosen or [self._selection.session_id or ""]
        return list(filter(None, map(self.chart.star, ids)))

    def point_of(self, star: Star | Split) -> QPoint:
        return self.point_at(QPointF(star.x, star.y)).toPoint()

    def star_at(self, point: QPointF, pixels: float = GRAB_PIXELS) -> Star | None:
        place = self.place_at(point)
        return self.chart.nearest(place.x(), place.y(), pixels / self.zoom)

    def split_at(self, point: QPointF) -> Split | None:
        for split in self.chart.splits:
            if (self.point_of(split) - point.toPoint()).manhattanLength() <= GRAB_PIXELS:
                return split if self.current_frame().level > Level.SUBJECTS else None
        return None

    def relation_at(self, point: QPointF) -> Relation | None:
        frame = self.current_frame()
        arcs = frame.arcs[..., 0] + 1j * frame.arcs[..., 1] - complex(point.x(), point.y())
        starts, spans = arcs[:, :-1], np.diff(arcs)
        distances = np.abs(starts + spans * (-starts / spans).real.clip(0, 1)).min(axis=1)
        if distances.min(initial=np.inf) > LINE_PIXELS:
            return None
        return self.chart.relations[int(frame.relations[distances.argmin()])]

    def current_frame(self, spotlight: Spotlight | None = None) -> Frame:
        size = self.viewport().size()
        return Frame(self.chart, spotlight or self.spotlight, self.origin, self.zoom, size)

    def picture(self) -> QImage:
        """What is in view, finer than the screen, and with nothing selected."""
        image = QImage(self.viewport().size() * PICTURE_DENSITY, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(PICTURE_DENSITY)
        with QPainter(image) as painter:
            self._field.paint(painter, self.current_frame(Spotlight()), PICTURE_DENSITY)
        return image

    def paintEvent(self, event: QPaintEvent) -> None:
        direct = Qt.FindChildOption.FindDirectChildrenOnly
        pane = self.parentWidget() or self
        self.spotlight.covered = [
            widget.geometry().translated(-self.pos())
            for widget in pane.findChildren(QWidget, options=direct)
            if widget is not self and widget.isVisible() and not widget.isWindow()
        ]
        before = self.labels
        with QPainter(self.viewport()) as painter:
            self.labels = self._field.paint(painter, self.current_frame(), self.devicePixelRatioF())
        # A widget that came or went has moved labels outside the part that it uncovered.
        if self.labels != before and event.rect() != self.viewport().rect():
            self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._reveal_selected()

    def _start_afresh(self) -> None:
        self.spotlight.landing = None
        self.fit_all()

    def _follow(self) -> None:
        self.spotlight.landing = None
        if self.is_fitted and self._fits_all:
            self.fit_all()
        else:
            self._renumber()
        if self._awaited in self.chart.index:
            self._show_selection()

    def _renumber(self) -> None:
        chart, spotlight = self.chart, self.spotlight
        self.chosen = [each for each in self.chosen if each in chart.index]
        spotlight.chosen = chart.numbers(self.chosen)
        spotlight.lit = chart.numbers(sorted(self._selection.lit))
        if spotlight.drag and spotlight.drag.star_id not in chart.index:
            spotlight.drag = None
        self.viewport().update()
        self.attention_changed.emit()

    def _show_selection(self) -> None:
        selected = self.spotlight.selected = self._selection.session_id
        star = self.chart.star(selected)
        self._awaited = None if star else selected
        said = self._describe(star)
        if said and self.hasFocus() and QAccessible.isActive():
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, said))
        self._reveal_selected()
        self.viewport().update()

    def _follow_nodes(self) -> None:
        self._describe(self.chart.star(self.spotlight.selected))
        self.viewport().update()

    def _describe(self, star: Star | None) -> str:
        said = ""
        if star is not None:
            node = self.chart.nodes.get(star.id)
            lines = name_of(star), described(node) if node else "", self._atlas.digest(star.id)
            said = "\n".join(filter(None, lines))
        self.setAccessibleDescription(said)
        return said

    def _reveal_selected(self) -> None:
        shows_all = self.is_fitted and self._fits_all
        if not shows_all and (star := self.chart.star(self.spotlight.selected)):
            self.reveal(QPointF(star.x, star.y))


def _may_animate(grove: Grove) -> bool:
    return not grove.preferences.get().reduced_motion
