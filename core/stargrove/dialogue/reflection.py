"""Reading a subject's digests for branches that overlap, contradict or answer each other."""

import threading
import time
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from stargrove.dialogue.background_model import BackgroundModel
from stargrove.dialogue.branches import conclusion_of
from stargrove.dialogue.digest_rows import IDLE_SECONDS, REFLECT_JOB, Digest
from stargrove.dialogue.digest_vectors import BATCH, DigestVectors, Field
from stargrove.dialogue.insights import Insight, insert_insight
from stargrove.dialogue.sentences import is_chinese
from stargrove.errors import Cancelled, ModelError
from stargrove.forest.lineage import leads_to, load_node
from stargrove.forest.records import Session, load_session
from stargrove.forest.relations import Relation, RelationKind, relate
from stargrove.forest.remaining import all_remain
from stargrove.forest.spaces import Space
from stargrove.memory import spending
from stargrove.memory.chain import digest as text_hash
from stargrove.memory.embedders import Embedder
from stargrove.models.exchange import Part, estimate_tokens
from stargrove.policy.local_only import local_only_keys
from stargrove.policy.refusals import Withheld
from stargrove.progress import OnProgress, Progress
from stargrove.store import changes, jobs
from stargrove.store.database import Database, Transaction
from stargrove.store.preferences import PreferenceStore

if TYPE_CHECKING:
    from stargrove.dialogue.pairing import Pair

MOST_JUDGED, MOST_INSIGHTS, MOST_PROPOSED_IN_AN_INBOX = 12, 20, 3
VERDICTS = ("unrelated", "overlaps", "contradicts", "first_answers_second", "second_answers_first")


@dataclass(frozen=True)
class Reflection:
    """What one reflection added."""

    relations: tuple[Relation, ...] = ()
    insights: tuple[Insight, ...] = ()


class Reflector:
    def __init__(
        self,
        database: Database,
        preferences: PreferenceStore,
        vectors: DigestVectors,
        background: BackgroundModel,
    ) -> None:
        self._database, self._preferences = database, preferences
        self._vectors, self._background = vectors, background

    def job(self, job: jobs.Job) -> None:
        """A batch of vectors at a time, and then the reflection, once nobody has talked lately."""
        chosen, embedder, key = self._preferences.get(), self._vectors.embedder(), int(job.target)
        with self._database.read() as transaction:
            name = transaction.value("SELECT space FROM subjects WHERE key = ?", (key,))
            talked_at = transaction.value("SELECT max(active_at) FROM sessions") or 0
        if name is None or embedder is None or not chosen.reflect_when_idle:
            return
        if self._is_barred(key, embedder):
            return
        space, wait = Space(self._database, name), float(IDLE_SECONDS)
        if not chosen.indexing_paused and not 0 <= time.time() - talked_at < IDLE_SECONDS:
            missing = self._vectors.missing(space, key, embedder, BATCH)
            if sum(estimate_tokens(digest.text) for digest in missing) > spending.BULK_TOKENS:
                return  # bulk work for a provider waits until the user asks to reflect
            if not missing:
                self._reflect(space, key, embedder, job.stop)
                return
            self._vectors.embed(space, embedder, missing[:BATCH], job.stop)
            wait = 0
        with self._database.write() as transaction:
            jobs.enqueue(transaction, REFLECT_JOB, job.target, delay=wait)

    def reflect(
        self, space: Space, subject_key: int, on_progress: OnProgress, stop: threading.Event
    ) -> Reflection:
        embedder = self._vectors.embedder()
        if embedder is None:
            raise ModelError("There is no embedder yet; get one from the model library.")
        if self._is_barred(subject_key, embedder):
            raise Withheld(
                "This subject is local only and the embedder is remote; choose a local embedder."
            )
        missing = self._vectors.missing(space, subject_key, embedder)
        for done in range(0, len(missing), BATCH):
            if stop.is_set():
                raise Cancelled
            on_progress(Progress("reflecting", done, len(missing)))
            self._vectors.embed(space, embedder, missing[done : done + BATCH], stop)
        return self._reflect(space, subject_key, embedder, stop)

    def _is_barred(self, subject_key: int, embedder: Embedder) -> bool:
        with self._database.read() as transaction:
            return embedder.is_remote and subject_key in local_only_keys(transaction)

    def _reflect(
        self, space: Space, subject_key: int, embedder: Embedder, stop: threading.Event
    ) -> Reflection:
        from stargrove.dialogue.pairing import candidate_pairs

        field = self._vectors.field(space, subject_key, embedder, stop)
        pairs = candidate_pairs(field.about, field.concluded, field.open, field.new)
        with space.read() as transaction:
            pairs = [pair for pair in pairs if _may_be_drawn(transaction, field, pair)]
        judged = (self._judge(field, pair, n < MOST_JUDGED, stop) for n, pair in enumerate(pairs))
        found = [pair for pair in judged if pair is not None]
        with space.write() as transaction:
            return _store(transaction, field, found)

    def _judge(
        self, field: Field, pair: "Pair", by_model: bool, stop: threading.Event
    ) -> "Pair | None":
        from stargrove.dialogue.pairing import contradict

        first, second = field.digests[pair.first], field.digests[pair.second]
        if by_model and (judge := self._background.choose()):
            shown = [
                Part("user", f"{label}: {digest.title}\n{digest.text}", digest.id)
                for label, digest in (("First", first), ("Second", second))
            ]
            if found := self._background.ask(
                judge, "reflect", shown, {"relation": VERDICTS}, 30, stop
            ):
                return {
                    "overlaps": replace(pair, kind="overlaps"),
                    "contradicts": replace(pair, kind="contradicts"),
                    "first_answers_second": replace(pair, kind="answers"),
                    "second_answers_first": replace(
                        pair, kind="answers", first=pair.second, second=pair.first
                    ),
                }.get(found["relation"])
        return (
            replace(pair, kind="contradicts")
            if contradict(first.concluded, second.concluded)
            else pair
        )


def _may_be_drawn(transaction: Transaction, field: Field, pair: "Pair") -> bool:
    """Not where the user has dismissed a line, nor between the ends of a merge."""
    ends = field.digests[pair.first].session_id, field.digests[pair.second].session_id
    return not transaction.value(
        """SELECT 1 FROM relations WHERE from_id IN (?1, ?2) AND to_id IN (?1, ?2)
           AND (state = 'dismissed' OR kind = 'merged')""",
        ends,
    )


def _store(transaction: Transaction, field: Field, pairs: list["Pair"]) -> Reflection:
    """The lines of a digest that has changed are drawn afresh."""
    for digest in (field.digests[place] for place in field.new):
        transaction.run(
            """DELETE FROM relations WHERE (from_id = :session OR to_id = :session)
                   AND state = 'drawn' AND kind != 'merged';
               UPDATE digest_vectors SET reflected = 1
               WHERE session_id = :session AND digest_id = :digest""",
            {"session": digest.session_id, "digest": digest.id},
        )
    relations, insights = [], list[Insight]()
    for pair in pairs:
        first, second = field.digests[pair.first], field.digests[pair.second]
        if not all_remain(transaction, (first.id, second.id)):
            continue
        ends = [load_session(transaction, each.session_id) for each in (first, second)]
        if len({each.subject for each in ends}) > 1:
            continue  # one was moved meanwhile
        if pair.kind == "overlaps" and any(
            _goes_on_from(transaction, *order) for order in (ends, ends[::-1])
        ):
            continue
        relations.append(relate(transaction, first.session_id, second.session_id, pair.kind))
        # The list of digests starts with the latest, and that is where the user will go on.
        if pair.kind != "answers" and pair.first < pair.second:
            first, second = second, first
        if len(insights) < MOST_INSIGHTS:
            insights += _propose(transaction, first, second, pair.kind)
    if field.new:
        changes.record(transaction, "relation")
        changes.announce(transaction, "reflected", field.digests[field.new[0]].session_id)
    return Reflection(tuple(relations), tuple(insights))


def _goes_on_from(transaction: Transaction, later: Session, earlier: Session) -> bool:
    """Then they overlap of course, and the tree's own lines already join them."""
    return later.parent_id == earlier.id or bool(
        earlier.tip and leads_to(transaction, load_node(transaction, earlier.tip), later.tip)
    )


def _propose(
    transaction: Transaction, source: Digest, target: Digest, kind: RelationKind
) -> list[Insight]:
    text = conclusion_of(source)
    if kind == "contradicts":
        text += (
            "（这与此处的结论不一致。）"
            if is_chinese(text)
            else " (This differs from what was concluded here.)"
        )
    key = f"reflection:{text_hash(target.session_id + source.session_id + source.concluded)}"
    is_known, proposed = transaction.all(
        """SELECT EXISTS (SELECT 1 FROM episodes WHERE idempotency_key = ?1
                          AND subject_key = (SELECT subject_key FROM sessions WHERE id = ?2)),
                  (SELECT count(*) FROM insights WHERE session_id = ?2 AND state = 'proposed')""",
        (key, target.session_id),
    )[0]
    if not source.concluded or is_known or proposed >= MOST_PROPOSED_IN_AN_INBOX:
        return []
    session, sources = load_session(transaction, target.session_id), [source.session_id, source.id]
    return [insert_insight(transaction, session, text, "proposed", sources, key)]
