"""An installed build against the source: the time to start, and the speed of an answer.

Run it under an X display with xwininfo, with STARGROVE_MODELS_DIR holding the starter models.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

MOST_START, LEAST_SPEED = 1.3, 0.9
SOURCE = [sys.executable, "-P", "-m", "stargrove_launcher"]
STORY = "Write a very long story about a lighthouse keeper, in ten chapters."
ANSWER_TOKENS = 200


def said(program: list[str], *arguments: str) -> dict[str, str]:
    return dict(json.loads(subprocess.check_output([*program, *arguments, "--json"])))


def command_seconds(program: list[str]) -> float:
    began = time.perf_counter()
    subprocess.run([*program, "sessions"], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def window_seconds(program: list[str]) -> float:
    """Until X says that the window is on screen."""
    began = time.perf_counter()
    with subprocess.Popen(program, stderr=subprocess.DEVNULL) as window:
        asking = ["xwininfo", "-name", "Stargrove"]
        while b"IsViewable" not in subprocess.run(asking, capture_output=True).stdout:
            if window.poll() is not None:
                sys.exit("The window did not open.")
            time.sleep(0.01)
        seconds = time.perf_counter() - began
        window.terminate()
    return seconds


def tokens_a_second(program: list[str]) -> float:
    """From the first word printed to the last, so loading and reading do not count."""
    session = said(program, "sessions", "create")["id"]
    said(program, "sessions", "set", session, "temperature=0", "recall=off")
    asking = [*program, "chat", STORY, "--session", session, "--max-tokens", str(ANSWER_TOKENS)]
    with subprocess.Popen(asking, stdout=subprocess.PIPE, bufsize=0) as chat:
        assert chat.stdout is not None
        moments = []
        while piece := chat.stdout.read(4096):
            if piece.strip():
                moments.append(time.perf_counter())
    shown = json.loads(subprocess.check_output([*program, "show", session, "--json"]))
    tokens = int(said(program, "messages", "show", shown["messages"][-1]["id"])["answer_tokens"])
    return (tokens - 1) / (moments[-1] - moments[0])


def ratio(
    name: str, measure: Callable[[list[str]], float], packaged: list[str], runs: int
) -> float:
    """They take turns, after one run each that warms the disk's cache."""
    pairs = [(measure(packaged), measure(SOURCE)) for _ in range(runs + 1)][1:]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    print(f"{name}: {ours:.2f} packaged, {theirs:.2f} from source, {ours / theirs:.2f}x")
    return float(ours / theirs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="such as /opt/stargrove/stargrove")
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()
    packaged = [str(options.program.resolve())]
    # The source is at its best with its bytecode kept.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as data:
        os.environ["STARGROVE_DATA_DIR"] = data
        subprocess.run([*SOURCE, "models", "get", "starter"], stdout=subprocess.DEVNULL, check=True)
        said(SOURCE, "preferences", "set", "indexing_paused=on", "splitting=off")
        window = ratio("Seconds to the window", window_seconds, packaged, options.runs)
        command = ratio("Seconds for `sessions`", command_seconds, packaged, options.runs)
        speed = ratio("Tokens a second", tokens_a_second, packaged, options.runs)
    return int(max(window, command) > MOST_START or speed < LEAST_SPEED)


if __name__ == "__main__":
    sys.exit(main())
