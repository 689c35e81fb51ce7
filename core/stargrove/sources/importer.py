"""The side of an import that runs in a child process."""

from collections import Counter
from pathlib import Path

from stargrove.children import Caller
from stargrove.errors import StorageError, UserError
from stargrove.forest.layout import lay_out
from stargrove.forest.spaces import Space
from stargrove.forest.subjects import ensure_subject
from stargrove.memory.passages import index_new_episodes
from stargrove.progress import Progress
from stargrove.sources import chatgpt
from stargrove.sources.conversation import Conversation
from stargrove.sources.export_file import read_records
from stargrove.sources.planting import plant
from stargrove.store import changes
from stargrove.store.database import Database

# One transaction's worth. A turn that needs to write waits for no more than this.
BATCH_MESSAGES = 1000
BATCH_STARS = 2000


class Importer:
    def __init__(self, database: Path, space: str, subject: str) -> None:
        self._space, self._subject = Space(Database(database), space), subject
        self._counts: Counter[str] = Counter()
        self._batch: list[Conversation] = []
        self._new_trees: set[str] = set()
        self._grown_trees: set[str] = set()

    def run(self, caller: Caller, paths: list[Path]) -> tuple[Counter[str], list[UserError]]:
        """The counts, and why each file that could not be read to its end could not."""
        sizes = [path.stat().st_size if path.is_file() else 0 for path in paths]
        problems = []
        try:
            for number, path in enumerate(paths):
                try:
                    self._read(caller, path, sum(sizes[:number]), sum(sizes))
                except StorageError:
                    raise
                except UserError as problem:
                    problems.append(problem)
                self._commit()
            self._lay_out()
        finally:
            self._space.database.close()
        return self._counts, problems

    def _read(self, caller: Caller, path: Path, before: int, total: int) -> None:
        waiting = recognised = strange = 0
        try:
            for record, position in read_records(path):
                if not chatgpt.recognises(record):
                    strange += 1
                    continue
                recognised += 1
                conversation = chatgpt.read_conversation(record)
                if not conversation.messages:
                    self._counts["blank"] += 1
                self._batch.append(conversation)
                if (waiting := waiting + len(conversation.messages) + 1) >= BATCH_MESSAGES:
                    self._commit()
                    waiting = 0
                    caller.emit(Progress("importing", before + position, total))
        finally:
            self._counts["failed"] += strange if recognised else 0
        if not recognised:
            raise UserError(
                "{name} holds no ChatGPT conversations; choose the conversations.json of a "
                "ChatGPT export.",
                name=path.name,
            )

    def _commit(self) -> None:
        batch, self._batch = [each for each in self._batch if each.messages], []
        if not batch:
            return
        with self._space.write() as transaction:
            subject_key = ensure_subject(transaction, self._subject)
            for conversation in batch:
                if planted := plant(transaction, subject_key, conversation):
                    self._counts["conversations"] += 1
                    self._counts["messages"] += sum(not said.stand_in for said in planted.added)
                    (self._new_trees if planted.is_new else self._grown_trees).add(planted.tree_id)
            index_new_episodes(transaction)

    def _lay_out(self) -> None:
        """Gather the new trees by meaning, and untangle any that a new fork has tangled."""
        if not self._new_trees and not self._grown_trees:
            return
        with self._space.read() as transaction:
            placed = set(transaction.column("SELECT tree_id FROM sessions WHERE placed"))
            new = self._new_trees - placed
            moves = lay_out(transaction, new, self._grown_trees - new - placed)
        for start in range(0, len(moves), BATCH_STARS):
            with self._space.write() as transaction:
                for table, row_id, place in moves[start : start + BATCH_STARS]:
                    owner = "id" if table == "sessions" else "session_id"
                    for session_id in transaction.column(
                        f"UPDATE {table} SET x = ?, y = ? WHERE id = ? RETURNING {owner}",
                        (*place, row_id),
                    ):
                        changes.record(transaction, "session", session_id)
