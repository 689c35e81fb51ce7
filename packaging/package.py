"""Build this system's installers into dist/. `python3 run.py package` runs this."""

import argparse
import os
import sys
from pathlib import Path

from installers import linux, macos, windows
from installers.product import OLDEST_MACOS, ROOT, BuildFailed, run

MOST_MEGABYTES = 200
BUILDERS = {"linux": linux.build, "darwin": macos.build, "win32": windows.build}


def main() -> int:
    parser = argparse.ArgumentParser("run.py package", description="Build the installers.")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="for the installers")
    parser.add_argument("--work", type=Path, default=ROOT / "build", help="for what is reused")
    parser.add_argument("--llama", type=Path, help="what llama_build.py has built elsewhere")
    parser.add_argument("--quick", action="store_true", help="compress lightly, to try a build")
    parser.add_argument("--no-vulkan", action="store_true", help="run models on the CPU only")
    options = parser.parse_args()
    work, out = options.work.resolve(), options.out.resolve()
    for folder in (work, out):
        folder.mkdir(parents=True, exist_ok=True)
    # CMake and Ninja are in the environment, which need not be active.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    os.environ["MACOSX_DEPLOYMENT_TARGET"] = OLDEST_MACOS
    llama = (options.llama or work / "llama").resolve()
    if not options.llama:
        _build_llama(llama, ["--no-vulkan"] * options.no_vulkan)
    folder = _build_folder(work, llama)
    print("Making the installers...", file=sys.stderr)
    for installer in BUILDERS[sys.platform](folder, work, out, options.quick):
        megabytes = installer.stat().st_size / 1e6
        print(f"{installer} ({megabytes:.0f} MB)")
        if megabytes >= MOST_MEGABYTES and not options.quick:
            raise BuildFailed(f"{installer.name} must stay under {MOST_MEGABYTES} MB.")
    return 0


def _build_llama(into: Path, flags: list[str]) -> None:
    print("Building llama.cpp...", file=sys.stderr)
    run(sys.executable, ROOT / "packaging/llama_build.py", "--into", into, *flags)


def _build_folder(work: Path, llama: Path) -> Path:
    print("Building the folder...", file=sys.stderr)
    recipe = ROOT / "packaging/installers/stargrove.spec"
    places = "--workpath", work / "analysis", "--distpath", work
    quietly = "--noconfirm", "--log-level", "WARN"
    run(sys.executable, "-P", "-m", "PyInstaller", *quietly, *places, recipe, "--", work, llama)
    return work / "stargrove"


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BuildFailed as failure:
        sys.exit(str(failure))
