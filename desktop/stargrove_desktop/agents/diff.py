"""One file's patch. Only the lines in view are coloured, so that a large one opens at once."""

import re

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent

from stargrove import FileDiff
from stargrove_desktop.agents.output import LONGEST_LINE, Reader, fixed_font
from stargrove_desktop.language import tr
from stargrove_desktop.sky.sprites import faded
from stargrove_desktop.theme import Theme

SYMBOLIC_LINK, SUBMODULE = "120000", "160000"
# What would break a line, or reorder it, where git saw none: a patch must read as it runs.
MISLEADING = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f\x85\u2028\u2029\u202a-\u202e\u2066-\u2069\ufdd0\ufdd1]"
)


def spelled_out(text: str) -> str:
    return MISLEADING.sub(lambda found: f"‹U+{ord(found[0]):04X}›", text)


def remarks_on(file: FileDiff) -> str:
    remarks = {
        tr("Renamed from {path}.", path=spelled_out(file.old_path or "")): file.old_path,
        tr("This is a symbolic link."): file.mode == SYMBOLIC_LINK,
        tr("This is a repository inside the repository."): file.mode == SUBMODULE,
        tr("This is a binary file, so its contents are not shown."): file.binary,
        tr("The change is too large to show whole."): file.cut,
        tr("No line has changed."): not (file.patch or file.binary or file.cut),
    }
    return " ".join(remark for remark, holds in remarks.items() if holds)


class DiffView(Reader):
    def __init__(self, theme: Theme) -> None:
        super().__init__(tr("Diff"))
        self.setFont(fixed_font())
        self.setLineWrapMode(Reader.LineWrapMode.NoWrap)
        self._fills = {
            "+": faded(theme.added, 0.2),
            "-": faded(theme.removed, 0.2),
            "@": faded(theme.accent, 0.1),
        }

    def show_file(self, file: FileDiff) -> None:
        lines = spelled_out(file.patch.replace("\r\n", "\n")).removesuffix("\n").split("\n")
        self.setPlainText("\n".join(piece for line in lines for piece in _pieces(line)))

    def paintEvent(self, event: QPaintEvent) -> None:
        block, area = self.firstVisibleBlock(), event.rect()
        with QPainter(self.viewport()) as painter:
            while block.isValid():
                line = self.blockBoundingGeometry(block).translated(self.contentOffset())
                if line.top() > area.bottom():
                    break
                if fill := self._fills.get(self.document().characterAt(block.position())):
                    height = block.layout().boundingRect().height()
                    painter.fillRect(QRectF(area.left(), line.top(), area.width(), height), fill)
                block = block.next()
        super().paintEvent(event)


def _pieces(line: str) -> list[str]:
    """A very long line is folded, with its sign on each piece."""
    starts = range(LONGEST_LINE, len(line), LONGEST_LINE)
    return [line[:LONGEST_LINE], *(f"{line[0]}↪ {line[at : at + LONGEST_LINE]}" for at in starts)]
