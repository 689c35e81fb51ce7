"""Picks the window or the command line, and imports only that one."""

import gc
import sys
from pathlib import Path


def main() -> None:
    if len(sys.argv) == 1:
        # Importing makes no garbage, and no later collection need walk what it made.
        gc.disable()
        from stargrove_desktop.app import run_window

        gc.freeze()
        gc.enable()
        sys.exit(run_window())
    from stargrove.interfaces.cli import run_command

    sys.exit(run_command(sys.argv[1:], _show_window_once))


def _show_window_once(screenshot: Path | None) -> None:
    from stargrove_desktop.app import show_window_once

    show_window_once(screenshot)
