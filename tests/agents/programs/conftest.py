import shutil
import sys

import pytest

from tests.rigs.scripted_program import ScriptedProgram
from tests.rigs.steps import Steps, bare_environment


@pytest.fixture
def home(tmp_path):
    """Its PATH has only git, so no program of the developer's own can be started."""
    if sys.platform == "win32":
        pytest.skip("the scripted program is started by its first line")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "git").symlink_to(shutil.which("git"))
    with bare_environment(tmp_path, tmp_path / "bin") as new:
        yield new


@pytest.fixture
def steps(home, grove, tmp_path):
    return Steps(grove, tmp_path)


@pytest.fixture
def install(home, tmp_path):
    return lambda name, folder=tmp_path / "bin": ScriptedProgram(folder, name)


@pytest.fixture
def start(steps, install):
    """Starts the node of `steps`, and gives its program."""

    def start(name, **more):
        program = install(name)
        steps.start(name, **more)
        program.forget()
        return program

    return start
