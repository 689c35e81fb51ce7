"""The user's choices that hold in every space."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, get_args
from urllib.parse import urlsplit

from stargrove.errors import UserError
from stargrove.store import changes, jobs
from stargrove.store.database import Database

Splitting = Literal["ask", "automatic", "off"]
GpuUse = Literal["dedicated", "any", "off"]


@dataclass(frozen=True)
class Preferences:
    """None leaves the choice to Stargrove. With no `compiler` model, the heuristic compiles.

    `background_model` writes digests and summaries, and reflects; `"none"` is no model at all.
    """

    model: str | None = None
    embedder: str | None = None
    offer_embedder: bool = True
    compiler: str | None = None
    indexing_paused: bool = False
    monthly_remote_tokens: int = 2_000_000
    mirror: str | None = None
    threads: int | None = None
    unload_after_seconds: float = 900
    branch_cache_megabytes: int = 4000
    stall_seconds: float = 180
    theme: str | None = None
    language: str | None = None
    reduced_motion: bool = False
    window_layout: str | None = None
    window_space: str | None = None
    system_prompt: str = ""
    background_model: str | None = None
    reflect_when_idle: bool = True
    splitting: Splitting = "ask"
    split_min_turns: int = 3
    split_cool_down: int = 3
    tool_rounds: int = 8
    serve_with_window: bool = False
    serve_port: int = 8100
    gpu: GpuUse = "dedicated"


class PreferenceStore:
    """`grove.preferences`"""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self) -> Preferences:
        known = {field.name for field in fields(Preferences)}
        with self._database.read() as transaction:
            rows = transaction.all("SELECT name, value FROM preferences")
        return Preferences(**{name: json.loads(value) for name, value in rows if name in known})

    def update(self, **chosen: Any) -> Preferences:
        """Set the named fields of Preferences."""
        if chosen.get("mirror"):
            chosen["mirror"] = web_address(chosen["mirror"])
        updated = replace(self.get(), **chosen)
        require_between("monthly_remote_tokens", updated.monthly_remote_tokens, 0, 10**12)
        require_between("threads", updated.threads, 1, 1024)
        require_between("unload_after_seconds", updated.unload_after_seconds, 0.1, 1_000_000)
        require_between("branch_cache_megabytes", updated.branch_cache_megabytes, 0, 1_000_000)
        require_between("stall_seconds", updated.stall_seconds, 0.1, 3600)
        require_between("split_min_turns", updated.split_min_turns, 1, 1000)
        require_between("split_cool_down", updated.split_cool_down, 0, 1000)
        require_between("serve_port", updated.serve_port, 1, 65_535)
        require_between("tool_rounds", updated.tool_rounds, 1, 100)
        require_one_of(updated.splitting, get_args(Splitting))
        require_one_of(updated.gpu, get_args(GpuUse))
        with self._database.write() as transaction:
            transaction.run_many(
                "INSERT OR REPLACE INTO preferences VALUES (?, ?)",
                [(name, json.dumps(value)) for name, value in chosen.items()],
            )
            if "embedder" in chosen:
                jobs.enqueue(transaction, jobs.EMBED_JOB)
            changes.record(transaction, "setup")
        return updated


def require_between(name: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:
        raise UserError(
            "{name} cannot be {value}; choose a value from {low} to {high}.",
            name=name,
            value=value,
            low=low,
            high=high,
        )


def require_one_of(name: str, names: Sequence[str]) -> None:
    if name not in names:
        raise UserError(
            "There is no kind {name}; choose one of {names}.", name=name, names=", ".join(names)
        )


def web_address(typed: str) -> str:
    """A base URL as a user typed it, checked and without its last slash."""
    address = typed.strip().rstrip("/")
    try:
        parts = urlsplit(address)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not address.isprintable() or " " in address:
        raise UserError("That is not a web address; give one that starts with http:// or https://.")
    if parts.username or parts.password or parts.query:
        raise UserError(
            "An address is stored in the open, so it cannot hold a password or a query; "
            "remove that part."
        )
    return address
