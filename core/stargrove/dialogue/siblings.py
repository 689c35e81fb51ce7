"""Finding what another branch of the same tree has already said on a question."""

from stargrove.dialogue.prompt import PAGE
from stargrove.forest.lineage import leads_to, load_node
from stargrove.forest.records import Message, Session, load_path, load_session
from stargrove.forest.spaces import Space
from stargrove.memory.passages import Passage, Shelf, key_range
from stargrove.memory.retrieval import Finder, Retriever
from stargrove.memory.search import Hit, as_hit
from stargrove.memory.terms import query_terms
from stargrove.memory.visibility import Visibility
from stargrove.store.database import Transaction

CANDIDATES = 8
CLOSE_COSINE, MOST_WORDS, FEWEST_TERMS = 0.6, 0.6, 2


class Siblings:
    def __init__(self, space: Space, retriever: Retriever) -> None:
        self._space, self._retriever = space, retriever

    def close_match(self, session_id: str) -> Hit | None:
        with self._space.read() as transaction:
            session = load_session(transaction, session_id)
            path = load_path(transaction, session.tip, max(session.length - PAGE, 0))
            question = next((m for m in reversed(path) if m.role == "user"), None)
            among = _elsewhere_in_tree(transaction, session)
        if question is None or question.session_id != session.id or not among:
            return None
        query = self._retriever.query(question.text, source_id=question.id)
        if len(query.terms) < FEWEST_TERMS:
            return None
        with self._space.read() as transaction:
            visibility, known = Visibility(transaction), _brought(transaction, path)

            def is_elsewhere(passage: Passage) -> bool:
                node = load_node(transaction, passage.id)
                return visibility.sees(passage) and not leads_to(transaction, node, session.tip)

            finder = Finder(transaction, self._retriever, query, is_elsewhere)
            key = transaction.value("SELECT subject_key FROM sessions WHERE id = ?", (session_id,))
            span = key_range(key, Shelf.EPISODES)
            keys = finder.by_keyword(span, CANDIDATES, among) | finder.by_meaning(
                span, CANDIDATES, among
            )
            cosines = finder.cosines(keys)

            def closeness(key: int) -> float:
                """From 1 up, it is close enough."""
                terms = set(query_terms(finder.passages[key].text, most=None))
                by_words = len(terms.intersection(query.terms)) / len(query.terms) / MOST_WORDS
                return (
                    (by_words + 3 * cosines[key] / CLOSE_COSINE) / 4 if key in cosines else by_words
                )

            for key in sorted(keys, key=closeness, reverse=True):
                passage = _answer_to(transaction, finder, finder.passages[key])
                if closeness(key) >= 1 and passage.id not in known:
                    return as_hit(transaction, passage)
        return None


def _elsewhere_in_tree(transaction: Transaction, session: Session) -> list[int]:
    return transaction.column(
        """SELECT key FROM sessions s CROSS JOIN messages m ON m.session_id = s.id
           CROSS JOIN episodes e ON e.id = m.id CROSS JOIN passages ON episode_seq = e.seq
           WHERE tree_id = ? AND s.id != ?""",
        (session.tree_id, session.id),
    )


def _brought(transaction: Transaction, path: list[Message]) -> set[str]:
    of_message = "SELECT source_id FROM notes WHERE owner_id = ?"
    return {source for message in path for source in transaction.column(of_message, (message.id,))}


def _answer_to(transaction: Transaction, finder: Finder, passage: Passage) -> Passage:
    """Where the same question was asked, it is the answer that is worth bringing."""
    if passage.role != "user" or not passage.text.rstrip().endswith(("?", "？")):
        return passage
    keys = transaction.column(
        """SELECT min(key) FROM messages CROSS JOIN episodes e USING (id)
           CROSS JOIN passages ON episode_seq = e.seq
           WHERE parent_id = ? AND role = 'assistant' GROUP BY e.seq""",
        (passage.id,),
    )
    return next((finder.passages[key] for key in finder.admit(keys)), passage)
