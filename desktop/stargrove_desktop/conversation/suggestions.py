"""Above the input: proposed splits, waiting insights, and a close match in another branch."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from stargrove import Hit, Insight, Session, Split
from stargrove_desktop.commands import Commands
from stargrove_desktop.controls import (
    ElidedButton,
    button,
    clear,
    column,
    frame,
    icon_button,
    row,
    stretched,
)
from stargrove_desktop.language import title_of, tr
from stargrove_desktop.memory.sources import show_text
from stargrove_desktop.memory.wording import one_line
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace

MOST_INSIGHTS, MOST_SPLITS = 2, 3

Choice = tuple[str, Callable[[], object]]


def offer(
    theme: Theme,
    icon: str,
    text: str,
    whole: str,
    accept: Choice | None,
    dismiss: Callable[[], object],
) -> QFrame:
    """One line. A click on it shows the `whole`."""
    line = row(margins=(8, 2, 4, 2), spacing=2)
    strip = frame("offer", line)
    read = partial(show_text, strip, one_line(text, 80), whole)
    line.addWidget(ElidedButton(text, theme.icon(icon, theme.accent), read))
    if accept is not None:
        line.addWidget(button(*accept, "link"))
    line.addWidget(icon_button(theme.icon("x"), tr("Dismiss"), dismiss, 12))
    stretched(line)
    return strip


def insight_offer(workspace: Workspace, theme: Theme, insight: Insight) -> QFrame:
    insights, write = workspace.grove.insights, workspace.background.write
    accept = tr("Accept"), lambda: write(partial(insights.accept, insight.id))
    words = one_line(insight.text)
    is_proposed = insight.state == "proposed"
    text = (
        tr("Proposed: {text}", text=words)
        if is_proposed
        else tr("Goes with your next message: {text}", text=words)
    )
    dismiss = partial(write, partial(insights.dismiss, insight.id))
    return offer(theme, "lightbulb", text, insight.text, accept if is_proposed else None, dismiss)


class Suggestions(QWidget):
    inbox_wanted = Signal()
    acted_on = Signal()

    def __init__(self, workspace: Workspace, commands: Commands, theme: Theme) -> None:
        super().__init__()
        self._workspace, self._commands, self._theme = workspace, commands, theme
        self._session: Session | None = None
        self._match: Hit | None = None
        self._declined: set[str] = set()
        self._shown: tuple[list[Split], list[Insight], Hit | None] | None = None
        self._offers = column(spacing=3)
        self.setLayout(self._offers)

    def show_session(self, session: Session) -> None:
        before, self._session = self._session, session
        if before is None or (before.id, before.tip, before.answering) != (
            session.id,
            session.tip,
            session.answering,
        ):
            self._match = None
            # Only after an answer, so that merely looking at a star loads no model.
            if before is not None and before.id == session.id and not session.answering:
                find = partial(self._workspace.grove.branches.close_match, session.id)
                self._workspace.background.run(
                    find, partial(self._found, session), lambda _: None, self
                )
        self._list()

    def _found(self, asked_for: Session, hit: Hit | None) -> None:
        session = self._session
        if session and (session.id, session.tip) == (asked_for.id, asked_for.tip):
            self._match = hit if hit and hit.id not in self._declined else None
            self._list()

    def _list(self) -> None:
        assert self._session is not None
        grove, session_id = self._workspace.grove, self._session.id
        splits, inbox = grove.splits.list(session_id=session_id), grove.insights.list(session_id)
        if (splits, inbox, self._match) == self._shown:
            return
        self._shown = splits, inbox, self._match
        if self.isAncestorOf(self.window().focusWidget() or self.window()):
            self.acted_on.emit()
        clear(self._offers)
        for split in splits[:MOST_SPLITS]:
            self._offers.addWidget(self._split_offer(split))
        for insight in inbox[:MOST_INSIGHTS]:
            self._offers.addWidget(insight_offer(self._workspace, self._theme, insight))
        if more := len(inbox[MOST_INSIGHTS:]):
            self._offers.addWidget(
                button(tr("{count} more in the inbox", count=more), self.inbox_wanted.emit, "crumb")
            )
        if self._match is not None:
            self._offers.addWidget(self._match_offer(session_id, self._match))
        self.setVisible(self._offers.count() > 0)

    def _split_offer(self, split: Split) -> QFrame:
        workspace, whole = (
            self._workspace,
            "\n\n".join(filter(None, (split.title, split.scope, split.prompt))),
        )
        text = (
            tr("A new branch: {title}", title=split.title)
            if split.prompt
            else tr("A new topic: {title}", title=split.title)
        )
        accept = tr("Give it a star"), partial(self._commands.accept_split, split.id)
        dismiss = partial(
            workspace.background.write, partial(workspace.grove.splits.dismiss, split.id)
        )
        return offer(self._theme, "git-branch", text, whole, accept, dismiss)

    def _match_offer(self, session_id: str, hit: Hit) -> QFrame:
        def settle(bring: bool) -> None:
            self._match = None
            self._declined.add(hit.id)
            if bring:
                self._workspace.drafts.bring(session_id, hit.id)
            self._list()

        title = title_of(self._workspace.grove.sessions.get(hit.session_id or session_id))
        text = tr("Close to this, in {title}: {text}", title=title, text=one_line(hit.passage))
        accept = tr("Bring it in?"), partial(settle, True)
        return offer(
            self._theme, "arrows-left-right", text, hit.text, accept, partial(settle, False)
        )
