from PySide6.QtWidgets import QPlainTextEdit

from tests.rigs.script import call

SLUGS = "How do I keep slugs off hostas?"


def opened(user):
    return user.grove.sessions.get(user.window.workspace.selection.session_id)


def test_a_call_is_shown_folded_and_its_proposed_branch_opens_with_its_prompt(thinker, script):
    script.will(
        call("create_child_session", title="<b>Ponds</b>", scope="Water", first_prompt="How deep?")
    )
    thinker.says("And a pond?")
    thinker.waits_for_the_answer()
    thinker.clicks("Create a child session")
    assert "first_prompt: How deep?" in thinker.finds("Tool result").toPlainText()
    thinker.finds("A new branch: <b>Ponds</b>")
    thinker.clicks("Give it a star")
    thinker.waits_until(lambda: thinker.typed == "How deep?")
    thinker.presses("Return")
    thinker.waits_for_the_answer()
    assert script.contents[-1].endswith("about: Water)\n\nHow deep?")


def test_an_automatic_split_takes_the_user_along_and_undo_brings_them_back(
    user, script, starter_models
):
    grove = user.opens_the_app(starter_models, model=script).grove
    grove.preferences.update(splitting="automatic", indexing_paused=True)
    grove.imports.example("personal")
    user.commands("Shade garden")
    root = opened(user).id
    grove.tools.choose(root, [])
    script.will(
        "Income tax returns are due in April, and a late return is fined by the tax office."
    )
    user.says("When is the deadline for filing my income tax return this year?")
    user.reads("That was a new topic")
    assert (opened(user).parent_id, user.typed) == (root, "")
    user.commands("Undo")
    user.waits_until(lambda: opened(user).id == root and len(user.messages()) == 8)


def test_the_slots_are_read_and_edited_in_the_inspector(thinker, script):
    thinker.inspects("Digest")
    assert "ferns at the back" in thinker.finds("Concluded").toPlainText()
    thinker.fills("About", "My garden")
    thinker.reads("never overwritten")
    thinker.inspects("Prompt")
    thinker.fills("Scope", "North bed")
    thinker.inspects("Inbox")
    for note in ("Frost is due", "Never mind"):
        thinker.fills("New insight", note)
        thinker.presses("Return")
        thinker.finds(f"Goes with your next message: {note}")
    thinker.clicks("Dismiss")
    thinker.inspects("Tools")
    thinker.finds("Tools to offer").setFocus()
    thinker.presses("Space", "Ctrl+3")
    thinker.says("Go on")
    thinker.waits_for_the_answer()
    assert [
        words in script.sent for words in ("North bed", "Frost", "Never mind", "My garden")
    ] == [True, True, False, False]
    assert script.tools == ["search_memory", "remember"]
    thinker.finds("Frost is due")

    thinker.says("And again")
    thinker.waits_for_the_answer()
    thinker.inspects("Events")
    assert "Answered · Shade garden" in thinker.rows("Events")[0]
    thinker.clicks("Step through the turns")
    thinker.reads("Turn 2 of 2")
    thinker.clicks("Previous turn")
    thinker.waits_until(
        lambda: "── Insight" in thinker.finds("Prompt", QPlainTextEdit).toPlainText()
    )
    thinker.presses("Escape")
    thinker.inspects("Digest")
    thinker.clicks("Discard mine")
    thinker.reads("most central sentences")


def test_a_profile_is_made_and_used_for_a_fork_from_a_summary(thinker, script):
    thinker.commands("Profiles and skills")
    thinker.clicks("New…")
    thinker.waits_until(lambda: thinker.front.inherits("QInputDialog"))
    thinker.says("Critic")
    thinker.fills("Prompt", "Doubt it all.")
    thinker.clicks("Close")
    thinker.waits_until(lambda: [p for p in thinker.grove.profiles.list() if p.prompt])
    thinker.presses("Ctrl+Alt+B")
    thinker.types("Second opinion")
    thinker.presses("Tab", "Tab", "Down", "Tab", "Down", "Return")
    thinker.reads("Starts from a summary")
    thinker.says("Well?")
    thinker.waits_for_the_answer()
    assert script.contents[0] == "Doubt it all."
    assert (opened(thinker).title, thinker.messages()) == (
        "Second opinion",
        ["Well?", "Very well."],
    )


def test_branches_are_compared_merged_and_report_back(thinker):
    thinker.clicks("↳ How do I keep")
    thinker.clicks("Send the conclusion to the parent")
    thinker.reads("Sent.")
    thinker.presses("Ctrl+D")
    thinker.reads("They part after: Ferns, hostas and hellebores")
    assert thinker.finds("Right branch").currentText() == "Which ferns stay green in winter?"
    thinker.clicks("Merge these two")
    thinker.reads(f"Merged from {SLUGS}")
    thinker.presses("Alt+Left", "Alt+Left")
    thinker.clicks("Goes with your next message: From")
    assert SLUGS in thinker.finds("Source").toPlainText()
    thinker.presses("Escape", "Alt+Right")
    assert opened(thinker).title == SLUGS


def test_several_models_answer_side_by_side(online, provider):
    online.waits_until(online.window.workspace.choices.chat_models)
    online.presses("@")
    online.says("ferns")
    online.types("Which first?")
    online.presses("Ctrl+E", "Tab", "Space", "Down", "Space")
    online.clicks("Ask")
    online.reads("mine/a")
    online.reads("mine/b")
    online.presses("Escape")
    assert online.typed == ""
    assert {"a · Which first?", "b · Which first?"} <= set(online.stars())
    assert ["another conversation of mine" in str(chat.body) for chat in provider.chats] == [
        True
    ] * 2


def test_at_brings_things_in_and_gives_back_what_was_typed_if_it_was_not_meant(thinker, script):
    thinker.presses("@")
    thinker.types("property")
    thinker.presses("Escape")
    thinker.types(" me")
    thinker.presses("@")
    assert thinker.typed == "@property me@"
    thinker.fills("Message", "看看")
    thinker.types("＠")
    thinker.says("renaming ph")
    thinker.presses("@")
    thinker.types("copper tape")
    thinker.waits_until(lambda: thinker.rows("Results"))
    thinker.presses("Return")
    thinker.restarts_the_app()
    thinker.commands("Shade garden")
    thinker.presses("Return")
    thinker.waits_for_the_answer()
    assert "“Renaming photos”" in script.contents[-1]
    assert script.contents[-1].endswith("(End of reference.)\n\n看看")
    assert opened(thinker).draft_brings == ()


def test_a_siblings_answer_is_offered_and_a_message_is_left_out(thinker, script):
    thinker.says("How can I keep the slugs off my hostas?")
    thinker.waits_for_the_answer()
    assert "Copper tape" not in script.sent
    thinker.clicks("Bring it in?")
    thinker.clicks("More for this message")
    thinker.picks("Leave it out")
    thinker.reads("Left out")
    thinker.presses("Ctrl+3")
    thinker.says("Like that?")
    thinker.waits_for_the_answer()
    assert "Copper tape" in script.sent
    assert "Very well" not in script.sent


def test_where_was_i_leads_to_the_branch_with_the_open_question(thinker):
    thinker.restarts_the_app()
    thinker.reads("Where was I?")
    thinker.clicks("I'm still not sure when to plant.")
    assert opened(thinker).title == "Shade garden"
    assert not thinker.can_read("Where was I?")
    thinker.presses("Ctrl+Shift+R")
    thinker.reads("There is no embedder yet")


def test_a_subjects_instructions_and_the_settings_apply_at_once(thinker, script):
    thinker.commands("Standing instructions")
    thinker.types("Use metres.")
    thinker.clicks("Save")
    thinker.presses("Ctrl+,")
    thinker.turns_to("Thinking along")
    thinker.finds("Split off side questions").setCurrentText("Off")
    thinker.fills("System prompt of new trees", "Be brief.")
    thinker.presses("Escape", "Ctrl+N")
    thinker.reads("A new star")
    thinker.says("Hello")
    thinker.waits_for_the_answer()
    assert script.contents[0] == "Use metres.\n\nBe brief."
    assert "create_child_session" not in script.tools
