"""Codex."""

import glob
import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from stargrove.agents.backends.programs.launch import (
    ROUTE_VARIABLE,
    SERVER_NAME,
    TOKEN_VARIABLE,
    Invocation,
    Launch,
    option,
)
from stargrove.agents.backends.programs.meter import Charge
from stargrove.agents.backends.programs.prices import Prices, Tokens
from stargrove.agents.backends.programs.program import Program, own_folder, table, users_settings
from stargrove.agents.backends.programs.transcript import Transcript
from stargrove.agents.backends.step import StepListener

_COUNTS = "input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"
# These act outside the sandbox, or spend where the meter cannot see.
_FEATURES_OFF = """
    apps browser_use computer_use hooks image_generation memories multi_agent multi_agent_v2
    plugins skill_mcp_dependency_install unbounded_connection_retries
"""


class Journal:
    """The session's own file. The stream names no model, and counts tokens only at its end."""

    def __init__(self, folder: Path, session: str) -> None:
        self._folder, self._pattern = folder, f"sessions/*/*/*/*-{glob.escape(session)}.jsonl"
        self._file: Path | None = None
        self._offset = 0

    def skip_to_end(self) -> None:
        with suppress(OSError):
            self._offset = file.stat().st_size if (file := self._find()) else 0

    def news(self) -> Iterator[Any]:
        if (file := self._find()) is None:
            return
        with suppress(OSError), file.open("rb") as opened:
            opened.seek(self._offset)
            while (line := opened.readline()).endswith(b"\n"):
                self._offset += len(line)
                with suppress(ValueError):
                    yield json.loads(line)

    def _find(self) -> Path | None:
        self._file = self._file or next(self._folder.glob(self._pattern), None)
        return self._file


class CodexTranscript(Transcript):
    def __init__(self, launch: Launch, listener: StepListener, prices: Prices) -> None:
        super().__init__(launch, listener, prices)
        self._model = launch.model
        self._journal: Journal | None = None
        if launch.session:
            self._journal = Journal(_folder(launch.environment), launch.session)
            self._journal.skip_to_end()

    def take(self, event: Mapping[str, Any]) -> None:
        match event:
            case {"type": "thread.started", "thread_id": str(session)}:
                if session != self.launch.session:
                    self._journal = Journal(_folder(self.launch.environment), session)
                self.in_session(session)
            case {"type": "item.started", "item": dict(item)}:
                self._take_start(item)
            case {"type": "item.completed", "item": dict(item)}:
                self._take_end(item)
            case {"type": "error", "message": str(message)}:
                self.note(message)  # it may yet reconnect
            case {"type": "turn.completed"}:
                self.has_ended = True
                self._take_totals(table(event, "usage"))
            case {"type": "turn.failed"}:
                status = re.search(r"status:? (\d{3})", str(event.get("error")))
                self.fail(event.get("error"), status and int(status[1]))

    def poll(self) -> None:
        for record in self._journal.news() if self._journal else ():
            match record:
                case {"type": "turn_context", "payload": {"model": str(model)}}:
                    self._model = model
                case {"type": "token_usage_record", "payload": {"usage": dict(usage)}}:
                    self.meter.add(Charge(self.launch.full_name(self._model), _tokens(usage)))

    def _take_start(self, item: Mapping[str, Any]) -> None:
        match item:
            case {"type": "command_execution", "command": command}:
                self.called("shell", command)
            case {"type": "mcp_tool_call", "tool": name}:
                self.called(name, item.get("arguments"))

    def _take_end(self, item: Mapping[str, Any]) -> None:
        match item:
            case {"type": "agent_message", "text": str(text)}:
                self.say(text)
                self.end_message()
            case {"type": "command_execution", "aggregated_output": output}:
                self.answered(output)
            case {"type": "mcp_tool_call"}:
                self.answered(item.get("error") or item.get("result"))
            case {"type": "file_change", "changes": changes}:
                self.called("edit", changes)
                self.answered(item.get("status"))
            case {"type": "error", "message": str(message)}:
                self.note(message)

    def _take_totals(self, usage: Mapping[str, Any]) -> None:
        """They run on through every resumed process."""
        self.poll()
        totals = {name: usage[name] for name in _COUNTS if isinstance(usage.get(name), int)}
        if self.meter.is_empty:
            before = table(self.launch.resume, "tokens")
            own = _tokens({name: totals[name] - before.get(name, 0) for name in totals})
            self.meter.add(Charge(self.launch.full_name(self._model), own, is_total=True))
        if totals and self.resume:
            self.in_session(self.resume["session"], tokens=totals)


class Codex(Program):
    transcript = CodexTranscript
    signed_out = re.compile(r"Not logged in|Missing environment variable|log out and sign in")
    runs_any_command = True

    def has_sandbox(self, path: str) -> bool:
        return sys.platform != "win32"

    def keys(self, model: str, environment: Mapping[str, str]) -> Sequence[str]:
        provider = _own_provider(environment)
        names = provider.get("env_key"), *table(provider, "env_http_headers").values()
        return [name.upper() for name in names if isinstance(name, str)]

    def login_check(self, model: str, environment: Mapping[str, str]) -> Sequence[str] | None:
        is_openai = _users_settings(environment).get("model_provider", "openai") == "openai"
        return ("login", "status") if is_openai and "CODEX_API_KEY" not in environment else None

    def invocation(self, launch: Launch) -> Invocation:
        arguments = [
            "exec",
            "--json",
            "--sandbox=workspace-write",
            "--ignore-rules",  # a rule that allows a command runs it outside the sandbox
            *(f"--config={name}={_toml(value)}" for name, value in _settings(launch).items()),
            *option("model", launch.model),
            *(["resume", "--", launch.session] if launch.session else []),
            "-",
        ]
        temporary = launch.scratch / "tmp"
        temporary.mkdir(exist_ok=True)
        return Invocation(arguments, {"TMPDIR": str(temporary)}, launch.prompt)


def _settings(launch: Launch) -> dict[str, Any]:
    users = _users_settings(launch.environment)
    servers: dict[str, Any] = {name: {"enabled": False} for name in table(users, "mcp_servers")}
    if launch.door:
        # Settings are merged, and the user may have given our MCP server the plain name.
        servers[f"{SERVER_NAME}_node"] = {
            "url": launch.door,
            "bearer_token_env_var": TOKEN_VARIABLE,
            "default_tools_approval_mode": "approve",
            "required": True,
        }
    settings: dict[str, Any] = {
        "approval_policy": "never",
        "sandbox_workspace_write": {
            "writable_roots": [],
            "network_access": False,
            "exclude_slash_tmp": True,
        },
        # A worktree would inherit the trust in its repository, and so load its `.codex` folder.
        "projects": {str(launch.worktree): {"trust_level": "untrusted"}},
        "mcp_servers": servers,
        "shell_environment_policy.ignore_default_excludes": False,
        "allow_login_shell": False,
        "web_search": "disabled",
        "notify": [],
        "agents.enabled": False,
        "analytics.enabled": False,
        "check_for_update_on_startup": False,
        **{f"features.{name}": False for name in _FEATURES_OFF.split()},
    }
    if sys.platform == "win32":
        settings["windows.sandbox"] = table(users, "windows").get("sandbox", "unelevated")
    if launch.route:
        provider = {"name": "OpenRouter", "base_url": launch.route.url, "env_key": ROUTE_VARIABLE}
        settings |= {"model_provider": SERVER_NAME, f"model_providers.{SERVER_NAME}": provider}
    return settings


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(k)}={_toml(inner)}" for k, inner in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def _folder(environment: Mapping[str, str]) -> Path:
    return own_folder(environment, "CODEX_HOME", ".codex")


def _users_settings(environment: Mapping[str, str]) -> dict[str, Any]:
    return users_settings(_folder(environment) / "config.toml")


def _own_provider(environment: Mapping[str, str]) -> dict[str, Any]:
    settings = _users_settings(environment)
    return table(table(settings, "model_providers"), str(settings.get("model_provider")))


def _tokens(usage: Mapping[str, Any]) -> Tokens:
    """Its count of the input includes the cached tokens."""
    tokens = Tokens.of(usage, *_COUNTS)
    return replace(tokens, input=max(tokens.input - tokens.cache_read - tokens.cache_write, 0))
