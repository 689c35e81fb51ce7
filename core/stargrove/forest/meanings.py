"""What each tree is about, as rows whose dot products say how alike two trees are."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from stargrove.store.database import Transaction

Rows = NDArray[np.float32]

OPENING_MESSAGES = 4
OPENING_LENGTH = 300
KEYWORD_COLUMNS = 256
VECTOR_WEIGHT = 2.0
# The start of a word, so that its endings agree; or two characters of Chinese.
KEYWORD = re.compile(r"(?=([\u3400-\u9fff]{2}))|([^\W\d_\u3400-\u9fff]{4,6})[^\W\u3400-\u9fff]*")

_OPENING = f"""FROM (SELECT id FROM messages WHERE session_id = ?1 ORDER BY rowid
                     LIMIT {OPENING_MESSAGES}) CROSS JOIN episodes e USING (id)"""


def meanings(transaction: Transaction, tree_ids: Sequence[str]) -> Rows:
    """Keywords, and the embedder's vectors too where indexing has reached most of the trees."""
    keywords = _keyword_rows([_words(transaction, tree_id) for tree_id in tree_ids])
    stored = [
        transaction.column(
            f"""SELECT vector {_OPENING} CROSS JOIN passages p ON p.episode_seq = e.seq
                CROSS JOIN vectors ON passage_key = p.key LIMIT {OPENING_MESSAGES}""",
            (tree_id,),
        )
        for tree_id in tree_ids
    ]
    embedded = [number for number, vectors in enumerate(stored) if vectors]
    if len(embedded) * 2 <= len(tree_ids):
        return keywords
    known = unit(np.array([_sum(stored[number]) for number in embedded]))
    vectors = np.zeros((len(tree_ids), known.shape[1]), np.float32)
    # What all of them share says nothing about which belong together.
    vectors[embedded] = unit(known - known.mean(axis=0))
    return unit(np.hstack([vectors * np.float32(VECTOR_WEIGHT), keywords]))


def unit(rows: Rows) -> Rows:
    units: Rows = rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(1e-9)
    return units


def _sum(vectors: list[bytes]) -> Rows:
    rows = np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), -1)
    total: Rows = rows.sum(axis=0, dtype=np.float32)
    return total


def _words(transaction: Transaction, tree_id: str) -> set[str]:
    texts = transaction.column(
        f"""SELECT substr(text, 1, {OPENING_LENGTH}) {_OPENING}
            UNION ALL SELECT text FROM sessions CROSS JOIN titles ON titles.id = title_id
            WHERE tree_id = ?1""",
        (tree_id,),
    )
    return {pair or word.rstrip("s") for pair, word in KEYWORD.findall(" ".join(texts).casefold())}


def _keyword_rows(documents: list[set[str]]) -> Rows:
    counts = Counter(word for words in documents for word in words)
    rows = np.zeros((len(documents), KEYWORD_COLUMNS), np.float32)
    for row, words in zip(rows, documents, strict=True):
        for word in sorted(words):
            if counts[word] > 1:
                sign, column = divmod(zlib.crc32(word.encode()), KEYWORD_COLUMNS)
                row[column] += math.log(len(documents) / counts[word]) * (1 if sign % 2 else -1)
    return unit(rows)
