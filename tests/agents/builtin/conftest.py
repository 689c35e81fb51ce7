import os
import threading
from dataclasses import replace

import pytest

from stargrove import Assignment
from stargrove.agents.backends.step import StepRequest
from stargrove.agents.running.wording import goal_id_of
from stargrove.models.exchange import Part
from tests.rigs.repository import Checkout, make_repository
from tests.rigs.script import call


class Bench:
    """A real node with no runner, whose steps the test takes. It is their listener too."""

    def __init__(self, grove, folder, goal="Mend add().", **settings):
        grove.agents._ensure_runner = lambda: None
        self._space, self._backend = grove.agents._space, grove.agents._backends.get("builtin")
        repository = make_repository(folder)
        self.node = grove.agents.start(Assignment(goal, repository.path, "fix", **settings))
        self.files, self.stop = Checkout(self.node.worktree), threading.Event()
        self.shown, self.costs = [], []

    def step(self, words="Do it.", *, allowance=1, resume=None, tools=(), **settings):
        node = self.node
        with self._space.read() as transaction:
            goal = Part("user", f"The goal:\n{node.assignment.goal}", goal_id_of(transaction, node))
        prompt = [Part("user", words)] if resume else [goal, Part("user", words)]
        request = StepRequest(
            space=self._space,
            node_id=node.id,
            assignment=replace(node.assignment, **settings),
            worktree=node.worktree,
            prompt=prompt,
            tools=tools,
            allowance=allowance,
            resume=resume or {},
            stop=self.stop,
        )
        return self._backend.run(request, self)

    def output(self, kind, text):
        self.shown.append((kind, text))

    def spent(self, cost):
        self.costs.append(cost)

    def resumable(self, resume):
        pass


@pytest.fixture(autouse=True)
def _no_git_settings(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture
def set_up(tmp_path):
    return lambda grove, **settings: Bench(grove, tmp_path / f"项目 {tmp_path.name}", **settings)


@pytest.fixture
def bench(scripted, set_up):
    return set_up(scripted)


@pytest.fixture
def use(bench, script):
    """A step in which the model calls one tool. Gives what it is told."""

    def use(tool, /, *, scope=(), commands=(), **arguments):
        script.will(call(tool, **arguments), "Done.")
        assert bench.step(scope=scope, commands=commands).ending == "done"
        return script.contents[-1]

    return use
