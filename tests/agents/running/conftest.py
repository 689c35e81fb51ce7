import pytest

from tests.rigs.workshop import Workshop


@pytest.fixture
def shop(grove, tmp_path):
    return Workshop(grove, tmp_path / "sums")


@pytest.fixture
def agents(grove):
    return grove.agents


@pytest.fixture
def endings(agents):
    """Of a node's attempts, less the app's own `prepare`."""

    def endings(name):
        return [f"{s.name} {s.ending}" for s in agents.steps(name) if s.name != "prepare"]

    return endings
