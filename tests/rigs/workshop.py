"""Agent nodes with real git and the real loop, run in this process by a scripted backend."""

import re
import threading
import time
from contextlib import contextmanager
from dataclasses import replace

from stargrove import Assignment, Caps
from stargrove.agents.backends.step import StepResult
from stargrove.agents.running.runner import Runner
from stargrove.services.runner_parts import equipper
from stargrove.store.leases import Holder
from tests.rigs.repository import make_repository


class Workshop:
    """`acts` has, by a node's own name, what it does in its `execute` step, or acts by step.

    An act that returns a `StepResult` ends its step so.
    Every backend is this one. `prompts` has each node's parts, as they would reach the gate.
    """

    def __init__(self, grove, folder):
        self.grove, self.checkout = grove, make_repository(folder)
        self.acts, self.reports, self.prompts = {}, {}, {}
        self.subject = f"repo:{folder.name}"
        self._shared = grove._services.get().own._shared
        grove.agents._ensure_runner = lambda: None
        grove.agents._backends.get = lambda _name: self

    def start(self, goal, name, origin=None, *, act=None, report="It is done.", **more):
        self.acts[name], self.reports[name] = act, report
        more.setdefault("caps", Caps(iterations=1))
        assignment = Assignment(goal, self.checkout.path, name, **{"backend": "claude"} | more)
        return self.grove.agents.start(assignment, origin)

    def finish(self, goal, name, origin=None, **more):
        node = self.start(goal, name, origin, **more)
        self.work()
        return self.grove.agents.get(node.id)

    def work(self, leave=None):
        """Until every node has ended or is paused."""
        equip, holder = equipper(self._shared), Holder(self._shared.folders.locks)

        def scripted(space):
            paid = replace(equip(space), is_free=lambda _: False, retry_seconds=0)
            return replace(paid, backend=lambda _: self)

        holder.enter()
        try:
            runner = Runner(self.grove._database, holder, scripted, lambda: None)
            runner.run(leave or threading.Event())
        finally:
            holder.leave()

    @contextmanager
    def working(self):
        leave = threading.Event()
        thread = threading.Thread(target=self.work, args=(leave,))
        thread.start()
        try:
            yield
        finally:
            leave.set()
            thread.join()

    def told(self, name):
        return "\n".join(part.text for part in self.prompts[name])

    def require_ready(self, assignment):
        pass

    def run(self, request, listener):
        name = request.assignment.name
        self.prompts.setdefault(name, []).extend(request.prompt)
        step = re.search(r"step: (\w+)", request.prompt[-1].text)[1]
        acts = self.acts.get(name)
        act = (acts if isinstance(acts, dict) else {"execute": acts}).get(step)
        if act and isinstance(result := act(Hands(request, listener)), StepResult):
            return result
        if request.stop.is_set():
            return StepResult("stopped", cost=0.01)
        text = f"{self.reports.get(name, 'It is done.')}\nDONE" if step == "commit" else "Noted."
        listener.output("text", text)
        return StepResult("done", text, cost=0.01, resume={"session": "one"})


class Hands:
    def __init__(self, request, listener):
        self._request, self._listener = request, listener
        self.allowance, self.stop = request.allowance, request.stop
        self.prompt = "\n".join(part.text for part in request.prompt)
        self.iteration = int(re.search(r"Round (\d+)", request.prompt[-1].text)[1])

    def read(self, path):
        return (self._request.worktree / path).read_text("utf-8")

    def write(self, path, text):
        (self._request.worktree / path).write_text(text, "utf-8")

    def say(self, text):
        self._listener.output("text", text)

    def call(self, tool, /, **arguments):
        self._listener.output("tool", f"{tool} {arguments}")
        return next(each for each in self._request.tools if each.name == tool).run(**arguments)

    def keep_saying(self, text):
        while not self._request.stop.wait(0.02):
            self.say(text)


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
