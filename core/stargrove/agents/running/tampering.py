"""Whether a check that passed can be believed, given what the agent has changed."""

import re
from pathlib import PurePosixPath

from stargrove.agents.git.command import fields
from stargrove.agents.git.worktree import Worktree
from stargrove.agents.records import Assignment
from stargrove.agents.running import verdicts
from stargrove.agents.running.verdicts import Verdict

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_OF_TESTS = frozenset({"test", "tests", "spec", "specs", "conftest", "pytest"})
_OF_CHECKS = _OF_TESTS | {"check", "checks", "verify", "ci", "lint"}


def after_passing(assignment: Assignment, worktree: Worktree) -> Verdict:
    """By names alone, so it catches the plain cases. Only the scope keeps a file from an agent.

    New tests, and files that the user named in the goal or the scope, are the agent's to write.
    """
    check = (assignment.check or "").replace("\\", "/")
    suspects = [
        path
        for path in worktree.changed_paths()
        if (_is_script_of(check, path) or _has_word(path, _OF_TESTS))
        and path not in assignment.scope
        and PurePosixPath(path).name not in assignment.goal
    ]
    if suspects:
        target = f"refs/heads/{worktree.target}"
        known = set(fields(worktree.repository.git("ls-tree", "-r", "-z", "--name-only", target)))
        suspects = [path for path in suspects if path in known]
    if any(_is_script_of(check, path) for path in suspects):
        return verdicts.CHECK_CHANGED
    return verdicts.TESTS_CHANGED if suspects else verdicts.PASSED


def _is_script_of(check: str, path: str) -> bool:
    """Not every file that a check names: `ruff check app.py` wants app.py changed."""
    is_named = re.search(rf"""(?:^|[\s"'=;&|(])(?:\./)?{re.escape(path)}(?![\w./-])""", check)
    return is_named is not None and _has_word(path, _OF_CHECKS)


def _has_word(path: str, words: frozenset[str]) -> bool:
    return not words.isdisjoint(word.lower() for word in _WORD.findall(path))
