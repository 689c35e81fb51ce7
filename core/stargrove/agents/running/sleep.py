"""Giving nodes back the time for which the computer slept."""

import threading
import time

from stargrove.store.database import Database

# The runner looks many times a second, so a longer gap means that it did not run.
SLEEP_SECONDS = 30.0


class SleepWatch:
    """Any thread may be the first to wake, so each calls `refund` before it reads a clock."""

    def __init__(self, database: Database, holder_id: str) -> None:
        self._database, self._holder_id = database, holder_id
        self._lock, self._last_look = threading.Lock(), time.time()

    def refund(self) -> None:
        with self._lock:
            now = time.time()
            if (gap := now - self._last_look) > SLEEP_SECONDS:
                with self._database.write() as transaction:
                    transaction.run(
                        """UPDATE agent_nodes SET clock_since = ?1,
                               seconds = max(seconds + ?1 - clock_since - ?2, 0)
                           WHERE holder = ?3 AND clock_since IS NOT NULL""",
                        (now, gap, self._holder_id),
                    )
            self._last_look = now
