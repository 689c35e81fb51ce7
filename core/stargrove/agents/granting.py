"""The three writes that promise money or room: a new node, new caps, and another run.

Each checks the ledger in the transaction that it writes in.
"""

import time

from stargrove.agents import states
from stargrove.agents.caps import (
    ceiling_under,
    dollars,
    in_dollars,
    micro,
    require_valid,
    require_within,
    stored_caps,
)
from stargrove.agents.ledger import Ledger, read_ledger
from stargrove.agents.node_messages import write_goal
from stargrove.agents.node_rows import load_node, note_event, stored_settings, update_node
from stargrove.agents.records import BRANCH_PREFIX, USER, Assignment, Caps, Node
from stargrove.agents.star import describe
from stargrove.errors import UserError
from stargrove.forest import growth
from stargrove.forest.records import load_session, require_quiet
from stargrove.forest.relations import relate
from stargrove.forest.subjects import ensure_subject
from stargrove.store import changes
from stargrove.store.database import Transaction


def plant(
    transaction: Transaction,
    assignment: Assignment,
    subject: str,
    branch: str,
    folder: str,
    origin_id: str | None,
) -> Node:
    """A root, as a new tree. `assignment` has its repository's top and its base."""
    require_unused(transaction, assignment, branch)
    origin = None if origin_id is None else load_session(transaction, origin_id)
    node_id = growth.insert_root(
        transaction, ensure_subject(transaction, subject), status="active", created_at=time.time()
    )
    if origin and origin.subject == load_session(transaction, node_id).subject:
        relate(transaction, origin.id, node_id, "linked")
    return _insert(transaction, node_id, assignment, branch, folder, None, origin_id)


def adopt(
    transaction: Transaction, parent_id: str, assignment: Assignment, branch: str, folder: str
) -> Node:
    """A child, whose cap is set aside from its parent's."""
    parent = load_node(transaction, parent_id)
    require_adoptable(transaction, parent, assignment, branch)
    tip = load_session(transaction, parent.id).tip
    node_id = growth.insert_fork(
        transaction, parent.id, tip, status="active", created_at=time.time(), clean=True
    )
    return _insert(transaction, node_id, assignment, branch, folder, parent.id, None)


def require_adoptable(
    transaction: Transaction, parent: Node, assignment: Assignment, branch: str
) -> None:
    ledger = read_ledger(transaction, parent.id)
    _require_room(transaction, ledger, parent)
    require_within(assignment.caps, ceiling_under(parent.assignment.caps))
    require_unused(transaction, assignment, branch)
    _require_money(ledger, parent, micro(assignment.caps.cost))
    # Under a parent whose step costs money, it could not take one step.
    if ledger[parent.id].running and not assignment.caps.cost:
        raise UserError(
            "A child needs money, and the agent {name} can spare {spare}; give it some of that, "
            "or do this work without a child.",
            name=parent.name,
            spare=in_dollars(_spare(ledger, parent)),
        )


def require_unused(transaction: Transaction, assignment: Assignment, branch: str) -> None:
    """In any space, since they share the repository."""
    if transaction.value(
        """SELECT 1 FROM agent_nodes
           WHERE branch = ? COLLATE NOCASE AND repo = ? AND outcome IS NULL""",
        (branch, str(assignment.repo)),
    ):
        raise UserError(
            "This repository already has an agent named {name}; choose another name, or merge or "
            "discard that one.",
            name=branch.removeprefix(BRANCH_PREFIX),
        )


def usual_share(transaction: Transaction, parent: Node) -> float:
    """What a child gets if no sum is named: as much as each sibling to come, and the parent.

    Shares shrink at each level until none pays for a request. So a child gets the worth of one of
    its parent's steps at least, if that can be spared.
    """
    ledger, caps = read_ledger(transaction, parent.id), parent.assignment.caps
    spare, places = _spare(ledger, parent), caps.children - _live_children(ledger, parent.id)
    return dollars(max(spare // (max(places, 1) + 1), min(spare, micro(caps.step_cost))))


def change_caps(transaction: Transaction, node_id: str, caps: Caps, actor: str = USER) -> Node:
    """They hold from the node's next step. Only the user may lift a child above its parent."""
    require_valid(caps)
    node, ledger = load_node(transaction, node_id), read_ledger(transaction, node_id)
    parent = load_node(transaction, node.parent_id) if node.parent_id else None
    if actor != USER:
        if parent is None or parent.id != actor:
            raise UserError("An agent can change only the caps of its own children.")
        require_within(caps, ceiling_under(parent.assignment.caps), node.assignment.caps)
    account, cap = ledger[node.id], micro(caps.cost)
    committed = account.spent + ledger.set_aside(node.id)
    if cap < min(account.cap, committed):
        raise UserError(
            "The agent {name} has already spent or set aside {amount}; its cap cannot be lower.",
            name=node.name,
            amount=in_dollars(committed),
        )
    if parent and node.is_live:
        _require_money(ledger, parent, cap - max(account.cap, committed))
    update_node(transaction, node.id, caps=stored_caps(caps), cap=cap)
    note_event(transaction, node.id, "caps_changed", actor)
    return load_node(transaction, node.id)


def run_again(
    transaction: Transaction, node_id: str, caps: Caps | None = None, actor: str = USER
) -> Node:
    """Iterations and time start afresh. What was spent still counts."""
    node = load_node(transaction, node_id)
    require_rerunnable(node)
    require_quiet(session := load_session(transaction, node.id))
    if session.status != "active":
        raise UserError(
            "The agent {name} is in the trash or the archive; restore it first.", name=node.name
        )
    if caps is not None and caps != node.assignment.caps:
        node = change_caps(transaction, node.id, caps, actor)
    ledger = read_ledger(transaction, node.id)
    account = ledger[node.id]
    if account.spent and account.spent >= account.cap:
        raise UserError(
            "The agent {name} has spent {amount}, which is all of its cap; raise the cap first.",
            name=node.name,
            amount=in_dollars(account.spent),
        )
    if node.parent_id is not None:
        parent = load_node(transaction, node.parent_id)
        _require_room(transaction, ledger, parent)
        _require_money(ledger, parent, account.cap - account.spent)
    update_node(transaction, node.id, run=node.run + 1, iteration=0, seconds=0)
    _open_run(transaction, node.id)
    describe(transaction, node.id)
    note_event(transaction, node.id, "run_again", actor)
    states.set_state(transaction, node.id, "running")
    return load_node(transaction, node.id)


def require_rerunnable(node: Node) -> None:
    if node.is_live:
        raise UserError("The agent {name} has not ended yet.", name=node.name)
    if node.is_record or node.outcome:
        raise UserError(
            "The agent {name} no longer has a branch to work on; start a new agent.", name=node.name
        )


def _require_room(transaction: Transaction, ledger: Ledger, parent: Node) -> None:
    """For one more live child. A paused or signalled parent takes none, so no signal misses one."""
    if not parent.is_live or parent.state == "paused" or parent.signal:
        raise UserError(
            "The agent {name} is paused, ending or ended, so nothing can start under it.",
            name=parent.name,
        )
    if _live_children(ledger, parent.id) >= parent.assignment.caps.children:
        raise UserError(
            "The agent {name} may have {count} children at a time; wait for one to end.",
            name=parent.name,
            count=parent.assignment.caps.children,
        )
    for levels, account in enumerate(ledger.line(parent.id), start=1):
        above = load_node(transaction, account.id)
        caps = above.assignment.caps
        if levels > caps.depth:
            raise UserError(
                "The agent {name} allows {count} levels below it; do this work without a child.",
                name=above.name,
                count=caps.depth,
            )
        if sum(each.is_live for each in ledger.below(above.id)) >= caps.descendants:
            raise UserError(
                "The agent {name} may have {count} descendants at a time; wait for one to end.",
                name=above.name,
                count=caps.descendants,
            )


def _require_money(ledger: Ledger, parent: Node, amount: int) -> None:
    if amount > (spare := _spare(ledger, parent)):
        raise UserError(
            "That takes {amount} from the agent {name}, which can spare only {spare}.",
            amount=in_dollars(amount),
            name=parent.name,
            spare=in_dollars(spare),
        )


def _spare(ledger: Ledger, parent: Node) -> int:
    """The clean-up reserve is the parent's own."""
    caps = parent.assignment.caps
    return max(ledger.available(parent.id) - micro(caps.cost * caps.reserve), 0)


def _live_children(ledger: Ledger, node_id: str) -> int:
    return sum(each.is_live and each.parent_id == node_id for each in ledger.below(node_id))


def _insert(
    transaction: Transaction,
    node_id: str,
    assignment: Assignment,
    branch: str,
    folder: str,
    parent_id: str | None,
    origin_id: str | None,
) -> Node:
    root_id = load_session(transaction, node_id).tree_id
    transaction.run(
        """INSERT INTO agent_nodes (id, parent_id, root_id, origin_id, name, repo, branch, base,
                                    worktree, settings, caps, cap, state, created_at)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'running', ?)""",
        (
            *(node_id, parent_id, root_id, origin_id, assignment.name, str(assignment.repo)),
            *(branch, assignment.base, folder, stored_settings(assignment)),
            *(stored_caps(assignment.caps), micro(assignment.caps.cost), time.time()),
        ),
    )
    goal_id = write_goal(
        transaction, node_id, assignment.goal, origin_id=origin_id, author_id=parent_id
    )
    update_node(transaction, node_id, goal_id=goal_id)
    _open_run(transaction, node_id)
    note_event(transaction, node_id, "started", parent_id or USER)
    changes.record(transaction, "tree", root_id)
    changes.announce(transaction, "agent_running", node_id)
    return load_node(transaction, node_id)


def _open_run(transaction: Transaction, node_id: str) -> None:
    transaction.run(
        """INSERT INTO agent_runs (node_id, number, started_at)
           SELECT id, run, ? FROM agent_nodes WHERE id = ?""",
        (time.time(), node_id),
    )
