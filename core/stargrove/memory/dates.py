"""The days, months and years that a task names, in English or Chinese."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from stargrove.forest.records import moment

MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
MONTH = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
DAY, YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b", r"(?P<year>(?:19|20)\d\d)(?!\d)"
# From the most exact. A bare month needs a preposition, since "may" and "march" are verbs too.
FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"(?:{YEAR}年)?(?P<month>\d\d?)月(?:(?P<day>\d\d?)[日号])?",
        rf"\b{DAY} (?:of )?{MONTH}(?:,? ?{YEAR})?",
        rf"\b{MONTH} {DAY}(?:,? ?{YEAR})?",
        rf"\b{MONTH},? (?:of )?{YEAR}",
        rf"\b(?:in|during|since|last|of|early|late) {MONTH}",
        rf"\b(?:in|during|of) {YEAR}",
        rf"{YEAR}年",
    )
]
# Days before now, from and to.
RELATIVE = {
    r"\byesterday\b|昨天": (2, 0),
    r"\blast week\b|上周|上个?星期": (14, 0),
    r"\blast month\b|上个?月": (62, 7),
    r"\blast year\b|去年": (730, 30),
}
DAY_SECONDS = 86400


def named_periods(text: str, now: float) -> list[tuple[float, float]]:
    """A date without a year is the latest one up to `now`."""
    periods = [
        (now - start * DAY_SECONDS, now - end * DAY_SECONDS)
        for words, (start, end) in RELATIVE.items()
        if re.search(words, text, re.IGNORECASE)
    ]
    for form in FORMS:
        for match in form.finditer(text):
            with suppress(ValueError, OverflowError):
                periods.append(_period(match.groupdict(), moment(now)))
        text = form.sub(" ", text)
    return periods


def _period(named: dict[str, str | None], now: datetime) -> tuple[float, float]:
    name, day = named.get("name"), named.get("day")
    month = MONTHS.index(name[:3].lower()) + 1 if name else int(named.get("month") or 0)
    start = datetime(int(named.get("year") or now.year), month or 1, int(day or 1), tzinfo=UTC)
    if not named.get("year") and start > now:
        start = start.replace(year=start.year - 1)
    days = 1 if day else 31 if month else 365
    return start.timestamp(), (start + timedelta(days)).timestamp()
