"""The command that a repository's own files suggest for testing it. None of them is run."""

import json
import os
import re
from pathlib import Path

MOST_BYTES = 500_000
BY_FILE = {
    "Cargo.toml": "cargo test",
    "go.mod": "go test ./...",
    "pom.xml": "mvn -q test",
    "gradlew": "gradlew.bat test" if os.name == "nt" else "./gradlew test",
    "build.gradle*": "gradle test",
    "*.sln": "dotnet test",
    "*.csproj": "dotnet test",
    "Package.swift": "swift test",
    "mix.exs": "mix test",
    "deno.json*": "deno test",
    ".rspec": "bundle exec rspec",
}
NODE_RUNNERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock*": "bun run"}
PYTHON_RUNNERS = {"uv.lock": "uv run pytest", "poetry.lock": "poetry run pytest"}


def usual_check(repo: Path) -> str | None:
    """Always one of our own few commands, so no text of the repository becomes a command line."""
    for file, program in (("Makefile", "make"), ("justfile", "just")):
        for target in ("test", "check"):
            if re.search(rf"^{target}\s*:(?!=)", _read(repo / file), re.MULTILINE):
                return f"{program} {target}"
    if _has_test_script(repo):
        return f"{_by_file(repo, NODE_RUNNERS) or 'npm'} test"
    return _by_file(repo, BY_FILE) or _for_python(repo)


def _has_test_script(repo: Path) -> bool:
    try:
        script = json.loads(_read(repo / "package.json"))["scripts"]["test"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return False
    return isinstance(script, str) and "no test specified" not in script


def _for_python(repo: Path) -> str | None:
    set_up = "".join(_read(repo / name) for name in ("pyproject.toml", "setup.cfg", "tox.ini"))
    files = ("pytest.ini", "conftest.py", "test_*.py", "test*/test_*.py", "test*/*/test_*.py")
    if "pytest" in set_up or any(any(repo.glob(each)) for each in files):
        return _by_file(repo, PYTHON_RUNNERS) or "pytest"
    return None


def _by_file(repo: Path, commands: dict[str, str]) -> str | None:
    return next((command for file, command in commands.items() if any(repo.glob(file))), None)


def _read(path: Path) -> str:
    if not os.access(path, os.R_OK) or not path.is_file():
        return ""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(MOST_BYTES)
