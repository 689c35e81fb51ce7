"""Telling the phrases that fill the form from the goal, whose own words may look like them.

"30 minutes" is a cap in "Fix it, 30 minutes" and not in "Expire sessions after 30 minutes". So a
phrase counts by where it stands in its clause, and by how plainly it speaks of the agent.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import Any, NamedTuple

# What stands in for code between backticks, and for a phrase that a rule has taken.
CODE, TAKEN = "\ue000", "\ue001"
# Chinese leaves no space around a Latin word, so `\b` will not do.
START, END = r"(?<![a-z0-9_])", r"(?![a-z0-9_])"

_BREAK = re.compile(r"(?:[;!?、。()\n]|,(?!(?<=\d,)\d)|[.:](?=\s|$)|:(?=[^ -~])|\s[-–—]+\s|—+)+")
_FILLER = re.compile(
    rf"(?:[\s:&*+\-{TAKEN}]|{START}(?:and|also|but|then|please|thanks|it|its|it's|this|that|the|an?"
    r"|of|is|be|as|at|in|on|for|to|with|use|using|set|keep|run|you|should|can|may|have|has|only"
    rf"|just|total|overall|or|altogether|all|tops|agent|task|job|work|do|ok|okay|offline){END}"
    r"|请|帮我|麻烦|并且|而且|然后|另外|还有|以及|一共|总共|总计|即可|就行|就好|可以|完成|搞定|做完|改完|之?后"
    r"|任务|智能体|[并且和再就吧的了是为总用在来它给做])*+",
    re.IGNORECASE,
)
_NEGATED = re.compile(r"(?:\b(?:not|never|avoid|without)|n['’]t|不要?|别|无需)\s*$", re.IGNORECASE)
_OPENING = re.compile(
    r"\A\s*(?:[-*] (?=(?:goal|task|目标|任务)\s*[:：]))?"
    r"(?:[/$]stargrove\b:?\s*)?(?:please\s+|(?:can|could) you\s+|请你?|帮我|麻烦你?)*"
    r"(?:(?:start|spawn|launch|create|get|have|ask) an agent(?: node)?(?: to)?\s+"
    r"|(?:启动|派|开|让|创建)一个(?:智能体|agent)\s*[去来]?)?(?:(?:goal|task|目标|任务)\s*[:：]\s*)?",
    re.IGNORECASE,
)
_LOOSE_ENDS = re.compile(
    r"\A(?:[\s,;:，；：、。]|\.\s|(?:and|to|then)\s)+|(?:\s(?:and|then)|[\s,;:，；：、。(（]|(?<!\.)\.)\Z",
    re.IGNORECASE,
)


class Counts(IntEnum):
    """Where a phrase is taken for a setting: in a clause of nothing else, at either end of one,
    or wherever it is."""

    ALONE, AT_AN_END, ANYWHERE = range(3)


class Phrase(NamedTuple):
    """One that `stays` is also part of the goal, unless its clause says nothing else."""

    start: int
    end: int
    values: dict[str, Any]
    counts: Counts
    stays: bool = False


class Directive:
    """Rules search `text`, whose characters are in the same places as those of `typed`."""

    def __init__(self, typed: str) -> None:
        self.typed = typed
        plain = "".join(map(_narrow, typed))
        self.text = re.sub(r"(`{1,3}+)([^`]++)\1", lambda m: m[1] + CODE * len(m[2]) + m[1], plain)
        self._phrases: list[Phrase] = []

    def search(self, pattern: str) -> Iterator[re.Match[str]]:
        return re.finditer(pattern, self.text, re.IGNORECASE | re.MULTILINE)

    def words(self, match: re.Match[str], group: str) -> str:
        """As they were typed, less any quotes around them."""
        words = self.typed[slice(*match.span(group))]
        return (
            words.strip("`").strip()
            if words[:1] == "`"
            else re.sub(r'^["“](.*)["”]$', r"\1", words)
        )

    def take(
        self, span: tuple[int, int], counts: Counts, stays: bool = False, /, **values: Any
    ) -> None:
        """No later rule sees these characters."""
        start, end = span
        if TAKEN not in self.text[start:end] and not _NEGATED.search(
            self.text[max(start - 12, 0) : start]
        ):
            self._phrases.append(Phrase(start, end, values, counts, stays))
            self.text = self.text[:start] + TAKEN * (end - start) + self.text[end:]

    def settle(self) -> tuple[str, dict[str, list[Any]]]:
        """The goal in the user's own words, and all that was said for each field, in order."""
        values: dict[str, list[Any]] = {}
        cuts: list[tuple[int, int]] = []
        phrases = sorted(self._phrases, key=lambda phrase: phrase.start)
        for start, end, after in self._clauses():
            own = [phrase for phrase in phrases if start <= phrase.start < end]
            if own and _FILLER.fullmatch(self.text, start, end):
                in_brackets = self.text[start - 1 : start] == "(" and ")" in self.text[end:after]
                cuts.append((start - in_brackets, after))
            else:
                own = self._among_the_goal(own, start, end, cuts)
            for phrase in own:
                for name, value in phrase.values.items():
                    values.setdefault(name, []).append(value)
        return _tidied(_without(self.typed, cuts)), values

    def _clauses(self) -> Iterator[tuple[int, int, int]]:
        """Where each starts and ends, and where its punctuation ends."""
        start = 0
        for mark in _BREAK.finditer(self.text):
            yield start, mark.start(), mark.end()
            start = mark.end()
        yield start, len(self.text), len(self.text)

    def _among_the_goal(
        self, phrases: list[Phrase], start: int, end: int, cuts: list[tuple[int, int]]
    ) -> list[Phrase]:
        """A plain phrase at either end vouches for those between it and that end."""
        plain = [each for each in phrases if each.counts > Counts.ALONE and not each.stays]
        head = max(
            (p.end for p in plain if _FILLER.fullmatch(self.text, start, p.start)), default=0
        )
        tail = min(
            (p.start for p in plain if _FILLER.fullmatch(self.text, p.end, end)), default=end
        )
        inner = [p for p in phrases if p.counts == Counts.ANYWHERE and head <= p.start < tail]
        cuts += [(start, head), (tail, end), *(p[:2] for p in inner if not p.stays)]
        return [p for p in phrases if p in inner or not head <= p.start < tail]


def _narrow(character: str) -> str:
    """Full-width digits and punctuation, as a Chinese keyboard types them."""
    plain = unicodedata.normalize("NFKC", character)
    return plain if len(plain) == 1 else character


def _without(text: str, cuts: Iterable[tuple[int, int]]) -> str:
    kept, at = "", 0
    for start, end in sorted(cut for cut in cuts if cut[0] < cut[1]):
        kept = (kept + text[at:start]).rstrip(" ")
        at = max(at, end)
    return kept + text[at:]


def _tidied(goal: str) -> str:
    before = None
    while goal != before:
        before, goal = goal, _LOOSE_ENDS.sub("", _OPENING.sub("", goal)).strip()
    return goal
