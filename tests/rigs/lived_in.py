"""A space that has been used in every way that an export must carry."""

import json
import zipfile
from contextlib import closing
from datetime import UTC, datetime
from types import SimpleNamespace

from stargrove import Grove, ModelSettings, Profile
from stargrove.archive import restoring
from stargrove.archive.import_record import ImportRecord
from stargrove.archive.writing.exporter import Exporter
from stargrove.children import Caller
from stargrove.forest.spaces import Space
from stargrove.progress import ignore
from stargrove.store.database import Database
from tests.rigs import exports
from tests.rigs.documents import PNG
from tests.rigs.forest import raw_file, say
from tests.rigs.script import call
from tests.rigs.workshop import Workshop

POLICY = """version: 1
rules:
  - id: no-mail
    when: {memory_has_any_label: [pii.email]}
    action: redact
"""


def another_installation(request, folder, **options):
    grove = Grove(folder / "elsewhere", models_dir=folder / "models", **options)
    request.addfinalizer(grove.close)
    grove.index.pause()
    return grove


def export_here(grove, path, subject=None, session_id=None, language="en"):
    """What the child process does, without the wait for one."""
    path.write_bytes(b"")
    exporter = Exporter(grove.data_dir / "stargrove.db", grove.spaces.current(), path)
    exporter.write(Caller(ignore, None), subject, session_id, language)
    return path


def unpacked(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(path, files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def restore_here(grove, path, subject=None, on_progress=ignore):
    with closing(Database(grove.data_dir / "stargrove.db")) as database:
        space = Space(database, grove.spaces.current())
        return restoring.restore(
            space, path, subject=subject, record=ImportRecord(), on_progress=on_progress
        )


def live_in(grove, script, folder):
    grove.profiles.save(Profile("Baker", "You bake.", model="own", tools=["remember"], skills=[]))
    grove.policy.set(POLICY, mode="enforce")
    grove.policy.set_region("eu")
    grove.subjects.set_instructions("personal", "Be brief.")
    grove.policy.set_local_only("日记")
    grove.memory.link_subjects("personal", ["日记"])
    diary = grove.sessions.create("日记", title="周末: 爬山/露营?").id
    grove.chat.send(diary, "我住在杭州。我的手机是13812345678。The tent is a Hilleberg.")
    made = SimpleNamespace(diary=diary, garden=_garden(grove, script), trip=_trip(grove))
    _memories(grove)
    _imports(grove, folder)
    _moves(grove, made)
    grove.digests.consolidate()
    grove.chat.note(made.trip, "Said since the last digest.")
    grove.labels.scan()
    grove.labels.promote_all("日记")
    grove.memory.context("personal", "Where do I live?", max_tokens=200)
    return made


def delegate_from(grove, origin, folder):
    """A tree of agents that has run twice, with mail, a check and a merged child."""

    def lead(hands):
        if len(grove.agents.list()) == 1:
            hands.call("spawn_child", name="child", goal="Write the notes")

    shop = Workshop(grove, folder / "shop")
    shop.acts["child"] = lambda hands: hands.write("notes.md", "Notes")
    root = shop.finish(
        "Plan the walk", "walk", origin, act=lead, check="git nope", scope=("notes.md",)
    )
    grove.agents.tell(root.id, "Try once more.")
    grove.agents.run_again(root.id)
    shop.work()
    return shop


def _garden(grove, script):
    root = grove.sessions.create(title="Garden", scope="The north bed", system_prompt="Dig.").id
    first = grove.chat.send(root, "I live in Lisbon. What grows in shade?")
    files = [
        grove.episodes.attach(root, *each).id
        for each in (("plan 平面图.png", PNG), ("soil.txt", b"Clay, with a pH of 6.5."))
    ]
    script.will(["Looking.", call("search_memory", query="Hilleberg tent")], "Ferns.")
    second = grove.chat.send(root, "Which tent is mine, and see these", bring=files)
    grove.chat.retry(root, second.id)
    grove.messages.bookmark(second.id)
    grove.messages.bookmark(first.id)
    grove.messages.leave_out(root, first.id)
    child = {"title": "Ovens", "scope": "Ovens only", "first_prompt": "Which oven?"}
    script.will(call("create_child_session", **child, profile="Baker"), "A branch, then.")
    grove.chat.send(root, "And ovens?")
    grove.splits.accept(grove.splits.list()[0].id)
    hostas = grove.sessions.fork(root, first.id, title="Hostas").id
    grove.chat.send(hostas, "Tell me about hostas")
    grove.branches.send_conclusion(hostas)
    grove.chat.send(root, "What did the branch say?")
    grove.insights.put(root, "The bed floods in March.")
    grove.chat.send(grove.sessions.fork(root, summary=True, title="Summed up").id, "Go on")
    grove.sessions.trash(grove.sessions.fork(root, clean=True, title="Dead end").id)
    grove.sessions.save_draft(hostas, "And slugs?", bring=files[1:])
    grove.sessions.pin(root)
    grove.sky.move(hostas, (900.5, -700.25))
    grove.skills.choose(hostas, [])
    grove.memory.set_recall(hostas, "off")
    grove.memory.set_remembered(hostas, False)
    gone = grove.sessions.fork(hostas, title="Gone").id
    say(grove, gone, "Something regretted", "Indeed")
    grove.chat.note(grove.sessions.fork(gone, title="Heir").id, "Still here")
    grove.erasure.erase(sessions=[gone])
    return root


def _trip(grove):
    trip = grove.sessions.create(title="Trip", settings=ModelSettings(context_length=1200)).id
    grove.tools.choose(trip, [])
    say(grove, trip, *(f"Stage {n} of the walk crosses bridge {n * 13}. " * 4 for n in range(40)))
    grove.messages.leave_out(trip, grove.messages.path(trip)[2].id)
    grove.chat.send(trip, "I am vegetarian. How far is it?")
    return trip


def _memories(grove):
    note = grove.episodes.add(
        "personal",
        "My email is ana@example.org. I prefer window seats.",
        thread="ticket-7",
        payload={"priority": 2, "标签": ["甲"]},
        idempotency_key="ticket:7",
        occurred_at=datetime(2024, 2, 29, tzinfo=UTC),
    )
    grove.memory.compile("personal")
    grove.memory.compile("日记")
    grove.episodes.mute(note.id)
    tea, milk = (grove.memories.add("personal", t).id for t in ("I like tea.", "With milk."))
    grove.memories.edit(tea, "I like green tea.")
    grove.memories.merge([tea, milk])
    grove.memories.pin(tea)
    grove.labels.add(tea, ["habits"])


def _imports(grove, folder):
    (folder / "notes.md").write_text("# Bees\n\nThey swarm in May.\n\n## Hives\n\nTwo.\n", "utf-8")
    grove.imports.run(exports.write(folder, [exports.garden()]), folder / "notes.md")
    [imported] = [each.id for each in grove.sessions.list() if each.title == "Shade garden"]
    grove.trees.move([imported], "old")
    # What only other programs' exports, paid models and reflection fill in.
    with raw_file(grove) as file:
        file.execute(
            """INSERT INTO tree_projects VALUES (:tree, 'Allotment');
               INSERT INTO memory_offers (id, subject_key, fingerprint, text, kind, project)
               SELECT 'offer', key, 'f', 'Call me Ana.', 'fact', 'Allotment'
               FROM subjects WHERE id = 'old';
               UPDATE messages SET prompt_tokens = 9, cached_tokens = 4, answer_tokens = 3,
                   cost = 0.1 + 0.2, reasoning = 'Shade, so ferns.', left_out = 1
               WHERE session_id = :tree AND role = 'assistant';
               UPDATE episodes SET metadata = :json, provenance = :json
               WHERE thread = 'ticket-7'""",
            {"tree": imported, "json": json.dumps({"from": "desk"})},
        )


def _moves(grove, made):
    """They leave a copied memory, a husk of a file, and a parted line and proposal."""
    leaving, there = grove.sessions.create(title="Leaving").id, grove.sessions.create("work").id
    for session in (leaving, there):
        file = grove.episodes.attach(session, "rota.txt", b"Mondays are mine.")
        grove.chat.send(session, "I live in Lisbon.", bring=[file.id])
    grove.chat.note(leaving, "I am vegetarian.")
    grove.chat.send(made.garden, "And this?", bring=[made.trip])
    grove.memory.compile("personal")
    grove.memory.compile("work")
    grove.relations.link(made.garden, made.trip)
    grove.relations.link(made.garden, leaving)
    proposal = grove.insights.put(made.garden, "From the one that left.", sources=[leaving])
    with raw_file(grove) as file:
        file.execute("UPDATE insights SET state = 'proposed' WHERE id = ?", (proposal.id,))
    grove.trees.move([leaving], "work")
    made.moved = leaving
