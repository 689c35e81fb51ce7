"""What a review says above the diff: how the run ended, and what stands in the way of a merge."""

from typing import NamedTuple

from stargrove import Node, Review
from stargrove_desktop.agents.diff import spelled_out
from stargrove_desktop.agents.stored_sentences import reason_of
from stargrove_desktop.language import explain, tr

MOST_PATHS_NAMED = 3
GOOD, NEUTRAL, TROUBLE = "check-circle", "circle-dashed", "warning-circle"


class Finding(NamedTuple):
    icon: str
    text: str


def findings(review: Review, node: Node) -> list[Finding]:
    return [*_of_the_run(review, node), *_of_the_merge(review, node)]


def _of_the_run(review: Review, node: Node) -> list[Finding]:
    check, passed = review.check, tr("The check passed.")
    reason = "" if node.is_live else reason_of(node)
    ended_well = node.state in ("completed", "needs_review")
    if not node.assignment.check:
        unchecked = Finding(NEUTRAL, tr("It has no completion check."))
        if not reason:
            return [unchecked]
        return [Finding(NEUTRAL, reason)] if ended_well else [Finding(TROUBLE, reason), unchecked]
    if check is None:
        found = Finding(NEUTRAL, tr("The check has not run."))
    elif not check.passed:
        found = Finding(TROUBLE, tr("The check failed."))
    elif check.outdated:
        found = Finding(TROUBLE, tr("The check passed, but the work has changed since."))
    elif ended_well and reason not in ("", passed):  # it says what makes the pass doubtful
        return [Finding(TROUBLE, reason)]
    else:
        found = Finding(GOOD, passed)
    return [found] if reason in ("", passed) else [Finding(TROUBLE, reason), found]


def _of_the_merge(review: Review, node: Node) -> list[Finding]:
    obstacles = {
        tr(
            "It conflicts with {target} in {paths}. Run the agent again to settle that.",
            target=review.target,
            paths=_listed(review.conflicts),
        ): review.conflicts,
        tr("It changed paths outside its scope: {paths}.", paths=_listed(review.out_of_scope)): (
            review.out_of_scope
        ),
        tr(
            "Your own changes to {paths} are in the way. Commit them or put them aside first.",
            paths=_listed(review.in_the_way),
        ): review.in_the_way,
    }
    found = [Finding(TROUBLE, text) for text, paths in obstacles.items() if paths]
    if not review.files:
        found.append(Finding(NEUTRAL, tr("It has changed nothing.")))
    elif node.is_live:
        found.append(Finding(NEUTRAL, tr("It can be merged once it has ended.")))
    elif review.can_merge:
        clean = tr("It merges into {target} without conflicts.", target=review.target)
        found.append(Finding(GOOD, clean))
    elif review.refusal is not None and not any(obstacles.values()):
        found.append(Finding(TROUBLE, explain(review.refusal)))
    if review.files_left_out:
        more = tr("Files that are not listed: {count}.", count=f"{review.files_left_out:,}")
        found.append(Finding(TROUBLE, more))
    return found


def _listed(paths: tuple[str, ...]) -> str:
    first, more = (
        ", ".join(map(spelled_out, paths[:MOST_PATHS_NAMED])),
        len(paths) - MOST_PATHS_NAMED,
    )
    return f"{first} {tr('and {count} more', count=more)}" if more > 0 else first
