import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from stargrove import Grove
from tests.rigs.exports import linear, write
from tests.rigs.user import LEFT, PLAIN

BOTH = ["Shade garden", "Tell me about ferns"]


def test_a_fork_lands_where_it_was_dropped_and_can_be_undone_and_redone(gardener):
    root = gardener.star("Shade garden")
    drop = gardener.sky.place_at(QPointF(gardener.sky.point_of(root) + QPoint(30, 80)))
    gardener.drags("Shade garden", QPoint(30, 80))
    fork = gardener.star("")
    assert (fork.parent_id, fork.x, fork.y) == (root.id, drop.x(), drop.y())
    gardener.waits_until(gardener.finds("Message").hasFocus)
    gardener.presses("Escape", "Ctrl+Z")
    gardener.waits_until(lambda: gardener.stars() == BOTH)
    gardener.presses("Ctrl+Shift+Z")
    assert gardener.star("") == fork


def test_escape_or_an_offer_left_untaken_changes_nothing(gardener):
    cursor = gardener.grove.changes.cursor()
    gardener.drags("Shade garden", QPoint(0, 150), then=["Escape"])
    root, other = (gardener.sky.point_of(gardener.star(title)) for title in BOTH)
    gardener.drags("Shade garden", other - root)
    gardener.waits_until(QApplication.activePopupWidget).close()
    gardener.restarts_the_app()
    assert not gardener.grove.changes.since(cursor).sessions


def test_shift_drag_moves_a_star_for_good(gardener):
    before = gardener.star("Shade garden")
    gardener.drags("Shade garden", QPoint(0, 80), holding=Qt.KeyboardModifier.ShiftModifier)
    gardener.restarts_the_app()
    assert gardener.stars() == BOTH
    assert gardener.star("Shade garden").y == pytest.approx(before.y + 80 / 1.25, abs=1)


def test_dragging_the_sky_pans_and_the_wheel_zooms_around_the_pointer(gardener):
    sky, star = gardener.sky, gardener.star("Shade garden")
    start, zoom = sky.point_of(star), sky.zoom
    gardener.drags(QPoint(40, 500), QPoint(60, 80))
    at = sky.point_of(star)
    assert (at - start - QPoint(60, 80)).manhattanLength() <= 2
    wheel = QWheelEvent(
        QPointF(at),
        QPointF(),
        QPoint(),
        QPoint(0, -480),
        Qt.MouseButton.NoButton,
        PLAIN,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(sky.viewport(), wheel)
    assert sky.zoom < zoom / 2
    assert (sky.point_of(star) - at).manhattanLength() <= 3


def test_a_double_click_on_empty_sky_starts_a_tree(gardener):
    QTest.mouseDClick(gardener.sky.viewport(), LEFT, PLAIN, QPoint(150, 550))
    assert gardener.star("").parent_id is None


def test_the_forest_by_keyboard_alone(gardener):
    root, fork = (gardener.star(title) for title in BOTH)
    gardener.grove.sky.move_many({root.id: (0, 0), fork.id: (150, 0)})
    gardener.waits_until(lambda: gardener.star(fork.title).x == 150)
    gardener.presses("Ctrl+2", "Left", "Left", "Right", "F2")
    gardener.waits_until(lambda: gardener.front is not gardener.window)
    gardener.says("<b>Ferns</b> & co")
    renamed = gardener.star("<b>Ferns</b> & co")
    gardener.presses("Ctrl+P", "Ctrl+B")
    assert gardener.star("").parent_id == renamed.id
    assert gardener.star(renamed.title).pinned
    gardener.waits_until(gardener.finds("Message").hasFocus)
    gardener.presses("Escape", "Delete")
    gardener.reads("Moved to the trash.")
    assert gardener.stars() == [renamed.title, "Shade garden"]


def test_a_trashed_star_is_restored_from_the_sidebar(gardener):
    gardener.opens("Shade garden")
    gardener.clicks("More")
    gardener.picks("Move to trash")
    gardener.waits_until(lambda: gardener.stars() == ["Tell me about ferns"])
    gardener.finds("Which sessions").setCurrentText("Trash")
    gardener.presses("Ctrl+1", "Space")
    gardener.reads("This session is in the trash.")
    gardener.clicks("Restore")
    gardener.waits_until(lambda: gardener.stars() == BOTH)


def test_what_another_process_adds_appears_and_a_subject_filters_the_sky(gardener):
    with Grove(gardener.grove.data_dir) as other:
        other.sessions.create("work", title="From outside")
    gardener.star("From outside")
    gardener.finds("Subjects").setCurrentRow(2)
    assert gardener.stars() == ["From outside"]


@pytest.mark.parametrize("trees", [1, 1500])
def test_stars_are_drawn_near_and_far(user, tmp_path, trees):
    user.opens_the_app().grove.imports.run(
        write(tmp_path, [linear("q", key=f"c{n}") for n in range(trees)])
    )
    user.waits_until(lambda: len(user.stars()) == trees and user.sky.isVisible())
    picture = user.sky.viewport().grab().toImage()
    for star in user.sky.chart.stars[:20]:
        at = user.sky.point_of(star)
        near = [QColor(picture.pixel(at + QPoint(x, y))) for x in (-1, 0) for y in (-1, 0)]
        assert max(colour.lightness() for colour in near) > 100
