"""Whether a run ends after an iteration, and how. It is decided from the record alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from stargrove.agents.records import Node, NodeEnding
from stargrove.agents.steps import Iteration

# `conflicted` could not be committed, since a merge is not settled.
IterationEnding = Literal["changed", "unchanged", "conflicted", "failed"]


@dataclass(frozen=True)
class Verdict:
    ending: NodeEnding
    reason: str


PASSED = Verdict("completed", "The check passed.")
TESTS_CHANGED = Verdict(
    "completed", "The check passed. The agent changed existing tests; read them before merging."
)
CHECK_CHANGED = Verdict(
    "needs_review", "The check passed, but the agent changed the check's own file."
)
SAID_DONE = Verdict("needs_review", "The agent says that it is done. There is no check.")
WENT_IDLE = Verdict("needs_review", "The agent has stopped making changes. There is no check.")
FINISHED = Verdict("needs_review", "It was asked to finish. There is no check.")
UNFINISHED = Verdict("stopped", "It was asked to finish before the goal was met.")
STOPPED = Verdict("stopped", "It was asked to stop.")
KILLED = Verdict("killed", "It was killed.")
NO_ITERATIONS = Verdict("out_of_iterations", "It has used all its iterations.")
NO_TIME = Verdict("out_of_time", "It has used all its time.")
NO_MONEY = Verdict("out_of_money", "It has used all its money, apart from any reserve.")
FAILED = Verdict("failed", "Too many iterations failed in a row.")


@dataclass(frozen=True)
class Standing:
    """`has_passed` is of the last iteration. `has_news` is a message of the user's, unread."""

    node: Node
    iterations: Sequence[Iteration]
    has_passed: bool
    has_money: bool
    has_news: bool


def verdict(standing: Standing) -> Verdict | None:
    """None to go on with another iteration."""
    forced = limit_reached(standing)
    if standing.iterations and (forced or not standing.has_news):
        return _goal_met(standing, is_last=forced is not None) or forced
    return forced


def limit_reached(standing: Standing) -> Verdict | None:
    """Why there can be no further iteration."""
    node, iterations = standing.node, standing.iterations
    caps = node.assignment.caps
    failures = len(list(takewhile(lambda each: each.ending == "failed", reversed(iterations))))
    if node.signal == "stop":
        return STOPPED
    if node.seconds_used >= caps.seconds:
        return NO_TIME
    if not standing.has_money:
        return NO_MONEY
    if failures >= min(caps.failures, caps.iterations):
        return FAILED
    if node.signal == "finish":
        is_sound = all(last.ending in ("changed", "unchanged") for last in iterations[-1:])
        return FINISHED if is_sound and not node.assignment.check else UNFINISHED
    return NO_ITERATIONS if len(iterations) >= caps.iterations else None


def _goal_met(standing: Standing, is_last: bool) -> Verdict | None:
    """An agent that says there is more to do is believed for as long as it changes something."""
    *earlier, last = standing.iterations
    is_idle, wants_more = last.ending == "unchanged", last.claim == "continue"
    if standing.node.assignment.check:
        return PASSED if standing.has_passed and (is_last or is_idle or not wants_more) else None
    if last.ending in ("failed", "conflicted"):
        return None
    if last.claim == "done":
        return SAID_DONE
    was_idle = bool(earlier) and earlier[-1].ending == "unchanged"
    return WENT_IDLE if is_idle and standing.has_money and (was_idle or not wants_more) else None
