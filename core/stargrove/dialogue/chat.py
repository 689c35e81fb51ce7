"""Talking in a session."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import TypedDict, Unpack

from stargrove.dialogue.answer_writer import AnswerWriter
from stargrove.dialogue.answerers import Answerers
from stargrove.dialogue.answering import Answering, Question
from stargrove.dialogue.branches import Branches
from stargrove.dialogue.bringing import Brought, bring_again, bring_in, brought_by
from stargrove.dialogue.extensions import TurnHooks
from stargrove.dialogue.insights import carry_waiting, hand_over_unread
from stargrove.dialogue.prompt import UNKNOWN_CONTEXT_BYTES
from stargrove.dialogue.running import RunningTurns
from stargrove.dialogue.skills import SkillShelf
from stargrove.dialogue.turn import take_lease
from stargrove.errors import Cancelled, ModelError, UserError
from stargrove.forest import growth
from stargrove.forest.agent_sessions import require_own_path
from stargrove.forest.episodes import require_storable
from stargrove.forest.records import (
    Message,
    Session,
    left_out_of,
    load_message,
    load_session,
    node_in_session,
    require_quiet,
)
from stargrove.forest.spaces import Space
from stargrove.memory.passages import index_new_episodes
from stargrove.models.exchange import Delta, Ending, ModelSettings, overlay
from stargrove.policy.label_rows import pass_labels_on
from stargrove.policy.outside import Outsider, Sieve
from stargrove.progress import OnProgress, ignore
from stargrove.store.database import Transaction
from stargrove.store.jobs import Worker


class TurnOptions(TypedDict, total=False):
    """`model` and `max_tokens` hold for this turn only. Callbacks run on the caller's thread.

    With `send_secrets`, those in the conversation go to a remote model unmasked, now and for as
    long as the same model goes on from this answer. Those that are only recalled stay masked.

    If the answer is for an outside `caller`, any model reads only what the gate would give them.
    """

    model: str | None
    max_tokens: int | None
    send_secrets: bool
    caller: Outsider | None
    on_delta: Callable[[Delta], None]
    on_progress: OnProgress
    stop: threading.Event


class Chat:
    """`grove.chat`. Each turn blocks until its answer ends, and returns it.

    A stopped turn returns the answer so far, or raises Cancelled if there is none. A failed one
    raises ModelError. Either way, the user's message and any part of the answer are kept.
    """

    def __init__(
        self,
        space: Space,
        answerers: Answerers,
        answering: Answering,
        branches: Branches,
        skills: SkillShelf,
        hooks: TurnHooks,
        running: RunningTurns,
        worker: Worker,
    ) -> None:
        self._space, self._answerers, self._answering = space, answerers, answering
        self._branches, self._skills, self._hooks = branches, skills, hooks
        self._running, self._worker = running, worker

    def send(
        self,
        session_id: str,
        text: str,
        *,
        bring: Sequence[str] = (),
        **options: Unpack[TurnOptions],
    ) -> Message:
        """`bring` are ids of stars, messages or documents, or `skill:NAME`, to show it."""
        room, sieve = self._insight_room(session_id, options), self._sieve(options)

        def ask(transaction: Transaction, session: Session) -> Question:
            question = _say(transaction, session, session.tip, text)
            carry_waiting(transaction, session.id, question.message.id, room, sieve)
            self._complete(transaction, session, question.message, bring)
            return question

        return self._turn(session_id, ask, options)

    def note(self, session_id: str, text: str, *, bring: Sequence[str] = ()) -> Message:
        """Write a message without asking the model, which reads it with the next question."""
        with self._space.write() as transaction:
            session = _ready_session(transaction, session_id)
            message = _say(transaction, session, session.tip, text).message
            self._complete(transaction, session, message, bring)
        self._worker.wake()
        return message

    def ask_each(
        self,
        session_id: str,
        text: str,
        models: Sequence[str],
        *,
        bring: Sequence[str] = (),
        max_tokens: int | None = None,
        stop: threading.Event | None = None,
    ) -> list[Message | UserError]:
        """Ask several models at once, each in a fork of its own. Returns each answer or error."""
        _require_sayable(text)
        forks, stop = self._branches.fan_out(session_id, models, text), stop or threading.Event()

        def ask(fork: Session) -> Message | UserError:
            try:
                return self.send(fork.id, text, bring=bring, max_tokens=max_tokens, stop=stop)
            except UserError as error:
                return error

        with ThreadPoolExecutor(len(forks), "stargrove-ask") as threads:
            return list(threads.map(ask, forks))

    def brought(self, message_id: str) -> list[Brought]:
        with self._space.read() as transaction:
            return brought_by(transaction, load_message(transaction, message_id).id)

    def edit(
        self, session_id: str, message_id: str, text: str, **options: Unpack[TurnOptions]
    ) -> Message:
        """Ask something else in place of a message of the user's, which stays as an alternative."""
        room, sieve = self._insight_room(session_id, options), self._sieve(options)

        def ask(transaction: Transaction, session: Session) -> Question:
            node = node_in_session(transaction, session, message_id)
            if node.role != "user":
                raise UserError("Only your own messages can be edited; retry the answer instead.")
            question = _say(transaction, session, node.parent_id, text)
            carry_waiting(transaction, session.id, question.message.id, room, sieve)
            bring_again(transaction, node.id, question.message.id)
            pass_labels_on(transaction, node.id, question.message.id, text)
            hand_over_unread(transaction, node.id, question.message.id)
            return question

        return self._turn(session_id, ask, options)

    def retry(
        self, session_id: str, message_id: str | None = None, **options: Unpack[TurnOptions]
    ) -> Message:
        """Write an alternative to an answer, or an answer to a question. The default is the tip."""

        def ask(transaction: Transaction, session: Session) -> Question:
            message = _message_or_tip(transaction, session, message_id)
            return Question(
                message if message.role == "user" else _question_of(transaction, message)
            )

        return self._turn(session_id, ask, options)

    def resume(
        self, session_id: str, message_id: str | None = None, **options: Unpack[TurnOptions]
    ) -> Message:
        """Continue an answer that was cut off. The longer answer is an alternative to it."""

        def ask(transaction: Transaction, session: Session) -> Question:
            message = _message_or_tip(transaction, session, message_id)
            if message.ending in (None, "complete"):
                raise UserError("That is not an answer that was cut off; send a message instead.")
            return Question(_question_of(transaction, message), message)

        return self._turn(session_id, ask, options)

    def settings(self, session_id: str) -> ModelSettings:
        """What the next turn would use. None is left to the provider."""
        with self._space.read() as transaction:
            session = load_session(transaction, session_id)
        return self._answerers.choose(session.settings).settings

    def read_ahead(
        self,
        session_id: str,
        *,
        on_progress: OnProgress = ignore,
        stop: threading.Event | None = None,
    ) -> None:
        """Load the session's models and read its history, until done or a turn cuts in.

        Nothing is sent to a remote model.
        """
        with self._space.read() as transaction:
            session = load_session(transaction, session_id)
        if self._answerers.choose(session.settings).file is not None:
            self._worker.give_way()
        with suppress(Cancelled):
            self._answering.read_ahead(session, on_progress, stop or threading.Event())

    def _complete(
        self, transaction: Transaction, session: Session, message: Message, bring: Sequence[str]
    ) -> None:
        """Give a new message what it brings in, and clear the draft that it was."""
        bring_in(transaction, self._skills, session, message.id, bring)
        if session.draft.strip() == message.text.strip():
            growth.update_session(transaction, session.id, draft="", draft_brings="[]")

    def _sieve(self, options: TurnOptions) -> Sieve | None:
        caller = options.get("caller")
        return None if caller is None else Sieve(self._space, caller)

    def _insight_room(self, session_id: str, options: TurnOptions) -> int:
        """In bytes. A missing model is reported once the user's message is safe."""
        with self._space.read() as transaction:
            settings = load_session(transaction, session_id).settings
        with suppress(ModelError):
            chosen = replace(settings, model=options.get("model") or settings.model)
            settings = self._answerers.choose(chosen).settings
        return settings.context_length or UNKNOWN_CONTEXT_BYTES

    def _turn(
        self,
        session_id: str,
        ask: Callable[[Transaction, Session], Question],
        options: TurnOptions,
    ) -> Message:
        if unknown := options.keys() - TurnOptions.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
        for_this_turn = ModelSettings(options.get("model"), max_tokens=options.get("max_tokens"))
        stop = options.get("stop") or threading.Event()
        with self._running.track(session_id, stop):
            with self._space.write() as transaction:
                session = _ready_session(transaction, session_id)
                question = ask(transaction, session)
                if question.message.id in left_out_of(transaction, session.id):
                    raise UserError("That question is left out; put it back to have it answered.")
                if question.message.erased:
                    raise UserError("That question was erased; send a message instead.")
                take_lease(transaction, session.id, self._running.holder)
            self._worker.give_way()
            session = replace(session, settings=overlay(session.settings, for_this_turn))
            try:
                answer_id = self._answer(session, question, options, stop)
            finally:
                self._worker.wake()
            # A split may have moved it to a session of its own.
            with self._space.read() as transaction:
                answer = load_message(transaction, answer_id)
                session = load_session(transaction, answer.session_id)
        if self._hooks.after is not None:
            self._hooks.after(session, answer)
        return answer

    def _answer(
        self, session: Session, question: Question, options: TurnOptions, stop: threading.Event
    ) -> str:
        begun = question.begun
        writer = AnswerWriter(
            self._space,
            session.id,
            question.message.id,
            Delta(begun.text, begun.reasoning) if begun else Delta(),
            options.get("on_delta", ignore),
            options.get("on_progress", ignore),
        )
        writer.continues = begun.id if begun else None
        ending: Ending = "failed"
        answered = None
        try:
            if self._hooks.before is not None:
                self._hooks.before(session, question.message)
            question = replace(
                question,
                send_secrets=options.get("send_secrets", False),
                caller=options.get("caller"),
            )
            answered = self._answering.answer(session, question, writer, stop)
            ending = answered.ending
        except Cancelled:
            ending = "stopped"
        except KeyboardInterrupt:
            ending = "stopped"
            raise
        finally:
            writer.finish(ending)
        if writer.answer_id is None:
            raise Cancelled
        if answered is not None:
            with self._space.read() as transaction:
                answer = load_message(transaction, writer.answer_id)
            self._answering.follow_up(session, question, answer, answered, stop)
        return writer.answer_id


def _ready_session(transaction: Transaction, session_id: str) -> Session:
    session = load_session(transaction, session_id)
    require_quiet(session)
    require_own_path(transaction, session.id)
    if session.status == "trashed":
        raise UserError("This session is in the trash; restore it to go on talking.")
    return session


def _say(transaction: Transaction, session: Session, parent_id: str | None, text: str) -> Question:
    _require_sayable(text)
    message_id = growth.append_message(transaction, session.id, parent_id, "user", text)
    index_new_episodes(transaction)
    return Question(load_message(transaction, message_id))


def _require_sayable(text: str) -> None:
    if not text.strip():
        raise UserError("The message is empty; type something first.")
    require_storable(text)


def _message_or_tip(transaction: Transaction, session: Session, message_id: str | None) -> Message:
    message_id = message_id or session.tip
    if message_id is None:
        raise UserError("Nothing has been said in this session yet; send a message first.")
    return load_message(transaction, node_in_session(transaction, session, message_id).id)


def _question_of(transaction: Transaction, answer: Message) -> Message:
    if answer.parent_id is None:
        raise UserError("Nothing comes before this answer; send a message instead.")
    return load_message(transaction, answer.parent_id)
