"""Where a new star goes. It lands in free sky and never moves another."""

import itertools
import math
from collections.abc import Iterator

from stargrove.store.database import Transaction

Point = tuple[float, float]

BRANCH_LENGTH = 150.0
STAR_CLEARANCE = 105.0
TREE_CLEARANCE = 240.0
PLOT_SPACING = 230.0
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def place_root(transaction: Transaction) -> Point:
    """The next free plot of a sunflower spiral, so that older trees lie nearer the centre."""
    while True:
        plot = transaction.value(
            "UPDATE spaces SET next_plot = next_plot + 1 WHERE id = ? RETURNING next_plot - 1",
            (transaction.space,),
        )
        radius = PLOT_SPACING * math.sqrt(plot + 1) if plot else 0
        point = radius * math.cos(plot * GOLDEN_ANGLE), radius * math.sin(plot * GOLDEN_ANGLE)
        if _is_free(transaction, point, TREE_CLEARANCE):
            return point


def place_child(transaction: Transaction, parent_id: str) -> Point:
    """The free place nearest to the parent, growing away from the grandparent."""
    x, y, from_x, from_y, siblings = transaction.all(
        """SELECT s.x, s.y, coalesce(p.x, s.x - 1), coalesce(p.y, s.y),
                  (SELECT count(*) FROM sessions WHERE parent_id = s.id)
           FROM sessions s LEFT JOIN sessions p ON p.id = s.parent_id WHERE s.id = ?""",
        (parent_id,),
    )[0]
    heading = math.atan2(y - from_y, x - from_x)
    # Rings that earlier siblings must have filled are not searched again.
    first_ring = math.isqrt(siblings) // 2
    return next(
        point
        for point in _rings((x, y), heading, first_ring)
        if _is_free(transaction, point, STAR_CLEARANCE)
    )


def _rings(centre: Point, heading: float, first_ring: int) -> Iterator[Point]:
    for ring in itertools.count(first_ring):
        radius = BRANCH_LENGTH + ring * (STAR_CLEARANCE + 5)
        places = int(math.tau * radius / (STAR_CLEARANCE + 10))
        for place in range(places):
            # Half a step to either side first, so that two forks read as a fork.
            angle = heading + (place // 2 + 0.5) * (-1) ** (place + 1) * math.tau / places
            yield centre[0] + radius * math.cos(angle), centre[1] + radius * math.sin(angle)


def _is_free(transaction: Transaction, point: Point, clearance: float) -> bool:
    # Archived and trashed stars keep their places, since they may come back.
    return not transaction.value(
        """SELECT 1 FROM sessions INDEXED BY sessions_by_place
           CROSS JOIN subjects ON subjects.key = subject_key
           WHERE x BETWEEN :x - :r AND :x + :r AND y BETWEEN :y - :r AND :y + :r
             AND (x - :x) * (x - :x) + (y - :y) * (y - :y) < :r * :r
             AND status != 'withdrawn' AND space = :space
           UNION ALL SELECT 1 FROM splits WHERE state = 'proposed' AND x BETWEEN :x - :r AND :x + :r
             AND (x - :x) * (x - :x) + (y - :y) * (y - :y) < :r * :r
           LIMIT 1""",
        {"x": point[0], "y": point[1], "r": clearance, "space": transaction.space},
    )
