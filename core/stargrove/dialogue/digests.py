"""Reading and editing digests."""

import builtins
import threading
import time
from dataclasses import dataclass
from typing import get_args

from stargrove.dialogue.consolidation import Consolidator
from stargrove.dialogue.digest_rows import BY_USER, Digest, digest_of, select_digests, store_digest
from stargrove.dialogue.extensions import Consolidation
from stargrove.dialogue.reflection import Reflection, Reflector
from stargrove.errors import UserError
from stargrove.forest import growth
from stargrove.forest.records import Status, load_session
from stargrove.forest.spaces import Space
from stargrove.forest.subjects import find_subject
from stargrove.progress import OnProgress, Progress, ignore
from stargrove.store.database import Transaction
from stargrove.store.jobs import Worker
from stargrove.store.preferences import require_one_of

MAX_DIGEST_LENGTH = 4000
RECENT_BRANCHES = 20


@dataclass(frozen=True)
class OpenQuestion:
    session_id: str
    title: str
    text: str


class Digests:
    """`grove.digests`"""

    def __init__(
        self, space: Space, consolidator: Consolidator, reflector: Reflector, worker: Worker
    ) -> None:
        self._space, self._worker = space, worker
        self._consolidator, self._reflector = consolidator, reflector

    def get(self, session_id: str) -> Digest | None:
        with self._space.read() as transaction:
            return digest_of(transaction, load_session(transaction, session_id).id)

    def list(
        self, subject: str | None = None, *, status: Status | None = "active"
    ) -> builtins.list[Digest]:
        """Of the most recently active session first. A `status` of None is any."""
        if status is not None:
            require_one_of(status, get_args(Status))
        with self._space.read() as transaction:
            return select_digests(
                transaction,
                f"""{_in_subject(transaction, subject)} AND s.status != 'withdrawn'
                    AND s.status = coalesce(?, s.status) ORDER BY s.active_at DESC""",
                (status,),
            )

    def open_questions(
        self, subject: str | None = None, *, limit: int = 5
    ) -> builtins.list[OpenQuestion]:
        """Where you were: the last thing left open in each of the most recent branches."""
        with self._space.read() as transaction:
            recent = select_digests(
                transaction,
                f"""{_in_subject(transaction, subject)} AND s.status = 'active'
                    ORDER BY s.active_at DESC LIMIT ?""",
                (max(RECENT_BRANCHES, limit),),
            )
        return [
            OpenQuestion(digest.session_id, digest.title, digest.open.splitlines()[-1])
            for digest in recent
            if digest.open
        ][:limit]

    def edit(self, session_id: str, about: str, concluded: str = "", open: str = "") -> None:
        """Consolidation leaves it alone from now on. With all three empty, it takes over again."""
        if len(about + concluded + open) > MAX_DIGEST_LENGTH:
            raise UserError(
                "A digest holds at most {limit} characters; shorten it.", limit=MAX_DIGEST_LENGTH
            )
        with self._space.write() as transaction:
            session = load_session(transaction, session_id)
            if (about + concluded + open).strip():
                # An edit may keep any of the words that it started from.
                before = digest_of(transaction, session_id)
                written = Consolidation(about, concluded, open)
                store_digest(transaction, session, written, BY_USER, [before.id] if before else [])
            else:
                growth.update_session(transaction, session_id, digest_id=None)
                transaction.run("INSERT OR REPLACE INTO undigested VALUES (?, 0)", (session_id,))
        self._worker.wake()

    def leave(self, session_id: str) -> None:
        """The user has left this session, so it need not go quiet before it is consolidated."""
        with self._space.write() as transaction:
            transaction.run(
                """INSERT OR REPLACE INTO undigested
                   SELECT session_id, min(due, ?) FROM undigested WHERE session_id = ?""",
                (time.time(), load_session(transaction, session_id).id),
            )
        self._worker.wake()

    def consolidate(
        self,
        session_id: str | None = None,
        *,
        on_progress: OnProgress = ignore,
        stop: threading.Event | None = None,
    ) -> None:
        """Write the titles and digests that are behind now, for one session or the whole space."""
        with self._space.read() as transaction:
            wanted = session_id and load_session(transaction, session_id).id
        self._catch_up("s.id = coalesce(?, s.id)", wanted, on_progress, stop or threading.Event())

    def reflect(
        self, subject: str, *, on_progress: OnProgress = ignore, stop: threading.Event | None = None
    ) -> Reflection:
        """Relate the subject's branches that have changed since last time, and propose insights."""
        with self._space.read() as transaction:
            subject_key, stop = find_subject(transaction, subject), stop or threading.Event()
        if subject_key is None:
            return Reflection()
        self._catch_up("subject_key = ?", subject_key, on_progress, stop)
        return self._reflector.reflect(self._space, subject_key, on_progress, stop)

    def _catch_up(
        self, where: str, binding: object, on_progress: OnProgress, stop: threading.Event
    ) -> None:
        with self._space.read() as transaction:
            behind = transaction.column(
                f"""SELECT s.id FROM undigested CROSS JOIN sessions s ON s.id = session_id
                    CROSS JOIN subjects ON subjects.key = subject_key
                    WHERE space = ? AND {where} ORDER BY due DESC""",
                (self._space.id, binding),
            )
        for done, each in enumerate(behind):
            on_progress(Progress("consolidating", done, len(behind)))
            self._consolidator.consolidate(self._space, each, stop)


def _in_subject(transaction: Transaction, subject: str | None) -> str:
    return (
        "true" if subject is None else f"s.subject_key = {find_subject(transaction, subject) or 0}"
    )
