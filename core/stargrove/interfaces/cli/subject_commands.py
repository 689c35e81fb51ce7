"""`stargrove subjects ...` and `stargrove spaces ...`"""

import typer

from stargrove import Grove
from stargrove.interfaces.cli.erase_commands import delete_subject
from stargrove.interfaces.cli.export_commands import export_subject
from stargrove.interfaces.cli.terminal import AsJson, described, report, row

app = typer.Typer(help="Set up, export and erase subjects.")
spaces = typer.Typer(help="List and create spaces. `stargrove --space NAME ...` works in one.")


@app.command("list")
def list_subjects(as_json: AsJson = False) -> None:
    """List the subjects.

    Example: stargrove subjects list
    """
    with Grove() as grove:
        found = grove.subjects.list()
    report(as_json, found, (subject.id for subject in found))


@app.command()
def show(subject: str, as_json: AsJson = False) -> None:
    """Print a subject's instructions, its links and what it holds.

    Example: stargrove subjects show personal
    """
    with Grove() as grove:
        _report(grove, subject, as_json)


@app.command()
def create(subject: str, as_json: AsJson = False) -> None:
    """Make an empty subject. One that exists is left as it is.

    Example: stargrove subjects create repo:acme/api
    """
    with Grove() as grove:
        _report(grove, grove.subjects.create(subject), as_json)


@app.command()
def rename(subject: str, name: str, as_json: AsJson = False) -> None:
    """Give a subject another name.

    Example: stargrove subjects rename garden allotment
    """
    with Grove() as grove:
        _report(grove, grove.subjects.rename(subject, name), as_json)


@app.command()
def instruct(subject: str, text: str, as_json: AsJson = False) -> None:
    """Set the instructions that each of a subject's sessions is given. "" is none.

    Example: stargrove subjects instruct garden "Use metric units."
    """
    with Grove() as grove:
        grove.subjects.holdings(subject)  # a mistyped name makes no subject
        grove.subjects.set_instructions(subject, text)
        _report(grove, subject, as_json)


@app.command()
def link(subject: str, others: list[str], as_json: AsJson = False) -> None:
    """Let a subject recall from others too.

    Example: stargrove subjects link garden personal
    """
    with Grove() as grove:
        for each in (subject, *others):
            grove.subjects.holdings(each)
        grove.memory.link_subjects(subject, {*grove.memory.linked_subjects(subject), *others})
        _report(grove, subject, as_json)


@app.command()
def unlink(subject: str, others: list[str], as_json: AsJson = False) -> None:
    """Stop a subject recalling from others.

    Example: stargrove subjects unlink garden personal
    """
    with Grove() as grove:
        for each in (subject, *others):
            grove.subjects.holdings(each)
        kept = set(grove.memory.linked_subjects(subject)) - set(map(row, others))
        grove.memory.link_subjects(subject, kept)
        _report(grove, subject, as_json)


app.command("export")(export_subject)
app.command("delete")(delete_subject)


@spaces.command("list")
def list_spaces(as_json: AsJson = False) -> None:
    """List the spaces. A star marks the one in use.

    Example: stargrove spaces list
    """
    with Grove() as grove:
        names, current = grove.spaces.list(), grove.spaces.current()
    listed = [{"id": name, "current": name == current} for name in names]
    report(as_json, listed, (f"{'*' if name == current else ' '} {name}" for name in names))


@spaces.command("create")
def create_space(name: str, as_json: AsJson = False) -> None:
    """Make an empty space. One that exists is left as it is.

    Example: stargrove spaces create Work
    """
    with Grove() as grove:
        name = grove.spaces.create(name)
    report(as_json, {"id": name}, [name])


def _report(grove: Grove, name: str, as_json: bool) -> None:
    holdings, links = grove.subjects.holdings(name), grove.memory.linked_subjects(name)
    [subject] = [each for each in grove.subjects.list() if each.id == row(name)]
    value = {**vars(subject), "links": links, "holdings": holdings}
    report(as_json, value, described(value | {"sessions": None}))
