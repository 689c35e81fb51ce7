"""What a session's model can be equipped with: `stargrove profiles`, `skills` and `tools`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from stargrove import Grove, Profile, Skill
from stargrove.interfaces.cli.assignments import read_names
from stargrove.interfaces.cli.terminal import AsJson, excerpt, report, row

app = typer.Typer(help="Keep prompts and settings for `fork --profile`.")
skills = typer.Typer(help="Add and remove skills. `sessions set` chooses among them.")
tools = typer.Typer(help="List the tools. `sessions set` chooses among them.")

Chosen = Annotated[
    str | None, typer.Option(help="Names between commas, or `none`. The default is the parent's.")
]


@app.command("list")
def list_profiles(as_json: AsJson = False) -> None:
    """List the profiles.

    Example: stargrove profiles list
    """
    with Grove() as grove:
        found = grove.profiles.list()
    report(as_json, found, map(_profile, found))


@app.command()
def save(
    name: str,
    prompt: str,
    placement: Annotated[
        Literal["prepend", "append", "replace"],
        typer.Option(help="Where the prompt goes in the inherited one."),
    ] = "append",
    model: Annotated[str | None, typer.Option(help="The default is the parent's.")] = None,
    skills: Chosen = None,
    tools: Chosen = None,
    as_json: AsJson = False,
) -> None:
    """Keep a profile, in place of any with the same name.

    Example: stargrove profiles save Critic "Look for what could go wrong." --tools none
    """
    profile = Profile(
        " ".join(name.split()),
        prompt,
        placement=placement,
        model=model,
        skills=None if skills is None else read_names(skills),
        tools=None if tools is None else read_names(tools),
    )
    with Grove() as grove:
        grove.profiles.save(profile)
    report(as_json, profile, [_profile(profile)])


@app.command("remove")
def remove_profile(name: str, as_json: AsJson = False) -> None:
    """Delete a profile. Sessions that were made with it stay as they are.

    Example: stargrove profiles remove Critic
    """
    with Grove() as grove:
        grove.profiles.remove(name)
    report(as_json, {"removed": name}, [])


@skills.command("list")
def list_skills(as_json: AsJson = False) -> None:
    """List the skills, with those that cannot be read.

    Example: stargrove skills list
    """
    with Grove() as grove:
        found = grove.skills.list()
    report(as_json, found, map(_skill, found))


@skills.command()
def add(path: Path, as_json: AsJson = False) -> None:
    """Copy in a skill's folder, in place of any with the same name.

    Example: stargrove skills add pruning/SKILL.md
    """
    with Grove() as grove:
        added = grove.skills.add(path)
    report(as_json, added, [_skill(added)])


@skills.command("remove")
def remove_skill(name: str, as_json: AsJson = False) -> None:
    """Delete Stargrove's copy of a skill.

    Example: stargrove skills remove pruning
    """
    with Grove() as grove:
        grove.skills.remove(name)
    report(as_json, {"removed": name}, [])


@tools.command("list")
def list_tools(as_json: AsJson = False) -> None:
    """List the tools that a model can be offered.

    Example: stargrove tools list
    """
    with Grove() as grove:
        names = grove.tools.names()
    report(as_json, [{"name": name} for name in names], names)


def _profile(profile: Profile) -> str:
    return row(profile.name, profile.model, excerpt(profile.prompt))


def _skill(skill: Skill) -> str:
    return row(skill.name, skill.problem or excerpt(skill.description))
