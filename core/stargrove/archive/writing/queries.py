"""Each kind of record, read from today's tables. The names that they give are the format's."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from stargrove.agents.briefed import OUTPUT, PREFIX
from stargrove.archive.export_format import Record
from stargrove.archive.moving.memory_copies import FORMERLY
from stargrove.archive.writing.scope import Scope
from stargrove.memory.passages import NUMBER_BITS, SHELF_BITS, Shelf
from stargrove.policy.lineage import Lineage
from stargrove.store.database import Transaction


class _Query(NamedTuple):
    """`flags` are the fields that are true or false, and `nested` those that come as JSON."""

    sql: str
    flags: str = ""
    nested: str = ""


def read_records(transaction: Transaction, kind: str, scope: Scope) -> Iterator[Record]:
    query = _QUERIES[kind]
    flags, nested = query.flags.split(), query.nested.split()
    for record in transaction.records(query.sql, {"space": transaction.space, "scope": scope}):
        for name in flags:
            record[name] = bool(record[name])
        for name in nested:
            text = record[name]
            record[name] = [] if text == "[]" else text and json.loads(text)
        if kind == "insights" and scope == "subject":
            _add_inherited(transaction, record)
        yield record


def _add_inherited(transaction: Transaction, insight: Record) -> None:
    """Its sources in other subjects stay behind, so it takes their restrictions along."""
    origin = Lineage(transaction, [insight["id"]]).origin(insight["id"])
    if others := origin.subject_keys - {origin.subject_key}:
        insight["drew_on"] = [
            {"subject": name, "local_only": bool(local_only)}
            for name, local_only in transaction.all(
                "SELECT id, local_only FROM subjects WHERE key IN (SELECT value FROM json_each(?))",
                (json.dumps(sorted(others)),),
            )
        ]
        labels = {each["label"]: each for each in insight["labels"]}
        for label in sorted(origin.labels):
            new = {"label": label, "changed_at": insight["created_at"], "spans": []}
            labels[label] = labels.get(label, new) | {"state": "applied"}
        insight["labels"] = list(labels.values())


def _name(subject_key: str) -> str:
    return f"(SELECT id FROM subjects WHERE key = {subject_key})"


def _sources(kind: str, derived_id: str, also: str = "true") -> str:
    return f"""(SELECT json_group_array(source_id) FROM derived_from
                WHERE derived_kind = '{kind}' AND derived_id = {derived_id} AND {also})"""


def _notes(owner_id: str) -> str:
    return f"""(SELECT json_group_array(json_object(
                    'kind', kind, 'id', source_id, 'title', title_id) ORDER BY number)
                FROM notes WHERE owner_id = {owner_id})"""


def _labels(table: str, owner_id: str) -> str:
    return f"""(SELECT json_group_array(json_object(
                    'label', label, 'state', state, 'changed_at', changed_at, 'spans', json(spans)))
                FROM {table} WHERE id = {owner_id})"""


_DREW_ON = """(SELECT json_group_array(json_object(
        'subject', id, 'local_only', json(iif(local_only, 'true', 'false'))))
    FROM answer_subjects CROSS JOIN subjects ON key = answer_subjects.subject_key
    WHERE message_id = e.id) AS drew_on"""
_OF_SESSIONS = "WHERE session_id IN chosen_sessions"
_IS_CHOSEN = "+source_id IN (SELECT id FROM chosen_episodes)"

# An episode whose memory stays behind goes as one that was never compiled.
_EPISODE = f"""e.id, {_name("e.subject_key")} AS subject, e.text, e.state = 'erased' AS erased,
    e.source, e.type, e.occurred_at, e.created_at, e.thread, e.idempotency_key, e.payload,
    e.metadata, e.provenance, e.id IN muted AS muted, {_labels("episode_labels", "e.id")} AS labels,
    iif(e.state = 'open' OR e.seq IN unindexed
        OR EXISTS (SELECT 1 FROM uncompiled WHERE episode_seq = e.seq)
        OR :scope = 'tree' AND EXISTS (SELECT 1 FROM derived_from WHERE source_id = e.id
            AND +derived_kind = 'memory' AND derived_id NOT IN chosen_memories), NULL,
        (SELECT json_group_array(json_array(start, length)) FROM passages WHERE episode_seq = e.seq
         AND (key >> {NUMBER_BITS}) % {1 << SHELF_BITS} = {Shelf.REMARKS.value})) AS remarks"""
_EPISODES = "chosen_episodes c CROSS JOIN episodes e ON e.seq = c.seq"
_EPISODE_FLAGS, _EPISODE_NESTED = "erased muted", "payload metadata provenance labels remarks"

_QUERIES = {
    "subjects": _Query(
        f"""SELECT id, created_at, local_only,
               iif(:scope = 'tree', '', instructions) AS instructions,
               (SELECT json_group_array({_name("other_key")}) FROM subject_links
                WHERE subject_key = s.key AND :scope != 'tree') AS recalls_from,
               (SELECT json_group_array(json_object(
                    'fingerprint', fingerprint, 'text', text, 'kind', kind, 'project', project)
                    ORDER BY rowid)
                FROM memory_offers WHERE subject_key = s.key AND :scope != 'tree') AS memory_offers
            FROM subjects s WHERE key IN chosen_subjects ORDER BY id""",
        "local_only",
        "recalls_from memory_offers",
    ),
    "sessions": _Query(
        f"""SELECT s.id, {_name("s.subject_key")} AS subject, tree_id AS tree, parent_id AS parent,
               fork_point, tip, starts_with, status, erased, pinned, x, y, placed, created_at,
               active_at, title_id AS title, scope_id AS scope, digest_id AS digest,
               EXISTS (SELECT 1 FROM undigested WHERE session_id = s.id) AS digest_is_behind,
               system_prompt, settings, recall, remembered, tools, skills, draft, draft_brings,
               opened_by, {_notes("s.id")} AS opening,
               (SELECT json_group_array(message_id) FROM left_out WHERE session_id = s.id)
                   AS left_out,
               (SELECT name FROM tree_projects WHERE tree_id = s.id) AS project,
               (SELECT json_group_array(json_object(
                    'subject', {_name("f.subject_key")}, 'idempotency_key', idempotency_key))
                FROM former_imports f WHERE tree_id = s.id) AS imported_into
            FROM chosen_sessions c CROSS JOIN sessions s ON s.id = c.id ORDER BY c.rowid""",
        "erased pinned placed digest_is_behind remembered",
        "settings tools skills draft_brings opening left_out imported_into",
    ),
    "titles": _Query(
        f"""SELECT id, session_id AS session, text, by_user, {_sources("title", "id")} AS sources
            FROM titles {_OF_SESSIONS}""",
        "by_user",
        "sources",
    ),
    "prompts": _Query(f"SELECT id, session_id AS session, text FROM system_prompts {_OF_SESSIONS}"),
    "messages": _Query(
        f"""SELECT session_id AS session, parent_id AS parent, role, {_EPISODE}, reasoning,
               iif(e.state = 'open', 'interrupted', ending) AS ending, model, prompt_tokens,
               cached_tokens, answer_tokens, cost, left_out AS did_not_fit, summarised,
               receipt_id AS receipt,
               (SELECT rowid FROM bookmarks WHERE message_id = m.id) AS bookmark,
               {_notes("m.id")} AS brought,
               {_DREW_ON},
               (SELECT json_group_array(json_object(
                    'round', round, 'said', json_array(said_start, said_end), 'call_id', call_id,
                    'name', name, 'arguments', arguments, 'outcome', outcome, 'result', result,
                    'quotes', json((SELECT json_group_array(json_object(
                        'id', value -> 0, 'version', value -> 1, 'start', value -> 2,
                        'length', value -> 3, 'time', value -> 4, 'until', value -> 5))
                        FROM json_each(quotes)))) ORDER BY number)
                FROM tool_calls WHERE message_id = m.id) AS tool_calls
            FROM {_EPISODES} CROSS JOIN messages m ON m.id = e.id
            WHERE c.kind = 'messages' ORDER BY c.seq""",
        _EPISODE_FLAGS,
        f"{_EPISODE_NESTED} brought drew_on tool_calls",
    ),
    "insights": _Query(
        f"""SELECT session_id AS session, {_EPISODE}, i.state, message_id AS carried_by,
               i.id IN parted_insights AS parted, {_sources("insight", "i.id")} AS sources,
               {_DREW_ON}
            FROM {_EPISODES} CROSS JOIN insights i ON i.id = e.id
            WHERE c.kind = 'insights' ORDER BY c.seq""",
        f"{_EPISODE_FLAGS} parted",
        f"{_EPISODE_NESTED} sources drew_on",
    ),
    "episodes": _Query(
        f"""SELECT {_EPISODE},
               (SELECT json_object('sha256', sha256, 'bytes', bytes) FROM written_files
                WHERE id = e.id) AS file,
               (SELECT json_object('format', format, 'name', name, 'root', root, 'path', path,
                    'places', json((SELECT json_group_array(json_object(
                        'start', value -> 0, 'heading', value -> 1, 'line', value -> 2,
                        'page', value -> 3)) FROM json_each(places))))
                FROM documents WHERE episode_id = e.id) AS document
            FROM {_EPISODES} WHERE c.kind = 'episodes' ORDER BY c.seq""",
        _EPISODE_FLAGS,
        f"{_EPISODE_NESTED} file document",
    ),
    "digests": _Query(
        f"""SELECT id, session_id AS session, tip, author, created_at, about, concluded, open, text,
               {_sources("digest", "id")} AS sources FROM digests {_OF_SESSIONS}""",
        nested="sources",
    ),
    "summaries": _Query(
        f"""SELECT id, tree_id AS tree, message_id AS up_to, without, context_length, from_depth,
               author, text, {_sources("summary", "id")} AS sources FROM summaries
            WHERE message_id IN (SELECT id FROM chosen_episodes) ORDER BY rowid""",
        nested="without sources",
    ),
    "splits": _Query(
        f"""SELECT id, session_id AS session, message_id AS message, fork_point, state,
               child_id AS child, x, y, profile, title, scope, prompt,
               {_sources("split", "id")} AS sources FROM splits {_OF_SESSIONS} ORDER BY rowid""",
        nested="sources",
    ),
    "relations": _Query(
        """SELECT id, from_id AS start, to_id AS end, kind, state FROM (
               SELECT id, from_id, to_id, kind, state FROM relations
               UNION ALL SELECT id, from_id, to_id, kind, state FROM parted_relations)
           WHERE from_id IN chosen_sessions OR to_id IN chosen_sessions"""
    ),
    "memories": _Query(
        f"""SELECT m.id, {_name("m.subject_key")} AS subject, status, merged_into, pinned,
               confidence, slot, valid_from, affirmed_at, fingerprint, copy_of,
               (SELECT json_group_array(json_object('version', version, 'kind', kind,
                    'author', author, 'created_at', created_at, 'text', text) ORDER BY version)
                FROM memory_versions WHERE memory_id = m.id) AS versions, m.version,
               {_sources("memory", "m.id", _IS_CHOSEN)} AS sources,
               {_sources(FORMERLY, "m.id")} AS former_sources,
               {_labels("memory_labels", "m.id")} AS labels
            FROM chosen_memories c CROSS JOIN memories m ON m.id = c.id ORDER BY c.id""",
        "pinned",
        "versions sources former_sources labels",
    ),
    "receipts": _Query(
        f"""SELECT r.id, {_name("c.subject_key")} AS subject, key_id, signature, body,
               (SELECT json_object('salt', salt, 'text', text) FROM receipt_tasks
                WHERE receipt_id = r.id) AS task, r.subject_key IN broken_chains AS chain_broken
            FROM chosen_receipts c CROSS JOIN receipts r ON r.rowid = c.place ORDER BY c.place""",
        "chain_broken",
        "task",
    ),
    "profiles": _Query(
        """SELECT name, prompt, placement, model, skills, tools FROM profiles
           WHERE space = :space AND :scope = 'space'""",
        nested="skills tools",
    ),
    "policies": _Query(
        """SELECT hash, b.created_at, yaml, iif(hash = policy_hash, policy_mode, NULL) AS mode
           FROM policy_bundles b CROSS JOIN spaces ON id = space
           WHERE space = :space AND :scope = 'space' ORDER BY b.rowid"""
    ),
    # Without the paths, which mean nothing elsewhere and tell whose computer this is.
    "agents": _Query(
        f"""SELECT n.id AS session, parent_id AS parent, origin_id AS origin, goal_id AS goal, name,
               branch, base, settings, caps, cap, spent, state, reason, outcome, run, iteration,
               seconds, created_at,
               (SELECT json_group_array(json_object('number', number, 'ending', ending,
                    'started_at', started_at, 'ended_at', ended_at))
                FROM agent_runs WHERE node_id = n.id) AS runs,
               (SELECT json_group_array(json_object('run', i.run, 'number', number,
                    'ending', ending, 'claim', claim, 'clock', clock, 'started_at', started_at,
                    'ended_at', ended_at))
                FROM agent_iterations i WHERE node_id = n.id) AS iterations,
               (SELECT json_group_array(json_object('name', e.name, 'actor', actor, 'at', at)
                    ORDER BY seq) FROM agent_events e WHERE node_id = n.id) AS events,
               (SELECT json_group_array(json_object('message', message_id, 'sender', sender,
                    'is_read', json(iif(is_read, 'true', 'false')),
                    'sources', json({_sources("letter", "message_id")})))
                FROM agent_mail WHERE node_id = n.id) AS mail,
               {_sources(OUTPUT, f"'{PREFIX}' || n.id")} AS told
           FROM chosen_sessions c CROSS JOIN agent_nodes n ON n.id = c.id ORDER BY n.rowid""",
        nested="settings caps runs iterations events mail told",
    ),
    "steps": _Query(
        """SELECT node_id AS session, run, iteration, name, ending, allowance, cost, cost_basis,
               started_at, ended_at,
               (SELECT json_group_array(json_object('kind', kind, 'text', text) ORDER BY seq)
                FROM agent_output WHERE step_id = s.id) AS output
           FROM agent_steps s WHERE node_id IN chosen_sessions ORDER BY id""",
        nested="output",
    ),
}
