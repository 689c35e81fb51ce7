"""A text file that is written back in the encoding and line endings that it had."""

import codecs
import os
import re
import secrets
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from stargrove.agents.backends.builtin.places import Refused
from stargrove.store.sharing import patiently

MAX_FILE_BYTES = 5_000_000
_BY_MARK = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
# The first that fits wins: with more to choose from, a short GBK file is often misread.
_OLDER = ["gb18030", "cp1252"]
_BOM = "\ufeff"


@dataclass(frozen=True)
class TextFile:
    """`text` has the file's own line endings. `mark` is its byte order mark, if it has one."""

    path: Path
    text: str = ""
    encoding: str = "utf-8"
    mark: str = ""

    @classmethod
    def read(cls, path: Path) -> Self:
        if not path.is_file():
            raise Refused(f"{path.name} is not a file. Use list_files for a folder.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise Refused(f"{path.name} is over {MAX_FILE_BYTES // 10**6} MB, too large to open.")
        raw = path.read_bytes()
        encoding = _encoding_of(raw)
        text = raw.decode(encoding) if encoding else "\0"
        if encoding is None or "\0" in text:
            raise Refused(f"{path.name} is not a text file, or is in an unknown encoding.")
        return cls(path, text.removeprefix(_BOM), encoding, _BOM * text.startswith(_BOM))

    @property
    def lines(self) -> list[str]:
        return re.split(r"\r?\n", re.sub(r"\r?\n\Z", "", self.text)) if self.text else []

    def with_own_endings(self, text: str) -> str:
        if "\n" not in self.text:
            return text
        ending = "\r\n" if self.text.count("\r\n") * 2 > self.text.count("\n") else "\n"
        return text.replace("\r\n", "\n").replace("\n", ending)

    def save(self, text: str) -> None:
        """Whole or not at all, and never through a hard link."""
        try:
            raw = (self.mark + text.removeprefix(self.mark)).encode(self.encoding)
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            raise Refused(f"The file is in {self.encoding}, which has no {character}.") from None
        if len(raw) > MAX_FILE_BYTES:
            raise Refused(f"A file may be {MAX_FILE_BYTES // 10**6} MB at most.")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        aside = self.path.with_name(f".{secrets.token_hex(4)}.tmp")
        try:
            aside.write_bytes(raw)
            if os.path.lexists(self.path):
                shutil.copymode(self.path, aside)
            patiently(aside.replace, self.path)
        finally:
            aside.unlink(missing_ok=True)


def _encoding_of(raw: bytes) -> str | None:
    """Only one that gives the same bytes back, so that an edit changes nothing else."""
    from charset_normalizer import from_bytes

    marked = _BY_MARK.get(raw[:2], "utf-8")
    if raw.decode(marked, errors="ignore").encode(marked) == raw:
        return marked
    matches = from_bytes(raw, cp_isolation=_OLDER, preemptive_behaviour=False)
    fitting = {each.encoding for each in matches if str(each).encode(each.encoding) == raw}
    return next((each for each in _OLDER if each in fitting), None)
