"""Everything that must go with some episodes and sessions. This only reads."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from stargrove.archive.id_sets import IDS, listed
from stargrove.archive.moving.files import HUSK
from stargrove.archive.removing.memories import unsupported_memories
from stargrove.forest.growth import opening_words
from stargrove.store.database import Transaction

# The table that holds each kind of `derived_from`. An insight and a letter are episodes.
DERIVED = {"title": "titles", "digest": "digests", "summary": "summaries", "split": "splits"}


@dataclass
class Dependants:
    """Ids. `derived` is by kind."""

    sessions: set[str] = field(default_factory=set)
    episodes: set[str] = field(default_factory=set)
    memories: set[str] = field(default_factory=set)
    derived: dict[str, set[str]] = field(default_factory=lambda: {kind: set() for kind in DERIVED})

    def all_ids(self) -> set[str]:
        return self.sessions.union(self.episodes, self.memories, *self.derived.values())

    def counts(self, transaction: Transaction) -> Counter[str]:
        """By the names of `Erased`, without the sessions."""
        counts = count_episodes(transaction, f"id IN {IDS}", listed(self.episodes))
        counts["memories"] = transaction.value(
            f"SELECT count(*) FROM memories WHERE id IN {IDS} AND status != 'merged'",
            listed(self.memories),
        )
        counts["summaries"] = len(self.derived["digest"]) + len(self.derived["summary"])
        return counts


def count_episodes(
    transaction: Transaction, where: str, bindings: tuple[object, ...]
) -> Counter[str]:
    rows = transaction.all(
        f"""SELECT CASE WHEN id IN (SELECT id FROM messages) THEN 'messages'
                        WHEN id IN (SELECT id FROM insights) THEN 'insights'
                        WHEN id IN (SELECT id FROM attachments) THEN 'attachments'
                        ELSE 'documents' END, count(*)
            FROM episodes WHERE state != 'erased' AND {where}
              AND coalesce(idempotency_key, '') NOT GLOB 'attachment:*{HUSK}*' GROUP BY 1""",
        bindings,
    )
    return Counter(dict[str, int](rows))


def dependants_of(
    transaction: Transaction, episode_ids: Collection[str], session_ids: Collection[str] = ()
) -> Dependants:
    found = Dependants(sessions=set(session_ids))
    sessions = listed(session_ids)
    own = (f"SELECT id FROM {t} WHERE session_id IN {IDS}" for t in ("messages", "insights"))
    found.episodes = set(transaction.column(" UNION ALL ".join(own), sessions)).union(
        transaction.column(f"SELECT id FROM episodes WHERE id IN {IDS}", listed(episode_ids))
    )
    if session_ids:  # what an agent wrote to another is its own too
        sent = f"SELECT message_id FROM agent_mail WHERE sender IN {IDS}"
        found.episodes.update(transaction.column(sent, sessions))
    for kind in ("title", "digest", "split"):
        owned = f"SELECT id FROM {DERIVED[kind]} WHERE session_id IN {IDS}"
        found.derived[kind].update(transaction.column(owned, sessions))
    _add_what_hangs_on_messages(transaction, found)
    found.episodes |= _files_left_over(transaction, found)
    found.episodes |= _husks_of_files(transaction, found.episodes)
    _follow_sources(transaction, found)
    found.memories = unsupported_memories(transaction, found.episodes)
    return found


def _add_what_hangs_on_messages(transaction: Transaction, found: Dependants) -> None:
    episodes = listed(found.episodes)
    found.derived["summary"].update(
        transaction.column(f"SELECT id FROM summaries WHERE message_id IN {IDS}", episodes)
    )
    found.derived["split"].update(
        transaction.column(
            f"SELECT id FROM splits WHERE message_id IN {IDS} OR fork_point IN {IDS}", episodes
        )
    )
    # Asking several models at once names each fork after a draft, which has no id to list.
    for title_id, title, opening in transaction.all(
        f"""SELECT t.id, t.text, substr(e.text, 1, 1000) FROM messages m
            CROSS JOIN titles t USING (session_id) CROSS JOIN episodes e ON e.id = m.id
            WHERE m.id IN {IDS} AND by_user AND instr(t.text, ' · ') AND role = 'user'""",
        episodes,
    ):
        if title.endswith(f" · {opening_words(opening)}"):
            found.derived["title"].add(title_id)


def _files_left_over(transaction: Transaction, found: Dependants) -> set[str]:
    """A file goes with the last message or draft that brings it."""
    return set(
        transaction.column(
            f"""SELECT id FROM attachments WHERE id IN (
                    SELECT source_id FROM notes WHERE owner_id IN {IDS}
                    UNION SELECT brought.value FROM sessions s, json_each(s.draft_brings) brought
                    WHERE s.id IN {IDS})
                AND NOT EXISTS (SELECT 1 FROM notes
                                WHERE source_id = attachments.id AND +owner_id NOT IN {IDS})
                AND NOT EXISTS (SELECT 1 FROM sessions s INDEXED BY drafts_that_bring
                                WHERE draft_brings != '[]' AND instr(draft_brings, attachments.id)
                                  AND +s.id NOT IN {IDS})""",
            listed(found.episodes | found.sessions),
        )
    )


def _husks_of_files(transaction: Transaction, episode_ids: set[str]) -> set[str]:
    """The copies that moving left in other subjects for their receipts."""
    return set(
        transaction.column(
            f"""SELECT husk.id FROM attachments a CROSS JOIN episodes e USING (id)
                CROSS JOIN subjects CROSS JOIN episodes husk ON husk.subject_key = subjects.key
                 AND husk.idempotency_key BETWEEN e.idempotency_key || ?2
                                              AND e.idempotency_key || ?2 || '~'
                WHERE a.id IN {IDS} AND subjects.space = ?3""",
            (*listed(episode_ids), HUSK, transaction.space),
        )
    )


def _follow_sources(transaction: Transaction, found: Dependants) -> None:
    """A digest lists messages, an insight that digest, and so on."""
    known = found.derived | {"insight": found.episodes, "letter": found.episodes}
    fresh = found.all_ids()
    while fresh:
        rows = transaction.all(
            f"SELECT DISTINCT derived_kind, derived_id FROM derived_from WHERE source_id IN {IDS}",
            listed(fresh),
        )
        fresh = set()
        for kind, derived_id in rows:
            if kind in known and derived_id not in known[kind]:
                known[kind].add(derived_id)
                fresh.add(derived_id)
