"""What a step's rounds have cost."""

from dataclasses import dataclass
from typing import Literal

from stargrove.models.exchange import Usage

# Dollars for a token of the prompt, where no price is known: that of a large hosted model.
STAND_IN_PRICE = 3e-6
# How many of the prompt's tokens a token of the answer costs.
ANSWER_WEIGHT = 5


@dataclass
class Meter:
    """`spent` decides when to stop, and holds estimates where the provider gave no figure."""

    is_free: bool
    spent: float = 0
    _is_known: bool = True
    _price: float | None = None

    @property
    def cost(self) -> float | None:
        return self.spent if self._is_known else None

    @property
    def basis(self) -> Literal["priced", "free"]:
        return "free" if self.is_free else "priced"

    def would_pass(self, allowance: float, prompt_tokens: int) -> bool:
        """Whether the next round's prompt alone would cost more than is left."""
        reading = prompt_tokens * (self._price or 0)
        return not self.is_free and self.spent + reading >= allowance

    def add(self, usage: Usage, prompt_tokens: int, answer_tokens: int) -> None:
        """A round that ended. The counts are ours, for a provider that gives none."""
        if self.is_free:
            return
        answer = usage.answer_tokens or answer_tokens
        tokens = (usage.prompt_tokens or prompt_tokens) + ANSWER_WEIGHT * answer
        if usage.cost is None:
            self._is_known = False
            self.spent += tokens * STAND_IN_PRICE
        else:
            self.spent += usage.cost
            self._price = usage.cost / tokens

    def add_cut_off(self, prompt_tokens: int, answer_tokens: int) -> None:
        """A provider bills a round that was cut off, and never says for how much."""
        if not self.is_free:
            price = max(self._price or 0, STAND_IN_PRICE)
            self.spent += (prompt_tokens + ANSWER_WEIGHT * answer_tokens) * price
