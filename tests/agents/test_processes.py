import subprocess
import sys

import psutil
import pytest

from stargrove.agents import keeper
from stargrove.agents.processes import TAIL_CHARACTERS, filtered_environment, run_command
from tests.rigs.processes import is_running, wait_until

# Leaves its session, its parent and its environment behind, and will not be asked to go.
STUBBORN = "import os, signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); "
DAEMON = """
import subprocess, sys, time
inner = sys.argv[1] + "import os, time; print(os.getpid(), flush=True); time.sleep(300)"
environment = {} if sys.platform == "linux" else None
subprocess.Popen([sys.executable, "-c", inner], start_new_session=True, env=environment)
sys.stdin.read()
time.sleep(float(sys.argv[2]))
"""


def python(program, *arguments):
    return [sys.executable, "-X", "utf8", "-c", program, *arguments]


@pytest.fixture
def run(tmp_path):
    def run(command, **options):
        return run_command(command, cwd=tmp_path, environment=filtered_environment("n"), **options)

    return run


def test_input_goes_in_and_lines_errors_and_the_code_come_out(run):
    lines, long = [], "星" * 1_000_000
    program = "import sys; print(sys.stdin.read()); print('oh', file=sys.stderr); sys.exit(3)"
    done = run(python(program), stdin=f"{long}\n你好", on_line=lines.append)
    assert lines == [long, "你好"]
    assert (done.ending, done.code, done.errors) == ("exited", 3, "oh\n")
    assert done.output.endswith("星\n你好\n")
    assert len(done.output) == TAIL_CHARACTERS


def test_a_string_goes_to_the_shell_and_a_list_does_not(run):
    assert run("echo one&& echo two").output.split() == ["one", "two"]
    assert run(python("import sys; print(sys.argv[1])", "a && b")).output == "a && b\n"


def test_a_missing_program_is_told_apart_from_our_own_faults(run):
    done = run(["no-such-program-here"])
    assert done.code == keeper.CANNOT_RUN
    assert done.errors
    assert "Traceback" not in done.errors


def test_secrets_stay_out_of_the_environment_unless_named(monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "secret")
    monkeypatch.setenv("ACME_TOKEN", "wanted")
    environment = filtered_environment("node-1", "ACME_*")
    assert "secret" not in environment.values()
    assert (environment["ACME_TOKEN"], environment["STARGROVE_NODE"]) == ("wanted", "node-1")
    assert "PATH" in environment


def test_a_daemon_does_not_outlive_a_command_that_exits(run):
    seen = []
    done = run(python(DAEMON, "", "1"), on_line=lambda line: seen.append(psutil.Process(int(line))))
    assert done.code == 0
    assert [is_running(each) for each in seen] == [False]


def test_a_stop_ends_even_a_daemon_that_will_not_be_asked(run):
    seen = []
    done = run(
        python(DAEMON, STUBBORN, "300"),
        on_line=lambda line: seen.append(psutil.Process(int(line))),
        should_stop=lambda: bool(seen),
    )
    assert (done.ending, done.code) == ("stopped", None)
    assert not is_running(seen[0])


def test_a_command_that_takes_too_long_or_talks_without_end_is_ended(run):
    assert run(python("import time; time.sleep(300)"), timeout=0.2).ending == "timed_out"
    assert run(python("while True: print('y')"), timeout=0.3).ending == "timed_out"


def test_a_callback_that_raises_leaves_nothing_running(run):
    seen = []

    def refuse(line):
        seen.append(psutil.Process(int(line)))
        raise KeyError

    with pytest.raises(KeyError):
        run(python(DAEMON, "", "300"), on_line=refuse)
    assert not is_running(seen[0])


def test_killing_the_caller_outright_leaves_no_descendant():
    caller = (
        "import pathlib, sys; from stargrove.agents.processes import *; "
        "run_command(sys.argv[1:], cwd=pathlib.Path(), environment=filtered_environment('n'), "
        "on_line=lambda line: print(line, flush=True))"
    )
    command = python(caller, *python(DAEMON, "", "300"))
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        daemon = psutil.Process(int(process.stdout.readline()))
        everyone = {daemon, *psutil.Process(process.pid).children(recursive=True)}
        process.kill()
    wait_until(lambda: not any(map(is_running, everyone)), 20)


@pytest.mark.skipif(sys.platform == "win32", reason="there the job ends with its keeper")
def test_what_a_killed_keeper_leaves_is_found_by_its_mark(run):
    seen = []

    def kill_the_keeper(line):
        seen.append(psutil.Process(int(line)))
        seen[0].parent().kill()

    program = "import os, time; print(os.getpid(), flush=True); time.sleep(300)"
    run(python(program), on_line=kill_the_keeper)
    assert not is_running(seen[0])
