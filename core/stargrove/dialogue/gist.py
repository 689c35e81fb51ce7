"""A digest without a model: the sentences that say what was asked, settled and left open."""

import re
from collections.abc import Sequence

from stargrove.dialogue.extensions import Consolidation
from stargrove.dialogue.sentences import Embed, Sentence, by_centrality, sentences_of, take
from stargrove.forest.growth import opening_words
from stargrove.models.exchange import Part

ABOUT_BYTES, CONCLUDED_BYTES, MOST_OPEN = 240, 420, 3
# Conclusions and open questions are looked for in this many of the last messages.
LATEST = 8

DECIDES = re.compile(
    r"\b(let's (go|use|do|stick|take)|(i|we)('ll| will) (go|use|take|stick)|(i|we)('ve| have)? decided"
    r"|going with|settled on|in (short|summary|conclusion)|bottom line|i('d)? recommend)\b"
    r"|决定|就(用|选|这么|按)|定了|总之|综上|结论是",
    re.IGNORECASE,
)
LEAVES_OPEN = re.compile(
    r"\b(still (need|have to|don't|unsure|unclear|open)|not (yet )?sure|haven't (yet )?decided"
    r"|undecided|todo|open question|remains to|need to (check|find out|decide|figure))\b"
    r"|还没(想好|决定|定|确定|弄)|不确定|待定|还[得需要]+(确认|查|想|决定)|有待",
    re.IGNORECASE,
)
OFFERS_MORE = re.compile(
    r"\b(would you like|do you want me|want me to|shall i|anything else|(can|may) i help"
    r"|does (that|this) (help|make sense))\b|需要我|要我|还有(什么|其他|别的)|可以帮",
    re.IGNORECASE,
)


def gist_of(parts: Sequence[Part], embed: Embed | None = None) -> Consolidation:
    every = sentences_of(parts)
    latest_ids = {part.source_id for part in parts[-LATEST:]}
    latest = [sentence for sentence in every if sentence.part.source_id in latest_ids]
    still_open = _open(latest, parts[-1]) if parts else []
    decided = [
        s for s in latest if DECIDES.search(s.text) and not s.is_question and s not in still_open
    ]
    stated = [s for s in latest if s.part.role == "assistant" and not s.is_question]
    stated = [s for s in stated if not OFFERS_MORE.search(s.text) and s not in still_open]
    concluded = take(decided[::-1] or by_centrality(stated, every, embed), CONCLUDED_BYTES)
    asked = [s for s in every if s.part.role == "user"]
    topical = [s for s in asked if s not in concluded and s not in still_open] or asked or every
    ranked = list(take(by_centrality(topical, every, embed), ABOUT_BYTES))
    about = [s for s in ranked if len(s.terms) > 1] or ranked
    return Consolidation(
        _joined(about),
        _joined([sentence for sentence in concluded if sentence not in about]),
        "\n".join(sentence.text for sentence in still_open),
        opening_words(about[0].text) if about else "",
    )


def _open(latest: list[Sentence], last: Part) -> list[Sentence]:
    """Doubts that no later decision follows, and questions that the talk ended on."""
    decided_at = max(
        (s.place for s in latest if DECIDES.search(s.text) and s.part.role == "user"), default=-1
    )
    doubts = [
        s
        for s in latest
        if s.part.role == "user" and s.place > decided_at and LEAVES_OPEN.search(s.text)
    ]
    ending = [s for s in latest if s.part.source_id == last.source_id]
    if last.role == "user":
        unanswered = [s for s in ending if s.is_question]
    else:
        unanswered = [s for s in ending[-2:] if s.is_question and not OFFERS_MORE.search(s.text)]
    return list(dict.fromkeys([*doubts, *unanswered]))[-MOST_OPEN:]


def _joined(sentences: list[Sentence]) -> str:
    return re.sub(r"(?<=[。！？：]) ", "", " ".join(sentence.text for sentence in sentences))
