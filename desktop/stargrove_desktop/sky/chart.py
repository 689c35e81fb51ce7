"""The stars on show, as arrays, so that a frame costs no Python for the stars out of view."""

import time
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from stargrove import Relation, Split, Star
from stargrove_desktop.theme import Theme

# A star dims by a step once it has been quiet for each of these numbers of days.
DIMMING_DAYS = (1, 7, 60)


class Chart:
    def __init__(self, theme: Theme) -> None:
        self._theme = theme
        self.relations: list[Relation] = []
        self.splits: list[Split] = []
        self.replace([])

    def replace(self, stars: Iterable[Star]) -> None:
        self.stars = list(stars)
        self.index = {star.id: number for number, star in enumerate(self.stars)}
        count = len(self.stars)
        self.places: NDArray[np.float64] = np.zeros((count, 2))
        self.radii: NDArray[np.float64] = np.zeros(count)
        self.parents: NDArray[np.int64] = np.zeros(count, np.int64)
        self.hues: NDArray[np.int64] = np.zeros(count, np.int64)
        self.dimness: NDArray[np.int64] = np.zeros(count, np.int64)
        self._fill(list(range(count)))

    def update(self, stars: list[Star], reshaped_trees: frozenset[str]) -> None:
        """`stars` are all those of the reshaped trees, and any others that changed."""
        if reshaped_trees or any(star.id not in self.index for star in stars):
            kept = {star.id: star for star in self.stars if star.tree_id not in reshaped_trees}
            self.replace((kept | {star.id: star for star in stars}).values())
            return
        for star in stars:
            self.stars[self.index[star.id]] = star
        self._fill([self.index[star.id] for star in stars])

    def star(self, star_id: str | None) -> Star | None:
        return self.stars[self.index[star_id]] if star_id in self.index else None

    def nearest(self, x: float, y: float, within: float) -> Star | None:
        if not self.stars:
            return None
        distances = np.hypot(*(self.places - (x, y)).T)
        number = int(distances.argmin())
        return self.stars[number] if distances[number] <= within else None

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

    def _fill(self, numbers: list[int]) -> None:
        if not numbers:
            return
        stars, now = [self.stars[number] for number in numbers], time.time()
        self.places[numbers] = [(star.x, star.y) for star in stars]
        turns = np.array([star.turns for star in stars])
        self.radii[numbers] = np.minimum(4 + 1.5 * np.log2(1 + turns), 13)
        self.parents[numbers] = [self.index.get(star.parent_id or "", -1) for star in stars]
        self.hues[numbers] = [self._theme.hue_index(star.tree_id) for star in stars]
        quiet_days = [(now - star.active_at.timestamp()) / 86400 for star in stars]
        self.dimness[numbers] = np.searchsorted(DIMMING_DAYS, quiet_days)
