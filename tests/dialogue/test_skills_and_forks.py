import pytest

from stargrove import NotFound, Profile, UserError
from tests.rigs.forest import say, tree
from tests.rigs.script import call

SKILL = "---\nname: haiku\ndescription: Writes haiku\n---\nCount five, seven, five.\n"


def folder_with(tmp_path, text=SKILL, name="SKILL.md"):
    folder = tmp_path / "haiku"
    folder.mkdir(exist_ok=True)
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def test_a_skill_is_named_up_front_and_loaded_on_use(scripted, script, tmp_path):
    folder = folder_with(tmp_path)
    (folder / "words.txt").write_text("frog, pond")
    (tmp_path / "private.txt").write_text("not for the model")
    (folder / "link.txt").symlink_to(tmp_path / "private.txt")
    scripted.skills.add(folder / "SKILL.md")
    files = ("words.txt", "link.txt", "../../../private.txt")
    script.will(
        [call("use_skill", name="haiku"), *(call("use_skill", name="haiku", file=f) for f in files)]
    )
    session = scripted.sessions.create().id
    answer = scripted.chat.send(session, "A poem")

    assert "haiku: Writes haiku" in str(script.requests[0].tools)
    assert "Count five" not in str(script.requests[0])
    uses = scripted.tools.calls(answer.id)
    assert [use.result for use in uses[:2]] == [
        "Count five, seven, five.\n\nIts other files: words.txt",
        "frog, pond",
    ]
    assert [use.outcome for use in uses[2:]] == ["failed", "failed"]

    scripted.skills.choose(session, [])
    answer = scripted.chat.send(session, "By hand", bring=["skill:haiku"])
    assert "use_skill" not in script.tools
    assert "Count five" in script.contents[-1]
    scripted.skills.remove("haiku")
    assert scripted.skills.list() == []
    assert scripted.receipts.replay(answer.receipt_id).matches


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("\ufeff" + SKILL.replace("\n", "\r\n"), "SKILL.md"),
        ("\n\n" + SKILL.replace("---\n", "--- \n"), "skill.md"),
        (SKILL.replace("name", "Name").replace("Writes haiku", ">\n  Writes\n  haiku"), "Skill.MD"),
        ("# Writes haiku\nCount five, seven, five.", "SKILL.md"),
    ],
)
def test_a_skill_reads_the_same_however_it_was_saved(grove, tmp_path, text, name):
    for _ in range(2):
        grove.skills.add(folder_with(tmp_path, text, name))
    assert [(s.name, s.description, s.problem) for s in grove.skills.list()] == [
        ("haiku", "Writes haiku", None)
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SKILL.replace("Writes haiku", "Use when: asked"), "put quotes"),
        (SKILL.encode("utf-16"), "save it as UTF-8"),
        ("---\nname: empty\n---\n", "no instructions"),
        (SKILL * 5000, "too long"),
    ],
    ids=range(4),
)
def test_a_broken_skill_is_named_and_does_not_stop_a_turn(scripted, script, tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        scripted.skills.add(folder_with(tmp_path, text))
    (scripted.data_dir / "skills").mkdir()
    folder_with(scripted.data_dir / "skills", text)
    assert cause in str(scripted.skills.list()[0].problem)
    scripted.chat.send(scripted.sessions.create().id, "Hello")
    assert "use_skill" not in script.tools


@pytest.mark.parametrize(
    ("placement", "prompt"),
    [("prepend", "Doubt.\n\nBe brief."), ("append", "Be brief.\n\nDoubt."), ("replace", "Doubt.")],
)
def test_a_profile_sits_between_the_parent_and_the_forks_own_choices(grove, placement, prompt):
    grove.preferences.update(system_prompt="Be brief.")
    grove.profiles.save(Profile("Critic", "Doubt.", placement=placement, model="a/b", tools=[]))
    root = grove.sessions.create().id
    fork = grove.sessions.fork(root, profile="Critic")
    assert (fork.system_prompt, fork.settings.model, fork.tools, fork.skills) == (
        prompt,
        "a/b",
        (),
        None,
    )
    assert grove.sessions.fork(root, profile="Critic", system_prompt="Mine").system_prompt == "Mine"
    grove.profiles.remove("Critic")
    with pytest.raises(NotFound):
        grove.sessions.fork(root, profile="Critic")
    assert len(grove.sessions.list()) == 3


def test_a_scope_stands_at_the_fork_point_on_every_turn_and_replays_after_it_changes(
    scripted, script
):
    root, _ = tree(scripted, "Plan a garden", "Gladly")
    fork = scripted.sessions.fork(root, scope="Only ferns").id
    first = scripted.chat.send(fork, "Which?")
    before = script.contents
    scripted.chat.send(scripted.sessions.fork(fork, scope="Only watering").id, "How often?")
    assert before[:2] == ["Plan a garden", "Gladly"]
    assert before[2] == "(From here on, this conversation is about: Only ferns)\n\nWhich?"
    assert script.contents[:3] == before
    assert "Only watering" in script.contents[4]

    scripted.chat.send(scripted.sessions.fork(fork, at=scripted.sessions.get(root).tip).id, "Sun?")
    assert "Only ferns" not in script.sent
    scripted.sessions.set_scope(fork, "Moss")
    scripted.chat.retry(fork)
    assert "Moss" in script.contents[2]
    assert scripted.receipts.replay(first.receipt_id).matches


def test_a_fork_from_a_summary_holds_the_gist_of_its_history_and_hands_it_down(scripted, script):
    root, _ = tree(
        scripted, "I want a pond for newts and frogs.", "A pond for newts needs a shallow edge."
    )
    filler = (f"Pond liner option {n} is butyl grade {n * 7} at depth {n * 3}." for n in range(200))
    *_, last = say(scripted, root, *filler)
    say(scripted, root, "Later words")
    fork = scripted.sessions.fork(root, last, summary=True)
    answer = scripted.chat.send(fork.id, "Go on")
    [opening] = scripted.branches.opening(fork.id)
    assert "user: Pond liner option" in opening.text
    assert len(script.contents) == 1
    assert opening.text in script.sent
    assert len(script.sent) < 2000
    assert "Later words" not in script.sent
    assert scripted.receipts.replay(answer.receipt_id).matches

    for options, inherits in (({}, True), ({"summary": True}, True), ({"clean": True}, False)):
        scripted.chat.send(scripted.sessions.fork(fork.id, **options).id, "More")
        assert (opening.text in script.sent) == inherits
