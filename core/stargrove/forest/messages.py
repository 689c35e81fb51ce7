"""Reading a session's path, and choosing among its alternatives."""

import time

from stargrove.errors import UserError
from stargrove.forest import growth
from stargrove.forest.agent_sessions import require_own_path
from stargrove.forest.lineage import Node, ancestor_at, leads_to
from stargrove.forest.placement import Point
from stargrove.forest.records import (
    Message,
    Session,
    inherited_at,
    left_out_of,
    load_message,
    load_path,
    load_session,
    node_in_session,
    require_quiet,
)
from stargrove.forest.spaces import Space
from stargrove.forest.transcript import as_markdown
from stargrove.forest.undo import Step, undoable
from stargrove.store import changes
from stargrove.store.database import Transaction


class Messages:
    """`grove.messages`"""

    def __init__(self, space: Space) -> None:
        self._space = space

    def get(self, message_id: str) -> Message:
        with self._space.read() as transaction:
            return load_message(transaction, message_id)

    def path(self, session_id: str, start: int = 0, stop: int | None = None) -> list[Message]:
        """The conversation from the root, or a slice of it. Only the slice is read."""
        with self._space.read() as transaction:
            session = load_session(transaction, session_id)
            depths = range(session.length)[start:stop]
            last = ancestor_at(transaction, session.tip, depths[-1]) if depths else None
            return load_path(transaction, last.id, depths[0]) if last else []

    def alternatives(self, session_id: str, message_id: str) -> list[str]:
        """The ids of a message and its edits or retries in this session, oldest first."""
        with self._space.read() as transaction:
            session = load_session(transaction, session_id)
            node = node_in_session(transaction, session, message_id)
            return alternatives_of(transaction, session, node)

    def choose(self, session_id: str, message_id: str) -> None:
        """Make the path run through this alternative, down to the newest message under it."""
        with self._space.write() as transaction:
            session = load_session(transaction, session_id)
            require_quiet(session)
            require_own_path(transaction, session.id)
            node = node_in_session(transaction, session, message_id)
            growth.update_session(transaction, session.id, tip=_tip(transaction, session, node))

    def promote(self, session_id: str, message_id: str) -> Session:
        """Give an alternative, and all that was said after it, a star of its own."""
        with undoable(self._space, "promote") as step:
            transaction = step.transaction
            session = load_session(transaction, session_id)
            require_quiet(session)
            require_own_path(transaction, session.id)
            node = node_in_session(transaction, session, message_id)
            staying = [
                other for other in alternatives_of(transaction, session, node) if other != node.id
            ]
            if node.session_id != session.id or not staying:
                raise UserError(
                    "Only an edit or a retry made in this session can become a star; "
                    "fork from the message instead."
                )
            successor = node_in_session(transaction, session, staying[-1])
            star_id = move_to_new_star(step, session, node, _tip(transaction, session, successor))
            return load_session(transaction, star_id)

    def find(self, session_id: str, text: str) -> list[int]:
        """The depths of the messages on the path that hold `text`, in any letter case."""
        wanted = text.casefold()
        return [m.depth for m in self.path(session_id) if wanted and wanted in m.text.casefold()]

    def as_markdown(self, session_id: str, *, you: str = "You") -> str:
        with self._space.read() as transaction:
            session = load_session(transaction, session_id)
            return as_markdown(session, load_path(transaction, session.tip), you)

    def bookmark(self, message_id: str, marked: bool = True) -> None:
        with self._space.write() as transaction:
            transaction.run(
                "INSERT OR IGNORE INTO bookmarks VALUES (?)"
                if marked
                else "DELETE FROM bookmarks WHERE message_id = ?",
                (load_message(transaction, message_id).id,),
            )
            changes.record(transaction, "message", message_id)

    def bookmarks(self) -> list[Message]:
        """The last one made comes first."""
        with self._space.read() as transaction:
            ids = transaction.column(
                """SELECT message_id FROM bookmarks CROSS JOIN episodes e ON e.id = message_id
                   CROSS JOIN subjects ON key = subject_key
                   WHERE space = ? ORDER BY bookmarks.rowid DESC""",
                (self._space.id,),
            )
            return [load_message(transaction, each) for each in ids]

    def leave_out(self, session_id: str, message_id: str, left_out: bool = True) -> None:
        """Keep a message from this session's model, and its later forks'. It stays readable."""
        with self._space.write() as transaction:
            node = node_in_session(transaction, load_session(transaction, session_id), message_id)
            transaction.run(
                "INSERT OR IGNORE INTO left_out VALUES (?, ?)"
                if left_out
                else "DELETE FROM left_out WHERE session_id = ? AND message_id = ?",
                (session_id, node.id),
            )
            transaction.run(
                "INSERT OR REPLACE INTO undigested VALUES (?, unixepoch())", (session_id,)
            )
            changes.record(transaction, "message", node.id)
            changes.record(transaction, "session", session_id)

    def left_out(self, session_id: str) -> list[str]:
        with self._space.read() as transaction:
            return left_out_of(transaction, load_session(transaction, session_id).id)


def move_to_new_star(
    step: Step, session: Session, node: Node, tip_after: str | None, position: Point | None = None
) -> str:
    """Move `node` and all under it. A path that ran through it now ends at `tip_after`."""
    transaction = step.transaction
    moving, tip = _own_subtree(transaction, session, node), _tip(transaction, session, node)
    # It starts as a plain fork at its tip, which is what undoing leaves in the trash.
    star_id = growth.insert_fork(
        transaction, session.id, tip, status="withdrawn", created_at=time.time(), position=position
    )
    growth.title_after_message(
        transaction, star_id, node.id, load_message(transaction, node.id).text
    )
    transaction.run("INSERT INTO undigested VALUES (?, unixepoch())", (star_id,))
    step.set(star_id, "status", "active")
    step.set(star_id, "fork_point", node.parent_id)
    if leads_to(transaction, node, session.tip):
        step.set(session.id, "tip", tip_after)
    for moved_id in moving:
        step.set(moved_id, "session_id", star_id, table="messages")
        for fork_id in transaction.column(
            "SELECT id FROM sessions WHERE fork_point = ? AND parent_id = ?", (moved_id, session.id)
        ):
            step.set(fork_id, "parent_id", star_id)
    return star_id


def alternatives_of(transaction: Transaction, session: Session, node: Node) -> list[str]:
    inherited = inherited_at(transaction, session, node.depth)
    return transaction.column(
        """SELECT id FROM episodes WHERE id IN (
               SELECT id FROM messages WHERE parent_id IS :parent AND session_id = :session
               UNION SELECT id FROM messages WHERE id IN (:id, :inherited) AND parent_id IS :parent)
           ORDER BY seq""",
        {
            "parent": node.parent_id,
            "session": session.id,
            "id": node.id,
            "inherited": inherited and inherited.id,
        },
    )


def _own_subtree(transaction: Transaction, session: Session, node: Node) -> list[str]:
    """`node` and the session's own messages under it, oldest first."""
    return transaction.column(
        """WITH RECURSIVE below(id) AS (
               SELECT :id UNION ALL
               SELECT m.id FROM below CROSS JOIN messages m INDEXED BY messages_by_parent
               ON m.parent_id = below.id AND m.session_id = :session)
           SELECT id FROM below CROSS JOIN episodes USING (id) ORDER BY seq""",
        {"id": node.id, "session": session.id},
    )


def _tip(transaction: Transaction, session: Session, node: Node) -> str:
    """Where the session's path ends when it runs through `node`."""
    if session.tip is not None and leads_to(transaction, node, session.tip):
        return session.tip
    if session.fork_point is not None and inherited_at(transaction, session, node.depth) == node:
        node = node_in_session(transaction, session, session.fork_point)
    return _own_subtree(transaction, session, node)[-1]
