"""The makers' own programs, with a scripted model. docs/agent-backends.md says how to run these."""

import os
import shutil
import socket
import threading
import time
from pathlib import Path

import pytest

from stargrove import Grove
from stargrove.agents.backends.programs import backend
from tests.agents.programs.real.drivers import DRIVERS
from tests.rigs.coding_model import CodingModel
from tests.rigs.steps import Steps, bare_environment

FOLDER_VARIABLE = "STARGROVE_TEST_PROGRAMS"


class PacedModel(CodingModel):
    """It answers after `pause` seconds, and only while `gate` is set."""

    def __init__(self):
        super().__init__()
        self.pause, self.gate = 0, threading.Event()
        self.gate.set()

    def respond(self, request):
        self.gate.wait(60)
        time.sleep(self.pause)
        return super().respond(request)


@pytest.fixture
def programs():
    if not (folder := os.environ.get(FOLDER_VARIABLE)):
        pytest.skip(f"{FOLDER_VARIABLE} does not name the folder of the real programs")
    # They call their makers' hosts and probe local ports, whatever they are told.
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.fail("run these in a network namespace that has only loopback")
    return Path(folder).resolve() / "node_modules" / ".bin"


@pytest.fixture
def home(programs, tmp_path, tmp_path_factory):
    with bare_environment(tmp_path, programs, Path(shutil.which("node")).parent, os.defpath) as new:
        # Grok takes seconds to unpack itself into each new home.
        (unpacked := tmp_path_factory.getbasetemp() / "grok").mkdir(exist_ok=True)
        (new / ".grok").mkdir()
        (new / ".grok/bin").symlink_to(unpacked)
        yield new


@pytest.fixture
def model():
    with PacedModel() as server:
        yield server


@pytest.fixture(params=DRIVERS)
def name(request):
    return request.param


@pytest.fixture
def driver(name, programs, home, model, monkeypatch):
    monkeypatch.setattr(backend, "LOGIN_CHECK_SECONDS", 300)  # for a loaded machine
    if not (programs / name).exists():
        pytest.skip(f"{name} is not installed in {programs}")
    return DRIVERS[name](home, model)


@pytest.fixture
def steps(driver, grove, tmp_path):
    return Steps(grove, tmp_path)


@pytest.fixture
def agent(name, driver, steps):
    driver.sign_in()
    return steps.start(name, model=driver.model_name, commands=("sh allowed.sh",))


@pytest.fixture
def grove(home, tmp_path):
    with Grove(tmp_path / "数据 data", models_dir=tmp_path / "models") as opened:
        yield opened
