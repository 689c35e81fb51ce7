"""The input under a conversation: the draft, the model, and send or stop."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QBuffer, QMimeData, QSignalBlocker, Signal
from PySide6.QtGui import QImage, QImageWriter
from PySide6.QtWidgets import QComboBox, QFrame

from stargrove import Session
from stargrove_desktop.commands import Commands
from stargrove_desktop.controls import column, icon_button, row
from stargrove_desktop.conversation.bring_picker import BringPicker
from stargrove_desktop.conversation.brought import DraftChips
from stargrove_desktop.conversation.editor import Editor
from stargrove_desktop.conversation.meter import Meter
from stargrove_desktop.language import tr
from stargrove_desktop.theme import Theme
from stargrove_desktop.work.workspace import Workspace


class Composer(QFrame):
    sent = Signal()
    left = Signal()
    models_wanted = Signal()

    def __init__(self, workspace: Workspace, commands: Commands, theme: Theme) -> None:
        super().__init__()
        self._workspace, self._turns, self._drafts = workspace, workspace.turns, workspace.drafts
        self._files = commands.files
        self._session: Session | None = None
        self.editor = Editor(tr("Message"))
        self._brought, self._meter = DraftChips(workspace, theme), Meter(workspace)
        self._model = QComboBox()
        self._model.setAccessibleName(tr("Model"))
        self._model.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._model.setMaximumWidth(190)
        send_icon = theme.icon("arrow-circle-up-fill", theme.accent)
        self._send = icon_button(send_icon, tr("Send"), self._submit, 26)
        stop_icon = theme.icon("stop-circle-fill", theme.accent)
        self._stop = icon_button(stop_icon, tr("Stop"), self._escape, 26)
        self.setProperty("role", "composer")
        self._note = icon_button(theme.icon("note-pencil"), tr("Write as a note"), self.write_note)
        self._attach = icon_button(theme.icon("paperclip"), tr("Attach files"), self._choose_files)
        self._controls = controls = row(
            self._model,
            self._meter,
            None,
            self._attach,
            self._note,
            self._send,
            self._stop,
            spacing=2,
        )
        controls.setStretchFactor(self._meter, 1)
        self.setLayout(
            column(self._brought, self.editor, controls, margins=(4, 4, 6, 4), spacing=0)
        )
        self.setFocusProxy(self.editor)

        self.editor.submitted.connect(self._submit)
        self.editor.at_typed.connect(self._pick)
        self.editor.pasted.connect(self.attach)
        self.editor.escaped.connect(self._escape)
        self.editor.textChanged.connect(self._keep_draft)
        self._model.activated.connect(self._choose_model)
        self._drafts.returned.connect(self._load_draft)
        self._turns.state_changed.connect(self._show_buttons)
        workspace.choices.changed.connect(self._list_models)

    def show_session(self, session: Session) -> None:
        before, self._session = self._session, session
        if before is None or before.id != session.id:
            self._load_draft(session.id)
        if before is None or before.settings.model != session.settings.model:
            self._list_models()
        self._brought.show_session(session.id)
        self._meter.show_session(session)
        self._dress()
        self._show_buttons()

    def attach(self, source: QMimeData) -> None:
        if self._session is None or self._tells_a_node():
            return
        if paths := [url.toLocalFile() for url in source.urls() if url.isLocalFile()]:
            self._files.attach_files(self._session.id, paths)
        else:
            picture = QImage(source.imageData())
            self._files.attach(
                self._session.id, tr("Pasted picture") + ".png", partial(_as_png, picture)
            )

    def write_note(self) -> None:
        self._submit(self._turns.note)

    def _choose_files(self) -> None:
        if self._session is not None:
            self._files.choose_attachments(self._session.id)

    def _pick(self) -> None:
        if self._session is None or self._tells_a_node():
            return
        session_id = self._session.id

        def bring(wanted: str) -> None:
            self.editor.textCursor().deletePreviousChar()
            self._drafts.bring(session_id, wanted)

        picker = BringPicker(self._workspace, session_id, self)
        picker.picked.connect(bring)
        picker.given_up.connect(self.editor.insertPlainText)
        picker.open()

    def _load_draft(self, session_id: str) -> None:
        session = self._session
        if session is not None and session.id == session_id:
            self._session = None  # so that loading is not taken for typing
            self.editor.replace_text(self._drafts.of(session))
            self._session = session
            self._show_buttons()

    def _keep_draft(self) -> None:
        if self._session is not None:
            self._drafts.keep(self._session.id, self.editor.toPlainText())
            self._show_buttons()

    def _is_answering(self) -> bool:
        return self._session is not None and self._session.id in self._turns.running

    def _tells_a_node(self) -> bool:
        return self._session is not None and self._workspace.nodes.is_live(self._session.id)

    def _dress(self) -> None:
        """A live node takes words alone, and has a model of its own."""
        chats = self.editor.takes_files = not self._tells_a_node()
        for widget in (self._model, self._meter, self._attach, self._note):
            widget.setVisible(chats)
        self._controls.setStretch(2, not chats)
        self.editor.setPlaceholderText(
            tr("Say something, or type @ to bring something in…")
            if chats
            else tr("Tell the agent something for its next step…")
        )

    def _show_buttons(self) -> None:
        self._stop.setVisible(self._is_answering())
        self._send.setVisible(not self._is_answering())
        self._send.setEnabled(not self.editor.document().isEmpty())
        self._note.setEnabled(self._send.isEnabled() and not self._is_answering())

    def _submit(self, how: Callable[[str, str], None] | None = None) -> None:
        text = self.editor.toPlainText().strip("\n")
        if self._session is not None and text.strip() and not self._is_answering():
            self.editor.clear()
            self.editor.setFocus()
            send = self._turns.tell if self._tells_a_node() else how or self._turns.send
            send(self._session.id, text)
            self.sent.emit()

    def _escape(self) -> None:
        if self._session is not None and self._is_answering():
            self._turns.stop(self._session.id)
            self.editor.setFocus()
        else:
            self.left.emit()

    def _list_models(self) -> None:
        choices = self._workspace.choices
        chosen = (self._session and self._session.settings.model) or choices.default
        titles = choices.chat_models()
        with QSignalBlocker(self._model):
            self._model.clear()
            for name, title in (({chosen: chosen} if chosen else {}) | titles).items():
                self._model.addItem(title, name)
            self._model.addItem(tr("More models…") if chosen else tr("Get a model…"), None)
            self._model.setCurrentIndex(0)

    def _choose_model(self) -> None:
        name = self._model.currentData()
        if name is None:
            self._model.setCurrentIndex(0)
            self.models_wanted.emit()
        elif self._session is not None:
            session_id = self._session.id
            self._workspace.background.write(
                partial(self._workspace.grove.sessions.configure, session_id, model=name),
                lambda _: self._turns.read_ahead(session_id),
            )


def _as_png(picture: QImage) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(picture)
    return bytes(buffer.data().data())
