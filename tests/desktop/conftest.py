import threading

import pytest
from PySide6.QtWidgets import QApplication

from stargrove_desktop.app import prepare
from tests.rigs.exports import garden, write
from tests.rigs.processes import children, wait_until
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
