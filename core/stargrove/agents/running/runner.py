"""Takes up every node that wants to run, gives each a thread, and watches over their steps."""

import logging
import threading
import time
import traceback
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from stargrove.agents import states, steps
from stargrove.agents.running.equipment import Equipment
from stargrove.agents.running.loop import NodeLoop
from stargrove.agents.running.reins import Reins, glances
from stargrove.agents.running.sleep import SleepWatch
from stargrove.agents.running.transcript import Transcript
from stargrove.errors import StorageError
from stargrove.forest.spaces import Space
from stargrove.store.database import Database
from stargrove.store.leases import Holder

BEAT_SECONDS = 0.1
FLUSH_SECONDS, TEND_SECONDS = 0.5, 2.0
FAULT = "Stargrove met an error of its own ({kind}); resume this agent to try again."

log = logging.getLogger(__name__)


class Runner:
    """`tend` is called now and then, and first of all."""

    def __init__(
        self,
        database: Database,
        holder: Holder,
        equip: Callable[[Space], Equipment],
        tend: Callable[[], object] = lambda: None,
    ) -> None:
        self._database, self._holder, self._tend = database, holder, tend
        self._equip = cache(equip)
        self._threads: dict[str, tuple[Reins, threading.Thread]] = {}
        self._faults: dict[str, str] = {}
        self._flush_at = self._tend_at = 0.0
        self._sleep = SleepWatch(database, holder.id)

    def run(self, leave: threading.Event) -> None:
        """Until no node wants to run, or `leave` is set, which pauses those that do."""
        try:
            while not leave.is_set():
                # A full or locked disk stops no step that is under way, and may pass.
                with suppress(StorageError):
                    if not self._beat():
                        return
                leave.wait(BEAT_SECONDS)
        finally:
            self._let_go()

    def has_work(self) -> bool:
        with self._database.read() as transaction:
            return any(self._is_ours(node) for node in states.live_nodes(transaction))

    def _is_ours(self, node: states.LiveNode) -> bool:
        return node.state != "paused" and node.holder in (None, self._holder.id)

    def _beat(self) -> bool:
        self._sleep.refund()
        if time.monotonic() >= self._tend_at:
            self._tend_at = time.monotonic() + TEND_SECONDS
            self._tend()
        # Before the rows are read, so that a lease with no thread is truly one that was left.
        self._threads = {key: each for key, each in self._threads.items() if each[1].is_alive()}
        with self._database.read() as transaction:
            ours = [node for node in states.live_nodes(transaction) if self._is_ours(node)]
            seen = glances(transaction, self._threads)
        for reins, _ in self._threads.values():
            reins.look(seen.get(reins.node_id))
        if time.monotonic() >= self._flush_at:
            self._flush_at = time.monotonic() + FLUSH_SECONDS
            self._flush_steps()
        for node in ours:
            if node.id not in self._threads:
                self._take_up(node)
        return bool(ours or self._threads)

    def _take_up(self, node: states.LiveNode) -> None:
        space = Space(self._database, node.space)
        with space.write() as transaction:
            if node.holder is not None:
                steps.recover(transaction, node.id, self._faults.pop(node.id, steps.CRASHED))
                return
            if not states.claim(transaction, node.id, self._holder.id):
                return
        reins = Reins(space, node.id, self._sleep)
        thread = threading.Thread(target=self._drive, args=(reins,), name="stargrove-node")
        self._threads[node.id] = reins, thread
        thread.start()

    def _drive(self, reins: Reins) -> None:
        """If it fails, the lease is left, and the next beat pauses the node."""
        try:
            NodeLoop(reins, self._equip(reins.space)).run()
        except StorageError as error:
            self._faults[reins.node_id] = str(error)
        except Exception as error:
            # Any query can fail once the node has been erased, or the file closed.
            with suppress(Exception):
                reins.node()
                self._faults[reins.node_id] = FAULT.format(kind=type(error).__name__)
                frames = "".join(traceback.format_tb(error.__traceback__))
                # Without its message, which may quote the user, since no erasure reaches the log.
                log.error("A node's loop failed with %s\n%s", type(error).__name__, frames)

    def _flush_steps(self) -> None:
        """One write for all the steps of a space."""
        news: dict[Space, list[Transcript]] = defaultdict(list)
        for reins, _ in self._threads.values():
            if (flight := reins.flight) and flight.transcript.has_news:
                news[reins.space].append(flight.transcript)
        for space, transcripts in news.items():
            with space.write() as transaction:
                for transcript in transcripts:
                    transcript.flush(transaction)

    def _let_go(self) -> None:
        for reins, _ in self._threads.values():
            reins.leaving.set()
        while running := [each for each in self._threads.values() if each[1].is_alive()]:
            for reins, _ in running:
                if flight := reins.flight:
                    flight.interrupt("paused")
            running[0][1].join(BEAT_SECONDS)
