"""An agent's caps as options: `--max-time 1.5h`, `--max-cost 2.50`, `--reserve 10%`."""

import inspect
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import wraps
from typing import Annotated, Any

import typer

from stargrove import Caps, UserError

StatedCaps = Mapping[str, Any]

_NUMBER = r"(?:\d{1,9}(?:\.\d{1,9})?|\.\d{1,9})"
_UNITS = {
    86400: "d|days?|天",
    3600: "h|hrs?|hours?|个?小时",
    60: "m|mins?|minutes?|分钟?",
    1: "s|secs?|seconds?|秒钟?",
}
_DURATION = re.compile("".join(rf"(?:({_NUMBER})(?:{names}))?" for names in _UNITS.values()))
_MONEY = re.compile(
    rf"(?:us\$|\$|usd)?(\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?|{_NUMBER})(?:\$|usd|dollars?|美元)?"
)


def read_count(option: str, typed: str) -> int:
    if not re.fullmatch(r"\d{1,9}", plain := _plain(typed)):
        raise UserError(
            "{option} cannot be {value}; give a whole number.", option=option, value=typed
        )
    return int(plain)


def read_duration(option: str, typed: str) -> float:
    """In seconds, which is also what a bare number means."""
    if re.fullmatch(_NUMBER, plain := _plain(typed)):
        return float(plain)
    if not plain or not (found := _DURATION.fullmatch(plain)):
        raise UserError(
            "{option} cannot be {value}; give a time such as 30s, 20m, 1.5h or 1h30m.",
            option=option,
            value=typed,
        )
    return sum(float(part or 0) * unit for part, unit in zip(found.groups(), _UNITS, strict=True))


def read_money(option: str, typed: str) -> float:
    # A shell turns $2 into nothing, and $2.50 into .50.
    if (plain := _plain(typed))[:1] in ("", ".") or plain.startswith("--"):
        raise UserError(
            "{option} has lost its amount, perhaps to the shell; write it without $, as 2 or 0.50.",
            option=option,
        )
    if not (found := _MONEY.fullmatch(plain)) or re.match("0.*,", found[1]):
        raise UserError(
            "{option} cannot be {value}; give US dollars, such as 2 or 2.50.",
            option=option,
            value=typed,
        )
    return float(found[1].replace(",", ""))


def read_share(option: str, typed: str) -> float:
    found = re.fullmatch(rf"({_NUMBER})(%?)", _plain(typed))
    if not found or (not found[2] and float(found[1]) >= 1):
        raise UserError(
            "{option} cannot be {value}; give a share such as 10% or 0.1.",
            option=option,
            value=typed,
        )
    return float(found[1]) / (100 if found[2] else 1)


def as_duration(seconds: float) -> str:
    if seconds < 60:
        return f"{round(seconds, 3):g}s"
    minutes, rest = divmod(round(seconds), 60)
    parts = (*divmod(minutes, 60), rest)
    return "".join(f"{part}{unit}" for part, unit in zip(parts, "hms", strict=True) if part)


def as_amount(dollars: float) -> str:
    whole, _, part = f"{dollars:.6f}".partition(".")
    return f"{whole}.{part.rstrip('0'):0<2}"


@dataclass(frozen=True)
class _Kind:
    metavar: str
    read: Callable[[str, str], float]
    write: Callable[[float], str]


_COUNT, _TIME = _Kind("N", read_count, str), _Kind("TIME", read_duration, as_duration)
_COST = _Kind("USD", read_money, as_amount)
_SHARE = _Kind("SHARE", read_share, lambda share: f"{share * 100:g}%")
_OPTIONS = {
    "iterations": ("--max-iters", _COUNT, "Iterations in a run."),
    "depth": ("--max-depth", _COUNT, "Levels of agents below it."),
    "children": ("--max-children", _COUNT, "Children at a time."),
    "descendants": ("--max-descendants", _COUNT, "Agents below it at a time."),
    "failures": ("--max-failures", _COUNT, "Iterations that fail in a row."),
    "seconds": ("--max-time", _TIME, "Time for a run."),
    "iteration_seconds": ("--max-iter-time", _TIME, "Time for an iteration."),
    "step_seconds": ("--max-step-time", _TIME, "Time for a step."),
    "cost": ("--max-cost", _COST, "US dollars for it and all below it."),
    "iteration_cost": ("--max-iter-cost", _COST, "US dollars for an iteration."),
    "step_cost": ("--max-step-cost", _COST, "US dollars for a step."),
    "reserve": ("--reserve", _SHARE, "The share of the cost kept for cleaning up."),
}


def with_cap_options(command: Callable[..., None]) -> Callable[..., None]:
    """Puts an option for each cap in the place of the command's parameter `stated`."""
    own = inspect.signature(command).parameters.values()
    parameters = [each for each in own if each.name != "stated"]
    for name, (option, kind, meaning) in _OPTIONS.items():
        at_first = kind.write(getattr(Caps(), name))
        declared = typer.Option(
            option, metavar=kind.metavar, help=f"{meaning} At first {at_first}."
        )
        parameters.append(
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=None,
                annotation=Annotated[str | None, declared],
            )
        )

    @wraps(command)
    def run(**arguments: Any) -> None:
        stated = {
            name: kind.read(option, typed)
            for name, (option, kind, _) in _OPTIONS.items()
            if (typed := arguments.pop(name)) is not None
        }
        command(**arguments, stated=stated)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def changed(caps: Caps, stated: StatedCaps) -> Caps:
    """An iteration's cap that is not stated rises to hold a step's. No total rises unasked."""
    caps = replace(caps, **stated)
    for step, iteration in (("step_seconds", "iteration_seconds"), ("step_cost", "iteration_cost")):
        if iteration not in stated and stated.get(step, 0) > getattr(caps, iteration):
            caps = replace(caps, **{iteration: stated[step]})
    return caps


def as_options(caps: Caps, *, unusual_only: bool = False) -> Iterator[tuple[str, str]]:
    for name, (option, kind, _) in _OPTIONS.items():
        if not unusual_only or getattr(caps, name) != getattr(Caps(), name):
            yield option, kind.write(getattr(caps, name))


def _plain(typed: str) -> str:
    """A Chinese keyboard gives full-width digits and signs, and `2,50` can only be a decimal."""
    narrow = unicodedata.normalize("NFKC", typed).replace("。", ".").lower().strip()
    narrow = re.sub(r"(?<=\d),(?=\d\d?(?!\d))", ".", narrow)
    return re.sub(r"(?<![\d.])\s+|\s+(?![\d.\s])", "", narrow)
