"""Noticing a cap that the rules have missed, so that it is asked for and not passed over.

An amount that is left in the goal is doubted, unless its place shows that it is about the code.
"""

import re

from stargrove.agents.directives.clauses import END, START, Directive

_COUNT = (
    rf"\d[\d.,]{{0,15}}k?|{START}(?:an?|one|two|three|four|five|six|seven|eight|nine|ten|eleven"
    r"|twelve|[a-z]{3,5}(?:teen|ty)|hundred|thousand|dozen|half|few|several|couple(?: of)?)"
    r"|[零一二两三四五六七八九十百千万半几]{1,8}"
)
# Seconds and days are not here: nobody gives an agent those without saying whose they are.
_UNIT = (
    r"(?:m|mins?|minutes?|h|hrs?|hours?|dollars?|bucks?|cents?|usd|euros?|pounds?|quid|yuan|rmb"
    rf"|iterations?|rounds?|sub-?agents?){END}|[$€£]|分钟|小时|钟头|刻钟|美[元金分]|[刀元块轮]|次迭代"
)
_AMOUNT = re.compile(
    rf"(?:[$€£¥]|{START}usd) ?\.?\d[\d.,]{{0,15}}"
    rf"|(?<![\d.])(?:{_COUNT})[ -]?(?:more |多|个|半){{0,2}}(?:{_UNIT})",
    re.IGNORECASE,
)
_OF_THE_CODE = re.compile(
    rf"(?:{START}(?:from|to|after|every|than|by|the|(?<!and )an?|its|our|last|takes|costs)"
    r"|从|(?<![\d一二两三四五六七八九十])到|改[成为]|设[成为]|调[成为]|满|每月|每隔?|间隔) ?\Z",
    re.IGNORECASE,
)
_OF_THE_AGENT = re.compile(
    rf"{START}(?:budget|spend|afford|deadline|time ?(?:limit|box)|the agent|you(?:rself)?"
    rf"|stop|give up|quit|finish|done|wrap up|(?:no|not|don['’]t) (?:\w+ )?(?:more|longer)){END}"
    r"|预算|花|开销|费用|限时|时限|工期|智能体|给你|你有|就停|[别不]要?超过",
    re.IGNORECASE,
)
_NAMES_A_CAP = re.compile(
    rf"\A\W*+(?:(?:max(?:imum)?|total)[ -])?(?:budget|cost|time(?: ?limit)?|iter(?:ation)?s|depth"
    rf"|children|deadline){END}(?: ?[:=]| (?:is |of )?(?:{_COUNT}){END})"
    r"|\A\W*+(?:总?预算|限时|时限|费用上限)"
    r"|\A\W*+(?:时间|费用|深度|迭代(?:次数)?) ?(?:[:=\d]|[别不最上])"
    # A limit that opens a clause has nothing of the code to be about.
    rf"|\A\W*+(?:max(?:imum)?|at most|up to|(?:stop|give up) after) (?:{_COUNT}){END}"
    rf"|\A\W*+(?:最多|至多|顶多)[试跑做花用]? ?(?:{_COUNT})"
    r"|(?:done|finish(?:ed)?) (?:by|before) (?:\d|noon|tonight|tomorrow)"
    r"|点(?:之|以)?前(?:做完|完成|搞定)"
    r"|keep (?:it|costs?) (?:cheap|low|down)|省点钱|别花太多",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"(?:[^,;!?、。()\n.]|(?<=\d),(?=\d)|\.(?!\s))+")


def may_hold_a_cap(goal: str) -> bool:
    for clause in _CLAUSE.findall(Directive(goal).text):
        amounts = list(_AMOUNT.finditer(clause))
        if _NAMES_A_CAP.search(clause) or (amounts and _OF_THE_AGENT.search(clause)):
            return True
        if not all(_OF_THE_CODE.search(clause[max(m.start() - 8, 0) : m.start()]) for m in amounts):
            return True
    return False
