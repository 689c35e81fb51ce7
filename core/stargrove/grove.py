"""Opens the file, and hands out the parts of the engine. It holds no rules of its own.

The forest's parts are ready at once. The rest are two thirds of the code, and are imported and
built on first use, so that a window or a short command does not wait for them.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from stargrove.dialogue.splits import Splits
from stargrove.dialogue.summaries import open_with_summary
from stargrove.forest.messages import Messages
from stargrove.forest.profiles import Profiles
from stargrove.forest.relations import Relations
from stargrove.forest.sessions import Sessions
from stargrove.forest.sky import Sky
from stargrove.forest.spaces import DEFAULT_SPACE, Space, Spaces, checked_name, open_space
from stargrove.forest.subjects import Subjects
from stargrove.forest.undo import History
from stargrove.policy.regions import require_region
from stargrove.services.later import Later
from stargrove.store.backups import Backups
from stargrove.store.changes import Changes
from stargrove.store.folders import StrPath, locate_folders
from stargrove.store.opening import open_file
from stargrove.store.preferences import PreferenceStore
from stargrove.store.unfinished import has_unfinished_work

if TYPE_CHECKING:
    from stargrove.agents.facade import Agents
    from stargrove.agents.git.reviews import Reviews
    from stargrove.archive.erasing.erasure import Erasure
    from stargrove.archive.exports import Exports
    from stargrove.archive.moving.trees import Trees
    from stargrove.archive.storage import Storage
    from stargrove.dialogue.branches import Branches
    from stargrove.dialogue.chat import Chat
    from stargrove.dialogue.digests import Digests
    from stargrove.dialogue.extensions import Confirm, Consolidate, Model, Tool, TurnHook
    from stargrove.dialogue.insights import Insights
    from stargrove.dialogue.skills import Skills
    from stargrove.dialogue.toolbox import Tools
    from stargrove.memory.episodes import Episodes
    from stargrove.memory.facade import MemoryFacade
    from stargrove.memory.index import Index
    from stargrove.memory.memories import Memories
    from stargrove.memory.receipts import Receipts
    from stargrove.models.library.models import Models
    from stargrove.models.remote.providers import Providers
    from stargrove.policy.facade import Policy
    from stargrove.policy.labels import Labels
    from stargrove.services.assembly import Services
    from stargrove.serving.facade import Serving
    from stargrove.sources.connectors.facade import Connectors
    from stargrove.sources.documents.folders import Folders
    from stargrove.sources.imports import Imports
    from stargrove.support.facade import Support


class Grove:
    """One space of the user's file. Calls block, and may come from any thread.

    The folders default to `STARGROVE_DATA_DIR` and `STARGROVE_MODELS_DIR`, and then to the user's
    own. The space defaults to `STARGROVE_SPACE`, and then to `default`. Close it when done, or use
    it in a `with` block.

    `model` answers in sessions that name no other, `tools` join the built-in ones, and `confirm`
    says whether one may run. `consolidate` writes digests. `before_turn` gets each question once it
    is stored, and `after_turn` each answer that is returned.
    """

    agents: Agents
    branches: Branches
    chat: Chat
    connectors: Connectors
    digests: Digests
    episodes: Episodes
    erasure: Erasure
    exports: Exports
    folders: Folders
    imports: Imports
    index: Index
    insights: Insights
    labels: Labels
    memories: Memories
    memory: MemoryFacade
    models: Models
    policy: Policy
    providers: Providers
    receipts: Receipts
    reviews: Reviews
    serving: Serving
    skills: Skills
    support: Support
    tools: Tools
    trees: Trees

    def __init__(
        self,
        data_dir: StrPath | None = None,
        *,
        models_dir: StrPath | None = None,
        space: str | None = None,
        model: Model | None = None,
        tools: Sequence[Tool] = (),
        consolidate: Consolidate | None = None,
        confirm: Confirm | None = None,
        before_turn: TurnHook | None = None,
        after_turn: TurnHook | None = None,
    ) -> None:
        folders = locate_folders(data_dir, models_dir)
        if space is None:
            space = os.environ.get("STARGROVE_SPACE") or DEFAULT_SPACE
        self.data_dir: Path = folders.data
        self.models_dir: Path = folders.models
        with ExitStack() as parts:
            database, holder = parts.enter_context(open_file(folders))
            compartment = open_space(database, space)
            require_region(compartment)

            self.preferences = PreferenceStore(database)
            self.backups = Backups(data_dir)
            self._enter(compartment)

            def build() -> Services:
                from stargrove.services.assembly import Services

                return Services(
                    compartment,
                    holder,
                    folders,
                    self.preferences,
                    model=model,
                    tools=tools,
                    consolidate=consolidate,
                    confirm=confirm,
                    before_turn=before_turn,
                    after_turn=after_turn,
                )

            self._database, self._chosen_folders = database, (data_dir, models_dir)
            self._services = services = Later(build)
            self._later_parts: Callable[[], object] = lambda: services.get().own
            parts.callback(self._services.close)
            # A program's own tools are checked as the services are built.
            if tools or has_unfinished_work(database, folders):
                self._services.get()
            self._parts = parts.pop_all()

    def _enter(self, compartment: Space) -> None:
        self.changes = Changes(compartment.database, compartment.id)
        self.spaces = Spaces(compartment)
        self.subjects = Subjects(compartment)
        self.sessions = Sessions(compartment, self.preferences, open_with_summary)
        self.profiles = Profiles(compartment)
        self.relations = Relations(compartment)
        self.messages = Messages(compartment)
        self.splits = Splits(compartment)
        self.sky = Sky(compartment)
        self.history = History(compartment)

    def in_space(self, name: str) -> Grove:
        """Another space, on this Grove's models and worker. It lasts until this Grove is closed.

        One that does not exist reads as empty; `spaces.create` it before storing anything.
        """
        other, compartment = object.__new__(Grove), Space(self._database, checked_name(name))
        require_region(compartment)
        vars(other).update(vars(self), _parts=ExitStack())
        other._enter(compartment)
        other._later_parts = cache(lambda: self._services.get().parts_of(compartment))
        return other

    @cached_property
    def storage(self) -> Storage:
        from stargrove.archive.storage import Storage

        data_dir, models_dir = self._chosen_folders
        return Storage(data_dir, models_dir=models_dir)

    if not TYPE_CHECKING:  # or a misspelt part would pass the type checker

        def __getattr__(self, name: str) -> Any:
            if name not in Grove.__annotations__:
                raise AttributeError(f"A Grove has no part {name!r}.", name=name, obj=self)
            return getattr(self._later_parts(), name)

        def __dir__(self) -> list[str]:
            return [*super().__dir__(), *Grove.__annotations__]

    def self_test(self) -> dict[str, str]:
        """Check the file and load llama.cpp. Returns their versions, or raises UserError."""
        return {"sqlite": self._database.check(), "llama_cpp": self._services.get().check()}

    def close(self) -> None:
        """Stop running turns, save the branch cache and end every child process."""
        self._parts.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
