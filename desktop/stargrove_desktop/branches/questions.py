"""Small dialogs that ask how to branch, and hand the answer on."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialog, QLayout, QLineEdit, QPushButton, QWidget

from stargrove import Grove
from stargrove_desktop.controls import (
    CheckList,
    button,
    captioned,
    choice,
    column,
    label,
    named,
    row,
    set_up_dialog,
    text_box,
)
from stargrove_desktop.language import title_of, tr

MOST_OFFERED = 300


def other_branches(grove: Grove, session_id: str) -> dict[str, str]:
    """Titles by id: the session's own tree first, and then the rest of its subject."""
    session = grove.sessions.get(session_id)
    in_tree = [star.id for star in grove.sky.stars(trees=[session.tree_id])][-MOST_OFFERED:]
    recent = grove.sessions.list(session.subject, limit=MOST_OFFERED)
    # Siblings are what is most often compared.
    near = sorted(map(grove.sessions.get, in_tree), key=lambda s: s.parent_id != session.parent_id)
    return {each.id: title_of(each) for each in (*near, *recent) if each.id != session_id}


def ask_how_to_fork(parent: QWidget, profiles: list[str], fork: Callable[..., object]) -> None:
    start = choice(
        tr("Starts with"), [tr("The whole history"), tr("A summary of it"), tr("Nothing")]
    )
    profile = choice(tr("Profile"), [tr("None"), *profiles])
    title = named(
        tr("Title"), QLineEdit(maxLength=500, placeholderText=tr("Taken from its first message"))
    )
    scope = named(
        tr("Scope"), QLineEdit(maxLength=4000, placeholderText=tr("What this session is for"))
    )

    def done() -> None:
        fork(
            summary=start.currentIndex() == 1,
            clean=start.currentIndex() == 2,
            title=title.text(),
            scope=scope.text(),
            profile=profile.currentText() if profile.currentIndex() else None,
        )

    fields = column(captioned(title), captioned(scope), row(captioned(start), captioned(profile)))
    _ask(parent, tr("Fork"), fields, tr("Fork"), done)


def ask_what_to_merge(
    parent: QWidget, others: dict[str, str], merge: Callable[[list[str]], object]
) -> None:
    chosen = CheckList(tr("Merge with"))
    chosen.offer(others)
    hint = label(
        tr("A new star starts from the conclusions of each, and links back to them."),
        "muted",
        wrap=True,
    )
    go = _ask(
        parent, tr("Merge"), column(hint, chosen), tr("Merge"), lambda: merge(chosen.checked())
    )
    go.setEnabled(False)
    chosen.itemChanged.connect(lambda: go.setEnabled(bool(chosen.checked())))


def ask_which_models(
    parent: QWidget, models: dict[str, str], draft: str, ask: Callable[[str, list[str]], object]
) -> None:
    question, chosen = text_box(tr("Question")), CheckList(tr("Models"))
    question.setPlainText(draft)
    question.setMaximumHeight(110)
    chosen.offer(models)
    hint = label(tr("Each answers in a branch of its own."), "muted", wrap=True)
    fields = column(captioned(question), captioned(chosen), hint)

    def done() -> None:
        ask(question.toPlainText().strip(), chosen.checked())

    def weigh() -> None:
        go.setEnabled(bool(question.toPlainText().strip()) and 0 < len(chosen.checked()) <= 8)

    go = _ask(parent, tr("Ask several models"), fields, tr("Ask"), done)
    question.textChanged.connect(weigh)
    chosen.itemChanged.connect(weigh)
    weigh()


def ask_for_instructions(
    parent: QWidget, subject: str, current: str, save: Callable[[str], object]
) -> None:
    box = text_box(tr("Standing instructions"))
    box.setPlainText(current)
    hint = label(
        tr("Every session of {subject} gets these before its own prompt.", subject=subject),
        "muted",
        wrap=True,
    )
    _ask(
        parent,
        tr("Standing instructions"),
        column(hint, box),
        tr("Save"),
        lambda: save(box.toPlainText()),
    )


def _ask(
    parent: QWidget, title: str, fields: QLayout, verb: str, then: Callable[[], object]
) -> QPushButton:
    dialog = QDialog(parent)
    go = button(verb, dialog.accept, "primary")
    dialog.setLayout(
        column(fields, 6, row(None, button(tr("Cancel"), dialog.reject), go), margins=18)
    )
    go.setDefault(True)
    set_up_dialog(dialog, title, 480, dialog.sizeHint().height())
    dialog.accepted.connect(then)
    dialog.open()
    return go
