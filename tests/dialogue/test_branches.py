import pytest

from stargrove import ModelError, UserError
from tests.rigs.forest import say, texts, tree


@pytest.fixture
def forks(scripted):
    root, _ = tree(scripted, "Which database?", "Let us compare two.")
    made = [scripted.sessions.fork(root, title=title).id for title in ("Postgres", "SQLite")]
    say(
        scripted,
        made[0],
        "How does Postgres handle backups?",
        "Postgres backups use write-ahead log shipping.",
    )
    say(scripted, made[1], "Is SQLite enough for one user?", "SQLite is plenty for one user.")
    return root, *made


def test_two_branches_are_compared_from_their_fork_point(scripted, forks):
    root, postgres, sqlite = forks
    compared = scripted.branches.compare(postgres, sqlite)
    assert compared.fork_point.text == "Let us compare two."
    assert [m.text for m in compared.left + compared.right] == texts(scripted, postgres)[
        2:
    ] + texts(scripted, sqlite)[2:]
    assert scripted.branches.compare(root, sqlite).left == ()
    assert scripted.branches.compare(tree(scripted, "Other")[0], sqlite).fork_point is None


def test_a_merge_starts_from_the_conclusions_links_back_and_can_be_undone(scripted, script, forks):
    _, postgres, sqlite = forks
    merged = scripted.branches.merge([postgres, sqlite])
    assert (merged.title, merged.parent_id, merged.length) == ("Postgres + SQLite", postgres, 0)
    assert [(r.from_id, r.kind, r.to_id) for r in scripted.relations.list()] == [
        (sqlite, "merged", merged.id)
    ]
    assert [each.session_id for each in scripted.branches.opening(merged.id)] == [postgres, sqlite]
    scripted.chat.send(merged.id, "So which?")
    assert "log shipping" in script.sent
    assert "plenty for one user" in script.sent
    assert "Let us compare" not in script.sent

    assert scripted.history.undo() == "merge"
    assert scripted.relations.list() == []
    elsewhere, _ = tree(scripted, "Elsewhere", subject="work")
    for sources in ([postgres], [postgres, postgres], [postgres, elsewhere]):
        with pytest.raises(UserError, match="of one subject"):
            scripted.branches.merge(sources)


def test_a_conclusion_goes_back_to_the_parent_and_names_its_source(scripted, script, forks):
    root, postgres, _ = forks
    insight = scripted.branches.send_conclusion(postgres)
    assert (insight.session_id, insight.sources) == (root, (postgres,))
    scripted.chat.send(root, "Well?")
    assert "From “Postgres”: Postgres backups use write-ahead log shipping." in script.sent
    with pytest.raises(UserError, match="no other session"):
        scripted.branches.send_conclusion(root)


def test_a_close_match_in_a_sibling_is_offered_and_sent_only_when_brought(scripted, script, forks):
    _, postgres, sqlite = forks
    assert scripted.branches.close_match(sqlite) is None
    scripted.chat.send(sqlite, "How would Postgres handle backups?")
    assert "log shipping" not in script.sent
    hit = scripted.branches.close_match(sqlite)
    assert (hit.session_id, hit.text) == (
        postgres,
        "Postgres backups use write-ahead log shipping.",
    )
    scripted.sessions.trash(postgres)
    assert scripted.branches.close_match(sqlite) is None
    scripted.sessions.restore(postgres)
    scripted.chat.send(sqlite, "So how does Postgres handle backups?", bring=[hit.id])
    assert "log shipping" in script.sent
    assert scripted.branches.close_match(sqlite) is None


def test_one_prompt_goes_to_several_models_as_siblings_and_one_failure_spoils_no_other(
    scripted, provider, forks
):
    root = forks[0]
    scripted.providers.add("compatible", name="mine", url=provider.url, models=["a"])
    own, remote, missing = scripted.chat.ask_each(root, "Your pick?", ["own", "mine/a", "nothing"])
    assert (own.model, remote.model, type(missing)) == ("own", "mine/a", ModelError)
    asked = [each for each in scripted.sessions.list() if each.title.endswith(" · Your pick?")]
    assert [(each.parent_id, texts(scripted, each.id)[2]) for each in asked] == [
        (root, "Your pick?")
    ] * 3
    assert len(texts(scripted, root)) == 2
