"""`stargrove support`, and `stargrove hand-off`."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

import typer

from stargrove import Grove, Handoff, Resolution, UserError
from stargrove.interfaces.cli.terminal import AsJson, complain, report

app = typer.Typer(help="Support work: resolutions, health, SLA and handoffs.")

Of = Annotated[str, typer.Argument(help="The subject, such as `user:42`.")]
Thread = Annotated[str, typer.Argument(help="The ticket or case.")]
Budget = Annotated[int, typer.Option(help="The most tokens that the text may have.")]
# The engine checks these, and names the choices in one sentence.
InLanguage = Annotated[Any, typer.Option(parser=str, metavar="en|zh_CN", help="Of our own words.")]
Private = Annotated[
    bool, typer.Option("--private", help="Include what is local only or withheld by a rule.")
]
STATUSES = "open|resolved|unresolved"


@app.command()
def resolve(
    subject: Of,
    thread: Thread,
    status: Annotated[Any, typer.Option(parser=str, metavar=STATUSES)] = "resolved",
    summary: Annotated[str | None, typer.Option(help="What was done.")] = None,
    metadata: Annotated[str, typer.Option(help="A JSON object of your own.")] = "{}",
    at: Annotated[str | None, typer.Option(help="When, in ISO 8601. UTC without a zone.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say how a thread stands. This replaces its summary and metadata too.

    Example: stargrove support resolve user:42 ticket-7 --summary "Refunded the second charge"
    """
    fields, when = _object(metadata), None if at is None else _instant(at)
    with Grove() as grove:
        made = grove.support.resolve(
            subject, thread, status, summary=summary, metadata=fields, at=when
        )
    report(as_json, made, [_in_words(made)])


@app.command()
def resolutions(
    subject: Of,
    status: Annotated[Any, typer.Option(parser=str, metavar=STATUSES)] = None,
    limit: int = 50,
    offset: int = 0,
    as_json: AsJson = False,
) -> None:
    """List how the threads stand, the last updated first.

    Example: stargrove support resolutions user:42 --status open
    """
    with Grove() as grove:
        found = grove.support.resolutions(subject, status=status, limit=limit, offset=offset)
    report(as_json, found, map(_in_words, found))


@app.command()
def health(subject: Of, language: InLanguage = "en", as_json: AsJson = False) -> None:
    """Show a subject's score from 0 to 100, and each factor in it.

    Example: stargrove support health user:42
    """
    with Grove() as grove:
        found = grove.support.health(subject, language=language)
    factors = (f"{factor.impact:+4d}  {factor.detail}" for factor in found.factors)
    report(as_json, found, [f"{found.score} of 100: {found.state.replace('_', ' ')}", *factors])


@app.command()
def sla(
    subject: Of,
    first_response_minutes: Annotated[float, typer.Option(help="The target.")] = 5,
    resolution_hours: Annotated[float, typer.Option(help="The target.")] = 24,
    as_json: AsJson = False,
) -> None:
    """Show how long threads waited, and list those in breach.

    Example: stargrove support sla user:42 --first-response-minutes 30
    """
    with Grove() as grove:
        found = grove.support.sla(
            subject,
            first_response_minutes=first_response_minutes,
            resolution_hours=resolution_hours,
        )

    def lines() -> Iterator[str]:
        yield f"Threads: {len(found.threads)} ({found.open} open, {found.resolved} resolved)"
        for name, mean, breaches in (
            ("First response", found.mean_first_response_seconds, found.first_response_breaches),
            ("Resolution", found.mean_resolution_seconds, found.resolution_breaches),
        ):
            length = "none yet" if mean is None else f"{timedelta(seconds=round(mean))} on average"
            yield f"{name}: {length}; breaches: {breaches}"
        for each in found.threads:
            late = ["first response"] * each.first_response_breached
            if late := late + ["resolution"] * each.resolution_breached:
                yield f"{_one_line(each.thread)}  {each.status}  late: {', '.join(late)}"

    report(as_json, found, lines())


@app.command()
def handoff(
    subject: Of,
    thread: Thread,
    reason: Annotated[str, typer.Option(help="Why it is handed off.")] = "escalation",
    max_tokens: Budget = 4000,
    language: InLanguage = "en",
    private: Private = False,
    as_json: AsJson = False,
) -> None:
    """Print all that the next person needs of a thread, and keep a receipt.

    Example: stargrove support handoff user:42 ticket-7 --reason "end of shift"
    """
    with Grove() as grove:
        made = grove.support.handoff(
            subject,
            thread,
            reason=reason,
            max_tokens=max_tokens,
            language=language,
            private=private,
        )
    _print(made, as_json)


def hand_off(
    session: str,
    max_tokens: Budget = 2000,
    language: InLanguage = "en",
    private: Private = False,
    as_json: AsJson = False,
) -> None:
    """Print a brief of a session, to paste to a colleague or another model.

    Example: stargrove hand-off SESSION --max-tokens 800
    """
    with Grove() as grove:
        made = grove.support.brief(
            session, max_tokens=max_tokens, language=language, private=private
        )
    _print(made, as_json)


def _print(made: Handoff, as_json: bool) -> None:
    report(as_json, made, [made.text])
    if not as_json and (made.withheld or made.masked):
        complain(f"Lines withheld: {made.withheld}. Lines with a secret masked: {made.masked}.")


def _in_words(resolution: Resolution) -> str:
    thread, summary = _one_line(resolution.thread), _one_line(resolution.summary or "")
    return f"{thread}  {resolution.status}  {resolution.updated_at.date()}  {summary}".rstrip()


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _object(typed: str) -> dict[str, Any]:
    try:
        fields = json.loads(typed)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise UserError("The metadata must be a JSON object; check its braces and quotes.")
    return fields


def _instant(typed: str) -> datetime:
    try:
        when = datetime.fromisoformat(typed.strip())
        return when.replace(tzinfo=when.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise UserError("That is not a time; give one like 2026-04-02T09:30Z.") from None
