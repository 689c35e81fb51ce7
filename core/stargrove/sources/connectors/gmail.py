"""A Gmail account's mail, over IMAP. Mail is never edited, so a stored message is never fetched.

The cursor is the `validity` of All Mail's numbering, and the last `uid` that was read.
"""

import re
import ssl
from collections.abc import Iterator
from datetime import date
from typing import Any
from urllib.parse import quote, urlsplit

import httpx
from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError
from imapclient.imapclient import ALL

from stargrove.errors import UserError
from stargrove.sources.connectors import failures
from stargrove.sources.connectors.kinds import Settings, checked_address
from stargrove.sources.connectors.service import Batch, Item, Reading
from stargrove.sources.documents.mail import read_mail

URL = "imaps://imap.gmail.com"
TIMEOUT_SECONDS = 60
# One answer lists every match, on a line that imaplib allows a megabyte.
SEARCHED, LISTED, FETCHED = 50_000, 500, 20
# A message's words come before its attachments, which would use up Gmail's daily allowance.
FIRST_BYTES = 1_000_000
OVER_LIMIT = re.compile(r"OVERQUOTA|THROTTLED|bandwidth limits|simultaneous connections")


def checked(settings: Settings) -> Settings:
    address = re.fullmatch(
        r"(?:mailto:|.*<)?([\w.+'-]+@[\w-]+(?:\.[\w-]+)+)>?", settings["email"].lower(), re.ASCII
    )
    if not address:
        raise UserError("That is not an email address; give one like name@example.com.")
    url = checked_address(settings.get("url", URL), "imaps")
    return settings | {"email": address[1], "url": url}


def read(reading: Reading) -> Iterator[Batch]:
    server = urlsplit(reading.settings["url"])
    try:
        with IMAPClient(
            server.hostname,
            server.port,
            ssl=server.scheme == "imaps",
            # The other connectors' certificates: an installed build on macOS has no others.
            ssl_context=httpx.create_ssl_context(),
            timeout=TIMEOUT_SECONDS,
        ) as client:
            client.normalise_times = False
            client.login(reading.settings["email"], reading.token)
            yield from _Mailbox(reading, client).batches()
    except (IMAPClientError, OSError) as error:
        raise _explained(error) from None


def _explained(error: Exception) -> UserError:
    if isinstance(error, ssl.SSLCertVerificationError):
        return failures.untrusted("Gmail")
    if OVER_LIMIT.search(str(error)):
        return UserError(
            "Gmail allows no more downloads or connections for now; sync again later, or "
            "tomorrow, to go on from here."
        )
    # The library calls whatever goes wrong while logging in a LoginError.
    if isinstance(error, OSError | IMAPClientAbortError) or "socket error" in str(error):
        return UserError(
            "Gmail could not be reached; check the connection, which for mail uses no proxy, "
            "and sync again."
        )
    if isinstance(error, LoginError):
        return UserError(
            "Gmail did not accept that address and password; use an app password, not your "
            "Google password, and check that your organisation allows IMAP."
        )
    return UserError("Gmail refused a request; check the search, and sync again.")


class _Mailbox:
    def __init__(self, reading: Reading, client: IMAPClient) -> None:
        self._reading, self._client = reading, client

    def batches(self) -> Iterator[Batch]:
        # By its flag, since its name is in the account's language.
        folder = next((name for flags, _, name in self._client.list_folders() if ALL in flags), "")
        if not folder:
            raise UserError(
                "Gmail hides All Mail from IMAP; in its settings, under Labels, turn on "
                "Show in IMAP for All Mail."
            )
        status = self._client.select_folder(folder, readonly=True)
        cursor, validity = self._reading.cursor, status[b"UIDVALIDITY"]
        # Old mail can come to match a search, by getting a label.
        goes_on = cursor.get("validity") == validity and "search" not in self._reading.settings
        uids = self._matching(cursor["uid"] + 1 if goes_on else 1, status[b"UIDNEXT"])
        for start in range(0, len(uids), LISTED):
            listed = uids[start : start + LISTED]
            new = self._unknown(listed)
            for at in range(0, len(new) or 1, FETCHED):
                some = new[at : at + FETCHED]
                last = some[-1] if at + FETCHED < len(new) else listed[-1]
                done = start + listed.index(last) + 1
                yield Batch(self._fetch(some), {"validity": validity, "uid": last}, done, len(uids))

    def _matching(self, first: int, end: int) -> list[int]:
        settings, criteria = self._reading.settings, list[object]()
        if "since" in settings:
            criteria += ["SINCE", date.fromisoformat(settings["since"])]
        if "search" in settings:
            # The library quotes only what holds a space.
            criteria += ["X-GM-RAW", f"{settings['search']} "]
        return sorted(
            uid
            for low in range(first, end, SEARCHED)
            for uid in self._client.search(
                ["UID", f"{low}:{min(low + SEARCHED, end) - 1}", *criteria], "UTF-8"
            )
        )

    def _unknown(self, uids: list[int]) -> list[int]:
        heads = self._client.fetch(uids, ["X-GM-LABELS", "BODY.PEEK[HEADER.FIELDS (MESSAGE-ID)]"])
        return [
            uid
            for uid in uids
            if uid in heads
            and b"\\Draft" not in heads[uid].get(b"X-GM-LABELS", ())
            and self._reading.stored(read_mail(_content(heads[uid])).key) is None
        ]

    def _fetch(self, uids: list[int]) -> list[Item]:
        parts = ["X-GM-MSGID", "INTERNALDATE", f"BODY.PEEK[]<0.{FIRST_BYTES}>"]
        try:
            messages = self._client.fetch(uids, parts)
        except IMAPClientError as error:
            if "could not be FETCHed" not in str(error):
                raise
            if len(uids) > 1:
                return [item for uid in uids for item in self._fetch([uid])]
            self._reading.skip(
                UserError("Gmail could not hand over a message; read everything again later.")
            )
            return []
        return self._reading.items(messages.values(), self._item)

    def _item(self, message: dict[bytes, Any]) -> Item | None:
        try:
            mail = read_mail(_content(message))
        except UserError as error:
            raise ValueError from error
        if mail.is_blank:
            return None
        account = quote(self._reading.settings["email"])
        sent = mail.sent_at or message[b"INTERNALDATE"]
        return Item(
            key=mail.key,
            source="gmail",
            type="email",
            text=mail.text,
            title=mail.subject or "(no subject)",
            author=mail.sender,
            at=sent.timestamp(),
            thread=mail.thread or mail.key,
            url=f"https://mail.google.com/mail/?authuser={account}#all/{message[b'X-GM-MSGID']:x}",
            is_final=True,
        )


def _content(message: dict[bytes, Any]) -> bytes:
    return next((part or b"" for name, part in message.items() if name.startswith(b"BODY[")), b"")
