"""Who a coding agent's program is, to the gate."""

from stargrove.agents.records import Assignment
from stargrove.policy.outside import Outsider
from stargrove.policy.rules import REMOTE_MODEL

AGENT = "agent"


def outsider_for(assignment: Assignment) -> Outsider:
    """A program passes all that it reads to a provider, so it is judged as one too."""
    model = f"{'openrouter/' * assignment.openrouter}{assignment.model or ''}"
    return Outsider(AGENT, assignment.backend, REMOTE_MODEL, model or None)
