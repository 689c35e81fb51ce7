"""Signing receipts, and checking a subject's chain of them."""

import hashlib
import hmac
import json
import os
import secrets
import time
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from stargrove.errors import StorageError
from stargrove.store.database import Transaction
from stargrove.store.folders import writing_to
from stargrove.store.sharing import patiently

KEY_BYTES = 32
BROKEN = "broken"
BASE32 = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"

Verdict = Literal["ok", "signature_mismatch", "chain_broken", "key_unavailable"]


class Signed(NamedTuple):
    id: str
    key_id: str
    signature: str
    body: str


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class Notary:
    """The key lies beside the database, so that a copy of the database alone cannot be forged."""

    def __init__(self, key_file: Path) -> None:
        self._key_file = key_file

    def issue(
        self, transaction: Transaction, subject_key: int, task: str, body: dict[str, Any]
    ) -> str:
        number, previous = self._next_link(transaction, subject_key)
        receipt_id, salt = _new_ulid(), secrets.token_hex(16)
        chained = {
            "id": receipt_id,
            "number": number,
            "previous": previous,
            "created_at": time.time(),
        }
        text = json.dumps(body | chained | {"task_hash": digest(salt + task)}, sort_keys=True)
        signature = self._sign(text)
        transaction.run(
            "INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?)",
            (receipt_id, subject_key, number, self._key_id, signature, text),
        )
        transaction.run("INSERT INTO receipt_tasks VALUES (?, ?, ?)", (receipt_id, salt, task))
        self._sign_head(transaction, subject_key, number, signature)
        return receipt_id

    def adopt(
        self, transaction: Transaction, subject_key: int, signed: Signed, *, was_whole: bool
    ) -> None:
        """Put a receipt from an export at the end of the chain. A broken chain stays broken."""
        number, previous = self._next_link(transaction, subject_key)
        link = f"adopted {previous if was_whole else BROKEN} {signed.signature}"
        transaction.run(
            "INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?)",
            (signed.id, subject_key, number, signed.key_id, signed.signature, signed.body),
        )
        transaction.run(
            "INSERT INTO receipt_adoptions VALUES (?, ?, ?)",
            (signed.id, self._key_id, self._sign(link)),
        )
        self._sign_head(transaction, subject_key, number, signed.signature)

    def finds_a_break(self, transaction: Transaction, subject_key: int) -> bool:
        has_any = "SELECT 1 FROM receipts WHERE subject_key = ? LIMIT 1"
        if not self._key_file.exists() or not transaction.value(has_any, (subject_key,)):
            return False
        return not self._chain_is_whole(transaction, subject_key)

    def _next_link(self, transaction: Transaction, subject_key: int) -> tuple[int, str]:
        """The next receipt's number, and the signature that it follows."""
        if not self._key_file.exists():
            self._make_key()  # inside the write, so no other process can be making one
        head = "SELECT number, last_signature FROM receipt_heads WHERE subject_key = ?"
        number, previous = transaction.one(head, (subject_key,)) or (0, "")
        if number and not self._head_is_sound(transaction, subject_key):
            previous = BROKEN  # or a new receipt would mend a chain whose end was cut off
        last = "SELECT coalesce(max(number), 0) FROM receipts WHERE subject_key = ?"
        return max(number, transaction.value(last, (subject_key,))) + 1, previous

    def _sign_head(
        self, transaction: Transaction, subject_key: int, number: int, signature: str
    ) -> None:
        transaction.run(
            "INSERT OR REPLACE INTO receipt_heads VALUES (?, ?, ?, ?)",
            (subject_key, number, signature, self._sign(f"head {number} {signature}")),
        )

    def verify(self, transaction: Transaction, receipt_id: str) -> Verdict:
        """The receipt itself, and then every link of its subject's chain."""
        subject_key, key_id, signature, body, salt, task = transaction.all(
            """SELECT subject_key, key_id, signature, body, salt, text FROM receipts
               LEFT JOIN receipt_tasks ON receipt_id = id WHERE id = ?""",
            (receipt_id,),
        )[0]
        if not self._key_file.exists() or key_id != self._key_id:
            return "key_unavailable"
        if not self._signed(body, signature):
            return "signature_mismatch"
        fields = json.loads(body)
        if fields["id"] != receipt_id or (
            task is not None and digest(salt + task) != fields["task_hash"]
        ):
            return "signature_mismatch"
        return "ok" if self._chain_is_whole(transaction, subject_key) else "chain_broken"

    def _chain_is_whole(self, transaction: Transaction, subject_key: int) -> bool:
        previous = ""
        for row in transaction.records(
            """SELECT r.key_id, r.signature, body, iif(json_valid(body), body ->> 'previous', NULL),
                      a.key_id AS adopter, a.signature AS adoption
               FROM receipts r LEFT JOIN receipt_adoptions a ON receipt_id = id
               WHERE subject_key = ? ORDER BY number""",
            (subject_key,),
        ):
            key_id, signature, body, link, adopter, adoption = row.values()
            if adopter is not None and self._key_id in (adopter, key_id):
                link = (
                    previous if self._signed(f"adopted {previous} {signature}", adoption) else None
                )
            elif adopter is not None:
                link = previous
            # Receipts from before a lost key cannot be checked, but their links can.
            if link != previous or (key_id == self._key_id and not self._signed(body, signature)):
                return False
            previous = signature
        last = "SELECT last_signature FROM receipt_heads WHERE subject_key = ?"
        return transaction.value(last, (subject_key,)) == previous and self._head_is_sound(
            transaction, subject_key
        )

    def _head_is_sound(self, transaction: Transaction, subject_key: int) -> bool:
        number, last, signature, key_id = transaction.all(
            """SELECT h.number, last_signature, h.signature, coalesce(a.key_id, r.key_id)
               FROM receipt_heads h LEFT JOIN receipts r USING (subject_key, number)
               LEFT JOIN receipt_adoptions a ON receipt_id = id WHERE subject_key = ?""",
            (subject_key,),
        )[0]
        return key_id not in (None, self._key_id) or self._signed(
            f"head {number} {last}", signature
        )

    def _sign(self, text: str) -> str:
        return hmac.new(self._key, text.encode(), "sha256").hexdigest()

    def _signed(self, text: str, signature: str) -> bool:
        return hmac.compare_digest(self._sign(text).encode(), signature.encode())

    @property
    def _key_id(self) -> str:
        return hashlib.sha256(self._key).hexdigest()[:16]

    @cached_property
    def _key(self) -> bytes:
        with writing_to(self._key_file.parent):
            key = self._key_file.read_bytes()
        if len(key) != KEY_BYTES:
            raise StorageError(
                "{path} is damaged; put a backup in its place, "
                "or delete it to sign with a new key.",
                path=self._key_file,
            )
        return key

    def _make_key(self) -> None:
        unfinished = self._key_file.with_suffix(".new")
        with writing_to(self._key_file.parent):
            unfinished.touch(mode=0o600)
            with unfinished.open("wb") as file:
                file.write(secrets.token_bytes(KEY_BYTES))
                file.flush()
                os.fsync(file.fileno())
            patiently(unfinished.replace, self._key_file)
        self.__dict__.pop("_key", None)


def _new_ulid() -> str:
    value = time.time_ns() // 1_000_000 << 80 | secrets.randbits(80)
    return "".join(BASE32[value >> shift & 31] for shift in range(125, -1, -5))
