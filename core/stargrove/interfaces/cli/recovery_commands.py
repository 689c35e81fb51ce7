"""Commands for backups, the folders and the check-up. None of them needs the file to open."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from stargrove import Backup, Backups, Storage, UserError
from stargrove.interfaces.cli.terminal import AsJson, complain, progress_bar, report

backups = typer.Typer(help="Back up and restore the whole file.")
folders = typer.Typer(help="See and move the data, models and backup folders.")


def doctor(as_json: AsJson = False) -> None:
    """Check the file, the index, the folders, the disk, the backups and the models.

    Example: stargrove doctor
    """
    with progress_bar("checking"):
        findings = Storage().diagnose()
    problems = [finding for finding in findings if finding.state == "problem"]
    checks = [{"name": each.name, "state": each.state, "detail": each.detail} for each in findings]
    lines = (f"{each.state:8} {each.name:13} {each.detail}" for each in findings)
    report(as_json, {"ok": not problems, "checks": checks}, lines)
    if problems:
        raise problems[0].trouble or typer.Exit(1)


@backups.command("list")
def list_backups(as_json: AsJson = False) -> None:
    """List the backups and kept files, newest first.

    Example: stargrove backups list
    """
    found = Backups().list()
    report(as_json, found, (f"{each.name}  {each.size / 1e6:.1f} MB" for each in found))


@backups.command()
def create(as_json: AsJson = False) -> None:
    """Check the file and back it up now.

    Example: stargrove backups create
    """
    with progress_bar("backing_up"):
        made = Backups().create()
    report(as_json, made, [str(made.path)])
    if not (status := Backups().status()).connected:
        complain(f"{status.folder} is not connected, so the backup is in the data folder.")


@backups.command()
def restore(
    backup: Annotated[
        str | None, typer.Argument(help="A name or a path; the default is the last good backup.")
    ] = None,
    afresh: Annotated[bool, typer.Option("--afresh", help="Start with an empty file.")] = False,
    as_json: AsJson = False,
) -> None:
    """Put a backup in the file's place, and keep what it replaces.

    Example: stargrove backups restore
    """
    if afresh and backup is not None:
        raise UserError("Give either a backup or --afresh.")
    vault = Backups()
    if backup is None and not afresh and (good := vault.last_good()):
        backup = good.name
    with progress_bar("restoring"):
        kept = vault.start_afresh() if afresh else vault.restore(backup)
    done = "Started afresh." if afresh else f"Restored {backup}."
    report(as_json, {"restored": backup, "kept": kept}, [done + _where(kept)])


@backups.command()
def remove(name: str, as_json: AsJson = False) -> None:
    """Delete a backup or a kept file.

    Example: stargrove backups remove BACKUP
    """
    Backups().remove(name)
    report(as_json, {"removed": name}, [])


@folders.command("show")
def show_folders(as_json: AsJson = False) -> None:
    """Print where each folder is, and the disk space in use.

    Example: stargrove storage show
    """
    storage = Storage()
    places, use = _places(storage), storage.use()
    lines = [f"{name:8} {path}" for name, path in places.items()]
    sizes = (f"{part.replace('_', ' ')} {size / 1e6:.0f} MB" for part, size in vars(use).items())
    report(as_json, {**places, "bytes": use}, [*lines, ", ".join(sizes)])


@folders.command("set")
def set_folder(
    which: Literal["data", "models", "backups"],
    folder: Annotated[Path | None, typer.Argument(help="Leave out for the default.")] = None,
    anyway: Annotated[bool, typer.Option("--anyway", help="Even into a synced folder.")] = False,
    existing: Annotated[
        bool, typer.Option("--existing", help="Move nothing, and use the data that is there.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Move the data or the models, or choose where backups go.

    Example: stargrove storage set backups /media/disk
    """
    storage = Storage()
    if existing and which != "data":
        raise UserError("--existing is only for the data folder.")
    if which == "backups":
        Backups().choose_folder(folder)
    elif existing:
        storage.use_data(folder)
    elif (warning := storage.plan_move(which, folder).warning) and not anyway:
        raise warning
    else:
        with progress_bar("moving"):
            storage.move(which, folder)
    places = _places(storage)
    report(as_json, places, [str(places[which])])


@folders.command()
def forget(folder: Path, as_json: AsJson = False) -> None:
    """Stop waiting to empty a folder whose disk is gone.

    Example: stargrove storage forget /media/disk
    """
    Backups().forget_folder(folder)
    report(as_json, {"forgotten": folder}, [])


def _places(storage: Storage) -> dict[str, Path]:
    return {
        "data": storage.place("data").path,
        "models": storage.place("models").path,
        "backups": Backups().status().folder,
    }


def _where(kept: Backup | None) -> str:
    return f" What it replaced is kept as {kept.path}." if kept else ""
