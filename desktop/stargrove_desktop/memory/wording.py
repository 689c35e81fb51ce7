"""Memory's terms in the user's language."""

from datetime import datetime

from PySide6.QtCore import QDateTime, QLocale

from stargrove import IndexStatus
from stargrove_desktop.language import explain, tr


def day(moment: datetime) -> str:
    local = QDateTime.fromSecsSinceEpoch(int(moment.timestamp()))
    return QLocale().toString(local.date(), "yyyy-MM-dd")


def one_line(text: str, most: int = 300) -> str:
    return " ".join(text[:most].split())


def memory_kinds() -> dict[str, str]:
    return {
        "fact": tr("Fact"),
        "preference": tr("Preference"),
        "decision": tr("Decision"),
        "procedure": tr("Procedure"),
        "summary": tr("Summary"),
        "artifact": tr("File or link"),
    }


def role_name(role: str) -> str:
    return {
        "user": tr("You"),
        "assistant": tr("Model"),
        "system": tr("System prompt"),
        "recall": tr("Recall"),
        "file": tr("Document"),
        "tools": tr("Tools"),
        "note": tr("Scope, summary or reference"),
        "insight": tr("Insight"),
        "call": tr("Tool call"),
        "result": tr("Tool result"),
        "message": tr("Message"),
        "document": tr("Document"),
        "memory": tr("Memory"),
    }.get(role, role)


def index_line(status: IndexStatus) -> str:
    """Empty when there is nothing to say."""
    if status.problem is not None:
        return explain(status.problem)
    working = tr("Indexing: {count} to go", count=max(status.uncompiled, status.unembedded))
    if status.seconds_left is not None and status.seconds_left >= 60:
        working += tr(", about {count} min", count=round(status.seconds_left / 60))
    return {
        "working": working,
        "paused": tr("Indexing is paused."),
        "on_battery": tr("Indexing waits for mains power."),
        "needs_approval": tr(
            "Indexing would send about {count} tokens to a provider.",
            count=f"{status.remote_tokens:,}",
        ),
        "monthly_cap": tr("Indexing has reached this month's cap for providers."),
    }.get(status.state, "")
