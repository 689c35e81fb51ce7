"""What the runner needs of the engine.

It starts no worker, and so never takes the jobs lock. Jobs belong to the process that the user
talks to, which can interrupt them for a turn.
"""

from collections.abc import Callable
from contextlib import ExitStack

from stargrove.agents.backends.builtin.backend import BuiltinBackend, settings_for
from stargrove.agents.backends.registry import BUILTIN, Backends
from stargrove.agents.briefing import Briefer
from stargrove.agents.records import Assignment
from stargrove.agents.running.equipment import Equipment
from stargrove.agents.running.prompts import StepPrompts
from stargrove.agents.running.runner import Runner
from stargrove.agents.tools import NodeTools
from stargrove.forest.spaces import DEFAULT_SPACE, Space
from stargrove.services.shared import Shared
from stargrove.store.database import Database
from stargrove.store.folders import Folders
from stargrove.store.leases import Holder
from stargrove.store.preferences import PreferenceStore


def build_runner(
    database: Database, holder: Holder, folders: Folders, closing: ExitStack
) -> Runner:
    first, preferences = Space(database, DEFAULT_SPACE), PreferenceStore(database)
    shared = Shared(first, holder, folders, preferences, None, None, closing)
    return Runner(database, holder, equipper(shared), shared.look_round)


def equipper(shared: Shared) -> Callable[[Space], Equipment]:
    answerers, directory = shared.answerers, shared.directory
    backends = Backends(BuiltinBackend(answerers, directory), directory)
    prompts = StepPrompts(shared.folders.step_prompts)

    def is_free(assignment: Assignment) -> bool:
        if assignment.backend != BUILTIN:
            return False
        answerer = answerers.choose(settings_for(assignment))
        return not answerer.has_provider or directory.is_own(answerer.name)

    def equip(space: Space) -> Equipment:
        retriever = shared.retriever.in_space(space)
        briefer = Briefer(space, retriever, answerers, shared.notary)
        return Equipment(
            backends.get,
            is_free,
            lambda node_id: NodeTools(space, node_id).all(),
            briefer.brief,
            prompts,
        )

    return equip
