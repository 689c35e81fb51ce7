"""Skills: folders with a SKILL.md, whose instructions a model loads when it needs them."""

import builtins
import re
import shutil
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from stargrove.errors import NotFound, UserError
from stargrove.forest import growth
from stargrove.forest.records import load_session, stored_names
from stargrove.forest.spaces import Space
from stargrove.store import changes
from stargrove.store.folders import StrPath, make_private_folder, writing_to
from stargrove.store.sharing import is_link, patiently, remove_folder

FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$(.*)", re.DOTALL | re.MULTILINE
)
MOST_FILE_BYTES, MOST_FRONT_MATTER, MOST_DESCRIPTION = 200_000, 8000, 1024
MOST_FILES, MOST_FOLDER_BYTES = 1000, 50_000_000


@dataclass(frozen=True)
class Skill:
    """One with a `problem` could not be read, and is offered to no model."""

    name: str
    description: str
    folder: Path
    problem: UserError | None = None


class SkillShelf:
    """The skills in the data folder. They are read from disk each time, so edits hold at once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def skills(self) -> list[Skill]:
        found = []
        for folder in sorted(self.folder.glob("[!.]*/")):
            try:
                found.append(read_skill(folder)[0])
            except UserError as problem:
                found.append(Skill(folder.name, "", folder, problem))
        return found

    def usable(self, names: Sequence[str] | None) -> list[Skill]:
        return [s for s in self.skills() if not s.problem and (names is None or s.name in names)]

    def find(self, name: str, among: Sequence[str] | None = None) -> Skill:
        for skill in self.skills():
            if skill.name == name and (among is None or name in among):
                return skill
        raise NotFound("There is no skill {name}; check the list of them.", name=name)


class Skills:
    """`grove.skills`"""

    def __init__(self, space: Space, shelf: SkillShelf) -> None:
        self._space, self._shelf = space, shelf

    def list(self) -> builtins.list[Skill]:
        return self._shelf.skills()

    def add(self, path: StrPath) -> Skill:
        """Copy in a skill's folder, or that of its SKILL.md. It replaces one of the same name."""
        source = Path(path).expanduser().resolve()
        source = source.parent if source.is_file() else source
        skill = read_skill(source)[0]
        files, home = files_of(skill), self._shelf.folder
        if sum((source / file).stat().st_size for file in files) > MOST_FOLDER_BYTES:
            raise _too_large(source)
        replaced = [each.folder for each in self._shelf.skills() if each.name == skill.name]
        unfinished, target = home / f".{uuid.uuid4().hex}", home / source.name.lstrip(".")
        if target.exists() and target not in replaced:
            target = target.with_name(f"{target.name}-{unfinished.name[1:7]}")
        with writing_to(home):
            make_private_folder(home)
            for file in files:
                (unfinished / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source / file, unfinished / file)
            for folder in replaced:
                remove_folder(folder)
            patiently(unfinished.rename, target)
        self._announce()
        return read_skill(target)[0]

    def remove(self, name: str) -> None:
        with writing_to(self._shelf.folder):
            remove_folder(self._shelf.find(name).folder)
        self._announce()

    def choose(self, session_id: str, names: Sequence[str] | None) -> None:
        """The skills that a session's model is offered. None is all of them."""
        for name in names or ():
            self._shelf.find(name)
        with self._space.write() as transaction:
            session = load_session(transaction, session_id)
            growth.update_session(transaction, session.id, skills=stored_names(names))

    def _announce(self) -> None:
        with self._space.write() as transaction:
            changes.record(transaction, "setup")


def read_skill(folder: Path) -> tuple[Skill, str]:
    """The skill and its instructions. With no name of its own, it takes its folder's."""
    import yaml

    file = next(folder.glob("[sS][kK][iI][lL][lL].[mM][dD]"), None)
    if file is None:
        raise UserError("{folder} has no SKILL.md; choose a folder that has one.", folder=folder)
    text = read_text(file)
    match = FRONT_MATTER.match(text)
    header, instructions = (match[1], match[2].strip()) if match else ("", text.strip())
    fields = None
    with suppress(yaml.YAMLError, RecursionError):
        # Every value stays text, so that a skill named `no` or `2024` keeps its name.
        fields = len(header) <= MOST_FRONT_MATTER and (yaml.load(header, yaml.BaseLoader) or {})
    if not isinstance(fields, dict):
        raise UserError(
            "The top of {file} is not valid YAML; put quotes around any value with a colon in it.",
            file=file,
        )
    said = {key.lower(): " ".join(v.split()) for key, v in fields.items() if isinstance(v, str)}
    if not instructions:
        raise UserError("{file} holds no instructions; write some under its top.", file=file)
    description = said.get("description") or instructions.splitlines()[0].strip("# ")
    name = (said.get("name") or folder.name)[:64]
    return Skill(name, description[:MOST_DESCRIPTION], folder), instructions


def files_of(skill: Skill) -> list[str]:
    """Relative paths, without links and hidden files, so that none leads out of the folder."""
    found: list[str] = []
    folders = [skill.folder]
    for folder in folders:
        for path in sorted(folder.iterdir()):
            if not path.name.startswith(".") and not is_link(path):
                if path.is_dir():
                    folders.append(path)
                elif path.is_file():
                    found.append(path.relative_to(skill.folder).as_posix())
            if len(found) + len(folders) > MOST_FILES:
                raise _too_large(skill.folder)
    return found


def read_text(file: Path) -> str:
    try:
        if file.stat().st_size > MOST_FILE_BYTES:
            raise UserError(
                "{file} is over 200 kB, which is too long for a skill; shorten it.", file=file
            )
        return file.read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise UserError("{file} cannot be read as text; save it as UTF-8.", file=file) from error


def _too_large(folder: Path) -> UserError:
    return UserError(
        "{folder} holds over 1,000 files or 50 MB; choose the folder of one skill.", folder=folder
    )
