"""The order of a restore: check all, then add rules before text, and text before what cites it."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import lru_cache, partial

from stargrove.archive.export_format import Record
from stargrove.archive.import_record import ImportRecord
from stargrove.archive.meter import Meter
from stargrove.archive.reading.added_agents import add_origin
from stargrove.archive.reading.added_episodes import add_loose_episode
from stargrove.archive.reading.added_links import add_notes, add_relation, shift_for
from stargrove.archive.reading.added_memories import add_memory, add_receipt
from stargrove.archive.reading.added_settings import (
    add_policy,
    add_profile,
    add_subject,
    names_here,
    pin_region,
    require_its_region,
)
from stargrove.archive.reading.added_trees import TreeRestorer
from stargrove.archive.reading.batches import Batches
from stargrove.archive.reading.export_files import Export
from stargrove.archive.reading.identities import id_here
from stargrove.archive.reading.staging import Stage, checked_manifest
from stargrove.archive.writing.scope import require_no_erasure
from stargrove.forest.owners import UUID, has_other_spaces
from stargrove.forest.spaces import Space
from stargrove.memory.chain import Notary
from stargrove.progress import OnProgress
from stargrove.store.folders import locate_folders

REMEMBERED_IDS = 4096


def restore_export(
    space: Space, export: Export, into: str | None, record: ImportRecord, on_progress: OnProgress
) -> tuple[Counter[str], tuple[str, ...]]:
    """Returns what was added, and the subjects that the export goes to."""
    region = checked_manifest(export)["region"]
    require_its_region(export, region)
    with closing(Stage()) as stage:
        with space.read() as transaction:
            require_no_erasure(transaction)
            if has_other_spaces(transaction):
                rename = lru_cache(REMEMBERED_IDS)(partial(id_here, transaction))
                stage.load(export, on_progress, rename)
                _leave_receipts_of_copies(stage, rename)
            else:
                stage.load(export, on_progress)
            shift, names = shift_for(transaction, stage), names_here(transaction, stage, into)
            known = set(transaction.column("SELECT id FROM subjects WHERE space = ?", (space.id,)))

        counted = "episodes", "messages", "insights", "memories", "receipts"
        meter = Meter("restoring", stage.count(*counted), on_progress)

        def metered(records: Iterator[Record]) -> Iterator[Record]:
            for each in records:
                yield each
                meter.advance()

        batches = Batches(space, record, stage.records("subjects"), names)
        batches.each([region] if region and not known else [], pin_region)
        batches.each(stage.records("policies"), add_policy)
        batches.each(stage.records("profiles"), add_profile)
        batches.each(stage.records("subjects"), partial(add_subject, stage, known))
        batches.each(metered(stage.records("episodes")), partial(add_loose_episode, export))
        batches.each(
            stage.trees(),
            lambda batch, tree: TreeRestorer(stage, shift, meter.advance, batch, tree).restore(),
        )
        batches.each(stage.bringers(), add_notes)
        batches.each(stage.all_agents(), add_origin)
        batches.each(stage.records("relations"), add_relation)
        batches.each(metered(_heirs_first(stage)), partial(add_memory, record))
        notary = Notary(locate_folders(space.database.path.parent, None).receipt_key)
        batches.each(metered(stage.records("receipts")), partial(add_receipt, notary))
    return batches.counts, tuple(dict.fromkeys(names.values()))


def _leave_receipts_of_copies(stage: Stage, rename: Callable[[str], str]) -> None:
    """The ids in a receipt are signed, so it can only ever replay the originals."""
    for receipt in stage.records("receipts"):
        if rename(receipt["id"]) != receipt["id"] or any(
            rename(each) != each and stage.has(rename(each))
            for each in UUID.findall(receipt["body"])
        ):
            stage.remove("receipts", receipt["id"])


def _heirs_first(stage: Stage) -> Iterator[Record]:
    for is_merged in (False, True):
        yield from (m for m in stage.records("memories") if bool(m["merged_into"]) == is_merged)
