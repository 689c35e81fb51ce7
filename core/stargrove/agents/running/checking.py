"""Running the user's check on the committed work."""

from stargrove.agents import steps
from stargrove.agents.git.worktree import Worktree
from stargrove.agents.processes import command_environment, run_command
from stargrove.agents.records import Caps, Node
from stargrove.agents.running.reins import Reins
from stargrove.agents.running.transcript import Transcript

EXITED = "The check exited with code {code}."
TIMED_OUT = "The check was stopped, since its time was up."


def run_check(reins: Reins, worktree: Worktree, node: Node, commit: str | None) -> str:
    """Returns the step's ending. It has a step's time, even where its iteration has none left."""
    assert node.assignment.check
    with reins.space.write() as transaction:
        step = steps.begin_step(transaction, node.id, "check", free=True)
    assert step is not None

    def deadline(caps: Caps) -> float:
        return min(node.seconds_used + caps.step_seconds, caps.seconds)

    transcript, ending = Transcript(node.id, step.id), "interrupted"
    try:
        with worktree.checking(commit), reins.flying(transcript, deadline) as flight:
            done = run_command(
                node.assignment.check,
                cwd=node.worktree,
                environment=command_environment(node.id),
                on_line=lambda line: transcript.output("text", f"{line}\n"),
                merge_errors=True,
                should_stop=flight.stop.is_set,
            )
        if done.ending == "exited":
            ending = "failed" if done.code else "passed"
        else:
            ending = flight.interruption or ending
        if ending in ("failed", "timed_out"):
            transcript.output("notice", EXITED.format(code=done.code) if done.code else TIMED_OUT)
    finally:
        with reins.space.write() as transaction:
            transcript.flush(transaction, is_last=True)
            steps.end_step(transaction, step.id, ending, 0, "free")
    return ending
