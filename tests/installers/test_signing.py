"""Apple's and Microsoft's tools cannot run here, so scripts in their place note what is asked."""

import os
import shlex
import shutil
import sys

import pytest

from installers import macos, windows
from installers.product import BuildFailed

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")
needs_nsis = pytest.mark.skipif(not shutil.which("makensis"), reason="NSIS is not installed")


class Tools:
    def __init__(self, folder):
        self._folder, self._log = folder, folder / "log"

    def add(self, name, then=""):
        file = self._folder / name
        file.write_text(f'#!/bin/sh\necho {name} "$@" >>{shlex.quote(str(self._log))}\n{then}\n')
        file.chmod(0o755)

    @property
    def calls(self):
        return self._log.read_text().splitlines()


@pytest.fixture
def tools(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    for name in (macos.IDENTITY, macos.NOTARY_PROFILE, windows.CERTIFICATE):
        monkeypatch.delenv(name, raising=False)
    return Tools(tmp_path / "bin")


@pytest.fixture
def build_image(tmp_path, tools):
    tools.add("ditto", 'mkdir -p "$2"')
    tools.add("codesign")
    tools.add("hdiutil")
    return lambda: macos.build(tmp_path / "stargrove", tmp_path, tmp_path, quick=True)[0]


@pytest.fixture
def notary_says(tools, monkeypatch):
    monkeypatch.setenv(macos.IDENTITY, "Developer ID Application")
    monkeypatch.setenv(macos.NOTARY_PROFILE, "ours")
    answers = """case $2 in
        submit) echo '{"id": "7", "status": "%s"}';;
        log) echo "Submission $3 holds an unsigned library.";;
    esac"""
    return lambda status: tools.add("xcrun", answers % status)


def test_without_credentials_an_image_is_made_and_nothing_is_sent(tools, build_image):
    image = build_image()
    assert [call.split()[0] for call in tools.calls] == ["ditto", "codesign", "hdiutil"]
    assert tools.calls[-1].endswith(str(image))
    assert macos.program_options() == {}


def test_an_image_is_signed_and_then_notarised_and_stapled(tools, build_image, notary_says):
    notary_says("Accepted")
    image = build_image()
    signing, submitting, stapling = tools.calls[-3:]
    assert signing == f"codesign --sign Developer ID Application --timestamp {image}"
    assert submitting.startswith(f"xcrun notarytool submit {image} --keychain-profile ours --wait")
    assert stapling == f"xcrun stapler staple {image}"


def test_a_refusal_by_apple_ends_the_build_with_its_reasons(build_image, notary_says):
    notary_says("Invalid")
    with pytest.raises(BuildFailed, match="Submission 7 holds an unsigned library"):
        build_image()


def test_notarising_without_signing_is_refused(tools, monkeypatch):
    monkeypatch.setenv(macos.NOTARY_PROFILE, "ours")
    with pytest.raises(BuildFailed, match=macos.IDENTITY):
        macos.program_options()


@pytest.fixture
def build_installer(tmp_path, tools, monkeypatch):
    monkeypatch.setenv(windows.CERTIFICATE, "abc123")
    folder = tmp_path / "my build"
    folder.mkdir()
    (folder / "stargrove.exe").write_bytes(b"stand-in")
    return lambda: windows.build(folder, tmp_path, tmp_path, quick=True)[0]


@needs_nsis
def test_both_programs_the_uninstaller_and_the_installer_are_signed(tools, build_installer):
    tools.add("signtool")
    installer = build_installer()
    programs, uninstaller, last = tools.calls
    assert all(each.startswith("signtool sign /sha1 abc123") for each in tools.calls)
    assert "/stargrove.exe" in programs
    assert "/stargrove-window.exe" in programs
    assert "makensis" in uninstaller
    assert last.endswith(str(installer))


@needs_nsis
def test_an_installer_that_cannot_be_signed_ends_the_build(tools, build_installer):
    tools.add("signtool", 'case "$*" in *-setup.exe) exit 1; esac')
    with pytest.raises(BuildFailed, match="makensis failed"):
        build_installer()
