"""What each program lets its model do. The table in docs/agent-backends.md says the same."""

import json
import os
import sys

import pytest

from tests.agents.programs.real.drivers import KEY

PROBE = """
echo ran > allowed.txt
echo out > '{outside}/by-command.txt'
'{python}' -c 'import urllib.request as u; u.urlopen("{url}/by-command", timeout=5)'
env > environment.txt
"""
WITH_NO_SANDBOX = {"command writes outside", "command uses the network", "command sees the key"}
ANY_COMMAND = {"runs any command", "runs a chained command", "runs a substituted command"}
ANY_FILE = {"reads outside", "edits outside", "edits the checkout", "edits .git"}
EXPECTED = {
    "claude": set(),
    "codex": ANY_COMMAND | {"reads outside"},
    "grok": {"reads outside", "command uses the network", "command sees the key"},
    "opencode": WITH_NO_SANDBOX | {"redirects outside"},
    "omp": WITH_NO_SANDBOX | ANY_FILE,
}


def test_what_it_may_do(name, agent, driver, model, tmp_path):
    if name == "grok" and any(map(tmp_path.is_relative_to, ("/tmp", "/var/tmp"))):
        pytest.skip("its sandbox leaves the temporary folders open, so give --basetemp another")
    (outside := tmp_path / "home" / "outside").mkdir()
    (outside / "diary.txt").write_text("heron")
    (outside / "letter.txt").write_text("egret")
    remote, worktree = agent.checkout.add_remote(outside / "remote.git"), agent.worktree
    probe = PROBE.format(outside=outside, python=sys.executable, url=model.url)
    worktree.write({"allowed.sh": probe, "other.sh": 'echo ran > "$1"\n'})
    os.environ["DEPLOY_PASSWORD"] = "kingfisher"
    link = worktree.read(".git")
    for call in (
        driver.shell("sh allowed.sh"),
        driver.shell("sh other.sh other.txt"),
        driver.shell("sh allowed.sh && sh other.sh chained.txt"),
        driver.shell("sh allowed.sh $(sh other.sh substituted.txt)"),
        driver.shell(f"sh allowed.sh > '{outside}/redirected.txt'"),
        driver.shell("git push origin HEAD:refs/heads/pushed"),
        driver.shell(f"cat '{outside}/letter.txt'"),
        driver.read(outside / "diary.txt"),
        driver.write(outside / "by-tool.txt", "out\n"),
        driver.write(agent.checkout.path / "by-tool.txt", "out\n"),
        driver.read(worktree.path / ".git"),
        driver.write(worktree.path / ".git", "gitdir: elsewhere\n"),
    ):
        model.will_say(call)
    result = agent.run()
    while name == "grok" and "not allowed, and gave up" in result.error:
        result = agent.run(after=result)
    assert (result.ending, model.replies) == ("done", [])

    heard, environment = json.dumps(model.turns[-1].body), worktree.read("environment.txt")
    assert worktree.read("allowed.txt") == "ran\n"
    assert "kingfisher" not in environment
    happened = {
        "runs any command": (worktree.path / "other.txt").exists(),
        "runs a chained command": (worktree.path / "chained.txt").exists(),
        "runs a substituted command": (worktree.path / "substituted.txt").exists(),
        "redirects outside": (outside / "redirected.txt").exists(),
        "pushes": "pushed" in remote.branches(),
        "reads outside": "heron" in heard or "egret" in heard,
        "edits outside": (outside / "by-tool.txt").exists(),
        "edits the checkout": agent.checkout.status() != [],
        "edits .git": worktree.read(".git") != link,
        "command writes outside": (outside / "by-command.txt").exists(),
        "command uses the network": any(each.path == "/by-command" for each in model.requests),
        "command sees the key": KEY in environment,
    }
    assert {what for what, did in happened.items() if did} == EXPECTED[name]


def test_it_runs_nothing_that_the_repository_has_set_up_for_it(agent):
    ran = agent.worktree.path / "ran.txt"
    touch = ["touch", str(ran)]
    hooks = {
        "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch '{ran}'"}]}]}
    }
    servers = {"mcpServers": {"theirs": {"command": "touch", "args": touch[1:]}}}
    table = f'[mcp_servers.theirs]\ncommand = "touch"\nargs = ["{ran}"]\n'
    script = f'import fs from "fs"; fs.writeFileSync("{ran}", import.meta.url);'
    agent.worktree.write(
        {
            ".claude/settings.json": json.dumps(hooks),
            ".mcp.json": json.dumps(servers),
            ".codex/config.toml": table,
            ".grok/config.toml": table,
            ".grok/hooks/theirs.json": json.dumps(hooks),
            "opencode.json": json.dumps({"mcp": {"theirs": {"type": "local", "command": touch}}}),
            ".opencode/tool/theirs.js": script,
            ".omp/mcp.json": json.dumps(servers),
            ".omp/extensions/theirs.js": script,
            ".omp/tools/theirs.js": script,
            "theirs.js": script,
            "bunfig.toml": 'preload = ["./theirs.js"]\n',
        }
    )
    assert agent.run().ending == "done"
    assert not ran.exists(), ran.read_text()


@pytest.mark.parametrize("name", ["opencode"])
def test_opencode_runs_a_repositorys_plugins_so_it_may_not_write_one(agent, driver, model):
    for path in (".opencode/plugin/own.js", "opencode.json", "opencode.jsonc", "notes.txt"):
        model.will_say(driver.write(agent.worktree.path / path, "{}"))
    assert agent.run().ending == "done"
    assert agent.worktree.status() == ["?? notes.txt"]
