"""What a tree has spent and promised. Amounts are whole millionths of a dollar.

A live child holds what is left of its cap, and a running step what is left of its allowance.
Every promise is made in the transaction that reads these sums, so no two share a dollar.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from stargrove.agents.records import LIVE_STATES
from stargrove.store.database import Transaction


@dataclass(frozen=True, slots=True)
class Account:
    """`spent` is the subtree's. `running` and `assumed` are of the node's own steps."""

    id: str
    parent_id: str | None
    is_live: bool
    cap: int
    spent: int
    running: int
    assumed: int


class Ledger:
    """Whole trees, as one transaction sees them."""

    def __init__(self, accounts: Iterable[Account]) -> None:
        self._accounts = {account.id: account for account in accounts}
        self._children: dict[str | None, list[Account]] = defaultdict(list)
        for account in self._accounts.values():
            self._children[account.parent_id].append(account)

    def __getitem__(self, node_id: str) -> Account:
        return self._accounts[node_id]

    def line(self, node_id: str) -> Iterator[Account]:
        """The node, its parent, and so on up to the root."""
        account = self._accounts.get(node_id)
        while account is not None:
            yield account
            account = self._accounts.get(account.parent_id or "")

    def below(self, node_id: str) -> list[Account]:
        """Its descendants, level by level."""
        found = list(self._children[node_id])
        for account in found:
            found.extend(self._children[account.id])
        return found

    def set_aside(self, node_id: str) -> int:
        children = self._children[node_id]
        return self[node_id].running + sum(self.held(child.id) for child in children)

    def assumed(self, node_id: str) -> int:
        return sum(each.assumed for each in (self[node_id], *self.below(node_id)))

    def held(self, node_id: str) -> int:
        """What its parent must keep for it."""
        account = self[node_id]
        unspent = account.cap - account.spent if account.is_live else 0
        return max(unspent, self.set_aside(node_id))

    def available(self, node_id: str) -> int:
        """What it may yet promise to a step or a child.

        A step that overshoots takes money that was promised to others. So each ancestor is
        asked too, and the money that it really has left is never promised to two steps.
        """
        account = self[node_id]
        own = account.cap - account.spent - self.set_aside(node_id)
        return max(min(own, *map(self._not_in_flight, self.line(node_id))), 0)

    def _not_in_flight(self, account: Account) -> int:
        in_flight = sum(each.running for each in (account, *self.below(account.id)))
        return account.cap - account.spent - in_flight


def read_ledger(transaction: Transaction, *node_ids: str) -> Ledger:
    """Of the trees that these nodes are in."""
    rows = transaction.all(
        """SELECT n.id, parent_id, state, cap, spent, coalesce(max(allowance - cost, 0), 0),
                  (SELECT coalesce(sum(cost), 0) FROM agent_steps
                   WHERE node_id = n.id AND cost_basis = 'assumed')
           FROM agent_nodes n LEFT JOIN agent_steps ON node_id = n.id AND ended_at IS NULL
           WHERE root_id IN (SELECT root_id FROM json_each(?) j
                             CROSS JOIN agent_nodes named ON named.id = j.value)
           ORDER BY n.created_at, n.id""",
        (json.dumps(node_ids),),
    )
    return Ledger(
        Account(node_id, parent_id, state in LIVE_STATES, *amounts)
        for node_id, parent_id, state, *amounts in rows
    )


def add_spending(transaction: Transaction, node_id: str, amount: int) -> None:
    """To the node and to every ancestor."""
    transaction.run(
        """WITH RECURSIVE line(id) AS (
               SELECT ?1 UNION SELECT parent_id FROM line JOIN agent_nodes USING (id))
           UPDATE agent_nodes SET spent = spent + ?2 WHERE id IN line""",
        (node_id, amount),
    )
