"""Picks the window or the command line, and imports only that one."""

import gc
import sys
from pathlib import Path


def main() -> None:
    if _is_frozen():
        from stargrove_launcher import frozen

        frozen.settle_in()
        if sys.argv[1:2] == [frozen.ENTRY_FLAG]:
            frozen.run_entry(*sys.argv[2:])
            return
    if len(sys.argv) == 1:
        # Importing makes no garbage, and no later collection need walk what it made.
        gc.disable()
        _prepare_qt()
        from stargrove_desktop.app import run_window

        gc.freeze()
        gc.enable()
        sys.exit(run_window())
    from stargrove.interfaces.cli import run_command

    sys.exit(run_command(sys.argv[1:], _show_window_once))


def _show_window_once(screenshot: Path | None) -> None:
    _prepare_qt()
    from stargrove_desktop.app import show_window_once

    show_window_once(screenshot)


def _prepare_qt() -> None:
    if _is_frozen():
        from stargrove_launcher.frozen import prepare_qt

        prepare_qt()


def _is_frozen() -> bool:
    return getattr(sys, "frozen", False)
