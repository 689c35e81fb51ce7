"""What Windows refuses. Most of it can fail only there."""

import sys
import threading
from pathlib import Path, PureWindowsPath

import pytest

from stargrove import StorageError
from stargrove.store.sharing import of_any_length, remove_folder

windows = pytest.mark.skipif(sys.platform != "win32", reason="others delete an open file")


@pytest.mark.parametrize(
    ("path", "spelt"),
    [
        ("C:/Users/李/nul", r"\\?\C:\Users\李\nul"),
        (r"\\nas\home\data", r"\\?\UNC\nas\home\data"),
        (r"\\?\C:\data", r"\\?\C:\data"),
    ],
)
def test_a_path_is_spelt_for_any_length(path, spelt):
    assert of_any_length(PureWindowsPath(path)) == spelt


def test_a_deep_and_read_only_tree_is_removed(tmp_path):
    tree = tmp_path / "tree"
    deep = tree.joinpath(*["node_modules"] * 25)
    if sys.platform == "win32":
        deep = Path(of_any_length(deep))
    deep.mkdir(parents=True)
    (deep / "pack").touch()
    (deep / "pack").chmod(0o400)
    deep.chmod(0o500)
    remove_folder(tree)
    assert list(tmp_path.iterdir()) == []


def test_what_a_link_leads_to_stays(tmp_path):
    tree, outside = tmp_path / "tree", tmp_path / "outside"
    for folder in (tree, outside):
        folder.mkdir()
        (folder / "kept").touch()
    for link in (tree / "link", tmp_path / "link"):
        if sys.platform == "win32":
            pytest.importorskip("_winapi").CreateJunction(str(outside), str(link))
        else:
            link.symlink_to(outside)
    remove_folder(tree)
    remove_folder(tmp_path / "link")
    assert set(tmp_path.rglob("*")) == {outside, outside / "kept"}


@windows
def test_a_virus_scanner_is_outwaited(grove):
    backup = grove.backups.create()
    scanner = threading.Timer(0.3, backup.path.open("rb").close)
    scanner.start()
    grove.backups.remove(backup.name)
    scanner.join()
    assert not backup.path.exists()


@windows
def test_a_file_that_stays_open_is_named(grove):
    backup = grove.backups.create()
    with backup.path.open("rb"), pytest.raises(StorageError, match="Another program has locked"):
        grove.backups.remove(backup.name)
