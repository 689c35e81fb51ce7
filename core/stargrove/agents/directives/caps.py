"""The phrases that set caps."""

import re

from stargrove.agents.directives.clauses import END, START, Counts, Directive

_ONES = "zero one two three four five six seven eight nine ten eleven twelve"
_WORDS = {word: float(n) for n, word in enumerate(_ONES.split())} | {
    "fifteen": 15,
    "twenty": 20,
    "thirty": 30,
    "forty": 40,
    "fifty": 50,
    "sixty": 60,
    "ninety": 90,
    "a": 1,
    "an": 1,
    "a single": 1,
    "a couple of": 2,
    "a dozen": 12,
    "half a": 0.5,
    "half an": 0.5,
    "a quarter of an": 0.25,
    "a hundred": 100,
    "半": 0.5,
}
_HAN = {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "秒": 1, "分": 60, "小": 3600, "钟": 3600}
_SECONDS["刻"] = 900
_HAN_TENS = {"十": 10, "百": 100, "千": 1000}

_TENS = "(?:twenty|thirty|forty|fifty|sixty|ninety)"
_NUMBER = (
    # Never a piece of a number that these cannot read, such as 2,50 or 1k or 1-2 or 两万五.
    r"(?<![\d.])(?<!\d[,~/-])(?>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d{1,9}(?:\.\d+)?|\.\d+)"
    r"(?![\dk千万]|[,~/-]\d)"
    rf"|{START}(?:{_TENS}[- ](?:{'|'.join(_ONES.split()[1:10])})"
    rf"|{'|'.join(sorted(_WORDS, key=len)[::-1])})(?![a-z])"
    r"|(?<![零一二两三四五六七八九十百千万点到至\d])(?![一二两三四五六七八九]{2})"
    r"[零一二两三四五六七八九十百千]{1,7}+(?![万点])"
)
_AT_MOST = (
    r"at most|up to|no more than|not more than|max(?:imum)?(?: of)?|under|within|less than|below"
    r"|(?:limit(?:ed)?|cap(?:ped)?)(?: it| the (?:agent|run|cost|time)| yourself| at| to| of){0,3}"
    r"|(?:stop|give up|quit|time ?out) after"
    r"|(?:don['’]t|do not|never|not to) (?:(?:use|take|run) (?:more|longer) than|exceed|go over)"
    r"|最多|至多|顶多|(?:不要?|不能|不得|别)超过|上限|限制?[在为]?|控制在|只"
)
_OR_LESS = r"or (?:less|fewer)|at most|max(?:imum)?|limit|cap|[以之]?内|封顶|为限|以下"
_BUDGET = (
    r"budget(?: of| is)?|(?:(?:i )?(?:don['’]t|do not|never) (?:want to )?)?(?:spend(?:ing)?|pay)"
    r"(?: more than| over)?"
    r"|(?:max(?:imum)?[- ])?cost(?:ing)?|预算|(?:(?:最多|别|不要)?花(?:费|超过)?)|费用|成本"
)
_TIME = (
    r"time (?:limit|box|cap|budget)(?: of| is)?|give it|time-?box(?: it)?(?: to)?|限时|时限|时间"
)
_EACH = (
    r"(?:per|an?|each|/) ?(?:step|iteration)|每一?[个次]?(?:步骤?|轮|迭代)|单[步轮]|step|iteration"
)
_CHILDREN = (
    r"(?:sub-? ?agents?|child(?:ren)?(?: agents?| nodes?)?|helpers?|子(?:智能体|节点|任务|代理))"
)
_ITERATIONS = r"iterations?|iters?|rounds?|attempts?|tries|loops?|(?:次|轮)迭代|轮"


def find_caps(directive: Directive) -> None:
    """A cap that cannot be used, such as none at all or one in euros, is `unclear`."""
    _money(directive)
    _time(directive)
    _counts(directive)
    endless = (
        r"(?:unlimited|no (?:limit|cap) on) (?:budget|cost|time|iterations)"
        r"|no (?:budget|cost|time) (?:limit|cap)|no (?:limits|caps)"
        r"|不限(?:预算|时间?|次数|费用)|(?:预算|时间)不限"
    )
    for match in directive.search(endless):
        directive.take(match.span(), Counts.ALONE, unclear=True)


def read_number(words: str) -> float:
    words = words.lower()
    if words in _WORDS:
        return _WORDS[words]
    if words[0].isalpha() and words.isascii():
        return sum(_WORDS[word] for word in re.split("[- ]", words))
    if words.isascii():
        return float(words.replace(",", ""))
    total = digit = 0
    for character in words:
        if character in _HAN:
            digit = _HAN[character]
        else:
            total, digit = total + (digit or 1) * _HAN_TENS[character], 0
    # 一百五 is 150, and 一百零五 is 105.
    return total + digit * _HAN_TENS.get(words[-2:-1], 10) // 10


def _amount(cue: str, amount: str) -> str:
    """An amount with the words around it that say that it is a limit, and of what."""
    return (
        rf"(?P<before>(?:{START}(?:(?:with |on )?an? (?=budget|time)|for |in )?"
        rf"(?:{cue}|{_AT_MOST}|{_EACH}|timeout)[ :=]*){{0,4}})(?:{START}with an? )?(?:{amount})"
        rf"(?P<after>(?: ?(?:{cue}|{_OR_LESS}|{_EACH}){END}){{0,3}})"
    )


def _around(match: re.Match[str], pattern: str) -> bool:
    return bool(re.search(pattern, f"{match['before']} {match['after']}", re.IGNORECASE))


def _field(match: re.Match[str], whole: str) -> str:
    if _around(match, "step|步"):
        return f"step_{whole}"
    return f"iteration_{whole}" if _around(match, "iteration|轮|迭代") else whole


def _money(directive: Directive) -> None:
    amount = (
        rf"(?P<sign>(?:us)?\$|usd|[€£¥]) ?(?P<first>{_NUMBER})(?: ?usd)?|(?P<second>{_NUMBER})[ -]?"
        rf"(?P<unit>\$|(?:dollars?|bucks?|usd|cents?|euros?|pounds?|yuan|rmb){END}"
        r"|美元|美金|美分|刀|欧元|元|块钱?)"
    )
    for match in directive.search(_amount(_BUDGET, amount)):
        plain = _around(match, rf"budget|spend|预算|\bfor (?:{_AT_MOST})")
        counts = Counts.AT_AN_END if plain else Counts.ALONE
        unit, number = (match["sign"] or match["unit"]).lower(), match["first"] or match["second"]
        if re.match(r"[€£¥欧元块]|euro|pound|yuan|rmb", unit):
            directive.take(match.span(), counts, unclear=True)
        else:
            dollars = read_number(number) / (100 if unit.startswith(("cent", "美分")) else 1)
            directive.take(match.span(), counts, **{_field(match, "cost"): dollars})


def _time(directive: Directive) -> None:
    amount = (
        rf"(?P<number>{_NUMBER})[ -]?个?(?P<half>半)?"
        rf"(?P<unit>(?:s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|days?)(?![a-z])"
        r"|秒钟?|分钟|刻钟|小时|钟头)(?P<and_half> and a half)?"
        r"(?:(?: and)? ?(?P<minutes>\d\d?) ?(?:m|mins?|minutes|分钟?)(?![a-z]))?"
    )
    for match in directive.search(_amount(_TIME, amount)):
        number = read_number(match["number"]) + 0.5 * bool(match["half"] or match["and_half"])
        seconds = number * _SECONDS[match["unit"][0].lower()] + 60 * int(match["minutes"] or 0)
        counts = Counts.AT_AN_END if _around(match, "give it|box|限时") else Counts.ALONE
        directive.take(match.span(), counts, **{_field(match, "seconds"): seconds})


def _counts(directive: Directive) -> None:
    limit = rf"(?P<before>(?:{START}(?:(?:in|with|for|using) )?(?:{_AT_MOST}|in)[ :]*)?)"
    after = rf"(?P<after>(?: ?(?:{_OR_LESS}){END})?)"
    number = rf"(?P<number>{_NUMBER})"
    rules = (
        ("iterations", rf"{limit}(?:跑|做|试|迭代)? ?{number} ?(?:{_ITERATIONS}){END}{after}"),
        (
            "iterations",
            rf"{limit}(?:iterations|iters|迭代(?:次数)?)(?:{_AT_MOST})?[ :=]*{number} ?次?{after}",
        ),
        ("children", rf"{limit}(?:spawn |派生?|开|分)?{number} ?个?{_CHILDREN}{END}{after}"),
        ("children", rf"{limit}{_CHILDREN}(?:{_AT_MOST})?[ :=]*{number} ?个?{after}"),
        ("depth", rf"{limit}(?:depth|深度|层级)(?: of|{_AT_MOST})?[ :=为]*{number} ?层?{after}"),
        ("descendants", rf"{limit}{number} ?(?:descendants?|个?后代){after}"),
        ("depth", rf"{limit}{number} ?(?:levels? deep|层){after}"),
    )
    for field, pattern in rules:
        for match in directive.search(pattern):
            plain = field == "iterations" and re.search("iter|迭代", match[0], re.IGNORECASE)
            counts = Counts.AT_AN_END if plain and _around(match, r"\S") else Counts.ALONE
            directive.take(match.span(), counts, **{field: int(read_number(match["number"]))})
    alone = (
        rf"{START}(?:no|without|(?:don['’]t|do not) (?:spawn|use)(?: any)?) {_CHILDREN}"
        rf"|(?:don['’]t|do not) delegate"
        rf"|(?:不要?|别|无需|禁止)(?:派生?|创建|使用|用|开)?{_CHILDREN}"
    )
    for match in directive.search(alone):
        directive.take(match.span(), Counts.ALONE, depth=0)
