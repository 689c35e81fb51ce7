"""What one start of a program is made from, and what it comes to."""

import json
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SERVER_NAME = "stargrove"
# Secrets reach a program in its environment, since any user can read its arguments.
TOKEN_VARIABLE, ROUTE_VARIABLE = "STARGROVE_STEP_TOKEN", "OPENROUTER_API_KEY"


@dataclass(frozen=True)
class Route:
    """OpenRouter, at an address that ends in `/v1`."""

    url: str
    key: str = field(repr=False)


@dataclass(frozen=True)
class Launch:
    """`scratch` is an empty private folder, and `door` the address of our tools, if there are any.

    With a `route`, `model` is OpenRouter's name for it. `new_session` is for a program that would
    name its session only at the end.
    """

    worktree: Path
    scratch: Path
    environment: Mapping[str, str] = field(repr=False)
    prompt: str
    model: str
    route: Route | None
    commands: Sequence[str]
    allowance: float
    resume: Mapping[str, Any]
    door: str | None
    sandboxed: bool
    new_session: str = field(default_factory=lambda: str(uuid.uuid4()))

    @property
    def session(self) -> str:
        return str(self.resume.get("session", ""))

    @property
    def full_model(self) -> str:
        return self.full_name(self.model)

    def full_name(self, model: str) -> str:
        return f"openrouter/{model}" if self.route else model

    def write(self, name: str, content: str | Mapping[str, Any]) -> Path:
        file = self.scratch / name
        file.parent.mkdir(exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return file


@dataclass(frozen=True)
class Invocation:
    """`environment` is added to the launch's. With no `cwd`, it starts in the worktree."""

    arguments: Sequence[str]
    environment: Mapping[str, str] = field(repr=False)
    stdin: str
    cwd: Path | None = None


def option(name: str, value: object) -> list[str]:
    """Nothing for no value. In one word, so that no value can pass for another option."""
    return [f"--{name}={value}"] if value else []


def mcp_servers(door: str | None, token: str = f"${{{TOKEN_VARIABLE}}}") -> dict[str, Any]:
    """In the form of `.mcp.json`, whose readers fill in `${NAME}` from the environment."""
    headers = {"Authorization": f"Bearer {token}"}
    servers = {SERVER_NAME: {"type": "http", "url": door, "headers": headers}} if door else {}
    return {"mcpServers": servers}
