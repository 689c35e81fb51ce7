"""Pause, resume, finish, stop and kill, through a subtree.

One transaction reaches the whole subtree, and a spawn checks its parent's signal in its own. So
a child is either there to be signalled, or never comes to be.
"""

from typing import get_args

from stargrove.agents import states
from stargrove.agents.node_rows import descendants_of, load_node, note_event, update_node
from stargrove.agents.records import USER, Node, Signal
from stargrove.errors import UserError
from stargrove.store.database import Transaction

_BY_FORCE = (None, "finish", "stop", "kill")


def send(transaction: Transaction, node_id: str, signal: Signal, actor: str = USER) -> list[Node]:
    """Returns the nodes that it reached, in order: parents first to pause, else deepest first."""
    if signal not in get_args(Signal):
        raise UserError(
            "There is no signal {name}; choose one of {names}.",
            name=signal,
            names=", ".join(get_args(Signal)),
        )
    top = load_node(transaction, node_id)
    require_live(top)
    if signal == "resume":
        require_not_held_above(transaction, top)
    live = [node for node in (top, *descendants_of(transaction, top.id)) if node.is_live]
    live.sort(key=lambda node: node.name.count("."), reverse=signal != "pause")
    reached = [node for node in live if _takes(transaction, node, signal)]
    for node in reached:
        note_event(transaction, node.id, signal, actor)
        _deliver(transaction, node, signal)
    return reached


def approve(transaction: Transaction, node: Node) -> None:
    """Only the user does: a parent that could would open its own gates by delegating."""
    if node.state != "awaiting_approval":
        raise UserError("The agent {name} is not waiting for approval.", name=node.name)
    note_event(transaction, node.id, "approved", USER)
    update_node(transaction, node.id, approved=True)
    states.set_state(transaction, node.id, "running")


def require_live(node: Node) -> None:
    if not node.is_live:
        raise UserError(
            "The agent {name} has ended; run it again if it should go on.", name=node.name
        )


def is_held(node: Node) -> bool:
    return node.state == "paused" or node.signal == "pause"


def require_not_held_above(transaction: Transaction, node: Node) -> None:
    while node.parent_id is not None:
        node = load_node(transaction, node.parent_id)
        if is_held(node):
            raise UserError("The agent {name} above it is paused; resume that one.", name=node.name)


def _takes(transaction: Transaction, node: Node, signal: Signal) -> bool:
    if signal == "pause":
        return not is_held(node) and node.signal != "kill"
    if signal == "resume":
        return is_held(node)
    wakes = signal != "finish" and is_held(node)
    return wakes or _BY_FORCE.index(signal) > _BY_FORCE.index(_ending_signal(transaction, node))


def _deliver(transaction: Transaction, node: Node, signal: Signal) -> None:
    if signal == "pause":
        if transaction.value("SELECT holder IS NULL FROM agent_nodes WHERE id = ?", (node.id,)):
            states.park(transaction, node.id)
        else:
            update_node(transaction, node.id, pausing=True)
        return
    if signal != "resume":
        strongest = max(signal, _ending_signal(transaction, node), key=_BY_FORCE.index)
        update_node(transaction, node.id, signal=strongest)
    # A paused node is woken for a stop or a kill too, since only its loop ends it.
    if signal != "finish":
        update_node(transaction, node.id, pausing=False)
        if node.state == "paused":
            states.set_state(transaction, node.id, "running")


def _ending_signal(transaction: Transaction, node: Node) -> Signal | None:
    signal: Signal | None = transaction.value(
        "SELECT signal FROM agent_nodes WHERE id = ?", (node.id,)
    )
    return signal
