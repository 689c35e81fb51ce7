"""Ranking a subject's passages for a task.

Keyword and meaning scores are put on one scale and summed. Then a passage gains from the turns
around it, from its thread's best, and from a date or a speaker that the task names.
"""

import json
import math
import re
import statistics
from collections import defaultdict
from collections.abc import Sequence

from stargrove.memory.dates import DAY_SECONDS, named_periods
from stargrove.memory.own_voice import SPEAKER
from stargrove.memory.passages import Passage, Shelf, Span, key_range
from stargrove.memory.retrieval import Finder, Scores
from stargrove.store.database import Transaction

CANDIDATES, MEMORY_CANDIDATES, SEEDS, NEWEST, SAMPLE = 200, 40, 80, 30, 256
MEANING = 0.7
# What a passage gets of the score of the turn before it, two before, after it, and two after.
FROM_EARLIER, FROM_LATER = (0.5, 0.3), (0.35, 0.2)
THREAD, DATE, SPEAKER_NAMED, LENGTH, RECENCY = 0.6, 5.0, 4.0, 1.5, 0.3
# People tell of a day in the days after it.
TOLD_WITHIN_DAYS, RECENCY_DAYS = 7, 180


def rank(
    transaction: Transaction, finder: Finder, task: str, subject_keys: list[int], now: float
) -> list[Passage]:
    spans = [key_range(key, Shelf.EPISODES) for key in subject_keys]
    periods = named_periods(task, now)
    keyword: Scores = {}
    pool: set[int] = set()
    for subject_key, span in zip(subject_keys, spans, strict=True):
        for shelf, count in (
            (span, CANDIDATES),
            (key_range(subject_key, Shelf.MEMORIES), MEMORY_CANDIDATES),
        ):
            keyword |= finder.by_keyword(shelf, count)
            pool |= finder.by_meaning(shelf, count).keys()
        pool.update(finder.admit(_newest(transaction, subject_key, -math.inf, now, NEWEST)))
        for start, end in periods[:4]:
            told_by = end + TOLD_WITHIN_DAYS * DAY_SECONDS
            pool.update(finder.admit(_newest(transaction, subject_key, start, told_by, CANDIDATES)))
    scale = _Scale(transaction, finder, keyword, spans)
    own = scale.scores(pool | keyword.keys())
    scores = _with_neighbours(transaction, finder, scale, own)
    passages = finder.passages
    thread_best: dict[str | None, float] = defaultdict(float)
    for key, score in own.items():
        thread = passages[key].thread or passages[key].id
        thread_best[thread] = max(thread_best[thread], score)
    named = _named_speakers(task, [passages[key] for key in scores])

    def final(key: int) -> tuple[float, int]:
        passage = passages[key]
        score = scores[key] + THREAD * thread_best[passage.thread or passage.id]
        score += DATE * max((_closeness(passage.time, *period) for period in periods), default=0)
        score += SPEAKER_NAMED * (_speaker(passage) in named)
        # A very short turn ("Thanks!") can match well and yet tell nothing.
        score += LENGTH * min(math.log(len(passage.text.encode()) / 150 + 0.05), 0.5)
        score += RECENCY * 0.5 ** (max(now - passage.time, 0) / DAY_SECONDS / RECENCY_DAYS)
        return round(score, 6), key

    return [passages[key] for key in sorted(scores, key=final, reverse=True)]


class _Scale:
    """Both kinds of score in standard deviations, as if every passage had been scored."""

    def __init__(
        self, transaction: Transaction, finder: Finder, keyword: Scores, spans: list[Span]
    ) -> None:
        self._finder, self._keyword = finder, keyword
        filled = [_keys_in(transaction, span) for span in spans]
        # Past this size, the unseen tail of weak matches is what would set the spread.
        count = min(max(sum(map(len, filled)), len(keyword), 10), 4 * CANDIDATES)
        self._keyword_mean = sum(keyword.values()) / count
        squares = sum(score**2 for score in keyword.values()) / count
        self._keyword_spread = math.sqrt(max(squares - self._keyword_mean**2, 0)) or 1
        sample = [key for keys in filled for key in keys[:: len(keys) // SAMPLE + 1]]
        cosines = list(finder.cosines(sample).values()) or [0]
        self._cosine_mean = statistics.fmean(cosines)
        self._cosine_spread = max(statistics.pstdev(cosines), 0.02)

    def scores(self, keys: set[int]) -> Scores:
        cosines = self._finder.cosines(keys)
        return {
            key: (self._keyword.get(key, 0) - self._keyword_mean) / self._keyword_spread
            + MEANING
            * (cosines.get(key, self._cosine_mean) - self._cosine_mean)
            / self._cosine_spread
            for key in sorted(keys)
        }


def _keys_in(transaction: Transaction, span: Span) -> Sequence[int]:
    """A long range stands for its keys, unless most of them have moved to another subject."""
    last_key = "SELECT coalesce(max(key), ?1) FROM passages WHERE key BETWEEN ?1 AND ?2"
    keys = range(span[0] + 1, transaction.value(last_key, span) + 1)
    if len(keys) > 8 * CANDIDATES:
        probes = list(keys[:: len(keys) // SAMPLE])
        present = "SELECT count(*) FROM json_each(?) CROSS JOIN passages p ON p.key = value"
        if transaction.value(present, (json.dumps(probes),)) * 2 > len(probes):
            return keys
    return transaction.column("SELECT key FROM passages WHERE key BETWEEN ? AND ?", span)


def _with_neighbours(
    transaction: Transaction, finder: Finder, scale: _Scale, own: Scores
) -> Scores:
    shares: Scores = defaultdict(float)
    for seed in sorted(own, key=lambda key: (-own[key], key))[:SEEDS]:
        for later, weights in ((True, FROM_EARLIER), (False, FROM_LATER)):
            keys = [seed]
            for weight in weights:
                keys = finder.admit(n for key in keys for n in _beside(transaction, key, later))
                for key in keys:
                    shares[key] += weight * max(own[seed], 0)
    scores = own | scale.scores(shares.keys() - own.keys())
    return {key: score + shares[key] for key, score in scores.items()}


def _beside(transaction: Transaction, key: int, later: bool) -> list[int]:
    """The next or previous passage: in its episode, else its conversation, else its thread."""
    other = key + 1 if later else key - 1
    row = transaction.one(
        """SELECT e.id, e.subject_key, e.thread, e.occurred_at, e.seq,
                  (SELECT episode_seq FROM passages WHERE key = ?) = e.seq
           FROM passages JOIN episodes e ON e.seq = episode_seq WHERE key = ?""",
        (other, key),
    )
    if row is None or row[-1]:
        return [other] if row else []
    if row[2] is None:
        related = "parent_id = ?" if later else "id = (SELECT parent_id FROM messages WHERE id = ?)"
        sql = f"SELECT seq FROM messages JOIN episodes USING (id) WHERE {related} LIMIT 4"
        episodes = transaction.column(sql, row[:1])
    else:
        way, order = (">", "ASC") if later else ("<", "DESC")
        episodes = transaction.column(
            f"""SELECT seq FROM episodes INDEXED BY episodes_by_thread
                WHERE subject_key = ? AND thread = ? AND (occurred_at, seq) {way} (?, ?)
                ORDER BY occurred_at {order}, seq {order} LIMIT 1""",
            row[1:5],
        )
    return transaction.column(
        f"""SELECT {"min" if later else "max"}(passages.key) FROM json_each(?) CROSS JOIN passages
            ON episode_seq = value WHERE passages.key >> 32 = ? >> 32 GROUP BY episode_seq""",
        (json.dumps(episodes), key),
    )


def _newest(
    transaction: Transaction, subject_key: int, start: float, end: float, count: int
) -> list[int]:
    return transaction.column(
        """SELECT key FROM episodes INDEXED BY episodes_by_time
           CROSS JOIN passages ON episode_seq = seq
           WHERE subject_key = ? AND occurred_at BETWEEN ? AND ? AND +key BETWEEN ? AND ?
           ORDER BY occurred_at DESC, seq DESC LIMIT ?""",
        (subject_key, start, end, *key_range(subject_key, Shelf.EPISODES), count),
    )


def _closeness(time: float, start: float, end: float) -> float:
    """1 inside the period, and less for a few days on either side."""
    early, late = (start - time) / DAY_SECONDS / 3, (time - end) / DAY_SECONDS / TOLD_WITHIN_DAYS
    return math.pow(0.5, max(early, late, 0))


def _speaker(passage: Passage) -> str | None:
    label = SPEAKER.match(passage.text) if passage.start == 0 else None
    return label[1] if label else None


def _named_speakers(task: str, passages: list[Passage]) -> set[str]:
    speakers = {speaker for passage in passages if (speaker := _speaker(passage))}
    edge = r"(?<![a-z]){}(?![a-z])"
    return {
        name for name in speakers if re.search(edge.format(re.escape(name)), task, re.IGNORECASE)
    }
