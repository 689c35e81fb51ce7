"""What a program is given: its environment, its prompt, and the answers of our tools."""

import json
import os

import httpx
import pytest

from stargrove import UserError
from stargrove.agents.backends.programs.door import Door
from stargrove.agents.backends.programs.launch import TOKEN_VARIABLE
from stargrove.dialogue.extensions import Tool
from stargrove.models.exchange import Part
from stargrove.policy.refusals import Withheld
from tests.agents.programs.streams import STREAMS, Codex, whole
from tests.rigs.canaries import DENY_PRIVATE, api_key
from tests.rigs.scripted_program import printing_variable

OWN_KEYS = {
    "claude": "ANTHROPIC_API_KEY",
    "codex": "OPENAI_API_KEY",
    "opencode": "ANTHROPIC_API_KEY",
    "grok": "XAI_API_KEY",
    "omp": "ANTHROPIC_API_KEY",
}
OTHERS = ("GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "SSH_AUTH_SOCK", "STARGROVE_API_KEY")
ROUTED_MODEL, NOWHERE = "anthropic/claude-sonnet-4.5", "http://127.0.0.1:9/api"


def prompt_of(program):
    return program.seen["stdin"] or program.seen["files"]["--prompt-file"]


def written(program):
    """All that other users' process lists, or a crash, could leave to be read."""
    return json.dumps([program.seen["arguments"], program.seen["files"]], ensure_ascii=False)


@pytest.mark.parametrize("name", STREAMS)
def test_it_gets_its_own_key_and_no_other_and_no_prompt_in_its_arguments(name, start, steps):
    os.environ.update(dict.fromkeys((*OWN_KEYS.values(), *OTHERS), "secret"))
    program = start(name, model=STREAMS[name].model, commands=("make test",))
    program.will(*whole(name))
    prompt = "--help $(heron) %PATH% 苍鹭\n" * 10_000
    assert steps.run(prompt).ending == "done"
    environment = program.seen["environment"]
    assert [each for each, value in environment.items() if value == "secret"] == [OWN_KEYS[name]]
    assert prompt_of(program).endswith(prompt)
    assert ("make test" in prompt_of(program)) == (name != "codex")
    assert "heron" not in json.dumps([program.seen["arguments"], environment])
    assert environment[TOKEN_VARIABLE] not in str(program.seen["arguments"])
    assert list(steps.node.worktree.parent.iterdir()) == [steps.node.worktree]
    assert steps.worktree.status() == []


def test_the_gate_masks_secrets_and_holds_back_what_the_policy_denies(start, steps, grove):
    program = start("claude")
    program.will(*whole("claude"))
    grove.policy.set(DENY_PRIVATE, mode="enforce")
    private = grove.episodes.add("work", "The customer is Zebrafinch.")
    grove.labels.add(private.id, ["private"])
    parts = [Part("user", private.text, private.id), Part("user", f"Deploy with {api_key()}.")]
    steps.run(parts, tools=False)
    assert "Deploy with" in prompt_of(program)
    assert "Zebrafinch" not in prompt_of(program)
    assert api_key() not in prompt_of(program)


def test_a_subject_that_stays_on_this_machine_starts_no_program(start, steps, grove):
    program = start("claude")
    grove.policy.set_local_only(steps.node.subject)
    with pytest.raises(Withheld):
        steps.run(tools=False)
    assert not program.was_started


@pytest.mark.parametrize("name", ["claude", "codex", "opencode"])
def test_through_openrouter_it_gets_that_key_alone(name, start, steps):
    os.environ.update(dict.fromkeys(OWN_KEYS.values(), "secret"))
    os.environ.update(OPENROUTER_API_KEY="routed-key", OPENROUTER_API_BASE=f"{NOWHERE}/v1")
    program = start(name, model=f"openrouter/{ROUTED_MODEL}", openrouter=True)
    program.will(*STREAMS[name].opening, *STREAMS[name].failure("Bad key", 401))
    with pytest.raises(UserError, match="OpenRouter refused the key"):
        steps.run(tools=False)
    arguments, environment = program.seen["arguments"], program.seen["environment"]
    prefix = "openrouter/" * (name == "opencode")
    assert f"--model={prefix}{ROUTED_MODEL}" in arguments
    assert NOWHERE in json.dumps(program.seen)
    assert "routed-key" in environment.values()
    assert "secret" not in environment.values()
    assert "routed-key" not in written(program)


def test_a_key_that_the_program_prints_is_not_kept(start, steps):
    os.environ.update(OPENROUTER_API_KEY="routed-key", OPENROUTER_API_BASE=NOWHERE)
    (said,) = Codex.answer("It is VALUE.")
    program = start("codex", model=ROUTED_MODEL, openrouter=True)
    program.will(printing_variable("OPENROUTER_API_KEY", said), *Codex.closing())
    assert steps.run(tools=False).text.startswith("It is ")
    assert "routed-key" not in steps.said("text")


def test_the_door_answers_only_its_step_and_through_the_gate():
    def greet(name):
        if name == "nobody":
            raise UserError("Name somebody.")
        return f"Hello, {name}."

    def call(token, **arguments):
        parameters = {"name": "greet", "arguments": arguments}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": parameters}
        headers = {"Authorization": f"Bearer {token}", "Accept": "application/json"}
        return httpx.post(door.url, json=message, headers=headers, trust_env=False, timeout=60)

    def answer(**arguments):
        result = call(door.token, **arguments).json()["result"]
        return result["isError"], result["content"][0]["text"]

    schema = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
    with Door(
        [Tool("greet", "Greets.", greet, schema)], lambda parts: parts[0].text.upper()
    ) as door:
        assert answer(name="Vega") == (False, "HELLO, VEGA.")
        assert answer(name="nobody") == (True, "Error: Name somebody.")
        assert answer(name=3) == (
            True,
            "Error: name: 3 is not of type 'string'. Write the call again.",
        )
        assert call("another step's", name="Vega").status_code == 403
    with pytest.raises(httpx.HTTPError):
        call(door.token, name="Vega").raise_for_status()
