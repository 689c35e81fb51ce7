"""What holds for every command."""

import ast
import re
import shlex
from pathlib import Path

import pytest
import typer

from stargrove.interfaces.cli import app
from tests.rigs.commands import Shell

ROOT = Path(__file__).parents[2]

# What the window calls that changes nothing.
READS = """
    backups.check branches.close_match branches.opening changes.cursor changes.events changes.since
    chat.settings erasure.is_pending history.next_redo history.next_undo labels.catalogue
    labels.counts messages.find policy.check sessions.ancestors sessions.forks_at
    sky.has_nodes
"""
# What it changes that is done by a command through another method.
REACHED_THROUGH = {
    "branches.fan_out": "chat.ask_each",
    "sessions.archive": "sky.archive",
    "sessions.pin": "sky.pin",
    "sessions.trash": "sky.trash",
    "sky.move": "sky.move_many",
}
ONLY_FOR_A_WINDOW = {
    "serving.start": "it serves in the background, where `serve` does in the foreground",
    "sessions.save_draft": "a command's text is sent at once",
    "chat.read_ahead": "nobody is typing while a command runs",
    "digests.leave": "it hurries the background, where `consolidate` does the work itself",
    "folders.look_soon": "it hurries the background, where `folders sync` does the work itself",
}


def walk(command, words=()):
    yield words, command
    for name, below in getattr(command, "commands", {}).items():
        yield from walk(below, (*words, name))


@pytest.fixture(scope="module")
def commands():
    return dict(walk(typer.main.get_command(app)))


@pytest.fixture
def shell(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("STARGROVE_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)
    return Shell(capsys)


def examples(command):
    return [shlex.split(each) for each in re.findall(r"^  stargrove (.*)", command.epilog, re.M)]


def methods_named(grove, sources):
    """`part.method` for each use of one, also through a variable that was given the part."""
    parts = {name for name in dir(grove) if name[0] != "_" and "_dir" not in name}

    def name_of(node):
        node = node.func if isinstance(node, ast.Call) else node
        return getattr(node, "attr", getattr(node, "id", "")).strip("_").lower()

    found = set()
    for source in sources:
        nodes = list(ast.walk(ast.parse(source)))
        aliases = {
            name_of(node.targets[0]): name_of(node.value)
            for node in nodes
            if isinstance(node, ast.Assign) and name_of(node.value) in parts
        }
        for node in nodes:
            if isinstance(node, ast.Attribute) and node.attr[0] != "_":
                part = aliases.get(name_of(node.value), name_of(node.value))
                if part in parts and callable(getattr(getattr(grove, part), node.attr, None)):
                    found.add(f"{part}.{node.attr}")
    return found


def test_a_command_reaches_whatever_the_window_does_to_data(grove):
    window, reached = (
        methods_named(grove, (file.read_text("utf-8") for file in ROOT.glob(pattern)))
        for pattern in ("desktop/**/*.py", "core/stargrove/interfaces/cli/**/*.py")
    )
    assert {"sessions.rename", "providers.add", "backups.restore"} <= window
    assert set(REACHED_THROUGH.values()) <= reached
    assert set(ONLY_FOR_A_WINDOW) <= window - reached
    assert window - reached - {*READS.split(), *REACHED_THROUGH, *ONLY_FOR_A_WINDOW} == set()


def test_every_help_has_an_example_that_parses(commands):
    for words, command in commands.items():
        assert command.epilog, words
        assert examples(command), words
        for example in examples(command) if words else ():
            assert tuple(example[: len(words)]) == words
            run = max((each for each in commands if tuple(example[: len(each)]) == each), key=len)
            commands[run].make_context(" ".join(run), example[len(run) :])


def test_help_is_printed_with_its_example_on_one_line(shell):
    assert "  stargrove --space Work sessions --json\n" in shell.prints("--help")
    long = 'stargrove sessions set SESSION temperature=0.2 "system_prompt=Answer briefly."\n'
    assert long in shell.prints("sessions", "set", "--help")


def test_every_command_takes_json(commands):
    for words, command in commands.items():
        if not hasattr(command, "commands"):
            assert any("--json" in parameter.opts for parameter in command.params), words


def test_every_command_and_option_is_in_the_manual(commands):
    page = (ROOT / "docs" / "command-line.md").read_text("utf-8")
    for words, command in commands.items():
        if not hasattr(command, "commands"):
            [usage] = re.findall(
                rf"`{' '.join(words)}((?: [^a-z`][^`]*)?)`(?=[^|\n]*\|.*\|.*\|$)", page, re.M
            )
            options = {name for each in command.params for name in each.opts if name[:2] == "--"}
            for group in re.findall(r"\[(TURN|CAPS)\]", usage):
                usage += re.search(rf"^`{group}` is (.*)", page, re.M)[1]
            assert set(re.findall(r"--[\w-]+", usage)) == options - {"--json"}, words


@pytest.mark.parametrize("unknown", ["nonsense", "\udcff"], ids=["a word", "not UTF-8"])
def test_an_id_that_names_nothing_is_one_sentence(commands, shell, unknown):
    tried = 0
    for command in commands.values():
        for example in examples(command):
            typed = [re.sub(r"^[A-Z_]{5,}$", unknown, word) for word in example]
            if typed != example and not hasattr(command, "commands"):
                shell.refuses(*typed)
                tried += 1
    assert tried > 50
