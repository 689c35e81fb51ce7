"""Offloading. Skipped unless llama.cpp was built for a GPU and finds one."""

import numpy as np
import pytest

from stargrove import Grove, ModelSettings
from stargrove.children import Child
from stargrove.models.local.orders import Load
from tests.rigs.forest import say

EXACT = ModelSettings(temperature=0, max_tokens=12)
HISTORY = (
    "The train leaves at noon. " * 100 + "My dog is called Biscuit.",
    "Biscuit is a lovely name for a dog.",
)


@pytest.fixture(scope="module", autouse=True)
def _with_a_gpu(tmp_path_factory):
    with Grove(tmp_path_factory.mktemp("probe")) as grove:
        if "no GPU in use" in grove.self_test()["llama_cpp"]:
            pytest.skip("llama.cpp finds no GPU")


def on_both(grove, work):
    for gpu in ("dedicated", "off"):
        grove.preferences.update(gpu=gpu)
        yield work()


@pytest.mark.parametrize(
    ("gpu", "memory", "layers"), [("dedicated", 10**8, 13), ("off", 10**8, 0), ("any", 10**15, 0)]
)
def test_the_layers_that_fit_are_offloaded(starter_models, gpu, memory, layers):
    load = Load(next(starter_models.glob("para*")), 0, 512, 12, memory, 1, 1, gpu)
    with Child("stargrove.models.local.embedding_server:EmbeddingServer", load) as child:
        assert child.call("ready").result() == layers


def test_answers_agree_with_the_cpus(local):
    def ask():
        session = local.sessions.create(settings=EXACT).id
        return local.chat.send(session, "What is the capital of France?", max_tokens=7).text

    on_gpu, on_cpu = on_both(local, ask)
    assert on_gpu == on_cpu
    assert "Paris" in on_gpu


def test_vectors_agree_with_the_cpus(local):
    texts = ["我对花生过敏", "I am allergic to peanuts", HISTORY[0], "a"]
    on_gpu, on_cpu = on_both(local, lambda: np.array(local.models.embed(texts)))
    assert (on_gpu * on_cpu).sum(axis=1).min() > 0.999


@pytest.mark.parametrize("hybrid", [False, True])
@pytest.mark.parametrize(
    ("first", "then"), [("dedicated", "dedicated"), ("dedicated", "off"), ("off", "dedicated")]
)
def test_a_branch_is_read_again_only_on_another_device(
    open_local, hybrid_model, hybrid, first, then
):
    grove = open_local()
    grove.preferences.update(gpu=first, model=str(hybrid_model) if hybrid else None)
    session = grove.sessions.create(settings=EXACT).id
    say(grove, session, *HISTORY)
    before = grove.chat.send(session, "Hello.", max_tokens=2)
    grove.close()
    grove = open_local()
    grove.preferences.update(gpu=then)
    answer = grove.chat.send(session, "What is my dog called?")
    assert first != then or answer.cached_tokens > 0.95 * before.prompt_tokens
    assert answer.text
    assert hybrid or "Biscuit" in answer.text
