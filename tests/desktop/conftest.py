import threading

import pytest
from PySide6.QtWidgets import QApplication

from stargrove import Assignment
from stargrove_desktop.app import prepare
from tests.rigs.exports import garden, write
from tests.rigs.processes import children, wait_until
from tests.rigs.puppet import Puppet
from tests.rigs.repository import make_repository
from tests.rigs.user import User


@pytest.fixture(scope="session")
def _prepared(qapp):
    prepare(qapp)


@pytest.fixture
def user(_prepared, qtbot, tmp_path):
    """Also fails a test that leaves a widget, a thread or a process behind."""
    before = set(threading.enumerate())
    someone = User(qtbot, tmp_path / "data")
    yield someone
    someone.quits()
    assert [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()] == []
    assert children() == []
    wait_until(
        lambda: not [t for t in set(threading.enumerate()) - before if "stargrove" in t.name], 5
    )


@pytest.fixture
def gardener(user, tmp_path):
    """A user with one imported tree of two stars, and no model."""
    user.opens_the_app().grove.imports.run(write(tmp_path, [garden()]))
    user.star("Shade garden")
    return user


@pytest.fixture
def online(gardener, provider):
    """The same user, in the root session, with a model whose words the test chooses."""
    gardener.grove.providers.add("compatible", name="mine", url=provider.url, models=["a", "b"])
    gardener.grove.models.select("mine/a")
    gardener.opens("Shade garden")
    return gardener


@pytest.fixture
def thinker(user, script):
    """A user in the root of the example forest's garden, whose model is `script`."""
    user.opens_the_app(model=script).grove.imports.example("personal")
    user.grove.digests.consolidate()
    user.commands("Shade garden")
    user.waits_until(lambda: len(user.messages()) == 6)
    return user


@pytest.fixture
def puppet(monkeypatch):
    backend = Puppet()
    monkeypatch.setattr("stargrove.agents.launching.ensure_runner", backend.ensure_runner)
    yield backend
    backend.close()


@pytest.fixture
def checkout(tmp_path):
    return make_repository(tmp_path / "我的 sums")


@pytest.fixture
def coder(gardener, provider, puppet, checkout):
    """A user with a repository and a model, whose agents are worked by `puppet`."""
    gardener.grove.providers.add("compatible", name="mine", url=provider.url, models=["a"])
    gardener.grove.models.select("mine/a")
    gardener.waits_until(lambda: gardener.window.workspace.choices.default)
    yield gardener
    puppet.close()


@pytest.fixture
def start(coder, checkout):
    """Starts an agent from outside the window, and waits for the window to see it in that state."""

    def start(name="adding", until="running", session_id=None, **options):
        assignment = Assignment("Mend the adding", checkout.path, name, **options)
        node = coder.grove.agents.start(assignment, session_id)
        return coder.sees(node.name, until)

    return start
