"""`stargrove index ...`"""

from collections.abc import Callable

import typer

from stargrove import Grove
from stargrove.interfaces.cli.terminal import AsJson, described, report

app = typer.Typer(help="Watch, pause and approve indexing. `stargrove consolidate` does it now.")


@app.command()
def show(as_json: AsJson = False) -> None:
    """Print what is waiting, and what it would send to a remote model.

    Example: stargrove index show
    """
    _report(lambda grove: None, as_json)


@app.command()
def pause(as_json: AsJson = False) -> None:
    """Stop indexing in the background.

    Example: stargrove index pause
    """
    _report(lambda grove: grove.index.pause(), as_json)


@app.command()
def resume(as_json: AsJson = False) -> None:
    """Index in the background again.

    Example: stargrove index resume
    """
    _report(lambda grove: grove.index.resume(), as_json)


@app.command()
def approve(as_json: AsJson = False) -> None:
    """Let what is waiting go to the remote embedder or compiler, within the monthly cap.

    Example: stargrove index approve
    """
    _report(lambda grove: grove.index.approve(), as_json)


def _report(change: Callable[[Grove], None], as_json: bool) -> None:
    with Grove() as grove:
        change(grove)
        # With nothing waiting, the state is idle even while it is paused.
        status = {**vars(grove.index.status()), "paused": grove.preferences.get().indexing_paused}
    report(as_json, status, described(status))
