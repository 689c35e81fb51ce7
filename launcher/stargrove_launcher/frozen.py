"""What differs in an installed build, where PyInstaller's program stands in for Python."""

import os
import pkgutil
import re
import sys
from pathlib import Path

APP_ID = "app.stargrove.Stargrove"
# `stargrove.children.python_command` and the typesetter start our own processes with this.
ENTRY_FLAG = "--internal-entry"
_OUR_FUNCTION = re.compile(r"(stargrove(?:_desktop|_launcher)?(?:\.\w+)+):\w+")


def settle_in() -> None:
    _give_back_the_environment()
    # A windowed program has no standard streams.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115
    # Our children, and the agents that start `stargrove mcp`, need the program that has them.
    sys.executable = str(Path(sys.executable).with_stem("stargrove"))


def run_entry(entry: str = "", *arguments: str) -> None:
    """Only what we define: a signed program must not lend its name to any code at all."""
    try:
        ours = _OUR_FUNCTION.fullmatch(entry)
        function = pkgutil.resolve_name(entry) if ours else None
    except (AttributeError, ModuleNotFoundError):
        function = None
    if not (ours and callable(function) and function.__module__ == ours[1]):
        sys.exit(f"{ENTRY_FLAG} is for Stargrove's own use; see `stargrove --help`.")
    if sys.platform == "win32":
        import ctypes

        # Or llama.cpp would take Windows' own copy, which may be missing or too old.
        ctypes.WinDLL(str(Path(vars(sys)["_MEIPASS"], "msvcp140.dll")))
    function(*arguments)


def prepare_qt() -> None:
    from PySide6 import QtCore, QtGui

    # Wayland finds a window's icon and name by its desktop entry.
    QtGui.QGuiApplication.setDesktopFileName(APP_ID)
    # Ours alone: those that a desktop names in QT_PLUGIN_PATH belong to another Qt.
    plugins = "plugins" if sys.platform == "win32" else "Qt/plugins"
    QtCore.QCoreApplication.setLibraryPaths([str(Path(QtCore.__file__).parent / plugins)])


def _give_back_the_environment() -> None:
    """Git, agents and browsers must not load our libraries. This process has read the path."""
    for name in [each for each in os.environ if each.startswith("_PYI_")]:
        del os.environ[name]  # so that a child of ours sets its own path up afresh
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if (original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None)) is not None:
            os.environ["LD_LIBRARY_PATH"] = original
    elif sys.platform == "win32":
        import ctypes

        # Children inherit the first kind of folder, and not the second.
        ctypes.windll.kernel32.SetDllDirectoryW(None)
        os.add_dll_directory(vars(sys)["_MEIPASS"])
