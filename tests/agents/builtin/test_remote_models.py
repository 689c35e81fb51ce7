"""The real LiteLLM and the real gate, with a provider on this machine."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from stargrove import Grove, UserError
from stargrove.agents.backends.builtin.loop import CUT_OFF
from stargrove.policy.verdicts import MASKED
from tests.rigs.provider import CUT, STALL, Call
from tests.rigs.workshop import until

PRICED, UNPRICED = "openai/gpt-4o", "far/made-up"
# The provider counts 100 tokens in and 20 out, at $2.50 and $10 a million.
ROUND = 100 * 2.5e-6 + 20 * 10e-6


@pytest.fixture(scope="module")
def _one_grove(tmp_path_factory):
    """LiteLLM takes seconds to start."""
    folder = tmp_path_factory.mktemp("remote")
    with Grove(folder / "data", models_dir=folder / "models") as grove:
        grove.index.pause()
        yield grove


@pytest.fixture
def grove(_one_grove, provider, monkeypatch):
    for service in ("openai", "anthropic"):
        monkeypatch.setenv(f"{service.upper()}_API_KEY", "sk-0123456789")
        _one_grove.providers.add(service, url=provider.url, own=False)
    _one_grove.providers.add("compatible", name="far", url=provider.url, own=False)
    _one_grove.providers.add("compatible", name="near", url=provider.url, own=True)
    return _one_grove


@pytest.fixture
def bench(grove, set_up):
    return set_up(grove, model=PRICED)


def test_a_priced_model_edits_a_file_and_each_round_is_metered(bench, provider):
    provider.will_call("edit_file", path="src/sums.py", old_text="a - b", new_text="a + b")
    provider.will_say("It adds.")
    result = bench.step()
    assert (result.ending, result.text, result.cost_basis) == ("done", "It adds.", "priced")
    assert [*bench.costs, result.cost] == pytest.approx([ROUND, 2 * ROUND, 2 * ROUND])
    assert provider.last_prompt[-1] == ("tool", "Saved src/sums.py.")
    assert "a + b" in bench.files.read("src/sums.py")


def test_a_step_stops_before_the_round_that_it_cannot_pay_for(bench, provider):
    for number in range(20):
        provider.will_call("write_file", path=f"{number}", content="x")
    result = bench.step(allowance=0.004)
    assert (result.ending, result.resume) == ("over_allowance", {})
    assert 0 < result.cost == pytest.approx(ROUND * len(provider.chats))
    assert result.cost <= 0.004


def test_a_model_with_no_price_is_braked_too_and_never_free(bench, provider):
    for number in range(20):
        provider.will_call("write_file", path=f"{number}", content="x")
    result = bench.step(model=UNPRICED, allowance=0.002)
    assert (result.ending, result.cost) == ("over_allowance", None)
    assert 0 < bench.costs[0] < 0.002 <= bench.costs[-1] < 0.002 + bench.costs[0]


def test_the_users_own_server_is_free(bench):
    result = bench.step(model="near/made-up", allowance=0)
    assert (result.ending, result.cost, result.cost_basis) == ("done", 0, "free")


def test_a_refused_request_costs_nothing_and_one_that_broke_off_does(bench, provider):
    provider.will_refuse(401)
    refused = bench.step()
    assert (refused.ending, refused.cost) == ("failed", 0)
    assert "did not accept the key" in refused.error
    provider.will_say(Call("write_file", {"path": "a", "content": "x"}), CUT)
    retried = bench.step()
    assert retried.ending == "done"
    assert retried.cost > 2 * ROUND
    provider.will_say("Half", CUT)
    broken = bench.step()
    assert (broken.ending, broken.cost > 0) == ("failed", True)
    assert bench.files.status() == []


def test_a_stop_hangs_up_and_what_was_sent_is_charged(bench, provider):
    provider.will_say("Thinking", STALL)
    with ThreadPoolExecutor(1) as pool:
        step = pool.submit(bench.step)
        try:
            until(lambda: bench.shown, 90)
        finally:
            bench.stop.set()
        result = step.result(60)
    assert (result.ending, result.text) == ("stopped", "Thinking")
    assert result.cost > 0
    assert provider.client_hung_up.wait(60)


@pytest.mark.parametrize("model", [PRICED, "anthropic/claude-sonnet-4-5"])
def test_a_call_that_was_cut_off_is_not_run_and_the_model_is_told_why(bench, provider, model):
    provider.will_say(Call("write_file", '{"path": "a", "content": "half'), finish="length")
    assert bench.step(model=model).ending == "done"
    assert CUT_OFF in str(provider.chats[-1].body)
    assert bench.files.status() == []


@pytest.mark.parametrize(("model", "remedy"), [(PRICED, "OPENAI_API_KEY"), (UNPRICED, "set up")])
def test_a_key_that_the_runner_could_not_get_is_refused_at_the_start(
    scripted, set_up, provider, model, remedy
):
    scripted.providers.add("openai", url=provider.url, key="sk-0123456789")
    scripted.providers.add("compatible", name="far", url=provider.url, key="0123456789")
    with pytest.raises(UserError, match=f"no keyring.*{remedy}"):
        set_up(scripted, model=model)


def test_nothing_of_a_local_only_repository_leaves(grove, bench, provider):
    grove.policy.set_local_only(bench.node.subject)
    with pytest.raises(UserError, match="local only"):
        bench.step()
    assert provider.chats == []


def test_a_policy_that_changes_within_a_step_holds_from_the_next_round(grove, bench, provider):
    provider.will_call("read_file", path="src/sums.py")
    bench.output = lambda *_: grove.policy.set_local_only(bench.node.subject)
    result = bench.step()
    assert (result.ending, len(provider.chats)) == ("failed", 1)
    assert result.cost == pytest.approx(ROUND)


def test_a_secret_in_a_file_is_masked_and_cannot_be_overwritten_by_its_mask(bench, provider):
    secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" + "k1L2m3N4o5P6q7R8"
    bench.files.write({"settings.py": f'TOKEN = "{secret}"\n'})
    provider.will_call("read_file", path="settings.py")
    provider.will_call("write_file", path="settings.py", content=f'TOKEN = "{MASKED}"\nX = 1\n')
    bench.step()
    assert ("tool", f'TOKEN = "{MASKED}"') in provider.last_prompt
    assert secret not in str([each.body for each in provider.chats])
    assert secret in bench.files.read("settings.py")
