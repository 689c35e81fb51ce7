"""Over random forests, what each prompt really held."""

import re
import tempfile
from collections import defaultdict
from contextlib import suppress
from itertools import count

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from stargrove import Consolidation, Grove, ModelError, ModelSettings
from tests.rigs.script import Script, call

# Every text shares these words, so that recall and search would find it if they were allowed to.
QUESTION = "Do you remember the amber lantern {}?"
STATEMENT = "I love the amber lantern {} on the long harbour wall by the old customs house."
ACTIONS = (
    *["send"] * 5,
    *("search", "fail", "retry", "edit", "split", "choose", "leave_out", "insight", "insight"),
    *("fork", "fork", "fork_at", "clean", "summary", "consolidate", "merge", "conclude"),
)


class Forest:
    """One tree. `granted` is what a session may see beyond its path, and so may its forks."""

    def __init__(self, grove, script):
        self.grove, self.script, self.numbers = grove, script, count()
        self.sessions = [grove.sessions.create(settings=ModelSettings(context_length=1500)).id]
        self.granted, self.carriers, self.digests = defaultdict(set), {}, defaultdict(set)

    def mark(self, kind):
        return f"{kind}{next(self.numbers)}x"

    def consolidate(self, session, _messages):
        self.digests[session.id].add(mark := self.mark("digest"))
        return Consolidation(STATEMENT.format(mark), title="A title")

    def act(self, action, which, where):
        grove, session = self.grove, self.sessions[which % len(self.sessions)]
        path = grove.messages.path(session)
        at = path[where % len(path)] if path else None
        question = QUESTION.format(self.mark("said"))
        if action in ("send", "search", "fail", "split"):
            self.turn(action, session, grove.chat.send, question)
        elif action == "insight":
            grove.insights.put(session, STATEMENT.format(self.mark("insight")))
        elif action == "consolidate":
            grove.digests.consolidate()
            grove.memory.compile("personal")
        elif action in ("fork", "fork_at", "clean", "summary"):
            start = {"clean": action == "clean", "summary": action == "summary"}
            fork = grove.sessions.fork(
                session, at.id if at and action == "fork_at" else None, **start
            )
            inherited = self.said_on(path) if action == "summary" else set()
            self.adopt(fork.id, set() if action == "clean" else self.granted[session] | inherited)
        elif at is not None:
            self.act_on(action, session, at, question, self.sessions[where % len(self.sessions)])

    def act_on(self, action, session, at, question, other):
        grove = self.grove
        if action == "leave_out" and at.role == "assistant":
            grove.messages.leave_out(session, at.id)
        elif action == "retry":
            self.turn(action, session, grove.chat.retry, at.id)
        elif action == "edit" and at.role == "user":
            self.turn(action, session, grove.chat.edit, at.id, question)
        elif action == "choose":
            grove.messages.choose(session, grove.messages.alternatives(session, at.id)[0])
        elif action in ("merge", "conclude") and other != session:
            grove.digests.consolidate()
            if grove.digests.get(session) and grove.digests.get(other):
                if action == "merge":
                    merged = grove.branches.merge([session, other]).id
                    self.adopt(merged, self.digests[session] | self.digests[other])
                else:
                    grove.branches.send_conclusion(session, other)

    def adopt(self, session, granted):
        self.sessions.append(session)
        self.granted[session] = set(granted)

    def turn(self, action, session, method, *arguments):
        grove, before = self.grove, len(self.script.requests)
        words = STATEMENT.format(self.mark("said")) * 3
        child = call("create_child_session", title=self.mark("title"), scope="S", first_prompt="P")
        first = {"search": [call("search_memory", query="amber lantern")], "split": [child]}
        self.script.will(*first.get(action, []), ModelError("No.") if action == "fail" else words)
        with suppress(ModelError):
            method(session, *arguments)
        for split in grove.splits.list():
            self.adopt(grove.splits.accept(split.id).id, self.granted[split.session_id])
        path = grove.messages.path(session)
        for request in self.script.requests[before:]:
            self.check(session, path[:-1] if path[-1].role == "assistant" else path, request)

    def check(self, session, path, request):
        grove, sent = self.grove, "\n".join(message["content"] for message in request.messages)
        carried = {
            m.id: marks(" ".join(i.text for i in grove.insights.carried_by(m.id))) for m in path
        }
        shown = [m for m in path if m.id not in grove.messages.left_out(session)]
        assert marks(sent) <= self.said_on(shown).union(self.granted[session], *carried.values())
        assert not marks(sent) & self.digests[session]

        # A question that got no answer is one message with the next.
        asked = path[max((m.depth + 1 for m in path if m.role == "assistant"), default=0) :]
        notes = re.findall(r"A note that arrived.*?\(End of note\.\)", sent, re.DOTALL)
        assert marks(" ".join(notes)) == set().union(*(carried[m.id] for m in asked))
        last_said = [m["content"] for m in request.messages if m["role"] == "user"][-1]
        assert all(note in last_said for note in notes)
        for message in path:
            for insight in grove.insights.carried_by(message.id):
                earlier = self.carriers.setdefault(insight.id, message.id)
                assert earlier == message.id or earlier in grove.messages.alternatives(
                    session, message.id
                )

    @staticmethod
    def said_on(path):
        return marks(" ".join(message.text for message in path))


def marks(text):
    return set(re.findall(r"(?:said|digest|insight)\d+x", text))


@settings(max_examples=12, phases=[Phase.generate])
@given(
    st.lists(
        st.tuples(st.sampled_from(ACTIONS), st.integers(0, 5), st.integers(0, 9)),
        min_size=40,
        max_size=60,
    )
)
def test_no_prompt_holds_a_siblings_text_its_own_digest_or_another_messages_insight(steps):
    script = Script()

    def consolidate(*arguments):
        return forest.consolidate(*arguments)

    with (
        tempfile.TemporaryDirectory() as folder,
        Grove(folder, models_dir=folder, model=script, consolidate=consolidate) as grove,
    ):
        grove.preferences.update(indexing_paused=True, split_min_turns=1, split_cool_down=0)
        forest = Forest(grove, script)
        for step in steps:
            forest.act(*step)
