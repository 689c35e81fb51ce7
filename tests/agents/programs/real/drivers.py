"""How each program is pointed at the scripted model, and what its model calls its tools."""

import json
import os

from tests.rigs.provider import Call

KEY = "dummy-key"
PRICED = {"input": 3, "output": 15}  # dollars a million tokens


class Driver:
    """`request_cost` is for the 100 tokens in and 20 out that the scripted model always counts."""

    model_name = "own/coder"
    request_cost, basis = 100 * 3e-6 + 20 * 15e-6, "reported"

    def __init__(self, home, model):
        self.home, self.model = home, model

    def configure(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text if isinstance(text, str) else json.dumps(text), "utf-8")


class Claude(Driver):
    model_name = "claude-sonnet-4-6"

    def sign_in(self):
        os.environ.update(ANTHROPIC_BASE_URL=self.model.url, ANTHROPIC_AUTH_TOKEN=KEY)

    def write(self, path, text):
        return Call("Write", {"file_path": str(path), "content": text})

    def read(self, path):
        return Call("Read", {"file_path": str(path)})

    def shell(self, command):
        return Call("Bash", {"command": command})

    def node_tool(self, tool, /, **arguments):
        return Call(f"mcp__stargrove__{tool}", arguments)


class Codex(Driver):
    model_name = "gpt-5"
    request_cost, basis = 100 * 1.25e-6 + 20 * 10e-6, "priced"

    def sign_in(self):
        os.environ["OWN_KEY"] = KEY
        provider = f'name = "Own"\nbase_url = "{self.model.url}/v1"\nenv_key = "OWN_KEY"\n'
        self.configure(
            ".codex/config.toml", f'model_provider = "own"\n[model_providers.own]\n{provider}'
        )

    def write(self, path, text):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+{text.rstrip()}\n*** End Patch"
        return self.shell(f"apply_patch <<'END'\n{patch}\nEND")

    def read(self, path):
        return self.shell(f"cat '{path}'")

    def shell(self, command):
        return Call("exec_command", {"cmd": command, "yield_time_ms": 30_000})

    def node_tool(self, tool, /, **arguments):
        return Call(tool, arguments, namespace="mcp__stargrove_node")


class Grok(Driver):
    model_name = "grok-4.6"
    request_cost, basis = 100 * 2e-6 + 20 * 6e-6, "priced"

    def sign_in(self):
        os.environ["OWN_KEY"] = KEY
        model = f'model = "grok-4.6"\nbase_url = "{self.model.url}/v1"\nenv_key = "OWN_KEY"\n'
        model += 'api_backend = "chat_completions"\n'
        self.configure(".grok/config.toml", f'[model."grok-4.6"]\n{model}')

    def write(self, path, text):
        return Call("write", {"file_path": str(path), "content": text})

    def read(self, path):
        return Call("read_file", {"target_file": str(path)})

    def shell(self, command):
        return Call("run_terminal_command", {"command": command, "description": "Run it"})

    def node_tool(self, tool, /, **arguments):
        return Call("use_tool", {"tool_name": f"stargrove__{tool}", "tool_input": arguments})


class OpenCode(Driver):
    def sign_in(self):
        os.environ["OWN_API_KEY"] = KEY
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "{env:OWN_API_KEY}"},
            "models": {"coder": {"cost": PRICED}},
        }
        self.configure(".config/opencode/opencode.json", {"provider": {"own": provider}})

    def write(self, path, text):
        return Call("write", {"filePath": str(path), "content": text})

    def read(self, path):
        return Call("read", {"filePath": str(path)})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def node_tool(self, tool, /, **arguments):
        return Call(f"stargrove_node_{tool}", arguments)


class Omp(Driver):
    def sign_in(self):
        os.environ["OWN_API_KEY"] = KEY
        coder = {"id": "coder", "cost": {**PRICED, "cacheRead": 0, "cacheWrite": 0}}
        provider = {
            "baseUrl": f"{self.model.url}/v1",
            "api": "openai-completions",
            "apiKey": "OWN_API_KEY",
            "models": [coder],
        }
        self.configure(".omp/agent/models.yml", {"providers": {"own": provider}})

    def write(self, path, text):
        return Call("write", {"path": str(path), "content": text})

    def read(self, path):
        return Call("read", {"path": str(path)})

    def shell(self, command):
        return Call("bash", {"command": command})

    def node_tool(self, tool, /, **arguments):
        return Call(f"mcp__stargrove_{tool}", arguments)


DRIVERS = {"claude": Claude, "codex": Codex, "opencode": OpenCode, "grok": Grok, "omp": Omp}
