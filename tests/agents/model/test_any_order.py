"""No order of spawns, spends, cap changes, endings and crashes commits more than a root has.

The test keeps books of its own, in millionths of a dollar, from what it asked for and was granted.
"""

import itertools
from collections import Counter
from dataclasses import dataclass, field, replace

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from stargrove import UserError
from stargrove.agents import steps

MILLION = 1_000_000
ROOM = {"depth": 8, "children": 100, "descendants": 1000, "iteration_cost": 1000}
which = st.integers(0, 11)
# Of what is there to be had: a part, all of it, a hair more, and far more.
shares = st.sampled_from([0.3, 0.6, 1, 1.0001, 2])


@dataclass(eq=False)
class Book:
    name: str
    cap: int
    parent: "Book | None" = None
    children: list["Book"] = field(default_factory=list)
    is_live: bool = True
    paid: int = 0
    assumed: int = 0
    overshot: int = 0
    step: steps.OpenStep | None = None
    allowance: int = 0
    metered: int = 0

    def subtree(self):
        return [self, *(each for child in self.children for each in child.subtree())]

    def line(self):
        return [self, *(self.parent.line() if self.parent else ())]

    def spent(self):
        return sum(each.paid + each.metered for each in self.subtree())

    def under_way(self):
        """What will have been spent when every running step has used its allowance."""
        return sum(each.paid + max(each.metered, each.allowance) for each in self.subtree())

    def committed(self):
        """The same, once every live child has used its whole cap too."""
        own = self.paid + max(self.metered, self.allowance)
        return own + sum(max(c.committed(), c.cap * c.is_live) for c in self.children)

    def free(self):
        return max(self.cap - self.committed(), 0)

    def close_step(self, cost):
        self.overshot += max(cost - self.allowance, self.metered - self.allowance, 0)
        self.paid += cost
        self.step, self.allowance, self.metered = None, 0, 0

    def overshoot(self):
        return sum(e.overshot + max(e.metered - e.allowance, 0) for e in self.subtree())


class Money(RuleBasedStateMachine):
    def __init__(self, tree, name, seen):
        super().__init__()
        self.tree, self.name, self.seen, self.root = tree, name, seen, None

    @initialize(cap=st.sampled_from([1, 7, 10]), step=st.sampled_from([0.3, 2, 20]))
    def plant(self, cap, step):
        self.tree.plant(self.name, cost=cap, step_cost=step, reserve=0, **ROOM)
        self.root = Book(self.name, cap * MILLION)
        for own, share in {"a": 0.3, "b": 0.2, "c": 0.2}.items():
            name = f"{self.name}.{own}"
            self.tree.spawn(name, cost=cap * share)
            self.root.children.append(Book(name, round(cap * share * MILLION), self.root))

    def those(self, test):
        return [each for each in self.root.subtree() if test(each)]

    def one(self, number, test):
        found = self.those(test)[::-1]
        return found[number % len(found)]

    def granted(self, what, ask, payer, amount):
        """Asks, and holds the answer to what the payer has. Only an overshoot excuses a refusal."""
        try:
            ask()
        except UserError:
            assert payer is not None
            assert amount > payer.free() or self.root.overshoot()
            self.seen[f"{what} refused"] += 1
            return False
        assert payer is None or amount <= payer.free()
        self.seen[what] += 1
        return True

    @precondition(lambda self: self.root.is_live)
    @rule(number=which, share=shares)
    def spawn(self, number, share):
        parent = self.one(number, lambda each: each.is_live and len(each.line()) < 5)
        name = f"{parent.name}.n{len(parent.children)}"
        cap = int(parent.free() * share) or 1000
        if self.granted("spawn", lambda: self.tree.spawn(name, cost=cap / MILLION), parent, cap):
            parent.children.append(Book(name, cap, parent))

    @precondition(lambda self: self.those(lambda each: each.is_live and not each.step))
    @rule(number=which)
    def begin_step(self, number):
        self.ask_for_step(self.one(number, lambda each: each.is_live and not each.step))

    def ask_for_step(self, book):
        free = book.free()
        if (step := self.tree.begin_step(book.name)) is None:
            assert not free or self.root.overshoot()
            return
        book.step, book.allowance = step, round(step.allowance * MILLION)
        assert 0 < book.allowance <= free
        # However others have overshot, this money is really there, at every level.
        assert all(above.under_way() <= above.cap for above in book.line())
        self.seen["step after an overshoot" if self.root.overshoot() else "step"] += 1

    @precondition(lambda self: self.those(lambda each: each.step))
    @rule(number=which, share=shares)
    def meter(self, number, share):
        book = self.one(number, lambda each: each.step)
        cost = int(book.allowance * share)
        self.tree.on_step(steps.meter, book.step, cost / MILLION)
        book.metered = max(book.metered, cost)

    @precondition(lambda self: self.those(lambda each: each.step))
    @rule(number=which, share=st.sampled_from([0, 0.5, 1, 3, None]))
    def end_step(self, number, share):
        book = self.one(number, lambda each: each.step)
        if share is None:
            self.tree.on_step(steps.end_step, book.step, "done", None)
            self.assume_cost(book)
        else:
            cost = int(book.allowance * share)
            self.tree.on_step(steps.end_step, book.step, "done", cost / MILLION)
            book.close_step(cost)

    @precondition(lambda self: self.those(lambda each: each.step and each.parent))
    @rule(number=which, left=st.sampled_from([0, 1000]))
    def overshoot_into_the_others_money(self, number, left):
        book = self.one(number, lambda each: each.step and each.parent)
        cost = max(self.root.cap - self.root.under_way() - left, 0) + book.allowance
        self.tree.on_step(steps.end_step, book.step, "done", cost / MILLION)
        book.close_step(cost)
        for idle in self.those(lambda each: each.is_live and not each.step):
            self.ask_for_step(idle)

    def assume_cost(self, book):
        cost = max(book.allowance, book.metered)
        book.assumed += cost
        book.close_step(cost)

    @precondition(lambda self: self.those(lambda each: each.step))
    @rule()
    def crash_and_resume(self):
        for book in self.those(lambda each: each.is_live):
            self.tree.act(steps.recover, book.name)
            self.assume_cost(book)
        self.tree.agents.signal(self.root.name, "resume")
        self.seen["crash"] += 1

    @rule(number=which, share=shares)
    def raise_cap(self, number, share):
        book = self.one(number, lambda _: True)
        cap = book.cap + int((book.parent.free() if book.parent else MILLION) * share) + 1
        payer = book.parent if book.is_live else None
        more = cap - max(book.cap, book.committed())
        if self.granted("raise", lambda: self.set_cap(book, cap), payer, more):
            book.cap = cap

    @rule(number=which, slack=st.sampled_from([-1, 0, 5000]))
    def lower_cap(self, number, slack):
        book = self.one(number, lambda _: True)
        cap = max(min(book.committed() + slack, book.cap - 1), 0)
        try:
            self.set_cap(book, cap)
        except UserError:
            assert cap < book.committed()
        else:
            assert cap >= book.committed() or cap == book.cap
            book.cap = cap
            self.seen["lower"] += 1

    def set_cap(self, book, cap):
        caps = replace(self.tree[book.name].assignment.caps, cost=cap / MILLION)
        self.tree.agents.set_caps(book.name, caps)

    @precondition(lambda self: self.those(lambda e: e.parent and e.is_live and not e.step))
    @rule(number=which)
    def end(self, number):
        book = self.one(number, lambda each: each.parent and each.is_live and not each.step)
        book.is_live = not self.tree.end(book.name)
        assert book.is_live == any(child.is_live for child in book.children)

    @precondition(lambda self: self.those(can_run_again))
    @rule(number=which)
    def run_again(self, number):
        book = self.one(number, can_run_again)
        unspent, agents = book.cap - book.spent(), self.tree.agents
        book.is_live = self.granted(
            "rerun", lambda: agents.run_again(book.name), book.parent, unspent
        )

    @invariant()
    def only_an_overshoot_passes_a_cap(self):
        for book in self.root.subtree():
            assert book.committed() <= book.cap + book.overshoot()

    @invariant()
    def the_file_agrees(self):
        nodes = self.tree.agents.list(ids=[self.tree[e.name].id for e in self.root.subtree()])
        for book, node in zip(self.root.subtree(), nodes, strict=True):
            assumed = sum(each.assumed for each in book.subtree())
            assert [round(each * MILLION) for each in vars(node.budget).values()] == [
                *(book.cap, book.spent(), book.committed() - book.spent(), assumed)
            ]


def can_run_again(book):
    return not book.is_live and book.parent.is_live and book.spent() < book.cap


def test_no_order_of_events_commits_more_than_the_root_has(tree):
    names, seen = (f"tree{number}" for number in itertools.count()), Counter()
    run_state_machine_as_test(
        lambda: Money(tree, next(names), seen),
        settings=settings(
            max_examples=25, stateful_step_count=40, suppress_health_check=list(HealthCheck)
        ),
    )
    met = {"crash", "lower", "step", "step after an overshoot"}
    met |= {f"{what}{how}" for what in ("spawn", "raise", "rerun") for how in ("", " refused")}
    assert set(seen) == met
