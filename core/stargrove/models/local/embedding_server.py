"""The embedder's side of its child process."""

import numpy as np
from numpy.typing import NDArray

from stargrove.children import Caller
from stargrove.errors import Cancelled
from stargrove.models.local.llama import Llama
from stargrove.models.local.orders import Load


class EmbeddingServer:
    def __init__(self, load: Load) -> None:
        self._llama = Llama(load, embedding=True)

    def ready(self, _caller: Caller) -> int:
        """Returns once the model is loaded, with the count of its layers that are on a GPU."""
        return self._llama.gpu_layers

    def embed(self, caller: Caller, texts: list[str]) -> list[list[float]]:
        vectors = []
        for text in texts:
            if caller.stop.is_set():
                raise Cancelled
            vector = self._weighted_sum(text)
            vectors.append((vector / (np.linalg.norm(vector) or 1)).tolist())
        return vectors

    def _weighted_sum(self, text: str) -> NDArray[np.float32]:
        """A text that is too long is embedded in pieces, so that none of it is ignored."""
        total, pieces = np.zeros(1, np.float32), [text]
        while pieces:
            piece = pieces.pop()
            tokens = self._llama.vocabulary.tokenize(piece, plain=True, wrapped=True)
            if len(tokens) > self._llama.context_length:
                pieces += piece[: len(piece) // 2], piece[len(piece) // 2 :]
            else:
                total = total + self._llama.embed(tokens or [0]) * len(tokens)
        return total
