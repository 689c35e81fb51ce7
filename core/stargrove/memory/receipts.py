"""Reading, verifying and replaying receipts."""

import builtins
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from stargrove.errors import ModelError, NotFound, UserError
from stargrove.forest.owners import kept_to_space
from stargrove.forest.records import moment, select_sessions
from stargrove.forest.spaces import Space
from stargrove.forest.subjects import find_subject
from stargrove.memory import citations
from stargrove.memory.briefing_text import briefing_text, note_parts, origin_parts
from stargrove.memory.chain import Notary, Verdict, digest
from stargrove.memory.citations import Citation, Reference
from stargrove.memory.context import choose_context
from stargrove.memory.given_text import given_text
from stargrove.memory.recall import choose_recall
from stargrove.memory.receipt_gaps import lacks_a_source
from stargrove.memory.retrieval import Retriever
from stargrove.memory.tokens import Counter, Tokenizers
from stargrove.memory.turn_record import (
    barred_in,
    clearance_in,
    prompt_text,
    rebuild_turn,
    seen_parts,
    shown_beside,
)
from stargrove.memory.visibility import Standpoint
from stargrove.policy.gate import Clearance
from stargrove.store.database import Transaction

# From a subject, a task and a body: the text as it was, today's text, and today's sources.
ReplayHandoff = Callable[[str, str, dict[str, Any]], tuple[str, str, list[Reference]]]


@dataclass(frozen=True)
class Receipt:
    """`reader` is the model that the text was for, and `hash` the text's SHA-256.

    `clearance` is what the gate withheld, masked or noted, and None if the text passed no gate.
    """

    id: str
    subject: str
    kind: Literal["context", "turn", "handoff"]
    task: str
    reader: str | None
    session_id: str | None
    hash: str
    signature: str
    sources: tuple[Citation, ...]
    created_at: datetime
    clearance: Clearance | None


@dataclass(frozen=True)
class Verification:
    """`valid` is None if the key that signed the receipt is not here."""

    valid: bool | None
    reason: Verdict


@dataclass(frozen=True)
class SeenPart:
    """`role` is `system`, `tools`, `user`, `assistant`, `note`, `insight`, `recall`, `call` or
    `result`.
    """

    role: str
    text: str
    tokens: int


@dataclass(frozen=True)
class Replay:
    """`text` is the original, if it `matches` the receipt's hash.

    `today` is what the same request would get now, by `added` and `removed` sources.
    If it cited text that has been `erased` since, it cannot match, and shows what is left.
    """

    text: str
    matches: bool
    parts: tuple[SeenPart, ...]
    today: str
    added: tuple[Citation, ...]
    removed: tuple[Citation, ...]
    erased: bool = False


class Receipts:
    """`grove.receipts`"""

    def __init__(
        self,
        space: Space,
        notary: Notary,
        retriever: Retriever,
        tokenizers: Tokenizers,
        replay_handoff: ReplayHandoff | None = None,
    ) -> None:
        self._space, self._notary, self._replay_handoff = space, notary, replay_handoff
        self._retriever, self._tokenizers = retriever, tokenizers

    def get(self, receipt_id: str) -> Receipt:
        with self._space.read() as transaction:
            return _load(transaction, receipt_id)[0]

    def list(self, subject: str, *, limit: int = 50) -> builtins.list[Receipt]:
        """Newest first."""
        with self._space.read() as transaction:
            ids = transaction.column(
                "SELECT id FROM receipts WHERE subject_key = ? ORDER BY number DESC LIMIT ?",
                (find_subject(transaction, subject), limit),
            )
            return [_load(transaction, receipt_id)[0] for receipt_id in ids]

    def verify(self, receipt_id: str) -> Verification:
        """Check its signature, and that no receipt of its subject was altered or removed."""
        with self._space.read() as transaction:
            _row(transaction, receipt_id)
            verdict = self._notary.verify(transaction, receipt_id)
        return Verification(None if verdict == "key_unavailable" else verdict == "ok", verdict)

    def replay(self, receipt_id: str) -> Replay:
        with self._space.read() as transaction:
            receipt, body = _load(transaction, receipt_id)
        count = self._counter(receipt.reader)
        if receipt.kind == "handoff":
            return self._replayed_handoff(receipt, body, count)
        query = self._retriever.query(
            receipt.task, source_id=body.get("question", ""), subject=receipt.subject
        )
        then = [Reference(*reference) for reference in body["references"]]
        with self._space.read() as transaction:
            if receipt.kind == "context":
                subject_key = find_subject(transaction, receipt.subject) or 0
                request = subject_key, body["as_of"], body["max_tokens"], count
                now = choose_context(transaction, self._retriever, query, *request)
                text, today = (
                    "\n".join(citations.lines(transaction, each)) for each in (then, now)
                )
                if "headings" in body:
                    text = given_text(transaction, then, body, receipt.task)
                if "origins" in body:
                    opening = origin_parts(transaction, body["origins"])
                    verdicts = receipt.clearance.verdicts if receipt.clearance else ()
                    text = briefing_text(opening + note_parts(transaction, then), verdicts)
                parts = [("recall", text)]
            else:
                prompt, now = rebuild_turn(transaction, body, then), then
                sessions = select_sessions(transaction, "s.id = ?", (body["session_id"],))
                # There is no today for a session or a question that was erased.
                if sessions and receipt.task:
                    here = Standpoint(
                        sessions[0],
                        body["question"],
                        body["shown_from"],
                        shown_beside(prompt),
                        barred_in(body),
                    )
                    most = body["max_tokens"]
                    now = choose_recall(transaction, self._retriever, query, here, most)
                text, today = prompt_text(prompt), prompt_text(rebuild_turn(transaction, body, now))
                parts = seen_parts(prompt)
            cited_now, matches = citations.cite(transaction, now), digest(text) == receipt.hash
            erased = not matches and lacks_a_source(transaction, body, receipt.sources)
        return Replay(
            text,
            matches,
            tuple(SeenPart(role, words, count(words)) for role, words in parts if words),
            today,
            _not_in(cited_now, receipt.sources),
            _not_in(receipt.sources, cited_now),
            erased,
        )

    def _replayed_handoff(self, receipt: Receipt, body: dict[str, Any], count: Counter) -> Replay:
        assert self._replay_handoff is not None
        text, today, now = self._replay_handoff(receipt.subject, receipt.task, body)
        with self._space.read() as transaction:
            cited_now, matches = citations.cite(transaction, now), digest(text) == receipt.hash
        return Replay(
            text,
            matches,
            (SeenPart("recall", text, count(text)),) if text else (),
            today,
            _not_in(cited_now, receipt.sources),
            _not_in(receipt.sources, cited_now),
            not matches and (not receipt.task or any(each.gone for each in receipt.sources)),
        )

    def _counter(self, reader: str | None) -> Counter:
        # The model may have been deleted since.
        with suppress(ModelError):
            return self._tokenizers.counter(reader)
        return self._tokenizers.counter(None)


def _not_in(these: Sequence[Citation], those: Sequence[Citation]) -> tuple[Citation, ...]:
    known = {(citation.id, citation.text) for citation in those}
    return tuple(citation for citation in these if (citation.id, citation.text) not in known)


def _row(transaction: Transaction, receipt_id: str) -> tuple[Any, ...]:
    row = transaction.one(
        """SELECT subjects.id, signature, body, coalesce(text, '') FROM receipts
           JOIN subjects ON subjects.key = subject_key
           LEFT JOIN receipt_tasks ON receipt_id = receipts.id
           WHERE receipts.id = ? AND space = ?""",
        (receipt_id, transaction.space),
    )
    if row is None:
        raise NotFound("There is no receipt {id}; check the id.", id=receipt_id)
    return row


def _load(transaction: Transaction, receipt_id: str) -> tuple[Receipt, dict[str, Any]]:
    subject, signature, text, task = _row(transaction, receipt_id)
    try:
        body = json.loads(kept_to_space(transaction, text))
        sources = citations.cite(transaction, [Reference(*each) for each in body["references"]])
        # The task of a turn or of an agent is a message, and the receipt holds no copy of it.
        if body["kind"] == "turn" or "question" in body:
            asked = "SELECT text FROM episodes WHERE id = ?"
            task = transaction.value(asked, (body["question"],)) or ""
        facts = body["kind"], task, body["reader"], body.get("session_id"), body["hash"], signature
        return Receipt(
            receipt_id,
            subject,
            *facts,
            tuple(sources),
            moment(body["created_at"]),
            clearance_in(body),
        ), body
    except (ValueError, LookupError, TypeError) as error:
        raise UserError(
            "The receipt {id} is damaged; restore a backup to read it.", id=receipt_id
        ) from error
