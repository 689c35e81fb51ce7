"""Telling what a user says of themself from what they only ask, imagine, quote or paste."""

import re
from dataclasses import dataclass

LONGEST_READ = 4000  # a longer message is mostly paste, and only its start is read
LONGEST_SENTENCE = 400


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE | re.MULTILINE)


QUOTED = re.compile(
    r'```.*?(?:```|\Z)|`[^`\n]*`|"[^"]*(?:"|\Z)|“[^”]*(?:”|\Z)|「[^」]*」|『[^』]*』|‘[^’\n]*’'
    r"|(?<![\w])'[^\n]*?'(?!\w)|(?<![^\n])[ \t]*>[^\n]*",
    re.DOTALL,
)
ROLE_PLAY = _any(
    r"\b(role-?\s?play\w*|pretend|let'?s play|in character|act as|play the (role|part))\b",
    r"角色扮演|扮演|假装|假扮|我们来玩|咱们来玩|跑团",
)
ROLE_PLAY_ENDS = _any(
    r"\b(stop|end|enough|done with|out of) (the |this )?(role|game|character|pretend)",
    r"(结束|退出|停止)(角色|扮演|游戏)|不玩了",
)
# From the start of the sentence that holds one of these, the rest is someone else's, or made up.
HANDS_OVER = _any(
    ROLE_PLAY.pattern,
    r"\b(translat(e|ion)|proofread|rewrite|rephrase|paraphrase|summari[sz]e|classify|polish this)\b",
    r"\b(correct|fix|check|edit|improve|shorten) (this|the following|these|my (grammar|essay))\b",
    r"\b(suppose|supposing|imagine|hypothetical\w*|let'?s say|assum(e|ing)|what if)\b",
    r"\b(got|received|forward\w*|past\w+) (this|the following)\b|\b(wrote|says|said|reads|sent)\b[^.?!\n]{0,30}:",
    r"\b(e-?mail|message|text|letter|post|review|note|comment|lyrics?) (from|below|says)\b",
    r"\b(story|poem|novel|character|fiction|monologue|dialogue|script|example|template)s?\b[^.?!\n]*:",
    r"^\s*(dear|hi|hello) \w+,\s*$|^\s*(from|subject|to):|^\s*(def|class|import|print|select)\b.*[(=:]",
    r"(?<![做当靠])(?<!靠我)(?<!一名)翻译|译成|润色|改写|校对|改得|改一下|改改|缩写|语病|总结|提炼|造句|例句|口吻|原话|原文|台词|歌词",
    r"假设|假如|设想|想象|比如[：:]|如下|(收到|发来|转发)[^。？！\n]{0,12}(短信|邮件|消息|私信|通知|一句|一段)",
    r"(说|写道|写的|留言|问)[：:]|^\s*(尊敬的|亲爱的)",
)
# These disown what came before them.
POINTS_BACK = _any(
    r"\b(continue|finish) (the|this|my) (story|scene|poem|chapter|novel)|\b(just kidding|jk|lol)\b",
    r"\b(translate|proofread|rewrite|rephrase|correct) (that|it|the above)\b|\bmore like that\b",
    r"\b(how many|how much) (\w+ ){0,3}(left|in total|altogether)\b|\b(who|which \w+) (said|wrote|sang)\b",
    r"(接着|继续)(往下)?写|续写|(上面|以上|这句|这段)[^。？！\n]{0,8}(翻译|译成|润色|改|语病)|开玩笑|这个梗",
    r"(还剩|现在有|一共有?)(几|多少)|^\s*翻译(成|一下)[^：:\n]*$",
)
UNREAL = _any(
    r"\b(if|unless|whether|wish|would|might|someday|dream(t|ed)?|literally)\b|'d\b",
    r"\b(maybe|perhaps)\b(?! (\d|(an? (hour|day|week|mile)|half|once|twice|two|three|five|ten)\b))",
    # What a doctor says of the user is as good as their own word.
    r"(?<!doctor )(?<!dentist )(?<!physio )(?<!\bgp )(?<!\bvet )\b(says?|said|told|tells?)\b",
    r"\b(claims?|thinks?)\b",
    r"如果|要是|万一|希望|但愿|也许|可能|说不定|梦见|梦到|是不是|该不该|要不要|说过|有人说|他说|她说|真是个",
)
QUESTION = _any(
    r"[?？]\s*$",
    r"^\W*(so |and |but )?(what|why|how|who|whom|where|which|should|can|could|do|does|did|am|is|are)\b",
    r"(吗|呢)\W*$|如何|(?<![不没])(怎么|什么|哪|多少)(?![儿里]?[都也])",
)
FIRST_PERSON = _any(
    r"\b(i|i'm|im|i've|my|we|we're|we've|our|mine)\b|\b(to|gives?|makes?|keeps?) me\b|\bhere[.,!]",
    r"我|本人|咱|俺|家里|老家|从小|孩子|女儿|儿子|老公|老婆|公司|吃素|宝宝|房东",
)
REQUEST = _any(
    r"^\W*(please|give|tell|show|help|write|make|explain|list|find|suggest|recommend|thanks?)\b",
    r"^\W*(i|we)('m| am| just| really| still)* (need|want|mean|meant|think|guess|see|wonder|forgot|heard|"
    r"don'?t (get|understand|know|follow)|confused|lost(?! (my|our|\d))|stuck|bored|curious|not sure|have a (\w+ )?question)\b",
    r"^\W*(请|帮|给我|告诉我|教我|替我|麻烦|谢谢)|^\W*我(想问|想知道|想要|要|需要|觉得|没听懂|没看懂|不懂|不明白|有个问题)",
)
SENTENCE = re.compile(r"(?:[^.!?。！？\n]|\.(?=[^\s.]))+[.!?。！？]*")
CLAUSE_END = re.compile(r"[,;，；]|\s[-–—]\s")
SPEAKER = re.compile(r"^([^\W\d][\w .'-]{0,24})[:：]\s?", re.MULTILINE)
THE_USER = {"user", "me", "human", "customer", "我", "用户"}


@dataclass(frozen=True)
class Remark:
    """A sentence, or the start of one, that the user asserts."""

    start: int
    text: str
    personal: bool


def remarks(text: str, *, transcript: bool = False) -> list[Remark]:
    """In a `transcript`, a line that starts with a name belongs to that speaker."""
    own = _blanked(text[:LONGEST_READ], transcript)
    if POINTS_BACK.search(own):
        return []
    handover = HANDS_OVER.search(own)
    found = []
    for sentence in SENTENCE.finditer(own):
        if handover and sentence.end() > handover.start():
            break
        start, end = _asserted(own, *sentence.span())
        words = own[start:end]
        if 0 < len(words) <= LONGEST_SENTENCE and not REQUEST.search(words):
            found.append(Remark(start, text[start:end], bool(FIRST_PERSON.search(words))))
    return found


def is_playing(earlier_messages: list[str]) -> bool:
    """Whether the user's earlier messages, newest first, left a role-play running."""
    for text in earlier_messages:
        if ROLE_PLAY_ENDS.search(text[:LONGEST_READ]):
            return False
        if ROLE_PLAY.search(text[:LONGEST_READ]):
            return True
    return False


def _blanked(text: str, transcript: bool) -> str:
    """With line breaks in place of other people's words, so that positions still hold."""
    own = re.sub(r"(?<=\w)’(?=\w)", "'", text)
    labels = list(SPEAKER.finditer(own))
    names = [label[1].lower() for label in labels]
    if labels and (transcript or len(set(names)) < len(names) or THE_USER & set(names)):
        for label, name, end in zip(
            labels, names, [*(m.start() for m in labels[1:]), len(own)], strict=True
        ):
            stop = label.end() if name in THE_USER else end
            own = own[: label.start()] + "\n" * (stop - label.start()) + own[stop:]
    return QUOTED.sub(lambda quote: "\n" * len(quote[0]), own)


def _asserted(own: str, start: int, end: int) -> tuple[int, int]:
    """The sentence up to its first clause that asks or imagines."""
    start += len(own[start:end]) - len(own[start:end].lstrip())
    kept = clause_start = start
    for clause_end in [*(mark.start() for mark in CLAUSE_END.finditer(own, start, end)), end]:
        clause = own[clause_start:clause_end]
        if (
            QUESTION.search(clause)
            or UNREAL.search(clause)
            or (kept > start and REQUEST.search(clause))
        ):
            break
        kept = clause_start = clause_end
    return start, start + len(own[start:kept].rstrip())
