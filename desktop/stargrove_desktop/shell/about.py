"""The version, and the licences of what an installed build holds."""

from importlib.metadata import version

from PySide6.QtCore import qVersion
from PySide6.QtGui import QFontDatabase, QIcon
from PySide6.QtWidgets import QDialog, QWidget

from stargrove_desktop.controls import button, column, label, row, set_up_dialog, text_box
from stargrove_desktop.language import tr
from stargrove_desktop.theme import resource

# The installers' build writes it. A clone has none, and ships nothing of others'.
NOTICES = "notices.txt"


class About(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        set_up_dialog(self, tr("About Stargrove"), 440)
        emblem = label()
        emblem.setPixmap(QIcon(str(resource("icons/stargrove.svg"))).pixmap(64))
        name = column(
            label("Stargrove", "title"),
            label(tr("Version {version}", version=version("stargrove")), "muted"),
            spacing=2,
        )
        terms = tr(
            "Stargrove is free software under the Apache License 2.0. It is built with Python, "
            "llama.cpp and Qt {version}, which it uses under the LGPL 3.0.",
            version=qVersion(),
        )
        notices = button(tr("Third-party licences"), lambda: Notices(self).open())
        self.setLayout(
            column(
                row(emblem, name, None, spacing=16),
                label(terms, wrap=True),
                row(notices, None, button(tr("Close"), self.accept)),
                margins=24,
                spacing=16,
            )
        )
        notices.setVisible(resource(NOTICES).exists())


class Notices(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        set_up_dialog(self, tr("Third-party licences"), 860, 600)
        text = text_box(tr("Third-party licences"))
        text.setReadOnly(True)
        text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        text.setPlainText(resource(NOTICES).read_text("utf-8"))
        self.setLayout(column(text, row(None, button(tr("Close"), self.accept)), margins=16))
