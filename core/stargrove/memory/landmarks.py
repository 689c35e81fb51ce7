"""The topics of `landmarks.toml`, which recall steers by."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from stargrove.memory.terms import HAN

# A Chinese character counts as a word, so that a phrase is a run of words in either language.
WORD = re.compile(f"[{HAN}]|[a-z0-9]+")
LONGEST_PHRASE = 5


@dataclass(frozen=True)
class Topic:
    name: str
    words: str
    heeds: Sequence[str] = ()
    asks: Sequence[str] = ()
    facts: Sequence[str] = ()

    @property
    def examples(self) -> list[str]:
        return [*self.asks, *self.facts]


@cache
def topics() -> list[Topic]:
    return [Topic(name, **fields) for name, fields in _file()["topic"].items()]


def self_contained() -> list[str]:
    return list(_file()["self_contained"])


def landmark_texts() -> list[str]:
    examples = (text for topic in topics() for text in topic.examples)
    return list(dict.fromkeys([*self_contained(), *examples]))


def topics_named_in(text: str) -> set[str]:
    words, phrases = tuple(WORD.findall(text.lower())), _phrases()
    found: set[str] = set()
    covered = 0
    for start in range(len(words)):
        for end in range(min(start + LONGEST_PHRASE, len(words)), max(start, covered), -1):
            if named := phrases.get(words[start:end]):
                found |= named
                covered = end
                break
    return found


@cache
def _file() -> dict[str, Any]:
    return tomllib.loads(files("stargrove_resources").joinpath("landmarks.toml").read_text("utf-8"))


@cache
def _phrases() -> dict[tuple[str, ...], set[str]]:
    phrases = defaultdict[tuple[str, ...], set[str]](set)
    for topic in topics():
        for word in topic.words.split():
            for form in _forms(word) if word.isascii() else [word]:
                phrases[tuple(WORD.findall(form))].add(topic.name)
    return dict(phrases)


def _forms(word: str) -> list[str]:
    """Endings are added and never removed, so "painting" can be listed without "paint"."""
    plural = re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|x|ch|sh|to|go)$", r"\1e", word)) + "s"
    stem = word.removesuffix("e")
    # "Car" must not match "caring".
    return [word, f"{word}s", plural, *([f"{stem}ed", f"{stem}ing"] if len(word) > 3 else [])]
