"""The window while 20 agent nodes stream, against the same window with those nodes paused.

Git, the detached runner and LiteLLM are real. The model is a process that writes 20 words a second
for each node, in steps of five seconds.
"""

import argparse
import gc
import json
import math
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEventLoop, QPointF, Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.skies import grow
from stargrove import Assignment, Caps, Grove, Node
from stargrove_desktop.app import prepare
from stargrove_desktop.language import Language
from stargrove_desktop.shell.window import Window

WORDS_A_STEP, WORD_SECONDS = 100, 0.05
BEAT_MS, FRAME_MS = 5, 16
NEVER_PASSES = f'"{sys.executable}" -S -c "raise SystemExit(1)"'


class Figures(NamedTuple):
    """In milliseconds, but for `busy`, which is the GUI thread's share of a core."""

    median_frame: float
    p95_frame: float
    stall: float
    busy: float


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        with suppress(ConnectionError):
            for number in range(WORDS_A_STEP):
                self._send({"content": f"word{number}" + (" " if number % 25 else ".\n")})
                time.sleep(WORD_SECONDS)
            usage = {"prompt_tokens": 900, "completion_tokens": WORDS_A_STEP, "cost": 0.05}
            self._send({}, "stop", usage=usage)
            self.wfile.write(b"data: [DONE]\n\n")

    def _send(self, delta: dict[str, str], finish: str | None = None, **more: object) -> None:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        chunk = {"id": "c", "object": "chat.completion.chunk", "choices": [choice], **more}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def log_message(self, *_: object, **__: object) -> None:
        pass


def serve(ports: "multiprocessing.SimpleQueue[int]") -> None:
    ThreadingHTTPServer.request_queue_size = 64
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        ports.put(server.server_port)
        server.serve_forever()


def make_repository(folder: Path) -> Path:
    folder.mkdir()
    (folder / "README.md").write_text("A project\n")
    author = "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"
    for words in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Begin"]):
        subprocess.run(["git", *author, *words], cwd=folder, check=True, capture_output=True)
    return folder


def run_for(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def run_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, "the nodes did not get there"
        run_for(0.5)


def watch(seconds: float, draw: Callable[[], object]) -> Figures:
    """Half the time drawing 60 frames a second, and half left alone, between a timer's beats."""

    def frame() -> None:
        began = time.perf_counter()
        draw()
        frames.append(time.perf_counter() - began)

    frames, beats = list[float](), list[float]()
    timer = QTimer(timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(frame)
    timer.start(FRAME_MS)
    run_for(seconds / 2)
    timer.timeout.disconnect(frame)
    timer.timeout.connect(lambda: beats.append(time.perf_counter()))
    timer.start(BEAT_MS)
    used = time.thread_time()
    run_for(seconds / 2)
    timer.stop()
    median, p95 = np.percentile(frames, (50, 95)) * 1000
    return Figures(
        median, p95, np.diff(beats).max() * 1000, (time.thread_time() - used) * 2 / seconds
    )


def scenes(window: Window, nodes: list[Node], seconds: float) -> dict[str, Figures]:
    view = window.panes.sky.view
    window.workspace.selection.open(nodes[0].id)
    view.fit_stars(node.id for node in nodes)
    run_for(1)
    middle = view.place_at(QPointF(view.viewport().rect().center()))

    def pan() -> None:
        angle = time.perf_counter() * 3
        view.centre_on(middle + QPointF(math.cos(angle), math.sin(angle)) * 30 / view.zoom)
        view.viewport().repaint()

    figures = {"The map and a node's conversation": watch(seconds, pan)}
    window.commands.agents.dashboard(nodes[0].id)
    run_for(1)
    dashboard = QApplication.activeModalWidget()
    assert dashboard is not None
    figures["The dashboard"] = watch(seconds, dashboard.repaint)
    dashboard.close()
    return figures


def measure(window: Window, repository: Path, count: int, seconds: float) -> None:
    agents = window.workspace.grove.agents
    caps = Caps(iterations=100, depth=0)
    nodes = [
        agents.start(
            Assignment(f"Task {n}", repository, f"n{n}", check=NEVER_PASSES, model="b/m", caps=caps)
        )
        for n in range(count)
    ]

    def written() -> int:
        return sum(len(piece.text) for node in nodes for piece in agents.output(node.id))

    def all_write() -> bool:
        assert not (idle := [n.reason for n in agents.list() if n.state != "running"]), idle
        return all(agents.output(node.id, limit=1) for node in nodes)

    try:
        run_until(all_write)
        before, began = written(), time.perf_counter()
        running = scenes(window, nodes, seconds)
        rate = (written() - before) / (time.perf_counter() - began)
        assert all_write()
    finally:
        for node in agents.list():
            if node.is_live:
                agents.signal(node.id, "pause")
        run_until(lambda: all(node.state != "running" for node in agents.list()))
    run_for(5)  # for the runner to leave
    print(f"{count} nodes wrote {rate:,.0f} characters a second.")
    for name, idle in scenes(window, nodes, seconds).items():
        print(name)
        for state, each in (("paused", idle), ("running", running[name])):
            print(
                f"  {state}: frame median {each.median_frame:.1f} ms, p95 {each.p95_frame:.1f} ms; "
                f"longest stall {each.stall:.0f} ms; GUI thread {each.busy:.1%} of a core"
            )
        frames, stalls = running[name].p95_frame / idle.p95_frame, running[name].stall / idle.stall
        print(f"  Ratios: p95 frame {frames:.2f}, longest stall {stalls:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=20)
    parser.add_argument("--stars", type=int, default=1000, help="other sessions on the map")
    parser.add_argument("--seconds", type=float, default=40, help="for each scene")
    options = parser.parse_args()
    context = multiprocessing.get_context("spawn")
    ports = context.SimpleQueue()
    context.Process(target=serve, args=(ports,), daemon=True).start()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    gc.freeze()  # as the launcher does
    prepare(QApplication([]))
    with tempfile.TemporaryDirectory() as folder, Grove(folder, models_dir=folder) as grove:
        grow(grove, options.stars)
        url = f"http://127.0.0.1:{ports.get()}"
        grove.providers.add("compatible", name="b", url=url, models=["m"])
        window = Window(grove, Language())
        window.resize(1280, 720)
        window.show()
        with tempfile.TemporaryDirectory() as elsewhere:
            repository = make_repository(Path(elsewhere, "project"))
            measure(window, repository, options.nodes, options.seconds)
        window.close_leaving_agents()


if __name__ == "__main__":
    main()
