"""The .deb and the portable archive."""

import os
import shutil
from datetime import UTC, datetime
from pathlib import Path
from string import Template

from installers import icons
from installers.product import CONSOLE, NOTICES, SUMMARY, TEMPLATES, VERSION, run
from stargrove_launcher.frozen import APP_ID

HOME = "opt/stargrove"
ICON_SIDES = 32, 48, 64, 128, 256
# Each is loaded only where the system has what it needs, so those needs are not ours.
OPTIONAL_LIBRARIES = "libqgtk3.so", "libggml-vulkan.so"


def build(folder: Path, work: Path, out: Path, quick: bool) -> list[Path]:
    os.umask(0o022)
    stage = work / "deb"
    shutil.rmtree(stage, ignore_errors=True)
    home = shutil.copytree(folder, stage / HOME, symlinks=True)
    # A Python that was compiled in place carries its debugging symbols.
    if python := [*home.glob("_internal/libpython*"), *home.glob("_internal/*/lib-dynload/*")]:
        run("strip", "--strip-unneeded", *python)
    shutil.copy(home / "_internal" / NOTICES, home)
    shutil.copy(icons.SVG, home)
    run("chmod", "-R", "u+w,go=u-w", stage)
    return [_deb(stage, work, out, quick), _archive(home, out, quick)]


def _deb(stage: Path, work: Path, out: Path, quick: bool) -> Path:
    fields = {
        "app_id": APP_ID,
        "date": f"{datetime.now(UTC):%Y-%m-%d}",
        "kilobytes": run("du", "-sk", "--apparent-size", stage).split()[0],
        "libraries": _needed_packages(stage / HOME, work),
        "summary": SUMMARY,
        "version": VERSION,
    }

    def filled(template: str) -> bytes:
        return Template((TEMPLATES / template).read_text("utf-8")).substitute(fields).encode()

    theme = "usr/share/icons/hicolor"
    files = {
        "DEBIAN/control": filled("control"),
        f"usr/share/applications/{APP_ID}.desktop": filled("stargrove.desktop"),
        f"usr/share/metainfo/{APP_ID}.metainfo.xml": filled("metainfo.xml"),
        "usr/share/doc/stargrove/copyright": (stage / HOME / "notices.txt").read_bytes(),
        f"{theme}/scalable/apps/{APP_ID}.svg": icons.SVG.read_bytes(),
        **{f"{theme}/{side}x{side}/apps/{APP_ID}.png": icons.png(side) for side in ICON_SIDES},
    }
    for place, content in files.items():
        (stage / place).parent.mkdir(parents=True, exist_ok=True)
        (stage / place).write_bytes(content)
    (stage / "usr/bin").mkdir()
    (stage / "usr/bin" / CONSOLE).symlink_to(f"/{HOME}/{CONSOLE}")
    deb = out / f"stargrove_{VERSION}_amd64.deb"
    compression = ("-Zzstd", "-z1") if quick else ("-Zxz", "-z6")
    run("dpkg-deb", "--root-owner-group", *compression, "--build", stage, deb)
    return deb


def _needed_packages(home: Path, work: Path) -> str:
    """Read from the libraries themselves. It fails if one of them needs what is nowhere."""
    libraries = [
        file
        for file in sorted(home.rglob("*.so*"))
        if file.is_file() and not file.is_symlink() and file.name not in OPTIONAL_LIBRARIES
    ]
    # dpkg-shlibdeps runs only in what looks like a source package.
    (work / "debian").mkdir(exist_ok=True)
    (work / "debian/control").touch()
    (home.parents[1] / "DEBIAN").mkdir()
    paths = (f"-l{each}" for each in sorted({file.parent for file in libraries}))
    command = "dpkg-shlibdeps", "-O", "--warnings=0", "--ignore-missing-info", *paths
    said = run(*command, home / CONSOLE, *libraries, cwd=work)
    return said.strip().removeprefix("shlibs:Depends=")


def _archive(home: Path, out: Path, quick: bool) -> Path:
    archive = out / f"stargrove-{VERSION}-linux-x86_64.tar.xz"
    packing = "--owner=0", "--group=0", "--sort=name", "-I", f"xz -T0 -{0 if quick else 6}"
    run("tar", *packing, "-C", home.parent, "-cf", archive, home.name)
    return archive
