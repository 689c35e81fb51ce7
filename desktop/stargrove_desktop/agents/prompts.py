"""Editing what every agent is told at each step."""

from functools import partial

from PySide6.QtWidgets import QDialog, QTabWidget, QWidget

from stargrove import UserError
from stargrove_desktop.agents.refusal import Refusal
from stargrove_desktop.agents.wording import Step, step_names
from stargrove_desktop.controls import button, column, frame, label, row, set_up_dialog, text_box
from stargrove_desktop.language import tr
from stargrove_desktop.work.workspace import Workspace


class StepPrompts(QDialog):
    """Closing saves, so that nothing typed is lost."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._agents, self._write = workspace.grove.agents, workspace.background.write
        set_up_dialog(self, tr("Step prompts"), 760, 540)
        self._saved, self._refused = self._agents.step_prompts(), dict[Step, str]()
        self._boxes = {step: text_box(name) for step, name in step_names().items()}
        self._tabs, self._refusal = QTabWidget(), Refusal()
        for step, box in self._boxes.items():
            box.setPlainText(self._saved[step])
            self._tabs.addTab(frame("", column(box, margins=(0, 12, 0, 0))), box.accessibleName())
        hint = tr(
            "An iteration takes these steps in turn. A change reaches each agent at its next step."
        )
        reset = button(tr("Reset this step"), self._reset)
        buttons = row(reset, None, button(tr("Done"), self.accept, "primary"))
        body = label(hint, "muted", wrap=True), self._tabs, self._refusal, buttons
        self.setLayout(column(*body, margins=20, spacing=12))

    def done(self, result: int) -> None:
        """A text that was refused is given up only by closing again."""
        texts = {step: box.toPlainText() for step, box in self._boxes.items()}
        edits = {step: text for step, text in texts.items() if text != self._saved[step]}

        def save() -> None:
            for step, text in edits.items():
                self._agents.set_step_prompt(step, text if text.strip() else None)

        def refused(error: UserError) -> None:
            self._refused = edits
            self._refusal.tell(error)

        if not edits or (edits == self._refused and result == QDialog.DialogCode.Rejected):
            super().done(result)
        else:
            self._write(save, lambda _: QDialog.done(self, result), refused, self)

    def _reset(self) -> None:
        step, box = list(self._boxes.items())[self._tabs.currentIndex()]

        def show(_: None) -> None:
            self._saved[step] = self._agents.step_prompts()[step]
            box.selectAll()
            box.insertPlainText(self._saved[step])  # so that undo brings the old text back

        reset = partial(self._agents.set_step_prompt, step, None)
        self._write(reset, show, self._refusal.tell, self)
