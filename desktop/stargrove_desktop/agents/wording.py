"""What the window calls an agent's states, steps and figures."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from stargrove_desktop.language import tr

if TYPE_CHECKING:
    from stargrove import Budget, Node

Step = Literal["prepare", "plan", "execute", "review", "commit"]


def standing(node: Node) -> str:
    """Its state, or what has become of its work."""
    return node.outcome or node.state


def standing_names() -> dict[str, str]:
    return {
        "running": tr("Working"),
        "waiting": tr("Waiting for children"),
        "awaiting_approval": tr("Waiting for approval"),
        "paused": tr("Paused"),
        "completed": tr("Completed"),
        "needs_review": tr("Waiting for review"),
        "out_of_iterations": tr("Out of iterations"),
        "out_of_time": tr("Out of time"),
        "out_of_money": tr("Out of money"),
        "failed": tr("Failed"),
        "stopped": tr("Stopped"),
        "killed": tr("Killed"),
        "merged": tr("Merged"),
        "discarded": tr("Discarded"),
    }


def step_names() -> dict[Step, str]:
    return {
        "prepare": tr("Prepare"),
        "plan": tr("Plan"),
        "execute": tr("Execute"),
        "review": tr("Review"),
        "commit": tr("Commit"),
    }


def step_name(step: Step | Literal["check"]) -> str:
    return tr("Completion check") if step == "check" else step_names()[step]


def state_name(node: Node) -> str:
    """A signal that has yet to take effect stands for the state."""
    if node.signal is None or not node.is_live:
        return standing_names()[standing(node)]
    return {
        "pause": tr("Pausing…"),
        "resume": tr("Resuming…"),
        "finish": tr("Finishing…"),
        "stop": tr("Stopping…"),
        "kill": tr("Killing…"),
    }[node.signal]


def state_line(node: Node) -> str:
    step = step_name(node.step) if node.step and node.is_live and node.state != "waiting" else ""
    return " · ".join(filter(None, (state_name(node), step)))


def money(dollars: float) -> str:
    """Cents would hide the little that a cheap model spends."""
    return f"${dollars:,.{4 if 0.00005 <= dollars < 0.01 else 2}f}"


def spent(*budgets: Budget) -> str:
    """Marked where some of it is assumed, and so not known."""
    mark = "≈" * any(budget.assumed for budget in budgets)
    return mark + money(sum(budget.spent for budget in budgets))


def assumption(budget: Budget) -> str:
    if not budget.assumed:
        return ""
    return tr(
        "{amount} is assumed, for steps whose cost is not known.",
        amount=money(budget.assumed),
    )


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}"


def budget_line(budget: Budget) -> str:
    return tr(
        "{spent} spent · {set_aside} set aside · {left} left",
        spent=spent(budget),
        set_aside=money(budget.set_aside),
        left=money(max(budget.cap - budget.spent - budget.set_aside, 0)),
    )


def progress_line(node: Node) -> str:
    caps = node.assignment.caps
    return tr(
        "Iteration {done} of {most} · {time} of {limit}",
        done=node.iteration,
        most=caps.iterations,
        time=clock(node.seconds_used),
        limit=clock(caps.seconds),
    )


def described(node: Node) -> str:
    """For the card under the pointer, and for screen readers."""
    return f"{tr('Agent: {state}', state=state_line(node))}\n{budget_line(node.budget)}"
