"""Choosing which labels show, and where: clear of each other, of stars and of lines."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QRect
from PySide6.QtGui import QPixmap

from stargrove_desktop.sky.chart import Floats, Numbers, name_of
from stargrove_desktop.sky.frame import Frame, Level, points_along
from stargrove_desktop.sky.lettering import Lettering
from stargrove_desktop.sky.marks import GHOST_RADIUS

CELL = 4
MOST_TRIED = {Level.SUBJECTS: 0, Level.TREES: 70, Level.STARS: 160, Level.CARDS: 160}
MOST_HITS, MOST_SUBJECTS = 30, 40
FEW_STARS = 24  # so few that each has its title at any zoom
DRAG_DISCS = ((0, 0), (-48, 36), (0, 36), (48, 36))  # the pointer, and the caption under it
MOST_AVOIDED = 2000
CARD_WIDTH, CARD_LINES = 220, 5
NODE_REACH = 15  # its ring and its badge
WIDTHS, WIDE_ZOOM = (260, 170), 0.9


@dataclass(frozen=True, slots=True)
class Label:
    text: str
    area: QRect
    picture: QPixmap = field(compare=False)


class _Room:
    """Which cells of the view are taken. They move with the sky, so panning shuffles no label."""

    def __init__(self, frame: Frame) -> None:
        self._size = width, height = frame.size
        self._shift = (-frame.origin % CELL).astype(int).tolist()
        self._taken = np.zeros((height // CELL + 3, width // CELL + 3), bool)

    def take_lines(self, starts: Floats, ends: Floats) -> None:
        xs, ys, _ = points_along(starts, ends, self._size, CELL / 2)
        columns, rows = (xs + self._shift[0]) / CELL, (ys + self._shift[1]) / CELL
        self._taken[rows.astype(np.intp), columns.astype(np.intp)] = True

    def take_discs(self, points: Floats, radii: Numbers) -> None:
        reach = radii[:, None]
        boxes = np.hstack([points - reach + self._shift, points + reach + CELL + self._shift])
        for left, top, right, bottom in (boxes // CELL).clip(0).astype(int).tolist():
            self._taken[top:bottom, left:right] = True

    def take(self, left: int, top: int, width: int, height: int) -> None:
        self._taken[self._cells(left, top, width, height)] = True

    def is_free(self, left: int, top: int, width: int, height: int) -> bool:
        return (
            0 <= left <= self._size[0] - width
            and 0 <= top <= self._size[1] - height
            and not np.count_nonzero(self._taken[self._cells(left, top, width, height)])
        )

    def _cells(self, left: int, top: int, width: int, height: int) -> tuple[slice, slice]:
        x, y = left + self._shift[0], top + self._shift[1]
        return (
            slice(max((y - 1) // CELL, 0), max((y + height + 1) // CELL + 1, 0)),
            slice(max((x - 3) // CELL, 0), max((x + width + 3) // CELL + 1, 0)),
        )


class Labels:
    """Those of one frame, the most important first."""

    def __init__(self, frame: Frame, lettering: Lettering, digest: Callable[[str], str]) -> None:
        self._frame, self._lettering, self._digest = frame, lettering, digest
        self.placed: list[Label] = []
        # A plate hides what is behind it, so it keeps clear only of labels and foremost stars.
        self._room, self._plate_room = _Room(frame), _Room(frame)
        for area in frame.spotlight.covered:
            self._take(area)
        self._is_crowded = len(frame.visible) > MOST_AVOIDED
        if not self._is_crowded:
            self._trees = frame.chart.rows["tree"][frame.visible]
            self._take_the_sky()
        self._label_stars()

    def _take_the_sky(self) -> None:
        frame, room, chart = self._frame, self._room, self._frame.chart
        parents = frame.points[chart.numbers(split.session_id for split in chart.splits)]
        arcs = np.vstack([frame.arcs, frame.handovers])
        room.take_lines(
            np.vstack([frame.fork_starts, arcs[:, :-1].reshape(-1, 2), parents]),
            np.vstack([frame.fork_ends, arcs[:, 1:].reshape(-1, 2), frame.ghosts]),
        )
        room.take_discs(frame.points[frame.visible], self._reaches(frame.visible))
        signs = np.vstack([frame.ghosts, arcs[:, arcs.shape[1] // 2]])
        if (drag := frame.spotlight.drag) is not None:
            hand = np.array([drag.to.x(), drag.to.y()]) * frame.zoom + frame.origin
            room.take_discs(hand + DRAG_DISCS, np.full(len(DRAG_DISCS), 24))
        room.take_discs(signs, np.full(len(signs), GHOST_RADIUS))

    def _reaches(self, numbers: Numbers) -> Numbers:
        """Each star's radius with its marks."""
        frame, spotlight = self._frame, self._frame.spotlight
        rows = frame.chart.rows
        marked = rows["answering"][numbers] | rows["insights"][numbers]
        ringed = np.append(spotlight.lit, frame.chart.numbers([spotlight.selected]))
        reaches = np.where(marked, 11, 1 + 6 * np.isin(numbers, ringed))
        if len(frame.nodes):
            reaches[np.isin(numbers, frame.nodes)] = NODE_REACH
        return frame.radii(numbers) + reaches

    def _label_stars(self) -> None:
        frame, chart, spotlight = self._frame, self._frame.chart, self._frame.spotlight
        selected = chart.numbers([spotlight.selected])
        lit = spotlight.lit[frame.inside[spotlight.lit]][:MOST_HITS]
        foremost = dict.fromkeys([*selected[frame.inside[selected]].tolist(), *lit.tolist()])
        numbers = np.array(list(foremost), np.intp)
        self._plate_room.take_discs(frame.points[numbers], frame.radii(numbers) + 4)
        self._label(numbers, foremost=True)
        self._label_subjects()
        if self._is_crowded:
            return
        if frame.level > Level.SUBJECTS:
            for split, (x, y) in zip(chart.splits, frame.ghosts.tolist(), strict=True):
                if 0 < x < frame.size[0] and 0 < y < frame.size[1] and split.title:
                    picture = self._lettering.label(split.title, "small")
                    self._beside(x, y, GHOST_RADIUS, split.title, picture, self._room)
        others, rows = frame.visible[~np.isin(frame.visible, list(foremost))], chart.rows
        is_root = chart.parents[others] < 0
        rank = chart.radii[others] - 2 * chart.dimness[others] + 100 * rows["pinned"][others]
        rank += is_root * (20 + chart.tree_sizes[others])
        if len(others) > FEW_STARS and frame.level < Level.STARS:
            others, rank = others[is_root], rank[is_root]
        most = FEW_STARS if len(frame.visible) <= FEW_STARS else MOST_TRIED[frame.level]
        self._label(others[np.argsort(-rank, kind="stable")[:most]], foremost=False)

    def _label(self, numbers: Numbers, *, foremost: bool) -> None:
        frame, lettering, style = self._frame, self._lettering, "strong" if foremost else "title"
        widths = WIDTHS[0 if frame.zoom >= WIDE_ZOOM or foremost else 1 :]
        points, reaches = frame.points[numbers].tolist(), self._reaches(numbers).tolist()
        for number, (x, y), reach in zip(numbers.tolist(), points, reaches, strict=True):
            star = frame.chart.stars[number]
            name = name_of(star)
            if frame.level == Level.CARDS and (digest := self._digest(star.id)):
                card = lettering.card(name, digest, "", CARD_WIDTH, CARD_LINES)
                if self._beside(x, y, reach, f"{name}\n{digest}", card, self._room):
                    continue
            if not self._is_crowded and any(
                self._beside(x, y, reach, name, lettering.label(name, style, width), self._room)
                for width in widths
            ):
                continue
            if foremost:
                self._beside(x, y, reach, name, lettering.plate(name), self._plate_room)
            elif frame.level == Level.TREES and star.parent_id is None:
                self._caption_tree(number, name, lettering.label(name, style, widths[0]))

    def _caption_tree(self, root: int, text: str, picture: QPixmap) -> None:
        """Under or over the whole constellation, where its root is hemmed in."""
        frame, (width, height) = self._frame, _size(picture)
        if frame.chart.tree_sizes[root] > 1:
            stars = frame.points[frame.visible[self._trees == frame.chart.rows["tree"][root]]]
            left, ys = round(frame.points[root, 0] - width / 2), stars[:, 1].tolist()
            corners = [(left, round(max(ys)) + 13), (left, round(min(ys)) - 13 - height)]
            self._put(corners, text, picture, self._room)

    def _label_subjects(self) -> None:
        frame, regions = self._frame, self._frame.chart.regions
        if frame.level > Level.TREES or (frame.level == Level.TREES and len(regions) < 2):
            return
        for region in regions[:MOST_SUBJECTS]:
            x, y = (region.middle * frame.zoom + frame.origin).tolist()
            top = region.top * frame.zoom + frame.origin[1]
            plate = self._lettering.plate(region.subject, f"{region.stars:,}", "subject")
            width, height = _size(plate)
            left = round(x - width / 2)
            above = [(left, round(top - height - gap)) for gap in (26, 10)]
            if frame.level == Level.TREES:
                self._put(above, region.subject, plate, self._room)
            else:
                within = [(left, round(y + row * (height + 8) - height / 2)) for row in (0, 1, -1)]
                self._put([above[1], *within], region.subject, plate, self._plate_room)

    def _beside(
        self, x: float, y: float, reach: int, text: str, picture: QPixmap, room: _Room
    ) -> bool:
        (width, height), x, y = _size(picture), round(x), round(y)
        gap = reach + CELL + 2
        below, above, level = y + gap, y - gap - height, y - height // 2
        middle, right, left = x - width // 2, x + gap + 2, x - gap - 2 - width
        corners = [(middle, below), (middle, above), (right, level), (left, level)]
        corners += [(side, row) for row in (below, above) for side in (x + 2, x - 2 - width)]
        return self._put(corners, text, picture, room)

    def _put(
        self, corners: list[tuple[int, int]], text: str, picture: QPixmap, room: _Room
    ) -> bool:
        size = _size(picture)
        for corner in corners:
            if room.is_free(*corner, *size):
                self.placed.append(Label(text, QRect(*corner, *size), picture))
                self._take(self.placed[-1].area)
                return True
        return False

    def _take(self, area: QRect) -> None:
        box = area.x(), area.y(), area.width(), area.height()
        self._room.take(*box)
        self._plate_room.take(*box)


def _size(picture: QPixmap) -> tuple[int, int]:
    density = picture.devicePixelRatio()
    return round(picture.width() / density), round(picture.height() / density)
