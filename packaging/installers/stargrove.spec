"""PyInstaller's recipe, run by package.py with the build's folder and llama.cpp's as arguments."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(SPECPATH).parent))

from installers import contents, macos, notices, product, windows

work, llama = map(Path, sys.argv[1:])

# It is only read, never run. In a folder of its own, since a script's folder is searched.
stand_in, imports = work / "imports/bulky_imports.py", contents.bulky_imports()
# Touching it would have everything read again.
if not stand_in.exists() or stand_in.read_text("utf-8") != imports:
    stand_in.parent.mkdir(exist_ok=True)
    stand_in.write_text(imports, "utf-8")
found = Analysis(
    [str(product.ROOT / "launcher/stargrove_launcher/__main__.py"), str(stand_in)],
    pathex=list(map(str, contents.OURS.values())),
    binaries=contents.libraries(llama),
    datas=contents.data_files(),
    hiddenimports=contents.modules(),
    excludes=contents.excluded_modules(),
)
found.pure += contents.bulky_modules()
files = [each for each in (*found.binaries, *found.datas) if contents.is_shipped(*each[:2])]
# Qt's hook would load Qt into every process, and hand its paths to the programs that we start.
scripts = [each for each in found.scripts if each[0] not in ("pyi_rth_pyside6", stand_in.stem)]

sources = [source for _, source, kind in (*files, *found.pure) if kind != "SYMLINK"]
(work / "notices.txt").write_text(notices.written_for(sources, llama, work), "utf-8")
files.append((product.NOTICES, str(work / "notices.txt"), "DATA"))

archive = PYZ(found.pure)
options = {"exclude_binaries": True, "upx": False}
if sys.platform == "win32":
    options |= windows.program_options(work)
elif sys.platform == "darwin":
    options |= macos.program_options()
programs = [EXE(archive, scripts, name=product.CONSOLE, **options)]
if sys.platform != "linux":
    programs.append(EXE(archive, scripts, name=product.WINDOWED, console=False, **options))
folder = COLLECT(*programs, files, name="stargrove", upx=False)
if sys.platform == "darwin":
    BUNDLE(folder, **macos.bundle_options(work))
