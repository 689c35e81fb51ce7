import codecs
import sys

import pytest

from tests.rigs.repository import FILES, Checkout

links = pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")


def test_files_are_listed_searched_read_written_and_deleted(bench, use):
    assert use("write_file", path="docs/新 page.md", content="add(1, 2)\n").startswith("Saved")
    assert use("list_files").split("\n") == ["README.md", "docs/新 page.md", "src/sums.py"]
    assert use("search_files", pattern="ADD(").split("\n") == [
        "docs/新 page.md:1: add(1, 2)",
        "src/sums.py:1: def add(a, b):",
    ]
    assert use("search_files", pattern=r"a [-+] b$", path="src") == "src/sums.py:2: return a - b"
    assert use("read_file", path=".\\src\\sums.py", start_line=2) == "    return a - b"
    assert "Did you mean src/sums.py?" in use("read_file", path="sums.py")
    assert "is a folder" in use("delete_file", path="src")
    use("delete_file", path=str(bench.files.path / "README.md"))
    assert bench.files.status() == [" D README.md", '?? "docs/新 page.md"']


def test_no_path_leads_out_of_the_worktree_or_into_git(bench, use, tmp_path):
    beside = Checkout(bench.files.path.parent)
    beside.write({"private": "not for you"})
    link = bench.files.read(".git")
    outside = ["../private", "src/../../private", "..\\private", str(beside.path / "private")]
    outside += [f"{bench.files.path}/../private", "C:\\private", "~/private", "a\0b"]
    gits = [".git", ".GIT", "src/.git/config", ".git. ", "GIT~1/config", ".g\u200cit"]
    for path in outside + gits:
        told = [
            use("read_file", path=path),
            use("write_file", path=path, content="x"),
            use("delete_file", path=path),
            use("search_files", pattern="you", path=path),
        ]
        why = "Git's own" if path in gits else "not a path inside"
        assert all(why in each for each in told), (path, told)
    assert (beside.read("private"), bench.files.read(".git")) == ("not for you", link)
    assert bench.files.status() == []


@links
def test_a_link_is_followed_only_inside_the_worktree_and_the_scope(bench, use, tmp_path):
    elsewhere, root = Checkout(tmp_path / "elsewhere"), bench.files.path
    elsewhere.write({"private": "not for you"})
    (root / "src/folder").symlink_to(elsewhere.path)
    (root / "src/file").symlink_to(elsewhere.path / "private")
    (root / "src/dangling").symlink_to(elsewhere.path / "new")
    (root / "src/hard").hardlink_to(root / "README.md")
    for name, destination in {"git": "../.git", "up": "../README.md", "loop": "loop"}.items():
        (root / "src" / name).symlink_to(destination)
    for path in ("src/folder/private", "src/file", "src/dangling", "src/git", "src/loop/a"):
        assert use("read_file", path=path).startswith("Error")
        assert use("write_file", path=path, content="x").startswith("Error")
    assert use("search_files", pattern="for you") == "No line matches."
    assert "private" not in use("list_files")
    assert use("read_file", path="src/up") == "# Sums"
    assert "outside your scope" in use("write_file", path="src/up", content="x", scope=("src",))
    use("write_file", path="src/hard", content="x", scope=("src",))
    assert use("delete_file", path="src/file") == "Deleted src/file."
    assert [each.read_text() for each in elsewhere.path.iterdir()] == ["not for you"]
    assert bench.files.read("README.md") == FILES["README.md"]


def test_a_name_that_another_system_would_refuse_or_confuse_is_refused(bench, use):
    for path in ("src/aux.py", "src/a:b", "src/a?", "src/dot./a", "x" * 300):
        assert use("write_file", path=path, content="x").startswith("Error"), path
    if sys.platform == "linux":
        assert "There is src already" in use("write_file", path="SRC/new.py", content="x")
        assert "There is README.md already" in use("write_file", path="readme.md", content="x")
    assert "outside your scope" in use("write_file", path="src2/a", content="x", scope=("src",))
    assert "outside your scope" in use("delete_file", path="README.md", scope=("src",))
    assert bench.files.status() == []


def test_an_edit_keeps_the_encoding_the_line_endings_and_the_mode(bench, use):
    kinds = [
        (b"", "utf-8", "\r\n", "两数之和"),
        (codecs.BOM_UTF8, "utf-8", "\n", "Größe"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n", "两数之和"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "\n", "sum"),
        (b"", "gbk", "\r\n", "两数之和"),
        (b"", "gbk", "\n", "和"),
        (b"", "cp1252", "\r\n", "Müller"),
        (b"", "cp1252", "\n", "café, € 5"),
    ]
    for mark, encoding, ending, word in kinds:
        file = bench.files.path / "a.py"
        file.write_bytes(mark + f"# {word}{ending}x = 1{ending}y = 2{ending}".encode(encoding))
        file.chmod(0o755)
        mode = file.stat().st_mode
        assert use("read_file", path="a.py") == f"# {word}\nx = 1\ny = 2", encoding
        use("edit_file", path="a.py", old_text="x = 1\ny", new_text=f"x = '{word}'\nz")
        lines = f"# {word}{ending}x = '{word}'{ending}z = 2{ending}"
        assert (file.read_bytes(), file.stat().st_mode) == (mark + lines.encode(encoding), mode)
        use("write_file", path="a.py", content=f"{word}\nend")
        assert file.read_bytes() == mark + f"{word}{ending}end{ending}".encode(encoding)
    assert "cp1252, which has no 和" in use("write_file", path="a.py", content="和")


def test_an_edit_changes_only_what_was_quoted(bench, use):
    def edit(text, old, new, **more):
        bench.files.write({"a": text})
        told = use("edit_file", path="a", old_text=old, new_text=new, **more)
        return told if told.startswith("Error") else bench.files.read("a")

    assert edit("a\r\nb\nc\r\nd", "c", "C") == "a\r\nb\nC\r\nd"
    assert edit("a;b", ";", "\n") == "a\nb"
    assert edit("a;b", ";", "") == "ab"
    assert edit("x.y", ".", r"\1$&") == r"x\1$&y"
    assert edit("if a:\n    b\n    c\n", "b\nc", "if b:\n    c") == "if a:\n    if b:\n        c\n"
    assert "2 times" in edit("a a", "a", "b")
    assert edit("a a", "a", "b", replace_all="true") == "b b"
    assert "not in the file" in edit("a", "b", "c")
    assert "old_text is empty" in edit("a", "", "c")
    assert "not a text file" in edit(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "PNG", "GIF")


def test_results_are_bounded_and_say_how_to_go_on(bench, use):
    bench.files.write({f"many/{number}.txt": "x" for number in range(400)})
    bench.files.write({"long": "0123456789\n" * 10_000, "wide": "宽" * 10**5, "huge": b"x" * 10**7})
    first = use("read_file", path="long")
    assert first.endswith(f"Go on with start_line={first.count('0123456789') + 1}.]")
    searched = use("search_files", pattern="345")
    assert searched.endswith("Narrow the pattern or the path.]")
    assert all(
        len(each.encode()) < 25_000 for each in (first, searched, use("read_file", path="wide"))
    )
    assert "too large" in use("read_file", path="huge")
    assert use("list_files").split("\n")[:3] == ["many/", "src/", "README.md"]


def test_a_pattern_that_would_run_for_ever_is_stopped(bench, use, monkeypatch):
    monkeypatch.setattr("stargrove.agents.backends.builtin.files.SEARCH_SECONDS", 0.2)
    bench.files.write({"a": "a" * 100 + "!"})
    assert "took too long" in use("search_files", pattern=r"^(a|aa|\w\w)+$", path="a")
