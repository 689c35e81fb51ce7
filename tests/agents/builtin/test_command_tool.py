import json
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from stargrove import UserError
from tests.rigs.script import call
from tests.rigs.workshop import until

PYTHON = f'"{sys.executable}" -S'
TOOL = f"{PYTHON} tool.py"
posix = pytest.mark.skipif(sys.platform == "win32", reason="the lines are for sh")


def test_with_no_command_allowed_there_is_no_such_tool(use):
    assert "there is no tool 'run_command'" in use("run_command", command="git status")


def test_only_an_allowed_command_runs_and_only_on_the_worktree(bench, use):
    bench.files.write({"tool.py": "open('ran', 'w')"})
    for command, why in [
        (f"{PYTHON} other.py", "not allowed that"),
        (f"{TOOL}x", "not allowed that"),
        (f"{TOOL}; git init", "not allowed that"),
        (f"X=1 {TOOL}", "not allowed that"),
        ("", "not allowed that"),
        (f"{TOOL} && git init", "no shell"),
        (f"{TOOL} > out", "no shell"),
        (f"{TOOL} 'open", "cannot be read"),
        (f"{TOOL} ../other", "outside the project"),
        (f"{TOOL} --out={shlex.quote(bench.files.path.parent.as_posix())}", "outside the project"),
        (f"{TOOL} -o../other", "outside the project"),
        (f"{TOOL} ~", "outside the project"),
    ]:
        assert why in use("run_command", command=command, commands=(TOOL,)), command
    assert bench.files.status() == ["?? tool.py"]


def test_arguments_stay_text_and_no_key_is_passed_on(bench, use, monkeypatch):
    monkeypatch.setenv("ACME_TOKEN", "private")
    shown = "json.dumps([sys.argv[1:], os.environ.get('ACME_TOKEN')])"
    bench.files.write({"tool.py": f"import json, os, sys; print({shown}); sys.exit(3)"})
    words = ["$(id)", "`id`", "a;b", "*", "$HOME", "两 数", "src/../README.md"]
    told = use("run_command", command=f"{TOOL} {shlex.join(words)}", commands=(TOOL,))
    verdict, output = told.split("\n")
    assert (verdict, json.loads(output)) == ("Exit code 3.", [words, None])


@posix
def test_a_line_that_needs_a_shell_runs_only_as_the_user_wrote_it(use):
    line = "cd src && ls *.py"
    assert use("run_command", command=line, commands=(line,)) == "Exit code 0.\nsums.py"
    assert "not allowed" in use("run_command", command=f"{line} ..", commands=(line,))


@posix
def test_a_program_is_never_taken_from_the_worktree_by_its_bare_name(bench, use, monkeypatch):
    monkeypatch.setenv("PATH", ".", prepend=":")
    bench.files.write({"made-up": "#!/bin/sh\necho ran\n"})
    (bench.files.path / "made-up").chmod(0o755)
    assert "not installed" in use("run_command", command="made-up", commands=("made-up",))
    assert use("run_command", command="./made-up", commands=("./made-up",)).endswith("ran")


def test_long_output_keeps_its_end(bench, use):
    bench.files.write({"tool.py": "for n in range(20_000): print('\\x1b[31mline', n)"})
    told = use("run_command", command=TOOL, commands=(TOOL,))
    assert told.endswith("line 19998\nline 19999")
    assert len(told) < 25_000


def test_stopping_a_step_ends_its_command(bench, script):
    lines = "import os, time; open('new', 'w').write(str(os.getpid())); os.rename('new', 'pid')"
    bench.files.write({"tool.py": f"{lines}; time.sleep(600)"})
    script.will([call("run_command", command=TOOL), call("write_file", path="late", content="")])
    with ThreadPoolExecutor(1) as pool:
        step = pool.submit(bench.step, commands=(TOOL,))
        try:
            until((bench.files.path / "pid").exists)
        finally:
            bench.stop.set()
        assert step.result(60).ending == "stopped"
    assert not psutil.pid_exists(int(bench.files.read("pid")))
    assert not (bench.files.path / "late").exists()


def test_an_allowed_command_that_cannot_be_read_is_refused_at_the_start(scripted, set_up):
    with pytest.raises(UserError, match="quotation"):
        set_up(scripted, commands=("pytest -k 'open",))
