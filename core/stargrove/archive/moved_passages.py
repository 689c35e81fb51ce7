"""Giving passages the keys of another subject, in every index and queue that holds them."""

from collections.abc import Iterable, Iterator
from itertools import count

from stargrove.memory.passages import Shelf, key_range, next_key, shelf_of
from stargrove.memory.terms import index_terms
from stargrove.store.database import Transaction


def move_episode_passages(transaction: Transaction, seqs: Iterable[int], subject_key: int) -> None:
    terms = {}
    for seq in seqs:
        # Cut here as when it was indexed, since SQLite's substr stops at a NUL.
        text = transaction.value("SELECT text FROM episodes WHERE seq = ?", (seq,))
        for key, start, length in transaction.all(
            "SELECT key, start, length FROM passages WHERE episode_seq = ?", (seq,)
        ):
            terms[key] = index_terms(text[start : start + length])
    _rekey(transaction, terms, subject_key)


def move_memory_passages(
    transaction: Transaction, memory_ids: Iterable[str], subject_key: int
) -> None:
    terms = {
        key: index_terms(text)
        for memory_id in memory_ids
        for key, text in transaction.all(
            """SELECT key, text FROM passages JOIN memory_versions USING (memory_id, version)
               WHERE memory_id = ?""",
            (memory_id,),
        )
    }
    _rekey(transaction, terms, subject_key)


def _rekey(transaction: Transaction, terms: dict[int, str], subject_key: int) -> None:
    """The keyword index holds no text, so it must be told the exact `terms` that each key has."""
    moves = list(_new_keys(transaction, sorted(terms), subject_key))
    transaction.run_many(
        """INSERT INTO passages SELECT ?2, episode_seq, memory_id, version, start, length
           FROM passages WHERE key = ?1""",
        moves,
    )
    transaction.run_many(
        """UPDATE vectors SET passage_key = ?2, seq = (
               SELECT coalesce(max(seq), ?3) + 1 FROM vectors WHERE seq BETWEEN ?3 AND ?4)
           WHERE passage_key = ?1""",
        ((old, new, *key_range(subject_key, shelf_of(new))) for old, new in moves),
    )
    transaction.run_many("UPDATE unembedded SET passage_key = ?2 WHERE passage_key = ?1", moves)
    transaction.run_many("DELETE FROM former_keys WHERE key = ?", ((new,) for _, new in moves))
    transaction.run_many("UPDATE former_keys SET now = ?2 WHERE now = ?1", moves)
    transaction.run_many("INSERT INTO former_keys VALUES (?, ?)", moves)
    transaction.run_many("DELETE FROM passages WHERE key = ?", ((old,) for old, _ in moves))
    # In rising order, or FTS5 writes a segment for each.
    transaction.run_many(
        "INSERT INTO passage_terms (passage_terms, rowid, terms) VALUES ('delete', ?, ?)",
        sorted(terms.items()),
    )
    transaction.run_many(
        "INSERT INTO passage_terms (rowid, terms) VALUES (?, ?)",
        sorted((new, terms[old]) for old, new in moves),
    )
    # Each process's SignScanner drops what it holds when this row's key changes.
    transaction.run(
        """INSERT INTO embedder (identity) SELECT identity FROM embedder;
           DELETE FROM embedder WHERE key < (SELECT max(key) FROM embedder)"""
    )


def _new_keys(
    transaction: Transaction, keys: list[int], subject_key: int
) -> Iterator[tuple[int, int]]:
    """An episode's passages stay neighbours, and those that return rank as they did in a tie."""
    fresh = {shelf: count(next_key(transaction, key_range(subject_key, shelf))) for shelf in Shelf}
    for key in keys:
        own = transaction.value(
            "SELECT key FROM former_keys WHERE now = ? AND +key BETWEEN ? AND ?",
            (key, *key_range(subject_key, shelf_of(key))),
        )
        yield key, own or next(fresh[shelf_of(key)])
