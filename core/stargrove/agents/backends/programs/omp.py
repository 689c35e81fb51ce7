"""Oh My Pi."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from stargrove.agents.backends.programs.launch import Invocation, Launch, mcp_servers, option
from stargrove.agents.backends.programs.meter import Charge
from stargrove.agents.backends.programs.prices import Tokens
from stargrove.agents.backends.programs.program import Program, provider_keys, table
from stargrove.agents.backends.programs.transcript import Transcript

TOOLS = "read,write,edit,grep,glob,bash"
# It would load a repository's tools and hooks through these, which is to run its code.
_DISCOVERY_OFF = ("native", "claude", "claude-plugins", "codex", "agent-plugins")


class OmpTranscript(Transcript):
    def take(self, event: Mapping[str, Any]) -> None:
        match event:
            case {"type": "session", "id": str(session)}:
                self.in_session(session)
            case {"type": "turn_start"}:
                self.has_ended, self.error = False, ""
            case {"assistantMessageEvent": {"type": "text_delta", "delta": str(text)}}:
                self.say(text)
            case {"type": "tool_execution_start"}:
                self.called(event.get("toolName"), event.get("args"))
            case {"type": "tool_execution_end"}:
                self.answered(event.get("result"))
            case {"type": "message_end", "message": {"role": "assistant"} as message}:
                self.end_message()
                usage = table(message, "usage")
                tokens = Tokens.of(usage, "input", "output", "cacheRead", "cacheWrite")
                model = f"{message.get('provider')}/{message.get('model')}"
                self.meter.add(Charge(model, tokens, table(usage, "cost").get("total")))
            case {"type": "turn_end", "message": {"stopReason": "error" | "aborted"} as message}:
                self.fail(message.get("errorMessage"), message.get("errorStatus"))
            case {"type": "agent_end"}:
                self.has_ended = True


class Omp(Program):
    transcript = OmpTranscript
    signed_out = re.compile(r"No models available|No API key|Use /login")
    can_be_given_an_address = False

    def keys(self, model: str, environment: Mapping[str, str]) -> Sequence[str]:
        return provider_keys(model)

    def login_check(self, model: str, environment: Mapping[str, str]) -> Sequence[str]:
        return ["models"]

    def invocation(self, launch: Launch) -> Invocation:
        patterns = [
            {"match": f"{command}{more}", "approval": "allow"}
            for command in launch.commands
            for more in ("", " *")
        ]
        settings = {
            "tools": {"approval": {"bash": "prompt"}, "xdev": False},
            "bash": {"patterns": patterns, "direnv": "off", "allowCompoundCommands": False},
            "mcp": {"enableProjectConfig": False},
            "disabledProviders": _DISCOVERY_OFF,
            "startup": {"checkUpdate": False},
            "dev": {"autoqa": False},
        }
        servers = launch.write("extension/.mcp.json", mcp_servers(launch.door))
        arguments = [
            "--print",
            "--mode=json",
            f"--cwd={launch.worktree}",
            "--approval-mode=write",
            f"--tools={TOOLS}",
            f"--config={launch.write('config.yml', settings)}",
            f"--extension={servers.parent}",
            "--no-extensions",
            "--no-skills",
            "--no-lsp",
            "--no-title",
            *option("model", launch.full_model),
            *option("resume", launch.session),
        ]
        # Bun obeys the `bunfig.toml` and `.env` of the folder that it starts in.
        return Invocation(arguments, {}, launch.prompt, launch.scratch)
