"""Drawn text as it goes to the clipboard: a formula as its source, and a table with tabs."""

from collections.abc import Iterator

from PySide6.QtCore import QMimeData, QStringListModel
from PySide6.QtGui import (
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextListFormat,
    QTextTable,
)

from stargrove_desktop.conversation.flattening import LIST_INDENT

OBJECT = "\ufffc"


def text_of(document: QTextDocument, *, list_markers: bool = True) -> str:
    parts: list[str] = []
    block, last_row = document.firstBlock(), None
    while block.isValid():
        cursor, words = QTextCursor(block), _words(block)
        table: QTextTable | None = cursor.currentTable()
        row = table and (table.firstPosition(), table.cellAt(cursor).row())
        is_code = block.blockFormat().rightMargin() > 0
        if words or row or is_code:
            in_table = "\t" if row == last_row else "\n" if last_row else "\n\n"
            parts += [in_table if row else _break(block), _marker(block) * list_markers, words]
        block, last_row = block.next(), row
    return "".join(parts[1:])


def selected_text(selection: QTextCursor) -> str:
    return text_of(_copy_of(selection))


def for_clipboard(selection: QTextCursor) -> QMimeData:
    document, data = _copy_of(selection), _empty_data()
    data.setText(text_of(document))
    found = document.find(OBJECT)
    while not found.isNull():
        found.insertText(_source(found.charFormat()), QTextCharFormat())
        found = document.find(OBJECT, found)
    data.setHtml(document.toHtml())
    return data


def _empty_data() -> QMimeData:
    """Made by Qt: a clipboard can outlive Python, and would crash on one that Python made."""
    model = QStringListModel([""])
    data = model.mimeData([model.index(0)])
    data.clear()
    return data


def _copy_of(selection: QTextCursor) -> QTextDocument:
    document = QTextDocument()
    document.setLayoutEnabled(False)
    QTextCursor(document).insertFragment(selection.selection())
    return document


def _break(block: QTextBlock) -> str:
    is_paragraph = block.blockFormat().topMargin() > 0 and not block.textList()
    follows_a_strut = block.previous().text() == OBJECT and not _words(block.previous())
    return "\n\n" if is_paragraph or follows_a_strut else "\n"


def _marker(block: QTextBlock) -> str:
    items = block.textList()
    # Qt puts an empty block before a list that it copies. Words from one item get no marker.
    if not items or (block.document().blockCount() <= 2 and not block.previous().text()):
        return ""
    depth = int(block.blockFormat().leftMargin() // LIST_INDENT)
    is_numbered = items.format().style() == QTextListFormat.Style.ListDecimal
    return "   " * depth + (f"{items.itemText(block)} " if is_numbered else "- ")


def _words(block: QTextBlock) -> str:
    text = block.text()
    if OBJECT in text:
        text = "".join(_fragments(block))
    return text.replace("\u2028", "\n")


def _fragments(block: QTextBlock) -> Iterator[str]:
    place = block.begin()
    while not place.atEnd():
        fragment = place.fragment()
        yield fragment.text().replace(OBJECT, _source(fragment.charFormat()))
        place += 1


def _source(looks: QTextCharFormat) -> str:
    return looks.stringProperty(QTextFormat.Property.ImageAltText)
