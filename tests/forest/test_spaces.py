"""Every public method is called from another space, with the ids and names of a full one."""

import inspect
import re
from contextlib import suppress

import pytest

from stargrove import Assignment, Caps, Grove, NotFound, Outsider, UserError
from tests.rigs.forest import raw_file
from tests.rigs.lived_in import export_here, live_in, unpacked
from tests.rigs.repository import make_repository
from tests.rigs.workshop import Workshop

# These belong to the installation, not to a space.
SHARED_PARTS = {"backups", "models", "preferences", "providers", "storage", "index"}
# These make something new from their arguments alone, and take no id.
MAKERS = """connectors.add episodes.add episodes.add_batch folders.link imports.example imports.run
    imports.preview memories.add memory.link_subjects policy.set policy.set_masks_secrets
    policy.set_mode policy.set_region policy.check profiles.save sessions.create skills.add
    skills.remove spaces.create serving.outlet serving.start agents.start
    agents.set_step_prompt""".split()  # noqa: SIM905
AGENTS = ("agents.", "reviews.")
ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[0-9A-Z]{26}\b")
WORDS = re.compile("[Ll]isbon|Hilleberg|Garden|Baker|日记|Be brief|no-mail|vault-of")


@pytest.fixture
def home(scripted, script, tmp_path):
    """The full space, and an argument for each name of a parameter."""
    grove, made = scripted, live_in(scripted, script, tmp_path)
    (vault := tmp_path / "vault-of-notes").mkdir()
    path, fork = grove.messages.path(made.garden), grove.sessions.fork(made.garden).id
    document = grove.episodes.attach(made.garden, "Lisbon.txt", b"Lisbon").id
    relation = grove.relations.link(made.garden, made.trip)
    with raw_file(grove) as file:

        def any_of(table):
            return file.execute(f"SELECT id FROM {table} LIMIT 1").get or pytest.fail(table)

        split, an_import = any_of("splits"), any_of("imports")
    memories = [each.id for each in grove.memories.list("personal")]
    grove.support.resolve("personal", "ticket-1", summary="Sent to Lisbon.")
    connector = grove.connectors.add("github", repository="Lisbon/trams", url="http://127.0.0.1:9")
    shop = Workshop(grove, tmp_path / "Lisbon")
    say = lambda hands: (hands.say("Lisbon"), hands.write("Lisbon.txt", "Trams"))  # noqa: E731
    node = shop.finish("Map Lisbon", "trams", made.garden, act=say, report="Lisbon is mapped.")
    shop.start("Map Lisbon again", "ferries")
    grove.agents.signal("ferries", "pause")
    return grove, {
        **dict.fromkeys(["node", "node_id"], node.id),
        "signal": "kill",
        "caps": Caps(cost=9),
        "directive": "Tidy up",
        **dict.fromkeys(["session_id", "left_id", "from_id"], made.garden),
        **dict.fromkeys(["right_id", "to_id"], fork),
        **dict.fromkeys(["text", "about", "title", "task", "query"], "Where do I live?"),
        "session_ids": [made.garden, fork],
        "positions": {made.garden: (1, 1)},
        "message_id": path[0].id,
        "episode_id": document,
        "id": grove.messages.path(made.diary)[0].id,
        "insight_id": grove.insights.put(made.garden, "Lisbon is mild.").id,
        "relation_id": relation.id,
        "split_id": split,
        "memory_id": memories[0],
        "memory_ids": memories[:2],
        "receipt_id": path[1].receipt_id,
        "import_id": an_import,
        "offer_id": next((each.id for each in grove.imports.offers()), document),
        "folder_id": grove.folders.link(vault).id,
        "connector_id": connector.id,
        "subject": "personal",
        "thread": "ticket-1",
        "ids": [document, memories[0]],
        "source_ids": [document],
        "pieces": [],
        "name": "x.txt",
        "names": [],
        "content": b"x",
        "models": ["own"],
        "cursor": 0,
        "position": (1, 1),
        "recall": "subject",
        "remembered": False,
        "path": tmp_path / "out.zip",
    }


def public_methods(grove):
    parts = {name: getattr(grove, name) for name in sorted(set(dir(grove)) - SHARED_PARTS)}
    for name, part in (parts | {"outlet": grove.serving.outlet(Outsider())}).items():
        if name[0] != "_" and "_dir" not in name and not callable(part):
            for method, call in inspect.getmembers(part, inspect.ismethod):
                if method[0] != "_" and f"{name}.{method}" not in MAKERS:
                    yield f"{name}.{method}", call


def results(call, arguments):
    """With its required arguments, and then with each optional filter too."""
    parameters = inspect.signature(call).parameters.values()
    required = {
        p.name: arguments[p.name]
        for p in parameters
        if p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD
    }
    first = [arguments[p.name] for p in parameters if p.kind is p.POSITIONAL_ONLY]
    filters = {
        "subject": "personal",
        "session_id": arguments["session_id"],
        "sessions": arguments["session_ids"],
        "trees": arguments["session_ids"],
        "episodes": [arguments["episode_id"]],
        "ids": [*arguments["ids"], arguments["node"]],
    }
    optional = [{p.name: filters[p.name]} for p in parameters if p.name in filters]
    for extra in [{}, *optional]:
        with suppress(UserError, TypeError if "erasure" in call.__module__ else UserError):
            yield repr(call(*first, **extra | required))


def leaks(grove, arguments, ids, parts=""):
    return {
        name
        for name, call in public_methods(grove)
        if name.startswith(parts)
        and any(
            WORDS.search(r) or ids.intersection(ID.findall(r)) for r in results(call, arguments)
        )
    }


def test_no_public_method_reads_or_changes_another_space(home, script, tmp_path):
    grove, arguments = home

    def everything(opened):
        files = unpacked(export_here(opened, tmp_path / "all.zip"))
        return {name: content for name, content in files.items() if name.endswith(".jsonl")}

    before = everything(grove)
    form = Assignment("Tidy up", make_repository(tmp_path / "other").path, "tidy")
    ids = set(ID.findall(b"".join(before.values()).decode()))
    with Grove(grove.data_dir, models_dir=grove.models_dir, space="Work", model=script) as other:
        assert leaks(other, arguments, ids) == set()
        for name in ("trams", "ferries", grove.agents.get("ferries").id):
            assert leaks(other, arguments | {"node": name, "node_id": name}, ids, AGENTS) == set()
        with pytest.raises(NotFound):
            other.agents.start(form, arguments["session_id"])
        own = other.sessions.create().id
        for foreign in ("session_id", "message_id", "episode_id"):
            with pytest.raises(NotFound):
                other.chat.send(own, "Look at this", bring=[arguments[foreign]])
        other.chat.send(own, "Do you remember where I live? Is it Portugal?")
        assert "Portugal" in script.sent
        assert not WORDS.search(script.sent)
        assert not WORDS.search(repr(everything(other)))
    assert everything(grove) == before


def test_the_same_calls_do_find_it_all_from_within(home):
    grove, arguments = home
    reads = """sessions.get messages.path memories.list memory.search memory.context receipts.replay
        subjects.list profiles.list policy.get episodes.timeline folders.list connectors.list
        support.resolutions outlet.episodes outlet.context agents.get agents.list agents.output
        reviews.get"""
    calls = dict(public_methods(grove))
    for name in reads.split():
        assert any(map(WORDS.search, results(calls[name], arguments))), name


def test_spaces_are_listed_and_chosen_by_the_environment(grove, monkeypatch):
    assert grove.spaces.create("  家 ") == grove.spaces.create("家") == "家"
    assert (grove.spaces.list(), grove.spaces.current()) == (["default", "家"], "default")
    monkeypatch.setenv("STARGROVE_SPACE", "家")
    with Grove(grove.data_dir) as other:
        assert other.spaces.current() == "家"


def test_a_renamed_subject_keeps_its_memory_and_its_receipts(scripted):
    grove = scripted
    session = grove.sessions.create().id
    receipt = grove.chat.send(session, "I live in 杭州.").receipt_id
    grove.episodes.attach(session, "a.txt", b"12345")
    held = grove.subjects.holdings("personal")
    assert (held.trees, held.sessions, held.messages, held.records) == (1, 1, 2, 1)
    grove.chat.note(session, "西湖")
    before, held = held, grove.subjects.holdings("personal")
    assert held.bytes - before.bytes == 6

    assert grove.subjects.rename("personal", " repo:acme/api ") == "repo:acme/api"
    assert grove.subjects.holdings("repo:acme/api") == held
    assert grove.memory.search("杭州", "repo:acme/api")
    assert grove.receipts.verify(receipt).valid
    assert grove.receipts.replay(receipt).matches
    with pytest.raises(NotFound, match="no subject personal"):
        grove.subjects.rename("personal", "other")
