"""Which caps make sense, and how money is counted."""

import json
import math
from dataclasses import asdict, replace

from stargrove.agents.records import Caps
from stargrove.errors import UserError

MICRO = 1_000_000
YEAR = 365 * 24 * 3600
MOST_DOLLARS = 100_000

_COUNTS = {
    "iterations": (1, 10_000),
    "depth": (0, 8),
    "children": (0, 100),
    "descendants": (0, 1000),
    "failures": (1, 10_000),
}
_AMOUNTS = {
    "seconds": (0.001, YEAR),
    "iteration_seconds": (0.001, YEAR),
    "step_seconds": (0.001, YEAR),
    "cost": (0, MOST_DOLLARS),
    "iteration_cost": (0, MOST_DOLLARS),
    "step_cost": (0, MOST_DOLLARS),
    "reserve": (0, 0.9),
}


def micro(dollars: float) -> int:
    """Rounds up, so that no cost is too small to count."""
    return math.ceil(round(dollars * MICRO, 3))


def dollars(millionths: int) -> float:
    return millionths / MICRO


def in_dollars(millionths: int) -> str:
    """For a sentence: $2.50, or $0.004."""
    whole, part = divmod(max(millionths, 0), MICRO)
    return f"${whole}.{f'{part:06}'.rstrip('0'):0<2}"


def require_valid(caps: Caps) -> None:
    for name, (least, most) in _COUNTS.items():
        value = getattr(caps, name)
        if type(value) is not int or not least <= value <= most:
            raise UserError(
                "The cap on {name} cannot be {value}; give a whole number from {least} to {most}.",
                name=name,
                value=value,
                least=least,
                most=most,
            )
    for name, (lowest, highest) in _AMOUNTS.items():
        value = getattr(caps, name)
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        if not is_number or not lowest <= value <= highest:
            raise UserError(
                "The cap on {name} cannot be {value}; give a number from {least} to {most}.",
                name=name.replace("_", " "),
                value=value,
                least=lowest,
                most=highest,
            )


def ceiling_under(parent: Caps) -> Caps:
    """The most that a child may have. Its cost is for the ledger to judge."""
    return replace(
        parent, depth=max(parent.depth - 1, 0), descendants=max(parent.descendants - 1, 0)
    )


def require_within(caps: Caps, ceiling: Caps, before: Caps | None = None) -> None:
    """A cap that is no higher than `before` may stay, though the ceiling has come down since."""
    for name in (*_COUNTS, *_AMOUNTS):
        most = max(getattr(ceiling, name), getattr(before or ceiling, name))
        if name not in ("cost", "reserve") and getattr(caps, name) > most:
            raise UserError(
                "A child's cap on {name} can be at most {most} under this parent; ask for less.",
                name=name.replace("_", " "),
                most=f"{most:g}",
            )


def stored_caps(caps: Caps) -> str:
    return json.dumps({name: value for name, value in asdict(caps).items() if name != "cost"})
