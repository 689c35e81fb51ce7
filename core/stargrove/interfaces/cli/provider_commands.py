"""`stargrove providers ...`"""

import getpass
import os
import sys
from typing import Annotated

import typer

from stargrove import Grove, Provider, UserError
from stargrove.interfaces.cli.terminal import AsJson, complain, progress_bar, report, row

app = typer.Typer(help="Set up remote models.")

Which = Annotated[str, typer.Argument(help="An id from `providers list`.")]


@app.command()
def services(as_json: AsJson = False) -> None:
    """List the services that a provider can be.

    Example: stargrove providers services
    """
    with Grove() as grove:
        found = grove.providers.services()
    report(as_json, found, (row(each.id, each.title, each.url) for each in found))


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the providers that are set up.

    Example: stargrove providers list
    """
    with Grove() as grove:
        found = grove.providers.list()
    report(as_json, found, map(_line, found))


@app.command()
def add(
    service: Annotated[str, typer.Argument(help="An id from `providers services`.")],
    name: Annotated[str | None, typer.Option(help="The default is the service's.")] = None,
    url: Annotated[str | None, typer.Option(help="The default is the service's.")] = None,
    models: Annotated[
        list[str] | None, typer.Option("--model", help="For a server that cannot list its own.")
    ] = None,
    key_from: Annotated[
        str | None, typer.Option(metavar="VARIABLE", help="The environment variable with the key.")
    ] = None,
    no_key: Annotated[bool, typer.Option("--no-key", help="Do not ask for a key.")] = False,
    as_json: AsJson = False,
) -> None:
    """Set up a provider, or change the one of that name. Nothing is sent until you test or use it.

    The key is read from standard input or a prompt, and goes to the system's keyring. An empty one
    keeps the old.

    Example: stargrove providers add deepseek
    Example: stargrove providers add ollama --no-key
    """
    if no_key and key_from is not None:
        raise UserError("Give either --key-from or --no-key.")
    with Grove() as grove:
        known = {each.id: each for each in grove.providers.services()}
        before = {each.id: each for each in grove.providers.list()}.get(name or service)
        if url is None and before and before.service == service:
            url = before.url if before.url != known[service].url else None
        key = None if no_key or service not in known else _ask_key(key_from)
        saved = grove.providers.add(service, key=key, url=url, name=name, models=models or ())
    report(as_json, saved, [_line(saved)])
    if saved.key_is_temporary:
        complain(
            "This computer has no keyring, so the key was not kept; "
            "set the service's own variable, such as OPENAI_API_KEY, when you chat."
        )


@app.command("test")
def try_(provider: Which, as_json: AsJson = False) -> None:
    """Check the address and the key by fetching the provider's models.

    Example: stargrove providers test deepseek
    """
    with Grove() as grove, progress_bar("checking"):
        tested = grove.providers.test(provider)
    report(as_json, tested, [_line(tested), *map(row, tested.models)])


@app.command()
def remove(provider: Which, as_json: AsJson = False) -> None:
    """Forget a provider and delete its key.

    Example: stargrove providers remove deepseek
    """
    with Grove() as grove:
        grove.providers.remove(provider)
    report(as_json, {"removed": provider}, [])


def _ask_key(variable: str | None) -> str:
    """Never an argument, which the shell's history and other processes could read."""
    if variable is not None:
        if key := os.environ.get(variable):
            return key
        # Not quoted, in case it is the key itself.
        raise UserError("That variable is not set; give --key-from its name, without a $.")
    if sys.stdin.isatty():
        return getpass.getpass("Key (leave it empty for no new one): ")
    return sys.stdin.buffer.readline().decode("utf-8-sig", errors="replace")


def _line(provider: Provider) -> str:
    mark = "(your own)" * provider.own
    return row(provider.id, provider.url, f"models: {len(provider.models)}", mark)
