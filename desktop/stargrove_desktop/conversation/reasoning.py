"""A model's reasoning, folded above its answer."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton, QWidget

from stargrove_desktop.controls import column, row
from stargrove_desktop.conversation.markdown import Markdown
from stargrove_desktop.conversation.rich_text import RichText
from stargrove_desktop.language import tr
from stargrove_desktop.theme import Theme


class Reasoning(QWidget):
    def __init__(self, markdown: Markdown, theme: Theme) -> None:
        super().__init__()
        self._markdown, self._theme, self._text = markdown, theme, ""
        self._body, self._fold = RichText(markdown.style_sheet), QToolButton()
        self._fold.setCheckable(True)
        self._fold.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._fold.toggled.connect(self._refresh)
        self.setLayout(column(row(self._fold, None), self._body, spacing=4))

    def show_text(self, text: str, is_growing: bool) -> None:
        self._text = text
        self._fold.setText(tr("Thinking…") if is_growing else tr("Reasoning"))
        self._refresh()

    def _refresh(self) -> None:
        unfolded = self._fold.isChecked()
        self._fold.setIcon(self._theme.icon("caret-down" if unfolded else "caret-right"))
        self._body.setVisible(unfolded)
        if unfolded:
            self._body.show_html(f"<blockquote>{self._markdown.render(self._text)}</blockquote>")
