"""When text was last erased, so that no process keeps or writes back what it read before."""

import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from stargrove.store.durable import sync_folder, write_whole
from stargrove.store.sharing import patiently

# The era of what was read before the last erasure. No mark ever equals it.
OUTDATED = -1.0


class ErasureMark:
    """It lies beside the branch cache. Whoever writes to that holds `lock`, and checks the era."""

    def __init__(self, cache_folder: Path) -> None:
        self._folder, self._file = cache_folder, cache_folder.with_suffix(".erased")
        self.lock = FileLock(cache_folder.with_suffix(".lock"), mode=0o600)

    def era(self) -> float:
        with suppress(FileNotFoundError, ValueError):
            return float(self._file.read_bytes())
        return 0.0

    def era_of(self, read_at: float) -> float:
        era = self.era()
        # A clock that was set back must not turn the cache off until it has caught up.
        return OUTDATED if read_at <= era <= time.time() else era

    def begin_era(self) -> None:
        """Empties the cache. A state holds a whole prompt, so it cannot be erased in part."""
        with self.lock:
            for file in self._folder.glob("*"):
                patiently(file.unlink, missing_ok=True)
            sync_folder(self._folder)
            write_whole(self._file, repr(time.time()).encode())
