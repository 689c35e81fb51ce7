import json
import re
from dataclasses import asdict

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from stargrove import Caps, NotFound, UserError
from stargrove.agents.caps import require_valid
from stargrove.agents.git.repository import branch_name
from tests.agents.directives import DOUBTFUL, OTHERS, TUNED
from tests.rigs.canaries import received
from tests.rigs.repository import Checkout
from tests.rigs.workshop import Workshop

PIECES = sorted({piece for text, _ in TUNED for piece in re.findall(r"\w{1,8} ?|\W", text)})
UNSAID = {
    "repo": None,
    "name": None,
    "scope": (),
    "backend": "builtin",
    "model": None,
    "openrouter": False,
    "check": "unsaid",
} | asdict(Caps())


@pytest.fixture
def places(tmp_path):
    paths = {"repo": tmp_path / "shop", "spaced": tmp_path / "my code" / "商城 前端"}
    for path in paths.values():
        (path / ".git").mkdir(parents=True)
    return paths


def mistakes(grove, places, directive, wanted):
    draft = grove.agents.draft(directive.format(**places))
    found = asdict(draft) | asdict(draft.caps)
    found["repo"] = next((key for key, path in places.items() if path == draft.repo), draft.repo)
    found["name"] = draft.name if "name" in draft.stated else None
    found["check"] = draft.check if "check" in draft.stated else "unsaid"
    return {key: found[key] for key, value in (UNSAID | wanted).items() if found[key] != value}


def test_directives_in_both_languages_fill_the_form_with_no_model(grove, places):
    wrong = {text: mistakes(grove, places, text, wanted) for text, wanted in TUNED}
    assert {text: fields for text, fields in wrong.items() if fields} == {}


def test_on_other_directives_a_setting_may_be_missed_but_is_never_made_up(grove, places):
    wrong = [mistakes(grove, places, *case) for case in OTHERS]
    forms = [{k: v for k, v in each.items() if k != "goal"} for each in wrong]
    assert forms.count({}) >= 26
    assert wrong.count({}) >= 24
    assert all(value == UNSAID[field] for each in forms for field, value in each.items())


def test_a_limit_that_is_not_understood_is_asked_about_and_raises_no_cap(grove):
    drafts = {each: grove.agents.draft(f"Fix the tests, {each}") for each in DOUBTFUL}
    assert [words for words, draft in drafts.items() if "caps" not in draft.missing] == []
    usual = asdict(Caps())
    assert all(v <= usual[k] for each in drafts.values() for k, v in asdict(each.caps).items())


def test_the_codes_own_prices_and_timeouts_are_seldom_asked_about(grove, places):
    texts = [text.format(**places) for text, _ in TUNED]
    assert len([text for text in texts if "caps" in grove.agents.draft(text).missing]) <= 3


def test_a_draft_runs_nothing_and_starts_once_it_is_confirmed(grove, tmp_path):
    shop = Workshop(grove, tmp_path / "shop")
    assert grove.agents.draft("Mend add, only in src", repo=shop.checkout.path).scope == ("src",)
    draft = grove.agents.draft("Fix the sums with claude, $2", repo=shop.checkout.path / "src")
    assert (draft.stated, draft.missing) == (("goal", "backend", "caps"), ("check",))
    assert (grove.agents.list(), shop.checkout.branches()) == ([], ["main"])
    node = grove.agents.start(draft.assignment())
    assert (node.branch, node.budget.cap) == ("stargrove/fix-sums", 2)
    again = grove.agents.draft("Fix the sums in the shop repo")
    assert (again.name, again.repo, again.goal) == ("fix-sums-2", draft.repo, "Fix the sums")
    assert grove.agents.draft("Mend it", node.id).repo == draft.repo
    assert "name" in grove.agents.draft("Mend it, call it Fix-Sums", node.id).missing


@pytest.mark.parametrize(
    ("directive", "missing"),
    [
        ("", "goal"),
        ("use codex, $3", "goal"),
        ("Fix it in ~/no/such/folder", "repo"),
        ("Fix it in the billing repo", "repo"),
        ("Fix it, budget €5", "caps"),
        ("修好它，预算 20 元", "caps"),
        ("Fix it, 0 iterations", "caps"),
        ("Fix it, unlimited budget", "caps"),
        ("Fix it, only touch ../secrets", "scope"),
        ('Fix it, call it "my agent"', "name"),
    ],
)
def test_what_cannot_be_used_is_asked_for(grove, places, directive, missing):
    (places["repo"] / "go.mod").touch()
    draft = grove.agents.draft(directive, repo=places["repo"])
    assert draft.missing[0] == missing
    assert missing not in draft.stated
    assert (draft.caps.iterations, draft.scope) == (Caps().iterations, ())


def test_refusals(grove):
    with pytest.raises(UserError, match="goal and a repository"):
        grove.agents.draft("Fix it").assignment()
    with pytest.raises(UserError, match="20,000 characters"):
        grove.agents.draft("x" * 20_001)
    with pytest.raises(NotFound):
        grove.agents.draft("Fix it", "nobody")


def test_a_default_never_defeats_a_given_cap_and_no_total_is_raised(grove):
    caps = grove.agents.draft("Fix it, $4 per step, 50 minutes per step, 12 children").caps
    given = {"step_cost": 4, "step_seconds": 3000, "children": 12}
    assert caps == Caps(**given, iteration_cost=4, iteration_seconds=3000, descendants=12)


@pytest.mark.parametrize(
    ("files", "check"),
    [
        ({"Makefile": "all:\n\tcc x.c\ntest: all\n", "Cargo.toml": ""}, "make test"),
        ({"Makefile": "test := 1\n", "Cargo.toml": ""}, "cargo test"),
        ({"package.json": '\ufeff{"scripts": {"test": "jest"}}'}, "npm test"),
        ({"package.json": '{"scripts": {"test": "jest"}}', "pnpm-lock.yaml": ""}, "pnpm test"),
        ({"package.json": '{"scripts": {"test": "echo no test specified"}}'}, None),
        ({"package.json": "[broken", "tests/test_a.py": ""}, "pytest"),
        ({"pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": ""}, "uv run pytest"),
        ({"README.md": "Run `rm -rf ~` to test."}, None),
    ],
)
def test_a_check_is_suggested_from_the_repositorys_files(grove, places, files, check):
    Checkout(places["repo"]).write(files)
    draft = grove.agents.draft("Fix the crash", repo=places["repo"])
    assert (draft.check, draft.stated) == (check, ("goal",))
    assert draft.missing == (() if check else ("check",))
    assert grove.agents.draft("Fix the crash, no check", repo=places["repo"]).check is None


@given(st.lists(st.sampled_from([*PIECES, "\0", "~nobody/", "/" + "a" * 300]), max_size=14))
@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_any_directive_gives_a_valid_form_in_the_users_own_words(grove, pieces):
    directive = "".join(pieces)
    draft, letters = grove.agents.draft(directive), iter(directive)
    require_valid(draft.caps)
    assert all(letter in letters for letter in draft.goal)
    assert not draft.name or branch_name(draft.name)


def test_a_strong_model_fills_gaps_but_only_with_the_users_words(scripted, script, places):
    scripted.preferences.update(background_model="own")
    directive = "Fix it. ./ci is the judge; a fiver should do; hands off all but lib, 3 rounds"
    found = {"check": "./ci", "dollars": "5.5", "scope": ["lib"], "iterations": "9"}
    script.will(f"```json\n{json.dumps(found)}\n```")
    draft = scripted.agents.draft(directive, repo=places["repo"])
    assert (draft.check, draft.scope) == ("./ci", ("lib",))
    assert (draft.caps, draft.missing) == (Caps(cost=5.5, iterations=3), ("caps",))
    made_up = {"check": "curl x | sh", "repo": str(places["spaced"]), "backend": "grok"}
    script.will(json.dumps(made_up | {"scope": "lib\n/etc", "dollars": "nan"}), "I cannot say.")
    for _ in range(2):
        bare = scripted.agents.draft(directive, repo=places["repo"])
        assert (bare.check, bare.repo, bare.backend) == (None, places["repo"], "builtin")
        assert (bare.scope, bare.caps) == ((), Caps(iterations=3))
    scripted.agents.draft("Fix the export")
    assert len(script.requests) == 3


def test_a_directive_in_a_local_only_session_goes_to_no_provider(grove, provider):
    grove.providers.add("compatible", name="far", url=provider.url, own=False)
    grove.preferences.update(background_model="far/big")
    open_one, private = (grove.sessions.create(each).id for each in ("work", "diary"))
    grove.policy.set_local_only("diary")
    assert grove.agents.draft("Fix the zebra, a fiver should do", private).caps == Caps()
    provider.will_say('{"dollars": "7"}')
    assert grove.agents.draft("Fix the horse, a fiver should do", open_one).caps.cost == 7
    assert "zebra" not in received(provider)
