import shutil
from importlib.metadata import Distribution

import pytest
from PySide6.QtGui import QImage, QImageReader

from installers import contents, icons, notices, windows
from installers.distributions import needed
from installers.product import ROOT, VERSION, BuildFailed


def package_in(folder, *fields, text="Do as you like."):
    info = folder / "plant-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("\n".join(["Name: plant", "Version: 1.0", *fields, ""]))
    (info / "LICENSE").write_text(text)
    (info / "RECORD").write_text(f"{info.name}/LICENSE,,\n")
    return Distribution.at(info)


@pytest.mark.parametrize(
    "stated",
    [
        "License-Expression: GPL-3.0-or-later",
        "License-Expression: MIT AND AGPL-3.0-only",
        "License-Expression: (MIT OR Apache-2.0) AND GPL-2.0-only",
        "License-Expression: GPL-2.0-only OR GPL-3.0-only",
        "Classifier: License :: OSI Approved :: GNU General Public License v2 or later (GPLv2+)",
        "Classifier: License :: OSI Approved :: GNU Affero General Public License v3",
        "License: GPLv3",
        "Summary: Only its text tells.",
    ],
)
def test_a_gpl_package_ends_the_build(tmp_path, stated):
    with pytest.raises(BuildFailed, match=r"plant 1\.0 is under the GPL"):
        notices.of_package(package_in(tmp_path, stated, text="GNU GENERAL PUBLIC LICENSE"))


@pytest.mark.parametrize(
    "stated",
    [
        "License-Expression: LGPL-3.0-only OR GPL-2.0-only",
        "License-Expression: MIT AND (GPL-2.0-only OR BSD-3-Clause)",
        "Classifier: License :: OSI Approved :: GNU Lesser General Public License v3 (LGPLv3)",
    ],
)
def test_the_lgpl_and_a_choice_of_licences_pass(tmp_path, stated):
    assert notices.of_package(package_in(tmp_path, stated)).text == "Do as you like."


def test_every_package_that_we_need_has_a_licence_that_we_may_ship():
    assert all(notices.of_package(each).text for each in needed().values())


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("libreadline.so.8", "under the GPL"),
        ("_gdbm.cpython-311-x86_64-linux-gnu.so", "under the GPL"),
        ("libmystery.so.1", "its licence is not known"),
    ],
)
def test_a_library_that_is_gpl_or_unknown_ends_the_build(tmp_path, name, cause):
    with pytest.raises(BuildFailed, match=cause):
        notices.of_other_file(tmp_path / name)


@pytest.mark.parametrize(
    ("place", "is_shipped"),
    [
        ("PySide6/Qt/lib/libQt6Widgets.so.6", True),
        ("PySide6/Qt/lib/libQt6VirtualKeyboard.so.6", False),
        ("PySide6/Qt/lib/QtSvg.framework/Versions/A/QtSvg", True),
        ("PySide6/Qt/lib/QtQuick.framework/Versions/A/QtQuick", False),
        ("QtGui", True),
        ("QtQuick", False),
        ("PySide6/Qt6Core.dll", True),
        ("PySide6/Qt6Pdf.dll", False),
        ("PySide6/QtCore.pyd", True),
        ("PySide6/QtCore.abi3.so", True),
        ("PySide6/plugins/platforms/qwindows.dll", True),
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", True),
        ("PySide6/Qt/plugins/platforminputcontexts/libibusplatforminputcontextplugin.so", True),
        ("PySide6/Qt/plugins/platforminputcontexts/libqtvirtualkeyboardplugin.so", False),
        ("PySide6/translations/qtbase_zh_CN.qm", True),
        ("vulkan-1.dll", False),
    ],
)
def test_qt_is_cut_down_alike_on_every_system(place, is_shipped):
    assert contents.is_shipped(place, str(ROOT / place)) is is_shipped


def test_development_tools_stay_out_and_what_we_need_does_not():
    excluded = set(contents.excluded_modules())
    assert {"pytest", "mypy", "readline"} <= excluded
    assert excluded.isdisjoint({*contents.WHOLE_PACKAGES, "socksio", "yaml", "PySide6"})


def test_the_packages_that_go_in_unread_bring_their_folders_and_what_they_import():
    sources = {name: source for name, source, _ in contents.bulky_modules()}
    assert sources["litellm"].endswith("__init__.py")
    assert all(name.rpartition(".")[0] in sources for name in sources if "." in name)
    assert "-" in sources.values()
    assert "tiktoken" in compile(contents.bulky_imports(), "imports", "exec").co_names


def test_each_systems_icon_holds_every_size(qapp, tmp_path):
    for name, content, sides in (
        ("icon.ico", icons.ico(), icons.ICO_SIDES),
        ("icon.icns", icons.icns(), icons.ICNS_SIDES.values()),
    ):
        (tmp_path / name).write_bytes(content)
        reader, found = QImageReader(str(tmp_path / name)), []
        for number in range(reader.imageCount()):
            reader.jumpToImage(number)
            found.append(reader.read().width())
        assert found == list(sides)
    assert QImage.fromData(icons.png(128)).pixelColor(20, 64).name() == "#131b38"


@pytest.mark.skipif(not shutil.which("makensis"), reason="NSIS is not installed")
def test_the_windows_installer_compiles_without_a_warning(tmp_path, monkeypatch):
    monkeypatch.delenv(windows.CERTIFICATE, raising=False)
    (tmp_path / "folder/_internal").mkdir(parents=True)
    (tmp_path / "folder/stargrove.exe").write_bytes(b"stand-in")
    [installer] = windows.build(tmp_path / "folder", tmp_path, tmp_path, quick=True)
    assert installer.read_bytes().startswith(b"MZ")
    assert VERSION.encode("utf-16-le") in installer.read_bytes()
    assert b'level="asInvoker"' in installer.read_bytes()
