"""A step's prompt, and the word with which the agent says whether it is done."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from stargrove.agents.mail import Letter
from stargrove.agents.records import USER, Node, StepName
from stargrove.agents.reports import last_report
from stargrove.dialogue.sentences import shortened
from stargrove.errors import UserError
from stargrove.models.exchange import Part
from stargrove.store.database import Transaction

Claim = Literal["done", "continue"]

# Of what came before, a prompt holds this much. A local model reads slowly.
REPORT_BYTES, LETTER_BYTES, OLD_LETTERS = 2000, 2000, 10
CHECK_CHARACTERS, STEP_CHARACTERS = 3000, 1500

SETTING = (
    "You work alone in a copy of a repository, in rounds: plan, do, review, report. Nobody can "
    "answer questions. Do not use git: your changes are committed for you."
)
CHECK = "The goal is met when this command passes. It is run for you after each round: {check}"
SCOPE = "Change only these paths; any other change is undone: {paths}"
CHECK_FAILED = "The check failed on your last round's work. Its output ended:\n{output}"
UNDONE = "Your changes to these paths were undone, as they are outside your scope: {paths}"
CONFLICTS = "These files are in conflict after a merge. Settle the marked parts first: {paths}"
WRAP_UP = "The money is nearly spent. Start nothing new, and leave the work in good order."
# Not part of the commit step's own prompt, so that no edit to that can lose it.
VERDICT = "End with a line of one word: DONE if the whole goal is met, or else CONTINUE."

_DRESSING = r"[\s*_`#>\[\]().!。！-]*"
# Alone on the last line in any case, or in capitals at the end of a sentence's line.
_CLAIM = re.compile(
    rf"(?:(?:^|\n)[ \t*_`#>\[(-]*(?:[^\n:：]{{1,20}}[:：][ \t*_`]*)?(?i:(not done|done|continue))"
    rf"|(?<=[.!。！,，:：])[ \t*_`]*(DONE|CONTINUE)){_DRESSING}\Z"
)


def split_claim(report: str) -> tuple[str, Claim | None]:
    """The report without its last word, and what that word says."""
    report = report.strip()
    if (found := _CLAIM.search(report, max(len(report) - 200, 0))) is None:
        return report, None
    word = (found[1] or found[2]).lower()
    return report[: found.start()].strip(), "done" if word == "done" else "continue"


def goal_id_of(transaction: Transaction, node: Node) -> str:
    goal_id: str | None = transaction.value(
        "SELECT goal_id FROM agent_nodes WHERE id = ?", (node.id,)
    )
    if not goal_id or not node.assignment.goal:
        raise UserError("Its goal has been erased; start a new agent.")
    return goal_id


def opening(transaction: Transaction, node: Node, briefing: Sequence[Part]) -> list[Part]:
    """All that a new conversation needs. What changes least comes first, for the model's cache."""
    assignment, goal_id = node.assignment, goal_id_of(transaction, node)
    task = [f"The goal:\n{assignment.goal}"]
    if assignment.check:
        task.append(CHECK.format(check=assignment.check))
    if assignment.scope:
        task.append(SCOPE.format(paths=listed(assignment.scope, 100)))
    parts = [Part("user", SETTING), *briefing, Part("user", "\n\n".join(task), goal_id)]
    parts += _standing_letters(transaction, node)
    if report := last_report(transaction, node.id):
        words = f"Your last report:\n{shortened(report[1], REPORT_BYTES)}"
        parts.append(Part("user", words, report[0]))
    return parts + [Part("user", words, goal_id) for words in _lately(transaction, node)]


def instruction(node: Node, name: StepName, prompt: str) -> Part:
    heading = f"Round {node.iteration} of {node.assignment.caps.iterations}, step: {name}."
    return Part("user", "\n".join([heading, prompt, *[VERDICT] * (name == "commit")]))


def listed(paths: Iterable[str], most: int = 20) -> str:
    names = list(paths)
    return ", ".join(names[:most]) + (f" (+{len(names) - most})" if len(names) > most else "")


def _standing_letters(transaction: Transaction, node: Node) -> list[Part]:
    """What the user or the parent said holds in later iterations too."""
    rows = transaction.all(
        """SELECT id, sender = ?2, text FROM agent_mail CROSS JOIN episodes ON id = message_id
           WHERE node_id = ?1 AND is_read AND sender IN (?2, ?3) AND state = 'sealed'
           ORDER BY seq DESC LIMIT ?4""",
        (node.id, USER, node.parent_id, OLD_LETTERS),
    )
    parent = node.name.rpartition(".")[0]
    return [
        Letter(letter_id, None if is_users else parent, shortened(text, LETTER_BYTES)).as_part()
        for letter_id, is_users, text in reversed(rows)
    ]


def _lately(transaction: Transaction, node: Node) -> list[str]:
    """The last check, if it failed, and what this iteration's finished steps said."""
    said = []
    check = transaction.one(
        """SELECT id, ending FROM agent_steps WHERE node_id = ? AND name = 'check'
           AND ending IN ('passed', 'failed', 'timed_out') ORDER BY id DESC LIMIT 1""",
        (node.id,),
    )
    if check and check[1] != "passed":
        output = _written(transaction, check[0], "notice")[-CHECK_CHARACTERS:]
        said.append(CHECK_FAILED.format(output=output))
    for step_id, name in transaction.all(
        """SELECT id, name FROM agent_steps WHERE (node_id, run, iteration) = (?, ?, ?)
           AND ending = 'done' ORDER BY id""",
        (node.id, node.run, node.iteration),
    ):
        if words := _written(transaction, step_id)[-STEP_CHARACTERS:].strip():
            said.append(f"In this round's {name} step you said:\n{words}")
    return said


def _written(transaction: Transaction, step_id: int, also: str = "text") -> str:
    return "".join(
        transaction.column(
            "SELECT text FROM agent_output WHERE step_id = ? AND kind IN ('text', ?) ORDER BY seq",
            (step_id, also),
        )
    )
