"""What holds one node's thread: signals and the caps on time, between steps and within one."""

import json
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from stargrove.agents.node_rows import load_node, pending_signal
from stargrove.agents.records import Caps, Node, Signal
from stargrove.agents.running.sleep import SleepWatch
from stargrove.agents.running.transcript import Transcript
from stargrove.forest.spaces import Space
from stargrove.store.database import Transaction

POLL_SECONDS = 0.2

Cause = Literal["pause", "kill", "stop", "time", "leaving"]
Interruption = Literal["paused", "killed", "timed_out"]


class Halt(Exception):
    """The loop must not go on. `leaving` is the runner's own exit."""

    def __init__(self, cause: Cause) -> None:
        self.cause = cause


@dataclass
class Flight:
    """A step that is under way. `deadline` is a reading of the node's clock, under its caps."""

    transcript: Transcript
    deadline: Callable[[Caps], float]
    stop: threading.Event = field(default_factory=threading.Event)
    interruption: Interruption | None = None

    def interrupt(self, why: Interruption) -> None:
        self.interruption = self.interruption or why
        self.stop.set()


@dataclass(frozen=True)
class Glance:
    """What can cut a step short. It is read ten times a second, when whole nodes would be slow."""

    signal: Signal | None
    seconds_used: float
    caps: Caps


def glances(transaction: Transaction, node_ids: Collection[str]) -> dict[str, Glance]:
    rows = transaction.all(
        """SELECT id, signal, pausing, seconds + coalesce(max(? - clock_since, 0), 0), caps
           FROM agent_nodes WHERE id IN (SELECT value FROM json_each(?))""",
        (time.time(), json.dumps(list(node_ids))),
    )
    return {
        node_id: Glance(pending_signal(signal, pausing), seconds, _caps_but_cost(caps))
        for node_id, signal, pausing, seconds, caps in rows
    }


@lru_cache
def _caps_but_cost(stored: str) -> Caps:
    return Caps(**json.loads(stored))


class Reins:
    def __init__(self, space: Space, node_id: str, sleep: SleepWatch) -> None:
        self.space, self.node_id, self._sleep = space, node_id, sleep
        self.flight: Flight | None = None
        self.leaving = threading.Event()

    def node(self) -> Node:
        self._sleep.refund()
        with self.space.read() as transaction:
            return load_node(transaction, self.node_id)

    def heed(self, *, is_ending: bool = False) -> Node:
        """The node as it is now, or Halt. One that `is_ending` has only a pause or kill to heed."""
        node = self.node()
        if node.signal in ("kill", "pause"):
            raise Halt(node.signal)
        if self.leaving.is_set():
            raise Halt("leaving")
        if not is_ending:
            if node.signal == "stop":
                raise Halt("stop")
            if node.seconds_used >= node.assignment.caps.seconds:
                raise Halt("time")
        return node

    def rest(self) -> None:
        self.leaving.wait(POLL_SECONDS)

    @contextmanager
    def flying(self, transcript: Transcript, deadline: Callable[[Caps], float]) -> Iterator[Flight]:
        self.flight = Flight(transcript, deadline)
        try:
            yield self.flight
        finally:
            self.flight = None

    def look(self, node: Glance | None) -> None:
        """For the runner's thread, with the node as it is now, or None if it has been erased."""
        if node is None:
            self.leaving.set()
        if (flight := self.flight) is None:
            return
        if node is None or node.signal == "kill":
            flight.interrupt("killed")
        elif node.signal == "pause":
            flight.interrupt("paused")
        elif node.seconds_used >= flight.deadline(node.caps):
            flight.interrupt("timed_out")
