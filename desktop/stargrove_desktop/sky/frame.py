"""What one picture of the sky is drawn from."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, QSize

from stargrove_desktop.sky.chart import Chart, Floats, Numbers
from stargrove_desktop.sky.marks import arcs

MARGIN = 100  # pixels beyond the view in which a star's glow or label can still show
SHORTEST_LINE = 4
MOST_RELATIONS = 60
MOST_NODES = 100  # with a ring; the newest
# The zoom at which each level after the first begins.
LEVEL_ZOOMS = (0.035, 0.5, 1.5)


class Level(IntEnum):
    SUBJECTS, TREES, STARS, CARDS = range(4)


@dataclass
class Drag:
    """Something pulled from a star to the place `to`. `target` is another star that is there."""

    star_id: str
    to: QPointF
    does: Literal["fork", "move", "offer", "nothing"]
    target: str | None = None
    moving: list[str] = field(default_factory=list)
    caption: str = ""


@dataclass
class Spotlight:
    """What the user's attention is on. `covered` are the parts of the view under widgets."""

    selected: str | None = None
    hovered: str | None = None
    explained: str | None = None
    chosen: Numbers = field(default_factory=lambda: np.zeros(0, np.intp))
    lit: Numbers = field(default_factory=lambda: np.zeros(0, np.intp))
    drag: Drag | None = None
    landing: Drag | None = None  # a move that is being saved
    band: QRectF | None = None
    covered: list[QRect] = field(default_factory=list)


class Frame:
    """The chart in a view's pixels."""

    def __init__(
        self, chart: Chart, spotlight: Spotlight, origin: QPointF, zoom: float, size: QSize
    ) -> None:
        self.chart, self.spotlight, self.zoom = chart, spotlight, zoom
        self.origin = np.array([origin.x(), origin.y()])
        self.size = size.width(), size.height()
        self.level = Level(int(np.searchsorted(LEVEL_ZOOMS, zoom)))
        self.points: Floats = chart.places * zoom
        xs, ys = self.points.T
        xs += origin.x()
        ys += origin.y()
        drag = spotlight.drag or spotlight.landing
        if drag is not None and drag.moving:
            held = chart.places[chart.index[drag.star_id]]
            self.points[chart.numbers(drag.moving)] += ((drag.to.x(), drag.to.y()) - held) * zoom
        width, height = self.size
        across, down = (
            (xs > -MARGIN) & (xs < width + MARGIN),
            (ys > -MARGIN) & (ys < height + MARGIN),
        )
        self.inside = across & down
        self.visible: Numbers = np.flatnonzero(self.inside)
        nodes = chart.numbers(chart.nodes if self.level > Level.SUBJECTS else ())
        self.nodes: Numbers = nodes[self.inside[nodes]][-MOST_NODES:]
        self.ghosts: Floats = chart.ghosts * zoom + self.origin
        self._find_forks()
        self._find_relations()
        self._find_handovers()

    def point(self, number: int) -> QPointF:
        return QPointF(*self.points[number].tolist())

    def point_at(self, place: QPointF) -> QPointF:
        return place * self.zoom + QPointF(*self.origin)

    def radii(self, numbers: Numbers) -> Numbers:
        """Stars shrink more slowly than the sky, so that they stay in sight from afar."""
        radii = self.chart.radii[numbers] * min(self.zoom**0.4, 1.4)
        return np.maximum(radii, 3 if self.zoom > 0.1 else 2).round().astype(np.intp)

    def spots(self, numbers: Numbers) -> list[tuple[QPointF, int]]:
        """The point and radius of each of these that is in view."""
        numbers = numbers[self.inside[numbers]]
        points = (QPointF(x, y) for x, y in self.points[numbers].tolist())
        return list(zip(points, self.radii(numbers).tolist(), strict=True))

    def _in_view(self, starts: Floats, ends: Floats) -> Numbers:
        (left, top), (right, bottom) = np.minimum(starts, ends).T, np.maximum(starts, ends).T
        shown = (right > 0) & (bottom > 0) & (left < self.size[0]) & (top < self.size[1])
        return np.flatnonzero(shown & (right - left + bottom - top > SHORTEST_LINE))

    def _find_forks(self) -> None:
        forks = self.chart.forks
        starts, ends = self.points.take(self.chart.parents[forks], 0), self.points.take(forks, 0)
        shown = self._in_view(starts, ends)
        self.forks, self.fork_starts, self.fork_ends = forks[shown], starts[shown], ends[shown]

    def _find_relations(self) -> None:
        """Those of the selected and the hovered star always, and the rest if they are few."""
        pairs, spotlight = self.chart.relation_ends, self.spotlight
        shown = self._in_view(self.points[pairs[:, 0]], self.points[pairs[:, 1]])
        marked = self.chart.numbers([spotlight.selected, spotlight.hovered])
        strong = np.isin(pairs[shown, 0], marked) | np.isin(pairs[shown, 1], marked)
        wanted = strong | (self.inside[pairs[shown]].any(axis=1) & (self.level > Level.SUBJECTS))
        if wanted.sum() > MOST_RELATIONS:
            wanted = strong
        self.relations, self.strong = shown[wanted], strong[wanted]
        ends = pairs[self.relations]
        self.arcs = arcs(self.points[ends[:, 0]], self.points[ends[:, 1]])

    def _find_handovers(self) -> None:
        """From a session to the agent that it started. Within one subject, a relation says it."""
        chart = self.chart
        pairs = [
            (chart.index[origin.id], chart.index[node.id])
            for node in (chart.nodes.values() if self.level > Level.SUBJECTS else ())
            if (origin := chart.star(node.origin_id))
            and origin.subject != node.subject
            and node.id in chart.index
        ]
        self.handovers: Floats = self.arcs[:0]
        if pairs:
            starts, ends = self.points[np.array(pairs).T]
            shown = self._in_view(starts, ends)[-MOST_RELATIONS:]
            self.handovers = arcs(starts[shown], ends[shown])


def points_along(
    starts: Floats, ends: Floats, size: tuple[int, int], step: float
) -> tuple[Floats, Floats, Numbers]:
    """The xs and ys of points on the parts of lines that are in view, and how many each has."""
    spans = ends - starts
    safe = np.where(spans == 0, 1e-9, spans)
    near, far = -starts / safe, (size - starts) / safe
    first = np.maximum(*np.minimum(near, far).T).clip(0, 1)
    last = np.minimum(*np.maximum(near, far).T).clip(0, 1)
    strides = step / np.maximum(*np.abs(safe).T)
    counts = np.where(last > first, (last - first) / strides + 1, 0).astype(np.intp)
    ordinals = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
    xs, ys = (
        (start + span * first).repeat(counts) + (span * strides).repeat(counts) * ordinals
        for start, span in zip(starts.T, spans.T, strict=True)
    )
    return xs.clip(0, size[0] - 1), ys.clip(0, size[1] - 1), counts
