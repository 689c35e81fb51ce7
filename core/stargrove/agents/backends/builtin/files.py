"""The tools that list, search, read and change a worktree's files."""

import difflib
import itertools
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import regex

from stargrove.agents.backends.builtin.editing import edited
from stargrove.agents.backends.builtin.places import Places, Refused
from stargrove.agents.backends.builtin.text_file import TextFile
from stargrove.dialogue.extensions import Tool
from stargrove.dialogue.sentences import shortened
from stargrove.policy.verdicts import MASKED

SEARCH_SECONDS = 10
MOST_FILES_LISTED = 300
LONGEST_MATCH_BYTES = 300


class Files:
    """`room` is the most bytes of one result."""

    def __init__(self, places: Places, room: int, stop: threading.Event) -> None:
        self._places, self._room, self._stop = places, room, stop

    def tools(self) -> list[Tool]:
        text, number = {"type": "string"}, {"type": "integer"}
        return [
            Tool("list_files", "List the files in a folder.", self.listing, schema({}, path=text)),
            Tool(
                "search_files",
                "Find the lines that hold a text or a regular expression.",
                self.search,
                schema({"pattern": text}, path=text),
            ),
            Tool("read_file", "Read a file.", self.read, schema({"path": text}, start_line=number)),
            Tool(
                "write_file",
                "Create a file, or replace all that is in it.",
                self.write,
                schema({"path": text, "content": text}),
            ),
            Tool(
                "edit_file",
                "Replace old_text, copied exactly from the file, with new_text.",
                self.edit,
                schema(
                    {"path": text, "old_text": text, "new_text": text},
                    replace_all={"type": "boolean"},
                ),
            ),
            Tool("delete_file", "Delete a file.", self.delete, schema({"path": text})),
        ]

    def listing(self, path: str = ".") -> str:
        """A folder with too many files is shown one level deep."""
        folder = self._existing(path)
        if not folder.is_dir():
            return self._places.name(folder)
        names, size = list[str](), 0
        for file in self._places.files_under(folder):
            names.append(self._places.name(file))
            size += len(names[-1].encode(errors="replace")) + 1
            if len(names) > MOST_FILES_LISTED or size > self._room:
                break
        if len(names) > MOST_FILES_LISTED or size > self._room:
            entries = sorted(folder.iterdir(), key=lambda each: (not each.is_dir(), each.name))
            names = [self._places.name(e) + "/" * e.is_dir() for e in entries if e.name != ".git"]
        shown = self._within_room(names)
        more = [f"[and {len(names) - len(shown)} more]"] if len(shown) < len(names) else []
        return "\n".join(shown + more) or "The folder is empty."

    def search(self, pattern: str, path: str = ".") -> str:
        found: list[str] = []
        size = 0
        try:
            for line in self._matches(pattern, self._existing(path)):
                size += len(line.encode(errors="replace")) + 1
                if size > self._room:
                    return "\n".join([*found, "[There are more. Narrow the pattern or the path.]"])
                found.append(line)
        except TimeoutError:
            return "\n".join(
                [*found, "[The search took too long. Narrow the pattern or the path.]"]
            )
        return "\n".join(found) or "No line matches."

    def read(self, path: str, start_line: int = 1) -> str:
        lines, first = TextFile.read(self._existing(path)).lines, max(int(start_line), 1)
        if first > len(lines):
            return f"The file has {len(lines)} lines." if lines else "The file is empty."
        shown = self._within_room(lines[first - 1 :])
        last = first + len(shown) - 1
        if last < len(lines):
            shown.append(
                f"[Lines {first}-{last} of {len(lines)}. Go on with start_line={last + 1}.]"
            )
        return "\n".join(shown)

    def write(self, path: str, content: str) -> str:
        place = self._places.to_write(path)
        file = TextFile.read(place) if place.exists() else TextFile(place)
        if content and file.text.endswith("\n") and not content.endswith("\n"):
            content += "\n"
        return self._save(file, file.with_own_endings(content))

    def edit(self, path: str, old_text: str, new_text: str, replace_all: bool = False) -> str:
        self._existing(path)
        file = TextFile.read(self._places.to_write(path))
        return self._save(file, edited(file, old_text, new_text, replace_all))

    def delete(self, path: str) -> str:
        place = self._places.to_delete(path)
        if not place.is_symlink() and self._existing(path).is_dir():
            raise Refused(f"{path} is a folder. Delete its files one by one.")
        place.unlink()
        return f"Deleted {self._places.name(place)}."

    def _save(self, file: TextFile, text: str) -> str:
        name = self._places.name(file.path)
        if text.count(MASKED) > file.text.count(MASKED):
            raise Refused(
                f"{MASKED} stands for a secret that you were not shown, and writing it would "
                "destroy that secret. Use edit_file on the other lines."
            )
        if text == file.text and file.path.exists():
            return f"{name} already holds that. Nothing changed."
        file.save(text)
        return f"Saved {name}."

    def _existing(self, path: str) -> Path:
        place = self._places.to_read(path)
        if place.exists():
            return place
        files = itertools.islice(self._places.files_under(self._places.root), 5_000)
        names = [self._places.name(each) for each in files]
        alike = [name for name in names if name.rpartition("/")[2] == place.name][:3]
        alike = alike or difflib.get_close_matches(self._places.name(place)[:200], names)
        hint = f"Did you mean {' or '.join(alike)}?" if alike else "Use list_files."
        raise Refused(f"There is no {path}. {hint}")

    def _matches(self, pattern: str, under: Path) -> Iterator[str]:
        """Models write `f(` as often as `f\\(`, so a line may match either way."""
        expression = None
        # The library writes a counted repeat out in full, which can take gigabytes.
        if not regex.search(r"\{\s*\d", pattern):
            with suppress(regex.error, RecursionError):
                expression = regex.compile(pattern, regex.IGNORECASE, cache_pattern=False)
        plain, deadline = pattern.casefold(), time.monotonic() + SEARCH_SECONDS
        for place in self._places.files_under(under) if under.is_dir() else [under]:
            name = self._places.name(place)
            if time.monotonic() > deadline or self._stop.is_set():
                raise TimeoutError
            try:
                lines = TextFile.read(self._places.to_read(name)).lines
            except (Refused, OSError):
                continue
            for number, line in enumerate(lines, 1):
                left = deadline - time.monotonic()
                if left <= 0 or self._stop.is_set():
                    raise TimeoutError
                if plain in line.casefold() or (
                    expression and expression.search(line, timeout=left, concurrent=True)
                ):
                    yield f"{name}:{number}: {shortened(line.strip(), LONGEST_MATCH_BYTES)}"

    def _within_room(self, lines: Iterable[str]) -> list[str]:
        kept: list[str] = []
        size = 0
        for line in lines:
            size += len(line.encode(errors="replace")) + 1
            if size > self._room:
                return kept or [shortened(line, self._room)]
            kept.append(line)
        return kept


def schema(required: dict[str, Any], **optional: Any) -> dict[str, Any]:
    return {"type": "object", "properties": required | optional, "required": list(required)}
