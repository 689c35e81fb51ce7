#!/usr/bin/env python3
"""Run Stargrove from a clone: `python3 run.py [ARGS]`.

`python3 run.py test [PYTEST ARGS]` checks it, and `python3 run.py package` builds its installers.
"""

import ctypes
import hashlib
import importlib.util
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV, LOCK = ROOT / ".venv", ROOT / "requirements.lock"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(BIN / "python")
CHECKS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])

INSTALLERS = ("apt-get install -y", "dnf install -y", "pacman -S --needed --noconfirm")
# What Qt loads, and its package for each of the installers.
QT_LIBRARIES = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd-glx", "libglvnd"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig.so.1": ("fontconfig", "fontconfig", "fontconfig"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
}
CHINESE_FONT = ("fonts-noto-cjk", "google-noto-sans-cjk-fonts", "noto-fonts-cjk")
VENV_MODULE = ("python3-venv", "python3", "python")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def step(*command: str) -> None:
    """Standard output is the app's own, so set-up writes to standard error."""
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, cwd=ROOT, check=True)


def loads(library: str) -> bool:
    try:
        return bool(ctypes.CDLL(library))
    except OSError:
        return False


def install_system_packages() -> None:
    missing = [names for library, names in QT_LIBRARIES.items() if not loads(library)]
    if not shutil.which("fc-list") or not subprocess.getoutput("fc-list :lang=zh-cn"):
        missing.append(CHINESE_FONT)
    if not importlib.util.find_spec("ensurepip"):
        missing.append(VENV_MODULE)
    if not missing:
        return None
    system = next((n for n, tool in enumerate(INSTALLERS) if shutil.which(tool.split()[0])), None)
    packages = sorted({names[system or 0] for names in missing})
    if system is None:
        return say(f"The window needs your system's packages for: {' '.join(packages)}")
    command = [*INSTALLERS[system].split(), *packages]
    sudo = [] if sys.platform == "linux" and os.geteuid() == 0 else ["sudo", "-n"]
    try:
        if command[0] == "apt-get":
            step(*sudo, "apt-get", "update", "-qq")
        step(*sudo, *command)
    except (OSError, subprocess.CalledProcessError):
        say(f"The window needs some system packages. Run:\n\n    sudo {' '.join(command)}\n")


def set_up() -> None:
    recipe = LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    stamp = VENV / f"ready-{hashlib.sha256(recipe).hexdigest()[:16]}"
    if stamp.exists():
        # The user may have missed the command for them during the long first run.
        if sys.platform == "linux" and len(sys.argv) == 1 and not all(map(loads, QT_LIBRARIES)):
            install_system_packages()
        return
    say("Setting up Stargrove. The first run compiles llama.cpp, which takes some minutes.")
    if sys.platform == "linux":
        install_system_packages()
    step(sys.executable, "-m", "venv", "--clear", str(VENV))
    pinned_uv = re.findall(r"^uv==.*(?:\n +.*)*", LOCK.read_text("utf-8"), re.MULTILINE)[0]
    (VENV / "uv.txt").write_text(pinned_uv, "utf-8")
    step(PYTHON, "-m", "pip", "install", "-q", "--require-hashes", "-r", str(VENV / "uv.txt"))
    os.environ["SKBUILD_CMAKE_DEFINE"] = (
        f"CMAKE_PROJECT_INCLUDE={(ROOT / 'packaging/llama-parts.cmake').as_posix()}"
    )
    uv, into = (
        (str(BIN / "uv"), "pip", "-q"),
        ("--python", str(VENV), "--build-constraints", LOCK.name),
    )
    say("Installing packages and compiling llama.cpp...")
    step(*uv, "install", *into, "--require-hashes", "--compile-bytecode", "-r", LOCK.name)
    step(*uv, "install", *into, "--no-deps", "--editable", ".")
    stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  (this file is what an older Python meets first)
        sys.exit("Stargrove needs Python 3.11 or later.")
    try:
        set_up()
    except subprocess.CalledProcessError:
        sys.exit("Set-up failed; it needs the network and a C++ compiler. The cause is above.")
    if arguments[:1] == ["test"]:
        commands = (*CHECKS, ["pytest", *arguments[1:]])
        return max(subprocess.call([BIN / tool, *rest], cwd=ROOT) != 0 for tool, *rest in commands)
    if arguments[:1] == ["package"]:
        return subprocess.call([PYTHON, ROOT / "packaging/package.py", *arguments[1:]])
    command = [PYTHON, "-P", "-m", "stargrove_launcher", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)  # so that signals reach the app itself
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C reaches the app too, which decides
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(int(main(sys.argv[1:])))
