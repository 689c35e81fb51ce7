"""`stargrove policy ...` and `stargrove labels ...`"""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from stargrove import (
    Grove,
    Installation,
    LabelSet,
    Message,
    PolicyPreview,
    PolicyProblem,
    PolicySettings,
    UserError,
    Verdict,
)
from stargrove.interfaces.cli.terminal import AsJson, Subject, complain, progress_bar, report

app = typer.Typer(help="Choose what may reach a remote model.")
labels = typer.Typer(help="Review and set the labels that a policy goes by.")

# Four bytes for each character that a policy may have, and one more to see that it is too long.
MOST_BYTES = 400_004
Switch = Literal["on", "off"]
Mode = Literal["log_only", "enforce"]
Name = Annotated[str | None, typer.Option(help="Only this label; `pii` covers `pii.email`.")]
Id = Annotated[str, typer.Argument(help="A message's, a document's or a memory's id.")]
Clear = Annotated[bool, typer.Option("--clear", help="Have no region.")]


@app.command()
def show(as_json: AsJson = False) -> None:
    """Print the policy, its mode and the other choices.

    Example: stargrove policy show
    """
    with Grove() as grove:
        settings = grove.policy.get()
        local = [s.id for s in grove.subjects.list() if grove.policy.is_local_only(s.id)]
    lines = [*_settings(settings), f"# local only: {', '.join(local) or 'none'}", settings.yaml]
    report(as_json, asdict(settings) | {"local_only": local}, lines)


@app.command("set")
def set_(file: Path, mode: Mode | None = None, as_json: AsJson = False) -> None:
    """Put a YAML policy in force.

    Example: stargrove policy set policy.yaml --mode enforce
    """
    text = _read(file)
    if not any(line.split("#")[0].strip("-. \t") for line in text.splitlines()):
        raise UserError("{path} is empty; to have no rules, use `policy clear`.", path=file)
    with Grove() as grove:
        settings = grove.policy.set(text, mode=mode)
    report(as_json, settings, _settings(settings))


@app.command()
def clear(as_json: AsJson = False) -> None:
    """Remove the rules. Secrets are still masked, and local-only subjects stay local.

    Example: stargrove policy clear
    """
    with Grove() as grove:
        settings = grove.policy.set("")
    report(as_json, settings, _settings(settings))


@app.command()
def check(
    file: Annotated[Path | None, typer.Argument(help="The default is the saved policy.")] = None,
    caller_type: str = "remote_model",
    caller_id: Annotated[str | None, typer.Option(help="Such as PROVIDER/MODEL.")] = None,
    as_json: AsJson = False,
) -> None:
    """List a policy's mistakes by line, or what it would keep from a caller. Nothing is saved.

    Example: stargrove policy check policy.yaml
    """
    with Grove() as grove:
        text = None if file is None else _read(file)
        preview = grove.policy.preview(text, caller_type=caller_type, caller_id=caller_id)
    problems = [{"line": each.line, "message": str(each.error)} for each in preview.problems]
    report(as_json, {"problems": problems, "rules": preview.rules}, _effects(preview))
    for problem in preview.problems:
        complain(_problem(problem))
    if preview.problems:
        raise typer.Exit(1)


@app.command()
def mode(mode: Mode, as_json: AsJson = False) -> None:
    """Only note in receipts what the rules would do, or enforce them.

    Example: stargrove policy mode enforce
    """
    with Grove() as grove:
        settings = grove.policy.set_mode(mode)
    report(as_json, settings, _settings(settings))


@app.command()
def mask_secrets(switch: Switch, as_json: AsJson = False) -> None:
    """Mask keys and passwords on their way to a remote model.

    Example: stargrove policy mask-secrets on
    """
    with Grove() as grove:
        settings = grove.policy.set_masks_secrets(switch == "on")
    report(as_json, settings, _settings(settings))


@app.command()
def local_only(subject: str, switch: Switch, as_json: AsJson = False) -> None:
    """Keep all of a subject from remote models.

    Example: stargrove policy local-only health on
    """
    with Grove() as grove:
        is_new = " ".join(subject.split()) not in [each.id for each in grove.subjects.list()]
        grove.policy.set_local_only(subject, switch == "on")
    state = "is local only" if switch == "on" else "is not local only"
    report(as_json, {"subject": subject, "local_only": switch == "on"}, [f"{subject} {state}."])
    if is_new:
        complain(f"There was no subject {subject} yet; check its spelling in `subjects list`.")


@app.command()
def region(
    name: Annotated[str | None, typer.Argument()] = None,
    clear: Clear = False,
    force: Annotated[bool, typer.Option("--force", help="Even if this locks you out.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print the region that the space is pinned to, or pin it.

    Example: stargrove policy region eu
    """
    with Grove() as grove:
        if name or clear:
            grove.policy.set_region(None if clear else name, force=force)
        pinned = grove.policy.get().region
    report(as_json, {"region": pinned}, [pinned or "none"])


@app.command()
def installation(
    name: Annotated[str | None, typer.Argument()] = None,
    clear: Clear = False,
    as_json: AsJson = False,
) -> None:
    """Print this installation's region, or set it. No space is opened.

    Example: stargrove policy installation eu
    """
    here = Installation()
    if name or clear:
        here.set_region(None if clear else name)
    report(as_json, {"region": here.region}, [here.region or "none"])


@app.command()
def own_provider(provider: str, switch: Switch, as_json: AsJson = False) -> None:
    """Mark a provider as your own machine, from which nothing is masked or kept.

    Example: stargrove policy own-provider ollama on
    """
    with Grove() as grove:
        known = next((each for each in grove.providers.list() if each.id == provider), None)
        if known is None:
            raise UserError("There is no provider {name}; check the list of them.", name=provider)
        saved = grove.providers.add(known.service, name=known.id, url=known.url, own=switch == "on")
    report(as_json, saved, [f"{saved.url} is {'your own' if saved.own else 'remote'}."])


@labels.command("list")
def list_(
    subject: Subject = None,
    label: Name = None,
    state: Literal["suggested", "applied", "dismissed"] = "suggested",
    limit: int = 50,
    offset: int = 0,
    as_json: AsJson = False,
) -> None:
    """Run the detectors over what is new, and list the suggestions.

    Example: stargrove labels list --label pii
    """
    with Grove() as grove, progress_bar() as on_progress:
        grove.labels.scan(on_progress=on_progress)
        found = grove.labels.list(subject, state=state, name=label, limit=limit, offset=offset)
    report(as_json, found, (f"{each.id}  {each.name:<18}  {each.excerpt}" for each in found))


@labels.command("show")
def show_labels(id: Id, as_json: AsJson = False) -> None:
    """Print the labels of one text, inherited ones too.

    Example: stargrove labels show MESSAGE
    """
    with Grove() as grove:
        _report_labels(as_json, grove.labels.of(id))


@labels.command()
def promote(id: Id, names: list[str], as_json: AsJson = False) -> None:
    """Apply labels that are suggested.

    Example: stargrove labels promote MESSAGE pii.email
    """
    with Grove() as grove:
        _report_labels(as_json, grove.labels.promote(id, names))


@labels.command()
def dismiss(id: Id, names: list[str], as_json: AsJson = False) -> None:
    """Dismiss labels that are suggested.

    Example: stargrove labels dismiss MESSAGE pii.email
    """
    with Grove() as grove:
        _report_labels(as_json, grove.labels.dismiss(id, names))


@labels.command()
def add(id: Id, names: list[str], as_json: AsJson = False) -> None:
    """Apply labels of your own.

    Example: stargrove labels add MESSAGE confidential
    """
    with Grove() as grove:
        _report_labels(as_json, grove.labels.add(id, names))


@labels.command()
def remove(id: Id, names: list[str], as_json: AsJson = False) -> None:
    """Take applied labels off.

    Example: stargrove labels remove MESSAGE confidential
    """
    with Grove() as grove:
        _report_labels(as_json, grove.labels.remove(id, names))


@labels.command()
def promote_all(subject: Subject = None, label: Name = None, as_json: AsJson = False) -> None:
    """Run the detectors over what is new, and apply every suggestion.

    Example: stargrove labels promote-all --label pii.email
    """
    with Grove() as grove, progress_bar() as on_progress:
        grove.labels.scan(on_progress=on_progress)
        count = grove.labels.promote_all(subject, name=label)
    report(as_json, {"promoted": count}, [f"Promoted {count}."])


@labels.command()
def dismiss_all(subject: Subject = None, label: Name = None, as_json: AsJson = False) -> None:
    """Dismiss every suggestion that is waiting.

    Example: stargrove labels dismiss-all --subject personal
    """
    with Grove() as grove:
        count = grove.labels.dismiss_all(subject, name=label)
    report(as_json, {"dismissed": count}, [f"Dismissed {count}."])


def verdicts_on(grove: Grove, answer: Message) -> tuple[Verdict, ...]:
    clearance = grove.receipts.get(answer.receipt_id).clearance if answer.receipt_id else None
    return clearance.verdicts if clearance else ()


def tell_of_verdicts(verdicts: tuple[Verdict, ...]) -> None:
    """On standard error, so that it is seen with `--json` too."""
    if any(each.can_be_released for each in verdicts):
        complain("A secret was masked before sending; to send it anyway, add --send-secrets.")
    elif any(each.action == "mask" for each in verdicts):
        complain("A secret in what was recalled was masked before sending.")
    if withheld := {each.source_id for each in verdicts if each.withholds}:
        complain(f"Texts that policy kept from the model: {len(withheld)}.")


def _read(file: Path) -> str:
    try:
        with file.open("rb") as opened:
            return opened.read(MOST_BYTES).decode("utf-8-sig")
    except OSError as error:
        raise UserError("{path} cannot be read; check the path.", path=file) from error
    except UnicodeError as error:
        raise UserError("{path} is not UTF-8 text; save it as UTF-8.", path=file) from error


def _settings(settings: PolicySettings) -> list[str]:
    return [
        f"# rules: {settings.hash or 'none'}",
        f"# mode: {settings.mode}",
        f"# secrets: {'masked' if settings.masks_secrets else 'not masked'}",
        f"# region: {settings.region or 'none'}",
    ]


def _problem(problem: PolicyProblem) -> str:
    return f"Line {problem.line}: {problem.error}"


def _effects(preview: PolicyPreview) -> Iterator[str]:
    for rule in preview.rules:
        if not rule.applies_to_caller:
            yield f"{rule.id}: not about this caller"
            continue
        yield f"{rule.id}: {rule.action} {rule.count}, and {rule.if_promoted} more if promoted"
        yield from (f"  {each.id}  {each.excerpt}" for each in rule.examples)


def _report_labels(as_json: bool, found: LabelSet) -> None:
    lines = (f"{kind}: {', '.join(names) or 'none'}" for kind, names in asdict(found).items())
    report(as_json, found, lines)
