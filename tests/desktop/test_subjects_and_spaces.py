from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from stargrove import Grove, UserError
from stargrove_desktop.work.background import Background


def test_subjects_are_counted_created_and_renamed(thinker):
    user, held = thinker, thinker.grove.subjects.holdings("personal")
    user.window.workspace.selection.show_subject("personal")
    user.presses("Ctrl+Shift+U")
    user.reads(str(held.messages))
    user.reads(" kB")

    user.clicks("New subject…")
    user.says("repo:acme/api")
    user.waits_until(lambda: user.rows("Subjects") == ["personal", "repo:acme/api"])
    user.clicks("Rename…")
    user.says("personal")
    user.reads("There is a subject personal already")

    user.finds("Subjects").setFocus()
    user.presses("Up")
    user.clicks("Rename…")
    user.says("<b>花园</b>")
    user.waits_until(lambda: user.rows("Subjects") == ["<b>花园</b>", "repo:acme/api"])
    user.presses("Escape")
    user.waits_until(lambda: {star.subject for star in user.sky.chart.stars} == {"<b>花园</b>"})
    assert user.window.workspace.selection.subject == "<b>花园</b>"
    assert len(user.messages()) == 6


def test_a_subject_renamed_by_another_program_leaves_no_empty_sky(gardener):
    user = gardener
    user.window.workspace.selection.show_subject("personal")
    with Grove(user.grove.data_dir) as other:
        other.subjects.rename("personal", "home")
    user.waits_until(lambda: user.rows("Subjects") == ["All subjects", "home"])
    user.waits_until(lambda: {star.subject for star in user.sky.chart.stars} == {"home"})


def test_a_new_space_is_empty_and_is_where_the_app_starts_next(gardener):
    user, first = gardener, gardener.window
    user.opens("Shade garden")
    user.types("Unsent")
    user.commands("New space")
    user.says("Work & co")
    user.waits_for_a_new_window(first)
    assert (user.window.windowTitle(), user.stars()) == ("Work & co — Stargrove", [])

    user.restarts_the_app()
    second = user.window
    user.clicks("Work & co")
    user.picks("Main space")
    user.waits_for_a_new_window(second)
    user.opens("Shade garden")
    assert user.typed == "Unsent"


def test_work_on_the_closed_file_that_fails_is_told_and_the_window_returns(gardener):
    user, first, told = gardener, gardener.window, []
    log = user.grove.data_dir / "stargrove.db-wal"

    def fail():
        raise UserError("The log is there: {there}.", there=log.exists())

    def read_and_dismiss():
        if box := QApplication.activeModalWidget():
            told.append(box.text())
            box.accept()

    timer = QTimer(interval=20)
    timer.timeout.connect(read_and_dismiss)
    timer.start()
    first.workspace.reopen(meanwhile=fail)
    user.waits_for_a_new_window(first)
    timer.stop()
    assert told == ["The log is there: False."]
    assert "Shade garden" in user.stars()


def test_a_read_that_a_timer_asks_for_after_closing_is_dropped(qapp):
    background, reads = Background(), []
    background.close()
    assert background.run(lambda: reads.append("late")).cancelled()
    assert reads == []
