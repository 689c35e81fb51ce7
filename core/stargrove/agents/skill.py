"""The `/stargrove` skill, in the folders where Claude Code and Codex look for a user's skills.

Each file ends in a hash of itself. One that lacks it, or was edited, is the user's and stays.
"""

import hashlib
import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Literal

from stargrove.errors import UserError
from stargrove.forest.spaces import DEFAULT_SPACE
from stargrove.store.durable import write_whole
from stargrove.store.folders import Folders, writing_to
from stargrove.store.preferences import require_one_of

NAME, PROGRAMS = "stargrove", ("claude", "codex")
SKILL, CODEX_POLICY = "SKILL.md", "agents/openai.yaml"
SEAL = "Stargrove wrote this file, and leaves it alone once it is edited: "
COMMENTS = {".md": "<!-- {} -->\n", ".yaml": "# {}\n"}
IN_POWERSHELL = "In PowerShell, put `& ` before each command."
WITH_VARIABLES = "Run each command with these environment variables: {}."


@dataclass(frozen=True)
class SkillPlace:
    """`program` is a backend's name. A `foreign` file is another's, or was edited.

    One is `outdated` if it is from another version, or names another program, folder or space.
    """

    program: str
    path: Path
    state: Literal["absent", "installed", "outdated", "foreign"]


class AgentSkill:
    """`grove.agents.skill`. `programs` are `claude` and `codex`, and None is both."""

    def __init__(self, space: str, folders: Folders) -> None:
        self._space, self._folders = space, folders

    def status(self) -> list[SkillPlace]:
        return [self._place(program) for program in PROGRAMS]

    def install(self, programs: Sequence[str] | None = None) -> list[SkillPlace]:
        """It starts agents in this space. If any place is `foreign`, nothing is written."""
        places = self._chosen(programs)
        for place in places:
            if place.state == "foreign":
                raise UserError(
                    "{folder} holds a skill that Stargrove did not write, or that was edited; "
                    "move it away first.",
                    folder=place.path.parent,
                )
        for place in places:
            for path, text in self._files(place.program).items():
                with writing_to(path.parent):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    write_whole(path, text.encode())
        return self._chosen(programs)

    def remove(self, programs: Sequence[str] | None = None) -> list[SkillPlace]:
        """A `foreign` one stays."""
        for place in self._chosen(programs):
            if place.state in ("installed", "outdated"):
                paths = list(self._files(place.program))[::-1]
                with writing_to(place.path.parent):
                    for path in paths:
                        path.unlink(missing_ok=True)
                for path in paths[::-1]:
                    with suppress(OSError):  # it holds something of the user's
                        path.parent.rmdir()
        return self._chosen(programs)

    def _chosen(self, programs: Sequence[str] | None) -> list[SkillPlace]:
        if isinstance(programs, str):
            raise TypeError("give a list of names, not one string")
        for program in programs or ():
            require_one_of(program, PROGRAMS)
        return [each for each in self.status() if programs is None or each.program in programs]

    def _place(self, program: str) -> SkillPlace:
        wanted, path = self._files(program), _folder(program) / SKILL
        found = {each: _read(each) for each in wanted if each.is_symlink() or each.exists()}
        is_ours = not path.parent.is_symlink() and not path.parent.is_file()
        if not is_ours or not all(_is_sealed(*each) for each in found.items()):
            return SkillPlace(program, path, "foreign")
        if not found:
            return SkillPlace(program, path, "absent")
        return SkillPlace(program, path, "installed" if found == wanted else "outdated")

    def _files(self, program: str) -> dict[Path, str]:
        """The policy comes first, so that Codex never sees the skill without it."""
        shipped, folder = files("stargrove_resources") / "skill", _folder(program)
        command, how_to_run = self._command()
        skill = shipped.joinpath(SKILL).read_text("utf-8")
        texts = {SKILL: skill.format(stargrove=command, how_to_run=how_to_run)}
        if program == "codex":
            texts = {CODEX_POLICY: shipped.joinpath("openai.yaml").read_text("utf-8")} | texts
        return {folder / name: text + _seal(folder / name, text) for name, text in texts.items()}

    def _command(self) -> tuple[str, str]:
        """A folder chosen in the settings is not named, so the skill follows it when it moves."""
        variables = [
            f"STARGROVE_{which.upper()}_DIR={getattr(self._folders, which).as_posix()}"
            for which in ("data", "models")
            if which not in self._folders.movable
        ]
        words = [*_program(), *(["--space", self._space] * (self._space != DEFAULT_SPACE))]
        if sys.platform != "win32":
            return shlex.join([*(["env", *variables] if variables else []), *words]), ""
        # Git Bash and PowerShell both read forward slashes and single quotes.
        how_to_run = [
            IN_POWERSHELL,
            *[WITH_VARIABLES.format(", ".join(variables))] * any(variables),
        ]
        return shlex.join([Path(words[0]).as_posix(), *words[1:]]), " ".join(how_to_run)


def _folder(program: str) -> Path:
    if program == "claude":
        home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").expanduser()
        return home / "skills" / NAME
    return Path.home() / ".agents" / "skills" / NAME


def _program() -> list[str]:
    """By its full path, since the program that reads the skill has a PATH of its own."""
    if getattr(sys, "frozen", False):
        # An AppImage is mounted somewhere else each time.
        return [os.environ.get("APPIMAGE") or sys.executable]
    script = shutil.which(NAME, path=sysconfig.get_path("scripts"))
    return [script] if script else [sys.executable, "-P", "-m", "stargrove_launcher"]


def _seal(path: Path, text: str) -> str:
    return COMMENTS[path.suffix].format(SEAL + hashlib.sha256(text.encode()).hexdigest()[:16])


def _is_sealed(path: Path, text: str) -> bool:
    body = "".join(text.splitlines(keepends=True)[:-1])
    return text == body + _seal(path, body)


def _read(path: Path) -> str:
    """Empty for a link, or for anything else that we cannot have written."""
    with suppress(OSError):
        if path.is_file() and not path.is_symlink():
            return path.read_text("utf-8", errors="replace")
    return ""
