"""An import's counts and reasons, as the preview, the report and the history all show them."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from stargrove import ImportReport, PastImport
from stargrove_desktop.controls import clear, column, frame, label, plain_list, row
from stargrove_desktop.language import explain, tr

SERVICES = {
    "chatgpt": "ChatGPT",
    "claude": "Claude",
    "openwebui": "Open WebUI",
    "librechat": "LibreChat",
    "stargrove": "Stargrove",
    "github": "GitHub",
}
MOST_NAMES = 3


def source_names(sources: Iterable[str]) -> str:
    names = SERVICES | {"documents": tr("Documents")}
    return ", ".join(names.get(source, source.capitalize()) for source in sources)


def file_names(paths: list[str]) -> str:
    names = ", ".join(Path(path).name for path in paths[:MOST_NAMES])
    more = len(paths) - MOST_NAMES
    return tr("{names} and {count} more", names=names, count=more) if more > 0 else names


class Figures(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._cards, self._skips = row(), label(role="muted", wrap=True)
        self._reasons = plain_list(tr("What was skipped, and why"))
        self._reasons.setWordWrap(True)
        self._reasons.setTextElideMode(Qt.TextElideMode.ElideNone)
        self._reasons.setVerticalScrollMode(self._reasons.ScrollMode.ScrollPerPixel)
        self._reasons.setLayoutMode(self._reasons.LayoutMode.Batched)
        self._reasons.hide()
        layout = column(self._cards, self._skips, self._reasons, None, spacing=10)
        layout.setStretch(2, 100)
        self.setLayout(layout)

    def show_report(self, report: ImportReport) -> None:
        failed_first = sorted(report.skipped, key=lambda each: each.outcome == "blank")
        lines = [explain(problem) for problem in report.problems]
        for each in failed_first:
            title, reason = " ".join(each.title.split()) or tr("Untitled"), explain(each.reason)
            lines.append(reason if title in reason else f"{title}: {reason}")
        self._show(report, report.known, lines)

    def show_past(self, past: PastImport) -> None:
        self._show(past, 0, [f"{times:,} × {explain(reason)}" for reason, times in past.reasons])

    def _show(self, counts: ImportReport | PastImport, known: int, lines: list[str]) -> None:
        clear(self._cards)
        figures = {
            (tr("Conversation"), tr("Conversations")): counts.conversations,
            (tr("Message"), tr("Messages")): counts.messages,
            (tr("Attachment"), tr("Attachments")): counts.attachments,
            (tr("Document"), tr("Documents")): counts.documents,
        }
        for (one, several), count in figures.items():
            if count:
                name = one if count == 1 else several
                texts = label(f"{count:,}", "display"), label(name, "caption")
                self._cards.addWidget(frame("bubble", column(*texts, margins=12, spacing=0)))
        skips = {
            tr("Here already, or erased: {count}", count=f"{known:,}"): known,
            tr("Blank: {count}", count=f"{counts.blank:,}"): counts.blank,
            tr("Failed: {count}", count=f"{counts.failed:,}"): counts.failed,
        }
        self._skips.setText("  ·  ".join(text for text, count in skips.items() if count))
        self._skips.setVisible(any(skips.values()))
        self._reasons.clear()
        self._reasons.addItems(lines)
        self._reasons.setVisible(bool(lines))
