"""Restoring one tree. Whatever of it is here already stays as it is."""

import json
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from stargrove.archive.export_format import Record
from stargrove.archive.reading.added_agents import add_nodes
from stargrove.archive.reading.added_episodes import (
    add_insight,
    add_message,
    is_missing,
    key_is_taken,
)
from stargrove.archive.reading.batches import Batch, stored
from stargrove.archive.reading.staging import Stage
from stargrove.dialogue.bringing import SKILL
from stargrove.forest import growth
from stargrove.forest.episodes import record_sources
from stargrove.forest.lineage import leads_to, load_node
from stargrove.forest.owners import is_here
from stargrove.forest.placement import Point
from stargrove.store import changes

# The field that fills each column which erasing a session empties.
_SESSION = {
    "fork_point": "fork_point",
    "tip": "tip",
    "status": "status",
    "erased": "erased",
    "pinned": "pinned",
    "active_at": "active_at",
    "title_id": "title",
    "scope_id": "scope",
    "digest_id": "digest",
    "system_prompt": "system_prompt",
    "settings": "settings",
    "tools": "tools",
    "skills": "skills",
    "draft": "draft",
    "draft_brings": "draft_brings",
}
_ADD_SESSION = f"""
    INSERT INTO sessions (id, subject_key, tree_id, parent_id, starts_with, x, y, placed,
        created_at, recall, remembered, opened_by, {", ".join(_SESSION)})
    VALUES (:id, :subject_key, :tree, :parent, :starts_with, :x, :y, :placed, :created_at,
        :recall, :remembered, :opened_by, :{", :".join(_SESSION.values())})
    ON CONFLICT DO UPDATE SET {", ".join(f"{column} = :{of}" for column, of in _SESSION.items())};
    DELETE FROM undigested WHERE session_id = :id;
    INSERT INTO undigested SELECT :id, :active_at WHERE :digest_is_behind;
    INSERT OR IGNORE INTO tree_projects SELECT :id, :project WHERE :project NOT NULL"""

# Each kind's name in `derived_from`, and its statement.
_DERIVED = {
    "prompts": ("", "system_prompts (id, session_id, text) VALUES (:id, :session, :text)"),
    "titles": (
        "title",
        "titles (id, session_id, by_user, text) VALUES (:id, :session, :by_user, :text)",
    ),
    "digests": (
        "digest",
        """digests (id, session_id, tip, author, created_at, about, concluded, open, text)
           VALUES (:id, :session, :tip, :author, :created_at, :about, :concluded, :open, :text)""",
    ),
    "summaries": (
        "summary",
        """summaries (id, tree_id, message_id, context_length, from_depth, without, author, text)
           VALUES (:id, :tree, :up_to, :context_length, :from_depth, :without, :author, :text)""",
    ),
    "splits": (
        "split",
        """splits (id, session_id, message_id, fork_point, state, child_id, x, y, profile, title,
                   scope, prompt)
           VALUES (:id, :session, :message, :fork_point, :state, :child, :x, :y, :profile, :title,
                   :scope, :prompt)""",
    ),
}


class TreeRestorer:
    """`shift` moves the trees that are new here. `advance` is called for each episode."""

    def __init__(
        self, stage: Stage, shift: Point, advance: Callable[[], None], batch: Batch, tree_id: str
    ) -> None:
        self._stage, self._shift, self._advance = stage, shift, advance
        self._batch, self._transaction, self._tree_id = batch, batch.transaction, tree_id
        self._sessions = {each["id"]: each for each in stage.records("sessions", tree_id)}
        # A local-only subject that the tree is not in here, whose rule its new messages still keep.
        self._kept_by: int | None = None

    def restore(self) -> None:
        transaction = self._transaction
        arriving = {
            session_id
            for session_id, session in self._sessions.items()
            if (erased := self._cell(session_id, "erased")) is None or erased > session["erased"]
        }
        if not arriving and not self._lacks_an_episode():
            return
        subject_key = self._settle()
        staying = [each for each in self._sessions.values() if each["id"] not in arriving]
        absent = {
            (session["id"], field)
            for session in staying
            for field in ("tip", "title", "scope", "digest")
            if session[field] and self._is_absent(session[field])
        }
        for session in self._sessions.values():
            if session["id"] in arriving:
                self._add_session(session, subject_key)
        self._add_episodes(subject_key)
        self._add_derived()
        add_nodes(transaction, self._stage, self._tree_id)
        for session_id, field in absent:
            self._catch_up(self._sessions[session_id], field)
        for session in self._sessions.values():
            if session["parent"] in arriving:
                self._hang(session["id"], session["parent"])
        self._batch.counts["conversations"] += any(
            each["status"] != "withdrawn" for each in self._sessions.values()
        )
        changes.record(transaction, "tree", self._tree_id)

    def _cell(self, session_id: str, column: str) -> Any:
        return self._transaction.value(f"SELECT {column} FROM sessions WHERE id = ?", (session_id,))

    def _is_absent(self, record_id: str) -> bool:
        state = self._transaction.value("SELECT state FROM episodes WHERE id = ?", (record_id,))
        return state == "erased" or not is_here(self._transaction, record_id)

    def _episodes(self) -> Iterator[Record]:
        return chain(
            *(self._stage.records(kind, self._tree_id) for kind in ("messages", "insights"))
        )

    def _lacks_an_episode(self) -> bool:
        for episode in self._episodes():
            if is_missing(self._transaction, episode):
                return True
            self._advance()
        return False

    def _settle(self) -> int:
        """A tree that is here grows where it now is: in that subject, and around that place."""
        root = self._sessions[self._tree_id]
        found = "SELECT subject_key, x, y FROM sessions WHERE id = ?"
        if (here := self._transaction.one(found, (self._tree_id,))) is None:
            return self._batch.subject_key(root["subject"])
        self._shift = here[1] - root["x"], here[2] - root["y"]
        if self._batch.is_local_only(root["subject"]):
            self._kept_by = self._batch.subject_key(root["subject"])
        return int(here[0])

    def _placed(self, record: Record) -> Record:
        return record | {"x": record["x"] + self._shift[0], "y": record["y"] + self._shift[1]}

    def _add_session(self, session: Record, subject_key: int) -> None:
        transaction = self._transaction
        brings = [
            each
            for each in session["draft_brings"]
            if each.startswith(SKILL) or self._stage.has(each) or is_here(transaction, each)
        ]
        transaction.run(
            _ADD_SESSION,
            self._placed(session)
            | {name: stored(session[name]) for name in ("settings", "tools", "skills")}
            | {"subject_key": subject_key, "draft_brings": stored(brings)},
        )
        transaction.run_many(
            "INSERT OR IGNORE INTO left_out VALUES (?, ?)",
            [(session["id"], each) for each in session["left_out"]],
        )
        for former in session["imported_into"]:
            if (key := self._batch.named_subject(former["subject"])) not in (None, subject_key):
                transaction.run(
                    "INSERT OR IGNORE INTO former_imports VALUES (?, ?, ?)",
                    (key, former["idempotency_key"], self._tree_id),
                )
        changes.record(transaction, "session", session["id"])

    def _add_episodes(self, subject_key: int) -> None:
        """Beside another import of the same conversation, its keys step aside, as in a move."""
        transaction = self._transaction
        is_beside = any(
            key_is_taken(transaction, subject_key, each["idempotency_key"], each["id"])
            for each in self._episodes()
        )
        prefix = f"beside:{self._tree_id}:" if is_beside else ""
        for episode in self._episodes():
            if is_missing(transaction, episode):
                if "role" in episode:
                    receipt = episode["receipt"] if self._stage.has(episode["receipt"]) else None
                    add_message(self._batch, episode | {"receipt": receipt}, subject_key, prefix)
                else:
                    add_insight(self._batch, episode, subject_key, prefix)
                if self._kept_by not in (None, subject_key):
                    transaction.run(
                        "INSERT OR IGNORE INTO answer_subjects VALUES (?, ?)",
                        (episode["id"], self._kept_by),
                    )
            self._advance()

    def _add_derived(self) -> None:
        for kind, (derived_kind, statement) in _DERIVED.items():
            for record in self._stage.records(kind, self._tree_id):
                if kind == "splits":
                    record = self._placed(record)
                elif kind == "summaries":
                    record["without"] = json.dumps(sorted(record["without"]))
                if self._transaction.run(f"INSERT OR IGNORE INTO {statement}", record):
                    sources = record.get("sources", ())
                    record_sources(self._transaction, derived_kind, record["id"], sources)

    def _catch_up(self, session: Record, field: str) -> None:
        """A session that was here takes what has just arrived, unless it has its own."""
        transaction, column = self._transaction, field if field == "tip" else f"{field}_id"
        own = self._cell(session["id"], column)
        if self._cell(session["id"], "erased OR id IN (SELECT session_id FROM turns)"):
            return
        if field == "tip" and (
            own is None or leads_to(transaction, load_node(transaction, own), session["tip"])
        ):
            active_at = max(session["active_at"], self._cell(session["id"], "active_at"))
            growth.update_session(
                transaction, session["id"], tip=session["tip"], active_at=active_at
            )
        elif own is None or transaction.value(
            "SELECT NOT by_user FROM titles WHERE id = ?", (own,)
        ):
            growth.update_session(transaction, session["id"], **{column: session[field]})

    def _hang(self, session_id: str, parent_id: str) -> None:
        """Erasing a session gave its forks to an ancestor. They go back to it."""
        now = self._cell(session_id, "parent_id")
        if now == parent_id:
            return
        above = [parent_id]
        while (ancestor := self._cell(above[-1], "parent_id")) not in (None, session_id):
            above.append(ancestor)
        if ancestor is None and now in above:
            growth.update_session(self._transaction, session_id, parent_id=parent_id)
