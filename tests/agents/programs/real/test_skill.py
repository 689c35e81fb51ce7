import json
import subprocess

import pytest

HEADLESS = {"claude": ["--print"], "codex": ["exec"]}
CALLED_AS = {"claude": "/stargrove", "codex": "$stargrove"}


@pytest.mark.parametrize("name", HEADLESS)
def test_the_installed_skill_is_read_when_it_is_called_and_only_then(
    name, programs, driver, steps, model, grove
):
    def ask(words):
        command = [programs / name, *HEADLESS[name], "--model", driver.model_name, words]
        subprocess.run(
            command, cwd=steps.checkout.path, stdin=subprocess.DEVNULL, timeout=100, check=True
        )
        return json.dumps(model.turns[-1].body)

    driver.sign_in()
    grove.agents.skill.install([name])
    called = ask(f"{CALLED_AS[name]} mend the sum for $2")
    assert "agent draft --json --repo . -- 'DIRECTIVE'" in called
    assert "mend the sum for $2" in called
    assert "Hand a task to a" not in ask("Mend the sum.")
