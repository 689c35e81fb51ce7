"""The commands that say something: `stargrove chat`, and their like under other nouns."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from stargrove import Delta, Grove, Message, ModelError, UserError
from stargrove.interfaces.cli.terminal import (
    AsJson,
    Subject,
    complain,
    harmless,
    progress_bar,
    report,
    row,
)

# A command has no background, so a turn spends a moment indexing, newest first.
CATCH_UP_SECONDS = 4.0
# Above the engine's own limits, so that a huge file is refused before it is read whole.
MOST_BYTES = 100_000_000

Model = Annotated[str | None, typer.Option(help="A local model or a LiteLLM name.")]
MaxTokens = Annotated[
    int | None, typer.Option(min=1, max=1_000_000, help="The longest that the answer may be.")
]
Bring = Annotated[
    list[str] | None,
    typer.Option(metavar="ID", help="A star, message, document or skill:NAME to show."),
]
Attach = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="A text, PDF, DOCX or image to show.")
]
SendSecrets = Annotated[
    bool, typer.Option("--send-secrets", help="Do not mask keys and passwords.")
]
LastByDefault = Annotated[str | None, typer.Argument(help="The default is the last.")]


def chat(
    text: str,
    session: Annotated[str | None, typer.Option(help="Talk here instead of in a new tree.")] = None,
    subject: Subject = None,
    model: Model = None,
    max_tokens: MaxTokens = None,
    bring: Bring = None,
    attach: Attach = None,
    send_secrets: SendSecrets = False,
    as_json: AsJson = False,
) -> None:
    """Send a message and print the answer.

    Example: stargrove chat "What grows in shade?"
    Example: stargrove chat "Does this plan agree?" --session SESSION --attach plan.pdf
    """
    if not text.strip():
        raise UserError("The message is empty; type something first.")
    files = _read(attach or [])
    with Grove() as grove:
        if session is not None:
            target = grove.sessions.get(session)
        else:
            target = grove.sessions.create() if subject is None else grove.sessions.create(subject)
        if subject not in (None, target.subject) and session is not None:
            raise UserError(
                "That session belongs to {subject}; leave out --subject.", subject=target.subject
            )
        try:
            brought = [*(bring or ()), *_attach(grove, target.id, files)]
        except UserError:
            if session is None:
                grove.sessions.trash(target.id)
            raise
        send = partial(grove.chat.send, target.id, text, bring=brought)
        answer = _take(send, model, max_tokens, send_secrets, as_json)
        if session is None and model:
            grove.sessions.configure(target.id, model=answer.model)
        _finish(grove, answer, session, as_json)


def edit(
    session: str,
    message: str,
    text: str,
    model: Model = None,
    max_tokens: MaxTokens = None,
    send_secrets: SendSecrets = False,
    as_json: AsJson = False,
) -> None:
    """Ask something else in place of a message, which stays as an alternative.

    Example: stargrove messages edit SESSION MESSAGE "What grows in dry shade?"
    """
    with Grove() as grove:
        turn = partial(grove.chat.edit, session, message, text)
        _finish(grove, _take(turn, model, max_tokens, send_secrets, as_json), session, as_json)


def retry(
    session: str,
    message: LastByDefault = None,
    model: Model = None,
    max_tokens: MaxTokens = None,
    send_secrets: SendSecrets = False,
    as_json: AsJson = False,
) -> None:
    """Write an alternative to an answer, or answer a question that has none.

    Example: stargrove messages retry SESSION --max-tokens 400
    """
    with Grove() as grove:
        turn = partial(grove.chat.retry, session, message)
        _finish(grove, _take(turn, model, max_tokens, send_secrets, as_json), session, as_json)


def resume(
    session: str,
    message: LastByDefault = None,
    model: Model = None,
    max_tokens: MaxTokens = None,
    send_secrets: SendSecrets = False,
    as_json: AsJson = False,
) -> None:
    """Continue an answer that was cut off.

    Example: stargrove messages resume SESSION
    """
    with Grove() as grove:
        turn = partial(grove.chat.resume, session, message)
        _finish(grove, _take(turn, model, max_tokens, send_secrets, as_json), session, as_json)


def note(
    session: str, text: str, bring: Bring = None, attach: Attach = None, as_json: AsJson = False
) -> None:
    """Write a message without asking the model.

    Example: stargrove messages note SESSION "The survey came." --attach survey.pdf
    """
    files = _read(attach or [])
    with Grove() as grove:
        brought = [*(bring or ()), *_attach(grove, session, files)]
        written = grove.chat.note(session, text, bring=brought)
    report(as_json, written, [written.id])


def fan_out(
    session: str,
    text: str,
    models: Annotated[list[str], typer.Option("--model", help="Once for each model.")],
    max_tokens: MaxTokens = None,
    bring: Bring = None,
    as_json: AsJson = False,
) -> None:
    """Ask several models at once, each in a fork of its own. It fails if one does.

    Example: stargrove sessions fan-out SESSION "Which fern?" --model qwen3.5-9b --model ollama/phi4
    """
    with Grove() as grove, progress_bar():
        results = grove.chat.ask_each(
            session, text, models, bring=bring or (), max_tokens=max_tokens
        )
    answers = [each for each in results if isinstance(each, Message)]
    problems = [each for each in results if isinstance(each, UserError)]
    lines = (f"{row(each.session_id, each.model)}\n{each.text}\n" for each in answers)
    report(as_json, {"answers": answers, "problems": problems}, lines)
    if problems:
        raise problems[0]


def _read(paths: list[Path]) -> list[tuple[str, bytes]]:
    files = []
    for path in paths:
        try:
            with path.expanduser().open("rb") as file:
                content = file.read(MOST_BYTES + 1)
        except (OSError, RuntimeError) as error:
            raise UserError("{path} cannot be read; check the path.", path=path) from error
        if len(content) > MOST_BYTES:
            raise UserError("{path} is too large to attach; choose a smaller file.", path=path)
        files.append((path.name, content))
    return files


def _attach(grove: Grove, session: str, files: list[tuple[str, bytes]]) -> Iterator[str]:
    for name, content in files:
        with progress_bar("reading"):
            episode = grove.episodes.attach(session, name, content)
        yield episode.id


def _take(
    turn: Callable[..., Message],
    model: str | None,
    max_tokens: int | None,
    send_secrets: bool,
    as_json: bool,
) -> Message:
    """A bar shows the model loading and reading, and gives way to its first words."""
    with ExitStack() as bar:

        def stream(delta: Delta) -> None:
            if delta.text and not as_json:
                bar.close()
                print(harmless(delta.text), end="", flush=True)

        return turn(
            model=model,
            max_tokens=max_tokens,
            send_secrets=send_secrets,
            on_delta=stream,
            on_progress=bar.enter_context(progress_bar()),
        )


def _finish(grove: Grove, answer: Message, session: str | None, as_json: bool) -> None:
    from stargrove.interfaces.cli.policy_commands import tell_of_verdicts, verdicts_on

    verdicts = verdicts_on(grove, answer)
    report(as_json, {**asdict(answer), "message_id": answer.id, "verdicts": verdicts}, [""])
    tell_of_verdicts(verdicts)
    if not as_json and answer.session_id != session:
        complain(f"To go on: stargrove chat TEXT --session {answer.session_id}")
    with suppress(ModelError):
        grove.index.catch_up(seconds=CATCH_UP_SECONDS)
