"""Take the README's picture: the real window, on the example forest."""

import argparse
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from stargrove import Grove
from stargrove_desktop.app import prepare
from stargrove_desktop.language import Language
from stargrove_desktop.shell.window import Window

SETTLE_MS = 2500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--theme", default="dark")
    parser.add_argument("--language", default="en")
    parser.add_argument("--output", default=str(Path(__file__).parent.parent / "docs/window.png"))
    arguments = parser.parse_args()
    prepare(QApplication([]))
    with tempfile.TemporaryDirectory() as folder, Grove(folder) as grove:
        grove.imports.example("personal", language=arguments.language)
        grove.preferences.update(theme=arguments.theme, language=arguments.language)
        grove.digests.consolidate()
        grove.index.catch_up()
        window, settling = Window(grove, Language()), QEventLoop()
        window.show()
        window.workspace.selection.open(grove.digests.open_questions()[0].session_id)
        window.workspace.turns.read_ahead(None)
        QTimer.singleShot(SETTLE_MS, settling.quit)
        settling.exec()
        window.grab().save(arguments.output)
        window.close()


if __name__ == "__main__":
    main()
