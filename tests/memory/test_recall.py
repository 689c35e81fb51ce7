"""Real turns. What was recalled is read from their receipts."""

import pytest

from stargrove import ModelSettings
from stargrove.memory.landmarks import topics, topics_named_in
from stargrove.memory.own_voice import remarks
from tests.rigs.forest import recalled, say, tree
from tests.rigs.processes import children

ALLERGY, RECIPE = "I'm allergic to peanuts.", "Can you give me a recipe for satay sauce?"
PORTO, LISBON, HOME = "I live in Porto.", "I moved to Lisbon.", "Where do I live?"


def learn(grove, *texts):
    session_id, ids = tree(grove, *texts)
    grove.memory.compile("personal")
    return session_id, ids


def test_an_allergy_from_another_tree_reaches_the_model_in_either_language(embedding, provider):
    _, [said, _] = learn(embedding, f"{ALLERGY} Is that common?", "Fairly.")
    learn(embedding, "My laptop runs Debian.")
    assert recalled(embedding, "晚饭做什么菜好？给我一个菜谱。") == [ALLERGY]
    for needs_nothing in (
        "Who wrote Hamlet?",
        "把“早上好”翻译成法语",
        "Recommend a good science fiction film.",
    ):
        assert ALLERGY not in recalled(embedding, needs_nothing)

    embedding.providers.add("compatible", url=provider.url)
    session = embedding.sessions.create(settings=ModelSettings("compatible/small")).id
    answer = embedding.chat.send(session, RECIPE)
    [(_, sent)] = provider.last_prompt
    assert (ALLERGY in sent, sent.endswith(RECIPE)) == (True, True)
    assert embedding.receipts.get(answer.receipt_id).sources[0].episode_id == said
    embedding.chat.send(session, "Thanks")
    assert provider.last_prompt[0] == ("user", RECIPE)


def test_recall_leaves_the_branch_cache_of_use(embedding):
    learn(embedding, ALLERGY)
    session, _ = tree(embedding, "Tides rise. " * 40, "They do.")
    embedding.chat.read_ahead(session)
    first = embedding.chat.send(session, RECIPE, max_tokens=5)
    assert embedding.receipts.get(first.receipt_id).sources
    embedding.chat.read_ahead(session)
    second = embedding.chat.send(session, "Thanks", max_tokens=1)
    assert first.cached_tokens > 480
    assert second.prompt_tokens - second.cached_tokens < 40


def test_a_sibling_branch_is_recalled_only_when_the_session_asks_for_the_whole_subject(embedding):
    root, _ = tree(embedding, "Hello", "Hi")
    say(embedding, embedding.sessions.fork(root).id, ALLERGY)
    [memory] = embedding.memory.compile("personal")
    assert recalled(embedding, RECIPE, root) == []
    embedding.memory.set_recall(root, "subject")
    assert recalled(embedding, RECIPE, root) == [ALLERGY]
    embedding.memory.set_recall(root, "other_trees")
    embedding.memories.pin(memory.id)
    assert recalled(embedding, RECIPE, root) == [ALLERGY]
    embedding.memory.set_recall(root, "off")
    assert recalled(embedding, RECIPE, root) == []


@pytest.mark.parametrize(
    "hide",
    [
        lambda grove, session, said: grove.sessions.trash(session),
        lambda grove, session, said: say(grove, session, "An edit", under=None),
        lambda grove, session, said: grove.episodes.mute(said),
        lambda grove, session, said: grove.memory.set_remembered(session, False),
        lambda grove, session, said: grove.memories.retire(grove.memories.list("personal")[0].id),
    ],
    ids=["trashed", "unchosen", "muted", "not remembered", "retired"],
)
def test_what_is_put_away_is_not_recalled_in_any_form(embedding, hide):
    session, [said] = learn(embedding, ALLERGY)
    assert recalled(embedding, "What did I say about peanuts?") == [ALLERGY]
    hide(embedding, session, said)
    assert ALLERGY not in recalled(embedding, "What did I say about peanuts?")
    assert ALLERGY not in embedding.memory.context("personal", "peanuts").text


def test_a_fact_is_superseded_only_where_its_successor_is_visible(embedding):
    learn(embedding, PORTO)
    root, _ = tree(embedding, "Hello", "Hi")
    say(embedding, embedding.sessions.fork(root).id, LISBON)
    embedding.memory.compile("personal")
    assert {PORTO, LISBON} & set(recalled(embedding, HOME)) == {LISBON}
    assert {PORTO, LISBON} & set(recalled(embedding, HOME, root)) == {PORTO}


def test_the_paths_own_messages_are_recalled_only_once_they_have_left_the_prompt(embedding):
    session, _ = learn(embedding, ALLERGY, "Noted.", *["Tides rise and fall. " * 5] * 40)
    assert recalled(embedding, RECIPE, session) == []
    embedding.sessions.configure(session, context_length=1024)
    assert recalled(embedding, RECIPE, session) == [ALLERGY]
    assert recalled(embedding, RECIPE, embedding.sessions.fork(session, clean=True).id) == []


def test_hidden_passages_cannot_crowd_out_a_visible_one(embedding, monkeypatch):
    monkeypatch.setattr("stargrove.memory.recall.CANDIDATES", 4)
    learn(embedding, ALLERGY)
    crowd, _ = learn(embedding, *(f"I make satay sauce number {n}." for n in range(30)))
    embedding.sessions.trash(crowd)
    assert recalled(embedding, RECIPE) == [ALLERGY]


def test_another_subject_is_recalled_only_if_it_is_named(embedding):
    learn(embedding, ALLERGY)
    assert recalled(embedding, RECIPE, subject="work") == []
    embedding.memory.link_subjects("work", ["personal"])
    assert recalled(embedding, RECIPE, subject="work") == [ALLERGY]


def test_with_no_embedder_recall_goes_by_keyword(grove, hybrid_model):
    grove.models.link(hybrid_model)
    learn(grove, ALLERGY)
    assert recalled(grove, "Should I put peanuts in the salad?") == [ALLERGY]
    assert recalled(grove, "Who wrote Hamlet?") == []


def test_a_retry_recalls_a_document_that_was_added_since(grove, hybrid_model):
    grove.models.link(hybrid_model)
    session, _ = tree(grove, "When does the ferry leave?", "I do not know.")
    grove.episodes.add("personal", "The ferry leaves at nine.", type="document")
    answer = grove.chat.retry(session, max_tokens=1)
    [source] = grove.receipts.get(answer.receipt_id).sources
    assert source.text == "The ferry leaves at nine."
    assert grove.receipts.replay(answer.receipt_id).matches


@pytest.mark.parametrize(
    ("said", "asks"),
    [
        ("Our stove is induction.", "Which wok should I buy?"),
        ("我腰椎间盘突出三年了。", "Which mattress should I buy?"),
        ("We have two cats.", "客厅放什么绿植好？"),
    ],
)
def test_a_remark_that_bears_on_a_request_comes_before_ones_that_only_sound_like_it(
    embedding, said, asks
):
    learn(embedding, said)
    for other in ("I buy a new phone every year.", "I like the colour green.", "我喜欢买东西。"):
        learn(embedding, other)
    assert recalled(embedding, asks)[0] == said


@pytest.mark.parametrize(
    ("text", "named", "not_named"),
    [
        ("My ALLERGIES are back", "food_allergy", "back_and_arms"),
        ("Is a coffee table of use?", "furnishing", "drinks"),
        ("I'm left-handed and caring", "handedness", "driving"),
        ("我对花生过敏", "nuts", "plants"),
        ("我用iPhone拍的", "phone", "computer"),
    ],
)
def test_a_topic_is_named_by_its_longest_word_in_any_form(text, named, not_named):
    assert topics_named_in(text) & {named, not_named} == {named}


def test_every_heeded_topic_exists_and_every_word_can_be_found():
    names = {topic.name for topic in topics()}
    for topic in topics():
        assert set(topic.heeds) <= names
        assert [w for w in topic.words.split() if topic.name not in topics_named_in(w)] == []


@pytest.mark.parametrize(
    "said",
    [
        "Our balcony gets maybe an hour of sun.",
        "My doctor says I have asthma.",
        "I lost my job in May.",
        "我不怎么能吃辣。",
        "我是做翻译的。",
    ],
)
def test_a_statement_is_a_remark_though_a_word_of_it_could_ask_or_imagine(said):
    assert [remark.text for remark in remarks(said) if remark.personal] == [said]


def test_a_long_paste_recalls_nothing_unless_its_request_calls_for_it(embedding):
    def notes(*people):
        return " ".join(f"The {who} found the best lantern near our harbour." for who in people * 8)

    story = "Write a very long story based on these notes."
    learn(embedding, ALLERGY)
    learn(embedding, f"{notes('sailor', 'baker')}\n\n{story}")
    assert recalled(embedding, f"{notes('baker', 'sailor')}\n\n{story}") == []
    menu = "Tonight's menu:\n" + "Chicken satay with a rich sauce and rice.\n" * 20
    assert recalled(embedding, f"{menu}Put this in capitals.") == []
    assert recalled(embedding, f"{menu}What should I order? Thanks!")[0] == ALLERGY


@pytest.mark.parametrize(
    "again", ["Good idea, go on.", "好的，继续", "Write a very long story about the baker."]
)
def test_going_on_or_repeating_an_order_recalls_nothing(embedding, again):
    learn(embedding, ALLERGY)
    learn(embedding, again)
    assert recalled(embedding, again) == []


def test_reading_ahead_loads_the_embedder_if_the_session_recalls(embedding):
    session = embedding.sessions.create().id
    loaded = []
    for recall in ("off", "other_trees"):
        embedding.memory.set_recall(session, recall)
        embedding.chat.read_ahead(session)
        loaded.append(len(children()))
    assert loaded == [1, 2]
