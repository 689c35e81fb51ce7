"""Translating what the runner wrote down in English, such as why a node ended."""

import re
from functools import cache
from string import Formatter
from xml.etree import ElementTree

from PySide6.QtCore import QCoreApplication

from stargrove import Node
from stargrove_desktop.language import CONTEXT, is_chinese, tr
from stargrove_desktop.theme import resource

LONGEST, LONGEST_REASON = 1000, 240
FEWEST_FIXED = 20  # characters, without which a template would fit an agent's own words too


def reason_of(node: Node) -> str:
    """Why it ended or paused, as one short line."""
    reason = " ".join(translated(node.reason).split())
    return reason[:LONGEST_REASON] + "…" * (len(reason) > LONGEST_REASON)


def translated(text: str) -> str:
    """Stargrove's own sentences, also with values filled in. Any other words stay as they are."""
    if len(text) > LONGEST or not is_chinese():
        return text
    if (whole := QCoreApplication.translate(CONTEXT, text)) != text:
        return whole
    for template, fixed in _templates().items():
        if all(words in text for words in fixed) and (
            found := re.fullmatch(_pattern(template), text, re.DOTALL)
        ):
            return tr(template, **found.groupdict())
    return text


@cache
def _templates() -> dict[str, list[str]]:
    """Each with its fixed words. A compiled translation cannot list its sources."""
    sources = ElementTree.parse(str(resource("translations/zh_CN.ts"))).iter("source")
    templates = (source.text for source in sources if source.text and "{" in source.text)
    fixed = {each: [words for words, *_ in Formatter().parse(each)] for each in templates}
    return {each: words for each, words in fixed.items() if sum(map(len, words)) >= FEWEST_FIXED}


def _pattern(template: str) -> str:
    pattern = ""
    for words, field, *_ in Formatter().parse(template):
        pattern += re.escape(words)
        if field:
            pattern += f"(?P={field})" if f"(?P<{field}>" in pattern else f"(?P<{field}>.*?)"
    return pattern
