import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from stargrove_desktop.outline import page
from tests.rigs.user import LEFT, PLAIN

FOREST = ["Zinnias", "Bulbs", "Shade garden", "Tell me about ferns"]


@pytest.fixture(params=["at once", "in the background"])
def reader(request, gardener, monkeypatch):
    if request.param != "at once":
        monkeypatch.setattr(page, "MOST_SORTED_AT_ONCE", 0)
    for title in ("Bulbs", "Zinnias"):
        gardener.grove.sessions.create("flowers", title=title)
    gardener.star("Zinnias")
    gardener.presses("Ctrl+U")
    sees(gardener, FOREST)
    return gardener


def sees(user, titles):
    model = user.finds("Outline").model()
    user.waits_until(lambda: [model.index(n, 0).data() for n in range(model.rowCount())] == titles)


def test_the_outline_sorts_filters_and_tells_a_screen_reader_of_parents(reader):
    table = reader.finds("Outline")
    fork = table.model().index(3, 0)
    assert "Forked from Shade garden" in fork.data(Qt.ItemDataRole.AccessibleDescriptionRole)
    for order in (sorted(FOREST), sorted(FOREST, reverse=True), FOREST):
        QTest.mouseClick(table.horizontalHeader().viewport(), LEFT, PLAIN, QPoint(40, 10))
        sees(reader, order)
    reader.presses("/")
    reader.types("FLOWERS bul")
    sees(reader, ["Bulbs"])
    reader.presses("Return", "Return")
    assert reader.window.workspace.selection.session_id == reader.star("Bulbs").id


def test_a_bulk_action_keeps_the_selection_and_is_one_step_of_undo(reader):
    reader.presses("Down", "Shift+Down")
    reader.clicks("Actions…")
    reader.picks("Pin")
    reader.waits_until(lambda: reader.finds("Outline").model().index(2, 1).data() == "Pinned")
    reader.finds("Outline").setFocus()
    reader.presses("Delete")
    sees(reader, ["Zinnias", "Tell me about ferns"])
    reader.presses("Ctrl+Z")
    sees(reader, FOREST)
    reader.presses("Escape")
    assert reader.sky.hasFocus()
