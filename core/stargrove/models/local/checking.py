"""Whether llama.cpp starts here, asked of a child process since the answer may be a crash."""

import threading

from stargrove.children import Child, ChildDied
from stargrove.errors import ModelError
from stargrove.store.preferences import GpuUse


def check_llama(use: GpuUse, stop: threading.Event | None = None) -> str:
    """Its version, features and GPUs. As for a model, a GPU that fails gives way to the CPU."""
    for gpu in dict.fromkeys((use, "off")):
        try:
            with Child("stargrove.models.local.probe:Probe") as child:
                return str(child.call("describe", gpu).result(stop=stop))
        except (ChildDied, RuntimeError) as error:
            cause = error
    raise ModelError(
        "llama.cpp does not start on this computer; install Stargrove again."
    ) from cause
