"""The plain facts of each backend, from `backends.toml`."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class Entry:
    """A program's `name` is also its command."""

    name: str
    title: str
    openrouter: bool
    notice: str
    overshoot: str
    sandbox_notice: str = ""
    package: str = ""
    login: str = ""
    variables: Sequence[str] = ()
    keys: Sequence[str] = ()

    @property
    def install(self) -> str:
        return self.package and f"npm install -g {self.package}"


def load_entries() -> dict[str, Entry]:
    text = files("stargrove_resources").joinpath("backends.toml").read_text("utf-8")
    return {name: Entry(name, **entry) for name, entry in tomllib.loads(text).items()}
