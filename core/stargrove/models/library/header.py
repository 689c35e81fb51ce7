"""What a GGUF file says of itself.

The `gguf` package builds an array for every word of the vocabulary, which takes seconds. This
skips them, and never hands an unchecked file to llama.cpp.
"""

import math
import mmap
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stargrove.errors import ModelError

NUMBER_FORMATS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
STRING, ARRAY = 8, 9
LONGEST_KEPT_ARRAY = 1024
LONGEST_KEPT_STRING = 256
LONGEST_TEMPLATE = 200_000
TEMPLATE_KEY = "tokenizer.chat_template"
MOST_ENTRIES = 100_000
MOST_STRINGS = 5_000_000
COMPUTE_BYTES = 200 * 10**6


@dataclass(frozen=True)
class Header:
    name: str
    architecture: str
    is_embedder: bool
    context_length: int
    layers: int
    state_bytes_per_token: int
    size: int
    modified_ns: int
    parameters: int
    chat_template: str = field(repr=False)

    def memory_for(self, context_length: int) -> int:
        return self.size + self.state_bytes_per_token * context_length + COMPUTE_BYTES


def read_header(path: Path) -> Header:
    try:
        status = path.stat()
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise ModelError(
                    "{name} is not a GGUF model; choose a model file in that format.",
                    name=path.name,
                )
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                return _header(_Cursor(data).read_all(), path, status.st_size, status.st_mtime_ns)
    except OSError as error:
        raise ModelError(
            "{path} cannot be read; check that it is there and that you may open it.", path=path
        ) from error
    except (struct.error, LookupError, ValueError, TypeError, ArithmeticError) as error:
        raise ModelError(
            "{name} is cut short or damaged; download it again.", name=path.name
        ) from error


def _header(fields: dict[str, Any], path: Path, size: int, modified_ns: int) -> Header:
    architecture = fields["general.architecture"]
    if "tokenizer.ggml.model" not in fields:
        raise ModelError(
            "{name} is an add-on or a later part of a model; choose the model's main file.",
            name=path.name,
        )

    def number(key: str, default: float = 0) -> float:
        value = fields.get(f"{architecture}.{key}", default)
        return sum(value) / len(value) if isinstance(value, list) else float(value)

    layers, heads = int(number("block_count")), number("attention.head_count")
    head_size = number("attention.key_length", number("embedding_length") / (heads or 1))
    attending = layers / (number("full_attention_interval", 1) or 1)
    if pattern := fields.get(f"{architecture}.attention.sliding_window_pattern"):
        # Windowed layers keep a fixed amount, however long the context.
        attending = pattern.count(False) if isinstance(pattern, list) else layers / pattern
    is_embedder = number("pooling_type") > 0 or not number("attention.causal", 1)
    # A key and a value, of two bytes a number.
    per_token = 4 * attending * number("attention.head_count_kv", heads) * head_size
    parts = int(fields.get("split.count", 1)) or 1
    return Header(
        str(fields.get("general.name", path.stem)),
        architecture,
        is_embedder,
        int(number("context_length", 2048)),
        layers,
        int(per_token),
        size * parts,
        modified_ns,
        fields["parameters"] * parts,
        str(fields.get(TEMPLATE_KEY, "")),
    )


class _Cursor:
    def __init__(self, data: mmap.mmap) -> None:
        self._data, self._at = data, 4

    def read_all(self) -> dict[str, Any]:
        """The metadata and a count of `parameters`. The last tensor must end inside the file."""
        from gguf.constants import GGML_QUANT_SIZES

        version, tensors, entries = self._unpack("IQQ")
        if version not in (2, 3) or max(tensors, entries) > MOST_ENTRIES:
            raise ValueError("not a header that llama.cpp reads")
        fields = dict(self._entry() for _ in range(entries))
        end = fields["parameters"] = 0
        for _ in range(tensors):
            self._string()
            shape = self._unpack("Q" * min(self._unpack("I")[0], 8))
            kind, offset = self._unpack("IQ")
            # A kind newer than the `gguf` package is left for llama.cpp to judge.
            block, block_bytes = GGML_QUANT_SIZES.get(kind, (1, 0))
            end = max(end, offset + math.prod(shape) // block * block_bytes)
            fields["parameters"] += math.prod(shape)
        start = self._at + -self._at % fields.get("general.alignment", 32)
        if tensors and start + end > len(self._data):
            raise ValueError("the tensors run past the end")
        return fields

    def _unpack(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(f"<{layout}", self._data, self._at)
        self._at += struct.calcsize(f"<{layout}")
        return values

    def _entry(self) -> tuple[str, Any]:
        key, (kind,) = self._string(), self._unpack("I")
        is_template = (key, kind) == (TEMPLATE_KEY, STRING)
        return key, self._string(LONGEST_TEMPLATE) if is_template else self._value(kind)

    def _string(self, longest: int = LONGEST_KEPT_STRING) -> str:
        (length,) = self._unpack("Q")
        start, self._at = self._at, self._at + length
        return self._data[start : start + min(length, longest)].decode(errors="replace")

    def _value(self, kind: int) -> Any:
        if kind == STRING:
            return self._string()
        if kind != ARRAY:
            return self._unpack(NUMBER_FORMATS[kind])[0]
        kind, count = self._unpack("IQ")
        if kind == STRING:
            self._skip_strings(count)
        elif count <= LONGEST_KEPT_ARRAY:
            return list(self._unpack(NUMBER_FORMATS[kind] * count))
        else:
            self._at += struct.calcsize(f"<{NUMBER_FORMATS[kind]}") * count
        return None

    def _skip_strings(self, count: int) -> None:
        if count > MOST_STRINGS:
            raise ValueError("no vocabulary is that large")
        length_at, data, at = struct.Struct("<Q").unpack_from, self._data, self._at
        for _ in range(count):
            at += 8 + length_at(data, at)[0]
        self._at = at
