"""The gate, as a coding agent's program meets it."""

from collections.abc import Sequence

from stargrove.agents.backends.step import StepRequest
from stargrove.agents.outsider import outsider_for
from stargrove.models.exchange import Part
from stargrove.policy.outside import Sieve
from stargrove.policy.rules import Caller
from stargrove.policy.screen import Screen
from stargrove.policy.verdicts import as_admitted


class StepGate:
    """A program passes all that it reads to a provider, so it is judged as one too."""

    def __init__(self, request: StepRequest, title: str) -> None:
        self._space, self._node_id, self._title = request.space, request.node_id, title
        self._outsider = outsider_for(request.assignment)

    def admit(self, parts: Sequence[Part]) -> str:
        """What may leave, with secrets masked. Raises Withheld if the node or its goal may not."""
        with self._space.read() as transaction:
            goal_id = transaction.value(
                "SELECT goal_id FROM agent_nodes WHERE id = ?", (self._node_id,)
            )
        vital = [Part("user", "", source) for source in (self._node_id, goal_id) if source]
        screening = Sieve(self._space, self._outsider).judge([*vital, *parts])
        for number, part in enumerate(vital):
            if not screening.admits(number):
                verdict, caller = (
                    screening.verdicts[number][0],
                    Caller(self._outsider.type, self._title),
                )
                raise Screen(self._space.database).refusal(part, verdict, caller)
        admitted = map(as_admitted, parts, screening.verdicts[len(vital) :])
        return "\n\n".join(part.text for part in admitted if part.text)
