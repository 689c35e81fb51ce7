"""The small print under a message."""

from PySide6.QtCore import QDateTime, QLocale

from stargrove import Message
from stargrove_desktop.language import tr


def ending_note(message: Message) -> str:
    notes = {
        "length": tr("The answer reached its length limit."),
        "stopped": tr("You stopped this answer."),
        "failed": tr("This answer broke off."),
        "interrupted": tr("This answer was interrupted."),
    }
    if message.ending == "complete" and not message.text.strip():
        return tr("The model gave no answer.")
    return notes.get(message.ending or "", "")


def dollars(cost: float) -> str:
    return f"${cost:.{2 if cost >= 0.1 else 4}f}" if cost >= 0.0001 else "< $0.0001"


def usage_line(message: Message, model_title: str) -> str:
    parts = [model_title]
    if message.answer_tokens:
        parts.append(tr("{count} tokens", count=message.answer_tokens))
    if message.cost:
        parts.append(dollars(message.cost))
    if message.summarised:
        parts.append(tr("older messages summarised"))
    if message.left_out:
        parts.append(tr("older messages left out"))
    return " · ".join(filter(None, parts))


def usage_details(message: Message) -> str:
    said_at = QDateTime.fromSecsSinceEpoch(int(message.occurred_at.timestamp()))
    lines = [QLocale().toString(said_at, QLocale.FormatType.ShortFormat)]
    if message.prompt_tokens is not None:
        lines.append(
            tr(
                "Prompt: {count} tokens, {cached} of them cached",
                count=message.prompt_tokens,
                cached=message.cached_tokens or 0,
            )
        )
    if message.summarised:
        lines.append(tr("Messages that a summary stood for: {count}", count=message.summarised))
    if message.left_out:
        lines.append(tr("Messages that did not fit the context: {count}", count=message.left_out))
    return "\n".join(lines)
