import random
from collections import defaultdict

import pytest

from stargrove import Grove
from tests.rigs.forest import say, tree

LISBON, PORTO, TEA = "I live in Lisbon.", "I live in Porto.", "I love green tea."
SAID = [
    LISBON,
    PORTO,
    TEA,
    "I live in Oslo.",
    "I hate green tea.",
    "我住在杭州。",
    f"{TEA} I am allergic to nuts.",
    "Which tea grows near Lisbon?",
    "Tea and nuts, at length. " * 60,
]
QUERIES = ["live", "tea", "Lisbon nuts", "杭州", "very"]
SUBJECTS = ["personal", "work", "third"]


def told(grove, text, subject="personal"):
    session_id, _ = tree(grove, text, subject=subject)
    grove.memory.compile(subject)
    return session_id


def known(grove, subject):
    return [(m.text, m.status, len(m.sources)) for m in grove.memories.list(subject)]


def test_a_memory_goes_along_with_its_versions_and_its_pin(scripted):
    home = told(scripted, LISBON)
    [memory] = scripted.memories.list("personal")
    scripted.memories.edit(memory.id, "I live in Alfama.")
    scripted.memories.pin(memory.id)
    history = scripted.memories.history(memory.id)
    scripted.trees.move([home], "work")
    [moved] = scripted.memories.list("work")
    assert (moved.id, moved.text, moved.pinned) == (memory.id, "I live in Alfama.", True)
    assert scripted.memories.history(memory.id) == history
    assert [hit.subject for hit in scripted.memory.search("Alfama")] == ["work"]


def test_one_with_mixed_sources_is_on_both_sides_with_what_the_user_did(scripted, assert_sound):
    told(scripted, f"{TEA} {LISBON}")
    goes = told(scripted, f"{TEA} {LISBON}")
    ids = {memory.text: memory.id for memory in scripted.memories.list("personal")}
    scripted.memories.edit(ids[TEA], "I love sencha.")
    scripted.memories.pin(ids[TEA])
    scripted.memories.retire(ids[LISBON])
    before = scripted.memories.list("personal")

    scripted.trees.move([goes], "work")
    for subject in ("personal", "work"):
        assert known(scripted, subject) == [("I love sencha.", "active", 1), (LISBON, "retired", 1)]
        pinned = scripted.memories.list(subject)[0]
        assert pinned.pinned
        assert [v.text for v in scripted.memories.history(pinned.id)] == [TEA, "I love sencha."]
    scripted.trees.move([goes], "personal")
    assert (scripted.memories.list("personal"), known(scripted, "work")) == (before, [])

    scripted.memories.edit(ids[TEA], "I love matcha.")
    scripted.trees.move([goes], "work")
    assert known(scripted, "work")[0] == ("I love matcha.", "active", 1)
    told(scripted, LISBON, "work")
    assert known(scripted, "work")[1:] == [(LISBON, "retired", 2)]
    assert_sound(scripted)


def test_what_the_user_added_stays_though_only_a_moved_tree_repeats_it(scripted):
    added = scripted.memories.add("personal", TEA)
    goes = told(scripted, TEA)
    scripted.trees.move([goes], "work")
    assert scripted.memories.list("personal") == [added]
    assert known(scripted, "work") == [(TEA, "active", 1)]
    scripted.trees.move([goes], "personal")
    assert (known(scripted, "personal"), known(scripted, "work")) == ([(TEA, "active", 1)], [])


def test_supersession_is_settled_anew_on_both_sides(scripted):
    told(scripted, LISBON)
    porto = told(scripted, PORTO)
    told(scripted, "I live in Oslo.", "work")
    scripted.trees.move([porto], "work")
    assert known(scripted, "personal") == [(LISBON, "active", 1)]
    assert known(scripted, "work") == [("I live in Oslo.", "active", 1), (PORTO, "superseded", 1)]


def test_a_memory_that_loses_its_latest_source_is_as_old_as_the_rest(scripted):
    tree(scripted, LISBON)
    porto, again = tree(scripted, PORTO, subject="work")[0], tree(scripted, LISBON)[0]
    for subject in ("personal", "work"):
        scripted.memory.compile(subject)
    scripted.trees.move([porto], "personal")
    assert known(scripted, "personal") == [(LISBON, "active", 2), (PORTO, "superseded", 1)]
    scripted.trees.move([again], "work")
    assert known(scripted, "personal") == [(PORTO, "active", 1), (LISBON, "superseded", 1)]


def test_likes_join_unless_the_user_treated_them_differently(scripted):
    told(scripted, f"{TEA} {LISBON}", "work")
    goes = told(scripted, f"{TEA} {LISBON}")
    [tea] = [memory for memory in scripted.memories.list("personal") if memory.text == TEA]
    scripted.memories.edit(tea.id, "I love sencha.")
    scripted.trees.move([goes], "work")
    assert sorted(known(scripted, "work")) == [
        (LISBON, "active", 2),
        (TEA, "superseded", 1),
        ("I love sencha.", "active", 1),
    ]
    told(scripted, LISBON)
    assert known(scripted, "personal") == [(LISBON, "active", 1)]


def test_a_merged_memory_keeps_the_users_words_and_its_parts_do_not_return(scripted, assert_sound):
    told(scripted, LISBON)
    goes = told(scripted, TEA)
    ids = [memory.id for memory in scripted.memories.list("personal")]
    scripted.memories.merge(ids[::-1], "Tea in Lisbon.")
    scripted.trees.move([goes], "work")
    told(scripted, TEA, "work")
    assert known(scripted, "personal") == [("Tea in Lisbon.", "active", 1)]
    assert known(scripted, "work") == [("Tea in Lisbon.", "active", 2)]
    assert_sound(scripted)


def grow(grove, chance, homes):
    """The trees take turns, and the last few messages are left waiting to be compiled."""
    ids = [grove.sessions.create(subject).id for subject in homes]
    for turn in range(14):
        number = chance.randrange(len(ids))
        say(grove, ids[number], chance.choice(SAID), f"Very well, {turn}.")
        if turn < 11:
            grove.memory.compile(homes[number])
    return ids


def in_substance(grove, ids, subject):
    grove.memory.compile(subject)
    sources, standing = defaultdict(set), set()
    for memory in grove.memories.list(subject):
        said = map(grove.messages.get, memory.sources)
        sources[memory.text] |= {(ids.index(each.session_id), each.depth) for each in said}
        standing |= {memory.text} if memory.status == "active" else set()
    hits = [grove.memory.search(query, subject, kinds=["message"], limit=99) for query in QUERIES]
    return sources, standing, [sorted((ids.index(h.session_id), h.text) for h in hs) for hs in hits]


@pytest.mark.parametrize("seed", range(12))
def test_moved_trees_are_as_if_grown_where_they_end(
    scripted, tmp_path, seed, request, assert_sound
):
    if seed % 2:
        request.getfixturevalue("tree_by_tree")
    chance = random.Random(seed)
    homes = chance.choices(SUBJECTS[:2], k=5)
    ids = grow(scripted, random.Random(seed), homes)
    for _ in range(4):
        numbers, subject = chance.sample(range(5), chance.randint(1, 3)), chance.choice(SUBJECTS)
        scripted.trees.move([ids[number] for number in numbers], subject)
        homes = [subject if number in numbers else home for number, home in enumerate(homes)]
        assert_sound(scripted)
    with Grove(tmp_path / "direct", models_dir=tmp_path / "models") as direct:
        direct.index.pause()
        direct_ids = grow(direct, random.Random(seed), homes)
        for subject in SUBJECTS:
            assert in_substance(scripted, ids, subject) == in_substance(direct, direct_ids, subject)


@pytest.mark.parametrize("seed", range(5, 17))
def test_there_and_back_gives_the_same_searches_and_memories(scripted, seed, assert_sound):
    grove, chance = scripted, random.Random(seed)
    ids = grow(grove, chance, ["personal"] * 4 + ["work"] * 2)
    for subject in SUBJECTS[:2]:
        memories = [memory.id for memory in grove.memories.list(subject)]
        for memory_id in chance.sample(memories, len(memories) // 2):
            edit = lambda each: grove.memories.edit(each, f"I live on tea {chance.random()}")  # noqa: E731
            chance.choice([grove.memories.pin, grove.memories.retire, edit])(memory_id)
        if len(memories) > 2 and chance.random() < 0.5:
            grove.memories.merge(chance.sample(memories, 2))

    def state():
        return [
            (grove.memories.list(subject), [grove.memory.search(q, subject) for q in QUERIES])
            for subject in SUBJECTS[:2]
        ]

    before = state()
    for _ in range(2):
        movers = chance.sample(ids[:4], chance.randint(1, 3))
        grove.trees.move(movers, "work")
        assert_sound(grove)
        grove.trees.move(movers, "personal")
        assert_sound(grove)
        assert state() == before
