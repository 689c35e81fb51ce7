"""OpenCode."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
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
from stargrove.agents.backends.programs.prices import Tokens
from stargrove.agents.backends.programs.program import Program, provider_keys, table
from stargrove.agents.backends.programs.transcript import Transcript

# Settings are merged, and the user may have given our MCP server the plain name.
OWN_NAME = f"{SERVER_NAME}_node"
# No setting keeps it from running these, so writing one would be running a command.
_NAMING_PLUGINS = (".opencode/*", "opencode.json", "opencode.jsonc")
_FREE_MODEL = re.compile(r"opencode/(\S+-free|big-pickle)")


class OpenCodeTranscript(Transcript):
    def take(self, event: Mapping[str, Any]) -> None:
        if isinstance(session := event.get("sessionID"), str):
            self.in_session(session)
        match event:
            case {"type": "step_start"}:
                self.has_ended, self.error = False, ""
            case {"type": "text", "part": {"text": str(text)}}:
                self.say(text)
                self.end_message()
            case {"type": "tool_use", "part": {"tool": name, "state": dict(state)}}:
                self.called(name, state.get("input"))
                self.answered(state.get("error") or state.get("output"))
            case {"type": "step_finish", "part": dict(part)}:
                self.meter.add(Charge(self.launch.full_model, _tokens(part), part.get("cost")))
                self.has_ended = bool(self.error) or part.get("reason") != "tool-calls"
            case {"type": "error", "error": {"data": dict(data)} as error}:
                self.fail(data.get("message") or error.get("name"), data.get("statusCode"))
            case {"type": "error", "error": {"data": str(message)} | {"name": message} | message}:
                self.fail(message)


class OpenCode(Program):
    transcript = OpenCodeTranscript
    signed_out = re.compile(r"API key is missing|ProviderAuthError|[Nn]o providers found")

    def keys(self, model: str, environment: Mapping[str, str]) -> Sequence[str]:
        return provider_keys(model)

    def login_check(self, model: str, environment: Mapping[str, str]) -> Sequence[str]:
        provider = re.match(r"(\w[\w.-]*)/", model)
        return ["models", *(provider.groups() if provider else ())]

    def lacks_login(self, model: str, answer: str) -> bool:
        """With no login it would send the work to a free model that the user never chose."""
        offered = re.findall(r"^\S+/\S+$", answer, re.MULTILINE)
        has_only_free = bool(offered) and all(map(_FREE_MODEL.fullmatch, offered))
        return "Provider not found" in answer or (has_only_free and not model)

    def invocation(self, launch: Launch) -> Invocation:
        arguments = [
            "run",
            "--format=json",
            f"--agent={OWN_NAME}",
            "--title=Stargrove",  # or it pays a model for one, unseen by the stream
            f"--dir={launch.worktree}",
            *option("model", launch.full_model),
            *option("session", launch.session),
        ]
        environment = {
            "OPENCODE_CONFIG_CONTENT": _json(_settings(launch)),
            "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
        }
        return Invocation(arguments, environment, launch.prompt, launch.scratch)


def _settings(launch: Launch) -> dict[str, Any]:
    commands = {f"{command} *": "allow" for command in launch.commands}
    # The last rule that matches decides, and an agent's own rules come last.
    permission = {
        "*": "deny",
        **dict.fromkeys(("read", "glob", "grep", "list", "todowrite", f"{OWN_NAME}_*"), "allow"),
        "edit": {"*": "allow", **dict.fromkeys((".git", *_NAMING_PLUGINS), "deny")},
        "bash": {"*": "deny", **commands},
        "external_directory": "deny",
    }
    settings: dict[str, Any] = {
        "agent": {OWN_NAME: {"mode": "primary", "permission": permission}},
        # Formatters and language servers are the repository's own programs.
        "formatter": False,
        "lsp": False,
        "snapshot": False,
        "share": "disabled",
    }
    if launch.door:
        headers = {"Authorization": f"Bearer {{env:{TOKEN_VARIABLE}}}"}
        server = {"type": "remote", "url": launch.door, "headers": headers, "oauth": False}
        settings["mcp"] = {OWN_NAME: server}
    if launch.route:
        options = {"baseURL": launch.route.url, "apiKey": f"{{env:{ROUTE_VARIABLE}}}"}
        settings["provider"] = {"openrouter": {"options": options, "models": {launch.model: {}}}}
    return settings


def _json(settings: Mapping[str, Any]) -> str:
    """It fills in `{file:…}` and `{env:…}` before it parses, so only ours may look like that."""
    others = rf"\{{(?=file:|env:(?!({TOKEN_VARIABLE}|{ROUTE_VARIABLE})\}}\"[,}}]))"
    return re.sub(others, r"\\u007b", json.dumps(settings))


def _tokens(part: Mapping[str, Any]) -> Tokens:
    counts = table(part, "tokens")
    tokens = Tokens.of({**counts, **table(counts, "cache")}, "input", "output", "read", "write")
    return replace(tokens, output=tokens.output + Tokens.of(counts, "reasoning").input)
