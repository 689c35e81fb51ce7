"""Finding a program as the user's terminal would, and starting it without a shell."""

import os
import re
import shutil
import sys
from pathlib import Path

# An app that is started from the desktop does not get the PATH that a shell's profile builds.
_IN_HOME = """
    .local/bin .claude/local .grok/bin .opencode/bin .bun/bin .npm-global/bin .volta/bin
    .asdf/shims .local/share/mise/shims .local/share/pnpm Library/pnpm .nix-profile/bin
    AppData/Roaming/npm AppData/Local/pnpm AppData/Local/Microsoft/WinGet/Links scoop/shims
    .cargo/bin go/bin .pyenv/shims .rbenv/shims .deno/bin .dotnet
"""
_FOR_EACH_VERSION_OF_NODE = (
    ".nvm/versions/node/*/bin",
    ".local/share/fnm/node-versions/*/installation/bin",
    "Library/Application Support/fnm/node-versions/*/installation/bin",
)
SYSTEM_FOLDERS = (
    *("/opt/homebrew/bin", "/usr/local/bin", "/home/linuxbrew/.linuxbrew/bin"),
    *("/usr/local/go/bin", "/opt/local/bin", "/snap/bin"),
)
_SHIM_TARGET = re.compile(r'"%(?:~dp0|dp0%)\\([^"]+)"\s+%\*')


def search_path() -> str:
    """PATH, then where installers put things. A relative folder would lie in a worktree."""
    home = Path.home()
    versions = [found for pattern in _FOR_EACH_VERSION_OF_NODE for found in home.glob(pattern)]
    versions.sort(key=lambda path: list(map(int, re.findall(r"\d+", str(path)))), reverse=True)
    usual = [*(home / each for each in _IN_HOME.split()), *versions, *map(Path, SYSTEM_FOLDERS)]
    folders = [*map(Path, os.get_exec_path()), *filter(os.path.isdir, usual)]
    return os.pathsep.join(dict.fromkeys(str(each) for each in folders if each.is_absolute()))


def find_file(name: str, path: str) -> str | None:
    # Given a bare name, Windows would also look in the working directory.
    endings = (".exe", ".cmd") if sys.platform == "win32" else ("",)
    candidates = (Path(each, name + end) for each in path.split(os.pathsep) for end in endings)
    return next(filter(None, (shutil.which(str(each)) for each in candidates)), None)


def find_command(name: str, path: str) -> list[str] | None:
    """The words that start it. None also if the Node or Bun that it needs is missing."""
    found = find_file(name, path)
    if found is None:
        return None
    return behind_shim(Path(found), path) if found.endswith(".cmd") else [found]


def behind_shim(shim: Path, path: str) -> list[str] | None:
    """What npm's batch file starts. Through it, `cmd.exe` would read `&` and `%` as its own."""
    named = _SHIM_TARGET.search(shim.read_text("utf-8", errors="replace"))
    target = shim.parent.joinpath(*named[1].split("\\")) if named else None
    if target is None or not target.is_file():
        return None
    with target.open("rb") as file:
        first_line = file.readline(200)
    if not first_line.startswith(b"#!"):
        return [str(target)]
    name = "bun" if b"bun" in first_line else "node"
    interpreter = find_command(name, f"{shim.parent}{os.pathsep}{path}")
    return interpreter and [*interpreter, str(target)]
