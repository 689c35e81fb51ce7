"""The public parts of one space. They are cheap, since all that costs is shared."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from stargrove.archive.erasing.erasure import Erasure
from stargrove.archive.exports import Exports
from stargrove.archive.moving.trees import Trees
from stargrove.dialogue.answering import Answering
from stargrove.dialogue.branches import Branches
from stargrove.dialogue.builtin_tools import BuiltinTools
from stargrove.dialogue.chat import Chat
from stargrove.dialogue.condensing import Condenser
from stargrove.dialogue.digests import Digests
from stargrove.dialogue.extensions import Confirm, Tool, TurnHooks
from stargrove.dialogue.insights import Insights
from stargrove.dialogue.recollection import Recollection
from stargrove.dialogue.siblings import Siblings
from stargrove.dialogue.skills import Skills
from stargrove.dialogue.splitting import Splitter
from stargrove.dialogue.toolbox import Toolbox, Tools
from stargrove.dialogue.topics import TopicWatch
from stargrove.forest.spaces import Space
from stargrove.memory.episodes import Episodes
from stargrove.memory.facade import MemoryFacade
from stargrove.memory.index import Index
from stargrove.memory.memories import Memories
from stargrove.memory.receipts import Receipts
from stargrove.models.library.models import Models
from stargrove.models.remote.providers import Providers
from stargrove.policy.facade import Policy
from stargrove.policy.labels import Labels
from stargrove.services.shared import Shared
from stargrove.serving.compiles import Compiles, compile_handlers
from stargrove.serving.facade import Serving
from stargrove.sources.connectors.facade import Connectors
from stargrove.sources.documents.folders import Folders, folder_handlers
from stargrove.sources.imports import Imports
from stargrove.store.jobs import Handler
from stargrove.support.facade import Support
from stargrove.support.handoffs import Handoffs

if TYPE_CHECKING:
    from stargrove.agents.facade import Agents
    from stargrove.agents.git.reviews import Reviews


class SpaceParts:
    def __init__(
        self,
        space: Space,
        shared: Shared,
        tools: Sequence[Tool],
        confirm: Confirm | None,
        hooks: TurnHooks,
    ) -> None:
        self._space, self._shared = space, shared
        preferences, worker, notary = shared.preferences, shared.worker, shared.notary
        retriever, tokenizers = shared.retriever.in_space(space), shared.tokenizers

        self.models = Models(shared.shelf, shared.selection, shared.runtime, preferences)
        self.providers = Providers(shared.directory, preferences)
        self.labels, self.policy = Labels(space, shared.scanner), Policy(space)

        self.episodes, self.memories = Episodes(space), Memories(space)
        self.memory = MemoryFacade(space, retriever, tokenizers, notary, shared.upkeep)
        self.index = Index(space.database, preferences, shared.upkeep, worker)
        handoffs = Handoffs(space, shared.screen, notary, tokenizers)
        self.receipts = Receipts(space, notary, retriever, tokenizers, handoffs.replay)
        self.support = Support(space, handoffs)

        self.digests = Digests(space, shared.consolidator, shared.reflector, worker)
        self.insights = Insights(space)
        self.branches = Branches(space, Siblings(space, retriever))
        answerers, skills = shared.answerers, shared.skills
        splitter = Splitter(space, preferences, TopicWatch(shared.embedders, shared.likeness))
        toolbox = Toolbox(BuiltinTools(splitter, retriever, skills), tools, confirm)
        self.skills, self.tools = Skills(space, skills), Tools(space, toolbox)
        condenser = Condenser(space.database, answerers, toolbox, tokenizers, shared.background)
        recollection = Recollection(space, retriever, notary)
        answering = Answering(
            space, preferences, answerers, condenser, recollection, toolbox, splitter
        )
        self.chat = Chat(
            space, answerers, answering, self.branches, skills, hooks, shared.running, worker
        )

        self.trees, self.exports = Trees(space), Exports(space)
        self.erasure = Erasure(space, shared.eraser)
        self.imports = Imports(space)
        self.folders = Folders(space, preferences, shared.folders.locks)
        self.connectors = Connectors(space, shared.directory.keys)

        compiles = Compiles(space, shared.compiler, shared.pay, worker)
        self.serving = Serving(
            space, shared.folders, retriever, tokenizers, notary, handoffs, compiles
        )
        # Each of these serves every space, whichever made it.
        self.handlers: dict[str, Handler] = (
            condenser.handlers() | folder_handlers(self.folders) | compile_handlers(compiles)
        )

    @cached_property
    def agents(self) -> "Agents":
        """Built on first use, since most runs of the app start no agent."""
        from stargrove.agents.backends.builtin.backend import BuiltinBackend
        from stargrove.agents.backends.registry import Backends
        from stargrove.agents.drafting import Drafter
        from stargrove.agents.facade import Agents
        from stargrove.agents.launching import ensure_runner
        from stargrove.agents.running.prompts import StepPrompts
        from stargrove.agents.skill import AgentSkill

        space, shared = self._space, self._shared
        return Agents(
            space,
            Backends(BuiltinBackend(shared.answerers, shared.directory), shared.directory),
            Drafter(space, shared.background),
            StepPrompts(shared.folders.step_prompts),
            partial(ensure_runner, shared.folders),
            AgentSkill(space.id, shared.folders),
        )

    @cached_property
    def reviews(self) -> "Reviews":
        from stargrove.agents.git.reviews import Reviews

        return Reviews(self._space)
