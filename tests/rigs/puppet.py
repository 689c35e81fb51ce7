"""The real runner on a thread of this process, with a backend whose work the test chooses."""

import threading

from stargrove.agents.backends.step import StepResult
from stargrove.agents.running.equipment import Equipment
from stargrove.agents.running.prompts import StepPrompts
from stargrove.agents.running.runner import Runner
from stargrove.agents.tools import NodeTools
from stargrove.store.opening import open_file
from tests.rigs.repository import Checkout


class Puppet:
    """Its execute step writes `files`, spends `cost` (None is unknown), and lasts while `busy`."""

    def __init__(self):
        self.files, self.cost, self.children = {}, 0.0, []
        self.busy, self.prompts, self.listeners = threading.Event(), [], {}
        self._leave, self._lock, self._thread = threading.Event(), threading.Lock(), None

    def run(self, request, listener):
        self.prompts.append(prompt := "\n".join(part.text for part in request.prompt))
        if "step: execute" not in prompt:
            return StepResult("done", "I did what was asked.\nDONE", 0)
        Checkout(request.worktree).write(self.files)
        while self.children:
            spawn = next(tool for tool in request.tools if tool.name == "spawn_child")
            spawn.run(name=self.children.pop(), goal="Help with it", cost=1)
        listener.spent(self.cost or 0)
        self.listeners[request.node_id] = listener
        while self.busy.is_set() and not request.stop.wait(0.02):
            pass
        return StepResult("stopped" if request.stop.is_set() else "done", "", self.cost)

    def ensure_runner(self, folders):
        with self._lock:
            if self._thread is None:
                self._thread = threading.Thread(target=self._serve, args=(folders,))
                self._thread.start()

    def close(self):
        self._leave.set()
        if thread := self._thread:
            thread.join()

    def _serve(self, folders):
        def equip(space):
            return Equipment(
                lambda _: self,
                lambda _: False,
                lambda node_id: NodeTools(space, node_id).all(),
                lambda *_: [],
                StepPrompts(folders.step_prompts),
            )

        with open_file(folders) as (database, holder):
            runner = Runner(database, holder, equip)
            while True:
                runner.run(self._leave)
                with self._lock:
                    if self._leave.is_set() or not runner.has_work():
                        self._thread = None
                        return
