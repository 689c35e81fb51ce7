import os
import sys

import pytest

from stargrove.agents.git import diffs
from stargrove.agents.git.records import MAX_PATCH_BYTES
from stargrove.agents.git.repository import Repository


def diff_of(user, files):
    user.commit(files)
    listed, more = diffs.file_diffs(Repository.find(user.path).git, "HEAD^", "HEAD")
    return {each.path: each for each in listed}, more


def test_each_file_has_its_own_hunks(user):
    user.commit({"old.txt": "a\nb\nc\nd\ne\n"})
    quoting = "diff --git a/x b/x\n@@ -1 +1 @@\n"
    files, more = diff_of(
        user,
        {
            "old.txt": None,
            "新 name.txt": "a\nb\nc\nd\nE\n",
            "README.md": None,
            "a.png": b"\x89PNG\0\1",
            "b.patch": quoting,
            "empty": "",
            "src/sums.py": "def add(a, b):\n    return a + b\n",
        },
    )
    assert {p: (f.change, f.added, f.removed, f.binary) for p, f in files.items()} == {
        "README.md": ("deleted", 0, 1, False),
        "a.png": ("added", 0, 0, True),
        "b.patch": ("added", 2, 0, False),
        "empty": ("added", 0, 0, False),
        "src/sums.py": ("modified", 1, 1, False),
        "新 name.txt": ("renamed", 1, 1, False),
    }
    assert (files["新 name.txt"].old_path, more) == ("old.txt", 0)
    assert files["新 name.txt"].patch.endswith("-e\n+E\n")
    assert files["b.patch"].patch == "@@ -0,0 +1,2 @@\n+diff --git a/x b/x\n+@@ -1 +1 @@\n"
    assert files["a.png"].patch == files["empty"].patch == ""


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, and names of any bytes")
def test_odd_names_and_a_file_turned_link_keep_the_patches_in_step(user):
    (user.path / "README.md").unlink()
    (user.path / "README.md").symlink_to("src")
    files, _ = diff_of(user, {'a\n"b\t': "1\n", os.fsdecode(b"b\xff"): b"\xe9\n", "z": "last\n"})
    assert (files["README.md"].mode, files["README.md"].patch.count("@@ -")) == ("120000", 2)
    assert [files[name].patch[-3:] for name in ('a\n"b\t', "b�", "z")] == ["+1\n", "+�\n", "st\n"]


def test_a_large_file_is_cut_and_the_next_is_whole(user):
    files, _ = diff_of(user, {"a": "line\n" * 100_000, "b": "x" * 500_000, "c": "small\n"})
    assert [each.cut for each in files.values()] == [True, True, False]
    assert MAX_PATCH_BYTES - 10 < len(files["a"].patch) <= MAX_PATCH_BYTES
    assert (files["a"].added, files["c"].patch) == (100_000, "@@ -0,0 +1 @@\n+small\n")


def test_the_whole_diff_and_its_list_of_files_are_bounded(user, monkeypatch):
    monkeypatch.setattr(diffs, "MAX_DIFF_BYTES", 150)
    monkeypatch.setattr(diffs, "MAX_FILES", 4)
    files, more = diff_of(user, {name: f"{name * 100}\n" for name in "abcdef"})
    assert ([each.cut for each in files.values()], more) == ([False, True, True, True], 2)
    assert sum(len(each.patch) for each in files.values()) <= 150
