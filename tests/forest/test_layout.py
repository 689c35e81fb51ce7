import itertools
import math
import random
import statistics

import numpy as np
import pytest

from stargrove import NotFound, UserError
from stargrove.forest.placement import hue_of, place_root
from stargrove.forest.tree_shape import shape
from stargrove.memory.vectors import quantized, store_vector
from tests.rigs.exports import conversation, linear, node, write

TOPICS = {
    "bread": "sourdough starter flour crumb baking yeast dough crust",
    "rust": "borrow checker lifetime trait compiler cargo ownership macro",
    "trip": "京都 旅行 寺庙 红叶 新干线 酒店 行程 温泉",
}


def bushy(chance, key, forks):
    nodes, answers = {}, ["root"]
    for n in range(forks + 1):
        parent = chance.choice(answers[-3:] if chance.random() < 0.6 else answers)
        nodes[f"q{n}"] = node(parent, "user", f"{key} {n}")
        nodes[f"a{n}"] = node(f"q{n}", "assistant", "Yes.")
        answers.append(f"a{n}")
    return conversation(nodes, key=key, title=key)


def places(grove):
    return {star.id: (star.x, star.y) for star in grove.sky.stars()}


def crosses(one, other):
    def side(a, b, c):
        return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])

    return all(side(*a, b[0]) * side(*a, b[1]) < 0 for a, b in ((one, other), (other, one)))


def assert_clear(at, parents):
    assert min(itertools.starmap(math.dist, itertools.combinations(at.values(), 2))) > 100
    lines = [(at[child], at[parent]) for child, parent in parents.items() if parent]
    assert not any(itertools.starmap(crosses, itertools.combinations(lines, 2)))


def assert_untangled(grove):
    assert_clear(places(grove), {star.id: star.parent_id for star in grove.sky.stars()})


def share_beside_kin(grove, kind_of):
    stars = grove.sky.stars()

    def nearest(star):
        others = (other for other in stars if other is not star)
        return min(others, key=lambda other: math.dist((star.x, star.y), (other.x, other.y)))

    return statistics.mean(kind_of(star) == kind_of(nearest(star)) for star in stars)


@pytest.mark.parametrize("seed", range(40))
def test_any_tree_has_a_shape_with_no_crossing_and_no_overlap(seed):
    chance = random.Random(seed)
    reach = chance.choice([1, 2, 5, 100])
    parents = {
        str(n): str(chance.randrange(max(0, n - reach), n) if seed % 7 else 0)
        for n in range(1, chance.randrange(2, 90))
    }
    assert_clear(shape("0", parents), parents)


@pytest.mark.parametrize("seed", range(3))
def test_imports_and_tidying_leave_no_overlap_and_no_crossing(grove, tmp_path, seed):
    chance = random.Random(seed)
    for part, subject in enumerate(["personal", "work", "personal"]):
        before = places(grove)
        talks = [bushy(chance, f"t{part}.{n}", chance.choice([0, 0, 3, 16])) for n in range(24)]
        grove.imports.run(write(tmp_path, talks), subject=subject)
        assert before.items() < places(grove).items()
        assert_untangled(grove)
    stars = grove.sky.stars()
    hidden = [star.id for star in chance.sample(stars, 25)]
    grove.sky.archive(hidden)
    for star in chance.sample(stars, 25):
        grove.sessions.fork(star.id)
    before = places(grove)
    grove.sky.tidy()
    assert_untangled(grove)
    assert share_beside_kin(grove, lambda star: star.subject) == 1
    tidied = places(grove)
    grove.sky.tidy()
    assert places(grove) == tidied != before
    assert (grove.history.undo(), places(grove)) == ("tidy", before)
    assert (grove.history.redo(), places(grove)) == ("tidy", tidied)
    for session_id in hidden:
        grove.sessions.restore(session_id)
    assert_clear(places(grove), {})


def test_a_tree_that_an_import_makes_grow_ends_untangled(grove, tmp_path):
    for forks in (8, 60):
        grove.imports.run(write(tmp_path, [bushy(random.Random(1), "tree", forks)]))
    assert_untangled(grove)


@pytest.mark.parametrize("each", [5, 40])
def test_trees_gather_by_their_words_and_neighbours_differ_in_hue(grove, tmp_path, each):
    chance = random.Random(0)
    talks = [
        linear(" ".join(chance.sample(words.split(), 5)), key=f"{topic}{n}", title=f"{n}")
        for n in range(each)
        for topic, words in TOPICS.items()
    ]
    grove.imports.run(write(tmp_path, talks))

    def topic(star):
        word = grove.messages.path(star.id)[0].text.split()[0]
        return next(name for name, words in TOPICS.items() if word in words.split())

    assert share_beside_kin(grove, topic) >= 0.75
    for one, other in itertools.combinations(grove.sky.stars(), 2):
        is_near = math.dist((one.x, one.y), (other.x, other.y)) < 400
        assert not (is_near and hue_of(one.tree_id) == hue_of(other.tree_id))


def test_vectors_gather_trees_that_share_no_words(grove, tmp_path):
    grove.imports.run(
        write(tmp_path, [linear(f"{n}", key=f"{n}", title=f"{n}") for n in range(60)])
    )
    chance = np.random.default_rng(0)
    topics = chance.normal(size=(4, 32))
    with grove.sky._space.write() as transaction:
        for key, text in transaction.all(
            "SELECT key, text FROM passages JOIN episodes ON seq = episode_seq"
        ):
            vector = topics[int(text) % 4] + chance.normal(size=32) / 2
            store_vector(transaction, key, quantized(vector))
    assert share_beside_kin(grove, lambda star: int(star.title) % 4) < 0.6
    grove.sky.tidy()
    assert share_beside_kin(grove, lambda star: int(star.title) % 4) > 0.9


def test_tidying_keeps_a_chosen_place_unless_it_is_tangled_or_given_up(grove):
    roots = [grove.sessions.create().id for _ in range(30)]
    fork = grove.sessions.fork(roots[0]).id
    chosen = {roots[0]: (10, 20), fork: (310, 20)}
    grove.sky.move_many(chosen)
    grove.sky.tidy()
    assert chosen.items() < places(grove).items()
    assert_untangled(grove)
    grove.sky.tidy(keep_placed=False)
    assert places(grove)[fork] != chosen[fork]
    grove.history.undo()
    grove.sky.move(fork, (12, 20))
    grove.sky.tidy()
    assert_untangled(grove)


def test_tidying_one_subject_moves_no_other(grove):
    for number in range(20):
        grove.sessions.create(["work", "home"][number % 2])
    before = grove.sky.stars("home")
    grove.sky.tidy("work")
    assert grove.sky.stars("home") == before
    assert_untangled(grove)


def test_a_new_tree_has_a_place_beside_its_subject_and_away_from_its_hue(grove):
    grove.sessions.create("home")
    work = grove.sessions.create("work", position=(9000, 0)).id
    with grove.sky._space.write() as transaction:
        key = transaction.value("SELECT key FROM subjects WHERE id = 'work'")
        assert 400 < math.dist(place_root(transaction, key, work), (9000, 0)) < 900


@pytest.mark.parametrize("act", ["archive", "trash", "pin"])
def test_many_sessions_change_in_one_step_or_not_at_all(grove, act):
    ids = [grove.sessions.create().id for _ in range(3)]
    before = grove.sky.stars()
    with pytest.raises(NotFound):
        getattr(grove.sky, act)([*ids, "nobody"])
    assert grove.sky.stars() == before
    getattr(grove.sky, act)(ids)
    assert not set(before) & set(grove.sky.stars())
    assert (grove.history.undo(), grove.sky.stars()) == (act, before)


def test_a_link_is_drawn_once_within_a_subject_and_can_be_undone(grove):
    one, other, stranger = (grove.sessions.create(name).id for name in ("a", "a", "b"))
    link = grove.relations.link(one, other)
    assert [grove.relations.link(other, one)] == grove.relations.list() == [link]
    for end in (one, stranger):
        with pytest.raises(UserError, match="two sessions of one subject"):
            grove.relations.link(one, end)
    assert (grove.history.undo(), grove.relations.list()) == ("link", [])
    assert (grove.history.redo(), grove.relations.list()) == ("link", [link])
    grove.relations.dismiss(link.id)
    assert grove.relations.list() == []
