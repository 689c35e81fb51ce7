"""One node's run: iterations of steps, until a verdict or a signal ends it."""

import time
from contextlib import suppress
from dataclasses import replace

from stargrove.agents import history, mail, states, steps
from stargrove.agents.git.worktree import Worktree
from stargrove.agents.node_rows import load_node
from stargrove.agents.records import STEP_NAMES, Node, StepName
from stargrove.agents.reports import headline
from stargrove.agents.running import verdicts
from stargrove.agents.running.checking import run_check
from stargrove.agents.running.equipment import Equipment
from stargrove.agents.running.family import Family, tell_parent
from stargrove.agents.running.reins import Halt, Reins
from stargrove.agents.running.stepping import Stepper
from stargrove.agents.running.tampering import after_passing
from stargrove.agents.running.verdicts import IterationEnding, Standing, Verdict
from stargrove.dialogue.sentences import shortened
from stargrove.errors import StorageError, UserError

ATTEMPTS = 2
REASON_BYTES = 600
LEFT = "The process that runs agents was asked to exit; resume this agent to go on."
# A step that ended so is not tried again, even after a pause.
_SETTLED = ("done", "timed_out", "over_allowance")
_HALTS = {"stop": verdicts.STOPPED, "time": verdicts.NO_TIME}


class _StepFailed(Exception):
    """The rest of the iteration is left out."""


class NodeLoop:
    """It finds its place in the record, so a new one goes on where a paused or dead one was."""

    def __init__(self, reins: Reins, equipment: Equipment) -> None:
        self._reins, self._equipment = reins, equipment
        self._space, self._id = reins.space, reins.node_id
        self._worktree = Worktree.of(reins.node())
        self._stepper = Stepper(reins, self._worktree, equipment)
        self._family = Family(reins, self._worktree, self._stepper)
        self._error = ""
        # The cap under which a step found the run's money too little to work with.
        self._dry_at: float | None = None

    def run(self) -> None:
        """Returns once the node has ended or is paused, and has given up its lease."""
        while True:
            try:
                return self._end(self._decide())
            except Halt as halt:
                if halt.cause == "kill":
                    return self._end_killed()
                if self._park(LEFT if halt.cause == "leaving" else ""):
                    return None

    def _decide(self) -> Verdict:
        try:
            try:
                return self._iterate()
            except Halt as halt:
                if halt.cause not in _HALTS:
                    raise
                return _HALTS[halt.cause]
        except StorageError:
            raise
        except UserError as error:
            self._reins.node()  # which raises if the cause is that the node has been erased
            return Verdict("failed", shortened(str(error), REASON_BYTES))

    def _iterate(self) -> Verdict:
        # A crash may have come between a step and the look at its scope.
        self._stepper.enforce_scope(self._reins.heed(is_ending=True))
        self._stepper.conflicts = self._worktree.unresolved()
        while True:
            standing, start = self._standing(), None
            if all(each.ending for each in standing.iterations):
                if verdict := verdicts.verdict(standing):
                    return self._explained(verdict, standing.node)
                self._reins.heed()
                with self._space.write() as transaction:
                    steps.begin_iteration(transaction, self._id)
            try:
                start = self._prepare()
                for name in STEP_NAMES[1:]:
                    self._step(name)
                has_failed = False
            except _StepFailed:
                has_failed = True
            self._close_iteration(start, has_failed)

    def _explained(self, verdict: Verdict, node: Node) -> Verdict:
        if verdict == verdicts.PASSED:
            return after_passing(node.assignment, self._worktree)
        if verdict == verdicts.FAILED and self._error:
            return replace(verdict, reason=self._error)
        return verdict

    def _prepare(self) -> str | None:
        """Returns the commit that the iteration starts from, unless it was begun before."""
        if self._endings():
            if self._stepper.conflicts:
                self._step("prepare")
            return None
        self._pass_gate("prepare")
        self._stepper.conflicts = self._worktree.bring_in()
        start = self._worktree.snapshot()
        self._family.merge_children()
        # The app's part is done, and a model is paid only for what the app cannot do.
        if self._stepper.conflicts or self._equipment.prompts.is_edited("prepare"):
            self._step("prepare")
        else:
            with self._space.write() as transaction:
                if step := steps.begin_step(transaction, self._id, "prepare", free=True):
                    steps.end_step(transaction, step.id, "done", 0, "free")
        return start

    def _step(self, name: StepName) -> None:
        later = {*STEP_NAMES[STEP_NAMES.index(name) + 1 :], "check"}
        endings = self._endings()
        if endings.get(name) in _SETTLED or not later.isdisjoint(endings):
            return
        if name in ("review", "commit") or not self._has_money(self._reins.node()):
            self._gather()
        self._ask_model(name)

    def _ask_model(self, name: StepName) -> None:
        failures = 0
        while True:
            node = self._pass_gate(name)
            is_free, use_reserve = self._equipment.is_free(node.assignment), False
            with self._space.read() as transaction:
                funds = steps.funds(transaction, self._id)
                began = steps.iterations(transaction, self._id)[-1].clock
            if node.seconds_used - began >= node.assignment.caps.iteration_seconds:
                return
            if not self._has_money(node):
                if name not in ("review", "commit"):
                    return
                use_reserve = True
            attempt = self._stepper.attempt(node, name, is_free=is_free, use_reserve=use_reserve)
            if attempt is None:
                return
            self._error = shortened(attempt.error, REASON_BYTES) or self._error
            took_the_rest = attempt.allowance >= funds.available - funds.reserve - 1e-6
            is_dry = attempt.ending == "over_allowance" and took_the_rest
            if is_dry and not self._family.has_live_children():
                self._dry_at = node.assignment.caps.cost
            if attempt.ending in _SETTLED:
                return
            if attempt.ending == "failed":
                if (failures := failures + 1) == ATTEMPTS:
                    raise _StepFailed
                retry_at = time.monotonic() + self._equipment.retry_seconds
                while time.monotonic() < retry_at and self._reins.heed():
                    self._reins.rest()

    def _pass_gate(self, name: StepName) -> Node:
        node = self._reins.heed()
        while name in node.assignment.approvals:
            if node.state != "awaiting_approval":
                with self._space.write() as transaction:
                    if states.pass_gate(transaction, self._id, name):
                        break
            self._reins.rest()
            node = self._reins.heed()
        return node

    def _gather(self, *, may_answer: bool = True) -> None:
        """Wait for the children and merge them. Meanwhile only the user is answered."""
        answered: set[str] = set()

        def is_called() -> bool:
            self._reins.heed()
            return may_answer and not answered.issuperset(self._news())

        self._family.wait(is_called)
        while self._family.has_live_children():
            if not answered.issuperset(news := self._news()):
                answered.update(news)
                self._ask_model("execute")
            self._family.wait(is_called)
        self._family.merge_children()

    def _close_iteration(self, start: str | None, has_failed: bool) -> None:
        self._gather(may_answer=False)
        committed = self._worktree.commit(self._commit_message(self._reins.heed(is_ending=True)))
        self._stepper.conflicts = list(committed.unresolved)
        has_changed = bool(committed.id) or self._has_changed_since(start)
        answers = [end for name, end in self._endings().items() if name not in ("prepare", "check")]
        ending: IterationEnding = "changed" if has_changed else "unchanged"
        if has_failed or not (has_changed or "done" in answers):
            ending = "failed"
        elif committed.unresolved:
            ending = "conflicted"
        if not committed.unresolved and self._deserves_check(ending):
            while self._endings().get("check") not in ("passed", "failed", "timed_out"):
                run_check(self._reins, self._worktree, self._reins.heed(), committed.id)
        with self._space.write() as transaction:
            steps.end_iteration(transaction, self._id, ending)

    def _has_changed_since(self, start: str | None) -> bool:
        """An iteration that was resumed has lost its start, so any of the node's work counts."""
        worktree = self._worktree
        return worktree.snapshot() != start if start else bool(worktree.changed_paths())

    def _deserves_check(self, ending: IterationEnding) -> bool:
        """A check that passed from the start must not make a success of an agent that never ran."""
        standing = self._standing()
        if not standing.node.assignment.check or ending != "failed":
            return bool(standing.node.assignment.check)
        *earlier, last = standing.iterations
        as_ended = replace(standing, iterations=[*earlier, replace(last, ending=ending)])
        return bool(verdicts.limit_reached(as_ended) and self._worktree.changed_paths())

    def _end(self, verdict: Verdict) -> None:
        while True:
            if self._family.has_live_children():
                self._family.stop_children()
                self._family.wait(lambda: not self._reins.heed(is_ending=True))
            node = self._reins.heed(is_ending=True)
            # What was checked, or said to be done, is left as it is.
            if verdict.ending not in ("completed", "needs_review"):
                with suppress(UserError):
                    self._stepper.enforce_scope(node)
                    self._family.merge_children(may_conflict=False)
                    self._worktree.commit(f"{node.name}: work in progress")
            if self._write_ending(verdict):
                return

    def _end_killed(self) -> None:
        while not self._write_ending(verdicts.KILLED):
            self._family.wait(self._reins.leaving.is_set)
            if self._reins.leaving.is_set():
                self._park(LEFT)
                return

    def _write_ending(self, verdict: Verdict) -> bool:
        with self._space.write() as transaction:
            if has_ended := states.end(transaction, self._id, verdict.ending, verdict.reason):
                tell_parent(transaction, load_node(transaction, self._id))
        return has_ended

    def _park(self, reason: str) -> bool:
        """False if the pause has been taken back since it was seen."""
        with self._space.write() as transaction:
            if is_due := bool(reason) or load_node(transaction, self._id).signal == "pause":
                states.park(transaction, self._id, reason)
        return is_due

    def _standing(self) -> Standing:
        with self._space.read() as transaction:
            node = load_node(transaction, self._id)
            iterations = steps.iterations(transaction, self._id)
        has_passed = self._endings().get("check") == "passed"
        return Standing(node, iterations, has_passed, self._has_money(node), bool(self._news()))

    def _has_money(self, node: Node) -> bool:
        """Beyond the reserve, and under caps that let a step spend any of it."""
        if self._equipment.is_free(node.assignment):
            return True
        caps = node.assignment.caps
        with self._space.read() as transaction:
            funds = steps.funds(transaction, self._id)
        is_allowed = caps.step_cost > 0 and caps.iteration_cost > 0 and self._dry_at != caps.cost
        return is_allowed and funds.available > funds.reserve

    def _endings(self) -> dict[str, str | None]:
        """Of the last attempt at each step of this iteration."""
        with self._space.read() as transaction:
            attempts = history.steps_of(transaction, self._id, current=True)
        return {attempt.name: attempt.ending for attempt in attempts}

    def _news(self) -> list[str]:
        with self._space.read() as transaction:
            return [each.id for each in mail.unread(transaction, self._id) if each.sender is None]

    def _commit_message(self, node: Node) -> str:
        with self._space.read() as transaction:
            subject = headline(transaction, self._id)
        place = f"Agent {node.name}, run {node.run}, iteration {node.iteration}"
        is_fresh = self._endings().get("commit") == "done"
        return f"{subject}\n\n{place}" if subject and is_fresh else place
