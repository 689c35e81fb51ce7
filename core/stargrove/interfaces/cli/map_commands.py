"""What the map shows and does: `stargrove map`, `relations`, `splits`, `undo` and `redo`."""

from typing import Annotated

import typer

from stargrove import Grove, Relation, Star
from stargrove.interfaces.cli.terminal import AsJson, Subject, progress_bar, report, row

app = typer.Typer(help="List, move and tidy the stars.")
relations = typer.Typer(help="Draw and remove lines between sessions.")
splits = typer.Typer(help="Answer proposals to branch.")

OfSession = Annotated[str | None, typer.Option(help="Only this session's.")]


def undo(as_json: AsJson = False) -> None:
    """Take back the last change to the forest, wherever in this space it was made.

    Example: stargrove undo
    """
    with Grove() as grove:
        action = grove.history.undo()
    report(as_json, {"action": action}, [f"Undid: {action}." if action else "Nothing to undo."])


def redo(as_json: AsJson = False) -> None:
    """Make again the change that was last undone.

    Example: stargrove redo
    """
    with Grove() as grove:
        action = grove.history.redo()
    report(as_json, {"action": action}, [f"Redid: {action}." if action else "Nothing to redo."])


@app.command("list")
def list_stars(subject: Subject = None, as_json: AsJson = False) -> None:
    """List the stars and where they are.

    Example: stargrove map list --subject personal
    """
    with Grove() as grove:
        stars = grove.sky.stars(subject)
    report(as_json, stars, map(_star, stars))


@app.command()
def move(
    session: str,
    to: Annotated[tuple[float, float], typer.Option(metavar="X Y", help="As in `map list`.")],
    as_json: AsJson = False,
) -> None:
    """Place a star. Tidying leaves its tree there.

    Example: stargrove map move SESSION --to 120 -40
    """
    with Grove() as grove:
        grove.sky.move_many({grove.sessions.get(session).id: to})
        stars = grove.sky.stars(sessions=[session])
    report(as_json, stars, map(_star, stars))


@app.command()
def tidy(
    subject: Subject = None,
    placed_too: Annotated[
        bool, typer.Option("--placed-too", help="Also move the trees that you placed.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Gather the trees by subject and by meaning.

    Example: stargrove map tidy --placed-too
    """
    with Grove() as grove, progress_bar("moving"):
        grove.sky.tidy(subject, keep_placed=not placed_too)
        stars = grove.sky.stars(subject)
    report(as_json, stars, [f"Stars on the tidied map: {len(stars)}."])


@relations.command("list")
def list_relations(
    subject: Subject = None, session: OfSession = None, as_json: AsJson = False
) -> None:
    """List the lines on the map.

    Example: stargrove relations list --session SESSION
    """
    with Grove() as grove:
        found = grove.relations.list(subject, session_id=_known(grove, session))
    report(as_json, found, map(_relation, found))


@relations.command()
def link(session: str, other: str, as_json: AsJson = False) -> None:
    """Draw a line between two sessions of one subject.

    Example: stargrove relations link SESSION OTHER_SESSION
    """
    with Grove() as grove:
        drawn = grove.relations.link(session, other)
    report(as_json, drawn, [_relation(drawn)])


@relations.command("dismiss")
def dismiss_relation(relation: str, as_json: AsJson = False) -> None:
    """Take a line off the map. Reflecting does not draw it again.

    Example: stargrove relations dismiss RELATION
    """
    with Grove() as grove:
        grove.relations.dismiss(relation)
    report(as_json, {"dismissed": relation}, [])


@splits.command("list")
def list_splits(
    subject: Subject = None, session: OfSession = None, as_json: AsJson = False
) -> None:
    """List the splits that wait for your word.

    Example: stargrove splits list
    """
    with Grove() as grove:
        found = grove.splits.list(subject, session_id=_known(grove, session))
    report(as_json, found, (row(each.id, f"from {each.session_id}", each.title) for each in found))


@splits.command()
def accept(split: str, as_json: AsJson = False) -> None:
    """Make the proposed session.

    Example: stargrove splits accept SPLIT
    """
    with Grove() as grove:
        child = grove.splits.accept(split)
    report(as_json, child, [child.id])


@splits.command("dismiss")
def dismiss_split(split: str, as_json: AsJson = False) -> None:
    """Drop a proposal.

    Example: stargrove splits dismiss SPLIT
    """
    with Grove() as grove:
        grove.splits.dismiss(split)
    report(as_json, {"dismissed": split}, [])


def _known(grove: Grove, session: str | None) -> str | None:
    return None if session is None else grove.sessions.get(session).id


def _star(star: Star) -> str:
    return row(star.id, f"{star.x:.0f} {star.y:.0f}", star.title or "(untitled)")


def _relation(relation: Relation) -> str:
    return row(relation.id, f"{relation.from_id} {relation.kind} {relation.to_id}")
