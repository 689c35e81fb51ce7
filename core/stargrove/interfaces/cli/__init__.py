"""The command line."""

from stargrove.interfaces.cli.root import app, run_command

__all__ = ["app", "run_command"]
