"""Starting, watching and steering agent nodes."""

import builtins
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from stargrove.agents import granting, history, mail, signals, states
from stargrove.agents.backends.registry import AgentBackend, Backends
from stargrove.agents.drafting import AssignmentDraft, Drafter
from stargrove.agents.node_rows import children_of, find_node, load_node, nodes_by_id, select_nodes
from stargrove.agents.records import (
    Assignment,
    Caps,
    Node,
    NodeEvent,
    NodeOutput,
    NodeStep,
    Signal,
    StepName,
)
from stargrove.agents.running.prompts import StepPrompts
from stargrove.agents.skill import AgentSkill
from stargrove.agents.starting import start_root
from stargrove.errors import UserError
from stargrove.forest import growth
from stargrove.forest.records import load_session
from stargrove.forest.spaces import Space
from stargrove.forest.subjects import find_subject
from stargrove.store.database import Transaction

POLL_SECONDS = 0.1
NO_RUNNER = "The process that runs agents could not be started; resume this agent to try again."


class Agents:
    """`grove.agents`. A node is named by its id or by its name, such as `parser.tests`.

    Nodes run in a process of their own, and go on after this Grove is closed.
    """

    def __init__(
        self,
        space: Space,
        backends: Backends,
        drafter: Drafter,
        prompts: StepPrompts,
        ensure_runner: Callable[[], object],
        skill: AgentSkill,
    ) -> None:
        self.skill = skill
        self._space, self._backends, self._drafter = space, backends, drafter
        self._prompts, self._ensure_runner = prompts, ensure_runner

    def backends(self) -> builtins.list[AgentBackend]:
        return self._backends.describe()

    def draft(
        self,
        directive: str,
        session_id: str | None = None,
        *,
        repo: Path | str | None = None,
        stop: threading.Event | None = None,
    ) -> AssignmentDraft:
        """Fill in the form from plain language. `repo` is assumed if it names none."""
        return self._drafter.draft(directive, session_id, repo=repo, stop=stop)

    def start(self, assignment: Assignment, session_id: str | None = None) -> Node:
        """A refusal leaves no branch, worktree or record. The session gets the node's result."""
        return self._set_going(start_root(self._space, self._backends, assignment, session_id))

    def get(self, node: str) -> Node:
        with self._space.read() as transaction:
            return find_node(transaction, node)

    def list(
        self, subject: str | None = None, *, ids: Sequence[str] | None = None
    ) -> builtins.list[Node]:
        """Oldest first, each followed by its descendants. Unknown `ids` are passed over."""
        with self._space.read() as transaction:
            key = None if subject is None else find_subject(transaction, subject) or 0
            where = "true" if key is None else f"s.subject_key = {key}"
            if ids is None:
                return select_nodes(transaction, where)
            return nodes_by_id(transaction, ids, where)

    def wait(
        self, node: str, timeout: float | None = None, *, stop: threading.Event | None = None
    ) -> Node:
        """Until it ends or needs the user; or as it is, after `timeout` or `stop`.

        It needs the user if it is paused or awaits approval, or waits only for children that do.
        """
        stop, began, node_id = stop or threading.Event(), time.monotonic(), self.get(node).id
        while True:
            with self._space.read() as transaction:
                found = load_node(transaction, node_id)
                is_busy = _is_busy(transaction, found)
            is_late = timeout is not None and time.monotonic() - began >= timeout
            if not is_busy or is_late or stop.wait(POLL_SECONDS):
                return found

    def signal(self, node: str, signal: Signal) -> Node:
        """To it and all below it. It returns at once; `wait` sees the signal take effect.

        `pause` and `kill` cut the step short, `stop` lets it end, and `finish` the iteration too.
        """
        with self._space.write() as transaction:
            found = find_node(transaction, node)
            signals.send(transaction, found.id, signal)
        return self._set_going(found)

    def approve(self, node: str) -> Node:
        """Let the step that it is waiting at begin."""
        with self._space.write() as transaction:
            found = find_node(transaction, node)
            signals.approve(transaction, found)
        return self._set_going(found)

    def run_again(self, node: str, caps: Caps | None = None) -> Node:
        """Go on from its work, with iterations and time afresh. What it spent still counts."""
        found = self.get(node)
        granting.require_rerunnable(found)
        self._backends.get(found.assignment.backend).require_ready(found.assignment)
        with self._space.write() as transaction:
            granting.run_again(transaction, found.id, caps)
        return self._set_going(found)

    def set_caps(self, node: str, caps: Caps) -> Node:
        """More money for a child comes out of its parent's. None that is promised can be taken."""
        with self._space.write() as transaction:
            return granting.change_caps(transaction, find_node(transaction, node).id, caps)

    def tell(self, node: str, text: str) -> None:
        """It reads this at the start of its next step, also if that is in a later run."""
        with self._space.write() as transaction:
            found = find_node(transaction, node)
            mail.post(transaction, found, text)
            if load_session(transaction, found.id).draft.strip() == text.strip():
                growth.update_session(transaction, found.id, draft="")

    def steps(self, node: str) -> builtins.list[NodeStep]:
        with self._space.read() as transaction:
            return history.steps_of(transaction, find_node(transaction, node).id)

    def output(
        self, node: str, after: int = 0, *, limit: int | None = None
    ) -> builtins.list[NodeOutput]:
        """What its steps wrote after the cursor, oldest first. A `limit` keeps the newest."""
        with self._space.read() as transaction:
            return history.output_of(transaction, find_node(transaction, node).id, after, limit)

    def events(self, node: str) -> builtins.list[NodeEvent]:
        with self._space.read() as transaction:
            return history.events_of(transaction, find_node(transaction, node).id)

    def step_prompts(self) -> dict[StepName, str]:
        return self._prompts.all()

    def set_step_prompt(self, step: StepName, text: str | None) -> None:
        """For every node, from its next step. None brings Stargrove's own back."""
        self._prompts.set(step, text)

    def _set_going(self, node: Node) -> Node:
        """With no runner to be had, what waits for one is paused, so as not to seem to run."""
        with self._space.read() as transaction:
            node, is_wanted = load_node(transaction, node.id), bool(states.unclaimed(transaction))
        try:
            if is_wanted:
                self._ensure_runner()
        except UserError:
            with self._space.write() as transaction:
                for node_id in states.unclaimed(transaction):
                    states.park(transaction, node_id, NO_RUNNER)
            raise
        return node


def _is_busy(transaction: Transaction, node: Node) -> bool:
    if node.state not in ("waiting", "awaiting_approval"):
        return node.state == "running"
    if node.signal not in (None, "finish"):
        return True
    if node.state == "awaiting_approval":
        return False
    live = [child for child in children_of(transaction, node.id) if child.is_live]
    return not live or any(_is_busy(transaction, child) for child in live)
