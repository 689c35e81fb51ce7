"""Nodes in the real file, with no git and no runner: the test plays each node's loop."""

from dataclasses import replace

from stargrove import Assignment, Caps
from stargrove.agents import granting, mail, states, steps
from stargrove.agents.git.repository import branch_name
from stargrove.agents.node_rows import load_node
from stargrove.agents.terms import Delegation, delegated, tidied
from stargrove.agents.tools import NodeTools


class NodeTree:
    """Every method takes a node's name, such as `root.a`."""

    def __init__(self, grove):
        self.agents, self.space = grove.agents, grove.agents._space
        grove.agents._ensure_runner = lambda: None
        grove.agents._backends.get = lambda _name: self

    def require_ready(self, assignment):
        pass

    def __getitem__(self, name):
        return self.agents.get(name)

    def plant(self, name="root", repo="/nowhere", origin=None, terms=(), **caps):
        own = replace(Assignment("Mend it", repo, name, base="main"), **dict(terms))
        own, branch = tidied(replace(own, caps=Caps(**caps))), branch_name(name)
        with self.space.write() as transaction:
            return granting.plant(transaction, own, "repo:shop", branch, "folder", origin)

    def spawn(self, name, terms=(), **caps):
        above, _, own = name.rpartition(".")
        parent_id, asked = self[above].id, Delegation(own, "Do a part", caps=caps, **dict(terms))
        with self.space.write() as transaction:
            parent = load_node(transaction, parent_id)
            assignment = delegated(parent, asked, granting.usual_share(transaction, parent))
            branch = branch_name(own, parent.branch)
            return granting.adopt(transaction, parent.id, assignment, branch, "folder")

    def act(self, action, name, *arguments, **more):
        """One of the loop's writes."""
        node_id = self[name].id
        with self.space.write() as transaction:
            return action(transaction, node_id, *arguments, **more)

    def begin_step(self, name, **more):
        return self.act(steps.begin_step, name, "execute", **more)

    def on_step(self, action, step, *arguments):
        with self.space.write() as transaction:
            action(transaction, step.id, *arguments)

    def spend(self, name, cost):
        self.on_step(steps.end_step, self.begin_step(name), "done", cost)

    def hold(self, *names):
        for name in names:
            assert self.act(states.claim, name, "a runner")

    def end(self, name, ending="needs_review"):
        return self.act(states.end, name, ending)

    def tools(self, name):
        return NodeTools(self.space, self[name].id)

    def unread(self, name):
        return [(each.sender, each.text) for each in self.act(mail.unread, name)]
