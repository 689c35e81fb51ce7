"""Proposed splits, and making or dismissing them."""

import builtins
import time
from dataclasses import dataclass

from stargrove.errors import NotFound
from stargrove.forest import growth
from stargrove.forest.agent_sessions import require_own_path
from stargrove.forest.lineage import Node, leads_to, load_node
from stargrove.forest.messages import alternatives_of, move_to_new_star
from stargrove.forest.profiles import all_profiles
from stargrove.forest.records import Session, load_session, require_quiet
from stargrove.forest.sessions import light
from stargrove.forest.spaces import Space
from stargrove.forest.subjects import find_subject
from stargrove.forest.undo import Step, undoable
from stargrove.store.database import Bindings, Transaction

# Once the talk has gone on for longer, moving all of it is no longer what was proposed.
MOST_MOVED = 6


@dataclass(frozen=True)
class Split:
    """A child for `session_id`, whose star would be at `x` and `y`.

    With a `prompt`, a model asked for it while answering `message_id`. Without, that question
    changed the topic, and it moves to the child with all that followed it, in place of a scope.
    """

    id: str
    session_id: str
    message_id: str
    title: str
    scope: str
    prompt: str | None
    profile: str | None
    x: float
    y: float
    child_id: str | None


class Splits:
    """`grove.splits`"""

    def __init__(self, space: Space) -> None:
        self._space = space

    def list(
        self, subject: str | None = None, *, session_id: str | None = None
    ) -> builtins.list[Split]:
        """Those that wait for the user's word, oldest first."""
        with self._space.read() as transaction:
            key = None if subject is None else find_subject(transaction, subject) or 0
            return _proposed(
                transaction,
                "subject_key = coalesce(?, subject_key) AND session_id = coalesce(?, session_id)",
                (key, session_id),
            )

    def accept(self, split_id: str) -> Session:
        """Returns the child. A model's first prompt is its draft, and is not sent."""
        with undoable(self._space, "split") as step:
            return make_split(step, _load_proposed(step.transaction, split_id))

    def dismiss(self, split_id: str) -> None:
        with undoable(self._space, "dismiss") as step:
            split = _load_proposed(step.transaction, split_id)
            step.set(split.id, "state", "dismissed", table="splits")


def select_splits(transaction: Transaction, where: str, bindings: Bindings) -> list[Split]:
    rows = transaction.all(
        f"""SELECT splits.id, session_id, message_id, title, scope, prompt, profile, splits.x,
                   splits.y, iif(state = 'made', child_id, NULL)
            FROM splits CROSS JOIN sessions s ON s.id = session_id
            CROSS JOIN subjects ON subjects.key = subject_key
            WHERE space = ? AND {where} ORDER BY splits.rowid""",
        (transaction.space, *bindings),
    )
    return [Split(*row) for row in rows]


def make_split(step: Step, split: Split) -> Session:
    transaction, position = step.transaction, (split.x, split.y)
    parent = load_session(transaction, split.session_id)
    if split.prompt is None:
        require_quiet(parent)
        require_own_path(transaction, parent.id)
        question = load_node(transaction, split.message_id)
        child_id = move_to_new_star(step, parent, question, question.parent_id, position)
    else:
        child_id = growth.insert_fork(
            transaction,
            parent.id,
            transaction.value("SELECT fork_point FROM splits WHERE id = ?", (split.id,)),
            status="withdrawn",
            created_at=time.time(),
            position=position,
        )
        growth.update_session(transaction, child_id, draft=split.prompt)
        known = any(profile.name == split.profile for profile in all_profiles(transaction))
        light(step, child_id, split.title, split.scope, split.profile if known else None)
    transaction.run("UPDATE splits SET child_id = ? WHERE id = ?", (child_id, split.id))
    step.set(split.id, "state", "made", table="splits")
    return load_session(transaction, child_id)


def can_move(transaction: Transaction, session: Session, question: Node) -> bool:
    """Not an edit, since the messages that it stands in for could no longer be reached."""
    return (
        question.session_id == session.id
        and session.length - question.depth <= MOST_MOVED
        and len(alternatives_of(transaction, session, question)) == 1
    )


def _load_proposed(transaction: Transaction, split_id: str) -> Split:
    for split in _proposed(transaction, "splits.id = ?", (split_id,)):
        return split
    raise NotFound("That split is no longer proposed; fork the session instead.")


def _proposed(transaction: Transaction, where: str, bindings: Bindings) -> list[Split]:
    def still_applies(split: Split) -> bool:
        session, question = (
            load_session(transaction, split.session_id),
            load_node(transaction, split.message_id),
        )
        if not leads_to(transaction, question, session.tip):
            return False
        return split.prompt is not None or can_move(transaction, session, question)

    waiting = f"state = 'proposed' AND s.status = 'active' AND {where}"
    return list(filter(still_applies, select_splits(transaction, waiting, bindings)))
