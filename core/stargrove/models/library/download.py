"""Fetching a catalogue entry into the models folder, in a child process.

Hashing and converting are bulk work, and a process can be stopped even while the network stalls.
"""

import hashlib
import re
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

import httpx
from filelock import FileLock, Timeout

from stargrove.children import Caller
from stargrove.errors import ModelError, StorageError
from stargrove.models.library.catalogue import Entry
from stargrove.models.library.convert import CONVERTERS
from stargrove.models.library.header import read_header
from stargrove.progress import Progress
from stargrove.store.folders import writing_to
from stargrove.store.sharing import patiently, remove_folder

TIMEOUT = httpx.Timeout(120, connect=20)
FRUITLESS_TRIES = 3
RETRY_SECONDS = 1.0
REPORT_SECONDS = 0.1
SPARE_BYTES = 100 * 10**6
# A converted model is at most this share of the weights that it is made from.
CONVERTED_SHARE = 0.6


@dataclass(frozen=True)
class Source:
    url: str
    size: int
    sha256: str
    partial: Path

    @property
    def have(self) -> int:
        return self.partial.stat().st_size if self.partial.exists() else 0


class Downloader:
    def __init__(self, folder: Path, hub: str) -> None:
        self._folder, self._hub = folder, hub

    def fetch(self, caller: Caller, entry: Entry) -> None:
        """What was fetched stays in `.downloads` until the model is whole, so any stop resumes."""
        staging, target = self._folder / ".downloads" / entry.name, self._folder / entry.file
        with writing_to(self._folder):
            staging.mkdir(parents=True, exist_ok=True)
            try:
                lock = FileLock(staging.with_name(f"{entry.name}.lock")).acquire(blocking=False)
            except Timeout as error:
                raise ModelError(
                    "{title} is already being downloaded; wait for that to finish.",
                    title=entry.title,
                ) from error
            with lock:
                self._fetch_sources(caller, entry, staging)
                made = staging / entry.file
                if entry.converter is not None:
                    caller.emit(Progress("converting"))
                    CONVERTERS[entry.converter](staging, made, entry.title)
                read_header(made)
                patiently(made.replace, target)
                remove_folder(staging)

    def _fetch_sources(self, caller: Caller, entry: Entry, staging: Path) -> None:
        try:
            # httpx follows the system's proxy settings.
            headers = {"Accept-Encoding": "identity"}
            with httpx.Client(timeout=TIMEOUT, follow_redirects=True, headers=headers) as client:
                sources = [self._describe(client, entry, name, staging) for name in entry.sources]
                total = sum(source.size for source in sources)
                converted = int(total * CONVERTED_SHARE) if entry.converter else 0
                self._require_space(entry, total + converted - sum(s.have for s in sources))
                done = 0
                for source in sources:
                    _download(client, source, caller, done, total)
                    done += source.size
        except httpx.HTTPStatusError as error:
            raise ModelError(
                "{hub} refused to send {title} (HTTP {status}); try later, "
                "or set another mirror in the settings.",
                hub=self._hub,
                title=entry.title,
                status=error.response.status_code,
            ) from error
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise ModelError(
                "{hub} could not be reached; check the connection and the proxy, "
                "or set a mirror in the settings, and the download will resume.",
                hub=self._hub,
            ) from error
        for source in sources:
            caller.emit(Progress("verifying"))
            _verify(source, entry)

    def _describe(self, client: httpx.Client, entry: Entry, name: str, staging: Path) -> Source:
        url = f"{self._hub}/{entry.repository}/resolve/{entry.revision}/{name}"
        response = client.head(url).raise_for_status()
        # The hub states a large file's hash on the redirect to where it is stored.
        tags = [hop.headers.get("x-linked-etag", "") for hop in (*response.history, response)]
        stated = re.search(r"\b[0-9a-f]{64}\b", " ".join([*tags, response.headers.get("etag", "")]))
        sha256 = entry.sources[name] or (stated and stated[0])
        size = response.headers.get("content-length", "")
        if not sha256 or not size.isdecimal():
            raise ModelError(
                "{hub} gave no size or checksum for {title}, so it cannot be verified; "
                "set another mirror in the settings.",
                hub=self._hub,
                title=entry.title,
            )
        return Source(url, int(size), sha256, staging / name)

    def _require_space(self, entry: Entry, needed: int) -> None:
        free = shutil.disk_usage(self._folder).free
        if needed + SPARE_BYTES > free:
            raise StorageError(
                "{title} needs {needed} GB and the disk that holds {folder} has {free} GB free; "
                "free some space or choose a smaller model.",
                title=entry.title,
                needed=f"{(needed + SPARE_BYTES) / 1e9:.1f}",
                folder=self._folder,
                free=f"{free / 1e9:.1f}",
            )


def _download(client: httpx.Client, source: Source, caller: Caller, done: int, total: int) -> None:
    """Picks up after a dropped connection for as long as each try gets further."""
    fruitless, furthest = 0, source.have
    while source.have < source.size:
        try:
            _stream(client, source, caller, done, total)
            failure: httpx.TransportError = httpx.ReadError("the file ended early")
        except httpx.TransportError as error:
            failure = error
        if source.have > furthest:
            fruitless, furthest = 0, source.have
        elif (fruitless := fruitless + 1) == FRUITLESS_TRIES:
            raise failure
        else:
            time.sleep(RETRY_SECONDS)
    caller.emit(Progress("downloading", done + source.size, total))


def _stream(client: httpx.Client, source: Source, caller: Caller, done: int, total: int) -> None:
    headers = {"Range": f"bytes={source.have}-"} if source.have else {}
    with client.stream("GET", source.url, headers=headers) as response:
        resumed = response.raise_for_status().status_code == httpx.codes.PARTIAL_CONTENT
        report_at = 0.0
        with source.partial.open("ab" if resumed else "wb") as file:
            for chunk in response.iter_bytes():
                file.write(chunk)
                if file.tell() > source.size:
                    return
                if (now := time.monotonic()) >= report_at:
                    file.flush()
                    caller.emit(Progress("downloading", done + file.tell(), total))
                    report_at = now + REPORT_SECONDS


def _verify(source: Source, entry: Entry) -> None:
    with source.partial.open("rb") as file:
        intact = hashlib.file_digest(file, "sha256").hexdigest() == source.sha256
    if not intact:
        source.partial.unlink()
        raise ModelError(
            "The download of {title} did not match its checksum and was deleted; try again, "
            "or set another mirror in the settings.",
            title=entry.title,
        )
