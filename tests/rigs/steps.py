"""Single steps of a real node, asked of a backend directly, in a home of their own."""

import os
import threading
from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch

from stargrove import Assignment
from stargrove.agents.backends.programs import finding
from stargrove.agents.backends.step import StepRequest
from stargrove.agents.tools import NodeTools
from stargrove.models.exchange import Part
from tests.rigs.repository import Checkout, make_repository


@contextmanager
def bare_environment(folder, *path):
    """Nothing of the developer's is left: no variable, no login, and none of their own programs."""
    for name in ("home", "tmp"):
        (folder / name).mkdir(exist_ok=True)
    variables = {
        "PATH": os.pathsep.join(map(str, path)),
        "HOME": str(folder / "home"),
        "TMPDIR": str(folder / "tmp"),
        "LANG": "C.UTF-8",
        "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
    }
    with patch.dict(os.environ, variables, clear=True), patch.object(finding, "SYSTEM_FOLDERS", ()):
        yield folder / "home"


class Steps:
    """It is each step's listener. `shown`, `costs` and `resumes` are those of the last step."""

    def __init__(self, grove, folder):
        self.grove, self.checkout = grove, make_repository(folder / "我的 project")
        self.node, self.stop = None, threading.Event()
        grove.agents._ensure_runner = lambda: None

    def start(self, backend, goal="Mend the sum", **more):
        assignment = Assignment(goal, self.checkout.path, "mend", backend=backend, **more)
        self.node = self.grove.agents.start(assignment)
        self.worktree = Checkout(self.node.worktree)
        return self

    def run(self, prompt="Go on.", *, after=None, allowance=1.0, tools=True, **changes):
        """`after` is the result of the step whose conversation this one resumes."""
        self.shown, self.costs, self.resumes = [], [], []
        self.stop.clear()
        node, space = self.node, self.grove.agents._space
        request = StepRequest(
            space,
            node.id,
            replace(node.assignment, **changes),
            node.worktree,
            [Part("user", prompt)] if isinstance(prompt, str) else prompt,
            NodeTools(space, node.id).all() if tools else [],
            allowance,
            after.resume if after else {},
            self.stop,
        )
        return self.grove.agents._backends.get(node.assignment.backend).run(request, self)

    @contextmanager
    def stopping_when(self, condition):
        over = threading.Event()
        self.shown, self.costs, self.resumes = [], [], []

        def watch():
            while not over.wait(0.02):
                if condition():
                    self.stop.set()

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield
        finally:
            over.set()
            watcher.join()

    def said(self, kind):
        return "".join(text for each, text in self.shown if each == kind)

    def output(self, kind, text):
        self.shown.append((kind, text))

    def spent(self, cost):
        self.costs.append(cost)

    def resumable(self, resume):
        self.resumes.append(resume)
