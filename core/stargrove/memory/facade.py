"""Compiling, searching and asking for a context."""

import threading
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import get_args

from stargrove.forest import growth
from stargrove.forest.episodes import require_storable
from stargrove.forest.records import Recall, load_session
from stargrove.forest.spaces import Space
from stargrove.forest.subjects import ensure_subject, find_subject, require_subject
from stargrove.memory import citations
from stargrove.memory.chain import Notary, digest
from stargrove.memory.citations import Citation
from stargrove.memory.context import choose_context
from stargrove.memory.episodes import seconds
from stargrove.memory.memory_rows import Memory, load_memory
from stargrove.memory.passages import COMPILE_JOB
from stargrove.memory.retrieval import Retriever
from stargrove.memory.search import Filter, Hit, search
from stargrove.memory.tokens import Tokenizers
from stargrove.memory.upkeep import Upkeep
from stargrove.progress import OnProgress, ignore
from stargrove.store import changes, jobs
from stargrove.store.preferences import require_between, require_one_of


@dataclass(frozen=True)
class Context:
    """Line `[n]` of the text comes from the source of that number."""

    text: str
    tokens: int
    receipt_id: str
    sources: tuple[Citation, ...]


class MemoryFacade:
    """`grove.memory`"""

    def __init__(
        self,
        space: Space,
        retriever: Retriever,
        tokenizers: Tokenizers,
        notary: Notary,
        upkeep: Upkeep,
    ) -> None:
        self._space, self._retriever, self._tokenizers = space, retriever, tokenizers
        self._notary, self._upkeep = notary, upkeep

    def compile(
        self, subject: str, *, on_progress: OnProgress = ignore, stop: threading.Event | None = None
    ) -> list[Memory]:
        """Compile and embed all that is waiting in a subject, and return the new memories."""
        with self._space.read() as transaction:
            subject_key = find_subject(transaction, subject)
        if subject_key is None:
            return []
        created = self._upkeep.catch_up(subject_key, on_progress, stop or threading.Event(), None)
        with self._space.read() as transaction:
            return [load_memory(transaction, memory_id) for memory_id in created]

    def search(
        self,
        query: str,
        subject: str | None = None,
        *,
        kinds: Collection[str] = (),
        session_id: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        limit: int = 20,
    ) -> list[Hit]:
        """By keyword and by meaning, best first. The last word may be unfinished.

        `kinds` are `message`, `document`, `memory`, or kinds of memory.
        """
        require_between("limit", limit, 1, 1000)
        if session_id is not None and not subject:
            with self._space.read() as transaction:
                subject = load_session(transaction, session_id).subject
        prepared = self._retriever.query(query, subject=subject, prefix=True)
        with self._space.read() as transaction:
            if subject is None:
                keys = transaction.column(
                    "SELECT key FROM subjects WHERE space = ?", (self._space.id,)
                )
            else:
                keys = [key for key in [find_subject(transaction, subject)] if key]
            kinds = [kinds] if isinstance(kinds, str) else kinds
            period = (None if when is None else seconds(when) for when in (since, until))
            wanted = Filter(keys, kinds, session_id, *period)
            return search(transaction, self._retriever, prepared, wanted, limit)

    def context(
        self,
        subject: str,
        task: str,
        *,
        max_tokens: int = 4000,
        reader: str | None = None,
        as_of: datetime | None = None,
    ) -> Context:
        """Dated, cited lines for a task, best first, within `max_tokens` of the model `reader`.

        `as_of` leaves out what happened after it.
        """
        require_between("max_tokens", max_tokens, 1, 1_000_000)
        require_storable(task)
        count = self._tokenizers.counter(reader)
        query = self._retriever.query(task, subject=subject)
        until = None if as_of is None else seconds(as_of)
        with self._space.read() as transaction:
            subject_key = find_subject(transaction, subject) or 0
            references = choose_context(
                transaction, self._retriever, query, subject_key, until, max_tokens, count
            )
            text = "\n".join(citations.lines(transaction, references))
            sources = tuple(citations.cite(transaction, references))
        request = {"kind": "context", "reader": reader, "max_tokens": max_tokens, "as_of": until}
        with self._space.write() as transaction:
            body = request | {"references": references, "hash": digest(text)}
            receipt_id = self._notary.issue(
                transaction, ensure_subject(transaction, subject), task, body
            )
        return Context(text, count(text), receipt_id, sources)

    def set_recall(self, session_id: str, recall: Recall) -> None:
        """What the session's turns may recall: `other_trees`, the whole `subject`, or `off`."""
        require_one_of(recall, get_args(Recall))
        with self._space.write() as transaction:
            growth.update_session(
                transaction, load_session(transaction, session_id).id, recall=recall
            )

    def set_remembered(self, session_id: str, remembered: bool) -> None:
        """What is said in a session that is not remembered is neither compiled nor recalled."""
        with self._space.write() as transaction:
            session = load_session(transaction, session_id)
            growth.update_session(transaction, session.id, remembered=remembered)
            if remembered:
                transaction.run(
                    """INSERT OR IGNORE INTO uncompiled SELECT seq, subject_key FROM messages
                       JOIN episodes USING (id) WHERE session_id = ? AND role = 'user'""",
                    (session.id,),
                )
                jobs.enqueue(transaction, COMPILE_JOB)

    def linked_subjects(self, subject: str) -> list[str]:
        with self._space.read() as transaction:
            return transaction.column(
                """SELECT id FROM subject_links JOIN subjects ON key = other_key
                   WHERE subject_key = ? ORDER BY id""",
                (find_subject(transaction, subject),),
            )

    def link_subjects(self, subject: str, others: Collection[str]) -> None:
        """Let `subject` recall from exactly these other subjects too."""
        with self._space.write() as transaction:
            key = ensure_subject(transaction, subject)
            transaction.run("DELETE FROM subject_links WHERE subject_key = ?", (key,))
            for name in others:
                other = require_subject(transaction, name)
                if other != key:
                    transaction.run(
                        "INSERT OR IGNORE INTO subject_links VALUES (?, ?)", (key, other)
                    )
            changes.record(transaction, "memory")
