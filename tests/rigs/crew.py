"""Agent nodes with every real part: git, the detached runner, the builtin backend and LiteLLM.

Only the model's words are scripted. A runner takes some seconds to start LiteLLM, and stays up for
as long as any node is at work, so let one test run several nodes.
"""

import json
import re
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass

import psutil

from stargrove import Assignment
from stargrove.agents.launching import RUNNER_ENTRY
from tests.rigs.processes import is_running, wait_until
from tests.rigs.provider import Call, Provider, Reply
from tests.rigs.repository import make_repository

MODEL = "crew/coder"
MENDED = "def add(a, b):\n    return a + b\n"
USUAL = {"commit": ["I did the work.\nDONE"]}


def python(program):
    """A command line for any system's shell. `program` may hold no double quote."""
    return f'"{sys.executable}" -S -c "{program}"'


CHECK = python("import sys; sys.path[:0] = ['src']; import sums; assert sums.add(2, 3) == 5")


def write(path, content):
    return Call("write_file", {"path": path, "content": content})


def goal_of(name):
    return f"Do the work of {name}."


@dataclass
class Asked:
    """One request. `results` are those of the calls that this step has made so far."""

    goal: str | None
    iteration: int
    step: str
    prompt: str
    results: list[str]


class Hold:
    """A move that keeps its step under way until `release`, and then says a few words."""

    def __init__(self):
        self.reached, self._released = threading.Event(), threading.Event()

    def __call__(self, _asked):
        self.reached.set()
        self._released.wait(300)
        return "That took a while."

    def release(self):
        self._released.set()


class Coder(Provider):
    """It answers by goal and step, and a step that is cut short begins its moves again.

    A move is a `Call`, the words that end the step, a `Reply`, or a function from `Asked` to one of
    these. Each request is billed at `cost`, or at nothing known if that is None.
    """

    request_queue_size = 64

    def __init__(self):
        super().__init__()
        self.scripts, self.asked, self.cost = {}, [], 0.001

    def respond(self, request):
        if request.command != "POST":
            return super().respond(request)
        self.asked.append(asked := self._read(request.body["messages"]))
        moves = (USUAL | self.scripts.get(asked.goal, {})).get(asked.step, ())
        move = next(iter(moves[len(asked.results) :]), "Noted.")
        move = move(asked) if callable(move) else move
        reply = move if isinstance(move, Reply) else Reply([move])
        if reply.status != 200:
            return request.send_json({"error": {"message": reply.error}}, reply.status)
        request.wfile = _Billing(request.wfile, self.cost)
        return self._stream(request, reply)

    def _read(self, messages):
        last = max(n for n, message in enumerate(messages) if message["role"] == "user")
        prompt = "\n\n".join(each["content"] for each in messages if each["role"] == "user")
        goal = next((each for each in [*self.scripts] if f"The goal:\n{each}" in prompt), None)
        iteration, step = [(0, ""), *re.findall(r"Round (\d+) of \d+, step: (\w+)", prompt)][-1]
        results = [each["content"] for each in messages[last:] if each["role"] == "tool"]
        return Asked(goal, int(iteration), step, prompt, results)

    def __exit__(self, *_):
        for script in self.scripts.values():
            for move in (move for moves in script.values() for move in moves):
                if isinstance(move, Hold):
                    move.release()
        super().__exit__()


class _Billing:
    """Puts the cost among the usage of a stream's last chunk, as OpenRouter does."""

    def __init__(self, file, cost):
        self._file, self._cost = file, cost

    def write(self, data):
        if self._cost is not None and b'"usage": {' in data:
            stated = b'"usage": {"cost": %s, ' % json.dumps(self._cost).encode()
            text = data.partition(b"\r\n")[2][:-2].replace(b'"usage": {', stated)
            data = b"%x\r\n%s\r\n" % (len(text), text)
        return self._file.write(data)

    def __getattr__(self, name):
        return getattr(self._file, name)


class Crew:
    """`with Crew(grove, folder) as crew`. Leaving it ends the runner.

    The repository in `folder` has `src/sums.py`, which `CHECK` fails on until it is `MENDED`. Any
    node that is started on the model `MODEL`, by whatever way, follows the script of its goal.
    """

    def __init__(self, grove, folder):
        self.grove, self.checkout, self.model = grove, make_repository(folder), Coder()
        self._data = str(grove._database.path.parent)
        grove.providers.add("compatible", name="crew", url=self.model.url, models=["coder"])

    def script(self, name, goal=None, **moves):
        """Lists of moves, by step. Returns the goal."""
        self.model.scripts[goal := goal or goal_of(name)] = moves
        return goal

    def start(self, name, script=None, session_id=None, **options):
        goal = self.script(name, options.pop("goal", None), **script or {})
        assignment = Assignment(goal, self.checkout.path, name, **{"model": MODEL} | options)
        return self.grove.agents.start(assignment, session_id)

    def spawn(self, name, script=None, **arguments):
        """The move that starts a child."""
        goal = self.script(name, **script or {})
        return Call("spawn_child", {"name": name, "goal": goal, **arguments})

    def wait(self, name):
        return self.grove.agents.wait(name, 240)

    def asked(self, name, step=None):
        mine = (each for each in self.model.asked if each.goal == goal_of(name))
        return [each for each in mine if step in (None, each.step)]

    def runners(self):
        """Those of this data folder alone."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if {RUNNER_ENTRY, self._data} <= set(process.cmdline()) and is_running(process):
                    found.append(process)
        return found

    def __enter__(self):
        self.model.__enter__()
        return self

    def __exit__(self, *_):
        try:
            for runner in (runners := self.runners()):
                with suppress(psutil.Error):
                    runner.terminate()
            wait_until(lambda: not any(map(is_running, runners)))
        finally:
            self.model.__exit__()
