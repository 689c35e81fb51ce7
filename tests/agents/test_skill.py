"""The `/stargrove` skill: its files, and the commands that it tells a program to run."""

import json
import os
import re
import shlex
import subprocess
import sys

import pytest
import yaml

from stargrove import Caps, UserError
from stargrove.agents import launching
from stargrove.agents.backends.programs.backend import ProgramBackend
from tests.rigs.commands import Shell
from tests.rigs.repository import make_repository

not_on_windows = pytest.mark.skipif(os.name == "nt", reason="needs links and a POSIX shell")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    return tmp_path / "home"


def states(places):
    return [each.state for each in places]


def files_in(folder):
    return sorted(
        each.relative_to(folder).as_posix() for each in folder.rglob("*.*") if each.is_file()
    )


def commands_in(grove):
    text = grove.agents.skill.install(["claude"])[0].path.read_text("utf-8")
    return [
        line for block in re.findall(r"```\n(.*?)```", text, re.S) for line in block.splitlines()
    ]


def test_it_is_installed_for_both_programs_and_removed_without_a_trace(grove, home):
    skill = grove.agents.skill
    assert (states(skill.status()), home.exists()) == (["absent"] * 2, False)
    assert states(skill.install()) == ["installed"] * 2
    assert files_in(home) == [
        ".agents/skills/stargrove/SKILL.md",
        ".agents/skills/stargrove/agents/openai.yaml",
        ".claude/skills/stargrove/SKILL.md",
    ]
    claude, codex = skill.status()
    head = yaml.safe_load(claude.path.read_text("utf-8").split("---\n")[1])
    assert (head["name"], head["disable-model-invocation"]) == ("stargrove", True)
    policy = yaml.safe_load((codex.path.parent / "agents" / "openai.yaml").read_text("utf-8"))
    assert policy["policy"] == {"allow_implicit_invocation": False}
    (claude.path.parent / "notes.txt").write_text("Mine")
    assert states(skill.remove()) == ["absent"] * 2
    assert (files_in(home), codex.path.parent.exists()) == (
        [".claude/skills/stargrove/notes.txt"],
        False,
    )


@pytest.mark.parametrize(
    "how", ["own", "edited", "file", pytest.param("link", marks=not_on_windows)]
)
def test_what_is_the_users_is_never_replaced_or_removed(grove, home, how):
    skill, folder = grove.agents.skill, home / ".agents" / "skills" / "stargrove"
    theirs = folder if how == "file" else folder / "SKILL.md"
    theirs.parent.mkdir(parents=True)
    if how == "edited":
        skill.install(["codex"])
        theirs.write_text(theirs.read_text("utf-8").replace("Show a table", "List"), "utf-8")
    elif how == "link":
        (home / "dotfile.md").write_text("Mine")
        theirs.symlink_to(home / "dotfile.md")
    else:
        theirs.write_bytes(b"\xff Mine")
    before = theirs.read_bytes(), files_in(home)
    with pytest.raises(UserError, match="move it away"):
        skill.install()
    assert states(skill.remove()) == ["absent", "foreign"]
    assert (theirs.read_bytes(), files_in(home)) == before
    assert states(skill.install(["claude"])) == ["installed"]


def test_it_follows_claudes_folder_the_space_and_an_installed_build(grove, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "elsewhere"))
    [place] = grove.agents.skill.install(["claude"])
    assert place.path == tmp_path / "elsewhere" / "skills" / "stargrove" / "SKILL.md"
    other = grove.in_space(grove.spaces.create("工作 space"))
    assert other.agents.skill.status()[0].state == "outdated"
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    for variable in ("", "/opt/My Apps/Stargrove.AppImage"):
        monkeypatch.setenv("APPIMAGE", variable)
        words = shlex.split(commands_in(other)[0])
        program, *space = words[words.index("agent") - 3 : words.index("agent")]
        assert program == (variable or sys.executable).replace("\\", "/")
        assert space == ["--space", "工作 space"]
    with pytest.raises(UserError, match="claude"):
        grove.agents.skill.install(["cursor"])


@not_on_windows
def test_its_first_command_works_in_a_bare_shell_and_starts_nothing(grove, tmp_path):
    checkout = make_repository(tmp_path / "my 商城")
    other = grove.in_space(grove.spaces.create("work"))
    line = commands_in(other)[0].replace("DIRECTIVE", "Fix the sums, $2, just do it")
    ended = subprocess.run(
        ["/bin/sh", "-c", line], cwd=checkout.path, env={"PATH": os.defpath}, capture_output=True
    )
    assert ended.returncode == 0, ended.stderr
    draft = json.loads(ended.stdout)
    assert (draft["repo"], draft["caps"]["cost"]) == (str(checkout.path), 2)
    assert (draft["missing"], draft["command"][:2]) == (["check"], ["agent", "start"])
    assert (other.agents.list(), checkout.branches()) == ([], ["main"])


def test_every_command_that_it_names_is_a_real_one(grove, tmp_path, capsys, monkeypatch):
    checkout, shell = make_repository(tmp_path / "shop"), Shell(capsys)
    monkeypatch.setenv("STARGROVE_DATA_DIR", str(grove.data_dir))
    monkeypatch.setattr(launching, "ensure_runner", lambda _: None)
    monkeypatch.setattr(ProgramBackend, "require_ready", lambda *_: None)
    monkeypatch.chdir(checkout.path)
    given = {"FOLDER": ".", "NAME": "sums", "BACKEND": "claude", "GOAL": "-v is broken"}
    answers = {}
    for line in commands_in(grove):
        words = [given.get(word, word) for word in shlex.split(line)]
        arguments = words[words.index("agent") :]
        status, answers[arguments[1]], err = shell.run(*arguments)
        assert status == 0 or (arguments[1] == "merge" and "sums" in err), (line, err)
    assert {"notice", "installed"} <= json.loads(answers["backends"])[0].keys()
    assignment = grove.agents.get("sums").assignment
    assert (assignment.goal, assignment.caps) == ("-v is broken", Caps())
