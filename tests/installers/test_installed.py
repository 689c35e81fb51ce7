"""A built Stargrove, used from outside. STARGROVE_PROGRAM names it; without that, these skip."""

import base64
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from installers.product import VERSION
from stargrove.interfaces.cli.command_table import SECTIONS
from tests.rigs import documents
from tests.rigs.agent import Agent
from tests.rigs.hub import Hub
from tests.rigs.repository import make_repository
from tests.rigs.services.github import GitHub

PROGRAM = os.environ.get("STARGROVE_PROGRAM", "")
MODELS = os.environ.get("STARGROVE_MODELS_DIR")
PICTURES = os.environ.get("STARGROVE_PICTURES")
TYPESETTER = "stargrove_desktop.conversation.typesetter_process:serve"

pytestmark = pytest.mark.skipif(not PROGRAM, reason="STARGROVE_PROGRAM names no built program")


class Installed:
    def __init__(self, home):
        self.home = home
        self.env = {name: value for name, value in os.environ.items() if "QT_" not in name}
        self.env |= {"STARGROVE_DATA_DIR": str(home / "data")}
        self.env |= {"STARGROVE_MODELS_DIR": str(home / "models")}

    def says(self, *arguments, given=b""):
        done = subprocess.run(
            [PROGRAM, *arguments], input=given, cwd=self.home, env=self.env, capture_output=True
        )
        assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
        return done.stdout.decode()

    def __call__(self, *arguments):
        return json.loads(self.says(*arguments, "--json"))

    @contextmanager
    def running(self, *arguments):
        command = [PROGRAM, *arguments]
        with psutil.Popen(command, cwd=self.home, env=self.env, stdout=subprocess.PIPE) as process:
            try:
                yield process
            finally:
                process.terminate()

    def keeps(self, picture):
        if PICTURES:
            shutil.copy(self.home / picture, PICTURES)


@pytest.fixture
def stargrove():
    # Not under pytest's folder, which only the user who runs the tests may enter.
    with tempfile.TemporaryDirectory(prefix="我的 home ", ignore_cleanup_errors=True) as home:
        yield Installed(Path(home).resolve())


@pytest.fixture
def with_models(stargrove, request):
    shutil.copytree(MODELS or request.getfixturevalue("starter_models"), stargrove.home / "models")
    stargrove("models", "get", "starter")


def eventually(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


def test_it_checks_itself_and_shows_its_window_in_chinese(stargrove):
    stargrove("preferences", "set", "language=zh_CN")
    stargrove("sessions", "create", "--title", "阴凉处种什么")
    assert stargrove("self-test", "--screenshot", "self-test.png")["ok"] is True
    assert (stargrove.home / "self-test.png").read_bytes().startswith(b"\x89PNG")
    stargrove.keeps("self-test.png")


def test_every_module_of_commands_is_there(stargrove):
    one_of_each = {
        place.partition(":")[0]: name
        for rows in SECTIONS.values()
        for name, (place, *_) in rows.items()
    }
    for name in one_of_each.values():
        assert f"Usage: stargrove {name}" in stargrove.says(name, "--help")


def test_a_user_chats_forks_searches_exports_and_erases(stargrove, with_models):
    first = stargrove("chat", "Do ferns grow in shade? 蕨类植物喜阴吗", "--max-tokens", "16")
    assert first["text"].strip()
    fork = stargrove("fork", first["session_id"])["session_id"]
    second = stargrove("chat", "And moss?", "--session", fork, "--max-tokens", "8")
    assert second["cached_tokens"] > 0
    stargrove("consolidate")
    assert "ferns" in stargrove("search", "蕨类")[0]["text"]
    # No word is shared, so only the embedder and sqlite-vec can find it.
    assert any("ferns" in hit["text"] for hit in stargrove("search", "Farne Schatten"))
    assert stargrove("context", "ferns", "--subject", "personal")["tokens"] > 0
    stargrove("subjects", "export", "personal", "导出.zip")
    stargrove("subjects", "delete", "personal", "--yes")
    assert stargrove("sessions") == []
    stargrove("import", "导出.zip")
    assert len(stargrove("show", fork)["messages"]) == 4
    assert stargrove("doctor")["ok"] is True


def test_it_reads_pdf_and_word_files(stargrove):
    (stargrove.home / "plan.pdf").write_bytes(documents.pdf("Plant hostas by the north wall"))
    (stargrove.home / "list.docx").write_bytes(documents.word(lambda d: d.add_paragraph("Mulch")))
    (stargrove.home / "旧.txt").write_bytes(("春天在北墙边种下玉簪和蕨类植物。" * 4).encode("gbk"))
    stargrove("import", "plan.pdf", "list.docx", "旧.txt")
    for words in ("hostas", "Mulch", "玉簪"):
        assert words in stargrove("search", words)[0]["text"]


def test_it_downloads_a_model(stargrove, hybrid_model):
    with Hub(Path(hybrid_model).read_bytes()) as hub:
        stargrove.env["HF_ENDPOINT"] = hub.url
        [model] = stargrove("models", "get", "qwen3.5-2b")
    assert (stargrove.home / "models" / Path(model["path"]).name).read_bytes() == hub.data


@pytest.mark.parametrize("service", ["compatible", "openai", "anthropic", "gemini", "ollama"])
def test_it_talks_to_a_provider(stargrove, provider, service):
    stargrove("providers", "add", service, "--url", provider.url, "--no-key")
    if service in ("openai", "anthropic", "gemini"):
        stargrove.env[f"{service.upper()}_API_KEY"] = provider.key = "sk-test"
    provider.will_say("你好", ", world.")
    assert stargrove("chat", "Hello", "--model", f"{service}/small")["text"] == "你好, world."


def test_it_reads_a_connector(stargrove):
    with GitHub() as github:
        github.issue("The gate squeaks")
        stargrove.env["STARGROVE_GITHUB_TOKEN"] = github.token
        added = stargrove("connectors", "add", "github", "repository=acme/api", f"url={github.url}")
        stargrove("connectors", "sync", added["id"], "--write")
    assert "squeaks" in stargrove("search", "squeaks", "--subject", added["subject"])[0]["text"]


def test_it_serves_http_and_its_own_documentation(stargrove):
    stargrove.env["STARGROVE_API_KEY"] = key = "a-key-for-the-test-0123456789"
    with stargrove.running("serve", "--port", "0") as server:
        url = server.stdout.readline().decode().split()[-1]
        with httpx.Client(base_url=url, headers={"X-API-Key": key}, timeout=60) as client:
            note = {"subject_id": "a", "source": "s", "type": "note", "payload": {"text": "Lisbon"}}
            client.post("/v1/episodes", json=note).raise_for_status()
            asked = client.post("/v1/context", json={"subject_id": "a", "task": "Lisbon"})
            assert "Lisbon" in asked.json()["assembled_context"]
            assert client.get("/openapi.json").json()["info"]["version"] == VERSION
            assert client.get("/docs/assets/swagger-ui-bundle.js").status_code == 200


def test_a_coding_agent_reaches_it_over_mcp(stargrove):
    stargrove("sessions", "create")
    stargrove("mcp", "grant", "personal")
    server = StdioServerParameters(
        command=PROGRAM, args=["mcp"], env=stargrove.env, cwd=stargrove.home
    )
    client = Client(stdio_client(server, errlog=sys.__stderr__))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        agent = Agent(portal, client)
        agent.uses("remember", text="The shed key is under the fern.", subject="personal")
        assert "under the fern" in str(agent.uses("search", query="shed key"))


def runs_an_agent(stargrove, provider, check):
    """Its runner must outlive the command that started it."""
    stargrove("providers", "add", "compatible", "--url", provider.url, "--no-key")
    provider.will_say("I will mend the sign.")
    provider.will_call("edit_file", path="src/sums.py", old_text="a - b", new_text="a + b")
    where = "--repo", "项目", "--name", "sums", "--model", "compatible/small"
    node = stargrove("agent", "start", "Mend add", *where, "--check", check, "--max-iters", "1")
    eventually(lambda: not runners_of(stargrove))
    assert stargrove("agent", "show", node["id"])["state"] == "completed"
    return node["id"]


def runners_of(stargrove):
    data = stargrove.env["STARGROVE_DATA_DIR"]
    return [
        each for each in psutil.process_iter(["cmdline"]) if data in (each.info["cmdline"] or ())
    ]


def test_an_agent_mends_a_repository_and_its_work_is_merged(stargrove, provider):
    repository = make_repository(stargrove.home / "项目")
    stargrove("agent", "merge", runs_an_agent(stargrove, provider, 'git grep -F "a + b"'))
    assert "a + b" in repository.read("src/sums.py")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this path")
def test_git_and_a_check_get_the_users_library_path_and_not_ours(stargrove, provider):
    def noting_its_environment(name):
        return f"env >{shlex.quote(str(stargrove.home / name))}"

    repository = make_repository(stargrove.home / "项目")
    repository.add_remote(stargrove.home / "remote.git")
    receiving = f"{noting_its_environment('git')}; git receive-pack"
    repository.git("config", "remote.origin.receivepack", receiving)
    stargrove.env["LD_LIBRARY_PATH"] = "/users/own"
    stargrove("agent", "push", runs_an_agent(stargrove, provider, noting_its_environment("check")))
    git, check = ((stargrove.home / name).read_text("utf-8") for name in ("git", "check"))
    assert "LD_LIBRARY_PATH=/users/own\n" in git
    assert not re.search("/_internal|^_?PYI", git + check, re.MULTILINE)


def test_its_typesetter_draws_a_formula_and_colours_code(stargrove):
    orders = ["formula", r"\sqrt{\alpha}", "", True], ["code", "def f(): ...", "python", "nord", 0]
    given = b"".join(base64.b64encode(json.dumps(each).encode()) + b"\n" for each in orders)
    said = stargrove.says("--internal-entry", TYPESETTER, given=given)
    formula, code = map(json.loads, said.strip().splitlines())
    assert formula.startswith("<img")
    assert "color:" in code


@pytest.mark.skipif(not (os.environ.get("DISPLAY") and shutil.which("xdotool")), reason="no X11")
def test_a_user_talks_in_the_window_and_sees_a_formula(stargrove, provider):
    def xdotool(*arguments):
        return subprocess.run(["xdotool", *arguments], capture_output=True, text=True).stdout

    def is_typesetting():
        with suppress(psutil.Error):
            return any(TYPESETTER in child.cmdline() for child in process.children())

    stargrove("providers", "add", "compatible", "--url", provider.url, "--no-key")
    stargrove("preferences", "set", "language=zh_CN", "model=compatible/small")
    provider.will_say("求根公式：", r"$$x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}$$")
    with stargrove.running() as process:
        search = "search", "--onlyvisible", "--class", "Stargrove"
        window = eventually(lambda: xdotool(*search).split())[0]
        xdotool("windowfocus", "--sync", window, "sleep", "2", "key", "ctrl+n", "sleep", "2")
        xdotool("type", "How do I solve a quadratic?\r")
        eventually(is_typesetting)
        assert "quadratic" in provider.last_prompt[-1][1]
        if PICTURES:
            time.sleep(5)
            subprocess.run(["import", "-window", window, Path(PICTURES, "window.png")], check=True)
    assert not (stargrove.home / "data" / "errors.log").exists()
