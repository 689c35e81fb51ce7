"""What menus, buttons and gestures do to the forest."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

from stargrove import Progress, Session
from stargrove_desktop.agents.commands import AgentCommands
from stargrove_desktop.branches.questions import (
    ask_for_instructions,
    ask_how_to_fork,
    ask_what_to_merge,
    ask_which_models,
    other_branches,
)
from stargrove_desktop.controls import ask, in_front
from stargrove_desktop.data_commands import DataCommands
from stargrove_desktop.file_commands import FileCommands
from stargrove_desktop.language import is_chinese, tr
from stargrove_desktop.work.tasks import Task
from stargrove_desktop.work.workspace import Workspace

if TYPE_CHECKING:
    from stargrove import Reflection

Position = tuple[float, float]


class Commands:
    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        self._workspace, self._window = workspace, window
        self._grove, self._selection = workspace.grove, workspace.selection
        self._write = workspace.background.write
        self.files = FileCommands(workspace, window)
        self.data = DataCommands(workspace, window)
        self.agents = AgentCommands(workspace, window)

    def new_conversation(self, position: Position | None = None) -> None:
        subject = self._selection.subject or "personal"
        self._open(partial(self._grove.sessions.create, subject, position=position))

    def new_subject(self) -> None:
        def create(name: str) -> None:
            self._write(partial(self._grove.sessions.create, name), self._enter_subject)

        ask(self._window, tr("New subject"), tr("What is it about?"), "", create)

    def rename_subject(self, subject: str, then: Callable[[str], object] = lambda _: None) -> None:
        was_shown = self._selection.subject == subject

        def follow(name: str) -> None:
            if was_shown:
                self._selection.show_subject(name)
            then(name)

        def save(name: str) -> None:
            self._write(partial(self._grove.subjects.rename, subject, name), follow)

        ask(in_front(self._window), tr("Rename"), tr("What is it about?"), subject, save)

    def edit_instructions(self, subject: str) -> None:
        current = next((s.instructions for s in self._grove.subjects.list() if s.id == subject), "")
        save = partial(self._grove.subjects.set_instructions, subject)
        ask_for_instructions(
            in_front(self._window), subject, current, lambda text: self._write(partial(save, text))
        )

    def plant_example(self) -> None:
        language = "zh" if is_chinese() else "en"
        plant = partial(self._grove.imports.example, tr("examples"), language=language)
        self._write(plant, lambda _: self._selection.show_subject(None))

    def fork(self, session_id: str, at: str | None = None, **options: Any) -> None:
        """`options` are those of `sessions.fork`."""
        self._open(partial(self._grove.sessions.fork, session_id, at, **options))

    def fork_with_options(self, session_id: str) -> None:
        profiles = [profile.name for profile in self._grove.profiles.list()]
        ask_how_to_fork(self._window, profiles, partial(self.fork, session_id))

    def fork_on_passage(self, session_id: str, at: str, passage: str) -> None:
        def fork() -> Session:
            child = self._grove.sessions.fork(session_id, at)
            quote = "".join(f"> {line}\n" for line in passage.splitlines())
            self._grove.sessions.save_draft(child.id, quote + "\n")
            return child

        self._open(fork)

    def accept_split(self, split_id: str) -> None:
        self._open(partial(self._grove.splits.accept, split_id))

    def compare(self, session_id: str, other_id: str = "") -> None:
        self._workspace.comparison_wanted.emit(session_id, other_id)

    def merge(self, session_ids: list[str]) -> None:
        self._open(partial(self._grove.branches.merge, session_ids))

    def choose_merge(self, session_id: str) -> None:
        others = other_branches(self._grove, session_id)
        ask_what_to_merge(self._window, others, lambda ids: self.merge([session_id, *ids]))

    def ask_several(self, session_id: str) -> None:
        workspace = self._workspace

        def ask_each(text: str, forks: list[Session]) -> None:
            if workspace.drafts.of(self._grove.sessions.get(session_id)).strip() == text:
                workspace.drafts.keep(session_id, "")
                workspace.drafts.returned.emit(session_id)
            for wanted in workspace.drafts.brings(session_id):
                workspace.drafts.bring(session_id, wanted, False)
                for fork in forks:
                    workspace.drafts.bring(fork.id, wanted)
            for fork in forks:
                workspace.turns.send(fork.id, text)
            self.compare(forks[0].id, forks[-1].id if forks[1:] else "")

        def fan_out(text: str, models: list[str]) -> None:
            make = partial(self._grove.branches.fan_out, session_id, models, text)
            self._write(make, partial(ask_each, text))

        draft = workspace.drafts.of(self._grove.sessions.get(session_id))
        ask_which_models(self._window, workspace.choices.chat_models(), draft, fan_out)

    def send_conclusion(self, session_id: str) -> None:
        send = partial(self._grove.branches.send_conclusion, session_id)
        notice = tr("Sent. The parent's next message will carry it.")
        self._write(send, lambda _: self._workspace.noticed.emit(notice))

    def reflect(self, subject: str) -> None:
        def report(found: "Reflection") -> None:
            counts = {"relations": len(found.relations), "insights": len(found.insights)}
            self._workspace.noticed.emit(
                tr("Relations drawn: {relations}. Insights proposed: {insights}.", **counts)
                if found.relations
                else tr("No new relations were found.")
            )

        self._workspace.tasks.start(
            f"reflect {subject}",
            Task(subject, Progress("reflecting")),
            lambda on_progress, stop: self._grove.digests.reflect(
                subject, on_progress=on_progress, stop=stop
            ),
            report,
        )

    def subject_in_view(self) -> str:
        session_id = self._selection.session_id
        subject = session_id and self._grove.sessions.get(session_id).subject
        return subject or self._selection.subject or "personal"

    def promote(self, session_id: str, message_id: str) -> None:
        self._open(partial(self._grove.messages.promote, session_id, message_id))

    def choose(self, session_id: str, message_id: str) -> None:
        self._write(partial(self._grove.messages.choose, session_id, message_id))

    def move(self, session_id: str, position: Position) -> None:
        self._write(partial(self._grove.sky.move, session_id, position))

    def rename(self, session_id: str) -> None:
        def save(title: str) -> None:
            self._write(partial(self._grove.sessions.rename, session_id, title))

        ask(
            self._window,
            tr("Rename"),
            tr("Title"),
            self._grove.sessions.get(session_id).title,
            save,
        )

    def toggle_pin(self, session_id: str) -> None:
        pinned = self._grove.sessions.get(session_id).pinned
        self._write(partial(self._grove.sessions.pin, session_id, not pinned))

    def archive(self, session_id: str) -> None:
        self._put_away(self._grove.sessions.archive, session_id, tr("Moved to the archive."))

    def trash(self, session_id: str) -> None:
        self._put_away(self._grove.sessions.trash, session_id, tr("Moved to the trash."))

    def restore(self, session_id: str) -> None:
        self._write(partial(self._grove.sessions.restore, session_id))

    def undo(self) -> None:
        self._workspace.drafts.save()
        self._write(self._grove.history.undo, lambda _: self._leave_if_trashed())

    def redo(self) -> None:
        self._write(self._grove.history.redo, lambda _: self._leave_if_trashed())

    def choose_import(self, *, folder: bool = False) -> None:
        from stargrove_desktop.importing.choosing import choose_import

        choose_import(self._workspace, self._window, folder=folder)

    def preview_import(self, paths: list[str]) -> None:
        from stargrove_desktop.importing.choosing import preview_import

        preview_import(self._workspace, self._window, paths)

    def show_past_imports(self) -> None:
        from stargrove_desktop.importing.past import PastImports

        PastImports(self._workspace, self._window).open()

    def hand_off(self, session_id: str) -> None:
        from stargrove_desktop.support.entries import hand_off_session

        hand_off_session(self._workspace, self._window, session_id)

    def show_session_menu(self, session_id: str, at: QPoint) -> None:
        self.session_menu(session_id).popup(at)

    def session_menu(self, session_id: str) -> QMenu:
        session = self._grove.sessions.get(session_id)
        menu = QMenu(self._window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction(tr("Fork"), partial(self.fork, session_id))
        menu.addAction(tr("Fork without history"), partial(self.fork, session_id, clean=True))
        menu.addAction(tr("Fork from a summary"), partial(self.fork, session_id, summary=True))
        menu.addAction(tr("Fork with options…"), partial(self.fork_with_options, session_id))
        menu.addSeparator()
        menu.addAction(tr("Compare with…"), partial(self.compare, session_id))
        menu.addAction(tr("Merge with…"), partial(self.choose_merge, session_id))
        menu.addAction(tr("Ask several models…"), partial(self.ask_several, session_id))
        if session.parent_id is not None:
            send = partial(self.send_conclusion, session_id)
            menu.addAction(tr("Send the conclusion to the parent"), send)
        menu.addSeparator()
        self.agents.add_entries(menu, session_id)
        menu.addSeparator()
        menu.addAction(tr("Hand off…"), partial(self.hand_off, session_id))
        menu.addAction(tr("Copy as Markdown"), partial(self.files.copy_markdown, session_id))
        menu.addAction(tr("Save as Markdown…"), partial(self.files.save_markdown, session_id))
        menu.addAction(tr("Export this tree…"), partial(self.data.export, session_id=session_id))
        menu.addAction(tr("Rename…"), partial(self.rename, session_id))
        pin = tr("Unpin") if session.pinned else tr("Pin")
        menu.addAction(pin, partial(self.toggle_pin, session_id))
        menu.addSeparator()
        if session.status == "active":
            menu.addAction(tr("Archive"), partial(self.archive, session_id))
        else:
            menu.addAction(tr("Restore"), partial(self.restore, session_id))
        if session.status != "trashed":
            menu.addAction(tr("Move to trash"), partial(self.trash, session_id))
        menu.addAction(tr("Erase…"), partial(self.data.erase_sessions, session_id))
        return menu

    def _open(self, make: Callable[[], Session]) -> None:
        self._write(make, lambda session: self._selection.open(session.id, to_type=True))

    def _enter_subject(self, session: Session) -> None:
        self._selection.show_subject(session.subject)
        self._selection.open(session.id, to_type=True)

    def _put_away(self, put: Callable[[str], None], session_id: str, notice: str) -> None:
        def done(_: None) -> None:
            if self._selection.session_id == session_id:
                self._selection.open(None)
            self._workspace.noticed.emit(notice)

        self._workspace.turns.stop(session_id)
        self._write(partial(put, session_id), done)

    def _leave_if_trashed(self) -> None:
        if self._selection.session_id is not None:
            session = self._grove.sessions.get(self._selection.session_id)
            if session.status == "trashed":
                living = [
                    s for s in self._grove.sessions.ancestors(session.id) if s.status == "active"
                ]
                self._selection.open(living[-1].id if living else None)
