import json
import shutil
from types import SimpleNamespace

import pytest

from stargrove import Grove
from stargrove.archive.doctor import Doctor
from stargrove.interfaces.cli import run_command
from tests.rigs import damage
from tests.rigs.forest import raw_file, tree
from tests.rigs.home import move_home


@pytest.fixture
def grove(tmp_path, monkeypatch):
    """Closed, in the user's own folder, with a backup."""
    move_home(tmp_path, monkeypatch)
    with Grove() as grove:
        tree(grove, "Ferns like shade", "They do.")
        grove.backups.create()
    return grove


@pytest.fixture
def run(capsys):
    def run_json(*arguments, status=0):
        assert run_command([*map(str, arguments), "--json"], None) == status
        out, err = capsys.readouterr()
        assert len(err.splitlines()) == status
        return json.loads(out) if out else err

    return run_json


@pytest.fixture
def _without_llama(monkeypatch):
    monkeypatch.setattr(Doctor, "_llama", lambda _: "not asked")


def states(report):
    return {check["name"]: check["state"] for check in report["checks"]}


def test_all_is_well(grove, run, starter_models, monkeypatch):
    monkeypatch.setenv("STARGROVE_MODELS_DIR", str(starter_models))
    report = run("doctor")
    names = "file", "foreign_keys", "index", "folders", "disk", "backups", "agents", "models"
    names += ("llama_cpp",)
    assert (report["ok"], states(report)) == (True, dict.fromkeys(names, "ok"))


@pytest.mark.usefixtures("_without_llama")
def test_the_doctor_makes_no_data_folder(tmp_path, monkeypatch, run):
    home = move_home(tmp_path, monkeypatch)
    assert run("doctor")["ok"]
    assert not home.exists()


@pytest.mark.usefixtures("_without_llama")
def test_from_damage_back_to_health(grove, run):
    damage.garble_header(grove.data_dir / "stargrove.db")
    assert "stargrove backups restore" in run("sessions", status=1)
    found = states(run("doctor", status=1))
    assert (found["file"], found["index"], found["backups"]) == ("problem", "skipped", "ok")
    [backup], done = run("backups", "list"), run("backups", "restore")
    assert (done["restored"], done["kept"]["kind"]) == (backup["name"], "damaged")
    assert run("doctor")["ok"]
    assert len(run("sessions")) == 1
    run("backups", "remove", done["kept"]["name"])
    made = run("backups", "create")
    assert run("backups", "list") == [made, backup]
    run("backups", "restore", "--afresh")
    assert run("sessions") == []


@pytest.mark.usefixtures("_without_llama")
def test_each_fault_is_found_by_its_own_check(grove, run, monkeypatch):
    with raw_file(grove) as file:
        file.execute("INSERT INTO muted VALUES ('nobody')")
        file.execute("INSERT INTO passage_terms (rowid, terms) VALUES (1, 'stray')")
    damage.cut_short(grove.backups.list()[0].path)
    grove.models_dir.mkdir()
    (grove.models_dir / "broken.gguf").write_text("no model")
    (grove.data_dir.parent / ".dropbox.cache").mkdir()
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
    assert states(run("doctor", status=1)) == {
        "file": "ok",
        "foreign_keys": "problem",
        "index": "problem",
        "folders": "warning",
        "disk": "warning",
        "backups": "problem",
        "agents": "ok",
        "models": "problem",
        "llama_cpp": "ok",
    }


def test_folders_from_the_command_line(grove, run, tmp_path):
    assert "Dropbox syncs" in run("storage", "set", "data", tmp_path / "Dropbox", status=1)
    run("storage", "set", "backups", tmp_path / "Dropbox")
    run("storage", "set", "data", tmp_path / "disk")
    shown = run("storage", "show")
    assert shown["data"] == str(tmp_path / "disk" / "Stargrove")
    assert run("backups", "create")["path"].startswith(shown["backups"])
    assert min(shown["bytes"]["database"], shown["bytes"]["backups"]) > 100_000
    assert len(run("sessions")) == 1
