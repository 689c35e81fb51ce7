"""What tokens cost, by the table that ships with LiteLLM."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

TABLE = "model_prices_and_context_window_backup.json"
_INPUT, _OUTPUT = "input_cost_per_token", "output_cost_per_token"
_CACHE_READ, _CACHE_WRITE = "cache_read_input_token_cost", "cache_creation_input_token_cost"
_LONG_PROMPT = re.compile(rf"{_INPUT}(_above_(\d+)k_tokens)")


@dataclass(frozen=True)
class Tokens:
    """No token is in two of them."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    @classmethod
    def of(cls, usage: Mapping[str, Any], *names: str) -> Self:
        """`names` are a program's words for the fields. What is not a count is none."""
        counts = (usage.get(name) for name in names)
        return cls(*(each if isinstance(each, int) and each > 0 else 0 for each in counts))

    def __bool__(self) -> bool:
        return any(astuple(self))


@dataclass(frozen=True)
class Price:
    """Dollars a token, under the table's names."""

    rates: Mapping[str, float]

    def of(self, tokens: Tokens, *, one_request: bool = True) -> float:
        prompt = tokens.input + tokens.cache_read + tokens.cache_write if one_request else 0
        tiers = filter(None, map(_LONG_PROMPT.fullmatch, self.rates))
        _, tier = max([(0, ""), *((int(t[2]), t[1]) for t in tiers if prompt > int(t[2]) * 1000)])

        def rate(name: str) -> float:
            return self.rates.get(name + tier) or self.rates.get(name) or self.rates[_INPUT]

        names = _INPUT, _OUTPUT, _CACHE_READ, _CACHE_WRITE
        return float(sum(n * rate(name) for n, name in zip(astuple(tokens), names, strict=True)))


FREE = Price({_INPUT: 0})
# A model with no known price is stopped as if it had this one, that of the dearest coding models.
DEAR = Price({_INPUT: 10e-6, _OUTPUT: 50e-6, _CACHE_READ: 1e-6, _CACHE_WRITE: 12.5e-6})


class Prices:
    def find(self, model: str) -> Price | None:
        """The table also writes 0 for a price that it does not know."""
        if model.startswith("openrouter/") and model.endswith(":free"):
            return FREE
        return next((self._table[name] for name in _names(model) if name in self._table), None)

    @cached_property
    def _table(self) -> dict[str, Price]:
        # Read as a file, since importing LiteLLM takes seconds.
        spec = find_spec("litellm")
        assert spec is not None
        assert spec.origin is not None
        return {
            name: Price({k: v for k, v in facts.items() if "_token" in k and "cost" in k})
            for name, facts in json.loads(Path(spec.origin).with_name(TABLE).read_bytes()).items()
            if facts.get(_INPUT) and facts.get(_OUTPUT)
        }


def _names(model: str) -> Iterator[str]:
    """The most exact first. OpenRouter writes 4.5 where Anthropic writes 4-5."""
    steps = model.removesuffix("[1m]").split("/")
    for name in ("/".join(steps[start:]) for start in range(len(steps))):
        yield from (name, name.replace(".", "-"), f"xai/{name}", f"openrouter/{name}")
