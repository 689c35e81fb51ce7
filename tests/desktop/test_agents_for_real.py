"""The window with the detached runner, LiteLLM and git. Only the model's words are scripted."""

from tests.rigs.crew import CHECK, MENDED, MODEL, Crew, write


def test_from_a_directive_through_a_crash_to_the_merge(gardener, tmp_path):
    user = gardener
    user.patience = 240
    with Crew(user.grove, tmp_path / "我的 sums") as crew:
        user.grove.models.select(MODEL)
        user.waits_until(lambda: user.window.workspace.choices.default)
        crew.script("adding", "Mend the adding", execute=[write("src/sums.py", MENDED)])
        user.opens("Shade garden")
        user.presses("Ctrl+G")
        user.says(f'Mend the adding in "{crew.checkout.path}"')
        user.fills("Name", "adding")
        user.fills("Completion check", CHECK)
        user.finds("Ask before: Plan").click()
        user.presses("Ctrl+Return")
        user.reads("Agent “adding”: Waiting for approval · Plan")

        [runner] = crew.runners()
        runner.kill()
        user.reads("Agent “adding”: Paused")
        assert user.can_read("crashed")
        user.clicks("Resume")
        user.clicks("Approve")
        user.reads("Agent “adding”: Completed")
        user.clicks("Review the work")
        user.reads("It merges into main without conflicts.")
        assert user.table("Changed files") == [["src/sums.py", "Modified", "+1 −1"]]
        user.clicks("Merge")
        assert user.sees("adding", "merged").budget.spent > 0
        assert (crew.checkout.read("src/sums.py"), crew.checkout.branches()) == (MENDED, ["main"])
