"""The stars on show, as arrays, so that a frame costs no Python for the stars out of view."""

import time
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stargrove import Relation, Split, Star
from stargrove_desktop.language import session_title
from stargrove_desktop.theme import Theme

if TYPE_CHECKING:
    from stargrove import Node

Floats = NDArray[np.float64]
Numbers = NDArray[np.intp]

# A star dims by a step once it has been quiet for each of these numbers of days.
DIMMING_DAYS = (1, 7, 60)
COLUMNS = {
    "x": float,
    "y": float,
    "turns": int,
    "active_at": float,
    "parent": np.intp,
    "tree": np.intp,
    "subject": np.intp,
    "hue": np.intp,
    "pinned": bool,
    "answering": bool,
    "insights": bool,
}


class Region(NamedTuple):
    subject: str
    stars: int
    middle: Floats
    top: float


def name_of(star: Star) -> str:
    return session_title(star.title, is_fork=star.id != star.tree_id)


class Chart:
    """A star's number is its place in `stars` and in each array, until the next `update`."""

    def __init__(self, theme: Theme, stars: Iterable[Star] = ()) -> None:
        self._theme = theme
        self.stars: list[Star] = []
        self.index: dict[str, int] = {}
        self.nodes: Mapping[str, Node] = {}  # by their stars' ids, whether on show or not
        self.rows = np.zeros(0, list(COLUMNS.items()))
        self._trees: dict[str, int] = {}
        self._subjects: dict[str, int] = {}
        self.update(list(stars))
        self.connect([], [])

    def update(self, stars: list[Star], reshaped_trees: Collection[str] = ()) -> None:
        """`stars` are all those of the reshaped trees, and any others that changed.

        Call `connect` after it.
        """
        staying = {star.id for star in stars}
        trees = [self._trees[tree_id] for tree_id in reshaped_trees if tree_id in self._trees]
        members = np.flatnonzero(np.isin(self.rows["tree"], np.array(trees, np.int64))).tolist()
        self._remove([number for number in members if self.stars[number].id not in staying])
        for star in stars:
            number = self.index.setdefault(star.id, len(self.stars))
            self.stars[number : number + 1] = [star]
        if more := len(self.stars) - len(self.rows):
            self.rows = np.concatenate([self.rows, np.zeros(more, self.rows.dtype)])
        for star in stars:
            self.rows[self.index[star.id]] = self._row(star)
        rows = self.rows
        self.places: Floats = np.column_stack([rows["x"], rows["y"]])
        self.radii: Floats = np.minimum(4 + 1.5 * np.log2(1 + rows["turns"]), 13)
        self.parents: Numbers = rows["parent"].copy()
        self.hues: Numbers = rows["hue"].copy()
        self.forks: Numbers = np.flatnonzero(self.parents >= 0)
        self.dimness = np.searchsorted(DIMMING_DAYS, (time.time() - rows["active_at"]) / 86400)
        self.tree_sizes: Numbers = np.bincount(rows["tree"])[rows["tree"]]
        vars(self).pop("regions", None)

    def connect(self, relations: list[Relation], splits: list[Split]) -> None:
        index = self.index
        self.relations = [r for r in relations if r.from_id in index and r.to_id in index]
        ends = [(index[r.from_id], index[r.to_id]) for r in self.relations]
        self.relation_ends: Numbers = np.array(ends, np.intp).reshape(-1, 2)
        self.splits = [split for split in splits if split.session_id in index]
        self.ghosts: Floats = np.array([(s.x, s.y) for s in self.splits]).reshape(-1, 2)
        everything = np.vstack([self.places, self.ghosts]) if self.stars else np.zeros((1, 2))
        self.corners: Floats = np.array([(axis.min(), axis.max()) for axis in everything.T]).T

    @cached_property
    def regions(self) -> list[Region]:
        """Where each subject lies, the largest first."""
        names, subjects, regions = list(self._subjects), self.rows["subject"], []
        sizes, order = np.bincount(subjects), np.argsort(subjects, kind="stable")
        for name, members in zip(names, np.split(order, sizes.cumsum()), strict=False):
            if len(places := self.places[members]):
                regions.append(Region(name, len(places), places.mean(axis=0), places[:, 1].min()))
        return sorted(regions, key=lambda region: -region.stars)

    def star(self, star_id: str | None) -> Star | None:
        return self.stars[self.index[star_id]] if star_id in self.index else None

    def numbers(self, star_ids: Iterable[str | None]) -> Numbers:
        return np.array([self.index[each] for each in star_ids if each in self.index], np.intp)

    def ids(self, wanted: NDArray[np.bool_]) -> list[str]:
        return [self.stars[number].id for number in np.flatnonzero(wanted).tolist()]

    def nearest(self, x: float, y: float, within: float) -> Star | None:
        if not self.stars:
            return None
        squares = (self.places[:, 0] - x) ** 2 + (self.places[:, 1] - y) ** 2
        number = int(squares.argmin())
        return self.stars[number] if squares[number] <= within**2 else None

    def next_towards(self, start: Star, dx: int, dy: int) -> Star | None:
        """The nearest star in a direction, where straying sideways counts double."""
        offsets = self.places - (start.x, start.y)
        ahead, aside = offsets @ (dx, dy), np.abs(offsets @ (dy, dx))
        costs = np.where(ahead > 0, ahead + 2 * aside, np.inf)
        return self.stars[int(costs.argmin())] if np.isfinite(costs.min()) else None

    def lineage(self, star_id: str | None) -> list[int]:
        """A star and its ancestors."""
        line = [self.index[star_id]] if star_id in self.index else []
        while line and self.parents[line[-1]] >= 0:
            line.append(int(self.parents[line[-1]]))
        return line

    def _row(self, star: Star) -> tuple[float, ...]:
        return (
            star.x,
            star.y,
            star.turns,
            star.active_at.timestamp(),
            self.index.get(star.parent_id or "", -1),
            self._trees.setdefault(star.tree_id, len(self._trees)),
            self._subjects.setdefault(star.subject, len(self._subjects)),
            self._theme.hue_index(star.tree_id),
            star.pinned,
            star.answering,
            star.insights > 0,
        )

    def _remove(self, numbers: list[int]) -> None:
        """The last stars fill the holes, so that the others keep their numbers."""
        if not numbers:
            return
        count, gone = len(self.stars) - len(numbers), set(numbers)
        holes = [number for number in numbers if number < count]
        fillers = [number for number in range(count, len(self.stars)) if number not in gone]
        for number in numbers:
            del self.index[self.stars[number].id]
        for hole, filler in zip(holes, fillers, strict=True):
            self.stars[hole] = self.stars[filler]
            self.index[self.stars[hole].id] = hole
        renumbered = np.append(np.arange(len(self.stars)), -1)
        renumbered[numbers], renumbered[fillers] = -1, holes
        self.rows[holes] = self.rows[fillers]
        self.rows = self.rows[:count]
        self.rows["parent"] = renumbered[self.rows["parent"]]
        del self.stars[count:]
