"""`stargrove models ...`"""

from pathlib import Path
from typing import Annotated

import typer

from stargrove import Grove, LocalModel
from stargrove.interfaces.cli.terminal import AsJson, progress_bar, report, row

app = typer.Typer(help="Fetch and choose models.")


@app.command()
def get(
    name: Annotated[str, typer.Argument(help="`starter`, or a name from `models catalogue`.")],
    as_json: AsJson = False,
) -> None:
    """Download a model, and select it if none is selected. Run it again to resume.

    Example: stargrove models get starter
    """
    with Grove() as grove, progress_bar() as on_progress:
        models = grove.models.get(name, on_progress=on_progress)
    report(as_json, models, map(_line, models))


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the models on this computer.

    Example: stargrove models list
    """
    with Grove() as grove:
        models = grove.models.list()
    report(as_json, models, map(_line, models))


@app.command()
def catalogue(as_json: AsJson = False) -> None:
    """List the models that can be downloaded. A star marks those for this computer.

    Example: stargrove models catalogue
    """
    with Grove() as grove:
        offers = grove.models.catalogue()
    lines = (
        f"{'*' if offer.recommended else ' '} {offer.name:<20} "
        f"{offer.download_bytes / 1e9:>5.1f} GB  {offer.note}"
        for offer in offers
    )
    report(as_json, offers, lines)


@app.command()
def link(file: Path, as_json: AsJson = False) -> None:
    """Use a GGUF file where it lies.

    Example: stargrove models link my-model.gguf
    """
    with Grove() as grove:
        model = grove.models.link(file)
    report(as_json, model, [_line(model)])


@app.command()
def discover(as_json: AsJson = False) -> None:
    """List the GGUF files of LM Studio, Ollama and Hugging Face that could be linked.

    Example: stargrove models discover
    """
    with Grove() as grove:
        found = grove.models.discover()
    report(as_json, found, (row(each.title, each.program, each.path) for each in found))


@app.command()
def remove(name: str, as_json: AsJson = False) -> None:
    """Delete a downloaded model, or forget a linked one and leave its file.

    Example: stargrove models remove qwen3.5-9b
    """
    with Grove() as grove:
        grove.models.remove(name)
    report(as_json, {"removed": name}, [])


@app.command()
def select(
    name: str,
    embedder: Annotated[
        bool, typer.Option("--embedder", help="For a provider's embedder.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Make a local model, or PROVIDER/MODEL, the default.

    Example: stargrove models select qwen3.5-9b
    """
    with Grove() as grove:
        grove.models.select(name, "embedder" if embedder else "chat")
        selected = {"chat": grove.models.selected(), "embedder": grove.models.selected("embedder")}
    report(as_json, selected, (f"{kind}: {model or 'none'}" for kind, model in selected.items()))


def _line(model: LocalModel) -> str:
    return f"{model.name:<20} {model.kind:<9} {model.size / 1e9:>5.1f} GB  {model.path}"
