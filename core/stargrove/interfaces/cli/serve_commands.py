"""`stargrove serve` and `stargrove keys`."""

import signal
import sys
from contextlib import suppress
from typing import Annotated

import typer

from stargrove import Grove
from stargrove.interfaces.cli.terminal import AsJson, complain, report

keys = typer.Typer(help="Manage the keys of the HTTP API.")


def serve(
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes a free one.")] = 8100,
    host: Annotated[
        str, typer.Option(help="Any other address lets other computers in, unencrypted.")
    ] = "127.0.0.1",
    name: Annotated[
        list[str] | None, typer.Option(help="A host name by which callers reach this computer.")
    ] = None,
    no_auth: Annotated[
        bool, typer.Option("--no-auth", help="Let any program on this computer in, with no key.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Serve the HTTP API until interrupted. The key is STARGROVE_API_KEY, or a stored random one.

    Example: stargrove serve --port 8100
    """
    from stargrove.interfaces.http.server import Server

    # The server hands the signal on once it has stopped, and the Grove must still close.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Grove() as grove, suppress(KeyboardInterrupt):
        server = Server(grove, port, host=host, auth=not no_auth, names=name or ())
        report(as_json, {"url": server.url}, [f"Serving on {server.url}"])
        sys.stdout.flush()
        if no_auth:
            complain("No key is asked for, so any program on this computer can read everything.")
        elif not grove.serving.keys.is_main_fixed:
            complain("`stargrove keys show` prints the key.")
        server.run()


@keys.command()
def show(as_json: AsJson = False) -> None:
    """Print the main key, which opens every space.

    Example: stargrove keys show
    """
    with Grove() as grove:
        secret = grove.serving.keys.main()
    report(as_json, {"key": secret}, [secret])


@keys.command()
def renew(as_json: AsJson = False) -> None:
    """Replace the main key. Programs that hold the old one are shut out at once.

    Example: stargrove keys renew
    """
    with Grove() as grove:
        secret = grove.serving.keys.renew_main()
    report(as_json, {"key": secret}, [secret])


@keys.command("list")
def list_keys(as_json: AsJson = False) -> None:
    """List the keys beside the main one.

    Example: stargrove keys list
    """
    with Grove() as grove:
        found = grove.serving.keys.list()
    lines = (
        f"{k.name}  {k.space or '(every space)'}  {k.caller_type or '(any type)'}" for k in found
    )
    report(as_json, found, lines)


@keys.command()
def add(
    name: str,
    only_space: Annotated[str | None, typer.Option(help="The one space that it opens.")] = None,
    caller_type: Annotated[str | None, typer.Option(help="What the policy takes it for.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make a key and print it. It cannot be shown again.

    Example: stargrove keys add helpdesk --only-space work --caller-type support_bot
    """
    with Grove() as grove:
        secret = grove.serving.keys.add(name, space=only_space, caller_type=caller_type)
    report(as_json, {"key": secret}, [secret])


@keys.command()
def revoke(name: str, as_json: AsJson = False) -> None:
    """Shut a key out, at once.

    Example: stargrove keys revoke helpdesk
    """
    with Grove() as grove:
        grove.serving.keys.revoke(name)
    report(as_json, {"revoked": name}, [])
