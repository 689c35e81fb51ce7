"""Every message has a word of its own, which must be on disk for just as long as the message is."""

import os
import random
from contextlib import suppress
from itertools import count

import pytest

from stargrove import UserError
from stargrove.archive.erasing import batches
from tests.rigs.canary import holding
from tests.rigs.forest import raw_file

SEEDS = range(int(os.environ.get("STARGROVE_ERASURE_SEEDS", "2")))
SUBJECTS = ("one", "two")


class Gardener:
    def __init__(self, grove, chance):
        self.grove, self.chance, self.words = grove, chance, {}
        self._numbers = count(100)

    def sessions(self):
        return [*self.grove.sessions.list(), *self.grove.sessions.list(status="trashed")]

    def grow(self):
        grove, pick = self.grove, self.chance.choice
        here = pick(self.sessions() or [grove.sessions.create(pick(SUBJECTS))])
        other, path = pick(self.sessions()).id, grove.messages.path(here.id)
        at = pick(path).id if path else None
        word = f"zq{next(self._numbers)}qz"
        text = pick(("I live in Town{0}.", "I love {0} bread.", "What is {0}?")).format(word)
        bring = pick(([], [other], [pick([*self.words, other])]))

        def talk(turn):
            self.words[turn().parent_id] = word

        def merge_memories():
            memories = [memory.id for memory in grove.memories.list(here.subject)]
            grove.memories.merge(self.chance.sample(memories, min(2, len(memories))))

        actions = [
            *[lambda: talk(lambda: grove.chat.send(here.id, text, bring=bring))] * 6,
            lambda: at and talk(lambda: grove.chat.edit(here.id, at, text)),
            lambda: at and grove.messages.promote(here.id, at),
            lambda: at and grove.messages.leave_out(here.id, at),
            lambda: grove.sessions.create(pick(SUBJECTS)),
            lambda: grove.sessions.fork(here.id, at),
            lambda: grove.sessions.fork(here.id, at, summary=True),
            lambda: grove.sessions.trash(here.id),
            lambda: grove.branches.merge([here.id, other]),
            lambda: grove.branches.send_conclusion(here.id, other),
            lambda: grove.trees.move([here.id], pick(SUBJECTS)),
            lambda: (grove.memory.compile(here.subject), merge_memories()),
            lambda: grove.memory.context(here.subject, "Where do I live?"),
            grove.digests.consolidate,
            grove.history.undo,
            grove.history.redo,
        ]
        with suppress(UserError):
            pick(actions)()

    def erase(self):
        pick, sessions = self.chance.choice, self.sessions()
        if not sessions or not self.words:
            return
        targets = [
            *[{"episodes": [pick(list(self.words))]}] * 3,
            *[{"sessions": [pick(sessions).id], "forks": pick((False, False, True))}] * 4,
            {"subject": pick(sessions).subject},
        ]
        self.grove.erasure.erase(**pick(targets))
        with raw_file(self.grove) as file:
            texts = dict(file.execute("SELECT id, text FROM episodes"))
        gone = [self.words.pop(each) for each in list(self.words) if not texts.get(each)]
        assert holding(self.grove.data_dir, [word.encode() for word in gone]) == set()
        assert all(word in texts[each] for each, word in self.words.items())

    def read_everything(self):
        grove = self.grove
        grove.sky.stars()
        for session in self.sessions():
            grove.sessions.ancestors(session.id)
            grove.branches.opening(session.id)
            for message in grove.messages.path(session.id):
                grove.chat.brought(message.id)
                grove.messages.alternatives(session.id, message.id)
        for subject in SUBJECTS:
            for receipt in grove.receipts.list(subject):
                replay = grove.receipts.replay(receipt.id)
                assert replay.matches != replay.erased
                assert grove.receipts.verify(receipt.id).valid


@pytest.mark.parametrize("seed", SEEDS)
def test_a_forest_that_grows_and_is_erased_at_random(scripted, seed, monkeypatch, assert_sound):
    monkeypatch.setattr(batches, "BATCH_WEIGHT", (2, 1000)[seed % 2])
    gardener = Gardener(scripted, random.Random(seed))
    for steps in (60, 15, 15, 15):
        for _ in range(steps):
            gardener.grow()
        gardener.erase()
        gardener.read_everything()
    assert_sound(scripted)
