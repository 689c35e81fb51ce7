"""Restoring episodes: messages, insights, and those that belong to no tree."""

import json
from functools import partial

from stargrove.archive.erasing.imports import BESIDE, CONVERSATION, forget_erased
from stargrove.archive.export_format import Record
from stargrove.archive.moving.files import HUSK
from stargrove.archive.reading.batches import Batch, stored
from stargrove.archive.reading.export_files import Export
from stargrove.forest.episodes import record_sources
from stargrove.forest.lineage import child_node, load_node
from stargrove.forest.spaces import MAX_NAME_LENGTH
from stargrove.policy.local_only import local_only_keys, note_subjects
from stargrove.store import changes
from stargrove.store.database import Transaction

STAND_IN = " (local only)"


def is_missing(transaction: Transaction, episode: Record) -> bool:
    """So is one that was erased after it was exported."""
    state = transaction.value("SELECT state FROM episodes WHERE id = ?", (episode["id"],))
    return state is None or (state == "erased" and not episode["erased"])


def key_is_taken(transaction: Transaction, subject_key: int, key: str | None, by_id: str) -> bool:
    taken = "SELECT id != ? FROM episodes WHERE subject_key = ? AND idempotency_key = ?"
    return key is not None and bool(transaction.value(taken, (by_id, subject_key, key)))


def add_loose_episode(export: Export, batch: Batch, episode: Record) -> None:
    transaction, episode_id = batch.transaction, episode["id"]
    if not is_missing(transaction, episode):
        return
    subject_key = batch.subject_key(episode["subject"])
    _add_episode(batch, episode, subject_key)
    batch.counts["documents"] += not episode["erased"]
    if file := episode["file"]:
        content = export.attachment(file["sha256"], file["bytes"])
        transaction.run("INSERT INTO attachments VALUES (?, ?)", (episode_id, content))
    if document := episode["document"]:
        places = [[p["start"], p["heading"], p["line"], p["page"]] for p in document["places"]]
        transaction.run(
            """INSERT INTO documents (episode_id, format, name, root, path, places)
               VALUES (:id, :format, :name, :root, :path, :places)""",
            document | {"id": episode_id, "places": stored(places)},
        )
        # Its linked folder reads the file again and takes it over, so that it follows edits.
        transaction.run(
            """UPDATE folder_files SET stamp = '' WHERE path = ? AND folder_id IN (
                   SELECT id FROM linked_folders WHERE subject_key = ?)""",
            (document["path"], subject_key),
        )


def add_message(batch: Batch, message: Record, subject_key: int, prefix: str) -> None:
    """One that fills an empty node keeps that node's place."""
    transaction, message_id = batch.transaction, message["id"]
    load = partial(load_node, transaction)
    parent = load(message["parent"]) if message["parent"] else None
    node = child_node(message_id, message["session"], message["role"], parent, load)
    _add_episode(batch, message, subject_key, prefix)
    transaction.run(
        """INSERT INTO messages (id, session_id, parent_id, jump_id, depth, role, ending, model,
               prompt_tokens, cached_tokens, answer_tokens, cost, left_out, summarised, reasoning,
               receipt_id)
           VALUES (:id, :session, :parent, :jump, :depth, :role, :ending, :model, :prompt_tokens,
               :cached_tokens, :answer_tokens, :cost, :did_not_fit, :summarised, :reasoning,
               :receipt)
           ON CONFLICT DO UPDATE SET reasoning = :reasoning, receipt_id = :receipt,
               session_id = iif((SELECT erased FROM sessions WHERE id = messages.session_id),
                                :session, session_id)""",
        message | {"jump": node.jump_id, "depth": node.depth},
    )
    batch.counts["messages"] += not message["erased"]
    if message["bookmark"] is not None:
        transaction.run(
            """INSERT OR IGNORE INTO bookmarks (rowid, message_id)
               VALUES (iif(:bookmark IN (SELECT rowid FROM bookmarks), NULL, :bookmark), :id)""",
            message,
        )
    for number, call in enumerate(message["tool_calls"]):
        quotes = json.dumps([list(quote.values()) for quote in call["quotes"]])
        transaction.run(
            """INSERT OR IGNORE INTO tool_calls (message_id, number, round, said_start, said_end,
                   call_id, name, arguments, outcome, result, quotes)
               VALUES (:id, :number, :round, :said ->> 0, :said ->> 1, :call_id, :name, :arguments,
                   :outcome, :result, :quotes)""",
            call
            | {"id": message_id, "number": number, "said": stored(call["said"]), "quotes": quotes},
        )
    _add_drawn_on(batch, message, subject_key)


def add_insight(batch: Batch, insight: Record, subject_key: int, prefix: str) -> None:
    transaction = batch.transaction
    _add_episode(batch, insight, subject_key, prefix)
    transaction.run(
        """INSERT INTO insights (id, session_id, state, message_id)
           VALUES (:id, :session, :state, :carried_by);
           INSERT INTO parted_insights SELECT :id WHERE :parted""",
        insight,
    )
    record_sources(transaction, "insight", insight["id"], insight["sources"])
    _add_drawn_on(batch, insight, subject_key)
    changes.record(transaction, "session", insight["session"])


def _add_drawn_on(batch: Batch, episode: Record, subject_key: int) -> None:
    """What may repeat a local-only subject stays local, through an empty stand-in if need be."""
    transaction = batch.transaction
    for other in episode.get("drew_on", ()):
        name = other["subject"]
        key = batch.named_subject(name)
        is_open_here = not batch.is_exported(name) and key not in local_only_keys(transaction)
        if other["local_only"] and is_open_here:
            if key is not None:  # a namesake, whose own sessions must go on as they are
                name = name[: MAX_NAME_LENGTH - len(STAND_IN)].rstrip() + STAND_IN
            key = batch.make_subject(name, episode["created_at"], True)
        if key is not None and key != subject_key:
            note_subjects(transaction, episode["id"], [key])


def add_labels(transaction: Transaction, table: str, owner: Record) -> None:
    for label in owner["labels"]:
        transaction.run(
            f"""INSERT OR REPLACE INTO {table} (id, label, state, changed_at, spans)
                VALUES (:id, :label, :state, :changed_at, :spans)""",
            label | {"id": owner["id"], "spans": stored(label["spans"])},
        )


def _add_episode(batch: Batch, episode: Record, subject_key: int, prefix: str = "") -> None:
    transaction, episode_id = batch.transaction, episode["id"]
    # A sealed episode cannot be changed, so an empty node is replaced under its own number.
    node = transaction.one(
        "DELETE FROM episodes WHERE id = ? RETURNING seq, idempotency_key", (episode_id,)
    )
    seq, kept_key = node or (None, None)
    key: str | None = kept_key or episode["idempotency_key"]
    if key is not None and kept_key is None:
        key = prefix + BESIDE.sub("", key) if prefix else key
        if key_is_taken(transaction, subject_key, key, episode_id):
            key += f":beside:{episode_id}"
    stored_seq: int = transaction.value(
        """INSERT INTO episodes (seq, id, subject_key, state, source, type, occurred_at, created_at,
               thread, idempotency_key, text, payload, metadata, provenance)
           VALUES (:seq, :id, :subject_key, iif(:erased, 'erased', 'sealed'), :source, :type,
               :occurred_at, :created_at, :thread, :key, iif(:erased, '', :text), :payload,
               :metadata, :provenance) RETURNING seq""",
        episode
        | {"seq": seq, "subject_key": subject_key, "key": key}
        | {name: stored(episode[name]) for name in ("payload", "metadata", "provenance")},
    )
    if episode["muted"]:
        transaction.run("INSERT OR IGNORE INTO muted VALUES (?)", (episode_id,))
    add_labels(transaction, "episode_labels", episode)
    if episode.get("file") and HUSK in (key or ""):
        # Only old receipts quote it, and no search may find it.
        transaction.run("DELETE FROM unindexed WHERE episode_seq = ?", (stored_seq,))
    elif not episode["erased"]:
        if key is not None:
            _let_imports_continue(transaction, subject_key, key)
        batch.index_later(stored_seq, subject_key, episode)
    if node:
        changes.record(transaction, "message", episode_id)


def _let_imports_continue(transaction: Transaction, subject_key: int, key: str) -> None:
    keys = [key]
    if (match := CONVERSATION.match(key)) and len(match[1]) < 10:
        keys.append(key[: match.end() + int(match[1]) + 1])
    forget_erased(transaction, subject_key, keys)
