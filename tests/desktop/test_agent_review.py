import sys

from PySide6.QtWidgets import QLabel, QPlainTextEdit, QPushButton

from stargrove import Caps

MENDED = {"src/sums.py": "def add(a, b):\n    return a + b\n"}


def reviews(user):
    user.opens("Mend the adding")
    user.clicks("Review the work")
    user.finds("Look again")
    user.reads("check")


def diff(user):
    return user.finds("Diff", QPlainTextEdit)


def can(user, action):
    return any(b.isEnabled() for b in user.front.findChildren(QPushButton) if b.text() == action)


def test_work_is_read_and_merged(coder, puppet, checkout, start):
    puppet.files = MENDED | {
        "logo.png": b"\x89PNG\0\1",
        "large.txt": "A line of many.\n" * 50_000,
        "odd 名字.txt": "safe\u202e\u2028-hidden\r\n" + "x" * 5000,
    }
    start(check=f'"{sys.executable}" -c "print(6 * 7)"', until="completed")
    reviews(coder)
    assert coder.can_read("The check passed.")
    assert coder.can_read("It merges into main without conflicts.")
    assert coder.table("Changed files") == [
        ["large.txt", "Added", "+50,000 −0"],
        ["logo.png", "Added", "Binary"],
        ["odd 名字.txt", "Added", "+2 −0"],
        ["src/sums.py", "Modified", "+1 −1"],
    ]
    assert coder.can_read("too large to show whole")
    coder.presses("Down")
    assert (coder.can_read("binary file"), diff(coder).toPlainText()) == (True, "")
    coder.presses("Down")
    _, odd, *long, _ = diff(coder).toPlainText().split("\n")
    assert odd == "+safe‹U+202E›‹U+2028›-hidden"
    assert ({line[0] for line in long}, "".join(long).count("x")) == ({"+"}, 5000)
    coder.presses("Down")
    assert diff(coder).toPlainText().endswith("-    return a - b\n+    return a + b")
    picture, height = diff(coder).viewport().grab().toImage(), diff(coder).fontMetrics().height()
    removed, added = (picture.pixelColor(100, round(4 + height * at)) for at in (2.5, 3.5))
    assert removed.red() > removed.green()
    assert added.green() > added.red()
    coder.turns_to("Output of the check")
    assert "42" in coder.finds("Output of the check", QPlainTextEdit).toPlainText()

    assert not can(coder, "Push…")
    coder.clicks("Merge")
    coder.reads("Merged stargrove/adding into main.")
    coder.sees("adding", "merged")
    assert (checkout.read("src/sums.py"), checkout.branches()) == (MENDED["src/sums.py"], ["main"])
    assert not coder.can_read("Agent “adding”")


def test_what_stands_in_the_way_of_a_merge_is_named(coder, puppet, checkout, start):
    puppet.files = MENDED
    node = start(scope=("src",), until="needs_review")
    checkout.write({"src/sums.py": "mine\n"})
    reviews(coder)
    assert coder.can_read("Your own changes to src/sums.py are in the way.")
    assert not can(coder, "Merge")
    tip = checkout.commit({})
    (node.worktree / "README.md").write_text("Strayed\n")
    coder.clicks("Look again")
    coder.reads("It conflicts with main in src/sums.py.")
    assert coder.can_read("outside its scope: README.md")
    assert [row[1] for row in coder.table("Changed files")] == ["Out of scope", "Conflict"]
    assert (can(coder, "Merge"), checkout.tip(), checkout.status()) == (False, tip, [])


def test_work_that_changed_after_it_was_shown_is_not_merged(coder, puppet, checkout, start):
    puppet.files = MENDED
    node, tip = start(until="needs_review"), checkout.tip()
    reviews(coder)
    (node.worktree / "unseen.txt").write_text("Unseen\n")
    coder.clicks("Merge")
    coder.reads("the work has changed")
    coder.waits_until(lambda: len(coder.table("Changed files")) == 2)
    assert checkout.tip() == tip


def test_pushing_and_discarding_ask_first(coder, puppet, checkout, start, tmp_path):
    remote, puppet.files = checkout.add_remote(tmp_path / "remote.git"), MENDED
    start(until="needs_review")
    reviews(coder)
    for action in ("Push", "Discard"):
        coder.clicks(action)
        coder.presses("Space")  # on Cancel
    assert (remote.branches(), len(checkout.worktrees())) == (["main"], 1)
    coder.clicks("Push")
    coder.reads("leaves this computer")
    coder.clicks("Push")
    coder.reads("Pushed to origin.")
    coder.clicks("Discard")
    coder.reads("deleted for good")
    question = coder.front.findChild(QLabel)
    assert question.height() >= question.heightForWidth(question.width())
    coder.clicks("Discard")
    coder.sees("adding", "discarded")
    assert (checkout.branches(), checkout.worktrees()) == (["main"], [])
    assert remote.branches() == ["main", "stargrove/adding"]


def test_a_failed_check_is_shown_and_the_agent_is_sent_back_with_a_message(coder, puppet, start):
    puppet.files, fails = MENDED, f'"{sys.executable}" -c "exit(3)"'
    start(check=fails, caps=Caps(iterations=1), until="out_of_iterations")
    reviews(coder)
    assert coder.can_read("It has used all its iterations.")
    assert coder.can_read("The check failed.")
    puppet.busy.set()
    coder.clicks("Run again")
    coder.types("Look at the exit code")
    coder.presses("Ctrl+Return")
    assert coder.sees("adding", "running").run == 2
    coder.waits_until(lambda: any("Look at the exit code" in each for each in puppet.prompts))
    assert coder.front is coder.window
