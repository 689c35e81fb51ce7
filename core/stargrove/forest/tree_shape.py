"""The shape of one tree: rings around its root, in which no lines cross and no stars touch.

Each star has a wedge of the sky, which its forks share out. A line leaves its ring outwards and
stays in its wedge, so it can meet no other.
"""

import itertools
import math
import random
from collections import defaultdict
from collections.abc import Mapping

from stargrove.forest.placement import BRANCH_LENGTH, STAR_CLEARANCE, Point

ANGLE_PER_LEAF = 1.15
SWAY = 70.0  # how far a star may stray from the middle of its wedge, so that a chain bends
RING_GROWTH = 1.08

Wedge = tuple[float, float, float]  # from, the star's own angle, to


def shape(root: str, parents: Mapping[str, str]) -> dict[str, Point]:
    """With the root at the origin. The same tree always gets the same shape."""
    children, chance = defaultdict(list), random.Random(root)
    for child, parent in parents.items():
        children[parent].append(child)
    rings = [[root]]
    while below := [child for star in rings[-1] for child in children[star]]:
        rings.append(below)
    leaves: dict[str, int] = {}
    for star in itertools.chain(*reversed(rings)):
        leaves[star] = sum(leaves[child] for child in children[star]) or 1
    sways = {star: chance.uniform(-1, 1) for star in parents}

    def share_out(wedges: dict[str, Wedge], inner: float, outer: float) -> dict[str, Wedge]:
        # Any wider, and a line would cut back through its own ring.
        reach, shares = math.acos(inner / outer) if inner else math.pi, {}
        for star, (start, angle, end) in wedges.items():
            start, end = max(start, angle - reach), min(end, angle + reach)
            per_leaf = (end - start) / leaves[star]
            for child in children[star]:
                width = per_leaf * leaves[child]
                middle = start + width / 2 + sways[child] * min(width / 6, SWAY / outer)
                shares[child] = start, middle, start + width
                start += width
        return shares

    heading, half = chance.uniform(0, math.tau), min(math.pi, leaves[root] * ANGLE_PER_LEAF / 2)
    wedges, radius = {root: (heading - half, heading, heading + half)}, 0.0
    places = {root: (0.0, 0.0)}
    for _ in rings[1:]:
        outer = radius + BRANCH_LENGTH
        while _is_crowded(shares := share_out(wedges, radius, outer), outer):
            outer *= RING_GROWTH
        wedges, radius = shares, outer
        for star, (_start, angle, _end) in wedges.items():
            places[star] = radius * math.cos(angle), radius * math.sin(angle)
    return places


def _is_crowded(wedges: dict[str, Wedge], radius: float) -> bool:
    angles = [angle for _, angle, _ in wedges.values()]
    gap = min(b - a for a, b in itertools.pairwise([*angles, angles[0] + math.tau]))
    return 2 * radius * math.sin(min(gap, math.pi) / 2) < STAR_CLEARANCE
