"""Sessions and messages as callers see them, and how they are read from the file."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from stargrove.errors import NotFound, SessionBusy
from stargrove.forest.lineage import NODE_COLUMNS, Node, ancestor_at, leads_to
from stargrove.models.exchange import Ending, ModelSettings, Role
from stargrove.store.database import Bindings, Row, Transaction

Status = Literal["active", "archived", "trashed"]
Recall = Literal["other_trees", "subject", "off"]


@dataclass(frozen=True)
class Session:
    """A named branch. `length` counts the messages on its path, inherited ones too.

    A fork is `answering` too while the answer that it starts from is being written. One that is
    `clean` inherits no messages. With no list of `skills` it has them all, and with no list of
    `tools` it has them all if its model is known to call tools.
    """

    id: str
    subject: str
    tree_id: str
    parent_id: str | None
    fork_point: str | None
    tip: str | None
    length: int
    title: str
    digest: str
    system_prompt: str
    draft: str
    recall: Recall
    remembered: bool
    clean: bool
    pinned: bool
    answering: bool
    status: Status
    settings: ModelSettings
    created_at: datetime
    active_at: datetime
    scope: str
    tools: tuple[str, ...] | None
    skills: tuple[str, ...] | None
    draft_brings: tuple[str, ...]


@dataclass(frozen=True)
class Message:
    """One node of the tree, owned by `session_id`.

    `ending` is None for the user's messages and for an answer that is still being written.
    `left_out` is how many messages did not fit in this answer's prompt, and `summarised` how many
    a summary stood for.
    An `erased` one is an empty node, which keeps its place for what follows it.
    `cost` is in US dollars. A figure that is unknown is None, never zero.
    """

    id: str
    session_id: str
    parent_id: str | None
    depth: int
    role: Role
    text: str
    reasoning: str
    ending: Ending | None
    model: str | None
    prompt_tokens: int | None
    cached_tokens: int | None
    answer_tokens: int | None
    cost: float | None
    left_out: int
    summarised: int
    receipt_id: str | None
    bookmarked: bool
    occurred_at: datetime
    erased: bool = False


_MESSAGE_COLUMNS = """m.id, m.session_id, m.parent_id, m.depth, m.role, e.text, m.reasoning,
    m.ending, m.model, m.prompt_tokens, m.cached_tokens, m.answer_tokens, m.cost, m.left_out,
    m.summarised, m.receipt_id, m.id IN bookmarks, e.occurred_at, e.state = 'erased'"""


_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def moment(seconds: float) -> datetime:
    # On Windows, `fromtimestamp` knows only the years 1970 to 3000.
    return _EPOCH + timedelta(0, seconds)


def stored_names(names: Sequence[str] | None) -> str | None:
    if isinstance(names, str):
        raise TypeError("give a list of names, not one string")
    return None if names is None else json.dumps(list(dict.fromkeys(names)))


def select_sessions(transaction: Transaction, where: str, bindings: Bindings) -> list[Session]:
    """`where` speaks of the session as `s`, and may end in ORDER BY and LIMIT."""
    rows = transaction.all(
        f"""SELECT s.id, subjects.id, s.tree_id,
                   (SELECT id FROM sessions WHERE id = s.parent_id AND NOT erased),
                   s.fork_point, s.tip,
                   coalesce(tip.depth + 1, 0), coalesce(titles.text, ''),
                   coalesce((SELECT text FROM digests WHERE id = s.digest_id), ''),
                   s.system_prompt, s.draft, s.recall, s.remembered, s.pinned,
                   s.starts_with != 'history' AND s.parent_id IS NOT NULL,
                   EXISTS (SELECT 1 FROM turns WHERE session_id = s.id OR answer_id = s.tip),
                   s.status, s.settings, s.created_at, s.active_at,
                   coalesce((SELECT text FROM system_prompts WHERE id = s.scope_id), ''),
                   s.tools, s.skills, s.draft_brings
            FROM sessions s CROSS JOIN subjects ON subjects.key = s.subject_key
            LEFT JOIN messages tip ON tip.id = s.tip LEFT JOIN titles ON titles.id = s.title_id
            WHERE subjects.space = ? AND NOT s.erased AND {where}""",
        (transaction.space, *bindings),
    )
    return [_session(row) for row in rows]


def load_session(transaction: Transaction, session_id: str) -> Session:
    for session in select_sessions(transaction, "s.id = ?", (session_id,)):
        return session
    raise NotFound("There is no session {id}; check the id in the list of sessions.", id=session_id)


def require_quiet(session: Session) -> None:
    if session.answering:
        raise SessionBusy("This session is still being answered; wait for the answer, or stop it.")


def load_message(transaction: Transaction, message_id: str) -> Message:
    row = transaction.one(
        f"""SELECT {_MESSAGE_COLUMNS} FROM messages m JOIN episodes e USING (id)
            JOIN subjects ON subjects.key = e.subject_key WHERE m.id = ? AND space = ?""",
        (message_id, transaction.space),
    )
    if row is None:
        raise NotFound("There is no message {id}; check the id.", id=message_id)
    return _message(row)


def load_path(transaction: Transaction, last_id: str | None, start: int = 0) -> list[Message]:
    """The messages from depth `start` down to `last_id`."""
    rows = transaction.all(
        f"""WITH RECURSIVE path(id) AS (
                SELECT :last UNION ALL
                SELECT parent_id FROM path JOIN messages USING (id) WHERE depth > :start)
            SELECT {_MESSAGE_COLUMNS} FROM path
            CROSS JOIN messages m ON m.id = path.id CROSS JOIN episodes e ON e.id = m.id""",
        {"last": last_id, "start": start},
    )
    return sorted(map(_message, rows), key=lambda message: message.depth)


def left_out_of(transaction: Transaction, session_id: str) -> list[str]:
    """The messages that the user keeps from this session's model."""
    return transaction.column("SELECT message_id FROM left_out WHERE session_id = ?", (session_id,))


def inherited_at(transaction: Transaction, session: Session, depth: int) -> Node | None:
    return None if session.clean else ancestor_at(transaction, session.fork_point, depth)


def node_in_session(transaction: Transaction, session: Session, message_id: str) -> Node:
    """A message that the session wrote or inherited. No other may be used through it."""
    row = transaction.one(f"SELECT {NODE_COLUMNS} FROM messages WHERE id = ?", (message_id,))
    if row is not None:
        node = Node(*row)
        if (
            node.session_id == session.id
            or leads_to(transaction, node, session.tip)
            or inherited_at(transaction, session, node.depth) == node
        ):
            return node
    raise NotFound(
        "This session has no message {id}; check the id in its conversation.", id=message_id
    )


def _session(row: Row) -> Session:
    *plain, remembered, pinned, clean, answering, status, settings, created_at, active_at = row[:-4]
    scope, tools, skills, draft_brings = row[-4:]
    return Session(  # type: ignore[misc]
        *plain,
        remembered=bool(remembered),
        clean=bool(clean),
        pinned=bool(pinned),
        answering=bool(answering),
        status="trashed" if status == "withdrawn" else status,
        settings=ModelSettings(**json.loads(settings)),
        created_at=moment(created_at),
        active_at=moment(active_at),
        scope=scope,
        tools=tools and tuple(json.loads(tools)),
        skills=skills and tuple(json.loads(skills)),
        draft_brings=tuple(json.loads(draft_brings)),
    )


def _message(row: Row) -> Message:
    *plain, bookmarked, at, erased = row
    return Message(*plain, bookmarked=bool(bookmarked), occurred_at=moment(at), erased=bool(erased))  # type: ignore[misc]
