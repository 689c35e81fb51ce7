import pytest

from tests.rigs.node_tree import NodeTree


@pytest.fixture
def tree(scripted):
    return NodeTree(scripted)
