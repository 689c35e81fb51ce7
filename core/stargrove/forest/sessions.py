"""What a user does to sessions."""

import builtins
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from stargrove.errors import UserError
from stargrove.forest import growth
from stargrove.forest.episodes import require_storable
from stargrove.forest.kept import keep_text
from stargrove.forest.placement import Point
from stargrove.forest.profiles import apply_profile, load_profile
from stargrove.forest.records import (
    Session,
    Status,
    load_session,
    node_in_session,
    select_sessions,
    stored_names,
)
from stargrove.forest.sky import require_in_sky
from stargrove.forest.spaces import Space
from stargrove.forest.subjects import DEFAULT_SUBJECT, ensure_subject, find_subject
from stargrove.forest.undo import Action, Step, undoable
from stargrove.models.exchange import ModelSettings
from stargrove.store.database import Transaction
from stargrove.store.preferences import PreferenceStore

MAX_TITLE_LENGTH, MAX_SCOPE_LENGTH = 500, 4000

# Gives a new fork a summary of its parent's path to start from.
OpenWithSummary = Callable[[Transaction, Session], None]

# An undone session counts as trash if anything typed in it would otherwise be out of reach.
_IN_TRASH = """(s.status = 'trashed' OR s.status = 'withdrawn' AND (s.draft != ''
    OR EXISTS (SELECT 1 FROM messages WHERE session_id = s.id)))"""


class Sessions:
    """`grove.sessions`. An unknown id, or another space's, raises NotFound."""

    def __init__(
        self, space: Space, preferences: PreferenceStore, open_with_summary: OpenWithSummary
    ) -> None:
        self._space, self._preferences = space, preferences
        self._open_with_summary = open_with_summary

    def get(self, session_id: str) -> Session:
        with self._space.read() as transaction:
            return load_session(transaction, session_id)

    def list(
        self, subject: str | None = None, *, status: Status = "active", limit: int | None = None
    ) -> builtins.list[Session]:
        """Pinned sessions first, then the most recently active."""
        where, bindings = (_IN_TRASH, []) if status == "trashed" else ("s.status = ?", [status])
        with self._space.read() as transaction:
            if subject is not None:
                where += f" AND s.subject_key = {find_subject(transaction, subject) or 0}"
            return select_sessions(
                transaction,
                f"{where} ORDER BY s.pinned DESC, s.active_at DESC LIMIT ?",
                [*bindings, -1 if limit is None else limit],
            )

    def ancestors(self, session_id: str) -> builtins.list[Session]:
        """From the root down to the parent, archived and trashed ones too."""
        with self._space.read() as transaction:
            line = [load_session(transaction, session_id)]
            while line[-1].parent_id is not None:
                line.append(load_session(transaction, line[-1].parent_id))
        return line[:0:-1]

    def forks_at(self, message_id: str) -> builtins.list[Session]:
        """Those on the map that branch off after a message, oldest first."""
        with self._space.read() as transaction:
            where = "s.fork_point = ? AND s.status = 'active' ORDER BY s.created_at"
            return select_sessions(transaction, where, (message_id,))

    def cost(self, session_id: str) -> float | None:
        """In US dollars, of all its own answers whose cost is known. None if none is."""
        with self._space.read() as transaction:
            total: float | None = transaction.value(
                "SELECT sum(cost) FROM messages WHERE session_id = ?",
                (load_session(transaction, session_id).id,),
            )
        return total

    def create(
        self,
        subject: str = DEFAULT_SUBJECT,
        *,
        title: str = "",
        system_prompt: str | None = None,
        settings: ModelSettings | None = None,
        scope: str = "",
        profile: str | None = None,
        position: Point | None = None,
    ) -> Session:
        """Start a tree. Without a title, the first message gives it one."""
        require_in_sky(position)
        default_prompt = self._preferences.get().system_prompt
        with undoable(self._space, "create") as step:
            session_id = growth.insert_root(
                step.transaction,
                ensure_subject(step.transaction, subject),
                status="withdrawn",
                created_at=time.time(),
                position=position,
            )
            stored = growth.stored_settings(settings or ModelSettings())
            growth.update_session(
                step.transaction, session_id, settings=stored, system_prompt=default_prompt
            )
            return light(step, session_id, title, scope, profile, system_prompt)

    def fork(
        self,
        session_id: str,
        at: str | None = None,
        *,
        clean: bool = False,
        summary: bool = False,
        title: str = "",
        scope: str = "",
        profile: str | None = None,
        system_prompt: str | None = None,
        position: Point | None = None,
    ) -> Session:
        """Branch after the message `at`, or after the tip. Nothing is copied.

        A `clean` fork starts with no history, and one with `summary` with a summary of it.
        The prompt and settings are the parent's, under the profile's, under the fork's own.
        """
        if clean and summary:
            raise UserError("A fork starts clean or from a summary, not both; choose one.")
        require_in_sky(position)
        with undoable(self._space, "fork") as step:
            parent = load_session(step.transaction, session_id)
            fork_id = growth.insert_fork(
                step.transaction,
                parent.id,
                parent.tip if at is None else node_in_session(step.transaction, parent, at).id,
                status="withdrawn",
                created_at=time.time(),
                clean=clean or summary,
                position=position,
            )
            if summary:
                self._open_with_summary(step.transaction, load_session(step.transaction, fork_id))
            return light(step, fork_id, title, scope, profile, system_prompt)

    def rename(self, session_id: str, title: str) -> None:
        with undoable(self._space, "rename") as step:
            if load_session(step.transaction, session_id).title != title:
                step.set(session_id, "title_id", _own_title(step.transaction, session_id, title))

    def pin(self, session_id: str, pinned: bool = True) -> None:
        with undoable(self._space, "pin") as step:
            step.set(load_session(step.transaction, session_id).id, "pinned", int(pinned))

    def archive(self, session_id: str) -> None:
        """Take a star off the map without deleting it."""
        self._set_status("archive", session_id, "archived")

    def trash(self, session_id: str) -> None:
        """Move one session to the trash. Its forks stay, with their whole history."""
        self._set_status("trash", session_id, "trashed")

    def restore(self, session_id: str) -> None:
        """Bring a session back from the archive or the trash."""
        self._set_status("restore", session_id, "active")

    def configure(self, session_id: str, **settings: Any) -> None:
        """Set the named fields of ModelSettings; None goes back to the default."""
        with self._space.write() as transaction:
            updated = replace(load_session(transaction, session_id).settings, **settings)
            growth.update_session(transaction, session_id, settings=growth.stored_settings(updated))

    def set_system_prompt(self, session_id: str, text: str) -> None:
        self._set_text(session_id, "system_prompt", text)

    def set_scope(self, session_id: str, text: str) -> None:
        """What the session is for. Its model reads that where the session's own messages begin."""
        with self._space.write() as transaction:
            give_scope(transaction, load_session(transaction, session_id).id, text)

    def save_draft(self, session_id: str, text: str, bring: Sequence[str] | None = None) -> None:
        """Keep unsent text, and any list of what it will `bring`. Sending clears the draft."""
        brings = {} if bring is None else {"draft_brings": stored_names(bring)}
        self._set_text(session_id, "draft", text, **brings)

    def _set_text(self, session_id: str, column: str, text: str, **more: object) -> None:
        require_storable(text)
        with self._space.write() as transaction:
            session = load_session(transaction, session_id)
            growth.update_session(transaction, session.id, **{column: text}, **more)

    def _set_status(self, action: Action, session_id: str, status: Status) -> None:
        with undoable(self._space, action) as step:
            step.set(load_session(step.transaction, session_id).id, "status", status)


def light(
    step: Step,
    session_id: str,
    title: str = "",
    scope: str = "",
    profile: str | None = None,
    system_prompt: str | None = None,
) -> Session:
    """Put a new session on the map. Undoing this step is all that undoing its creation takes."""
    title_id = _own_title(step.transaction, session_id, title)
    growth.update_session(step.transaction, session_id, title_id=title_id)
    give_scope(step.transaction, session_id, scope)
    if profile is not None:
        apply_profile(step.transaction, session_id, load_profile(step.transaction, profile))
    if system_prompt is not None:
        require_storable(system_prompt)
        growth.update_session(step.transaction, session_id, system_prompt=system_prompt)
    step.set(session_id, "status", "active")
    return load_session(step.transaction, session_id)


def give_scope(transaction: Transaction, session_id: str, typed: str) -> None:
    if len(typed) > MAX_SCOPE_LENGTH:
        raise UserError(
            "A scope holds at most {limit} characters; shorten it.", limit=MAX_SCOPE_LENGTH
        )
    scope_id = keep_text(transaction, session_id, typed.strip()) if typed.strip() else None
    growth.update_session(transaction, session_id, scope_id=scope_id)


def _own_title(transaction: Transaction, session_id: str, typed: str) -> str | None:
    title = " ".join(typed.split())
    if len(title) > MAX_TITLE_LENGTH:
        raise UserError(
            "A title holds at most {limit} characters; shorten it.", limit=MAX_TITLE_LENGTH
        )
    return growth.insert_title(transaction, session_id, title) if title else None
