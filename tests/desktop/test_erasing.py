import threading

import pytest
from PySide6.QtWidgets import QAbstractButton, QFileDialog, QLineEdit, QListWidget

from stargrove.archive.erasing import scrubbing
from tests.rigs.canary import CANARY, holding
from tests.rigs.forest import say, tree


@pytest.fixture
def confider(user, script):
    """A user in a session that holds the canary, and has a fork."""
    grove = user.opens_the_app(model=script).grove
    user.root = grove.sessions.create(title="Confession").id
    grove.chat.send(user.root, CANARY)
    say(grove, grove.sessions.fork(user.root, title="Aside").id, "Something else")
    user.opens("Confession")
    user.waits_until(lambda: user.messages() == [CANARY, "Very well."])
    return user


def confirms(user):
    user.clicks("Erase for good")
    user.reads("The text is gone")
    user.clicks("Close")


def test_a_message_is_erased_with_the_edit_that_was_begun_and_its_receipt_says_so(confider):
    user, view = confider, confider.transcript.views[0]
    user.clicks("More for this message", view)
    user.picks("Erase this message…")
    view.begin_editing()
    user.window.workspace.drafts.edits[user.root, view.message.id] = CANARY
    user.reads("What a remote model's provider has kept")
    confirms(user)
    user.reads("This message was erased.")
    assert user.messages() == ["", "Very well."]
    user.clicks("What the model saw")
    user.reads("it was erased")
    user.presses("Escape")
    data = user.grove.data_dir
    user.quits()
    assert holding(data) == set()


def test_return_cancels_and_a_fork_outlives_its_session(confider):
    user = confider
    user.commands("Erase…")
    user.finds("Erase its forks too (1)")
    user.presses("Return")
    assert user.stars() == ["Aside", "Confession"]
    user.window.workspace.drafts.keep(user.root, CANARY)
    user.commands("Erase…")
    confirms(user)
    user.waits_until(lambda: user.stars() == ["Aside"])
    user.opens("Aside")
    user.waits_until(lambda: user.messages() == ["", "", "Something else"])
    assert holding(user.grove.data_dir) == set()


def test_a_subject_is_exported_first_and_the_dialog_stays_until_it_is_erased(
    confider, tmp_path, monkeypatch
):
    user, go_on, rewrite = confider, threading.Event(), scrubbing.rewrite_index
    monkeypatch.setattr(scrubbing, "rewrite_index", lambda *a: go_on.wait(30) and rewrite(*a))
    user.commands("Subjects")
    user.clicks("Erase…")
    user.clicks("Export first…")
    chooser = user.waits_until(lambda: user.window.findChild(QFileDialog))
    chooser.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / "kept.zip"))
    chooser.accept()
    user.reads("The export is saved.")
    user.waits_until(lambda: not user.window.workspace.tasks.running)
    user.clicks("Erase for good")
    user.reads("Removing every trace…")
    user.presses("Escape")
    go_on.set()
    user.reads("The text is gone")
    user.clicks("Close")
    user.reads("There are no subjects yet.")
    assert (user.stars(), holding(user.grove.data_dir)) == ([], set())
    assert (tmp_path / "kept.zip").stat().st_size > 0


def test_emptying_the_trash_leaves_the_rest(confider):
    user = confider
    binned, _ = tree(user.grove, "A mistake")
    user.grove.sessions.trash(binned)
    user.commands("Empty the trash")
    user.reads("A mistake")
    confirms(user)
    assert user.grove.sessions.list(status="trashed") == []
    assert user.stars() == ["Aside", "Confession"]


def test_a_file_erased_from_the_timeline_leaves_the_open_conversation(confider):
    user, grove = confider, confider.grove
    file = grove.episodes.attach(user.root, "diary.txt", b"Dear diary")
    grove.chat.note(user.root, "See this.", bring=[file.id])

    def chips():
        buttons = user.transcript.findChildren(QAbstractButton)
        return [b for b in buttons if b.isVisible() and "diary.txt" in b.accessibleName()]

    user.waits_until(chips)
    user.commands("Memory")
    user.turns_to("Timeline")
    user.finds("Timeline", QListWidget).setCurrentRow(1)
    user.clicks("Erase…")
    user.reads("diary.txt")
    confirms(user)
    user.waits_until(lambda: not any("Dear diary" in row for row in user.rows("Timeline")))
    user.presses("Escape")
    user.waits_until(lambda: not chips())
