"""What Stargrove adds to each step of many agents that run at once. See docs/benchmarks.md.

The model is a loopback server that takes the same time over every step. The baseline is as many
threads, which ask it the same things and do nothing else.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path
from typing import Any

import psutil

from stargrove import Assignment, Caps, Grove
from stargrove.agents.launching import RUNNER_ENTRY

STEP_SECONDS, MOST_OVERHEAD = 5.0, 0.05
STEPS = ("plan", "execute", "review", "commit")
FILES, WORDS = 1000, 50


class Model(ThreadingHTTPServer):
    """`began` has, by worker, when each step's first request came."""

    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Answer)
        self.began: dict[str, list[float]] = defaultdict(list)


class Answer(BaseHTTPRequestHandler):
    """The execute step writes a file in the first half of its time. Every step streams words."""

    server: Model

    def handle(self) -> None:
        with suppress(ConnectionError):  # the nodes are killed in mid-answer at the end
            super().handle()

    def do_POST(self) -> None:
        began = time.monotonic()
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        prompt = "\n".join(each["content"] for each in messages if each["role"] == "user")
        worker = re.findall(r"The goal:\nKeep the notes of (\w+)", prompt)[-1]
        step = re.findall(r"step: (\w+)", prompt)[-1]
        deltas: list[dict[str, Any]] = [{"content": f"{worker}-{n} "} for n in range(WORDS)]
        deltas.append({"content": f"{began}\nCONTINUE"})
        reason, seconds = "stop", STEP_SECONDS / (2 if step == "execute" else 1)
        if messages[-1]["role"] == "user":
            self.server.began[worker].append(began)
            if step == "execute":
                arguments = json.dumps({"path": f"notes/{worker}.txt", "content": str(began)})
                function = {"name": "write_file", "arguments": arguments}
                call = {"index": 0, "id": "c", "type": "function", "function": function}
                deltas, reason = [{"tool_calls": [call]}], "tool_calls"
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for number, delta in enumerate(deltas, start=1):
            time.sleep(max(began + seconds * number / len(deltas) - time.monotonic(), 0))
            self._send(choices=[{"index": 0, "delta": delta}])
        self._send(choices=[{"index": 0, "delta": {}, "finish_reason": reason}])
        self._send(choices=[], usage={"prompt_tokens": 500, "completion_tokens": 50, "cost": 0.001})
        self.wfile.write(b"data: [DONE]\n\n")

    def _send(self, **fields: object) -> None:
        chunk = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m"} | fields
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def log_message(self, *_: object) -> None:
        pass


def goal_of(worker: str) -> str:
    return f"Keep the notes of {worker} up to date."


def ask_directly(model: Model, worker: str) -> None:
    for step in (*STEPS, STEPS[0]):
        asking = {"role": "user", "content": f"The goal:\n{goal_of(worker)}\nstep: {step}"}
        for messages in [[asking], [asking, {"role": "tool"}]][: 1 + (step == "execute")]:
            with closing(HTTPConnection("127.0.0.1", model.server_port)) as connection:
                connection.request("POST", "/", json.dumps({"messages": messages}))
                connection.getresponse().read()


def make_repository(folder: Path) -> None:
    for number in range(FILES):
        file = folder / f"part{number % 25}" / f"module{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"VALUE = {number}\n" * 100)
    git = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Begin", "--no-gpg-sign"]):
        subprocess.run([*git, *command], cwd=folder, check=True)


def cpu_seconds(data: Path) -> tuple[float, float, float]:
    """Of the runner, of the commands that it has run, and of its helpers, such as LiteLLM."""
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if {RUNNER_ENTRY, str(data)} <= set(process.cmdline()):
                own, helpers = process.cpu_times(), 0.0
                for helper in process.children():
                    with suppress(psutil.Error):
                        helpers += sum(helper.cpu_times()[:2])
                return own.user + own.system, own.children_user + own.children_system, helpers
    sys.exit("The runner is gone.")


def run_nodes(model: Model, workers: list[str], iterations: int, folder: Path) -> None:
    """The first iteration, in which the runner loads its libraries, is not timed."""
    make_repository(folder / "repository")
    with Grove(folder / "data") as grove:
        url = f"http://127.0.0.1:{model.server_port}"
        grove.providers.add("compatible", name="bench", url=url, models=["m"])

        def reach(steps: int) -> tuple[int, tuple[float, ...]]:
            while min(len(model.began[each]) for each in workers) <= steps:
                if ended := [node for node in grove.agents.list() if node.state != "running"]:
                    sys.exit(f"{ended[0].name} is {ended[0].state}: {ended[0].reason}")
                time.sleep(0.5)
            return sum(len(model.began[each]) for each in workers), cpu_seconds(folder / "data")

        try:
            for worker in workers:
                assignment = Assignment(
                    goal_of(worker),
                    folder / "repository",
                    worker,
                    check="exit 1",
                    scope=("notes",),
                    model="bench/m",
                    caps=Caps(iterations=1000),
                )
                grove.agents.start(assignment)
            (first, before), (last, after) = (reach(len(STEPS) * n) for n in (1, 1 + iterations))
        finally:
            for signalled in [
                grove.agents.signal(n.id, "kill") for n in grove.agents.list() if n.is_live
            ]:
                grove.agents.wait(signalled.id)
    own, commands, helpers = (
        1000 * (b - a) / (last - first) for a, b in zip(before, after, strict=True)
    )
    print(
        f"CPU a step: runner {own:.0f} ms, git and check {commands:.0f} ms, models {helpers:.0f} ms"
    )


def lengths(model: Model, workers: list[str], skipped: int, iterations: int) -> list[float]:
    """From one step's first request to the next one's, so commits and checks are in them."""
    span = slice(len(STEPS) * skipped, len(STEPS) * (skipped + iterations) + 1)
    return [b - a for worker in workers for a, b in pairwise(model.began[worker][span])]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=20)
    parser.add_argument("--iterations", type=int, default=3)
    options = parser.parse_args()
    threads, nodes = ([f"{kind}{n}" for n in range(options.nodes)] for kind in ("plain", "node"))
    with Model() as model, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        with ThreadPoolExecutor(len(threads)) as pool:
            list(pool.map(lambda worker: ask_directly(model, worker), threads))
        run_nodes(model, nodes, options.iterations, Path(folder))
        model.shutdown()
    baseline = statistics.mean(lengths(model, threads, 0, 1))
    added = sorted(each - baseline for each in lengths(model, nodes, 1, options.iterations))
    mean = statistics.mean(added)
    print(
        f"{len(nodes)} nodes, {len(added)} steps of {baseline:.3f} s: Stargrove adds "
        f"{1000 * mean:.0f} ms on average, {mean / baseline:.1%} (median "
        f"{1000 * statistics.median(added):.0f} ms, most {1000 * added[-1]:.0f} ms)"
    )
    return int(mean / baseline >= MOST_OVERHEAD)


if __name__ == "__main__":
    sys.exit(main())
