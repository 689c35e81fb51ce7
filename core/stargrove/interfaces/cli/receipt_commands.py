"""`stargrove receipts ...`"""

import typer

from stargrove import Grove, UserError
from stargrove.interfaces.cli.terminal import (
    AsJson,
    Limit,
    OneSubject,
    complain,
    described,
    excerpt,
    minute,
    progress_bar,
    report,
    row,
)

app = typer.Typer(help="Verify and replay what a model or a program was given.")

DOUBTS = {
    "signature_mismatch": "The receipt does not match its signature, so it has been altered.",
    "chain_broken": "A receipt of this subject has been altered or removed.",
    "key_unavailable": "The key that signed the receipt is not here; verify it where it was made.",
}


@app.command("list")
def list_(subject: OneSubject = "personal", limit: Limit = 50, as_json: AsJson = False) -> None:
    """List a subject's receipts, newest first.

    Example: stargrove receipts list --subject user:42
    """
    with Grove() as grove:
        found = grove.receipts.list(subject, limit=limit)
    lines = (row(each.id, minute(each.created_at), each.kind, excerpt(each.task)) for each in found)
    report(as_json, found, lines)


@app.command()
def show(receipt: str, as_json: AsJson = False) -> None:
    """Print a receipt, and the ids of what it cites.

    Example: stargrove receipts show RECEIPT
    """
    with Grove() as grove:
        found = grove.receipts.get(receipt)
    shown = {"sources": [each.id for each in found.sources], "clearance": None}
    report(as_json, found, described(vars(found) | shown))


@app.command()
def verify(receipt: str, as_json: AsJson = False) -> None:
    """Check a receipt's signature and its subject's chain. It fails unless both hold.

    Example: stargrove receipts verify RECEIPT
    """
    with Grove() as grove, progress_bar("verifying"):
        found = grove.receipts.verify(receipt)
    report(as_json, found, ["The receipt is valid."] if found.valid else [])
    if not found.valid:
        raise UserError(DOUBTS[found.reason])


@app.command()
def replay(receipt: str, as_json: AsJson = False) -> None:
    """Print a receipt's text again. It fails if that is not the original.

    Example: stargrove receipts replay RECEIPT
    """
    with Grove() as grove:
        found = grove.receipts.replay(receipt)
    report(as_json, found, [found.text])
    if found.erased and not found.matches:
        raise UserError("Some of what it cited has been erased, so this is what is left.")
    if not found.matches:
        raise UserError("This text does not match the receipt's hash, so it is not the original.")
    if not as_json and (found.added or found.removed):
        complain(f"Sources today: {len(found.added)} added, {len(found.removed)} removed.")
