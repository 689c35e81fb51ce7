"""Claude Code."""

import json
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from stargrove.agents.backends.programs.finding import find_file
from stargrove.agents.backends.programs.launch import (
    ROUTE_VARIABLE,
    SERVER_NAME,
    TOKEN_VARIABLE,
    Invocation,
    Launch,
    Route,
    mcp_servers,
    option,
)
from stargrove.agents.backends.programs.meter import Charge
from stargrove.agents.backends.programs.prices import Tokens
from stargrove.agents.backends.programs.program import Program, own_folder, table, users_settings
from stargrove.agents.backends.programs.transcript import Transcript

TOOLS = "Read,Edit,Write,NotebookEdit,Glob,Grep,Bash"
# Restricted mode reads none of the user's settings, and their login may rest on these.
_LOGIN_SETTINGS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "model", "effortLevel")
_LOGIN_VARIABLE = re.compile(
    r"ANTHROPIC_\w+|AWS_\w+|GOOGLE_\w+|CLOUD_ML_REGION|VERTEX_\w+|API_TIMEOUT_MS"
    r"|CLAUDE_CODE_(OAUTH_TOKEN|USE_\w+|SKIP_\w+_AUTH|CLIENT_\w+)"
)
_SECRETS = (
    *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"),
    *("AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_BEARER_TOKEN_BEDROCK"),
    *(ROUTE_VARIABLE, TOKEN_VARIABLE),
)
_NETWORK_VARIABLE = re.compile(r"\w+_PROXY|NODE_EXTRA_CA_CERTS", re.IGNORECASE)
_COUNTS = "input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"
_TOTALS = "inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"


class ClaudeTranscript(Transcript):
    _message_id = _model = ""
    _usage: Mapping[str, Any] = {}

    def take(self, event: Mapping[str, Any]) -> None:
        match event:
            case {"type": "system", "subtype": "init", "session_id": str(session)}:
                self.in_session(session)
            case {"type": "system", "subtype": "api_retry", "error": str(reason)}:
                self.note(f"Trying again after {reason}.")
            case {"type": "stream_event", "event": dict(inner)}:
                self._take_piece(inner)
            case {"type": "assistant", "message": {"content": list(blocks)}}:
                for block in blocks:
                    if isinstance(block, dict) and block.get("type") == "tool_use":
                        self.called(block.get("name"), block.get("input"))
            case {"type": "user", "message": {"content": list(blocks)}}:
                self.answered(blocks)
            case {"type": "result"}:
                self._take_result(event)

    def _take_piece(self, piece: Mapping[str, Any]) -> None:
        match piece:
            case {
                "type": "message_start",
                "message": {"id": str(message_id), "model": str(model)} as message,
            }:
                self.end_message()
                self._message_id, self._model, self._usage = message_id, model, {}
                self._count(table(message, "usage"))
            case {"type": "message_delta", "usage": dict(usage)}:
                self._count(usage)
            case {"delta": {"type": "text_delta", "text": str(text)}}:
                self.say(text)

    def _count(self, usage: Mapping[str, Any]) -> None:
        self._usage = {**self._usage, **{name: count for name, count in usage.items() if count}}
        charge = Charge(self.launch.full_name(self._model), Tokens.of(self._usage, *_COUNTS))
        self.meter.add(charge, self._message_id)

    def _take_result(self, event: Mapping[str, Any]) -> None:
        # `total_cost_usd` and `modelUsage` run on through every resumed process.
        totals = table(event, "model_usage_since_last_result")
        self.meter.restate([self._total(model, table(totals, model)) for model in totals])
        self.has_ended = True
        if event.get("subtype") == "error_max_budget_usd":
            self.ran_out_of_money = True
        elif event.get("is_error"):
            self.fail(event.get("result") or event.get("errors"), event.get("api_error_status"))
        elif isinstance(result := event.get("result"), str) and result.strip() != self.text:
            self.end_message()  # it fell back on a request that was not streamed
            self.say(result)

    def _total(self, model: str, usage: Mapping[str, Any]) -> Charge:
        # It also gives a figure for a model whose price it does not know.
        is_known = usage.get("costBasis") != "unknown" and not self.launch.route
        stated = usage.get("costUSD") if is_known else None
        return Charge(self.launch.full_name(model), Tokens.of(usage, *_TOTALS), stated, True)


class Claude(Program):
    transcript = ClaudeTranscript
    signed_out = re.compile(r'Not logged in|run /login|"loggedIn": false')

    def has_sandbox(self, path: str) -> bool:
        has_tools = all(find_file(name, path) for name in ("bwrap", "socat"))
        return sys.platform == "darwin" or (sys.platform == "linux" and has_tools)

    def keys(self, model: str, environment: Mapping[str, str]) -> Sequence[str]:
        chosen = {**environment, **table(_users_settings(environment), "env")}
        clouds = {"BEDROCK": ["AWS_*"], "VERTEX": ["GOOGLE_*", "CLOUD_ML_REGION", "VERTEX_*"]}
        return [
            key for name in clouds if chosen.get(f"CLAUDE_CODE_USE_{name}") for key in clouds[name]
        ]

    def login_check(self, model: str, environment: Mapping[str, str]) -> Sequence[str]:
        return "auth", "status"

    def invocation(self, launch: Launch) -> Invocation:
        users = _users_settings(launch.environment)
        arguments = [
            "--print",
            "--output-format=stream-json",
            "--include-partial-messages",
            "--verbose",
            "--restricted",
            f"--tools={TOOLS}",
            "--permission-mode=acceptEdits",
            "--permission-prompts=none",
            "--disable-slash-commands",
            "--strict-mcp-config",
            f"--mcp-config={launch.write('mcp.json', mcp_servers(launch.door))}",
            f"--settings={launch.write('settings.json', _settings(launch, users))}",
            *option("model", launch.model),
            *option("resume", launch.session),
            # Through OpenRouter, its own figures are wrong.
            *option("max-budget-usd", not launch.route and f"{max(launch.allowance, 1e-6):.6f}"),
        ]
        environment = {
            name: str(value)
            for name, value in table(users, "env").items()
            if _NETWORK_VARIABLE.fullmatch(name)
            or (_LOGIN_VARIABLE.fullmatch(name) and not launch.route)
        }
        environment |= _through(launch.route, launch.model) if launch.route else {}
        environment |= {
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
            "CLAUDE_CODE_MAX_RETRIES": "4",
        }
        return Invocation(arguments, environment, launch.prompt)


def _users_settings(environment: Mapping[str, str]) -> dict[str, Any]:
    folder = own_folder(environment, "CLAUDE_CONFIG_DIR", ".claude")
    return users_settings(folder / "settings.json", json.loads)


def _settings(launch: Launch, users: Mapping[str, Any]) -> dict[str, Any]:
    commands = [f"Bash({command}{more})" for command in launch.commands for more in ("", " *")]
    return {
        **{name: users[name] for name in _LOGIN_SETTINGS if name in users and not launch.route},
        "permissions": {
            "allow": [f"mcp__{SERVER_NAME}", *commands],
            "deny": table(users, "permissions").get("deny", []),
        },
        "sandbox": {
            "enabled": launch.sandboxed,
            "failIfUnavailable": launch.sandboxed,
            "allowUnsandboxedCommands": False,
            "autoAllowBashIfSandboxed": False,
            "credentials": {"envVars": [{"name": name, "mode": "deny"} for name in _SECRETS]},
        },
    }


def _through(route: Route, model: str) -> dict[str, str]:
    families = "OPUS", "SONNET", "HAIKU", "FABLE"
    return {
        "ANTHROPIC_BASE_URL": route.url.removesuffix("/v1"),
        "ANTHROPIC_AUTH_TOKEN": route.key,
        "ANTHROPIC_API_KEY": "",
        **{f"ANTHROPIC_DEFAULT_{family}_MODEL": model for family in families},
    }
