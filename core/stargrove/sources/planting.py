"""Writing a conversation into the forest as a tree of sessions.

The path that the user last looked at is the root session. A side branch in which the user said
anything becomes a star; one that holds only other answers stays an alternative.
"""

from dataclasses import dataclass

from stargrove.forest import growth
from stargrove.forest.episodes import NewEpisode, new_id
from stargrove.forest.lineage import NODE_COLUMNS, Node, child_node
from stargrove.forest.placement import next_plot
from stargrove.forest.sessions import MAX_TITLE_LENGTH
from stargrove.sources.conversation import Conversation, Said
from stargrove.store import changes
from stargrove.store.database import Transaction


@dataclass(frozen=True)
class Planted:
    added: list[Said]
    tree_id: str
    is_new: bool


def plant(transaction: Transaction, subject_key: int, conversation: Conversation) -> Planted | None:
    """Adds the messages that the subject does not have yet. None if there are none."""
    return _Planting(transaction, subject_key, conversation).run()


class _Planting:
    def __init__(
        self, transaction: Transaction, subject_key: int, conversation: Conversation
    ) -> None:
        self._transaction, self._conversation = transaction, conversation
        # The length keeps one conversation's keys from being a prefix of another's.
        self._prefix = f"{conversation.source}:{len(conversation.key)}:{conversation.key}:"
        self._subject_key = self._moved_to(subject_key) or subject_key
        self._by_key = self._already_planted()
        self._by_id = {node.id: node for node in self._by_key.values()}
        self._tips: dict[str, str | None] = {}
        self._active_at: dict[str, float] = {}

    def run(self) -> Planted | None:
        fresh = [said for said in self._conversation.messages if said.key not in self._by_key]
        if not fresh:
            return None
        is_new, root_id = not self._by_id, self._root()
        heirs, talkative = _survey(fresh, self._conversation.current_key)
        rows, stars = [], {root_id: fresh[0]}
        for said in fresh:
            parent = self._by_key.get(said.parent_key or "")
            owner, parent_id = (parent.session_id, parent.id) if parent else (root_id, None)
            on_line = heirs[said.parent_key] == said.key and self._tip(owner) == parent_id
            if not on_line and said.key in talkative:
                owner, on_line = self._star(owner, parent_id, said), True
            node = child_node(new_id(), owner, said.role, parent, self._by_id.__getitem__)
            self._by_key[said.key] = self._by_id[node.id] = node
            if on_line:
                self._tips[owner], self._active_at[owner] = node.id, said.occurred_at
                if said.role == "user" and (owner not in stars or stars[owner].role != "user"):
                    stars[owner] = said
            rows.append(self._row(said, node))
        growth.insert_messages(self._transaction, rows)
        self._finish(root_id, stars)
        return Planted(fresh, root_id, is_new)

    def _moved_to(self, subject_key: int) -> int | None:
        """A tree that the user has moved out of this subject grows where it is now."""
        key: int | None = self._transaction.value(
            """SELECT s.subject_key FROM former_imports f CROSS JOIN sessions s ON s.id = f.tree_id
               WHERE f.subject_key = ? AND idempotency_key >= ? AND idempotency_key < ?""",
            (subject_key, self._prefix, self._prefix[:-1] + ";"),
        )
        return key

    def _already_planted(self) -> dict[str, Node]:
        rows = self._transaction.all(
            f"""SELECT idempotency_key, {NODE_COLUMNS} FROM episodes JOIN messages USING (id)
                WHERE subject_key = ? AND idempotency_key >= ? AND idempotency_key < ?""",
            (self._subject_key, self._prefix, self._prefix[:-1] + ";"),
        )
        return {key.removeprefix(self._prefix): Node(*node) for key, *node in rows}

    def _root(self) -> str:
        for node in self._by_id.values():
            tree_of = "SELECT tree_id FROM sessions WHERE id = ?"
            return str(self._transaction.value(tree_of, (node.session_id,)))
        conversation = self._conversation
        root_id = growth.insert_root(
            self._transaction,
            self._subject_key,
            status="archived" if conversation.archived else "active",
            created_at=conversation.created_at,
            position=next_plot(self._transaction),
        )
        title = " ".join(conversation.title.split())[:MAX_TITLE_LENGTH]
        title_id = growth.insert_title(self._transaction, root_id, title) if title else None
        growth.update_session(
            self._transaction, root_id, title_id=title_id, pinned=conversation.pinned
        )
        return root_id

    def _star(self, parent_id: str, fork_point: str | None, first: Said) -> str:
        return growth.insert_fork(
            self._transaction,
            parent_id,
            fork_point,
            status="archived" if self._conversation.archived else "active",
            created_at=first.occurred_at,
        )

    def _tip(self, session_id: str) -> str | None:
        if session_id not in self._tips:
            tip_of = "SELECT tip FROM sessions WHERE id = ?"
            self._tips[session_id] = self._transaction.value(tip_of, (session_id,))
        return self._tips[session_id]

    def _row(self, said: Said, node: Node) -> growth.NewMessage:
        episode = NewEpisode(
            node.id,
            self._subject_key,
            self._conversation.source,
            "message",
            said.text,
            said.occurred_at,
            self._prefix + said.key,
        )
        return growth.NewMessage(episode, node, said.model, said.reasoning, said.ending)

    def _finish(self, root_id: str, first_words: dict[str, Said]) -> None:
        for session_id, active_at in self._active_at.items():
            tip = self._tips[session_id]
            growth.update_session(self._transaction, session_id, tip=tip, active_at=active_at)
        for session_id, said in first_words.items():
            message_id = self._by_key[said.key].id
            growth.title_after_message(self._transaction, session_id, message_id, said.text)
        changes.record(self._transaction, "tree", root_id)


def _survey(
    messages: list[Said], current_key: str | None
) -> tuple[dict[str | None, str], set[str]]:
    """Each message's heir, the child that carries on its session; and where the user speaks below.

    The heir leads to the current message, or else to the user's words, or else to the newest.
    """
    heirs: dict[str | None, str] = {}
    claims: dict[str, tuple[bool, bool, float]] = {}
    talkative: set[str] = set()
    for said in reversed(messages):
        heir = heirs.get(said.key)
        is_current, _, newest = claims[heir] if heir else (False, False, said.occurred_at)
        if said.role == "user":
            talkative.add(said.key)
        if said.key in talkative and said.parent_key is not None:
            talkative.add(said.parent_key)
        claims[said.key] = is_current or said.key == current_key, said.key in talkative, newest
        rival = heirs.get(said.parent_key)
        if rival is None or claims[said.key] > claims[rival]:
            heirs[said.parent_key] = said.key
    return heirs, talkative
