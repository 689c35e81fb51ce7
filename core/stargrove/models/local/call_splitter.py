"""Keeping a model's calls apart from its words, as the text streams in."""

import re

from stargrove.models.exchange import Delta


class CallSplitter:
    """Everything from the first `opener` on is markup, unless a backtick quotes that opener.

    A model may also call from inside its reasoning. That counts only if no answer follows.
    """

    def __init__(self, opener: str) -> None:
        self._words, self._thoughts = _Watch(opener), _Watch(opener)

    @property
    def markup(self) -> str:
        """So far, outside the reasoning."""
        return self._words.held.lstrip() if self._words.is_open else ""

    def feed(self, delta: Delta) -> Delta:
        reasoning = self._thoughts.feed(delta.reasoning)
        if delta.text:
            reasoning += self._thoughts.release()
        return Delta(self._words.feed(delta.text), reasoning)

    def cut_back_to_opener(self) -> None:
        self._words.held = self._words.opener

    def finish(self, *, cut_off: bool) -> tuple[Delta, str]:
        """What was held back and is no call after all, and the markup."""
        if self._words.is_open:
            return Delta(), self._words.release()
        if self._thoughts.is_open and not cut_off:
            return Delta(), self._thoughts.release()
        return Delta(self._words.release(), self._thoughts.release()), ""


class _Watch:
    def __init__(self, opener: str) -> None:
        self.opener, self.held, self.is_open = opener, "", False
        self._unquoted = re.compile(f"(?<!`){re.escape(opener)}")
        self._last_shown = " "

    def feed(self, text: str) -> str:
        self.held += text
        if self.is_open:
            return ""
        held = self.held
        if found := self._unquoted.search(self._last_shown + held, 1):
            self.is_open, start = True, found.start() - 1
        else:
            lengths = reversed(range(len(self.opener)))
            start = len(held) - next(n for n in lengths if held.endswith(self.opener[:n]))
        # What may be the start of the opener waits, and so does the space before it.
        shown = held[:start].rstrip()
        self.held, self._last_shown = held[len(shown) :], shown[-1:] or self._last_shown
        return shown

    def release(self) -> str:
        held, self.held, self.is_open = self.held, "", False
        return held
