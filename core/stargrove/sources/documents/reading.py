"""A file of any format, as the items that it holds."""

import hashlib
import unicodedata
from collections.abc import Iterator
from functools import partial
from typing import Any

from stargrove.archive.erasing.imports import DOCUMENT
from stargrove.errors import UserError
from stargrove.forest.episodes import MAX_TEXT_LENGTH
from stargrove.memory.file_text import (
    DOCX,
    LARGEST_FILE,
    PDF,
    FileReader,
    Section,
    plain,
    require_at_most,
    too_long,
)
from stargrove.memory.places import Format, Mark
from stargrove.sources.documents.episode_lines import episode_items
from stargrove.sources.documents.finding import UNREACHABLE, File, format_of, unreachable
from stargrove.sources.documents.mailbox import mailbox_items, single_mail
from stargrove.sources.documents.notes import day_in, read_note
from stargrove.sources.documents.records import Blank, Document, Item

LONGEST_HEADING, DEEPEST_HEADINGS, MOST_MARKS = 60, 2, 10_000
BY_CONTENT: dict[str, Format] = {PDF: "pdf", DOCX: "docx"}
DATES = ("date", "created", "日期", "创建时间")


def items_of(file: File, reader: FileReader, subject: str | None) -> Iterator[Item | UserError]:
    """At least one. What is wrong with the file, or with a line of it, comes in an item's place."""
    is_empty = True
    try:
        for item in _items(file, reader, subject):
            is_empty = False
            yield item
        if is_empty:
            yield _blank(file)
    except OSError as error:
        problem = unreachable(file.shown)
        problem.__cause__ = error
        yield problem
    except UserError as problem:
        yield problem


def _items(file: File, reader: FileReader, subject: str | None) -> Iterator[Item | UserError]:
    if file.stamp == UNREACHABLE:
        raise unreachable(file.shown)
    kind = format_of(file.name) or "mbox"
    with file.location.open("rb") as stream:
        if kind == "jsonl":
            yield from episode_items(file, stream, subject)
        elif kind == "mbox":
            yield from mailbox_items(file, stream)
        elif kind == "mail":
            yield single_mail(file, stream)
        else:
            require_at_most(file.shown, file.size, LARGEST_FILE)
            content = stream.read(LARGEST_FILE + 1)
            digest = hashlib.sha256(content).hexdigest()
            # The name is the title, so it is part of what the document says.
            name = hashlib.sha256(_composed(file.name).encode()).hexdigest()
            read = partial(_document, file, kind, content, reader)
            yield Item(f"{DOCUMENT}{len(digest)}:{digest}:{name}", read, file.size, digest=digest)


def _document(file: File, kind: Format, content: bytes, reader: FileReader) -> Document:
    media_type, sections = reader.read(file.shown, content)
    sections = [each._replace(text=plain(each.text)) for each in sections]
    kind = BY_CONTENT.get(media_type, kind)
    title = _composed(file.name.rpartition(".")[0])
    payload: dict[str, Any] = {"title": title}
    properties: dict[str, list[str]] = {}
    line = 1 if kind == "text" else None
    if kind == "markdown":
        note = read_note(sections[0].text)
        properties, sections, line = note.properties, note.sections, note.first_line
        payload |= {"properties": properties, "links": note.links}
    body = "".join(section.text for section in sections)
    if not body.strip() and not properties:
        raise _blank(file)
    is_titled = body.lstrip("\n #").partition("\n")[0].strip().casefold() == title.casefold()
    heads = [] if is_titled else [title]
    heads += [f"{name}: {', '.join(values)}" for name, values in properties.items()]
    head = "\n".join(heads) + "\n\n" * bool(heads)
    if len(head) + len(body) > MAX_TEXT_LENGTH:
        raise too_long(file.shown)
    dates = [values[0] for name, values in properties.items() if name.lower() in DATES]
    occurred_at = next(filter(None, map(day_in, [*dates, title])), file.modified_at)
    marks = _marks(sections, len(head), line, title)
    return Document(kind, head + body, occurred_at, marks, payload=payload)


def _marks(sections: list[Section], start: int, line: int | None, title: str) -> list[Mark]:
    """A heading with nothing below it goes with the next section, so that it is no passage."""
    marks: list[Mark] = []
    above: dict[int, str] = {}
    waiting = None
    for section in sections:
        heading = " ".join(section.heading.split())[:LONGEST_HEADING]
        above = {level: each for level, each in above.items() if level < section.level}
        if heading and heading.casefold() != title.casefold():
            above[section.level] = heading
        trail = " › ".join(list(above.values())[-DEEPEST_HEADINGS:])
        if section.text.strip():
            waiting = waiting or Mark(start, "", line, section.page)
            waiting = waiting._replace(heading=trail)
            if not section.heading or section.text.strip().partition("\n")[2].strip("=- \n"):
                marks.append(waiting)
                waiting = None
        start += len(section.text)
        line = line and line + section.text.count("\n")
        if len(marks) == MOST_MARKS:  # every citation reads them all, so the rest go by line alone
            return [*marks, Mark(start, "", line)]
    return [*marks, waiting] if waiting else marks


def _composed(name: str) -> str:
    """A Mac spells the accents in a name apart from their letters."""
    return unicodedata.normalize("NFC", name)


def _blank(file: File) -> Blank:
    return Blank("{name} has no text in it.", name=file.shown)
