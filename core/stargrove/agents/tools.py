"""The tools that the app answers for a node.

Each is bound to that node, and names others only from where it stands: its parent, or its own
descendants. No argument reaches its own caps, scope or gates.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal, get_args

from stargrove.agents import granting, mail, signals
from stargrove.agents.caps import in_dollars, micro
from stargrove.agents.history import events_of
from stargrove.agents.node_rows import descendants_of, load_node
from stargrove.agents.records import USER, Node, Signal
from stargrove.agents.reports import last_report
from stargrove.agents.starting import spawn
from stargrove.agents.terms import PARENT, Delegation, checks_on_offer
from stargrove.dialogue.extensions import Tool
from stargrove.dialogue.sentences import shortened
from stargrove.errors import NotFound, UserError
from stargrove.forest.spaces import Space
from stargrove.models.exchange import Part
from stargrove.store.database import Transaction

REPORT_BYTES, LISTED_CHILDREN = 1500, 30

_CHILD = {"type": "string", "description": "The child's name."}
_COST = {"type": "number", "description": "The most US dollars that it may spend in all."}
_ITERATIONS = {"type": "integer", "description": "The most iterations that it may take."}


class NodeTools:
    """A refusal is a UserError, whose sentence is for the model."""

    def __init__(self, space: Space, node_id: str) -> None:
        self._space, self._node_id = space, node_id

    def all(self) -> list[Tool]:
        """Only those that it has a use for, since a small model pays for each."""
        with self._space.read() as transaction:
            node = load_node(transaction, self._node_id)
            has_children = bool(descendants_of(transaction, node.id))
        caps = node.assignment.caps
        may_spawn = bool(caps.depth and caps.children and caps.descendants)
        tools = [self._spawning_tool(node)] * may_spawn
        if may_spawn or has_children:
            tools += self._steering_tools()
        if tools or node.parent_id:
            tools += self._mail_tools()
        return tools

    def spawn_child(
        self,
        name: str,
        goal: str,
        check: str | None = None,
        scope: Sequence[str] = (),
        cost: float | None = None,
        iterations: int | None = None,
    ) -> str:
        asked = Delegation(name, goal, check, scope, caps=_given(cost=cost, iterations=iterations))
        undone: list[str] = []
        child = spawn(self._space, self._node_id, asked, undone.extend)
        answer = f"Started {child.assignment.name}, which may spend {_cap_of(child)}."
        if undone:
            answer += (
                f" Your changes outside your scope were undone first: {', '.join(undone[:20])}."
            )
        return answer

    def list_children(self) -> list[Part] | str:
        with self._space.read() as transaction:
            own = load_node(transaction, self._node_id)
            below = descendants_of(transaction, own.id)
            shown = sorted(below, key=lambda node: node.is_live)[-LISTED_CHILDREN:]
            return [
                part
                for node in below
                if node in shown
                for part in _described(transaction, own, node)
            ] or "You have no children."

    def stop_child(self, name: str, how: Literal["finish", "stop", "kill"] = "stop") -> str:
        """Pausing and resuming are the user's, whose pause no node may lift."""
        if how not in ("finish", "stop", "kill"):
            raise UserError("Choose finish, stop or kill.")
        with self._space.write() as transaction:
            signals.send(transaction, self._below(transaction, name).id, how, self._node_id)
        return f"Sent {how} to {name}."

    def change_child_caps(
        self, name: str, cost: float | None = None, iterations: int | None = None
    ) -> str:
        with self._space.write() as transaction:
            child = self._child(transaction, name)
            caps = replace(child.assignment.caps, **_given(cost=cost, iterations=iterations))
            child = granting.change_caps(transaction, child.id, caps, self._node_id)
        return f"{name} may spend {_cap_of(child)}, in {caps.iterations} iterations."

    def run_child_again(self, name: str, message: str = "", cost: float | None = None) -> str:
        with self._space.write() as transaction:
            child = self._child(transaction, name)
            if _was_halted_by_user(transaction, child):
                raise UserError("The user halted {name}, so only the user can run it.", name=name)
            caps = replace(child.assignment.caps, **_given(cost=cost))
            granting.run_again(transaction, child.id, caps, self._node_id)
            if message.strip():
                mail.post(transaction, child, message, load_node(transaction, self._node_id))
        return f"{name} is running again."

    def send_message(self, to: str, text: str) -> str:
        with self._space.write() as transaction:
            own = load_node(transaction, self._node_id)
            if to != PARENT:
                reader = self._child(transaction, to)
                signals.require_live(reader)
            elif own.parent_id is None:
                raise UserError("You have no parent; the user reads what you say when a step ends.")
            else:
                reader = load_node(transaction, own.parent_id)
            mail.post(transaction, reader, text, own)
        return "Sent. It is read at the start of their next step."

    def read_messages(self) -> list[Part] | str:
        with self._space.write() as transaction:
            letters = mail.unread(transaction, self._node_id)
            mail.mark_read(transaction, (letter.id for letter in letters))
        return [letter.as_part() for letter in letters] or "There are no new messages."

    def _below(self, transaction: Transaction, name: str) -> Node:
        """By its name under this node, its full name or its id. Of several, the newest."""
        own = load_node(transaction, self._node_id)
        below = descendants_of(transaction, own.id)
        for wanted in (f"{own.name}.{name.strip()}".casefold(), name.strip().casefold()):
            if found := [node for node in below if wanted in (node.name.casefold(), node.id)]:
                return max(found, key=lambda node: node.created_at)
        raise NotFound("You have no child named {name}; list your children.", name=name[:100])

    def _child(self, transaction: Transaction, name: str) -> Node:
        child = self._below(transaction, name)
        if child.parent_id != self._node_id:
            raise UserError("{name} is not your own child; ask the child above it.", name=name)
        return child

    def _spawning_tool(self, node: Node) -> Tool:
        checks = checks_on_offer(node.assignment)
        check = {"type": "string", "description": "Passes when its goal is met.", "enum": checks}
        return _tool(
            self.spawn_child,
            "Start a child agent on a part of the work that can be done apart. It works on its own "
            "branch, from your files as they are now, and is merged into yours when it is done. "
            "Its money comes out of yours.",
            ("name", "goal"),
            name={"type": "string", "description": "Short: letters, digits, - and _."},
            goal={"type": "string", "description": "All that it must know. It sees no more."},
            scope={
                "type": "array",
                "items": {"type": "string"},
                "description": "The files and folders that it may change.",
            },
            cost=_COST,
            iterations=_ITERATIONS,
            **({"check": check} if checks else {}),
        )

    def _steering_tools(self) -> list[Tool]:
        return [
            _tool(self.list_children, "The state, cost and last report of each agent below you."),
            _tool(
                self.stop_child,
                "End a child and all below it: finish after its iteration, stop after its step, "
                "or kill now.",
                ("name",),
                name=_CHILD,
                how={"type": "string", "enum": ["finish", "stop", "kill"]},
            ),
            _tool(
                self.change_child_caps,
                "Give a child more or less, within what you have.",
                ("name",),
                name=_CHILD,
                cost=_COST,
                iterations=_ITERATIONS,
            ),
            _tool(
                self.run_child_again,
                "Have a child that has ended, and is not merged, go on from where it was.",
                ("name",),
                name=_CHILD,
                message={"type": "string", "description": "What it should do now."},
                cost=_COST,
            ),
        ]

    def _mail_tools(self) -> list[Tool]:
        return [
            _tool(
                self.send_message,
                "Write to your parent or to one of your children.",
                ("to", "text"),
                to={"type": "string", "description": f"'{PARENT}', or a child's name."},
                text={"type": "string"},
            ),
            _tool(self.read_messages, "Read the messages that have come during this step."),
        ]


def _tool(
    run: Callable[..., object], description: str, required: Sequence[str] = (), **properties: Any
) -> Tool:
    parameters = {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }
    return Tool(run.__name__, description, run, parameters, asks_first=False)


def _given(*, cost: float | None, iterations: float | None = None) -> dict[str, Any]:
    """JSON has one kind of number, so 3.0 is a count too."""
    if isinstance(iterations, float) and iterations.is_integer():
        iterations = int(iterations)
    named = {"cost": cost, "iterations": iterations}
    return {name: value for name, value in named.items() if value is not None}


def _cap_of(node: Node) -> str:
    return in_dollars(micro(node.budget.cap))


def _described(transaction: Transaction, own: Node, node: Node) -> list[Part]:
    name = node.name.removeprefix(f"{own.name}.")
    state = ", ".join(filter(None, (node.state.replace("_", " "), node.outcome)))
    spent = in_dollars(micro(node.budget.spent))
    line = f"{name}: {state}; iteration {node.iteration}; spent {spent} of {_cap_of(node)}."
    parts = [Part("user", line, node.id)]
    if node.parent_id == own.id and (report := last_report(transaction, node.id)):
        parts.append(Part("user", f"It reported: {shortened(report[1], REPORT_BYTES)}", report[0]))
    return parts


def _was_halted_by_user(transaction: Transaction, node: Node) -> bool:
    """A pause counts too, or stopping a child and running it again would lift one."""
    signalled: set[str] = set()
    for event in events_of(transaction, node.id):
        if event.name == "run_again":
            signalled.clear()
        elif event.name == "resume":
            signalled.discard("pause")
        elif event.actor == USER and event.name in get_args(Signal):
            signalled.add(event.name)
    return bool(signalled)
