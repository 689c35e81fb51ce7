import threading

import pytest

from stargrove import Grove, ModelSettings
from stargrove.models.local.runtime import LocalRuntime
from tests.rigs.local_runtime import Heard, opened

NEVER = threading.Event()


@pytest.fixture
def runtime(tmp_path):
    with Grove(tmp_path / "data") as grove:
        grove.preferences.update(threads=1)
        local = LocalRuntime(grove.preferences, tmp_path / "cache")
        yield local
        local.close()


@pytest.fixture
def ask(runtime):
    def answer(model, prompt, **settings):
        events, settings = [], ModelSettings(temperature=0, **settings)
        return Heard(events, runtime.answer(model, prompt, settings, events.append, NEVER))

    return answer


@pytest.fixture
def starter(starter_models):
    return opened(next(starter_models.glob("SmolLM2*")))
