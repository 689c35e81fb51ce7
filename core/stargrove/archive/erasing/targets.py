"""What the user asks to erase: counting it, and the one transaction that makes it final."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from stargrove.archive.erasing.imports import remember_conversation, remember_episodes
from stargrove.archive.erasing.report import Erased, ErasurePreview
from stargrove.archive.id_sets import IDS, listed
from stargrove.archive.removing.agents import (
    Touched,
    reached_by,
    reached_by_subject,
    with_nodes_below,
)
from stargrove.archive.removing.dependants import count_episodes, dependants_of
from stargrove.archive.removing.removal import hide_sessions, remove_episodes
from stargrove.archive.removing.subjects import hide_subject
from stargrove.errors import NotFound, SessionBusy
from stargrove.forest.records import load_session
from stargrove.forest.subjects import require_subject
from stargrove.store.database import Bindings, Transaction


class Target(Protocol):
    def preview(self, transaction: Transaction) -> ErasurePreview: ...

    def agents(self, transaction: Transaction) -> Touched: ...

    def begin(self, transaction: Transaction, erasure_seq: int) -> Counter[str]:
        """Take it out of reach, and queue what is too much for one transaction."""


@dataclass(frozen=True)
class SubjectTarget:
    name: str

    def preview(self, transaction: Transaction) -> ErasurePreview:
        key = require_subject(transaction, self.name)
        counts = count_episodes(transaction, "subject_key = ?", (key,))
        sessions = "(SELECT id FROM sessions WHERE subject_key = ?1)"
        rows = transaction.all(
            f"""SELECT 'sessions', count(*) FROM sessions WHERE subject_key = ?1 AND NOT erased
                UNION ALL SELECT 'memories', count(*) FROM memories
                WHERE subject_key = ?1 AND status != 'merged'
                UNION ALL SELECT 'receipts', count(*) FROM receipts WHERE subject_key = ?1
                UNION ALL SELECT 'summaries',
                    (SELECT count(*) FROM digests WHERE session_id IN {sessions})
                  + (SELECT count(*) FROM summaries WHERE tree_id IN {sessions})""",
            (key,),
        )
        return ErasurePreview(Erased(**counts, **dict[str, int](rows)), 0)

    def agents(self, transaction: Transaction) -> Touched:
        return reached_by_subject(transaction, require_subject(transaction, self.name))

    def begin(self, transaction: Transaction, erasure_seq: int) -> Counter[str]:
        key = require_subject(transaction, self.name)
        _require_no_turn(transaction, "subject_key = ?", (key,))
        hide_subject(transaction, key)
        transaction.run(
            """UPDATE erasures SET subject_key = :key WHERE seq = :seq;
               INSERT OR IGNORE INTO unerased SELECT id, :seq FROM sessions
               WHERE subject_key = :key AND NOT erased""",
            {"key": key, "seq": erasure_seq},
        )
        return Counter()


@dataclass(frozen=True)
class SessionsTarget:
    ids: Sequence[str]
    with_forks: bool

    def preview(self, transaction: Transaction) -> ErasurePreview:
        ids = self._going(transaction)
        counts = dependants_of(transaction, (), ids).counts(transaction)
        forks = len(_with_forks(transaction, ids)) - len(ids)
        return ErasurePreview(Erased(sessions=len(ids), **counts), forks)

    def agents(self, transaction: Transaction) -> Touched:
        return reached_by(transaction, self._going(transaction))

    def begin(self, transaction: Transaction, erasure_seq: int) -> Counter[str]:
        ids = self._going(transaction)
        trees = f"SELECT DISTINCT tree_id FROM sessions WHERE id IN {IDS}"
        _require_no_turn(transaction, f"tree_id IN ({trees})", listed(ids))
        hidden = hide_sessions(transaction, ids)
        transaction.run_many(
            "INSERT INTO unerased VALUES (?, ?)", ((each, erasure_seq) for each in ids)
        )
        for tree_id in transaction.column(trees, listed(ids)):
            remember_conversation(transaction, tree_id)
        return Counter(sessions=hidden)

    def _going(self, transaction: Transaction) -> list[str]:
        ids = [load_session(transaction, each).id for each in dict.fromkeys(self.ids)]
        ids = list(dict.fromkeys([*ids, *with_nodes_below(transaction, ids)]))
        return _with_forks(transaction, ids) if self.with_forks else ids


@dataclass(frozen=True)
class EpisodesTarget:
    ids: Sequence[str]

    def preview(self, transaction: Transaction) -> ErasurePreview:
        self._require_known(transaction)
        return ErasurePreview(Erased(**dependants_of(transaction, self.ids).counts(transaction)), 0)

    def agents(self, transaction: Transaction) -> Touched:
        self._require_known(transaction)
        return reached_by(transaction, (), self.ids)

    def begin(self, transaction: Transaction, erasure_seq: int) -> Counter[str]:
        self._require_known(transaction)
        trees = f"""SELECT tree_id FROM messages m CROSS JOIN sessions s ON s.id = m.session_id
                    WHERE m.id IN {IDS}"""
        _require_no_turn(transaction, f"tree_id IN ({trees})", listed(self.ids))
        remember_episodes(transaction, self.ids)
        return remove_episodes(transaction, self.ids, keep_nodes=True)

    def _require_known(self, transaction: Transaction) -> None:
        for unknown in transaction.column(
            """SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM episodes e
               CROSS JOIN subjects s ON s.key = subject_key WHERE e.id = value AND space = ?)""",
            (*listed(self.ids), transaction.space),
        ):
            raise NotFound("There is no episode {id}; check the id.", id=unknown)


def _with_forks(transaction: Transaction, session_ids: Sequence[str]) -> list[str]:
    return transaction.column(
        f"""WITH RECURSIVE below(id) AS (
                SELECT * FROM {IDS}
                UNION SELECT s.id FROM below CROSS JOIN sessions s ON s.parent_id = below.id)
            SELECT id FROM below CROSS JOIN sessions USING (id) WHERE NOT erased""",
        listed(session_ids),
    )


def _require_no_turn(transaction: Transaction, where: str, bindings: Bindings) -> None:
    """Its prompt holds the text, and its answer is still being written down."""
    if transaction.value(
        f"SELECT 1 FROM turns CROSS JOIN sessions ON id = session_id WHERE {where}", bindings
    ):
        raise SessionBusy("An answer is still being written there; wait for it, or stop it.")
