"""What every space of one Grove shares: models, caches and the worker."""

from contextlib import ExitStack, suppress
from functools import partial

from stargrove.archive.erasing.eraser import ERASE_JOB, Eraser
from stargrove.archive.erasing.forgetting import Forgetting
from stargrove.dialogue.answerers import Answerers
from stargrove.dialogue.background_model import BackgroundModel
from stargrove.dialogue.consolidation import CONSOLIDATE_JOB, Consolidator
from stargrove.dialogue.digest_rows import REFLECT_JOB
from stargrove.dialogue.digest_vectors import DigestVectors
from stargrove.dialogue.extensions import Consolidate, Model
from stargrove.dialogue.reflection import Reflector
from stargrove.dialogue.running import RunningTurns
from stargrove.dialogue.skills import SkillShelf
from stargrove.errors import StorageError
from stargrove.forest.spaces import Space
from stargrove.memory.chain import Notary
from stargrove.memory.compiling import Compiler
from stargrove.memory.embedders import Embedders
from stargrove.memory.likeness import Likeness
from stargrove.memory.retrieval import Retriever
from stargrove.memory.spending import pay_within_cap
from stargrove.memory.tokens import Tokenizers
from stargrove.memory.upkeep import Upkeep
from stargrove.models.library.catalogue import load_catalogue
from stargrove.models.library.shelf import Shelf
from stargrove.models.local.runtime import LocalRuntime
from stargrove.models.remote.directory import Directory
from stargrove.models.selection import Selection
from stargrove.policy.gate import Gate
from stargrove.policy.scanning import SCAN_JOB, Scanner
from stargrove.policy.screen import Screen
from stargrove.serving.terms import EXPIRE_JOB, expire_receipts
from stargrove.store import changes
from stargrove.store import folders as places
from stargrove.store.jobs import Handler, Worker
from stargrove.store.leases import Holder
from stargrove.store.preferences import PreferenceStore
from stargrove.store.rotation import AutomaticBackups
from stargrove.store.unfinished import has_nodes_at_work
from stargrove.store.vault import Vault


class Shared:
    """`first` is the space that the Grove was opened on. `closing` takes what must be closed."""

    def __init__(
        self,
        first: Space,
        holder: Holder,
        folders: places.Folders,
        preferences: PreferenceStore,
        model: Model | None,
        consolidate: Consolidate | None,
        closing: ExitStack,
    ) -> None:
        database = first.database
        self.folders, self.preferences = folders, preferences
        self.shelf = Shelf(folders.models, database, load_catalogue())
        self.selection = selection = Selection(self.shelf, preferences)
        self.directory = Directory(database)
        self.runtime = runtime = LocalRuntime(preferences, folders.branch_cache)
        closing.callback(runtime.close)
        self.screen, self.scanner = Screen(database), Scanner(database, preferences)
        gate = Gate(self.directory, preferences, self.screen)
        closing.callback(gate.close)

        self.running = RunningTurns(database, holder)
        self.worker = Worker(database, holder, self._tend)
        closing.callback(self.worker.close)
        closing.callback(self.running.stop_all)

        self.pay = partial(pay_within_cap, database, preferences)
        self.embedders = embedders = Embedders(selection, runtime, gate, self.pay)
        self.compiler = Compiler(database, preferences, selection, runtime, gate)
        self.upkeep = Upkeep(database, preferences, self.compiler, embedders)
        self.retriever = Retriever(first, embedders, self.worker)
        self.notary, self.tokenizers = Notary(folders.receipt_key), Tokenizers(selection, runtime)
        self.likeness = likeness = Likeness(embedders)
        self._forgetting = Forgetting(runtime, likeness, self.retriever)
        self.eraser = Eraser(database, folders, self._forgetting, self.directory.keys.delete)

        self.answerers = Answerers(selection, runtime, gate, model)
        self.background = BackgroundModel(database, preferences, self.answerers, runtime)
        own_way = {first.id: consolidate} if consolidate else {}
        self.consolidator = Consolidator(
            database, preferences, self.background, embedders, likeness, own_way
        )
        vectors = DigestVectors(preferences, embedders, likeness)
        self.reflector = Reflector(database, preferences, vectors, self.background)
        self.skills = SkillShelf(folders.skills)
        self._database, self._holder = database, holder

    def start(self, more_handlers: dict[str, Handler]) -> None:
        """Put right what a crash left, and begin the background work."""
        # A full disk must not keep the user from reading.
        with suppress(StorageError):
            self.running.recover()
            self._recover_nodes()
        self.eraser.resume()
        handlers: dict[str, Handler] = {
            CONSOLIDATE_JOB: self.consolidator.job,
            ERASE_JOB: self.eraser.job,
            REFLECT_JOB: self.reflector.job,
            SCAN_JOB: self.scanner.job,
            EXPIRE_JOB: partial(expire_receipts, self._database),
            changes.TRIM_JOB: partial(changes.trim, self._database),
        }
        backups = AutomaticBackups(Vault(self.folders.data))
        self.worker.start(self.upkeep.handlers() | handlers | more_handlers, backups)

    def look_round(self) -> None:
        """Catch up with what other processes have erased, or have left by dying."""
        self._forgetting.catch_up()
        self._recover_nodes()

    def _tend(self) -> bool:
        self.look_round()
        return self.running.recover() or self.runtime.is_chatting

    def _recover_nodes(self) -> None:
        if has_nodes_at_work(self._database):
            from stargrove.agents.running.recovery import recover_nodes

            recover_nodes(self._database, self._holder, self.folders)
