"""A GPU whose driver ends the process, played by a server that needs no GPU."""

import threading
from contextlib import closing
from dataclasses import replace

import pytest

from stargrove import ModelError
from stargrove.models.local.hardware import Gpu, gpu_layers, usable_gpus
from stargrove.models.local.orders import Load
from stargrove.models.local.supervisor import Supervisor
from stargrove.progress import ignore

FAULTY = """
import os

class Faulty:
    def __init__(self, load, fails_at):
        self.gpu, self.fails_at = load.gpu, fails_at
        with load.path.open("a") as starts:
            print(load.gpu, file=starts)

    def ready(self, caller):
        return self.reach("ready") != "off"

    def answer(self, caller):
        return self.reach("answer")

    def reach(self, step):
        if self.gpu != "off" and step == self.fails_at:
            os._exit(1)
        return self.gpu
"""


@pytest.fixture
def load(tmp_path):
    return Load(tmp_path / "starts", 0, 0, 0, 0, 1, 1, "dedicated")


@pytest.fixture
def ask(tmp_path, monkeypatch):
    (tmp_path / "faulty.py").write_text(FAULTY, "utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    def answered_on(load, fails_at):
        with supervisor.lease(load, (fails_at,), threading.Event(), ignore) as child:
            return child.call("answer").result()

    with closing(Supervisor("faulty:Faulty", lambda: 600)) as supervisor:
        yield answered_on


def test_a_crash_while_loading_goes_unnoticed_and_is_not_repeated(ask, load):
    assert ask(load, "ready") == ask(replace(load, era=1), "ready") == "off"
    assert load.path.read_bytes().split() == [b"dedicated", b"off", b"off"]


def test_after_a_crash_in_an_answer_the_next_one_runs_on_the_cpu(ask, load):
    with pytest.raises(ModelError, match="it will run on the CPU"):
        ask(load, "answer")
    assert ask(load, "answer") == "off"
    assert ask(replace(load, path=load.path.with_name("smaller")), "never") == "dedicated"


def test_an_integrated_gpu_is_used_only_if_asked_for_and_alone():
    card, chip = Gpu("card", 1, integrated=False), Gpu("chip", 1, integrated=True)
    assert usable_gpus([chip], "dedicated") == usable_gpus([card], "off") == []
    assert (usable_gpus([chip], "any"), usable_gpus([chip, card], "any")) == ([chip], [card])


@pytest.mark.parametrize(("free", "layers"), [(0, 0), (0.4, 0), (2.5, 16), (80, 33)])
def test_as_many_layers_as_fit_go_to_the_gpu(free, layers):
    assert gpu_layers(int(free * 10**9), 4 * 10**9, 32) == layers
