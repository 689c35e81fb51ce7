import pytest
from PySide6.QtCore import QPoint, QTimer, QUrl
from PySide6.QtGui import QColor, QImage, QInputMethodEvent
from PySide6.QtWidgets import QApplication

from stargrove import ModelSettings
from stargrove.store import database
from tests.rigs.forest import raw_file, say, texts
from tests.rigs.provider import STALL, Thought

OPENING = ["What grows in shade?", "Ferns and hostas.", "Tell me about hostas"]


def test_an_answer_streams_as_markdown_with_its_reasoning_folded(online, provider):
    provider.will_say(Thought("Hmm."), "**注意：**这是", " `code`", STALL, "\n\n- done")
    online.says("Go")
    online.waits_until(lambda: online.messages()[-1] == "注意：这是 code")
    assert online.star("Shade garden").answering
    online.says("Typed meanwhile")
    provider.released.set()
    assert online.waits_for_the_answer() == "注意：这是 code\ndone"
    assert online.typed == "Typed meanwhile"
    online.reads("mine/a · 20 tokens")
    answer = online.transcript.views[-1]
    folded_height = answer.height()
    online.clicks("Reasoning")
    online.waits_until(lambda: answer.height() > folded_height)


def test_edit_retry_with_another_model_and_a_wrong_key(online, provider):
    online.clicks("Edit")
    online.fills("Edit the message", "Tell me about moss")
    online.waits_until(lambda: not online.finds("Edit the message").visibleRegion().isEmpty())
    online.presses("Return")
    online.waits_for_the_answer()
    assert online.messages() == [*OPENING[:2], "Tell me about moss", "Hello there."]

    provider.will_say("From b.")
    online.clicks("Retry with another model")
    online.picks("mine/b")
    assert online.waits_for_the_answer() == "From b."
    assert provider.chats[-1].body["model"] == "b"

    provider.key = "another"
    online.presses("Ctrl+3")
    online.says("Still there?")
    online.reads("mine did not accept the key")
    assert online.messages()[-1] == "Still there?"
    provider.key = None
    online.clicks("Get an answer")
    assert online.waits_for_the_answer() == "Hello there."
    assert not online.can_read("did not accept")


def test_an_answer_goes_on_while_the_user_is_in_another_session(online, provider):
    provider.will_say("One", STALL, " two")
    online.says("Count")
    online.waits_until(lambda: online.messages()[-1] == "One")
    online.opens("Tell me about ferns")
    provider.released.set()
    assert online.waits_for_the_answer() == "They like damp soil."
    online.opens("Shade garden")
    assert online.messages()[-1] == "One two"


def test_alternatives_are_paged_and_promoted_and_any_message_can_be_forked(gardener):
    gardener.opens("Shade garden")
    gardener.reads("2/2")
    gardener.finds("Previous alternative").setFocus()
    gardener.presses("Space")
    gardener.waits_until(lambda: gardener.messages() == [*OPENING, "Slugs love them."])
    assert gardener.transcript.views[-1].isAncestorOf(QApplication.focusWidget())
    gardener.clicks("Make this alternative a star")
    gardener.star("Slugs love them.")
    gardener.reads("this fork starts here")
    gardener.clicks("Fork from here", within=gardener.transcript.views[1])
    gardener.waits_until(lambda: gardener.messages() == OPENING[:2])
    gardener.clicks("Shade")
    assert gardener.messages() == [*OPENING, "They have broad leaves."]


def test_only_messages_near_the_view_are_built_and_scrolling_keeps_the_place(gardener):
    say(gardener.grove, gardener.grove.sessions.create(title="Long").id, *map(str, range(5000)))
    gardener.opens("Long")
    transcript, bar = gardener.transcript, gardener.transcript.verticalScrollBar()
    assert gardener.messages()[-1] == "4999"
    for _ in range(12):
        top = transcript.views[0]
        bar.setValue(0)
        place = top.mapTo(transcript, QPoint())
        gardener.waits_until(lambda top=top: transcript.views[0] is not top)
        assert top.mapTo(transcript, QPoint()) == place
    assert len(transcript.views) < 80
    transcript.setFocus()
    gardener.presses("Home")
    assert gardener.messages()[0] == "0"
    gardener.presses("End")
    assert gardener.messages()[-1] == "4999"


def test_text_cannot_become_markup_load_a_file_or_open_one(gardener, tmp_path):
    red = QImage(200, 200, QImage.Format.Format_RGB32)
    red.fill(QColor("red"))
    red.save(str(tmp_path / "red.png"))
    attack = f'<img src="{tmp_path}/red.png"> ![picture]({tmp_path}/red.png) <h1>big</h1>'
    say(gardener.grove, gardener.grove.sessions.create(title="Odd").id, attack, attack)
    gardener.opens("Odd")
    assert gardener.messages() == [attack, f'<img src="{tmp_path}/red.png"> picture <h1>big</h1>']
    picture = gardener.transcript.grab().toImage()
    assert QColor("red") not in [picture.pixelColor(100, y) for y in range(picture.height())]
    gardener.transcript.views[-1].body.anchorClicked.emit(QUrl.fromLocalFile(tmp_path / "red.png"))
    gardener.reads("Only web and mail links can be opened.")
    gardener.presses("Escape")


def test_enter_does_not_send_while_an_input_method_is_composing(gardener):
    gardener.opens("Shade garden")
    gardener.types("你")
    QApplication.sendEvent(QApplication.focusWidget(), QInputMethodEvent("hao", []))
    gardener.presses("Return")
    gardener.types("好")
    gardener.presses("Shift+Return")
    gardener.says("吗")
    gardener.reads("There is no model to answer with yet")
    assert gardener.messages()[-1] == "你好\n吗"


@pytest.fixture
def _impatient(monkeypatch):
    monkeypatch.setattr(database, "BUSY_TIMEOUT_MS", 50)


@pytest.mark.usefixtures("_impatient")
def test_text_that_cannot_be_stored_stays_in_the_input(gardener):
    gardener.opens("Shade garden")
    with raw_file(gardener.grove) as other:
        other.execute("BEGIN IMMEDIATE")
        gardener.says("Do not lose this")
        gardener.reads("Another program has locked")
        gardener.waits_for_the_answer()
        assert gardener.typed == "Do not lose this"
    gardener.presses("Return")
    gardener.waits_for_the_answer()
    assert texts(gardener.grove, gardener.star("Shade garden").id)[-1] == "Do not lose this"
    gardener.restarts_the_app()
    gardener.opens("Shade garden")
    assert gardener.typed == ""


def test_settings_are_typed_into_the_inspector(gardener):
    gardener.opens("Shade garden")
    gardener.inspects("Model")
    gardener.fills("Temperature", "9")
    gardener.presses("Tab")
    gardener.reads("temperature cannot be 9.0")
    gardener.fills("Temperature", "０,５")
    gardener.fills("Context length (tokens)", "4,096")
    gardener.inspects("Prompt")
    gardener.fills("System prompt", "Rhyme.")
    gardener.restarts_the_app()
    session = gardener.grove.sessions.get(gardener.star("Shade garden").id)
    assert session.settings == ModelSettings(temperature=0.5, context_length=4096)
    assert session.system_prompt == "Rhyme."


def test_an_edit_in_progress_outlasts_a_visit_elsewhere_and_a_restart(gardener):
    gardener.opens("Shade garden")
    gardener.clicks("Edit")
    gardener.fills("Edit the message", "Half a thought")
    gardener.opens("Tell me about ferns")
    gardener.opens("Shade garden")
    assert gardener.finds("Edit the message").toPlainText() == "Half a thought"
    gardener.restarts_the_app()
    gardener.opens("Shade garden")
    assert gardener.typed == "Half a thought"


@pytest.mark.usefixtures("_impatient")
def test_quitting_asks_first_if_the_draft_cannot_be_saved(gardener):
    gardener.opens("Shade garden")
    with raw_file(gardener.grove) as other:
        other.execute("BEGIN IMMEDIATE")
        gardener.types("Unsaved")
        QTimer.singleShot(0, lambda: gardener.presses("Return"))
        assert not gardener.window.close()
    gardener.restarts_the_app()
    gardener.opens("Shade garden")
    assert gardener.typed == "Unsaved"
