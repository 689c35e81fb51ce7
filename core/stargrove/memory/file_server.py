"""Reading PDF and DOCX, in a child process."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from stargrove.children import Caller
from stargrove.errors import UserError
from stargrove.forest.episodes import MAX_TEXT_LENGTH
from stargrove.memory.file_text import MEGABYTE, damaged, locked, too_long, unreadable

MOST_PAGES = 2000
LARGEST_UNPACKED, LARGEST_XML = 200 * MEGABYTE, 50 * MEGABYTE
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# Text that was moved away, the second copy of a text box, and a paragraph's tab stops.
UNSEEN = {
    f"{W}moveFrom",
    f"{W}del",
    f"{W}pPr",
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}
MARKS = {f"{W}tab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}


class FileServer:
    def pdf(self, _caller: Caller, name: str, content: bytes) -> str:
        import pypdfium2

        try:
            text = "\n\n".join(_pages(name, pypdfium2.PdfDocument(content)))
        except pypdfium2.PdfiumError as error:
            is_locked = "password" in str(error).lower() or "security" in str(error).lower()
            raise (locked if is_locked else damaged)(name) from None
        if not text.strip():
            raise UserError(
                "{name} has no text, as it seems to be scanned; "
                "run text recognition (OCR) on it, or attach its pages as images.",
                name=name,
            )
        # PDFium marks a word that was hyphenated at the end of a line.
        return text.replace("\ufffe", "").replace("\x02", "")

    def docx(self, _caller: Caller, name: str, content: bytes) -> str:
        import docx
        from docx.oxml.parser import parse_xml

        try:
            _require_a_document(name, zipfile.ZipFile(io.BytesIO(content)).infolist())
            document = docx.Document(io.BytesIO(content))
            notes = [
                parse_xml(link.target_part.blob)
                for link in document.part.rels.values()
                if link.reltype.endswith(("/footnotes", "/endnotes"))
            ]
            return "".join(map(_text, [document.element.body, *notes])).strip()
        except UserError:
            raise
        except Exception:  # zipfile, zlib, lxml and python-docx each have their own
            raise damaged(name) from None


def _pages(name: str, document: Any) -> Iterator[str]:
    if len(document) > MOST_PAGES:
        raise UserError(
            "{name} has more than {limit} pages; attach a part of it.",
            name=name,
            limit=f"{MOST_PAGES:,}",
        )
    length = 0
    for page in document:
        text = page.get_textpage().get_text_range()
        page.close()
        if (length := length + len(text)) > MAX_TEXT_LENGTH:
            raise too_long(name)
        yield text


def _require_a_document(name: str, members: list[zipfile.ZipInfo]) -> None:
    """`zipfile` unpacks no more of a member than the size that it states."""
    if not any(member.filename.startswith("word/") for member in members):
        raise unreadable(name)
    xml = sum(member.file_size for member in members if member.filename.endswith(".xml"))
    if xml > LARGEST_XML or sum(member.file_size for member in members) > LARGEST_UNPACKED:
        raise UserError("{name} is too large once unpacked; attach a part of it.", name=name)


def _text(element: Any) -> str:
    """python-docx's own `text` misses tracked insertions, content controls and text boxes."""
    if element.tag in UNSEEN or not isinstance(element.tag, str):
        return ""
    if element.tag.endswith("}t"):
        return element.text or ""
    inside = "".join(map(_text, element))
    match element.tag.removeprefix(W):
        case "p":
            is_item = element.find(f"{W}pPr/{W}numPr") is not None
            return f"{'- ' * is_item}{inside}\n"
        case "tc":
            return f" {' '.join(inside.split())} |"
        case "tr":
            return f"|{inside}\n"
        case "tbl":
            return f"\n{inside}\n"
    return MARKS.get(element.tag, inside)
