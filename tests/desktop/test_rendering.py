import html
import re

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QGuiApplication, QImage, QTextCursor
from PySide6.QtWidgets import QApplication, QLineEdit, QMessageBox, QToolButton, QWidget

from stargrove_desktop.controls import column
from stargrove_desktop.conversation import markdown, typesetter
from stargrove_desktop.conversation.markdown import Markdown, as_plain
from stargrove_desktop.conversation.rich_text import RichText
from stargrove_desktop.theme import load_theme
from tests.rigs.processes import children

CODE = 'def area(r):\n\n\treturn "<b>$r$</b>"  # 面积'
ANSWER = f"""## Circles
The area is $\\pi r^2$, and **注意：**这是 [it][source].

1. First
   - nested
2. Second

> Quoted

```python
{CODE}
```

| Shape | Area |
|---|--:|
| 圆 | \\(a_1\\) |

$$
x
=
\\frac{{\\text{{路程}}}}{{2}}
$$

[source]: https://example.com/circles
"""


class Page(QWidget):
    """A text between two other stops of the Tab key."""

    def __init__(self, qtbot):
        super().__init__()
        self._qtbot, self.markdown = qtbot, Markdown(load_theme("dark"))
        self.before, self.view = QLineEdit(), RichText(self.markdown.style_sheet)
        self.after = QLineEdit()
        self.setLayout(column(self.before, self.view, self.after))
        self.resize(600, 700)

    def shows(self, text):
        self.view.show_html(self.markdown.render(text))
        self._qtbot.waitUntil(lambda: self.view.is_settled, timeout=50_000)
        return self.view.toPlainText()

    def formulas(self):
        sources = re.findall(r'<img src="formula:[^"]*" alt="([^"]*)"', self.view.toHtml())
        return list(map(html.unescape, sources))

    def selects(self, words):
        self.view.setTextCursor(self.view.document().find(words))


@pytest.fixture
def page(_prepared, qtbot):
    shown = Page(qtbot)
    shown.show()
    yield shown
    shown.close()
    shown.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert children() == []


def test_formulas_are_drawn_in_every_notation_and_prices_are_not(page):
    formulas = ["$a_1*b_1*c$", "$$x^2$$", r"\(y\)", r"\[z_0\]", "$ n+1 $", "$5$", "$2x$"]
    prices = [
        "It is $5, or $10 with tax.",
        "From $5-$10, or US$5 and A$8, or 5$ and 10$.",
        "价格是$5，另一个是$8。",
        "Set $HOME/$USER and $a or $b.",
        "Tiers: $, $$ and $$$",
    ]
    text = page.shows("\n\n".join([*(f"面积{each}." for each in formulas), *prices]))
    assert page.formulas() == formulas
    assert text.endswith("\n\n".join(prices))
    assert page.shows(r"As in \[1\], `$x$` is \$x\$.") == "As in [1], $x$ is $x$."


def test_what_cannot_be_drawn_shows_as_its_source(page):
    for source in (r"$\nosuch{x}$", r"$\frac{1$", "$$\\frac{a_1}{b_1 * c * d"):
        assert (page.shows(source), page.formulas()) == (source, [])


def test_emphasis_works_beside_chinese_punctuation(page):
    assert page.shows("**注意：**这是") == "注意：这是"
    weights = [page.view.document().find(each).charFormat().fontWeight() for each in "注这"]
    assert weights[0] > weights[1]


def test_a_copy_has_the_source_of_formulas_and_the_shape_of_lists_and_tables(page):
    page.shows(ANSWER)
    page.view.selectAll()
    page.view.copy()
    copied = QGuiApplication.clipboard().mimeData()
    assert copied.text() == (
        "Circles\n\nThe area is $\\pi r^2$, and 注意：这是 it.\n"
        f"1. First\n   - nested\n2. Second\n\nQuoted\n\n{CODE}\n\n"
        "Shape\tArea\n圆\t\\(a_1\\)\n\n$$\nx\n=\n\\frac{\\text{路程}}{2}\n$$"
    )
    assert ("<img" in copied.html(), "<table" in copied.html()) == (False, True)
    page.selects("nested")
    page.view.copy()
    assert QGuiApplication.clipboard().text() == "nested"


def test_code_is_coloured_and_copied_from_the_keyboard(page, qtbot):
    page.shows(f"```python\n{CODE}\n```\n\n```\nsecond\n```")
    assert page.view.document().find("return").charFormat().foreground().color() != QColor("black")
    page.activateWindow()
    page.before.setFocus()
    qtbot.waitUntil(page.before.hasFocus)
    for code in (CODE, "second"):
        qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Space)
        assert QGuiApplication.clipboard().text() == code
    qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
    assert page.after.hasFocus()


def test_a_growing_answer_keeps_its_selection_and_ends_as_if_shown_at_once(page):
    page.shows(ANSWER[:24])
    page.selects("area")
    for length in range(24, len(ANSWER) + 3, 3):
        drawn = len(page.formulas())
        page.view.show_html(page.markdown.render(ANSWER[:length]))
        assert len(page.formulas()) >= drawn
        assert "`" not in page.shows(ANSWER[:length]).partition("def")[2]
        assert page.view.textCursor().selectedText() == "area"
    grown = page.view.toHtml()
    page.shows("")
    page.shows(ANSWER)
    assert page.view.toHtml() == grown
    assert sum(each.isVisible() for each in page.view.findChildren(QToolButton)) == 1


def test_a_long_answer_is_the_same_whichever_process_parses_it(page, monkeypatch):
    text = ANSWER * 12
    here = page.shows(text), page.view.toHtml()
    monkeypatch.setattr(markdown, "PARSING_SECONDS", 0)
    page.markdown = Markdown(load_theme("dark"))
    page.shows("")
    assert (page.shows(text), page.view.toHtml()) == here
    assert here[1].count("https://example.com/circles") == 12


@pytest.mark.parametrize(
    "text", [">" * 500 + " deep", "[" * 5000, "|a" * 99 + "|\n" + "|-" * 99 + "|"], ids=len
)
def test_pathological_markdown_loses_no_words(page, text):
    assert page.shows(text) == text


def test_a_formula_that_takes_too_long_stays_as_source_and_the_next_is_drawn(page, monkeypatch):
    slow = "$$" + "x+" * 900 + "1$$"
    monkeypatch.setattr(typesetter, "ORDER_MS", 1)
    assert (page.shows(slow), page.formulas()) == (slow, [])
    monkeypatch.undo()
    page.shows("$q_7$")
    assert page.formulas() == ["$q_7$"]


def test_plain_text_is_shown_exactly_however_long(page, qtbot):
    text = "".join(f"  <b>{n}</b>\t$x$ **a**" + "\n" * (1 + n % 3) for n in range(900)) + "end"
    page.view.show_html(as_plain(text))
    qtbot.waitUntil(lambda: page.view.is_settled, timeout=30_000)
    assert page.view.toPlainText() == text


def test_nothing_is_loaded_and_a_link_shows_its_target_first(page, qtbot, tmp_path):
    red = QImage(200, 200, QImage.Format.Format_RGB32)
    red.fill(QColor("red"))
    red.save(path := str(tmp_path / "red.png"))
    page.shows(
        f'[bank.example](https://other.example/a) ![]({path}) <img src="{path}"> <!--order e30=-->'
        f'$\\includegraphics{{{path}}}$\n\n```"><img/src={path}>\nx\n```'
    )
    picture = page.grab().toImage()
    assert QColor("red") not in [picture.pixelColor(100, y) for y in range(picture.height())]
    cursor = QTextCursor(page.view.document())
    cursor.setPosition(3)
    at = page.view.cursorRect(cursor).center()
    qtbot.mouseClick(page.view.viewport(), Qt.MouseButton.LeftButton, pos=at)
    box = page.findChild(QMessageBox)
    assert "https://other.example/a" in box.text()
    box.reject()


def test_matches_are_counted_and_marked_as_the_text_grows(page):
    page.shows("Star **star** 星")
    assert (page.view.highlight("星"), page.view.highlight("STAR")) == (1, 2)
    page.shows("Star **star** 星 starlight")
    assert len(page.view.extraSelections()) == 3
    assert (page.view.highlight(""), page.view.extraSelections()) == (0, [])


def test_the_menu_offers_to_fork_on_the_selected_passage(page, qtbot):
    def entries():
        event = QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, QPoint(), QPoint())
        QApplication.sendEvent(page.view.viewport(), event)
        menu = QApplication.activePopupWidget()
        menu.hide()
        return {action.text(): action for action in menu.actions()}

    page.shows("Take $x_1$ here.")
    page.view.selectAll()
    assert "Fork on this passage" not in entries()
    page.view.offers_fork = True
    with qtbot.waitSignal(page.view.fork_wanted) as wanted:
        entries()["Fork on this passage"].trigger()
    assert wanted.args == ["Take $x_1$ here."]
