"""Windows' installer and uninstaller call these, to keep `stargrove` on the user's PATH."""

import sys
from pathlib import Path, PureWindowsPath


def add() -> None:
    _edit(wanted=True)


def remove() -> None:
    _edit(wanted=False)


def edited(path: str, folder: str, *, wanted: bool) -> str:
    """Every other entry stays as it is written, and where it is."""
    entries = path.split(";") if path else []
    others = [each for each in entries if PureWindowsPath(each) != PureWindowsPath(folder)]
    if not wanted:
        return ";".join(others)
    return path if others != entries else ";".join([*entries, folder])


def _edit(*, wanted: bool) -> None:
    if sys.platform == "win32":
        import winreg

        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
            try:
                path, kind = winreg.QueryValueEx(key, "Path")
            except FileNotFoundError:
                path, kind = "", winreg.REG_EXPAND_SZ
            path = edited(path, str(Path(sys.executable).parent), wanted=wanted)
            winreg.SetValueEx(key, "Path", 0, kind, path)
