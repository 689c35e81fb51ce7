"""Turning a directive in plain language into a filled form. Nothing runs."""

import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from itertools import count
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

from stargrove.agents.caps import require_valid
from stargrove.agents.directives.caps import find_caps
from stargrove.agents.directives.clauses import Directive
from stargrove.agents.directives.doubts import may_hold_a_cap
from stargrove.agents.directives.model_reading import read_with
from stargrove.agents.directives.places import checkout_at, find_repository
from stargrove.agents.directives.settings import find_backend, find_check, find_name, find_scope
from stargrove.agents.directives.usual_checks import usual_check
from stargrove.agents.git.repository import branch_name
from stargrove.agents.git.scope import tidy_scope
from stargrove.agents.node_rows import select_nodes
from stargrove.agents.records import Assignment, Caps, Node
from stargrove.dialogue.background_model import BackgroundModel
from stargrove.errors import UserError
from stargrove.forest.records import Session, load_session
from stargrove.forest.spaces import Space
from stargrove.memory.terms import HAN_RUN, STOP_WORDS, WORD
from stargrove.models.exchange import Part
from stargrove.policy.lineage import subject_source

DraftField = Literal["goal", "repo", "name", "check", "scope", "backend", "model", "caps"]

FIELDS: tuple[DraftField, ...] = get_args(DraftField)
CAPS = {each.name for each in fields(Caps)}
LONGEST_DIRECTIVE, NAME_WORDS, NAME_LENGTH = 20_000, 3, 28
SHORT_MODEL_NAMES = ("opus", "sonnet", "haiku")
# A default must not defeat a cap that the user gave. The totals are never raised this way.
WITHIN = {
    "step_cost": "iteration_cost",
    "step_seconds": "iteration_seconds",
    "children": "descendants",
}
# One short clause holds no setting that is worth the wait for a model.
MORE_THAN_A_GOAL = re.compile(r"[,;，；。\n`$/\d]|\. |.{60}")

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class AssignmentDraft:
    """A form for the user to confirm. What the directive did not say has its default.

    `stated` are the fields that came from the directive, and `missing` those to ask about, in
    order. A `check` that is not among the stated is a suggestion from the repository's own files.
    `caps` is missing if the directive may hold a limit that was not understood.
    """

    goal: str = ""
    repo: Path | None = None
    name: str = ""
    check: str | None = None
    scope: tuple[str, ...] = ()
    backend: str = "builtin"
    model: str | None = None
    openrouter: bool = False
    caps: Caps = field(default_factory=Caps)
    stated: tuple[DraftField, ...] = ()
    missing: tuple[DraftField, ...] = ()

    def assignment(self) -> Assignment:
        """Raises UserError while the goal or the repository is missing."""
        if not self.goal or self.repo is None:
            raise UserError("An agent needs a goal and a repository; fill them in.")
        return Assignment(
            self.goal,
            self.repo,
            self.name,
            check=self.check,
            scope=self.scope,
            backend=self.backend,
            model=self.model,
            openrouter=self.openrouter,
            caps=self.caps,
        )


class Drafter:
    def __init__(self, space: Space, background: BackgroundModel) -> None:
        self._space, self._background = space, background

    def draft(
        self,
        directive: str,
        session_id: str | None = None,
        *,
        repo: Path | str | None = None,
        stop: threading.Event | None = None,
    ) -> AssignmentDraft:
        """`repo` is the folder to assume if the directive names none. It may wait on a model."""
        if len(directive) > LONGEST_DIRECTIVE:
            raise UserError(
                "A directive holds at most {limit} characters; put the details in a file of the "
                "repository.",
                limit=f"{LONGEST_DIRECTIVE:,}",
            )
        with self._space.read() as transaction:
            session = None if session_id is None else load_session(transaction, session_id)
            earlier = select_nodes(transaction, "n.parent_id IS NULL AND n.repo != ''")
            subjects = "SELECT key FROM subjects WHERE space = ?"
            keys = transaction.column(subjects, (transaction.space,))
        usual = (checkout_at(Path(repo)) if repo else None) or _usual_repository(session, earlier)
        known = [*(Path(node.assignment.repo) for node in earlier), *filter(None, [usual])]
        goal, values = _by_rules(directive, usual, {each.name.lower(): each for each in known})
        reader = self._background.choose(session.settings.model if session else None)
        if reader and MORE_THAN_A_GOAL.search(goal):
            # Without a session it may be about any subject, and one of them may be local only.
            sources = [session.id] if session else map(subject_source, keys)
            part = Part("user", directive, also_from=tuple(sources))
            read = read_with(self._background, reader, part, stop or threading.Event())
            # A model may take the goal's own price for a budget, so its caps are asked about.
            values = (
                read | values | ({"unclear": True} if CAPS & read.keys() - values.keys() else {})
            )
        return _filled(goal, values, usual, earlier)


def _usual_repository(session: Session | None, earlier: list[Node]) -> Path | None:
    """Where the last agent of this session, or of its subject, worked."""
    for node in reversed(earlier):
        if session and (node.origin_id == session.id or node.subject == session.subject):
            return checkout_at(Path(node.assignment.repo))
    return None


def _by_rules(typed: str, usual: Path | None, known: dict[str, Path]) -> tuple[str, dict[str, Any]]:
    directive = Directive(typed)
    repo = find_repository(directive, known) or usual
    find_check(directive)
    find_scope(directive, repo)
    find_backend(directive)
    find_caps(directive)
    find_name(directive)
    goal, said = directive.settle()
    values = {name: given[-1] for name, given in said.items()}
    # Of two sums for one cap, the lower stands until the user has chosen.
    torn = {name: min(said[name]) for name in CAPS & said.keys() if len(set(said[name])) > 1}
    return goal, values | torn | ({"unclear": True} if torn or may_hold_a_cap(goal) else {})


def _filled(
    goal: str, values: dict[str, Any], usual: Path | None, earlier: list[Node]
) -> AssignmentDraft:
    """What was said and cannot be used is asked for again, never passed over."""
    repo = values.get("repo", usual)
    is_found = repo is not None and not values.get("lost")
    check = values.get("check", usual_check(repo) if repo and is_found else None)
    taken = {n.name.casefold() for n in earlier if n.outcome is None and n.assignment.repo == repo}
    name = _usable(branch_name, values.get("name", "")) and values["name"]
    scope = _usable(tidy_scope, values.get("scope", ()))
    caps, are_clear = _caps(values)
    model = values.get("model")
    # Only Claude Code knows its models by these short names.
    backend = values.get("backend", "claude" if model in SHORT_MODEL_NAMES else "builtin")
    gaps = {
        "goal": not goal,
        "repo": not is_found,
        "name": "name" in values and (not name or name.casefold() in taken),
        "check": check is None and "check" not in values,
        "scope": scope is None,
        "caps": not are_clear,
    }
    missing = tuple(each for each in FIELDS if gaps.get(each))
    said = {*values, *["goal"] * bool(goal), *["caps"] * bool(CAPS & values.keys())}
    return AssignmentDraft(
        goal=goal,
        repo=repo,
        name=name or _name_for(goal, taken),
        check=check,
        scope=scope or (),
        backend=backend,
        model=model,
        openrouter=values.get("openrouter", False),
        caps=caps,
        stated=tuple(each for each in FIELDS if each in said and each not in missing),
        missing=missing,
    )


def _usable(tidy: Callable[[Any], T], value: object) -> T | None:
    try:
        return tidy(value)
    except UserError:
        return None


def _caps(values: dict[str, Any]) -> tuple[Caps, bool]:
    """With whether all that was said of them could be used."""
    caps, are_clear = Caps(), not values.get("unclear")
    for name in CAPS & values.keys():
        try:
            require_valid(changed := replace(caps, **{name: values[name]}))
            caps = changed
        except UserError:
            are_clear = False
    for inner, outer in WITHIN.items():
        if inner in values and outer not in values:
            caps = replace(caps, **{outer: max(getattr(caps, inner), getattr(caps, outer))})
    return caps, are_clear


def _name_for(goal: str, taken: set[str]) -> str:
    """The goal's first telling words. A Chinese goal is named in Chinese."""
    words = [word for word in WORD.findall(goal[:300].lower()) if word not in STOP_WORDS]
    stem = ""
    for word in words[:NAME_WORDS]:
        word = word.lstrip("把给将让")[:8] if HAN_RUN.match(word) else word
        if len(stem + word) < NAME_LENGTH:
            stem = f"{stem}-{word}".strip("-")
        if HAN_RUN.match(word) and len(word) > 3:
            break
    stem = stem if _usable(branch_name, stem) else "agent"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name not in taken) if goal else ""
