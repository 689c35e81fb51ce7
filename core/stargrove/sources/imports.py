"""Bringing in a history."""

import threading
from dataclasses import dataclass
from pathlib import Path

from stargrove.children import Child, ChildDied
from stargrove.errors import UserError
from stargrove.forest.spaces import Space, checked_name
from stargrove.forest.subjects import DEFAULT_SUBJECT, ensure_subject
from stargrove.memory.passages import index_new_episodes
from stargrove.progress import OnProgress, ignore
from stargrove.sources.example import example_conversations
from stargrove.sources.planting import plant
from stargrove.store.folders import StrPath


@dataclass(frozen=True)
class ImportReport:
    """The conversations and messages that were added, and the conversations that were skipped.

    `problems` says why each file that could not be read to its end could not.
    """

    conversations: int = 0
    messages: int = 0
    blank: int = 0
    failed: int = 0
    problems: tuple[UserError, ...] = ()


class Imports:
    """`grove.imports`"""

    def __init__(self, space: Space) -> None:
        self._space = space

    def run(
        self,
        *paths: StrPath,
        subject: str = DEFAULT_SUBJECT,
        on_progress: OnProgress = ignore,
        stop: threading.Event | None = None,
    ) -> ImportReport:
        """Import ChatGPT's `conversations.json`, or its shards, adding only what is new.

        If no file yields anything and one has a problem, that problem is raised. After Cancelled,
        the conversations so far stay, and running again adds the rest.
        """
        files = [Path(path).expanduser().absolute() for path in paths]
        place = self._space.database.path, self._space.id, checked_name(subject)
        try:
            with Child("stargrove.sources.importer:Importer", *place) as child:
                counts, problems = child.call("run", files).result(on_progress, stop)
        except ChildDied as error:
            raise UserError(
                "The import stopped unexpectedly; run it again, and it will add what is missing."
            ) from error
        if len(problems) == len(files) > 0 and not counts.total():
            raise problems[0]
        return ImportReport(**counts, problems=tuple(problems))

    def example(self, subject: str = "examples", *, language: str = "en") -> None:
        """Plant three small example trees, in English or Chinese. Planting again adds nothing."""
        with self._space.write() as transaction:
            for conversation in example_conversations(language):
                plant(transaction, ensure_subject(transaction, subject), conversation)
            index_new_episodes(transaction)
