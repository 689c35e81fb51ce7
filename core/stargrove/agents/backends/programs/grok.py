"""Grok Build."""

import json
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from stargrove.agents.backends.programs.finding import find_file
from stargrove.agents.backends.programs.launch import (
    SERVER_NAME,
    TOKEN_VARIABLE,
    Invocation,
    Launch,
    mcp_servers,
    option,
)
from stargrove.agents.backends.programs.meter import Charge
from stargrove.agents.backends.programs.prices import Tokens
from stargrove.agents.backends.programs.program import Program, own_folder, table, users_settings
from stargrove.agents.backends.programs.transcript import Transcript

TOOLS = "run_terminal_command,read_file,search_replace,write,list_dir,grep,search_tool,use_tool"
# `--tools` leaves these in.
TOOLS_OFF = (
    "monitor,workflow,enter_plan_mode,exit_plan_mode,ask_user_question,send_feedback,"
    "image_gen,image_edit,image_to_video,reference_to_video"
)
_COUNTS = "input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"
_SWITCHES_OFF = """
    TELEMETRY_ENABLED TELEMETRY_TRACE_UPLOAD MEMORY SANDBOX_AUTO_ALLOW_BASH MANAGED_MCPS_ENABLED
    CLAUDE_HOOKS_ENABLED CLAUDE_MCPS_ENABLED CURSOR_HOOKS_ENABLED CURSOR_MCPS_ENABLED
"""
# Each sends the conversation to the model once more, and is left out of the cost that Grok reports.
_UNCOUNTED_OFF = "TURN_SUMMARY", "SESSION_RECAP", "TITLE_REFRESH", "PROMPT_SUGGESTIONS"


class GrokTranscript(Transcript):
    likely_model = "grok-4.6"

    def take(self, event: Mapping[str, Any]) -> None:
        if not self.resume and event.get("type") != "error":
            self.in_session(self.launch.session or self.launch.new_session)
        match event:
            case {"type": "text", "data": str(text)}:
                self.say(text)
            case {"type": "tool_call"}:
                self.called(event.get("toolName"), event.get("rawInput"))
            case {"type": "tool_call_update", "status": "completed" | "failed"}:
                self.answered(event.get("content"))
            case {"type": "usage", "usage": dict(usage)}:
                self.meter.add(Charge(self.launch.model, Tokens.of(usage, *_COUNTS)))
            case {"type": "end"}:
                self.has_ended = True
                self._take_totals(event)
                if event.get("stopReason") == "cancelled":
                    self.fail("It asked for something that it is not allowed, and gave up.")
            case {"type": "error"}:
                self._take_totals(event)
                status = re.search(r"\((\d{3})\)", str(event.get("message")))
                self.fail(event.get("message"), status and int(status[1]))

    def _take_totals(self, event: Mapping[str, Any]) -> None:
        """Each process counts from nothing."""
        model = next(iter(table(event, "modelUsage")), self.launch.model)
        stated = None if event.get("cost_is_partial") else event.get("total_cost_usd")
        self.meter.name_model(model)
        if stated or self.meter.is_empty:
            tokens = Tokens.of(table(event, "usage"), *_COUNTS)
            self.meter.restate([Charge(model, tokens, stated, is_total=True)])


class Grok(Program):
    transcript = GrokTranscript
    signed_out = re.compile(r"Not signed in|not authenticated|grok login")

    def has_sandbox(self, path: str) -> bool:
        has_tool = sys.platform == "linux" and find_file("bwrap", path) is not None
        return sys.platform == "darwin" or has_tool

    def keys(self, model: str, environment: Mapping[str, str]) -> Sequence[str]:
        settings = users_settings(own_folder(environment, "GROK_HOME", ".grok") / "config.toml")
        chosen = model or str(table(settings, "models").get("default"))
        name = table(table(settings, "model"), chosen).get("env_key")
        return [name.upper()] if isinstance(name, str) else []

    def login_check(self, model: str, environment: Mapping[str, str]) -> Sequence[str]:
        return ["models"]

    def invocation(self, launch: Launch) -> Invocation:
        rules = ["Edit(./**)", f"MCPTool({SERVER_NAME}__*)"]
        for command in launch.commands:
            # A plain rule is a prefix: that for `make` would allow `makewhatis`.
            rules += [f"Bash({command} *)", f"Bash({command[:-1]}[{command[-1]}])"]
        arguments = [
            f"--prompt-file={launch.write('prompt.txt', launch.prompt)}",
            "--verbatim",
            "--output-format=streaming-json",
            f"--agent={launch.write('agent.md', _agent(launch))}",
            f"--sandbox={'workspace' if launch.sandboxed else 'off'}",
            "--permission-mode=dontAsk",
            *(f"--allow={rule}" for rule in rules),
            "--deny=Edit(./.git)",
            f"--tools={TOOLS}",
            f"--disallowed-tools={TOOLS_OFF}",
            "--no-subagents",
            "--no-plan",
            "--disable-web-search",
            *option("model", launch.model),
            *option(
                "resume" if launch.session else "session-id", launch.session or launch.new_session
            ),
        ]
        environment = {f"GROK_{name}": "0" for name in (*_SWITCHES_OFF.split(), *_UNCOUNTED_OFF)}
        environment |= {"GROK_DISABLE_AUTOUPDATER": "1", "GROK_FOLDER_TRUST": "1"}
        return Invocation(arguments, environment, "")


def _agent(launch: Launch) -> str:
    """The only way to give it an MCP server without a file in the worktree or the user's home."""
    # It fills in no variable here, so this one file holds the step's token.
    served = mcp_servers(launch.door, launch.environment.get(TOKEN_VARIABLE, ""))
    servers = [{name: each} for name, each in served["mcpServers"].items()]
    head = {"name": SERVER_NAME, "description": "An agent node", "mcpServers": servers}
    return f"---\n{json.dumps(head)}\n---\n"
