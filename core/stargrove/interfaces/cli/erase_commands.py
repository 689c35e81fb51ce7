"""`stargrove erase`, and `stargrove subjects delete`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import Annotated, Any

import typer

from stargrove import Erased, ErasurePreview, Grove, NotFound, UserError
from stargrove.interfaces.cli.terminal import AsJson, Subject, progress_bar, report

Yes = Annotated[bool, typer.Option("--yes", help="Erase. Without it, only say what would go.")]

OUT_OF_REACH = (
    "exports, copies of backups, and files that you imported or linked",
    "what a remote model's provider has kept",
    "remnants on the disk itself, in system backups or in a sync service's history",
    "other messages that repeat it, such as edits and later answers",
    "agents' branches and commits, and the transcripts that their own programs keep",
)


def erase(
    ids: Annotated[
        list[str] | None, typer.Argument(help="Sessions, or else messages and documents.")
    ] = None,
    forks: Annotated[bool, typer.Option("--forks", help="The sessions' forks too.")] = False,
    trash: Annotated[bool, typer.Option("--trash", help="All that is in the trash.")] = False,
    subject: Subject = None,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Erase sessions or messages for good, and replace every backup by a fresh one.

    Example: stargrove erase SESSION --forks --yes
    """
    if bool(ids) == trash or (subject is not None and not trash):
        raise UserError(
            "Name what to erase by its id, or give --trash; "
            "a whole subject goes with `stargrove subjects delete`."
        )
    with Grove() as grove:
        if trash:
            ids = [session.id for session in grove.sessions.list(subject, status="trashed")]
        kinds = {_kind_of(grove, each) for each in ids or ()} or {"sessions"}
        if len(kinds) > 1:
            raise UserError("Those are sessions and messages together; erase one kind at a time.")
        _erase(grove, {kinds.pop(): ids, "forks": forks}, yes, as_json)


def delete_subject(subject: str, yes: Yes = False, as_json: AsJson = False) -> None:
    """Erase a subject for good, and replace every backup by a fresh one.

    Example: stargrove subjects delete user:42 --yes
    """
    with Grove() as grove:
        _erase(grove, {"subject": subject}, yes, as_json)


def _kind_of(grove: Grove, wanted: str) -> str:
    for kind, get in (("sessions", grove.sessions.get), ("episodes", grove.episodes.get)):
        with suppress(NotFound):
            get(wanted)
            return kind
    raise NotFound("There is no session, message or document {id}; check the id.", id=wanted)


def _erase(grove: Grove, target: dict[str, Any], yes: bool, as_json: bool) -> None:
    if not yes:
        raise _unconfirmed(grove.erasure.preview(**target))
    with progress_bar() as on_progress:
        done = grove.erasure.erase(**target, on_progress=on_progress)

    def lines() -> Iterator[str]:
        yield f"Erased {_in_words(done.erased)}. Older backups removed: {done.backups_replaced}."
        for folder in done.unreached:
            yield f"The backups in {folder} still hold it, until that is connected."
        yield "Stargrove cannot reach:"
        yield from (f"- {each}" for each in OUT_OF_REACH)

    value = {
        "erased": done.erased,
        "finished": done.finished,
        "backups_replaced": done.backups_replaced,
        "unreached": done.unreached,
        "out_of_reach": OUT_OF_REACH,
    }
    report(as_json, value, lines())
    if done.problem is not None:
        raise UserError("It is not yet wiped from the disk: {cause}", cause=done.problem)


def _unconfirmed(preview: ErasurePreview) -> UserError:
    if preview.branches:
        return UserError(
            "That would pause the agents there, erase {what} and their worktrees for good, and "
            "replace every backup, while the commits on {branches} and the programs' own "
            "transcripts stay; add --yes to go ahead.",
            what=_in_words(preview.erased),
            branches=", ".join(preview.branches),
        )
    return UserError(
        "That would erase {what} for good and replace every backup; add --yes to go ahead.",
        what=_in_words(preview.erased),
    )


def _in_words(erased: Erased) -> str:
    singular = {"memories": "memory", "summaries": "summary"}
    parts = [
        f"{count:,} {kind if count > 1 else singular.get(kind, kind[:-1])}"
        for kind, count in asdict(erased).items()
        if count
    ]
    return ", ".join(parts) or "no stored text"
