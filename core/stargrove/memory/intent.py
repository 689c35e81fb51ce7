"""What the wording of a message says about its need for recall."""

import re
from dataclasses import dataclass

from stargrove.memory.own_voice import SENTENCE

# In UTF-8 bytes. A longer message brings its own material.
LONGEST_REQUEST = 600

POINTS_AT_THE_PAST = re.compile(
    r"\b(remember|recall|remind me (what|of|how|where|when)|last time"
    r"|(did|have) (i|we|you) (say|said|tell|told|mention|decide|discuss)\w*"
    r"|(i|we|you) (said|told you|mentioned|discussed|decided|talked)"
    r"|(what|where|who|when)('s| is| are| was) my|(where|what) do i (live|work)|about me)\b"
    r"|记得|上次|之前(说|聊|提|讨论)|(说|提|聊|讨论)过|我叫什么|我住(在)?哪"
    r"|我的.{1,8}是(什么|多少|哪)",
    re.IGNORECASE,
)
ASKS_FOR_ADVICE = re.compile(
    r"\b(recommend\w*|suggest\w*|advice|(should|shall|can|could|do) (i|we)"
    r"|(i|we) (need|want|could)|i'd like|thinking (of|about)|would you"
    r"|help me(?! understand)|(find|make|pick) me|(for|suits?) (me|us)|my|our|ideas?|best(?!-)"
    r"|better|good(?! (morning|night|evening))|plan|recipe|buy|worth|tips|draft)\b"
    r"|推荐|建议|该|好[？?]|合适|适合|值不值|值得|划算|规划|计划|安排|准备|想(?!知道|问|了解)"
    r"|怎么[做挑选办弄样]|注意|我的|我们|要不要|好不好|[行好]吗|靠谱|办法|有什么|有没有|难不难"
    r"|能不能|可以吗"
    r"|[吃喝买送做带选穿用点]点?(什么|啥|哪)|去哪|哪[个款种]",
    re.IGNORECASE,
)
STANDS_ALONE = re.compile(
    r"\b(explain|translate|define|describe|summari[sz]e|prove|synonyms?|means?|difference between"
    r"|who (was|won|wrote|invented)|poem|haiku|sonnet|limerick|story|joke|rewrite|proofread"
    r"|why (is|are|do|does|did)|how (did|does|many))\b"
    r"|^\W*(convert|solve|calculate|shorten|(sort|put) these|name (two|three|five)"
    r"|i don'?t (get|understand))\b|\bhow (is|are) \w+ (made|formed)"
    r"|解释|翻译|总结|什么意思|区别|是谁|为什么|[写作]一?首|故事|笑话|[改扩缩]写|分别是|怎么回事"
    r"|润色|等于|原理|什么是|起源|[近同反]义词",
    re.IGNORECASE,
)
# A message made of nothing but these only keeps the conversation going.
GOES_ON = re.compile(
    r"\b(go(ing)?|on|continue|carry|keep|next|more|another|one|again|try|tell|give|make|me|about"
    r"|that|this|it|s|is|and|then|so|why|how|what|else|please|can|could|you"
    r"|yes|no|ok(ay)?|sure|thanks?|good|great|better|shorter|longer|sounds|idea|do|ahead)\b"
    r"|继续|接着|然后|还有|再|来|说|讲|写|一[个点下遍]|[多短长]|详细|好的?|谢谢|可以|行|对|嗯|请"
    r"|[吧吗呢啊了]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Intent:
    """`cues` is above zero if the wording calls for what the user has said of themself."""

    cues: int
    points_at_the_past: bool
    only_goes_on: bool
    is_long: bool


def intent_of(message: str) -> Intent:
    is_long = len(message.encode()) > LONGEST_REQUEST
    request = _around_the_material(message) if is_long else message
    past = bool(POINTS_AT_THE_PAST.search(request))
    cues = past + bool(ASKS_FOR_ADVICE.search(request)) - bool(STANDS_ALONE.search(request))
    return Intent(cues, past, not past and _only_goes_on(message), is_long)


def _only_goes_on(text: str) -> bool:
    return not re.search(r"\w", GOES_ON.sub("", text))


def _around_the_material(message: str) -> str:
    """What is wanted of a long text is said in its first sentence or its last."""
    sentences = [each for each in SENTENCE.findall(message) if not _only_goes_on(each)] or [""]
    return f"{re.split('[:：]', sentences[0])[0]}\n{sentences[-1]}"
