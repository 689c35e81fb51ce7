"""Deleting titles, digests, summaries and splits, and mending the sessions that had them."""

import json

from stargrove.archive.id_sets import IDS, NAMED_IDS, listed, named
from stargrove.archive.removing.dependants import DERIVED, Dependants
from stargrove.archive.removing.empty_nodes import forget_undo
from stargrove.dialogue.summaries import (
    BY_SENTENCES,
    OPENING_BYTES,
    central_summary,
    inherited_parts,
    insert_summary,
)
from stargrove.forest import growth
from stargrove.forest.records import select_sessions
from stargrove.store import changes
from stargrove.store.database import Transaction


def remove_derivations(transaction: Transaction, going: Dependants) -> None:
    """Call it once the messages are empty, so that what is written afresh lacks their words."""
    derived = going.derived
    titles = derived["title"] | _take_back_splits(transaction, derived["split"])
    untitled = transaction.column(
        f"UPDATE sessions SET title_id = NULL WHERE title_id IN {IDS} RETURNING id", listed(titles)
    )
    undigested = transaction.column(
        f"""UPDATE sessions SET digest_id = NULL WHERE digest_id IN {IDS}
            AND id IN (SELECT session_id FROM digests WHERE id IN {IDS}) RETURNING id""",
        listed(derived["digest"]),
    )
    _summarise_openings_again(transaction, going)
    ids = going.all_ids() | titles
    _remove_notes(transaction, ids)
    forget_undo(transaction, titles | derived["split"])
    transaction.run(
        f"""DELETE FROM digest_vectors WHERE digest_id IN {IDS}
            AND session_id IN (SELECT session_id FROM digests WHERE id IN {IDS})""",
        listed(derived["digest"]),
    )
    for kind, own in (derived | {"title": titles}).items():
        transaction.run(
            f"""DELETE FROM {DERIVED[kind]} WHERE id IN {NAMED_IDS};
                DELETE FROM derived_from
                WHERE derived_kind = :kind AND derived_id IN {NAMED_IDS}""",
            named(own) | {"kind": kind},
        )
    transaction.run(f"DELETE FROM derived_from WHERE source_id IN {IDS}", listed(ids))
    for session_id in {*untitled, *undigested} - going.sessions:
        _describe_again(transaction, session_id)


def _take_back_splits(transaction: Transaction, split_ids: set[str]) -> set[str]:
    """A model's split gave its child a title, a scope and a draft. Returns those titles."""
    titles = set()
    for session_id, child, title, scope, prompt in transaction.all(
        f"SELECT session_id, child_id, title, scope, prompt FROM splits WHERE id IN {IDS}",
        listed(split_ids),
    ):
        changes.record(transaction, "session", session_id)
        if child is None:
            continue
        transaction.run(
            """UPDATE sessions SET draft = '' WHERE id = :child AND draft = :prompt;
               DELETE FROM system_prompts WHERE session_id = :child AND text = :scope;
               UPDATE sessions SET scope_id = NULL
               WHERE id = :child AND scope_id NOT IN (SELECT id FROM system_prompts)""",
            {"child": child, "prompt": prompt, "scope": scope.strip()},
        )
        changes.record(transaction, "session", child)
        same = "SELECT id FROM titles WHERE session_id = ? AND text = ?"
        titles.update(transaction.column(same, (child, title)))
    return titles


def _summarise_openings_again(transaction: Transaction, going: Dependants) -> None:
    """A fork that starts from a summary should lose the erased words, not its whole history.

    Not while more of its tree is waiting to go, or each batch would read the whole path again.
    """
    opens_with = """s.id IN (SELECT owner_id FROM notes WHERE source_id = ?2)
        AND s.fork_point = (SELECT message_id FROM summaries WHERE id = ?2)
        AND NOT EXISTS (SELECT 1 FROM sessions kin CROSS JOIN unerased ON session_id = kin.id
                        WHERE kin.tree_id = s.tree_id
                          AND kin.id NOT IN (SELECT value FROM json_each(?3))) LIMIT 1"""
    for old in going.derived["summary"]:
        for fork in select_sessions(transaction, opens_with, (old, *listed(going.sessions))):
            if fork.fork_point is not None and (parts := inherited_parts(transaction, fork)):
                text = central_summary("", parts, OPENING_BYTES)
                sources = [part.source_id for part in parts]
                new = insert_summary(
                    transaction, fork, fork.fork_point, text, BY_SENTENCES, sources
                )
                transaction.run("UPDATE notes SET source_id = ? WHERE source_id = ?", (new, old))


def _remove_notes(transaction: Transaction, ids: set[str]) -> None:
    """Nothing brings them in any more: no message, no opening and no draft."""
    transaction.run(f"DELETE FROM notes WHERE owner_id IN {IDS}", listed(ids))
    owners = transaction.column(
        f"""UPDATE notes SET title_id = NULL WHERE title_id IN {NAMED_IDS} RETURNING owner_id;
            DELETE FROM notes WHERE source_id IN {NAMED_IDS} RETURNING owner_id""",
        named(ids),
    )
    for owner_id in set(owners):
        is_message = transaction.value("SELECT 1 FROM messages WHERE id = ?", (owner_id,))
        changes.record(transaction, "message" if is_message else "session", owner_id)
    for session_id, stored in transaction.all(
        """SELECT id, draft_brings FROM sessions INDEXED BY drafts_that_bring
           WHERE draft_brings != '[]'"""
    ):
        brings = json.loads(stored)
        if not ids.isdisjoint(brings):
            kept = json.dumps([each for each in brings if each not in ids])
            growth.update_session(transaction, session_id, draft_brings=kept)


def _describe_again(transaction: Transaction, session_id: str) -> None:
    if transaction.value("SELECT erased FROM sessions WHERE id = ?", (session_id,)):
        return
    for message_id, text in transaction.all(
        """SELECT id, text FROM messages CROSS JOIN episodes USING (id)
           WHERE session_id = ? AND role = 'user' AND text != '' ORDER BY messages.rowid LIMIT 1""",
        (session_id,),
    ):
        growth.title_after_message(transaction, session_id, message_id, text)
    transaction.run("INSERT OR REPLACE INTO undigested VALUES (?, unixepoch())", (session_id,))
    changes.record(transaction, "session", session_id)
