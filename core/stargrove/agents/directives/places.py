"""The phrases that name a repository, by its path or as one that agents have worked in."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from stargrove.agents.directives.clauses import CODE, START, Counts, Directive

# Each that is tried asks the disk about many folders.
LONGEST_PATH, MOST_PATHS = 400, 20

_CUE = (
    rf"(?P<cue>{START}(?:(?:in|inside|at|on|for|under|within) )?(?:the |my |our )?"
    r"(?:(?:repo(?:sitory)?|project|folder)(?: is| at| in| ?[:=])? ?)?"
    r"|(?:在|到)? ?(?:(?:仓库|项目|目录)(?:路径)?[:在是为]? ?)?)"
)
# Never `//host/share`, since asking whether it exists would open a connection.
_PATH_START = (
    r"""(?P<quote>[`"“']?)(?<![\w/.~-](?<=[ -~]))(?=~[/\\]|/[^/\s]|[a-z]:[/\\]|\.\.?[/\\])"""
)
_AFTER = re.compile(
    r"""[`"”']?(?: (?:repo(?:sitory)?|project)\b| ?(?:这个)?(?:仓库|项目|目录)?[里中下内]?面?的?)"""
)
# What is typed may be too long for a path, hold a null, or name a user who is not there.
_NO_PATH = (OSError, ValueError, RuntimeError)
_ANY_REPOSITORY = {"this", "the", "current", "my", "our", "same", "git", "whole", "entire", "a"}


def checkout_at(folder: Path) -> Path | None:
    """The one that holds `folder`. It asks no git, so a form can be filled where there is none."""
    with suppress(*_NO_PATH):
        if (folder := folder.expanduser().resolve()).is_dir():
            return next((at for at in (folder, *folder.parents) if (at / ".git").exists()), None)
    return None


def find_repository(directive: Directive, known: Mapping[str, Path]) -> Path | None:
    """`known` is by folder name, in lower case. One that is named but not found is `lost`."""
    found = _by_path(directive)
    for match in directive.search(
        rf"(?:{START}(?:in|on|for|of) (?:the |my |our )?|在 ?)(?P<name>(?a:[\w.-]+)|这个|当前)"
        r" ?(?P<kind>repo(?:sitory)?\b|project\b|仓库|项目)[里中]?"
    ):
        name = match["name"].lower()
        if name in known:
            found = found or known[name]
            directive.take(match.span(), Counts.ANYWHERE, repo=known[name])
        elif name in _ANY_REPOSITORY or not name.isascii():
            directive.take(match.span(), Counts.AT_AN_END)
        elif match["kind"].lower() not in ("project", "项目") and found is None:
            directive.take(match.span(), Counts.ANYWHERE, True, repo=None, lost=True)
    return found


def _by_path(directive: Directive) -> Path | None:
    starts = re.finditer(_CUE + _PATH_START, directive.typed.replace("：", ":"), re.IGNORECASE)
    for match in islice(starts, MOST_PATHS):
        if directive.text[match.end()] == CODE and match["quote"] != "`":
            continue  # an argument of a command
        rest = directive.typed[match.end() : match.end() + LONGEST_PATH].partition("\n")[0]
        typed = _longest_folder(rest) or re.split(r"""[\s,;，；。`"”'里中]|\.(?!\S)""", rest)[0]
        folder = Path.home() / typed[2:] if typed[0] == "~" else Path(typed).absolute()
        after = _AFTER.match(directive.typed, match.end() + len(typed))
        span = match.start(), after.end() if after else match.end() + len(typed)
        is_called_one = re.search("repo|仓库", match["cue"] + (after[0] if after else ""), re.I)
        root = checkout_at(folder)
        if root is not None and (is_called_one or typed[0] != "." or typed.startswith("..")):
            # A folder inside it also says where the work is.
            directive.take(span, Counts.ANYWHERE, not _is(folder.samefile, root), repo=root)
            return root
        is_the_users = match["cue"].strip() and re.match(r"~|\w:|/(?:home|Users)/", typed)
        if (is_called_one or is_the_users) and not _is(Path.is_file, folder):
            directive.take(span, Counts.ANYWHERE, repo=folder, lost=True)
            return None
    return None


def _longest_folder(text: str) -> str | None:
    """A path may hold spaces, and Chinese runs straight on after it."""
    for end in range(len(text), 1, -1):
        cuts_a_name = re.match(r"[A-Za-z0-9_/\\-]|\.\w", text[end:])
        is_whole = text[end - 1] not in " ." and not cuts_a_name
        if is_whole and _is(lambda path: path.expanduser().is_dir(), Path(text[:end])):
            # `~/code/` before a Chinese name that does not exist is not that name's folder.
            return None if text[end - 1] in "/\\" and text[end : end + 1].isalpha() else text[:end]
    return None


def _is(test: Callable[[Path], bool], path: Path) -> bool:
    with suppress(*_NO_PATH):
        return test(path)
    return False
