"""`stargrove agent review`, `merge`, `push` and `discard`"""

from collections.abc import Iterator
from dataclasses import fields
from typing import Annotated

import typer

from stargrove import Grove, Review, UserError
from stargrove.interfaces.cli.agents.words import Which, as_value, users_grove
from stargrove.interfaces.cli.terminal import AsJson, report, row

CHECK_LINES = 20

app = typer.Typer()


@app.command()
def review(
    agent: Which,
    patch: Annotated[bool, typer.Option("--patch", help="Print the changed lines too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show its changes, its check, and what a merge would do. Nothing is changed.

    Example: stargrove agent review AGENT --patch
    """
    with Grove() as grove:
        found = grove.reviews.get(agent)
    value = {each.name: getattr(found, each.name) for each in fields(found)}
    report(as_json, value | {"can_merge": found.can_merge}, _lines(found, patch))


@app.command()
def merge(
    agent: Which,
    revision: Annotated[
        str | None, typer.Option(help="Refuse unless the work is as this review saw it.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Merge its work into the branch that `review` names, and remove its own.

    Example: stargrove agent merge AGENT
    """
    with users_grove() as grove:
        node_id = grove.agents.get(agent).id
        commit = grove.reviews.merge(node_id, revision)
        node = grove.agents.get(node_id)
    said = f"Merged {node.branch} as {commit[:10]}." if commit else "It had nothing new to merge."
    report(as_json, as_value(node) | {"commit": commit}, [said])


@app.command()
def push(agent: Which, as_json: AsJson = False) -> None:
    """Send its branch to the repository's remote.

    Example: stargrove agent push AGENT
    """
    with users_grove() as grove:
        node = grove.agents.get(agent)
        remote = grove.reviews.push(node.id)
    report(as_json, as_value(node) | {"remote": remote}, [f"Pushed {node.branch} to {remote}."])


@app.command()
def discard(
    agent: Which,
    yes: Annotated[bool, typer.Option("--yes", help="Go ahead.")] = False,
    as_json: AsJson = False,
) -> None:
    """Delete the worktrees and branches of it and all below it. Their reports stay.

    Example: stargrove agent discard AGENT --yes
    """
    with users_grove() as grove:
        node = grove.agents.get(agent)
        if not yes:
            raise UserError(
                "That would delete {branch} and the branches below it for good; add --yes to go "
                "ahead.",
                branch=node.branch,
            )
        grove.reviews.discard(node.id)
        node = grove.agents.get(node.id)
    report(as_json, as_value(node), [f"Removed {node.branch}."])


def _lines(found: Review, with_patches: bool) -> Iterator[str]:
    yield row(f"{found.branch} into {found.target}", f"revision {found.revision}")
    for file in found.files:
        path = f"{file.old_path} -> {file.path}" if file.old_path else file.path
        yield row(file.change, path, "binary" if file.binary else f"+{file.added} -{file.removed}")
        if with_patches and file.patch:
            yield file.patch.rstrip("\n") + "\n[cut short]" * file.cut
    if found.files_left_out:
        yield f"and {found.files_left_out} more files"
    if not found.files:
        yield "No file has changed."
    if check := found.check:
        yield f"The check {'passed' if check.passed else 'failed'}: {check.command}"
        if check.outdated:
            yield "The work has changed since that check."
        yield from (f"  {each}" for each in check.output.splitlines()[-CHECK_LINES:])
    for title, paths in (
        ("Conflicts", found.conflicts),
        ("Outside its scope", found.out_of_scope),
        ("Your uncommitted files in the way", found.in_the_way),
    ):
        if paths:
            yield f"{title}: {', '.join(paths)}"
    yield "It can be merged." if found.can_merge else f"A merge would say: {found.refusal}"
