"""Colours, and how they are put on the application."""

import tomllib
import zlib
from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from stargrove_desktop import icons


@dataclass(frozen=True)
class Theme:
    dark: bool
    sky: str
    sky_glow: str
    panel: str
    raised: str
    hover: str
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    warning: str
    warning_fill: str
    added: str
    removed: str
    code_style: str
    hues: list[str]

    def hue_index(self, tree_id: str) -> int:
        return zlib.crc32(tree_id.encode()) % len(self.hues)

    def hue(self, tree_id: str) -> str:
        return self.hues[self.hue_index(tree_id)]

    def icon(self, name: str, colour: str | None = None) -> QIcon:
        """`name` is one of the Phosphor set."""
        return icons.icon(name, colour or self.muted, self.line)


def load_theme(name: str | None) -> Theme:
    """None follows the system, and is dark where the system does not say."""
    if name not in ("dark", "light"):
        is_light = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Light
        name = "light" if is_light else "dark"
    return Theme(**tomllib.loads(resource(f"themes/{name}.toml").read_text("utf-8")))


def resource(name: str) -> Path:
    return Path(str(files("stargrove_resources") / name))


def apply_theme(theme: Theme) -> None:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.raised), QColor(theme.panel))
    for colour, roles in (
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.raised, (role.Base, role.AlternateBase, role.ToolTipBase)),
        (theme.accent, (role.Highlight, role.Link, role.LinkVisited, role.Accent)),
        (theme.on_accent, (role.HighlightedText,)),
        (theme.muted, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    QApplication.setPalette(palette)
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    sheet = Template(resource("themes/widgets.qss").read_text("utf-8"))
    caret = resource("icons/caret.svg").as_posix()
    tick = resource(f"icons/tick-{'dark' if theme.dark else 'light'}.svg").as_posix()
    application.setStyleSheet(sheet.substitute(asdict(theme), caret=caret, tick=tick))
