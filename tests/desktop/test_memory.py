from PySide6.QtWidgets import QTabWidget

from tests.rigs.forest import say, tree

ALLERGY = "I'm allergic to peanuts."


def rows(user, name):
    view = user.finds(name)
    return [view.item(row).text().splitlines()[0] for row in range(view.count())]


def marked(user):
    return [view.message.text for view in user.transcript.views if view.is_marked]


def answer_dialog(user, text):
    user.waits_until(lambda: user.front.inherits("QInputDialog"))
    user.says(text)


def test_a_chip_leads_to_its_source_and_can_stop_it_being_recalled(online):
    tree(
        online.grove,
        *(f"Filler {n}" for n in range(30)),
        ALLERGY,
        *(f"More {n}" for n in range(60)),
    )
    [memory] = online.grove.memory.compile("personal") or online.grove.memories.list("personal")
    online.says("Should I grow peanuts?")
    online.waits_for_the_answer()

    online.clicks("What the model saw")
    online.reads("Parts: 6")
    assert ALLERGY in online.finds("Prompt").toPlainText()
    online.clicks("Verify")
    online.reads("The signature is valid")
    online.presses("Escape")

    online.clicks("Don't recall this")
    online.reads("It will not be recalled again.")
    online.clicks("What the model saw")
    online.clicks("Replay")
    online.reads(f"exactly the original.\nToday it would not recall: {ALLERGY}")
    online.presses("Escape")

    online.opens("Tell me about ferns")
    online.opens("Shade garden")
    online.clicks(f"{memory.valid_from.astimezone().date()}  I'm allergic")
    assert marked(online) == [ALLERGY]
    [source] = [view for view in online.transcript.views if view.is_marked]
    online.waits_until(lambda: not source.visibleRegion().isEmpty())


def test_the_search_box_answers_as_one_types_and_opens_even_an_unchosen_alternative(gardener):
    gardener.presses("Ctrl+K")
    gardener.types("fer")
    gardener.waits_until(lambda: len(rows(gardener, "Results")) == 2)
    gardener.fills("Search", "slug")
    gardener.waits_until(lambda: rows(gardener, "Results") == ["Slugs love them."])
    gardener.presses("Return")
    gardener.waits_until(lambda: marked(gardener) == ["Slugs love them."])


def test_memories_are_added_edited_merged_and_retired_in_the_browser(gardener):
    tree(gardener.grove, "I love figs.")
    gardener.grove.memory.compile("personal")
    gardener.presses("Ctrl+Shift+K")
    gardener.waits_until(lambda: rows(gardener, "Sources"))
    gardener.clicks("Edit")
    answer_dialog(gardener, "I love ripe figs.")
    gardener.waits_until(lambda: len(rows(gardener, "History")) == 2)
    gardener.clicks("Add")
    answer_dialog(gardener, "I love dates.")
    gardener.waits_until(lambda: len(rows(gardener, "Memories")) == 2)
    gardener.finds("Memories").selectAll()
    gardener.clicks("Merge")
    answer_dialog(gardener, "I love fruit.")
    gardener.waits_until(lambda: rows(gardener, "Memories") == ["I love fruit."])
    gardener.clicks("Retire")
    gardener.reads("retired")

    gardener.front.findChild(QTabWidget).setCurrentIndex(1)
    assert rows(gardener, "Timeline")[:2] == ["I love figs.", "They have broad leaves."]
    gardener.clicks("Don't recall this")
    gardener.finds("Recall this again")
    gardener.clicks("Show")
    assert marked(gardener) == ["I love figs."]


def test_recall_is_set_in_the_inspector_and_indexing_is_resumed_from_the_sidebar(gardener):
    gardener.opens("Shade garden")
    session = gardener.star("Shade garden").id
    gardener.inspects("Model")
    for name in ("Recall", "What is said here"):
        gardener.finds(name).setFocus()
        gardener.presses("Down")
    gardener.waits_until(lambda: not gardener.grove.sessions.get(session).remembered)
    assert gardener.grove.sessions.get(session).recall == "subject"
    gardener.grove.index.pause()
    say(gardener.grove, session, "More to index")
    gardener.clicks("Resume")
    gardener.waits_until(lambda: gardener.grove.index.status().uncompiled == 0)


def test_the_options_choose_a_compiler_and_the_subjects_to_recall_from(online):
    online.grove.index.pause()
    online.grove.episodes.add("work", "A note")
    online.presses("Ctrl+Shift+K", "Right", "Right")
    online.finds("Also recall from these subjects").setFocus()
    online.presses("Space")
    online.waits_until(lambda: online.grove.memory.linked_subjects("personal") == ["work"])
    compiler = online.finds("Memories are written by")
    online.waits_until(lambda: compiler.count() == 3)
    compiler.setFocus()
    online.presses("Down")
    online.waits_until(lambda: online.grove.preferences.get().compiler == "mine/a")
    online.presses("Escape")
