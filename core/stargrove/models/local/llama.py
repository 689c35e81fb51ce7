"""A loaded GGUF file: with `backends`, all that calls llama.cpp's C interface."""

import ctypes
import os
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from stargrove.errors import Cancelled, ModelError
from stargrove.models.local import backends, hardware
from stargrove.models.local.orders import Load, Sampling

State = NDArray[np.uint8]

PENALTY_WINDOW = 64
ABORTED = 2

_NO_CALLBACK = ctypes.cast(0, llama_cpp.ggml_abort_callback)
_NO_DEVICES = (ctypes.c_void_p * 1)()


class Vocabulary:
    def __init__(self, model: Any) -> None:
        self._vocab: Any = llama_cpp.llama_model_get_vocab(model)
        self.size = llama_cpp.llama_vocab_n_tokens(self._vocab)
        self.bos = llama_cpp.llama_vocab_bos(self._vocab)
        self.eos = llama_cpp.llama_vocab_eos(self._vocab)
        self.wants_bos = llama_cpp.llama_vocab_get_add_bos(self._vocab)

    def tokenize(self, text: str, *, plain: bool = False, wrapped: bool = False) -> list[int]:
        """Reads control tokens unless `plain`. An embedder wants its own `wrapped` around it."""
        data = text.encode()
        room = len(data) + 8
        while True:
            tokens = (llama_cpp.llama_token * room)()
            count = llama_cpp.llama_tokenize(
                self._vocab, data, len(data), tokens, room, wrapped, not plain
            )
            if count >= 0:
                return list(tokens[:count])
            room = -count

    def piece(self, token: int) -> bytes:
        """A token's bytes, which may be part of a character."""
        buffer = ctypes.create_string_buffer(1024)
        length = llama_cpp.llama_token_to_piece(self._vocab, token, buffer, len(buffer), 0, True)
        return buffer.raw[: max(length, 0)]

    def spelling(self, token: int) -> str:
        return self.piece(token).decode(errors="replace") if token >= 0 else ""

    def markers(self) -> dict[int, str]:
        """The tokens that mean something to the model besides their spelling."""
        found = {}
        control = llama_cpp.LLAMA_TOKEN_ATTR_CONTROL | llama_cpp.LLAMA_TOKEN_ATTR_UNKNOWN
        for token in range(self.size):
            attributes = llama_cpp.llama_vocab_get_attr(self._vocab, token)
            if attributes & (control | llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED):
                spelling = self.spelling(token)
                if len(spelling) > 1 and (attributes & control or spelling[0] in "<["):
                    found[token] = spelling
        return found

    def constraint(self, grammar: str) -> Any:
        return llama_cpp.llama_sampler_init_grammar(self._vocab, grammar.encode(), b"root")

    def takes_grammar(self, grammar: str) -> bool:
        if sampler := self.constraint(grammar):
            llama_cpp.llama_sampler_free(sampler)
        return bool(sampler)

    def ends_answer(self, token: int) -> bool:
        return bool(llama_cpp.llama_vocab_is_eog(self._vocab, token))


def load_vocabulary(path: Path) -> Vocabulary:
    backends.start("off")
    params = llama_cpp.llama_model_default_params()
    params.vocab_only = True
    if model := llama_cpp.llama_model_load_from_file(os.fsencode(path), params):
        return Vocabulary(model)
    raise ModelError("{name} is cut short or damaged; download it again.", name=path.name)


class Llama:
    """A model and one sequence of `tokens` that it has read. Use it on one thread."""

    def __init__(self, load: Load, *, embedding: bool = False) -> None:
        free = sum(gpu.free for gpu in backends.start(load.gpu))
        offloaded = hardware.gpu_layers(free, load.memory, load.layers)
        # The GPU may have less room than it claims; the CPU is slower but sure.
        if not any(self._open(load, layers, embedding) for layers in dict.fromkeys((offloaded, 0))):
            raise ModelError(
                "llama.cpp could not load {name}, which is damaged, of a kind that it does not "
                "know, or too big for the free memory; download it again or choose another model.",
                name=load.path.name,
            )
        self.vocabulary = Vocabulary(self._model)
        self.context_length = load.context_length
        self.tokens: list[int] = []
        self._memory: Any = llama_cpp.llama_get_memory(self._context)
        # Recurrent layers and sliding windows keep no record to go back through.
        self.can_rewind = not (
            llama_cpp.llama_model_is_hybrid(self._model)
            or llama_cpp.llama_model_is_recurrent(self._model)
            or llama_cpp.llama_model_n_swa(self._model)
        )

    def _open(self, load: Load, gpu_layers: int, embedding: bool) -> bool:
        model_params = llama_cpp.llama_model_default_params()
        model_params.n_gpu_layers = self.gpu_layers = gpu_layers
        if not gpu_layers:
            # With no layers on it, llama.cpp would still send large batches to a GPU.
            model_params.devices = ctypes.addressof(_NO_DEVICES)
        self._model: Any = llama_cpp.llama_model_load_from_file(
            os.fsencode(load.path), model_params
        )
        if not self._model:
            return False
        # A GPU needs large batches. On a CPU, small ones keep progress and stops prompt.
        self.batch_size = load.context_length if embedding else 512 if gpu_layers else 64
        params = llama_cpp.llama_context_default_params()
        params.n_ctx = load.context_length
        params.n_batch = params.n_ubatch = self.batch_size
        params.n_threads, params.n_threads_batch = load.threads, load.reading_threads
        params.embeddings = embedding
        if not gpu_layers:
            # On a CPU it slows down both generation and short reads, which are most of our work.
            params.flash_attn_type = llama_cpp.LLAMA_FLASH_ATTN_TYPE_DISABLED
        params.swa_full = False
        params.no_perf = True
        self._context: Any = llama_cpp.llama_init_from_model(self._model, params)
        if self._context and (not gpu_layers or self._computes()):
            return True
        self.close()
        return False

    def _computes(self) -> bool:
        """A GPU's driver does its work late. It must fail now, while the CPU can take over."""
        tokens = (llama_cpp.llama_token * 2)()
        status = llama_cpp.llama_decode(self._context, llama_cpp.llama_batch_get_one(tokens, 2))
        llama_cpp.llama_synchronize(self._context)
        llama_cpp.llama_memory_clear(llama_cpp.llama_get_memory(self._context), True)
        return bool(status == 0)

    def close(self) -> None:
        llama_cpp.llama_free(self._context)
        llama_cpp.llama_model_free(self._model)

    def chat_template(self) -> str | None:
        template = llama_cpp.llama_model_chat_template(self._model, None)
        return template.decode(errors="replace") if template else None

    def read(self, tokens: Sequence[int], abort: threading.Event | None = None) -> None:
        """Take in one batch. If `abort` cuts it off, a model that cannot rewind forgets all."""
        with ExitStack() as stack:
            if abort is not None:
                # Called between the steps of the graph, which is too dear for single tokens.
                callback = llama_cpp.ggml_abort_callback(lambda _: abort.is_set())
                llama_cpp.llama_set_abort_callback(self._context, callback, ctypes.c_void_p())
                stack.callback(
                    llama_cpp.llama_set_abort_callback, self._context, _NO_CALLBACK, None
                )
            array = (llama_cpp.llama_token * len(tokens))(*tokens)
            batch = llama_cpp.llama_batch_get_one(array, len(tokens))
            status = llama_cpp.llama_decode(self._context, batch)
        if status == 0:
            self.tokens.extend(tokens)
            return
        self.rewind(len(self.tokens) if self.can_rewind else 0)
        if status == ABORTED:
            raise Cancelled
        raise ModelError(
            "llama.cpp failed while reading, most likely for lack of memory; close other "
            "programs, or lower this session's context length."
        )

    def rewind(self, length: int) -> None:
        """Keep the first `length` tokens. Unless `can_rewind`, that is all of them or none."""
        if length == 0:
            if self._memory:
                llama_cpp.llama_memory_clear(self._memory, False)
        elif self.can_rewind:
            llama_cpp.llama_memory_seq_rm(self._memory, 0, length, -1)
        else:
            assert length == len(self.tokens)
        del self.tokens[length:]

    def save(self) -> State:
        state = np.empty(llama_cpp.llama_state_seq_get_size(self._context, 0), np.uint8)
        size = llama_cpp.llama_state_seq_get_data(self._context, _pointer(state), state.size, 0)
        return state[:size]

    def restore(self, tokens: Sequence[int], state: State) -> bool:
        self.rewind(0)
        if not llama_cpp.llama_state_seq_set_data(self._context, _pointer(state), state.size, 0):
            self.rewind(0)
            return False
        if llama_cpp.llama_memory_seq_pos_max(self._memory, 0) != len(tokens) - 1:
            self.rewind(0)
            return False
        self.tokens.extend(tokens)
        return True

    def logits(self) -> NDArray[np.float32]:
        pointer = llama_cpp.llama_get_logits_ith(self._context, -1)
        return np.ctypeslib.as_array(pointer, (self.vocabulary.size,))

    def embed(self, tokens: Sequence[int]) -> NDArray[np.float32]:
        self.rewind(0)
        self.read(tokens)
        pointer = llama_cpp.llama_get_embeddings_seq(self._context, 0)
        if not pointer:
            raise ModelError("This model gives no vector for a text; choose an embedder.")
        size = llama_cpp.llama_model_n_embd_out(self._model)
        return np.ctypeslib.as_array(pointer, (size,)).copy()

    def sampler(
        self, sampling: Sampling, grammar: str | None, cleanup: ExitStack, written: str = ""
    ) -> Any:
        """`written` is the answer so far, whose last words count as repeats if they come again."""
        chain = llama_cpp.llama_sampler_chain_init(llama_cpp.llama_sampler_chain_default_params())
        cleanup.callback(llama_cpp.llama_sampler_free, chain)
        if grammar is not None:
            llama_cpp.llama_sampler_chain_add(chain, self.vocabulary.constraint(grammar))
        penalties = llama_cpp.llama_sampler_init_penalties(
            self.vocabulary.size, PENALTY_WINDOW, 1.0, 0.0, sampling.presence_penalty
        )
        for token in self.vocabulary.tokenize(written, plain=True)[-PENALTY_WINDOW:]:
            llama_cpp.llama_sampler_accept(penalties, token)
        # Top-k goes first, so that the rest look at a few candidates instead of the vocabulary.
        for link in (
            llama_cpp.llama_sampler_init_top_k(sampling.top_k),
            penalties,
            llama_cpp.llama_sampler_init_top_p(sampling.top_p, 1),
            llama_cpp.llama_sampler_init_min_p(sampling.min_p, 1),
            llama_cpp.llama_sampler_init_temp(sampling.temperature),
            llama_cpp.llama_sampler_init_dist(llama_cpp.LLAMA_DEFAULT_SEED),
        ):
            llama_cpp.llama_sampler_chain_add(chain, link)
        return chain

    def rule_out(self, token: int) -> None:
        """Until the next read."""
        self.logits()[token] = -np.inf

    def sample(self, sampler: Any) -> int:
        return int(llama_cpp.llama_sampler_sample(sampler, self._context, -1))


def _pointer(state: State) -> Any:
    return state.ctypes.data_as(ctypes.POINTER(ctypes.c_uint8))
