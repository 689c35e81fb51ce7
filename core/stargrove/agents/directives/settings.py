"""The phrases that give a check, a scope, a name, a backend and a model."""

import re
from pathlib import Path
from typing import Any

from stargrove.agents.directives.clauses import CODE, END, START, Counts, Directive

BACKENDS = {
    "claude": r"claude(?:[ -]?code)?",
    "codex": r"(?:openai )?codex(?: cli)?",
    "grok": r"grok(?: build)?",
    "opencode": r"open ?code",
    "omp": r"omp|oh[ -]my[ -]pi",
    "builtin": r"(?:the |an? |my |our )?(?:built-? ?in(?: backend| agent)?|(?:local|offline) model)"
    r"|本地的?模型|内置的?(?:后端|智能体)?",
}
_BACKEND = rf"{START}(?P<backend>{'|'.join(BACKENDS.values())})(?![\w/-](?<=[ -~]))"
_MODEL_ID = r"[a-z][\w.:/-]*(?<=[a-z0-9])"
_KNOWN_MODEL = (
    r"(?:(?:openrouter|openai|anthropic|google|gemini|x-?ai|deepseek|qwen|ollama|mistral)/"
    r"|(?:gpt|claude|gemini|grok|deepseek|glm|kimi)-|qwen\d|o\d\b)[\w.:/-]*(?<=[a-z0-9])"
    r"|opus|sonnet|haiku"
)
_USING = rf"(?:{START}(?:use|using|with|w/|via|on|through) |(?:使用|用|通过|走) ?)"
# "Replace it with Claude" and "make it work with Codex" are about the code.
_ABOUT_THE_CODE = r"(?:replac|swap|compatib|integrat|\bwork|\btalk|switch|\bmake\b)[^,;.\n]*$"

_RUNNER = (
    r"pytest|python3? -m \w+|(?:uv|poetry|pdm|hatch) run|tox|nox|ruff|mypy|pyright|tsc|eslint|jest"
    r"|vitest|npm|npx|pnpm|yarn|bun|deno|cargo|mvn|gradle|dotnet|ctest|rspec|rake|bundle exec|mix"
    r"|phpunit|(?:swift|flutter|dart|go|zig|bazel) (?:test|vet|build)|node --test"
    r"|(?:python3?|py|node|ruby|perl|php|pwsh|(?:ba|z)?sh) [\w./-]+\.(?a:\w{2,3})"
    r"|(?:make|just) (?:test|check|lint|ci|build|all|verify)|\./[\w./-]*\w"
)
_NO_ARGUMENT = (
    r"pass(?:es|ing)?|succeeds?|is|are|and|to|again|exits?|green|with|using|in|for|until|then|as"
    r"|should|must|goes|works?|runs|via|on|the|clean(?:ly)?|has|needs|comes|but|at|only|so|when"
)
_ARGUMENT = r"(?a:[\w./-]*/\.\.\.|&&|\.(?= )|[\w./=:@*-]*[\w/*])"
_ARGUMENTS = rf"(?: (?!(?:{_NO_ARGUMENT}){END}){_ARGUMENT})*+"
_QUOTED = rf'`{CODE}+`|["“][^"“”\n]+["”]'
_COMMAND = rf"(?P<command>{_QUOTED}|{START}(?:{_RUNNER}){END}{_ARGUMENTS})"
_PASSES = (
    r"(?: ?(?:(?:must|should|has to|needs to|to|still|all) )?(?:pass(?:es|ing)?|succeeds?"
    r"|(?:is |goes |turns |comes back )?(?:green|clean)|exits? (?:with )?(?:0|zero))(?: again)?"
    r"| ?(?:能|要|必须|全部|都)*(?:通过|跑通|跑过|成功|全绿|变绿|不报错|过了?))"
    r"(?:为止|就?算完成|即可|才算完成?)?"
)

_PATH = rf"`{CODE}+`|(?a:[\w./\\*-]*[\w/\\*])"
_FOLDER = r"(?: (?:folders?|director(?:y|ies)|dirs?|files?)| ?(?:目录|文件夹|文件))?"
_USUAL_FOLDERS = ("src", "lib", "docs", "tests", "scripts", "examples")
_AND = r"(?:,? (?:and|or) |, ?| ?[、和与及] ?)"
_INSIDE = re.compile("(?: ?[下里内中]面?)?(?:的(?:文件|代码))?")


def find_check(directive: Directive) -> None:
    label = (
        r"(?:(?:completion )?check|tests?|verify|success|done when|检查|验证|验收|测试|完成)"
        r"(?: command|命令|标准|条件)?"
    )
    rules = (
        (rf"{START}(?:the )?{label} ?(?::|=|is |means |[是为用]) ?{_COMMAND}(?:{_PASSES})?", False),
        (
            rf"(?:{START}(?:(?:keep going |iterate )?until|till|(?:you['’]re |it['’]s )?"
            rf"(?:done|finished|stop) (?:when|once)) |直到 ?){_COMMAND}{_PASSES}",
            False,
        ),
        (
            rf"{START}(?:verif(?:y|ied)|check(?:ed)?|validate|confirm)(?: it| this| your work)? "
            rf"(?:with|using|via|by running|by) {_COMMAND}",
            False,
        ),
        (rf"{START}(?:run|use) {_COMMAND} (?:to (?:confirm|verify|check)|as the check)", False),
        (
            rf"(?:用|跑|运行|以|通过)(?:一下)? ?{_COMMAND} ?来?"
            r"(?:验证|检查|验收|确认|为准|作为检查)(?:没问题|一下)?",
            False,
        ),
        (rf"(?:跑通|跑过) ?{_COMMAND}(?: ?(?:为止|就?算完成|即可))?", True),
        (rf"(?:{START}(?:make sure|ensure) |确保 ?|保证 ?)?{_COMMAND}{_PASSES}", True),
    )
    for pattern, stays in rules:
        for match in directive.search(pattern):
            command = directive.words(match, "command")
            # `test_login` is a test's name, and no command.
            if " " in command or "/" in command or re.match(rf"{_RUNNER}|make$|just$", command):
                directive.take(match.span(), Counts.ANYWHERE, stays, check=command)
    unchecked = (
        r"\b(?:no|without a|skip the) check(?: needed| command)?\b"
        r"|(?:不用|不需要|无需|没有)(?:检查|验证)"
    )
    for match in directive.search(unchecked):
        directive.take(match.span(), Counts.ALONE, check=None)


def find_scope(directive: Directive, repo: Path | None) -> None:
    verb = r"(?:touch|change|edit|modify|work)(?:ing)?"
    cue = (
        rf"{START}(?:only {verb}|(?:only|just)(?= (?:inside|in|within|under) )|{verb} only"
        r"|(?:stay|keep (?:it|changes|edits))(?: to)?"
        r"|scoped? ?(?:[:=]|is|to)|(?:limit|restrict|confine)(?:ed)?(?: it| changes| edits)? to"
        rf"|(?:don['’]t|do not) {verb} (?:anything |files )?outside(?: of)?)"
        r"(?: files)?(?: (?:inside|in|within|under)\b)?(?: the\b)? ?"
        r"|(?:(?:只|仅)(?:能|许|允许|可以)?(?:修改|改动|改|动|碰)|(?:改动|修改)?范围(?:限定|限制|仅限)?[在于为是:]?"
        r"|仅限于?) ?"
    )
    one = rf"(?:{_PATH})(?![a-z0-9_]){_FOLDER}"
    for match in directive.search(rf"(?:{cue})(?P<paths>{one}(?:{_AND}{one})*)"):
        paths, end = list[str](), 0
        listed = re.compile(rf"(?:{_AND})?(?P<path>{_PATH}){_FOLDER}", re.IGNORECASE)
        for each in listed.finditer(match.string, *match.span("paths")):
            path = directive.words(each, "path")
            is_named = each.end() > each.end("path") or each["path"][0] == "`"
            if not (is_named or re.search(r"[/\\]|\.[a-z]", path) or _holds(repo, path)):
                break
            paths, end = [*paths, path], each.end()
        if paths:
            if inside := _INSIDE.match(directive.text, end):
                end = inside.end()
            # "It crashes only in src/a.py" is no scope.
            is_bare = re.match(r"(?:only|just) (?:in|within|under)", match[0], re.IGNORECASE)
            counts = Counts.ALONE if is_bare else Counts.ANYWHERE
            directive.take((match.start(), end), counts, scope=tuple(paths))


def find_name(directive: Directive) -> None:
    cue = (
        rf"{START}(?:(?:call|name) (?:it|this|the (?:agent|node|branch|task))"
        r"|(?:agent|branch) name:?|name ?[:=]|named|called) ?"
        r"|(?:名字|名称|起名|取名|命名|就叫)(?:就?叫做?|是|为|:)? ?|叫做? ?"
    )
    for match in directive.search(rf"(?:{cue})(?P<name>{_QUOTED}|\w[\w-]*)"):
        directive.take(match.span(), Counts.ALONE, name=directive.words(match, "name"))


def find_backend(directive: Directive) -> None:
    for match in directive.search(rf"{_USING}?open ?router{END}"):
        _take_if_for_the_agent(directive, match, openrouter=True)
    named = (
        rf"(?:{START}(?:(?:with|using|on|use) )?(?:the )?model(?: ?[:=]| is)? ?"
        r"|模型[:=用是为选]? ?)"
        rf"(?P<model>`{CODE}+`|(?a:{_MODEL_ID}))"
    )
    for match in directive.search(named):
        model = directive.words(match, "model")
        if re.search(r"[\d/]|^(?:opus|sonnet|haiku)$", model) or re.search("[:=]", match[0]):
            directive.take(match.span(), Counts.AT_AN_END, model=model)
    known = rf"{_USING}?(?:the )?{START}(?P<model>(?a:{_KNOWN_MODEL})){END}(?: model| ?模型)?"
    for match in directive.search(known):
        _take_if_for_the_agent(directive, match, model=directive.words(match, "model"))
    for pattern in (
        rf"(?:{START}(?:have|let|ask|get|tell|(?:hand|give) (?:it|this) to) "
        rf"|(?:让|叫|交给|请) ?){_BACKEND}(?: ?[去来])?",
        rf"(?:{START}(?:backend|agent) ?[:=] ?|后端[:=用是为选]? ?|{_USING})?"
        rf"{_BACKEND}(?: backend| ?[来去])?",
    ):
        for match in directive.search(pattern):
            name = next(n for n, p in BACKENDS.items() if re.fullmatch(p, match["backend"], re.I))
            _take_if_for_the_agent(directive, match, backend=name)


def _take_if_for_the_agent(directive: Directive, match: re.Match[str], **values: Any) -> None:
    is_bare = not re.match(rf"{_USING}|have|let|ask|get|tell|hand|give|[让叫交请]", match[0], re.I)
    before = directive.text[max(match.start() - 200, 0) : match.start()]
    is_doubtful = is_bare or re.search(_ABOUT_THE_CODE, before, re.IGNORECASE)
    directive.take(match.span(), Counts.ALONE if is_doubtful else Counts.AT_AN_END, **values)


def _holds(repo: Path | None, name: str) -> bool:
    """A usual folder counts even if it is yet to be made."""
    return name in _USUAL_FOLDERS or bool(repo and len(name) < 200 and (repo / name).exists())
