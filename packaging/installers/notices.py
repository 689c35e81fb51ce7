"""The licence of everything in the folder. GPL, AGPL or a file of unknown origin ends the build."""

import os
import platform
import re
import sys
import sysconfig
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import Distribution, distribution
from pathlib import Path

from installers.contents import SHIPPED_FROM_LINUX
from installers.distributions import needed
from installers.product import ROOT, VERSION, BuildFailed, run

TEXTS = Path(__file__).with_name("licences")
LICENCE_FILE = re.compile(
    r"(?i)dist-info/licenses/|(licen[cs]e|copying|notice)[^/.]*(\.txt|\.md)?$"
)
GPL = re.compile(r"(?i)(?<![a-z])A?GPL|GNU (Affero )?General Public")
GPL_LIBRARIES = re.compile(r"(?i)(lib)?_?(readline|gdbm|history\.)")
MICROSOFT_RUNTIME = re.compile(r"(?i)(concrt|msvcp|vcomp|vcruntime)140\w*\.dll")
RULE = "=" * 78


@dataclass(frozen=True)
class Notice:
    name: str
    licence: str
    text: str


def written_for(sources: Iterable[str | None], llama: Path, work: Path) -> str:
    """`sources` are the paths that the folder's files and modules were taken from."""
    packages = needed()
    owners = {
        os.path.normpath(str(file.locate())): name
        for name, package in packages.items()
        for file in package.files or ()
    }
    # A namespace package has no file, which PyInstaller writes as a dash.
    paths = {os.path.normpath(source) for source in sources if source and source != "-"}
    shipped = sorted({owners[path] for path in paths & owners.keys()} - {"stargrove"})
    others = sorted(map(Path, paths - owners.keys()))
    notices = [
        Notice(f"Stargrove {VERSION}", "Apache-2.0", _read(ROOT / "LICENSE")),
        _of_python(),
        *(Notice(file.stem, "", _read(file)) for file in sorted(llama.glob("licences/*"))),
        *(of_package(packages[name]) for name in shipped),
        *filter(None, (of_other_file(path, (llama, work)) for path in others)),
        _of_bootloader(),
        *(Notice(file.stem, "", _read(file)) for file in sorted(TEXTS.glob("*.txt"))),
    ]
    notices = list(dict.fromkeys(notices))
    listed = "\n".join(f"  {each.name}: {each.licence}".removesuffix(": ") for each in notices)
    texts = (f"{RULE}\n{each.name}\n{RULE}\n\n{each.text}" for each in notices)
    return "\n\n".join(["Stargrove holds the following. Their terms come below.", listed, *texts])


def is_gpl(licence: str) -> bool:
    """Whether an SPDX expression, or a licence's name, leaves no choice but the GPL or AGPL."""
    if inner := re.search(r"\(([^()]* (OR|AND) [^()]*)\)", licence):
        return is_gpl(licence.replace(inner[0], "GPL" if is_gpl(inner[1]) else "other"))
    return all(GPL.search(choice) for choice in licence.split(" OR "))


def of_package(package: Distribution) -> Notice:
    name, metadata = f"{package.name} {package.version}", package.metadata
    files = [file for file in package.files or () if LICENCE_FILE.search(file.as_posix())]
    text = "\n\n".join(dict.fromkeys(_read(Path(str(file.locate()))) for file in files))
    if not text:
        kept = TEXTS / "packages" / f"{package.name.lower().replace('-', '_')}.txt"
        if not kept.exists():
            raise BuildFailed(f"{name} comes with no licence text; put it in {kept}.")
        text = _read(kept)
    classified = [
        each.rpartition(" :: ")[2]
        for each in metadata.get_all("Classifier") or ()
        if each.startswith("License ::")
    ]
    stated = metadata.get_all("License-Expression") or classified or metadata.get_all("License")
    licence = " AND ".join(each.partition("\n")[0] for each in stated or ())
    if is_gpl(licence or text):
        raise BuildFailed(f"{name} is under the GPL or AGPL, so it cannot be shipped.")
    return Notice(name, licence, text)


def of_other_file(path: Path, ours: tuple[Path, ...] = ()) -> Notice | None:
    """None where the notices of Stargrove, Python or llama.cpp cover it."""
    if path.suffix != ".py" and GPL_LIBRARIES.match(path.name):
        raise BuildFailed(f"{path} is under the GPL, so it cannot be shipped.")
    if MICROSOFT_RUNTIME.fullmatch(path.name):
        terms = "Copyright Microsoft Corporation. Redistributed under Visual Studio's terms."
        return Notice("Microsoft Visual C++ runtime", "", terms)
    if sys.platform == "linux" and SHIPPED_FROM_LINUX.match(path.name):
        return None if path.name.startswith("libpython") else _of_debian_library(path)
    if "site-packages" in path.parts:
        is_covered = "PyInstaller" in path.parts
    else:
        python = Path(sysconfig.get_path("stdlib") if sys.platform == "linux" else sys.base_prefix)
        homes = (home.resolve() for home in (ROOT, python, *ours))
        is_covered = any(map(path.resolve().is_relative_to, homes))
    if not is_covered:
        raise BuildFailed(f"{path} would be shipped, and its licence is not known.")
    return None


def _of_debian_library(path: Path) -> Notice:
    package = run("dpkg", "--search", f"*/{path.resolve().name}").partition(":")[0]
    return Notice(package, "", _read(Path("/usr/share/doc", package, "copyright")))


def _of_python() -> Notice:
    folder = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    text = _read(Path(folder, "LICENSE.txt"))
    return Notice(f"Python {platform.python_version()}", "PSF-2.0", text)


def _of_bootloader() -> Notice:
    """Its exception lets a program under any licence carry it."""
    package = distribution("pyinstaller")
    [file] = (each for each in package.files or () if each.name == "COPYING.txt")
    licence = "GPL-2.0-or-later WITH Bootloader-exception"
    return Notice("PyInstaller's bootloader", licence, _read(Path(str(file.locate()))))


def _read(file: Path) -> str:
    return file.read_text("utf-8", errors="replace").strip()
