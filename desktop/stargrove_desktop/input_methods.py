"""Typing Chinese through Fcitx on Linux.

PySide's Qt has no plugin for Fcitx, and cannot load the system's, which is built for another Qt.
Fcitx 5 also speaks the protocol of IBus's portal, for which there is a plugin.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

THROUGH_IBUS = {"QT_IM_MODULE": "ibus", "QT_IM_MODULES": "ibus", "IBUS_USE_PORTAL": "1"}


@contextmanager
def reaching_fcitx() -> Iterator[None]:
    """Make the application inside this. The programs that it starts keep the user's settings."""
    before = {name: os.environ.get(name) for name in THROUGH_IBUS}
    # Under Wayland with no module named, the compositor speaks to Fcitx.
    hint = "" if os.environ.get("WAYLAND_DISPLAY") else os.environ.get("XMODIFIERS", "")
    if "fcitx" in (before["QT_IM_MODULE"] or hint):
        os.environ.update(THROUGH_IBUS)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
