"""An assignment that is being written. It outlasts its dialog, so that nothing typed is lost."""

from dataclasses import dataclass, replace

from stargrove import Assignment, AssignmentDraft


@dataclass
class Unstarted:
    """`assignment` is the form that was filled from the directive `read`, with its edits.

    `unclear` are the fields that `read` spoke of in a way that could not be used.
    """

    directive: str = ""
    read: str | None = None
    assignment: Assignment | None = None
    unclear: tuple[str, ...] = ()
    guessed_check: str | None = None

    def take(self, directive: str, draft: AssignmentDraft) -> Assignment:
        """What a reworded directive does not say stays as the user had it."""
        before = self.assignment
        drafted = Assignment(
            draft.goal,
            # Where it named a folder that is not there, the usual one would be the wrong one.
            "" if "repo" in draft.missing else draft.repo or "",
            draft.name,
            check=draft.check,
            scope=draft.scope,
            backend=draft.backend,
            model=draft.model,
            openrouter=draft.openrouter,
            caps=draft.caps,
        )
        self.read = directive
        self.unclear = tuple(each for each in draft.missing if each in ("name", "scope", "caps"))
        self.guessed_check = None if "check" in draft.stated else draft.check
        if before is not None:
            empty = (field for field in ("repo", "name", "check") if not getattr(before, field))
            taken = {"goal", *draft.stated, *self.unclear, *empty}
            if "backend" in taken:
                taken |= {"model", "openrouter"}
            if "repo" in draft.missing and draft.repo is not None:
                taken.add("repo")
            drafted = replace(before, **{field: getattr(drafted, field) for field in taken})
        self.assignment = drafted
        return drafted
