"""A card of large figures, each over its name."""

from collections.abc import Mapping

from PySide6.QtWidgets import QFrame, QGridLayout

from stargrove_desktop.controls import clear, column, frame, label


class FiguresCard(QFrame):
    def __init__(self, in_a_row: int = 4) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._in_a_row, self._grid = in_a_row, QGridLayout(self)
        self._grid.setContentsMargins(16, 12, 16, 12)
        self._grid.setSpacing(12)
        for place in range(in_a_row):
            self._grid.setColumnStretch(place, 1)

    def show_figures(self, figures: Mapping[str, str]) -> None:
        clear(self._grid)
        for place, (name, figure) in enumerate(figures.items()):
            texts = label(figure, "title"), label(name, "caption", wrap=True)
            cell = frame("", column(*texts, None, spacing=0))
            self._grid.addWidget(cell, *divmod(place, self._in_a_row))

    def show_note(self, text: str) -> None:
        clear(self._grid)
        self._grid.addWidget(label(text, "muted"), 0, 0, 1, -1)
