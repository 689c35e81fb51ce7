"""One attempt at a model's step: its allowance, its prompt, its time, and the scope after it."""

from dataclasses import dataclass, replace

from stargrove.agents import mail, steps
from stargrove.agents.backends.step import StepRequest, StepResult
from stargrove.agents.git.worktree import Worktree
from stargrove.agents.records import Caps, Node, StepName
from stargrove.agents.reports import file_report
from stargrove.agents.running import wording
from stargrove.agents.running.equipment import Equipment
from stargrove.agents.running.reins import Flight, Reins
from stargrove.agents.running.transcript import Transcript, storable
from stargrove.errors import Cancelled, UserError
from stargrove.models.exchange import Part

NOTICES = {
    "timed_out": "The step was stopped, since its time was up.",
    "over_allowance": "The step was stopped, since its allowance was spent.",
}
OUT_OF_SCOPE = "Changes outside the scope were undone: {paths}"
_NOT_BEGUN = StepResult("stopped", cost=0, cost_basis="free")


@dataclass(frozen=True)
class Attempt:
    ending: str
    allowance: float
    error: str


class Stepper:
    """`notes` and `conflicts` are what the app has to tell the agent in its next step."""

    def __init__(self, reins: Reins, worktree: Worktree, equipment: Equipment) -> None:
        self._reins, self._worktree, self._equipment = reins, worktree, equipment
        self._space, self._node_id = reins.space, reins.node_id
        self.notes: list[str] = []
        self.conflicts: list[str] = []
        # The iteration whose conversation has had its opening, and the one that is briefed.
        self._opened: int | None = None
        self._briefing: tuple[int, list[Part]] | None = None

    def attempt(
        self, node: Node, name: StepName, *, is_free: bool, use_reserve: bool
    ) -> Attempt | None:
        """None if there is no money for it. UserError means that trying again will not help."""
        with self._space.write() as transaction:
            iteration = steps.iterations(transaction, node.id)[-1]
            step = steps.begin_step(
                transaction, node.id, name, free=is_free, use_reserve=use_reserve
            )
            letters = mail.unread(transaction, node.id)
        if step is None:
            return None

        def deadline(caps: Caps) -> float:
            own = node.seconds_used + caps.step_seconds
            return min(own, iteration.clock + caps.iteration_seconds, caps.seconds)

        transcript, result = Transcript(node.id, step.id), _NOT_BEGUN
        refusal: UserError | None = None
        with self._reins.flying(transcript, deadline) as flight:
            try:
                request = StepRequest(
                    self._space,
                    node.id,
                    node.assignment,
                    node.worktree,
                    self._prompt(node, name, letters, flight, use_reserve),
                    self._equipment.tools(node.id),
                    step.allowance,
                    iteration.resume,
                    flight.stop,
                )
                result = self._equipment.backend(node.assignment.backend).run(request, transcript)
            except Cancelled:
                pass
            except UserError as error:  # raised only before anything was spent
                refusal, result = error, replace(_NOT_BEGUN, ending="failed", error=str(error))
        ending: str = result.ending
        if ending != "done" and not refusal:
            ending = flight.interruption or ("failed" if ending == "stopped" else ending)
        if ending == "done":
            self.notes.clear()
        self._opened = node.iteration if ending == "done" and result.resume else None
        why = storable(result.error) if ending == "failed" else ""
        if notice := NOTICES.get(ending, why):
            transcript.output("notice", notice)
        try:
            if undone := self.enforce_scope(node):
                transcript.output("notice", OUT_OF_SCOPE.format(paths=undone))
            self.conflicts = self.conflicts and self._worktree.unresolved()
        finally:
            self._write_down(node, name, step.id, ending, result, transcript, letters)
        if refusal:
            raise refusal
        return Attempt(ending, step.allowance, why or notice)

    def enforce_scope(self, node: Node) -> str:
        """Returns the paths that were undone, in words."""
        undone = wording.listed(self._worktree.enforce_scope(node.assignment.scope))
        if undone:
            self.notes.append(wording.UNDONE.format(paths=undone))
        return undone

    def _prompt(
        self,
        node: Node,
        name: StepName,
        letters: list[mail.Letter],
        flight: Flight,
        use_reserve: bool,
    ) -> list[Part]:
        if self._briefing is None or self._briefing[0] != node.iteration:
            self._briefing = node.iteration, self._equipment.brief(node, flight.stop)
        with self._space.read() as transaction:
            goal_id = wording.goal_id_of(transaction, node)
            is_new = self._opened != node.iteration
            parts = wording.opening(transaction, node, self._briefing[1]) if is_new else []
        notes = list(self.notes)
        if self.conflicts:
            notes.append(wording.CONFLICTS.format(paths=wording.listed(self.conflicts)))
        if use_reserve:
            notes.append(wording.WRAP_UP)
        return [
            *parts,
            *(letter.as_part() for letter in letters),
            *(Part("user", note, goal_id) for note in notes),
            wording.instruction(node, name, self._equipment.prompts.get(name)),
        ]

    def _write_down(
        self,
        node: Node,
        name: StepName,
        step_id: int,
        ending: str,
        result: StepResult,
        transcript: Transcript,
        letters: list[mail.Letter],
    ) -> None:
        # The conversation may be what is broken, so a retry begins a new one.
        if result.resume or ending == "failed":
            transcript.resumable({} if ending == "failed" else result.resume)
        with self._space.write() as transaction:
            transcript.flush(transaction, is_last=True)
            steps.end_step(transaction, step_id, ending, result.cost, result.cost_basis)
            if ending != "done":
                return
            mail.mark_read(transaction, [letter.id for letter in letters])
            if name == "commit":
                report, claim = wording.split_claim(storable(result.text))
                file_report(transaction, node.id, report, model=node.assignment.model)
                steps.save_claim(transaction, node.id, claim)
