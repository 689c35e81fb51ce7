"""The per-user installer, signed when a certificate is given."""

import os
import re
import shutil
import sys
from pathlib import Path

from installers import icons
from installers.product import CONSOLE, SUMMARY, TEMPLATES, VERSION, WINDOWED, run

# The SHA-1 thumbprint of a certificate in the user's store, which may stand for a hardware key.
CERTIFICATE = "STARGROVE_WINDOWS_CERTIFICATE"
TIMESTAMP_SERVER = "STARGROVE_TIMESTAMP_URL"
NUMBERS = tuple(map(int, (*re.findall(r"\d+", VERSION)[:3], 0)))


def program_options(work: Path) -> dict[str, object]:
    from PyInstaller.utils.win32 import versioninfo as info

    texts = {
        "FileDescription": "Stargrove",
        "FileVersion": VERSION,
        "ProductName": "Stargrove",
        "ProductVersion": VERSION,
    }
    table = info.StringTable("040904B0", [info.StringStruct(*each) for each in texts.items()])
    english = info.VarFileInfo([info.VarStruct("Translation", [0x0409, 0x04B0])])
    version = info.VSVersionInfo(
        info.FixedFileInfo(filevers=NUMBERS, prodvers=NUMBERS),
        [info.StringFileInfo([table]), english],
    )
    return {"icon": str(_icon(work)), "version": version}


def build(folder: Path, work: Path, out: Path, quick: bool) -> list[Path]:
    installer = out / f"Stargrove-{VERSION}-windows-x64-setup.exe"
    defined = {
        "VERSION": VERSION,
        "NUMBERS": ".".join(map(str, NUMBERS)),
        "SUMMARY": SUMMARY,
        "FOLDER": folder,
        "ICON": _icon(work),
        "INSTALLER": installer,
        "COMPRESSOR": "zlib" if quick else "lzma",
    }
    if certificate := os.environ.get(CERTIFICATE):
        server = os.environ.get(TIMESTAMP_SERVER) or "http://timestamp.digicert.com"
        sign = "signtool", "sign", "/sha1", certificate, "/fd", "sha256", "/td", "sha256"
        run(*sign, "/tr", server, *(folder / f"{name}.exe" for name in (CONSOLE, WINDOWED)))
        defined["SIGN"] = " ".join((*sign, "/tr", server))
    definitions = (f"-D{name}={value}" for name, value in defined.items())
    run(
        _makensis(),
        "-V2",
        "-WX",
        "-INPUTCHARSET",
        "UTF8",
        *definitions,
        TEMPLATES / "installer.nsi",
    )
    return [installer]


def _makensis() -> str:
    """NSIS does not put itself on PATH."""
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    return (sys.platform == "win32" and shutil.which("makensis", path=usual)) or "makensis"


def _icon(work: Path) -> Path:
    icon = work / "stargrove.ico"
    icon.write_bytes(icons.ico())
    return icon
