import sys
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit, QPlainTextEdit

from stargrove import Caps
from stargrove_desktop.agents import output
from stargrove_desktop.outline.listing import Column

PASSES = f'"{sys.executable}" -c pass'


def shown_output(user):
    return user.finds("Output", QPlainTextEdit).toPlainText()


def test_a_directive_fills_the_form_and_nothing_runs_until_it_is_confirmed(coder, puppet, checkout):
    origin = coder.star("Shade garden")
    coder.opens("Shade garden")
    coder.presses("Ctrl+G")
    coder.reads("the digest of “Shade garden”")
    coder.says(f'Mend the adding in "{checkout.path}", and spend at most $2')
    assert coder.finds("Repository").text() == str(checkout.path)
    assert coder.finds("Budget (US$)").value() == 2
    coder.reads("There is no sandbox.")
    coder.reads("it stops at $2.00")
    coder.reads("With no completion check, it will end waiting for your review.")
    coder.fills("Name", "adding")
    coder.fills("Completion check", PASSES)
    coder.fills("Paths that it may change", "src\n\n docs ")
    coder.fills("Commands that it may run", "pytest")
    coder.presses("Return")
    coder.finds("Ask before: Execute").click()
    coder.clicks("More caps")
    coder.fills("Minutes a step", "2.5")
    coder.finds("Name").setFocus()
    coder.presses("Return")
    assert (coder.grove.agents.list(), checkout.branches()) == ([], ["main"])

    coder.presses("Ctrl+Return")
    node = coder.sees("adding", "awaiting_approval")
    asked = node.assignment
    assert (asked.scope, asked.commands) == (("src", "docs"), ("pytest",))
    assert (asked.check, asked.model, asked.approvals) == (PASSES, "mine/a", ("execute",))
    assert (asked.caps.cost, asked.caps.step_seconds, node.origin_id) == (2, 150, origin.id)
    coder.reads("Agent “adding”: Waiting for approval · Execute")
    coder.waits_until(lambda: len(coder.sky.current_frame().handovers) == 1)
    coder.clicks("Approve")
    coder.reads("Agent “adding”: Completed")
    coder.clicks("Where it started")
    coder.reads("Shade garden")
    assert coder.window.workspace.selection.session_id == origin.id


def test_what_is_missing_is_asked_for_and_a_refusal_keeps_what_was_typed(coder, checkout, tmp_path):
    coder.commands("New agent")
    coder.says("Mend the adding")
    coder.reads("Which repository should it work in?")
    assert coder.finds("Repository").hasFocus()
    coder.clicks("Start the agent")
    assert coder.finds("Repository").hasFocus()
    (tmp_path / "plain").mkdir()
    coder.fills("Repository", str(tmp_path / "plain"))
    coder.fills("Name", "加法")
    coder.fills("Iterations", "4")
    coder.clicks("Start the agent")
    coder.reads("git repository")

    coder.presses("Escape")
    coder.commands("New agent")
    assert (coder.finds("Name").text(), coder.finds("Iterations").value()) == ("加法", 4)
    coder.clicks("Back")
    coder.fills("What should the agent do?", f'Mend the sums in "{checkout.path}"')
    coder.presses("Return")
    assert coder.finds("Goal").toPlainText().startswith("Mend the sums")
    coder.clicks("Start the agent")
    assert coder.sees("加法", "needs_review").assignment.caps.iterations == 4


def test_what_the_directive_said_and_the_form_could_not_take_is_pointed_out(coder, checkout, start):
    start(until="needs_review")
    coder.commands("New agent")
    coder.says(f'Mend it in "{checkout.path}". Call it adding. Spend at most $2, at most $3')
    coder.reads("The name that you gave is in use")
    assert coder.can_read("A limit that you gave may not have been understood.")
    assert (coder.finds("Name").hasFocus(), coder.finds("Budget (US$)").value()) == (True, 2)
    coder.clicks("Back")
    coder.fills("What should the agent do?", "Mend it in the repo ~/no-such-folder")
    coder.presses("Return")
    coder.reads("Which repository should it work in?")
    assert not coder.can_read("The name that you gave")


def test_each_backend_has_its_own_notice_and_scrolling_changes_no_cap(coder, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    coder.commands("New agent")
    coder.presses("Return")
    coder.reads("What should it do?")
    budget, at = coder.finds("Budget (US$)"), QPointF(5, 5)
    plain = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(budget, QWheelEvent(at, at, QPoint(), QPoint(0, 120), *plain, False))
    assert budget.value() == Caps().cost
    coder.finds("Through OpenRouter").click()
    assert coder.finds("Model", QLineEdit).placeholderText() == "author/model"
    for place, backend in enumerate(coder.grove.agents.backends()):
        coder.finds("Backend", QComboBox).setCurrentIndex(place)
        assert coder.can_read(backend.notice if backend.installed else backend.install)
        assert coder.can_read(backend.overshoot)


def test_a_node_is_a_star_whose_state_and_budget_need_no_colour(coder, puppet, start):
    puppet.busy.set()
    puppet.cost = 0.5
    node = start()
    coder.opens("Mend the adding")
    figures = "$0.50 spent · $0.50 set aside · $4.00 left"
    coder.reads(figures)
    seconds = coder.sees("adding", "running").seconds_used
    coder.waits_until(lambda: coder.sees("adding", "running").seconds_used > seconds + 1)
    coder.waits_until(lambda: f"Working · Execute\n{figures}" in coder.sky.accessibleDescription())
    coder.presses("Ctrl+2", "L")
    coder.reads("An agent's budget: set aside")
    assert (coder.can_read("Agent: Working"), coder.can_read("Agent: Paused")) == (True, False)

    def around_the_star():
        corner = coder.sky.point_of(coder.star("Mend the adding")) - QPoint(32, 32)
        picture = coder.sky.viewport().grab().toImage().copy(corner.x(), corner.y(), 30, 30)
        return picture.convertToFormat(picture.Format.Format_Grayscale8)

    working = around_the_star()
    coder.presses("A")
    coder.picks("Pause")
    coder.reads("Agent: Paused")
    assert around_the_star() != working
    coder.presses("Ctrl+U")
    model = coder.window.panes.sky.outline.model
    row = model.listing.rows[node.id]
    assert model.index(row, Column.STATE).data() == "Agent: Paused"
    assert "$0.50 spent" in model.index(row, 0).data(Qt.ItemDataRole.AccessibleDescriptionRole)


def test_with_no_node_the_window_never_builds_the_agents(gardener):
    gardener.opens("Shade garden")
    gardener.grove.sessions.create()
    gardener.waits_until(lambda: len(gardener.stars()) == 3)
    gardener.window.close()
    assert "agents" not in vars(gardener.grove._later_parts())


def test_the_composer_tells_a_live_node_and_asks_no_model(coder, puppet, provider, start):
    puppet.busy.set()
    node = start()
    coder.opens("Mend the adding")
    coder.waits_until(lambda: puppet.listeners)[node.id].output("text", "First\n<i>Now this</i>")
    coder.reads("<i>Now this</i>")
    coder.says("用中文写注释 @me")
    coder.waits_until(lambda: coder.messages()[-1] == "用中文写注释 @me")
    puppet.busy.clear()
    coder.sees("adding", "needs_review")
    assert any("A message from the user:\n用中文写注释" in prompt for prompt in puppet.prompts)
    assert (provider.chats, coder.typed) == ([], "")
    coder.finds("Attach files")


def test_the_dashboard_streams_plain_text_and_keeps_only_the_newest(coder, puppet, start):
    puppet.busy.set()
    puppet.children, puppet.cost = ["tests"], 0.25
    node = start()
    coder.sees("adding.tests", "running")
    coder.presses("Ctrl+Shift+G")
    coder.waits_until(lambda: [row[4] for row in coder.table("Agents")] == ["$0.50", "$0.25"])
    assert [row[:3] for row in coder.table("Agents")] == [
        ["adding", "Working", "1/10"],
        ["tests", "Working", "1/10"],
    ]
    say = puppet.listeners[node.id].output
    say("text", "<b>Half a ")
    coder.waits_until(lambda: "Half" in shown_output(coder))
    say("text", "line</b>")
    say("result", "\x1b[31mred\x1b[0m\x07")
    coder.waits_until(lambda: "red" in shown_output(coder))
    assert shown_output(coder) == "Iteration 1 · Execute\n<b>Half a line</b>\nred"

    say("text", "x" * 100_000 + "\n" * 5000 + "The end")
    coder.waits_until(lambda: shown_output(coder).endswith("The end"))
    assert shown_output(coder).count("\n") < output.MOST_LINES
    bar = coder.finds("Output", QPlainTextEdit).verticalScrollBar()
    assert bar.value() == bar.maximum() > 0
    bar.setValue(100)
    say("text", ", and more")
    coder.waits_until(lambda: shown_output(coder).endswith("and more"))
    assert bar.value() == 100

    coder.presses("Down")
    coder.reads("adding.tests")
    assert shown_output(coder) == ""
    coder.turns_to("Steps")
    coder.waits_until(
        lambda: [r[0] for r in coder.table("Steps")] == ["Execute", "Plan", "Prepare"]
    )
    coder.turns_to("Events")
    coder.waits_until(
        lambda: [r[:2] for r in coder.table("Events")][-1:] == [["Started", "adding"]]
    )


def test_an_unknown_cost_is_marked_and_stored_sentences_are_translated(coder, puppet, start):
    puppet.cost, puppet.files = None, {"README.md": "Strayed\n"}
    start(scope=("src",), until="needs_review")
    coder.grove.preferences.update(language="zh_CN")
    coder.reads("智能体“adding”：等待审阅")
    coder.clicks("查看")
    assert coder.table("智能体")[0][4] == "≈$1.00"
    assert coder.can_read("没有设置检查。")
    view = coder.finds("输出", QPlainTextEdit)
    coder.waits_until(lambda: "：README.md" in view.toPlainText())
    assert "outside the scope" not in view.toPlainText()


def test_the_dashboard_steers_a_node(coder, puppet, start):
    puppet.busy.set()
    puppet.cost = 0.5
    node = start(caps=Caps(step_seconds=100))
    coder.presses("Ctrl+Shift+G")
    coder.reads("$0.50 spent")
    coder.clicks("Caps")
    coder.fills("Budget (US$)", "0.1")
    coder.clicks("Change the caps")
    coder.waits_until(lambda: coder.front._refusal.isVisible())
    coder.fills("Budget (US$)", "8")
    coder.clicks("Change the caps")
    coder.reads("$7.00 left")
    assert coder.grove.agents.get(node.id).assignment.caps == replace(node.assignment.caps, cost=8)

    coder.fills("Message to the agent", "Half a thought")
    coder.presses("Escape", "Ctrl+Shift+G")
    assert coder.finds("Message to the agent").text() == "Half a thought"
    coder.clicks("Send")
    coder.clicks("Pause")
    coder.sees("adding", "paused")
    coder.clicks("Resume")
    coder.waits_until(lambda: "Half a thought" in puppet.prompts[-1])
    coder.clicks("Kill")
    coder.clicks("Cancel")
    assert coder.grove.agents.get(node.id).signal is None
    coder.clicks("Kill")
    coder.reads("end at once")
    coder.clicks("Kill")
    coder.reads("It was killed.")
    coder.clicks("Run again")
    coder.reads("start from zero")
    puppet.listeners.clear()
    coder.clicks("Run again")
    coder.sees("adding", "running")
    coder.waits_until(lambda: puppet.listeners)
    coder.clicks("Finish")
    coder.reads("Finishing…")
    coder.clicks("Stop")
    coder.reads("Stopping…")
    puppet.busy.clear()
    assert coder.sees("adding", "stopped").run == 2


def test_work_that_ended_while_the_window_was_closed_is_announced(coder, start):
    start(until="needs_review")
    coder.restarts_the_app()
    coder.reads("Agent “adding”: Waiting for review")
    coder.clicks("Show")
    coder.finds("Review the work")
    coder.presses("Escape")
    assert not coder.can_read("Agent “adding”")


def test_an_erased_node_leaves_the_open_dashboard(coder, puppet, start):
    puppet.busy.set()
    node = start()
    coder.presses("Ctrl+Shift+G")
    coder.waits_until(lambda: node.id in puppet.listeners)
    puppet.listeners[node.id].output("text", "A secret")
    coder.waits_until(lambda: "A secret" in shown_output(coder))
    view = coder.finds("Output", QPlainTextEdit)
    coder.grove.erasure.erase(subject=node.subject)
    coder.reads("No agents yet")
    assert view.toPlainText() == ""


def test_a_step_prompt_is_edited_and_reset(coder, puppet, start):
    usual = coder.grove.agents.step_prompts()["plan"]
    coder.commands("Step prompts")
    coder.turns_to("Plan")
    coder.fills("Plan", "Plan in verse.")
    coder.presses("Escape")
    coder.waits_until(lambda: coder.front is coder.window)
    start(until="needs_review")
    assert "Plan in verse." in puppet.prompts[0]
    coder.commands("Step prompts")
    coder.turns_to("Plan")
    coder.clicks("Reset this step")
    coder.waits_until(lambda: coder.finds("Plan").toPlainText() == usual)
    coder.clicks("Done")
    assert coder.grove.agents.step_prompts()["plan"] == usual


def test_the_skill_is_installed_and_removed(coder, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    skill = tmp_path / ".agents/skills/stargrove/SKILL.md"
    coder.commands("The /stargrove skill")
    coder.clicks("Codex: Install")
    coder.finds("Codex: Remove")
    assert (skill.exists(), (tmp_path / ".claude").exists()) == (True, False)
    coder.clicks("Codex: Remove")
    coder.finds("Codex: Install")
    assert not skill.exists()


@pytest.mark.parametrize(
    ("answer", "state"), [("Let them go on", "running"), ("Pause them and quit", "paused")]
)
def test_quitting_asks_about_agents_at_work_in_any_space(coder, puppet, start, answer, state):
    puppet.busy.set()
    start()
    first = coder.window
    first.workspace.reopen(coder.grove.spaces.create("Home"))
    coder.waits_for_a_new_window(first)
    assert coder.window.workspace.nodes.all == {}
    coder.presses("Ctrl+Q")
    coder.reads("Agents still working: 1")
    coder.clicks("Cancel")
    assert coder.window.isVisible()
    coder.presses("Ctrl+Q")
    coder.clicks(answer)
    coder.waits_until(coder.window.isHidden)
    assert coder.grove.in_space("default").agents.wait("adding", timeout=1).state == state


def test_restoring_a_backup_pauses_the_agents_first(coder, puppet, start):
    puppet.busy.set()
    start()
    backup, first = coder.grove.backups.create(), coder.window
    coder.grove.sessions.create()
    coder.waits_until(lambda: len(coder.stars()) == 4)
    restore = coder.grove.backups.restore
    first.workspace.reopen(None, lambda: restore(backup.path))
    coder.reads("They have to pause for this.")
    coder.clicks("Pause them and go on")
    coder.waits_for_a_new_window(first)
    coder.sees("adding", "paused")
    assert len(coder.stars()) == 3
