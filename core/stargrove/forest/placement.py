"""Where a new star goes. It lands in free sky and never moves another."""

import itertools
import math
import zlib
from collections.abc import Iterator

from stargrove.store.database import Transaction

Point = tuple[float, float]

BRANCH_LENGTH = 150.0
STAR_CLEARANCE = 105.0
TREE_CLEARANCE = 240.0
PLOT_SPACING = 230.0
NEAR_PLOTS = 12
HUES = 8
HUE_CLEARANCE = 400.0
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def hue_of(tree_id: str) -> int:
    """Which of its hues a map gives the tree. Trees that share one are kept apart."""
    return zlib.crc32(tree_id.encode()) % HUES


def place_root(
    transaction: Transaction, subject_key: int | None = None, tree_id: str | None = None
) -> Point:
    """Beside the subject's latest tree if there is room, or else on a spiral around the centre."""
    latest = transaction.one(
        """SELECT x, y FROM sessions WHERE subject_key = ? AND parent_id IS NULL
           AND status = 'active' ORDER BY rowid DESC LIMIT 1""",
        (subject_key,),
    )
    around: list[Point] = []
    if latest is not None:
        first = transaction.all(
            "SELECT x, y FROM sessions WHERE subject_key = ? ORDER BY rowid LIMIT 1", (subject_key,)
        )[0]
        around = [(latest[0] + x, latest[1] + y) for x, y in map(_plot, range(1, NEAR_PLOTS))]
        # Towards the first, so that a subject grows round and not in a line.
        around.sort(key=lambda point: math.dist(point, first))
    return next(
        point
        for point in itertools.chain(around, _spiral(transaction))
        if _is_free(transaction, point, TREE_CLEARANCE)
        and not _has_twin_near(transaction, point, tree_id)
    )


def next_plot(transaction: Transaction) -> Point:
    """A quick place for a tree that is about to be laid out."""
    return next(p for p in _spiral(transaction) if _is_free(transaction, p, TREE_CLEARANCE))


def _spiral(transaction: Transaction) -> Iterator[Point]:
    while True:
        yield _plot(
            transaction.value(
                "UPDATE spaces SET next_plot = next_plot + 1 WHERE id = ? RETURNING next_plot - 1",
                (transaction.space,),
            )
        )


def _plot(number: int) -> Point:
    """As a sunflower sets its seeds."""
    radius = PLOT_SPACING * math.sqrt(number + 1) if number else 0
    return radius * math.cos(number * GOLDEN_ANGLE), radius * math.sin(number * GOLDEN_ANGLE)


def _has_twin_near(transaction: Transaction, point: Point, tree_id: str | None) -> bool:
    return tree_id is not None and hue_of(tree_id) in map(
        hue_of,
        transaction.column(
            """SELECT DISTINCT tree_id FROM sessions INDEXED BY sessions_by_place
               WHERE x BETWEEN ?1 - ?3 AND ?1 + ?3 AND y BETWEEN ?2 - ?3 AND ?2 + ?3
                 AND status = 'active'""",
            (*point, HUE_CLEARANCE),
        ),
    )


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
