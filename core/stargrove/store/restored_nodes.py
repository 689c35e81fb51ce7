"""Making a backup's agent nodes harmless, before it takes the file's place.

A backup may come from anywhere, and a node names a repository, a folder and commands. So only a
node that the file in use has too, with the very same ones, can work again. The rest are records.
"""

from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import apsw

from stargrove.errors import StorageError
from stargrove.store.damage import is_lost
from stargrove.store.database import Database, Transaction
from stargrove.store.folders import Folders

# Beside a worktree whose node the restored file does not have.
UNCLAIMED = ".unclaimed"
PAUSED = "It was paused, because a backup was restored."
STOPPED = "It was restored as a record, and cannot run again."

_POWERS = "id, parent_id, repo, branch, base, worktree, settings"
_IS_LIVE = "state IN ('running', 'waiting', 'awaiting_approval', 'paused')"


def disarm(staged: Path, in_use: Path) -> set[str]:
    """Returns the names of the worktrees that still have their nodes."""
    present = _nodes_in(in_use)
    with closing(Database(staged)) as database, database.write() as transaction:
        # None of ours mentions these tables, and another's could undo all that follows.
        for name in transaction.column(
            "SELECT name FROM sqlite_schema WHERE type = 'trigger' AND sql LIKE '%agent%'"
        ):
            transaction.run('DROP TRIGGER "{}"'.format(name.replace('"', '""')))
        if not _has_nodes(transaction):
            return set()
        for powers in transaction.all(f"SELECT {_POWERS} FROM agent_nodes"):
            outcome, spent = present.get(tuple(powers), (None, 0))
            transaction.run(
                """UPDATE agent_nodes SET outcome = coalesce(:outcome, outcome),
                       spent = max(spent, :spent), repo = iif(:works, repo, ''),
                       worktree = iif(:works, worktree, '') WHERE id = :id""",
                {
                    "id": powers[0],
                    "outcome": outcome,
                    "spent": spent,
                    "works": tuple(powers) in present and outcome is None,
                },
            )
        _bring_to_rest(transaction)
        return set(transaction.column("SELECT worktree FROM agent_nodes"))


def mark_unclaimed(folders: Folders, claimed: set[str]) -> None:
    """They may hold work, so they stay until the next erasure."""
    for folder in folders.worktrees.glob("*"):
        if folder.name.isalnum() and folder.name not in claimed:
            folder.with_suffix(UNCLAIMED).touch()


def _bring_to_rest(transaction: Transaction) -> None:
    transaction.run(
        f"""UPDATE agent_nodes SET state = iif(worktree = '', 'stopped', 'paused'),
                reason = iif(worktree = '', :stopped, :paused) WHERE {_IS_LIVE};
            UPDATE agent_nodes SET holder = NULL, signal = NULL, pausing = 0, approved = 0,
                clock_since = NULL;
            UPDATE agent_iterations SET resume = '{{}}';
            UPDATE agent_steps SET ending = 'interrupted', ended_at = started_at
            WHERE ended_at IS NULL""",
        {"stopped": STOPPED, "paused": PAUSED},
    )


def _nodes_in(file: Path) -> dict[tuple[Any, ...], tuple[str | None, int]]:
    """Each one's outcome and spending, which going back in time does not undo."""
    with suppress(StorageError, apsw.Error, UnicodeDecodeError):
        if not is_lost(file):
            with closing(Database(file)) as database, database.read() as transaction:
                rows = transaction.all(f"SELECT {_POWERS}, outcome, spent FROM agent_nodes")
                return {tuple(row[:-2]): (row[-2], row[-1]) for row in rows}
    return {}


def _has_nodes(transaction: Transaction) -> bool:
    return bool(transaction.value("SELECT 1 FROM sqlite_schema WHERE name LIKE 'agent_nodes'"))
