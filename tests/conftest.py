import hashlib
import os
import shutil
from contextlib import ExitStack
from importlib.resources import files

import platformdirs
import psutil
import pytest
from hypothesis import settings

from stargrove import Grove
from tests.rigs.provider import Provider
from tests.rigs.script import Script
from tests.rigs.tiny_model import write_hybrid_model

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _keep_away_from_the_users_own_things(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.endswith(("_API_KEY", "_API_BASE", "_BASE_URL")):
                patch.delenv(name)
        patch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
        patch.setenv("STARGROVE_DATA_DIR", str(tmp_path_factory.mktemp("stray-data")))
        patch.setenv("STARGROVE_MODELS_DIR", str(tmp_path_factory.mktemp("no-models")))
        patch.setenv("no_proxy", "127.0.0.1")
        yield
    assert psutil.Process().children() == []


@pytest.fixture(scope="session")
def starter_models(tmp_path_factory):
    """Downloaded once, and again whenever the converter changes."""
    converter = files("stargrove.models.library").joinpath("convert.py").read_bytes()
    version = hashlib.sha256(converter).hexdigest()[:12]
    folder = platformdirs.user_cache_path("Stargrove", appauthor=False) / "test-models" / version
    with Grove(tmp_path_factory.mktemp("fetch"), models_dir=folder) as grove:
        grove.models.get("starter")
    return folder


@pytest.fixture(scope="session")
def hybrid_model(tmp_path_factory):
    return write_hybrid_model(tmp_path_factory.mktemp("hybrid") / "tiny-hybrid.gguf")


@pytest.fixture
def grove(tmp_path):
    """With no model."""
    with Grove(tmp_path / "data", models_dir=tmp_path / "models") as opened:
        yield opened


@pytest.fixture
def script():
    return Script()


@pytest.fixture
def open_scripted(tmp_path, script):
    """Opens the same data folder with a model whose words the test chooses, and no background."""
    with ExitStack() as opened:

        def open_grove(models_dir=tmp_path / "models", **own):
            grove = Grove(tmp_path / "data", models_dir=models_dir, model=script, **own)
            opened.enter_context(grove).index.pause()
            return grove

        yield open_grove


@pytest.fixture
def scripted(open_scripted):
    return open_scripted()


@pytest.fixture
def open_local(tmp_path, starter_models):
    """Opens the same data folder, with the starter models, each time it is called."""
    opened = []

    def open_grove():
        opened.append(Grove(tmp_path / "data", models_dir=starter_models))
        opened[-1].index.pause()  # so that the only child process is the one that a test starts
        return opened[-1]

    yield open_grove
    for each in opened:
        each.close()


@pytest.fixture
def local(open_local):
    return open_local()


@pytest.fixture
def provider():
    with Provider() as server:
        yield server


@pytest.fixture(scope="session")
def _learned_landmarks(tmp_path_factory, starter_models):
    folder = tmp_path_factory.mktemp("landmarks")
    with Grove(folder, models_dir=starter_models, space="elsewhere") as grove:
        grove.memories.add("personal", "Something to start the index with.")
        grove.memory.compile("personal")
    return folder / "stargrove.db"


@pytest.fixture
def embedding(tmp_path, _learned_landmarks, open_local, hybrid_model):
    """The real embedder, with its landmarks already embedded, and a chat model that is quick."""
    (tmp_path / "data").mkdir()
    shutil.copy(_learned_landmarks, tmp_path / "data")
    grove = open_local()
    grove.preferences.update(model=str(hybrid_model))
    return grove
