"""Starting llama.cpp in a child process, and the GPUs that it finds."""

import ctypes
import os
import sys
from contextlib import suppress

import llama_cpp
from llama_cpp._ctypes_extensions import load_shared_library
from llama_cpp.llama_cpp import _base_path as library_folder

from stargrove.errors import ModelError
from stargrove.models.local.hardware import Gpu, usable_gpus
from stargrove.store.preferences import GpuUse

DEDICATED, INTEGRATED = 1, 2  # in ggml's numbering, where Apple silicon counts as dedicated

_quiet = llama_cpp.llama_log_callback(lambda _level, _text, _data: None)


def start(use: GpuUse) -> list[Gpu]:
    """Call it first, once in a process. Returns the GPUs that llama.cpp may offload to."""
    llama_cpp.llama_log_set(_quiet, ctypes.c_void_p())
    ggml = load_shared_library("ggml", library_folder)
    # A build from source has its backends linked in. Those of an installer are named here,
    # since llama.cpp would search the working directory for them.
    if not ggml.ggml_backend_reg_count():
        if not _load_backend(ggml, "cpu"):
            raise ModelError(
                "This computer's processor lacks AVX2, which local models need; add a provider "
                "in the model library to chat with a remote model."
            )
        if use != "off":
            with suppress(FileNotFoundError, RuntimeError):  # not built, or no Vulkan loader
                _load_backend(ggml, "vulkan")
    llama_cpp.llama_backend_init()
    return usable_gpus(_gpus(ggml), use)


def _load_backend(ggml: ctypes.CDLL, name: str) -> bool:
    """False if the backend declines this machine."""
    path = load_shared_library(f"ggml-{name}", library_folder)._name
    if sys.platform == "win32":
        # ggml would read a path in the legacy code page. A loaded library is found by name.
        path = f"ggml-{name}.dll"
    ggml.ggml_backend_load.restype = ctypes.c_void_p
    return bool(ggml.ggml_backend_load(os.fsencode(path)))


def _gpus(ggml: ctypes.CDLL) -> list[Gpu]:
    # Windows finds a function only in the library that defines it.
    base = load_shared_library("ggml-base", library_folder)
    ggml.ggml_backend_dev_get.restype = ctypes.c_void_p
    base.ggml_backend_dev_description.restype = ctypes.c_char_p
    found = []
    for index in range(ggml.ggml_backend_dev_count()):
        device = ctypes.c_void_p(ggml.ggml_backend_dev_get(ctypes.c_size_t(index)))
        if (kind := base.ggml_backend_dev_type(device)) in (DEDICATED, INTEGRATED):
            free, total = ctypes.c_size_t(), ctypes.c_size_t()
            base.ggml_backend_dev_memory(device, ctypes.byref(free), ctypes.byref(total))
            name = base.ggml_backend_dev_description(device).decode(errors="replace")
            found.append(Gpu(name, free.value, integrated=kind == INTEGRATED))
    return found
