"""The installers' llama.cpp on lesser machines. Skipped until `llama_build.py` has built it."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from stargrove import ModelError, children
from stargrove.models.local.orders import Load
from tests.rigs.tiny_model import write_scripted_model

LIBRARIES = Path(__file__).parents[2] / "build/llama/lib"
SOFTWARE_DRIVER = next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"), None)

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not LIBRARIES.exists(), reason="needs the build for Linux"
)
qemu = pytest.mark.skipif(not shutil.which("qemu-x86_64"), reason="needs qemu-user")
llvmpipe = pytest.mark.skipif(
    not (SOFTWARE_DRIVER and (LIBRARIES / "libggml-vulkan.so").exists()),
    reason="needs a build with Vulkan, and Mesa's software driver",
)


@pytest.fixture(autouse=True)
def _portable(monkeypatch):
    monkeypatch.setenv("LLAMA_CPP_LIB_PATH", str(LIBRARIES))


@pytest.fixture
def model(tmp_path):
    return write_scripted_model(tmp_path / "ferns.gguf", "Ferns.")


@pytest.fixture
def answer(grove, model):
    grove.index.pause()
    grove.preferences.update(model=str(model), gpu="any")
    return lambda: grove.chat.send(grove.sessions.create().id, "What grows in shade?").text


def emulate(monkeypatch, processor):
    real = children.python_command
    monkeypatch.setattr(
        children, "python_command", lambda entry: ["qemu-x86_64", "-cpu", processor, *real(entry)]
    )


def use_driver(monkeypatch, manifest):
    for name in ("VK_DRIVER_FILES", "VK_ICD_FILENAMES"):
        monkeypatch.setenv(name, str(manifest))


def test_only_the_cpus_library_needs_avx_and_none_needs_avx512():
    def registers(library):
        code = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", library])
        return set(re.findall(rb"\tv[a-z]\w+ [^\n]*?%([xyz]mm)", code))

    found = {each.name: registers(each) for each in LIBRARIES.iterdir()}
    assert found.pop("libggml-cpu.so") == {b"xmm", b"ymm"}
    assert "libllama.so" in found
    assert not any(found.values())


@qemu
def test_the_first_processor_with_avx2_answers(answer, grove, monkeypatch):
    emulate(monkeypatch, "Haswell")
    grove.preferences.update(gpu="off")
    assert answer() == "Ferns."


@qemu
@pytest.mark.parametrize("processor", ["Nehalem", "IvyBridge"])
def test_an_older_processor_gets_a_sentence(answer, monkeypatch, processor):
    emulate(monkeypatch, processor)
    with pytest.raises(ModelError, match="lacks AVX2"):
        answer()


def test_with_a_loader_that_does_not_load_the_cpu_answers(answer, tmp_path, monkeypatch):
    (tmp_path / "libvulkan.so.1").touch()
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    assert answer() == "Ferns."


def test_with_no_driver_the_cpu_answers(answer, grove, tmp_path, monkeypatch):
    use_driver(monkeypatch, tmp_path / "none.json")
    assert answer() == "Ferns."
    assert "no GPU in use" in grove.self_test()["llama_cpp"]


@llvmpipe
def test_a_software_device_is_not_taken_for_a_gpu(answer, grove, monkeypatch):
    use_driver(monkeypatch, SOFTWARE_DRIVER)
    assert answer() == "Ferns."
    assert "no GPU in use" in grove.self_test()["llama_cpp"]


@llvmpipe
def test_with_a_driver_that_crashes_the_cpu_answers(answer, grove, tmp_path, monkeypatch):
    driver, manifest, trace = tmp_path / "driver.so", tmp_path / "driver.json", tmp_path / "ran"
    source = f"""#include <stdio.h>
        __attribute__((constructor)) void crash(void) {{ fopen("{trace}", "w"); __builtin_trap(); }}
    """
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-o", driver, "-"], input=source.encode())
    described = {"library_path": str(driver), "api_version": "1.3.0"}
    manifest.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": described}), "utf-8")
    use_driver(monkeypatch, manifest)
    assert answer() == "Ferns."
    assert trace.exists()
    assert "no GPU in use" in grove.self_test()["llama_cpp"]


@llvmpipe
def test_when_the_gpu_has_no_room_the_cpu_answers(answer, model, monkeypatch):
    def offloaded():
        load = Load(model, 0, 512, 4, 10**6, 1, 1, "any")
        with children.Child("stargrove.models.local.embedding_server:EmbeddingServer", load) as it:
            return it.call("ready").result()

    use_driver(monkeypatch, SOFTWARE_DRIVER)
    monkeypatch.setenv("GGML_VK_VISIBLE_DEVICES", "0")  # which makes llama.cpp take it for a GPU
    assert offloaded() == 5
    monkeypatch.setenv("GGML_VK_FORCE_MAX_BUFFER_SIZE", "1024")
    assert offloaded() == 0
    assert answer() == "Ferns."
