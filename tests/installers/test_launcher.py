"""The launcher as a build runs it, with Python in the place of PyInstaller's program."""

import os
import subprocess
import sys

import pytest

from stargrove import children
from stargrove_desktop.input_methods import reaching_fcitx
from stargrove_launcher import frozen, windows_path

AS_A_BUILD = """
import os, sys
sys.frozen, sys._MEIPASS = True, os.path.join(os.environ.get("SYSTEMROOT", ""), "System32")
"""
LAUNCH = "from stargrove_launcher import main; main()"


def launch(program, *arguments, **environment):
    command = [sys.executable, "-c", AS_A_BUILD + program, *arguments]
    env = os.environ | environment
    return subprocess.run(command, input="", env=env, capture_output=True, text=True)


def test_a_build_answers_the_flag_that_its_children_are_started_with():
    entry = "stargrove_desktop.conversation.typesetter_process:serve"
    done = launch(LAUNCH, children.ENTRY_FLAG, entry)
    assert (done.returncode, done.stdout, done.stderr) == (0, "\n", "")


@pytest.mark.parametrize(
    "entry",
    [
        [],
        ["builtins:print"],
        ["stargrove.children:os.getcwd"],
        ["stargrove.children:partial"],
        ["stargrove.children:ENTRY_FLAG"],
        ["stargrove.children:nothing"],
        ["stargrove.nowhere:main"],
    ],
)
def test_it_calls_only_our_own_functions(entry):
    with pytest.raises(SystemExit, match="for Stargrove's own use"):
        frozen.run_entry(*entry)


def test_a_command_works_with_no_standard_streams(tmp_path):
    program = "sys.stdin = sys.stdout = sys.stderr = None\n" + LAUNCH
    assert launch(program, "sessions", STARGROVE_DATA_DIR=str(tmp_path)).returncode == 0
    assert (tmp_path / "stargrove.db").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this path")
@pytest.mark.parametrize("users_own", [{}, {"LD_LIBRARY_PATH_ORIG": "/users/own"}])
def test_programs_that_we_start_get_the_users_library_path(users_own):
    program = "from stargrove_launcher import frozen; frozen.settle_in(); os.system('env')"
    ours = {"LD_LIBRARY_PATH": "/opt/stargrove/_internal", "_PYI_ARCHIVE_FILE": "stargrove"}
    lines = launch(program, **ours, **users_own).stdout.splitlines()
    inherited = [line for line in lines if line.startswith(("LD_LIBRARY_PATH", "_PYI_"))]
    assert inherited == [f"LD_LIBRARY_PATH={path}" for path in users_own.values()]


def test_windows_path_gains_our_folder_once_and_loses_only_that():
    before, ours = r"%USERPROFILE%\bin;;D:\工具;", r"C:\Users\Mia\Stargrove"
    added = windows_path.edited(before, ours, wanted=True)
    assert added == f"{before};{ours}"
    assert windows_path.edited(added, ours.upper() + "\\", wanted=True) == added
    assert windows_path.edited(added, ours, wanted=False) == before
    assert windows_path.edited("", ours, wanted=True) == ours


@pytest.mark.parametrize(
    ("desktop", "module"),
    [
        ({"QT_IM_MODULE": "fcitx"}, "ibus"),
        ({"XMODIFIERS": "@im=fcitx"}, "ibus"),
        ({"XMODIFIERS": "@im=fcitx", "WAYLAND_DISPLAY": "wayland-0"}, None),
        ({"QT_IM_MODULE": "compose", "XMODIFIERS": "@im=fcitx"}, "compose"),
    ],
)
def test_fcitx_is_reached_through_ibus_by_us_alone(monkeypatch, desktop, module):
    monkeypatch.setattr(os, "environ", dict(desktop))
    with reaching_fcitx():
        assert os.environ.get("QT_IM_MODULE") == module
    assert os.environ == desktop
