"""Deep paths and deep trees. Work is counted in SQLite's own steps, not timed."""

import threading

import apsw
import pytest

from stargrove import Grove
from tests.rigs.forest import say, texts


@pytest.fixture
def steps(monkeypatch):
    counted = []

    def step():
        if threading.current_thread() is threading.main_thread():  # not the worker's
            counted.append(1)
        return False

    def count(connection):
        connection.set_progress_handler(step, 10)

    monkeypatch.setattr(apsw, "connection_hooks", [count])
    return counted


def test_a_path_of_ten_thousand_messages_costs_no_more_to_fork_or_to_page(steps, tmp_path):
    with Grove(tmp_path) as grove:
        costs = {}
        for length in (100, 10_000):
            root = grove.sessions.create().id
            ids = say(grove, root, *map(str, range(length)))
            middle = length // 2
            steps.clear()
            child = grove.sessions.fork(root)
            grandchild = grove.sessions.fork(child.id, ids[middle])
            page = grove.messages.path(child.id, middle - 3, middle)
            costs[length] = len(steps)
            assert [m.id for m in page] == ids[middle - 3 : middle]
            assert grandchild.length == middle + 1
        assert costs[10_000] < 2 * costs[100]
        assert texts(grove, child.id) == list(map(str, range(10_000)))

        [edit] = say(grove, root, "another start", under=None)
        grove.messages.choose(root, ids[0])
        star = grove.messages.promote(root, ids[0])
        assert (star.length, grove.sessions.get(root).tip) == (10_000, edit)
        grove.history.undo()
        assert grove.sessions.get(root).length == 10_000


def test_a_tree_a_thousand_forks_deep(grove):
    line = [grove.sessions.create().id]
    say(grove, line[0], "root")
    for _ in range(1000):
        line.append(grove.sessions.fork(line[-1]).id)
    assert [session.id for session in grove.sessions.ancestors(line[-1])] == line[:-1]
    for session_id in line[1:-1]:
        grove.sessions.trash(session_id)
    assert grove.sky.stars(sessions=line[-1:])[0].parent_id == line[0]
    assert texts(grove, line[-1]) == ["root"]
