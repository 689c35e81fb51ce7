"""Reflecting on 500 and on 5,000 sessions, with relations planted among them.

The digests' vectors are made up, since embedding them takes the same time for each at any size.
"""

import tempfile
import time
import tracemalloc
from contextlib import closing

import apsw
import numpy as np

from stargrove import Grove
from stargrove.memory.vectors import quantized

DIMENSIONS, PLANTED = 384, 100


def measure(count: int) -> tuple[float, float, int, int]:
    """Seconds, peak megabytes, planted pairs found, and other pairs found."""
    generator = np.random.default_rng(0)
    rows = generator.normal(size=(count, DIMENSIONS))
    rows[PLANTED : 2 * PLANTED] = rows[:PLANTED] + 0.6 * generator.normal(
        size=(PLANTED, DIMENSIONS)
    )
    with tempfile.TemporaryDirectory() as folder, Grove(folder) as grove:
        grove.index.pause()
        ids = [
            grove.sessions.create(title=f"Session {n}", position=(n * 300, 0)).id
            for n in range(count)
        ]
        grove.digests.edit(ids[0], "About the first")
        grove.digests.reflect("personal")  # loads the embedder
        for number, session_id in enumerate(ids):
            grove.digests.edit(session_id, f"About {number}", f"Conclusion {number}")
        with closing(apsw.Connection(str(grove.data_dir / "stargrove.db"))) as file, file:
            [(embedder,)] = file.execute("SELECT embedder FROM digest_vectors")
            file.executemany(
                """INSERT OR REPLACE INTO digest_vectors
                   SELECT id, digest_id, ?1, 0, ?2, ?2, NULL FROM sessions WHERE id = ?3""",
                [(embedder, quantized(row), each) for row, each in zip(rows, ids, strict=True)],
            )
        tracemalloc.start()
        began = time.perf_counter()
        relations = grove.digests.reflect("personal").relations
        seconds, peak = time.perf_counter() - began, tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
    planted = {frozenset((ids[n], ids[n + PLANTED])) for n in range(PLANTED)}
    found = {frozenset((each.from_id, each.to_id)) for each in relations}
    return seconds, peak, len(found & planted), len(found - planted)


def main() -> None:
    for count in (500, 5000):
        seconds, peak, found, other = measure(count)
        print(
            f"{count} sessions: {seconds:.2f} s, {peak:.0f} MB, "
            f"{found} of {PLANTED} planted, {other} other"
        )


if __name__ == "__main__":
    main()
