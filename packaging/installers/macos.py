"""Stargrove.app in a disk image, signed and notarised when credentials are given."""

import json
import os
import shutil
import time
from pathlib import Path

from installers import icons
from installers.product import (
    OLDEST_MACOS,
    TEMPLATES,
    VERSION,
    WINDOWED,
    BuildFailed,
    run,
)
from stargrove_launcher.frozen import APP_ID

APP = "Stargrove.app"
IDENTITY = "STARGROVE_MACOS_IDENTITY"
NOTARY_PROFILE = "STARGROVE_NOTARY_PROFILE"
IMAGE_ATTEMPTS = 4


def program_options() -> dict[str, object]:
    """Given an identity, PyInstaller signs every library, with the hardened runtime."""
    if identity := os.environ.get(IDENTITY):
        entitlements = str(TEMPLATES / "entitlements.plist")
        return {"codesign_identity": identity, "entitlements_file": entitlements}
    if os.environ.get(NOTARY_PROFILE):
        raise BuildFailed(f"Apple notarises only what is signed; set {IDENTITY} too.")
    return {}


def bundle_options(work: Path) -> dict[str, object]:
    icon = work / "stargrove.icns"
    icon.write_bytes(icons.icns())
    return {
        "name": APP,
        "icon": str(icon),
        "bundle_identifier": APP_ID,
        "version": VERSION,
        "info_plist": {
            "CFBundleExecutable": WINDOWED,
            "CFBundleVersion": VERSION,
            # Without these, macOS tells Qt that the user reads English.
            "CFBundleLocalizations": ["en", "zh_CN"],
            "LSApplicationCategoryType": "public.app-category.productivity",
            "LSBackgroundOnly": False,
            "LSMinimumSystemVersion": OLDEST_MACOS,
            "NSHighResolutionCapable": True,
            "NSLocalNetworkUsageDescription": "To reach a model server that you have added.",
        },
    }


def build(folder: Path, work: Path, out: Path, quick: bool) -> list[Path]:
    stage, image = work / "image", out / f"Stargrove-{VERSION}-macos-arm64.dmg"
    shutil.rmtree(stage, ignore_errors=True)
    run("ditto", folder.with_name(APP), stage / APP)
    # PyInstaller only warns when it cannot sign, even ad hoc.
    run("codesign", "--verify", "--deep", "--strict", stage / APP)
    (stage / "Applications").symlink_to("/Applications")
    _make_image(stage, image, "UDZO" if quick else "ULMO")
    if identity := os.environ.get(IDENTITY):
        run("codesign", "--sign", identity, "--timestamp", image)
        if profile := os.environ.get(NOTARY_PROFILE):
            _notarise(image, profile)
    return [image]


def _make_image(stage: Path, image: Path, compression: str) -> None:
    """hdiutil finds its own volume busy while the system's scanners read it."""
    options = "-volname", "Stargrove", "-fs", "HFS+", "-format", compression, "-ov"
    for attempts_left in reversed(range(IMAGE_ATTEMPTS)):
        try:
            run("hdiutil", "create", "-srcfolder", stage, *options, image)
            return
        except BuildFailed:
            if not attempts_left:
                raise
            time.sleep(10)


def _notarise(image: Path, profile: str) -> None:
    notary, account = ("xcrun", "notarytool"), ("--keychain-profile", profile)
    result = json.loads(
        run(*notary, "submit", image, *account, "--wait", "--output-format", "json")
    )
    if result["status"] != "Accepted":
        log = run(*notary, "log", result["id"], *account)
        raise BuildFailed(f"{log}Apple did not notarise {image.name}; its reasons are above.")
    run("xcrun", "stapler", "staple", image)
