"""What the window does, done from a shell."""

import io
import json
import os
import sys
from functools import partial

import pytest

from stargrove import Grove, Progress
from stargrove.interfaces.cli import turn_commands
from stargrove.interfaces.cli.terminal import progress_bar
from stargrove.models.remote import providers
from tests.rigs.commands import Shell
from tests.rigs.forest import raw_file, texts, tree
from tests.rigs.script import call


@pytest.fixture
def ask(grove, script, capsys, monkeypatch):
    monkeypatch.setenv("STARGROVE_DATA_DIR", str(grove.data_dir))
    monkeypatch.setattr(turn_commands, "Grove", partial(Grove, model=script))
    return Shell(capsys)


def ids(listed):
    return [each["id"] for each in listed]


def test_sessions_are_named_put_away_and_brought_back(ask, grove):
    a, b = (ask("sessions", "create", "--title", title)["id"] for title in "AB")
    assert ask("sessions", "rename", a, "北边的花坛")["title"] == "北边的花坛"
    assert "北边的花坛  (pinned)" in ask.prints("sessions", "pin", a)
    assert ask("sessions", "unpin", a)[0]["pinned"] is False
    ask("sessions", "archive", a)
    ask("sessions", "trash", b)
    assert (ids(ask("sessions")), ids(ask("sessions", "--status", "trashed"))) == ([a], [b])
    assert ids(ask("sessions", "list", "--status", "any")) == [a, b]
    ask.refuses("sessions", "restore", a, "nonsense")
    assert grove.sessions.list() == []
    ask("sessions", "restore", a, b)
    ask("sessions", "trash", a, b)
    assert (ask("undo"), len(grove.sessions.list())) == ({"action": "trash"}, 2)
    assert (ask("redo"), ask("redo")) == ({"action": "trash"}, {"action": None})
    assert "after `pin`" in ask.refuses("sessions", "--subject", "x", "pin", a)


def test_a_sessions_settings_are_set_and_go_back_to_their_defaults(ask, grove):
    root, tool = grove.sessions.create(), ask("tools", "list")[0]["name"]
    typed = {
        "temperature": "0.2",
        "max-tokens": "50",
        "thinking": "off",
        "system_prompt": "Say a=b.",
        "scope": "Ferns",
        "recall": "off",
        "remembered": "no",
        "tools": tool,
        "skills": "none",
    }
    ask("sessions", "set", root.id, *map("=".join, typed.items()))
    now = grove.sessions.get(root.id)
    assert (now.settings.temperature, now.settings.max_tokens) == (0.2, 50)
    assert (now.system_prompt, now.scope, now.recall) == ("Say a=b.", "Ferns", "off")
    assert (now.settings.thinking, now.remembered, now.tools, now.skills) == (
        False,
        False,
        (tool,),
        (),
    )
    assert "thinking: off\n" in ask.prints("sessions", "show", root.id)
    ask("sessions", "set", root.id, *(f"{name}=" for name in typed))
    assert grove.sessions.get(root.id) == root
    for wrong in (
        "colour=red",
        "scope",
        "temperature=warm",
        "temperature=nan",
        "recall=all",
        "tools=x",
    ):
        ask.refuses("sessions", "set", root.id, "scope=Moss", wrong)
    assert grove.sessions.get(root.id) == root


def test_messages_are_edited_retried_chosen_and_promoted(ask, grove, script):
    root, (question, first) = tree(grove, "Shade?", "Ferns.")
    script.will("Moss.", "Ivy.")
    second = ask("messages", "retry", root)["message_id"]
    assert ids(ask("messages", "alternatives", root, first)) == [first, second]
    assert ask.prints("messages", "edit", root, question, "Dry shade?") == "Ivy.\n"
    assert texts(grove, root) == ["Dry shade?", "Ivy."]
    ask("messages", "choose", root, first)
    star = ask("messages", "promote", root, second)["id"]
    assert (texts(grove, root), texts(grove, star)) == (["Shade?", "Ferns."], ["Shade?", "Moss."])
    assert ids(ask("sessions", "compare", root, star)["right"]) == [second]
    assert ask("messages", "leave-out", root, first) == {"left_out": [first]}
    assert ask("messages", "put-back", root, first) == {"left_out": []}
    ask("bookmarks", "add", first)
    assert ids(ask("bookmarks", "list")) == [first]
    assert ask("bookmarks", "remove", first)["bookmarked"] is False
    assert ask.prints("show", root, "--markdown") == grove.messages.as_markdown(root) + "\n"


def test_a_cut_answer_is_resumed_and_several_models_are_asked(ask, grove, script):
    root, _ = tree(grove, "Shade?", "Ferns")
    with raw_file(grove) as file:
        file.execute("UPDATE messages SET ending = 'length' WHERE role = 'assistant'")
    script.will(" and moss.", "Ivy.")
    assert ask("messages", "resume", root)["text"] == "Ferns and moss."
    models = "--model", "own", "--model", "missing.gguf"
    status, out, err = ask.run("sessions", "fan-out", root, "More?", *models, "--json")
    assert [each["text"] for each in json.loads(out)["answers"]] == ["Ivy."]
    assert (status, json.loads(out)["problems"]) == (1, [err.strip()])


def test_a_file_is_attached_shown_to_the_model_and_saved_again(ask, grove, script, tmp_path):
    (survey := tmp_path / "测量.txt").write_text("The soil is clay.", "utf-8")
    ask.refuses("chat", "Hi", "--attach", tmp_path)
    (empty := tmp_path / "empty.txt").touch()
    ask.refuses("chat", "Hi", "--attach", empty)
    assert ask("sessions") == []
    root = grove.sessions.create().id
    note = ask("messages", "note", root, "The survey came.", "--attach", survey)
    assert script.requests == []
    ask("chat", "Well?", "--session", root)
    assert "The soil is clay." in script.sent
    [file] = ask("messages", "show", note["id"])["brought"]
    ask("episodes", "save", file["id"], tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == survey.read_bytes()
    assert "exists already" in ask.refuses("episodes", "save", file["id"], empty)


def test_stars_are_moved_linked_and_split(ask, grove, script):
    (a, _), (b, _) = tree(grove, "Bread?", "Flour."), tree(grove, "Cake?", "Sugar.")
    [star] = ask("map", "move", a, "--to", 9000, -4000)
    assert (star["x"], star["y"]) == (9000, -4000)
    ask.refuses("map", "move", a, "--to", "nan", 0)
    ask("map", "tidy")
    assert f"{a}  9000 -4000" in ask.prints("map", "list")
    assert 9000 not in [each["x"] for each in ask("map", "tidy", "--placed-too")]
    line = ask("relations", "link", a, b)
    assert ask("relations", "list", "--session", b) == [line]
    ask("relations", "dismiss", line["id"])
    assert grove.relations.list() == []

    propose = partial(call, "create_child_session", scope="Only that", first_prompt="Which?")
    ask("preferences", "set", "split_min_turns=1")
    script.will([propose(title="Ovens"), propose(title="Tins")], "Two branches.")
    ask("chat", "Ovens and tins?", "--session", a)
    ovens, tins = ids(ask("splits", "list"))
    assert ask("splits", "accept", ovens)["title"] == "Ovens"
    ask("splits", "dismiss", tins)
    assert ask("splits", "list") == []


def test_a_digest_is_edited_in_part_and_its_conclusion_sent(ask, grove):
    root, _ = tree(grove, "Shade?", "Ferns.")
    fork = ask("fork", root)["session_id"]
    assert ask("digests", "show", fork) is None
    ask("digests", "edit", fork, "--about", "Shade", "--open", "When?")
    digest = ask("digests", "edit", fork, "--concluded", "Ferns.")
    assert (digest["about"], digest["concluded"], digest["open"]) == ("Shade", "Ferns.", "When?")
    assert digest in ask("digests")
    assert [each["text"] for each in ask("digests", "questions")] == ["When?"]
    sent = ask("sessions", "send-conclusion", fork)
    assert ids(ask("insights", root)) == [sent["id"]]
    ask.refuses("digests", "edit", fork)
    assert (ask("digests", "reset", fork) or {}).get("author") != "user"


def test_memories_are_corrected(ask):
    a, b = (ask("memories", "add", text)["id"] for text in ("I live in Porto.", "I rent a flat."))
    assert ask("memories", "edit", a, "I live in Lisbon.", "--kind", "decision")["version"] == 2
    assert ids(ask("memories", "list", "--kind", "decision")) == [a]
    assert "I live in Porto." in ask.prints("memories", "show", a)
    assert [ask("memories", verb, a)["pinned"] for verb in ("pin", "unpin")] == [True, False]
    states = [ask("memories", verb, a)["status"] for verb in ("retire", "restore")]
    assert states == ["retired", "active"]
    ask("memories", "merge", a, b, "--text", "I rent in Lisbon.")
    assert [each["text"] for each in ask("memories", "list")] == ["I rent in Lisbon."]


def test_episodes_reach_a_context_whose_receipt_is_checked(ask, grove):
    subject = "--subject", "user:42"
    add = partial(ask, "episodes", "add", "I moved to Lisbon.", *subject, "--idempotency-key", "k")
    episode = add()["id"]
    assert ids(ask("episodes", "list", *subject)) == [add()["id"]] == [episode]
    assert "text: I moved to Lisbon.\n" in ask.prints("episodes", "show", episode)
    ask("episodes", "mute", episode)
    assert "Lisbon" not in ask("context", "Lisbon", *subject)["text"]
    ask("episodes", "unmute", episode)
    context = ask("context", "Lisbon", *subject)
    receipt = ids(ask("receipts", "list", *subject))[0]
    assert (receipt, "Lisbon" in context["text"]) == (context["receipt_id"], True)
    assert f"hash: {grove.receipts.get(receipt).hash}" in ask.prints("receipts", "show", receipt)
    assert ask("receipts", "verify", receipt)["valid"] is True
    assert ask("receipts", "replay", receipt)["text"] == context["text"]
    ask("erase", episode, "--yes")
    status, out, err = ask.run("receipts", "replay", receipt)
    assert (status, "Lisbon" in out, "erased" in err) == (1, False, True)
    with raw_file(grove) as file:
        file.execute("DELETE FROM receipts WHERE id != ?", (receipt,))
    assert "altered or removed" in ask.refuses("receipts", "verify", receipt)


def test_indexing_is_paused_and_preferences_are_set(ask, grove):
    assert ask("index", "pause")["paused"] is ask("index", "show")["paused"] is True
    assert ask("index", "resume")["paused"] is ask("index", "approve")["paused"] is False
    before = ask("preferences", "show")
    now = ask("preferences", "set", "theme=dark", "threads=2", "reflect_when_idle=off")
    assert now == before | {"theme": "dark", "threads": 2, "reflect_when_idle": False}
    assert "dark or light" in ask.refuses("preferences", "set", "theme=pink")
    assert "a whole number" in ask.refuses("preferences", "set", "threads=1.5")
    assert "from 1 to" in ask.refuses("preferences", "set", "threads=0")
    assert ask("preferences", "set", "theme=", "threads=", "reflect_when_idle=") == before


def test_profiles_and_skills_equip_a_fork(ask, grove, tmp_path):
    (folder := tmp_path / "pruning").mkdir()
    (folder / "SKILL.md").write_text("---\nname: pruning\ndescription: Cut back.\n---\nIn March.")
    ask("skills", "add", folder)
    assert ask.prints("skills", "list") == "pruning  Cut back.\n"
    saved = ask("profiles", "save", "Critic", "Doubt.", "--skills", "pruning", "--tools", "none")
    assert saved in ask("profiles", "list")
    fork = ask("fork", tree(grove, "Hi", "Hello")[0], "--profile", "Critic")
    assert (fork["system_prompt"], fork["skills"], fork["tools"]) == ("Doubt.", ["pruning"], [])
    ask("profiles", "remove", "Critic")
    ask("skills", "remove", "pruning")
    assert (saved in ask("profiles", "list"), ask("skills", "list")) == (False, [])


def test_subjects_are_set_up(ask):
    for name in ("garden", "repo:acme/api", "健康"):
        ask("subjects", "create", name)
    assert ask("subjects", "rename", "garden", " my  plot ")["id"] == "my plot"
    assert ask("subjects", "instruct", "my plot", "Metric.")["instructions"] == "Metric."
    ask("subjects", "link", "my plot", "健康")
    assert len(ask("subjects", "link", "my plot", "repo:acme/api")["links"]) == 2
    ask("subjects", "unlink", "my plot", "健康")
    assert "links: repo:acme/api\n" in ask.prints("subjects", "show", "my plot")
    ask.refuses("subjects", "instruct", "my polt", "Metric.")
    ask.refuses("subjects", "link", "my plot", "nonsense")
    assert len(ask("subjects", "list")) == 3


def test_a_space_is_chosen_for_one_command(ask, monkeypatch):
    ask("spaces", "create", "Work")
    root = ask("--space", "Work", "sessions", "create")["id"]
    assert (ask("sessions"), "STARGROVE_SPACE" in os.environ) == ([], False)
    ask.refuses("show", root)
    assert ids(json.loads(ask.prints("--space", "Work", "--json", "sessions"))) == [root]
    assert "before the command" in ask.refuses("sessions", "--space", "Work")
    ask.refuses("--space", "", "sessions")
    monkeypatch.setenv("STARGROVE_SPACE", "Work")
    assert ask.prints("spaces", "list") == "  default\n* Work\n"
    assert ask("--space", "default", "sessions") == []
    assert json.loads(ask.prints("--json", "sessions", "rename", root, "--", "-x"))["title"] == "-x"


def test_a_providers_key_is_never_an_argument(ask, provider, monkeypatch):
    keys, check = [], providers.checked_key
    monkeypatch.setattr(providers, "checked_key", lambda key: keys.append(check(key)) or keys[-1])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\xef\xbb\xbfsk-piped\r\n")))
    monkeypatch.setenv("MY_KEY", "sk-set")
    add, url = ("providers", "add", "lm_studio"), f"{provider.url}/v1"
    assert "no keyring" in ask.run(*add, "--url", url)[2]
    assert ask(*add, "--key-from", "MY_KEY")["url"] == url
    ask(*add, "--no-key", "--model", "mine")
    assert keys == ["sk-piped", "sk-set", ""]
    assert "sk-oops" not in ask.refuses(*add, "--key-from", "sk-oops")
    assert "sk-oops" not in ask.refuses(*add, "sk-oops")
    assert ask("providers", "test", "lm_studio")["models"]
    ask("providers", "remove", "lm_studio")
    assert ask("providers", "list") == []


def test_stored_text_can_neither_drive_the_terminal_nor_forge_a_row(ask, grove):
    text = "a\x1b[2Jb\x9b2Jc\nforged row"
    _, (message,) = tree(grove, text)
    ask("bookmarks", "add", message)
    assert ask.prints("bookmarks", "list") == f"{message}  user  a[2Jb2Jc forged row\n"
    printed = ask.prints("bookmarks", "list", "--json")
    assert (printed.strip().isprintable(), json.loads(printed)[0]["text"]) == (True, text)


def test_a_bar_is_drawn_on_a_terminal_and_leaves_the_results_alone(capsys, monkeypatch):
    def work():
        with progress_bar() as on_progress:
            on_progress(Progress("backing_up", 1, 4))
            print("result")
        return capsys.readouterr()

    assert work() == ("result\n", "")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(type(sys.stderr), "isatty", lambda _: True, raising=False)
    out, err = work()
    assert (out, "Backing up" in err, "25%" in err) == ("result\n", True, True)
