"""Adding up a step's cost as a program's stream tells of it."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Literal

from stargrove.agents.backends.programs.prices import DEAR, Prices, Tokens


@dataclass(frozen=True)
class Charge:
    """For one request, unless it `is_total`. `stated` is the program's own figure, if any."""

    model: str
    tokens: Tokens
    stated: object = None
    is_total: bool = False


@dataclass(frozen=True)
class _Line:
    charge: Charge
    estimate: float
    basis: Literal["reported", "priced", "unknown"]


class Meter:
    """`estimate` is for stopping in time, and so guesses where `cost` is None.

    `likely_model` is the guess while the program has not named its model.
    """

    def __init__(self, prices: Prices, likely_model: str = "") -> None:
        self._prices, self._likely_model = prices, likely_model
        self._lines: dict[Hashable, _Line] = {}
        self.estimate = 0.0

    @property
    def is_empty(self) -> bool:
        return not self._lines

    @property
    def cost(self) -> float | None:
        is_known = self._lines and all(line.basis != "unknown" for line in self._lines.values())
        return self.estimate if is_known else None

    @property
    def basis(self) -> Literal["reported", "priced"]:
        is_reported = all(line.basis == "reported" for line in self._lines.values())
        return "reported" if is_reported else "priced"

    def add(self, charge: Charge, key: Hashable | None = None) -> None:
        """A charge with the `key` of an earlier one takes its place."""
        if charge.tokens or _amount(charge.stated):
            self._put(len(self._lines) if key is None else key, self._line(charge))

    def restate(self, charges: list[Charge]) -> None:
        """The program's own totals, in place of what was counted."""
        if any(charge.tokens for charge in charges):
            self._lines, self.estimate = {}, 0.0
            for charge in charges:
                self.add(charge)

    def name_model(self, model: str) -> None:
        """A name with no price does not replace one that has."""
        for key, line in list(self._lines.items()) if self._prices.find(model) else ():
            self._put(key, self._line(replace(line.charge, model=model)))

    def cut_off(self) -> None:
        """A request was under way, and is charged as the one before it."""
        if self._lines:
            last = next(reversed(self._lines.values()))
            self._put("cut off", replace(last, basis="priced") if last.basis != "unknown" else last)

    def _put(self, key: Hashable, line: _Line) -> None:
        self.estimate += line.estimate - (self._lines[key].estimate if key in self._lines else 0)
        self._lines[key] = line

    def _line(self, charge: Charge) -> _Line:
        if stated := _amount(charge.stated):
            return _Line(charge, stated, "reported")
        known = self._prices.find(charge.model)
        price = known or (not charge.model and self._prices.find(self._likely_model)) or DEAR
        estimate = price.of(charge.tokens, one_request=not charge.is_total)
        return _Line(charge, estimate, "priced" if known else "unknown")


def _amount(stated: object) -> float:
    """Programs report 0 for a model whose price they do not know."""
    if isinstance(stated, bool) or not isinstance(stated, int | float):
        return 0
    return stated if 0 < stated < math.inf else 0
