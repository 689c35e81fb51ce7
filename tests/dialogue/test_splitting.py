import pytest

from stargrove import NotFound, Profile
from tests.rigs.forest import texts, tree
from tests.rigs.script import call

BREAD = (
    "How do I keep a sourdough starter alive?",
    "Feed the starter flour and water every day, and keep it warm.",
    "Why is my sourdough bread so dense?",
    "The dough was probably underproofed; let it rise for longer before baking.",
)
TAXES = "When is the deadline for filing my income tax return this year?"
DUE = "Income tax returns are due in April, and the tax office fines those that come late."


def child(title, **more):
    return call(
        "create_child_session", title=title, scope="Ovens only", first_prompt="Which oven?", **more
    )


def test_a_models_child_is_proposed_made_at_the_users_word_and_undone(scripted, script):
    scripted.profiles.save(Profile("Baker", "You bake."))
    root, _ = tree(scripted, *BREAD)
    script.will([child("Ovens", profile="Baker"), child("Tins")], "I suggest two branches.")
    answer = scripted.chat.send(root, "And ovens and tins?")
    ovens, tins = scripted.splits.list("personal")
    assert len(scripted.sessions.list()) == 1
    assert abs(complex(ovens.x - tins.x, ovens.y - tins.y)) > 100

    made = scripted.splits.accept(ovens.id)
    assert (made.title, made.scope, made.draft) == ("Ovens", "Ovens only", "Which oven?")
    assert (made.fork_point, made.system_prompt) == (answer.id, "You bake.")
    scripted.splits.dismiss(tins.id)
    assert scripted.splits.list() == []
    with pytest.raises(NotFound):
        scripted.splits.accept(ovens.id)
    assert [scripted.history.undo(), scripted.history.undo()] == ["dismiss", "split"]
    assert (len(scripted.sessions.list()), scripted.splits.list()) == (1, [ovens, tins])


def test_automatic_splits_keep_the_minimum_of_turns_and_the_cool_down(scripted, script):
    scripted.preferences.update(splitting="automatic", split_min_turns=2, split_cool_down=3)
    root = scripted.sessions.create(title="Root").id
    for turn in range(1, 7):
        script.will(child(f"From {turn}"), "Done.")
        scripted.chat.send(root, f"Turn {turn}")
        if turn == 2:
            script.will(child("From 2"), "Again.")
            scripted.chat.retry(root)
    assert sorted(each.title for each in scripted.sessions.list()) == ["From 2", "From 5", "Root"]


@pytest.fixture
def without_tools(open_scripted, starter_models):
    grove = open_scripted(starter_models)
    root, _ = tree(grove, *BREAD)
    grove.tools.choose(root, [])
    return grove, root


def test_the_embedder_proposes_moving_a_side_question_to_its_own_star(without_tools, script):
    grove, root = without_tools
    grove.chat.send(root, "Should I bake the sourdough loaf in a Dutch oven?")
    assert grove.splits.list() == []
    before = texts(grove, root)
    script.will(DUE)
    grove.chat.send(root, TAXES)
    [split] = grove.splits.list(session_id=root)

    made = grove.splits.accept(split.id)
    assert texts(grove, root) == before
    assert texts(grove, made.id) == [*before, TAXES, DUE]
    grove.chat.send(root, "Back to bread")
    assert "tax" not in script.sent


def test_an_automatic_move_returns_the_answer_in_its_new_star_and_can_be_undone(
    without_tools, script
):
    grove, root = without_tools
    grove.preferences.update(splitting="automatic")
    script.will(DUE)
    answer = grove.chat.send(root, TAXES)
    assert grove.sessions.get(answer.session_id).parent_id == root
    assert grove.history.undo() == "split"
    assert texts(grove, root) == [*BREAD, TAXES, answer.text]
    assert [session.id for session in grove.sessions.list()] == [root]

    grove.preferences.update(splitting="off")
    other, _ = tree(grove, *BREAD)
    script.will(DUE)
    assert grove.chat.send(other, TAXES).session_id == other
    assert grove.splits.list(session_id=other) == []


def test_an_edit_is_not_moved_away_from_what_it_stands_in_for(without_tools, script):
    grove, root = without_tools
    script.will(DUE)
    grove.preferences.update(splitting="automatic", split_min_turns=2)
    assert grove.chat.edit(root, grove.messages.path(root)[2].id, TAXES).session_id == root
    assert len(grove.sessions.list()) == 1


def test_a_child_that_is_proposed_again_on_a_retry_starts_from_the_new_answer(scripted, script):
    root, _ = tree(scripted, *BREAD)
    script.will(child("Ovens"), "First try.", child("Ovens"), "Second try.")
    scripted.chat.send(root, "And ovens?")
    scripted.chat.retry(root)
    [split] = scripted.splits.list()
    assert texts(scripted, scripted.splits.accept(split.id).id)[-1] == "Second try."
