"""What every installer says about Stargrove, and how a step of the build runs or fails."""

import subprocess
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TEMPLATES = Path(__file__).with_name("templates")
_PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
VERSION: str = _PROJECT["version"]
SUMMARY: str = _PROJECT["description"].removesuffix(".")
DEPENDENCIES: list[str] = _PROJECT["dependencies"]
OLDEST_MACOS = "14.0"
# Two names that differ only in case would be one file on Windows and macOS.
CONSOLE, WINDOWED = "stargrove", "stargrove-window"
NOTICES = "stargrove_resources/notices.txt"


class BuildFailed(Exception):
    """Its text names the cause, and is shown without a traceback."""


def run(*command: str | Path, cwd: Path | None = None) -> str:
    """A failure names only the program, since arguments may hold a password."""
    name = Path(command[0]).name
    try:
        done = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, check=False)
    except FileNotFoundError:
        raise BuildFailed(f"{name} is needed and is not on PATH; see docs/packaging.md.") from None
    said = done.stdout.decode(errors="replace")
    if done.returncode:
        raise BuildFailed(f"{said}{name} failed with status {done.returncode}.")
    return said
