import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from PySide6.QtCore import QMimeData, QTimer, QUrl
from PySide6.QtGui import QColor, QGuiApplication, QImage
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from stargrove_desktop.shell.bugs import report_bug
from stargrove_desktop.shell.instance import Instance
from tests.rigs.forest import say


def marked(user):
    return [view.message.text for view in user.transcript.views if view.is_marked]


def test_a_note_asks_nobody_and_a_bookmark_leads_back_to_it(thinker, script):
    thinker.types("Buy mulch")
    thinker.presses("Ctrl+Shift+Return")
    thinker.waits_until(lambda: thinker.messages()[-1] == "Buy mulch")
    assert (script.requests, thinker.typed) == ([], "")
    thinker.clicks("More for this message")
    thinker.picks("Bookmark")
    thinker.finds("Remove the bookmark")
    thinker.commands("Start here")
    thinker.presses("Ctrl+L")
    assert thinker.rows("Results") == ["Buy mulch"]
    thinker.presses("Return")
    assert marked(thinker) == ["Buy mulch"]


def test_find_reaches_messages_that_are_not_loaded(thinker):
    say(
        thinker.grove,
        thinker.window.workspace.selection.session_id,
        *(f"Filler {n}" for n in range(80)),
    )
    thinker.waits_until(lambda: thinker.messages()[-1] == "Filler 79")
    thinker.presses("Ctrl+F")
    thinker.types("FERNS")
    thinker.reads("2/2")
    thinker.presses("Return")
    assert marked(thinker) == ["Ferns, hostas and hellebores all do well in shade."]
    thinker.types("!")
    thinker.reads("No match")
    thinker.presses("Escape")
    thinker.types("x")
    assert thinker.typed == "x"


def test_a_branch_is_copied_and_saved_as_markdown_and_forked_on_a_passage(thinker, tmp_path):
    thinker.commands("Copy as Markdown")
    thinker.reads("Copied")
    copied = QGuiApplication.clipboard().text()
    assert copied.startswith("# Shade garden\n\n## You\n\nWhat grows on the north side")
    thinker.presses("Ctrl+Shift+S")
    assert thinker.front.findChild(QLineEdit).text() == "Shade garden.md"
    thinker.front.findChild(QLineEdit).setText(str(tmp_path / "花园"))
    thinker.presses("Return")
    thinker.reads("Saved.")
    assert (tmp_path / "花园.md").read_text("utf-8") == copied

    thinker.transcript.views[1].body.fork_wanted.emit("hellebores")
    thinker.waits_until(lambda: thinker.typed == "> hellebores\n\n")
    assert len(thinker.messages()) == 2


def test_pasted_files_and_pictures_are_attached_and_the_user_is_told_how_they_went(
    thinker, script, tmp_path
):
    thinker.grove.sessions.configure(
        thinker.window.workspace.selection.session_id, context_length=4000
    )
    (tmp_path / "short.txt").write_text("Order twelve ferns.")
    (tmp_path / "long.txt").write_text(
        "".join(f"Bed {n} takes {n * 3} plants. " for n in range(3000))
    )
    files, picture = QMimeData(), QImage(60, 40, QImage.Format.Format_RGB32)
    files.setUrls(
        [QUrl.fromLocalFile(tmp_path / name) for name in ("short.txt", "long.txt", "gone.txt")]
    )
    picture.fill(QColor("green"))
    QGuiApplication.clipboard().setMimeData(files)
    thinker.presses("Ctrl+V")
    thinker.reads("gone.txt is not a file that can be read")
    QGuiApplication.clipboard().setImage(picture)
    thinker.presses("Ctrl+V")
    for name in ("short.txt", "long.txt", "Pasted picture.png"):
        thinker.finds(name)
    thinker.says("See these")
    thinker.waits_for_the_answer()
    thinker.reads("sent whole")
    thinker.reads("sent by summary and recall")
    thinker.waits_until(lambda: not thinker.finds("Pasted picture.png", QLabel).pixmap().isNull())
    assert "Order twelve ferns." in str(script.contents)
    QGuiApplication.clipboard().clear()


def test_a_heavy_photo_is_scaled_down_before_it_is_attached(thinker, tmp_path):
    noise = random.Random(0).randbytes(3000 * 500 * 3)
    QImage(noise, 3000, 500, QImage.Format.Format_RGB888).save(str(tmp_path / "photo.png"))
    session, drafts = thinker.window.workspace.selection.session_id, thinker.window.workspace.drafts
    thinker.window.commands.files.attach_files(session, [str(tmp_path / "photo.png")])
    [photo] = thinker.waits_until(lambda: drafts.brings(session))
    assert QImage.fromData(thinker.grove.episodes.content(photo)).width() == 2048


def test_the_meter_shows_the_context_used(online):
    online.grove.sessions.configure(online.star("Shade garden").id, context_length=2000)
    online.says("Hello")
    online.waits_for_the_answer()
    online.reads("/ 2.0k")


def test_the_window_comes_back_at_its_size_and_offers_an_example_at_first(user):
    user.opens_the_app().clicks("See an example")
    user.star("Start here")
    user.window.resize(780, 610)
    user.restarts_the_app()
    assert (user.window.width(), user.window.height()) == (780, 610)


def test_a_second_launch_brings_the_first_window_forward_and_exits(user):
    folder = user.opens_the_app().grove.data_dir
    user.window.showMinimized()
    assert user.window.isMinimized()
    second = subprocess.run(
        [sys.executable, "-m", "stargrove_launcher"],
        env=os.environ | {"STARGROVE_DATA_DIR": str(folder)},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (second.returncode, "already open" in second.stderr) == (0, True)
    user.waits_until(lambda: not user.window.isMinimized())


def test_a_bug_gives_a_dialog_and_a_log_without_the_users_words(user, tmp_path, capsys):
    words, shown = "my " + "secret", []
    try:
        try:
            {}[words]
        except KeyError as error:
            raise ValueError(words) from error
    except ValueError as error:
        QTimer.singleShot(
            0,
            lambda: (shown.append((box := QApplication.activeModalWidget()).text()), box.accept()),
        )
        report_bug(tmp_path / "errors.log", ValueError, error, error.__traceback__)
    log = (tmp_path / "errors.log").read_text("utf-8")
    assert "errors.log" in shown[0]
    assert ("KeyError" in log, "test_daily_use.py" in log, words in log) == (True, True, False)


def test_a_skill_is_added_from_its_folder_and_removed(gardener, tmp_path):
    user, folder = gardener, tmp_path / "pruning"
    folder.mkdir()
    (folder / "SKILL.md").write_text("---\nname: pruning\ndescription: When to cut.\n---\nWinter.")
    user.commands("Profiles and skills")
    user.turns_to("Skills")
    user.clicks("Add a folder…")
    user.says(str(folder))
    user.waits_until(lambda: user.rows("Skills") == ["pruning\nWhen to cut."])
    user.clicks("Remove")
    user.waits_until(lambda: user.rows("Skills") == [])
    assert (user.grove.skills.list(), (folder / "SKILL.md").exists()) == ([], True)


def test_the_map_is_drawn_before_the_rest_of_the_engine_is_imported(gardener):
    folder = gardener.grove.data_dir
    gardener.quits()
    program = """if True:
        import sys
        from stargrove_desktop.app import Language, Opener, QApplication
        application, opener = QApplication([]), Opener(Language())
        from stargrove.services import later
        later.START_SECONDS = 600
        opener.open()
        opener.window.grab()
        print(len(opener.window.panes.sky.view.chart.stars), *sys.modules)
        opener.close()"""
    environment = os.environ | {"STARGROVE_DATA_DIR": str(folder)}
    stars, *loaded = subprocess.check_output(
        [sys.executable, "-c", program], env=environment
    ).split()
    assert (stars, b"stargrove.forest.sky" in loaded) == (b"2", True)
    assert not {b"stargrove.memory.search", b"stargrove.policy.gate", b"markdown_it"} & {*loaded}
    assert b"stargrove.agents" not in loaded


def test_a_released_instance_may_be_freed_on_any_thread(qapp, tmp_path):
    """Qt's warning about its watcher would fail this test."""
    (tmp_path / "locks").mkdir()
    held = [Instance(tmp_path)]
    assert held[0].claim()
    held[0].release()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(held.clear).result()
    qapp.processEvents()
