"""Moving or removing passages, in every index and queue that holds them."""

from collections.abc import Iterable, Iterator
from itertools import count

from stargrove.memory.passages import NUMBER_BITS, Shelf, key_range, next_key, shelf_of
from stargrove.memory.terms import index_terms
from stargrove.store.database import Transaction

MERGED_PAGES = 2000

# The keyword index holds no text, so deleting a key takes the exact terms that it was given.
Terms = dict[int, str]


def move_passages(transaction: Transaction, owner_ids: Iterable[str], subject_key: int) -> None:
    """The owners are episodes or memories."""
    _rekey(transaction, _terms_of(transaction, owner_ids), subject_key)


def unshelve_husk(transaction: Transaction, husk_id: str) -> None:
    terms = _terms_of(transaction, [husk_id])
    keys = [(key,) for key in terms]
    transaction.run_many("DELETE FROM vectors WHERE passage_key = ?", keys)
    transaction.run_many("DELETE FROM unembedded WHERE passage_key = ?", keys)
    transaction.run_many(
        "INSERT INTO former_keys (key, husk_id) VALUES (?, ?)", ((key, husk_id) for key in terms)
    )
    _vacate(transaction, terms)


def remove_passages(transaction: Transaction, owner_ids: Iterable[str]) -> None:
    """Their terms are found no more, but stay on disk until `merge_terms` is done."""
    terms = _terms_of(transaction, owner_ids)
    if not terms:
        return
    keys = [(key,) for key in terms]
    transaction.run_many("DELETE FROM vectors WHERE passage_key = ?", keys)
    transaction.run_many("DELETE FROM unembedded WHERE passage_key = ?", keys)
    # New keys start after these, so a vector that is still on its way finds no other passage.
    highest = {key >> NUMBER_BITS: (key,) for key in sorted(terms)}
    transaction.run_many("INSERT OR IGNORE INTO former_keys (key) VALUES (?)", highest.values())
    wipe_terms_at_once(transaction, False)
    _vacate(transaction, terms)
    wipe_terms_at_once(transaction, True)


def restore_keys(transaction: Transaction, husk_id: str, subject_key: int) -> None:
    """For a husk that has just been shelved again."""
    terms = _terms_of(transaction, [husk_id])
    had = transaction.column("SELECT key FROM former_keys WHERE husk_id = ? ORDER BY 1", (husk_id,))
    transaction.run_many(
        "UPDATE former_keys SET husk_id = NULL, now = ?2 WHERE key = ?1",
        zip(had, sorted(terms), strict=False),
    )
    _rekey(transaction, terms, subject_key)


def copy_vectors(transaction: Transaction, pairs: Iterable[tuple[int, int]]) -> None:
    """From the first passage of each pair, if it has one yet, to the second."""
    from stargrove.memory.vectors import store_vector

    for old, new in pairs:
        if vector := transaction.value("SELECT vector FROM vectors WHERE passage_key = ?", (old,)):
            store_vector(transaction, new, vector)
            transaction.run("DELETE FROM unembedded WHERE passage_key = ?", (new,))


def wipe_terms_at_once(transaction: Transaction, at_once: bool) -> None:
    """That is slow in bulk. Otherwise deleted terms stay on disk until `merge_terms` is done."""
    transaction.run(
        "INSERT INTO passage_terms (passage_terms, rank) VALUES ('secure-delete', ?)",
        (int(at_once),),
    )


def merge_terms(transaction: Transaction, *, first: bool) -> bool:
    """One step of rewriting the keyword index. Returns whether there may be more to do."""
    before = transaction.value("SELECT total_changes()")
    transaction.run(
        "INSERT INTO passage_terms (passage_terms, rank) VALUES ('merge', ?)",
        (-MERGED_PAGES if first else MERGED_PAGES,),
    )
    return bool(transaction.value("SELECT total_changes()") - before > 1)


def _terms_of(transaction: Transaction, owner_ids: Iterable[str]) -> Terms:
    terms = {}
    for owner_id in owner_ids:
        for seq, text in transaction.all(
            "SELECT seq, text FROM episodes WHERE id = ?", (owner_id,)
        ):
            # Cut here as when it was indexed, since SQLite's substr stops at a NUL.
            for key, start, length in transaction.all(
                "SELECT key, start, length FROM passages WHERE episode_seq = ?", (seq,)
            ):
                terms[key] = index_terms(text[start : start + length])
        for key, text in transaction.all(
            """SELECT key, text FROM passages JOIN memory_versions USING (memory_id, version)
               WHERE memory_id = ?""",
            (owner_id,),
        ):
            terms[key] = index_terms(text)
    return terms


def _rekey(transaction: Transaction, terms: Terms, subject_key: int) -> None:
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
    transaction.run_many("INSERT INTO former_keys (key, now) VALUES (?, ?)", moves)
    _vacate(transaction, terms)
    transaction.run_many(
        "INSERT INTO passage_terms (rowid, terms) VALUES (?, ?)",
        sorted((new, terms[old]) for old, new in moves),
    )


def _vacate(transaction: Transaction, terms: Terms) -> None:
    transaction.run_many("DELETE FROM passages WHERE key = ?", ((key,) for key in terms))
    # In rising order, or FTS5 writes a segment for each.
    transaction.run_many(
        "INSERT INTO passage_terms (passage_terms, rowid, terms) VALUES ('delete', ?, ?)",
        sorted(terms.items()),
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
