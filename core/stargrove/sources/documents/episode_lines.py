"""JSON Lines of episodes, in the fields of `NewEpisode` or of the memory API."""

import codecs
import hashlib
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Any, BinaryIO

from stargrove.errors import UserError
from stargrove.forest.episodes import MAX_TEXT_LENGTH
from stargrove.forest.records import moment
from stargrove.forest.spaces import checked_name
from stargrove.memory.episodes import seconds
from stargrove.memory.file_text import decoded, plain
from stargrove.memory.places import Mark
from stargrove.sources.documents.finding import File
from stargrove.sources.documents.records import Blank, Document, Item

LONGEST_LINE = 16_000_000
DEEPEST = 100
# A number past this is in milliseconds: as seconds, it would be after the year 5000.
LATEST_SECONDS = 1e11
UNSTORABLE = re.compile("[\ud800-\udfff]")
Record = dict[str, Any]


def episode_items(file: File, stream: BinaryIO, subject: str | None) -> Iterator[Item | UserError]:
    """With no `subject`, each line goes to its own."""
    untimed, is_first = Counter[bytes](), True
    for number, line in enumerate(_lines(stream), 1):
        if line is not None and not line.strip():
            continue
        if is_first and line is not None and re.match(r"\s*(\[|{\s*$)", line):
            raise UserError(
                "{name} is not JSON Lines; put each episode on one line of its own.",
                name=file.shown,
            )
        is_first = False
        try:
            record = _record(file, number, line)
            document = _document(file, number, record)
            own = _name(file, number, record, "subject_id", "subject")
        except UserError as problem:
            yield problem
            continue
        key = _key(record, untimed)
        if own and subject not in (None, own):
            key = f"{own}:{key}"  # keys are unique only within a subject
        yield Item(key, partial(_same, document), stream.tell(), subject or own)


def _same(document: Document) -> Document:
    return document


def _lines(stream: BinaryIO) -> Iterator[str | None]:
    """None stands for a line that is too long. Bytes that are not UTF-8 are left for `_record`."""
    is_wide = stream.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    stream.seek(0)
    how = ("utf-16", "replace") if is_wide else ("utf-8", "surrogateescape")
    with io.TextIOWrapper(stream, *how) as text:
        while line := text.readline(LONGEST_LINE):
            is_whole = len(line) < LONGEST_LINE
            while len(line) == LONGEST_LINE and not line.endswith("\n"):
                line = text.readline(LONGEST_LINE)
            yield line.lstrip("\ufeff") if is_whole else None


def _record(file: File, number: int, line: str | None) -> Record:
    if line is None:
        raise _too_long(file, number)
    if UNSTORABLE.search(line):
        line = decoded(f"{file.shown}:{number}", line.encode(errors="surrogateescape"))
    try:
        record = json.loads(
            line.rstrip().removesuffix(","), parse_constant=lambda _: None, strict=False
        )
        record = _storable(record, DEEPEST)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise UserError(
            "Line {number} of {name} is not a JSON object; mend it or remove it.",
            name=file.shown,
            number=number,
        )
    return record


def _storable(value: Any, depth: int) -> Any:
    if depth == 0 or value in (float("inf"), float("-inf")):
        raise ValueError
    if isinstance(value, dict):
        return {_storable(k, depth): _storable(v, depth - 1) for k, v in value.items()}
    if isinstance(value, list):
        return [_storable(each, depth - 1) for each in value]
    return UNSTORABLE.sub("\ufffd", value.replace("\0", "")) if isinstance(value, str) else value


def _document(file: File, number: int, record: Record) -> Document:
    if isinstance(record.get("source"), dict):
        record = record | {"source": record["source"].get("type")}
    objects = {name: record.get(name) for name in ("payload", "metadata", "provenance")}
    for name, value in objects.items():
        if not isinstance(value, dict | None):
            raise _bad_field(file, number, name)
    if not isinstance(record.get("text"), str | None):
        raise _bad_field(file, number, "text")
    text = record.get("text") or _said(objects["payload"] or {}) or _said(record)
    if not text.strip() and all(v in (None, "") for v in (objects["payload"] or {}).values()):
        if record.keys().isdisjoint({"text", "payload", "content"}):
            raise UserError(
                "Line {number} of {name} is not an episode; give it a text or a payload.",
                name=file.shown,
                number=number,
            )
        raise Blank("Line {number} of {name} has no text.", name=file.shown, number=number)
    if max(len(text), len(json.dumps(objects, ensure_ascii=False))) > MAX_TEXT_LENGTH:
        raise _too_long(file, number)
    return Document(
        "jsonl",
        plain(text),
        _time(file, number, record),
        [Mark(0, line=number)],
        _name(file, number, record, "source") or "file",
        _name(file, number, record, "type", "kind") or "note",
        _name(file, number, record, "thread", "session_id"),
        **{name: value or None for name, value in objects.items()},
    )


def _said(payload: Record) -> str:
    messages = payload.get("messages")
    turns = [
        f"{each.get('role') or 'unknown'}: {words}"
        for each in (messages if isinstance(messages, list) else ())
        if isinstance(each, dict) and (words := _words(each.get("content")))
    ]
    return "\n".join(turns) or _words(payload.get("text")) or _words(payload.get("content"))


def _words(content: object) -> str:
    if isinstance(content, list):
        parts = (part.get("text") if isinstance(part, dict) else part for part in content)
        return "\n".join(part for part in parts if isinstance(part, str))
    return content if isinstance(content, str) else ""


def _name(file: File, number: int, record: Record, *fields: str) -> str | None:
    for field in fields:
        if (value := record.get(field)) not in (None, ""):
            try:
                return checked_name(str(value) if type(value) in (str, int) else "")
            except UserError:
                raise _bad_field(file, number, field) from None
    return None


def _time(file: File, number: int, record: Record) -> float:
    value = record.get("occurred_at") or record.get("created_at")
    if not value:
        return file.modified_at
    try:
        if re.fullmatch(r"\d{9,13}(\.\d+)?", written := str(value).strip()):
            count = float(written)
            when = moment(count / 1000 if count > LATEST_SECONDS else count)
        else:
            when = datetime.fromisoformat(written.replace("/", "-").removesuffix(" UTC"))
        moment(seconds(when))
    except (ValueError, OverflowError, OSError):
        raise UserError(
            "Line {number} of {name} has the time {value}; write it like 2026-04-02T09:30:00Z.",
            name=file.shown,
            number=number,
            value=str(value)[:60],
        ) from None
    return seconds(when)


def _key(record: Record, untimed: Counter[bytes]) -> str:
    """The same words without a time may have been said twice, so those are counted."""
    metadata = record.get("metadata") or {}
    if given := record.get("idempotency_key") or metadata.get("idempotency_key"):
        return str(given)
    digest = hashlib.sha256(json.dumps(record, sort_keys=True).encode()).digest()[:16]
    if not (record.get("occurred_at") or record.get("created_at")):
        untimed[digest] += 1
    return f"line:{digest.hex()}:{untimed[digest]}"


def _bad_field(file: File, number: int, field: str) -> UserError:
    return UserError(
        "Line {number} of {name} has a wrong value for {field}; mend it or remove it.",
        name=file.shown,
        number=number,
        field=field,
    )


def _too_long(file: File, number: int) -> UserError:
    return UserError(
        "Line {number} of {name} has more than {limit} characters; split it into parts.",
        name=file.shown,
        number=number,
        limit=f"{MAX_TEXT_LENGTH:,}",
    )
