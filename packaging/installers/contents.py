"""What goes into the folder beyond what PyInstaller finds by itself, and what stays out."""

import ast
import importlib.util
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath

from installers.distributions import needed, unneeded_modules
from installers.product import ROOT

OURS = {
    "stargrove": ROOT / "core",
    "stargrove_desktop": ROOT / "desktop",
    "stargrove_launcher": ROOT / "launcher",
    "stargrove_resources": ROOT / "resources",
}
# These import their modules by name, or read files that lie beside them.
WHOLE_PACKAGES = (
    *OURS,
    "fastapi_offline",
    "latex2mathml",
    "sqlite_vec",
    "tiktoken_ext",
    "ziafont",
    "ziamath",
)
# These go in whole too, but unread: PyInstaller would take most of the build's time over their
# 60 MB of source, and on Windows would import them, which sends LiteLLM to the network.
BULKY_PACKAGES = "litellm", "openai"
IMPORT = re.compile(
    r"^ *(import [\w., ]+|from \w[\w.]* import (?:\([^)]*\)|[\w, ]+))", re.MULTILINE
)
# We read one font of this package, and never import it.
ICON_FONT = "qtawesome"
# readline and gdbm are GPL. The rest is imported somewhere, and never used.
UNUSED_MODULES = (
    "readline", "_gdbm", "_dbm", "curses", "_curses", "tkinter", "lib2to3", "pydoc_data", "qtpy",
    "sitecustomize", "PySide6.QtNetwork", "PySide6.QtDBus",
)  # fmt: skip
# Some of Qt's other modules are GPL only.
QT_MODULES = "Core|DBus|Gui|OpenGL|Svg|WaylandClient|Widgets|WlShellIntegration|XcbQpa"
QT_PLUGINS = (
    "iconengines|imageformats/(lib)?q(gif|ico|jpeg|svg|webp)|platformthemes|styles"
    "|platforminputcontexts/lib(compose|ibus)|platforms/(lib)?q(cocoa|offscreen|wayland|windows|xcb)"
    "|wayland-decoration-client|wayland-shell-integration/libxdg"
)
LEFT_OUT = re.compile(
    rf"""
    (^|/)(lib)?Qt6?(?!({QT_MODULES})\.)[A-Z]\w+\.(so|dll|framework)
    | ^Qt(?!({QT_MODULES})$)[A-Z]\w+$
    | ^PySide6/(Qt/)?plugins/(?!{QT_PLUGINS})
    | ^PySide6/(Qt/)?translations/(?!qtbase_zh_CN)
    | ^botocore/data/(?!bedrock|sagemaker-runtime|signin|sso|sts)[^/]+/
    | ^litellm/proxy/.*\.(css|html|js|png)$
    | ^{ICON_FONT}/(?!fonts/phosphor)
    | (^|/)(opengl32sw|ucrtbase|vulkan-1|api-ms-win-[\w-]+)\.dll$
    """,
    re.VERBOSE,
)
# Linux's own libraries must match its drivers, themes and certificates, so they are not shipped.
# These few are, since a desktop may lack them or know them by another name.
SHIPPED_FROM_LINUX = re.compile(
    r"lib(python3.*|bz2|mpdec|xcb-(cursor|icccm|image|keysyms|render-util|util))\.so"
)


def modules() -> list[str]:
    return [*_sources_of(WHOLE_PACKAGES), ICON_FONT]


def bulky_modules() -> list[tuple[str, str, str]]:
    """As PyInstaller lists modules, where a dash is the source of a folder with no `__init__`."""
    sources = {name: str(file) for name, file in _sources_of(BULKY_PACKAGES).items()}
    folders = {name[: dot.start()]: "-" for name in sources for dot in re.finditer(r"\.", name)}
    return [(name, source, "PYMODULE") for name, source in (folders | sources).items()]


def bulky_imports() -> str:
    """A program that imports all that they do, for PyInstaller to read in their place."""
    statements = set()
    for file in _sources_of(BULKY_PACKAGES).values():
        for statement in IMPORT.findall(file.read_text("utf-8")):
            if not statement.split()[1].startswith((*BULKY_PACKAGES, "__future__")):
                with suppress(SyntaxError):  # a line of prose
                    statements.add(ast.unparse(ast.parse(statement)))
    return "\n".join(sorted(statements))


def excluded_modules() -> list[str]:
    return [*BULKY_PACKAGES, *UNUSED_MODULES, *unneeded_modules()]


def data_files() -> list[tuple[str, str]]:
    """Pairs of a file and its folder in the build."""
    files = [
        (str(file), str(inside.parent))
        for file, inside in _files_of((*WHOLE_PACKAGES, *BULKY_PACKAGES))
        if inside.suffix not in (".py", ".pyc")
    ]
    for each in needed().values():
        files += [
            (str(file.locate()), str(file.parent))
            for file in each.files or ()
            if file.parent.suffix == ".dist-info" and file.name in ("METADATA", "entry_points.txt")
        ]
    return files


def libraries(llama: Path) -> list[tuple[str, str]]:
    """The portable llama.cpp, in place of the one that was compiled for this machine."""
    files = [(str(file), "llama_cpp/lib") for file in sorted((llama / "lib").iterdir())]
    if sys.platform == "win32":
        files.append((str(Path(os.environ["SYSTEMROOT"], "System32", "msvcp140.dll")), "."))
    return files


def is_shipped(inside: str, source: str) -> bool:
    """Of a file that PyInstaller found at `source`, and would put at `inside`."""
    place = PurePath(inside).as_posix()
    if LEFT_OUT.search(place) or place.endswith("direct_url.json"):
        return False
    is_systems = sys.platform == "linux" and place.startswith("lib") and "/" not in place
    # A link's source is relative, and leads to a library in one of the packages.
    if is_systems and PurePath(source).is_absolute():
        return bool(SHIPPED_FROM_LINUX.match(place))
    return True


def _sources_of(packages: Iterable[str]) -> dict[str, Path]:
    return {
        ".".join(inside.with_suffix("").parts).removesuffix(".__init__"): file
        for file, inside in _files_of(packages)
        if inside.suffix == ".py" and inside.stem != "__main__"
    }


def _files_of(packages: Iterable[str]) -> Iterator[tuple[Path, PurePath]]:
    """By their files, since importing thousands of modules to list them takes minutes."""
    for package in packages:
        folder = OURS[package] / package if package in OURS else _folder_of(package)
        for file in sorted(folder.rglob("*")):
            if file.is_file():
                yield file, file.relative_to(folder.parent)


def _folder_of(package: str) -> Path:
    found = importlib.util.find_spec(package)
    assert found is not None
    assert found.submodule_search_locations is not None
    return Path(next(iter(found.submodule_search_locations)))
