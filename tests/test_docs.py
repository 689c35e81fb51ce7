import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def test_the_python_examples_run(tmp_path, starter_models, monkeypatch):
    monkeypatch.setenv("STARGROVE_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("STARGROVE_MODELS_DIR", str(starter_models))
    examples = "".join(re.findall(r"```python\n(.*?)```", page("python-api.md"), re.DOTALL))
    printed = subprocess.check_output(
        [sys.executable, "-X", "utf8", "-c", examples], encoding="utf-8"
    )
    assert "user And in full sun?" in printed


def test_the_documented_methods_are_exactly_the_public_ones(grove):
    rows = re.findall(r"^\| `grove\.(\w+)` \| (.*) \|$", page("python-api.md"), re.MULTILINE)
    parts = {
        name: getattr(grove, name)
        for name in dir(grove)
        if name[0] != "_" and "_dir" not in name and not callable(getattr(grove, name))
    }
    assert {name: set(re.findall(r"`(\w+)`", methods)) for name, methods in rows} == {
        name: {method for method in dir(part) if method[0] != "_"} for name, part in parts.items()
    }


def test_links_between_pages_lead_somewhere():
    for file in (*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")):
        for target, anchor in re.findall(
            r"\]\((?!http)([^)#]+)#?([^)]*)\)", file.read_text("utf-8")
        ):
            assert (file.parent / target).exists(), (file.name, target)
            if anchor:
                headings = re.findall(
                    r"^#+ (.*)", (file.parent / target).read_text("utf-8"), re.MULTILINE
                )
                assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_chinese_readme_has_the_commands_pages_and_decimals_of_the_english():
    def facts(name):
        text = (ROOT / name).read_text("utf-8")
        return re.findall(r"python3 run\.py ?\w*|docs/[\w-]+\.md|\d+[.,]\d+", text)

    assert sorted(facts("README.zh-CN.md")) == sorted(facts("README.md"))


def example(name):
    command = [sys.executable, "-X", "utf8", ROOT / "examples" / name]
    return subprocess.check_output(command, encoding="utf-8")


def test_the_planner_example_splits_and_gathers():
    assert "From “the budget”: I recommend that we settle the budget." in example("planner.py")


def test_the_orchestrator_example_puts_each_insight_once(grove, monkeypatch):
    monkeypatch.setenv("STARGROVE_DATA_DIR", str(grove.data_dir))
    grove.imports.example("personal")
    assert "Shade garden <- When should I plant ferns?" in example("orchestrator.py")
    assert example("orchestrator.py") == ""
    assert max(star.insights for star in grove.sky.stars()) > 0
