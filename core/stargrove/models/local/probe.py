"""A child process that only proves that llama.cpp loads on this machine."""

import llama_cpp

from stargrove.children import Caller
from stargrove.models.local import backends
from stargrove.store.preferences import GpuUse


class Probe:
    def describe(self, _caller: Caller, use: GpuUse) -> str:
        gpus = [f"{gpu.name} with {gpu.free / 1e9:.1f} GB free" for gpu in backends.start(use)]
        features = llama_cpp.llama_print_system_info().decode()
        return ", ".join(
            [llama_cpp.__version__, features.strip(" |"), *(gpus or ["no GPU in use"])]
        )
