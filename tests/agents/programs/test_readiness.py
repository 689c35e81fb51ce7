"""Finding a program, and refusing to start a node that cannot work."""

import os

import pytest

from stargrove import UserError
from stargrove.agents.backends.programs.finding import behind_shim
from tests.agents.programs.streams import whole
from tests.rigs.scripted_program import exit_with, on_stderr

SIGNED_OUT = [
    ("claude", None, ['  "loggedIn": false,', exit_with(1)], "claude auth login"),
    ("codex", None, [on_stderr("Not logged in"), exit_with(1)], "codex login"),
    ("grok", None, ["You are not authenticated."], "grok login"),
    ("opencode", "a/b", [on_stderr("Provider not found: a"), exit_with(1)], "opencode auth login"),
    ("opencode", None, ["opencode/big-pickle", "opencode/beam-free"], "opencode auth login"),
    ("omp", None, ["No models available. Set API keys in environment variables."], "omp"),
]
NPM_SHIM = """@ECHO off\r
SETLOCAL\r
CALL :find_dp0\r
IF EXIST "%dp0%\\node.exe" (\r
  SET "_prog=%dp0%\\node.exe"\r
)\r
endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%"  "%dp0%\\{target}" %*\r
"""


@pytest.fixture
def refusal(steps):
    def refusal(name, **more):
        with pytest.raises(UserError) as raised:
            steps.start(name, **more)
        assert (steps.checkout.branches(), steps.checkout.worktrees()) == (["main"], [])
        assert steps.grove.agents.list() == []
        return str(raised.value)

    return refusal


def test_a_missing_or_unknown_backend_is_refused(refusal):
    assert refusal("codex") == (
        "Codex is not installed; install it with `npm install -g @openai/codex`, "
        "or choose another backend."
    )
    assert "choose one of builtin, claude, codex, grok, opencode, omp" in refusal("gemini")


@pytest.mark.parametrize(("name", "model", "acts", "login"), SIGNED_OUT)
def test_a_backend_that_is_signed_out_is_refused(name, model, acts, login, install, refusal):
    install(name).will(*acts)
    assert f"is not signed in; run `{login}` in a terminal" in refusal(name, model=model)


def test_a_free_model_needs_no_login_if_the_user_names_it(install, steps):
    install("opencode").will("opencode/big-pickle")
    assert steps.start("opencode", model="opencode/big-pickle").node.is_live


def test_a_program_whose_runtime_is_missing_is_refused(install, refusal):
    install("omp").file.write_text("#!/usr/bin/env bun\n")
    said = refusal("omp")
    assert "Oh My Pi is installed but does not start" in said
    assert "bun" in said


def test_settings_that_cannot_be_read_are_named(install, refusal, home):
    install("codex")
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text("model = ")
    assert f"The settings in {home / '.codex/config.toml'} cannot be read" in refusal("codex")


def test_openrouter_needs_a_route_a_model_and_a_key(install, refusal, grove):
    install("grok"), install("codex")
    routed = {"model": "openai/gpt-5", "openrouter": True}
    assert "Grok cannot go through OpenRouter" in refusal("grok", **routed)
    assert "as AUTHOR/MODEL" in refusal("codex", model="gpt-5", openrouter=True)
    assert "There is no key for OpenRouter" in refusal("codex", **routed)
    grove.providers.add("openrouter", key="for-this-run")
    assert "cannot reach the process that runs agents" in refusal("codex", **routed)
    os.environ["OPENROUTER_API_KEY"] = "lasting"
    grove.providers.add("openrouter", url="http://127.0.0.1:9/v1")
    assert "only at its usual address" in refusal("omp", **routed)


def test_a_program_is_found_though_the_desktop_gives_a_short_path(install, steps, home, grove):
    def installed():
        return [each.name for each in grove.agents.backends() if each.installed]

    assert installed() == ["builtin"]
    old, new = (install("codex", home / f".nvm/versions/node/v{n}.0.0/bin") for n in (9, 22))
    install("claude", home / ".local/bin")
    assert installed() == ["builtin", "claude", "codex"]
    new.will(*whole("codex"))
    assert steps.start("codex").run(tools=False).ending == "done"
    assert not old.was_started
    assert str(new.file.parent) in new.seen["environment"]["PATH"].split(os.pathsep)


def test_a_program_in_the_working_folder_is_not_taken(install, refusal, tmp_path, monkeypatch):
    monkeypatch.chdir(install("claude", tmp_path / "here").file.parent)
    os.environ["PATH"] += f"{os.pathsep}.{os.pathsep}"
    assert "is not installed" in refusal("claude")


def test_the_notice_says_where_there_is_no_sandbox(install, grove, monkeypatch):
    def sandboxed():
        described = grove.agents.backends()
        assert all(("no sandbox" in each.notice) != each.sandboxed for each in described)
        return [each.name for each in described if each.sandboxed]

    monkeypatch.setattr("sys.platform", "linux")
    assert sandboxed() == ["codex"]
    install("bwrap"), install("socat")
    assert sandboxed() == ["claude", "codex", "grok"]


@pytest.mark.parametrize(
    ("first_line", "runtime"),
    [("#!/usr/bin/env node", "node"), ("#!/usr/bin/env bun", "bun"), ("MZ", None)],
)
def test_a_windows_shim_is_looked_through(first_line, runtime, install, tmp_path):
    folder = tmp_path / "R&D 用户" / "npm"
    (target := folder / "node_modules" / "maker" / "cli").parent.mkdir(parents=True)
    (shim := folder / "codex.cmd").write_text(NPM_SHIM.format(target="node_modules\\maker\\cli"))
    path = os.environ["PATH"]
    assert behind_shim(shim, path) is None
    target.write_text(f"{first_line}\n")
    assert (behind_shim(shim, path) is None) == bool(runtime)
    before = [str(install(runtime).file)] if runtime else []
    assert behind_shim(shim, path) == [*before, str(target)]
