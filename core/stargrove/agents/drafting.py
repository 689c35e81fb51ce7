"""Turning a directive in plain language into a filled form. Nothing runs."""

import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from stargrove.agents.records import Assignment, Caps
from stargrove.dialogue.background_model import BackgroundModel
from stargrove.errors import UserError
from stargrove.forest.spaces import Space

DraftField = Literal["goal", "repo", "name", "check", "scope", "backend", "model", "caps"]


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A form for the user to confirm. What the directive did not say has its default.

    `stated` are the fields that came from the directive, and `missing` those to ask about, in
    order. A `check` that is not among the stated is a suggestion from the repository's own files.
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
    ) -> Draft:
        """`repo` is the folder to assume if the directive names none. It may wait on a model."""
        raise NotImplementedError
