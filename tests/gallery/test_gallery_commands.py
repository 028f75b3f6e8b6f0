"""The gallery from the command line."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import tegata
from tegata.cli import run
from tegata.demo.hands import draw_hand
from tegata.images import write_image


@pytest.fixture(scope="module")
def hands(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hands")
    for name, person, shot in (("in/alice/0", 1, 0), ("in/bob/0", 2, 0), ("alice", 1, 1), ("eve", 3, 0)):
        write_image(folder / f"{name}.jpg", draw_hand(person, shot))
    return folder


@pytest.fixture
def call(capsys, hands, monkeypatch):
    monkeypatch.chdir(hands)
    return lambda *arguments: (run([str(each) for each in arguments]), *capsys.readouterr())


def test_from_enrolment_to_removal(call, tmp_path):
    def ask(*arguments):
        status, out, _ = call(*arguments, "--json")
        return status, json.loads(out)

    assert call("enroll", "--from", "in")[:2] == (0, "Enrolled 2 people, adding 2 samples\n")
    assert ask("enroll", "bob", "in/bob/0.jpg") == (0, {"person": "bob", "samples": 1, "added": 0})
    assert call("rekey", tmp_path / "new.key")[0] == 0
    status, decision = ask("verify", "alice", "alice.jpg")
    assert (status, list(decision)) == (0, ["match", "score", "threshold", "fmr"])
    assert [call("verify", name, "alice.jpg")[0] for name in ("bob", "carol")] == [1, 2]
    status, answers = ask("identify", "alice.jpg", "./missing.jpg", "eve.jpg")
    assert status == 2
    assert [(each["photo"], each["person"], "error" in each) for each in answers] == [
        ("alice.jpg", "alice", False),
        ("./missing.jpg", None, True),
        ("eve.jpg", None, False),
    ]
    assert [call("identify", "alice.jpg", *more)[0] for more in ([], ["eve.jpg"])] == [0, 1]
    assert call("remove", "alice")[0] == 0
    assert ask("list") == (0, [{"person": "bob", "samples": 1}])


@pytest.mark.parametrize("command", ["list", "verify a eve.jpg", "identify eve.jpg", "remove a", "rekey k"])
def test_only_enroll_makes_a_gallery(call, command, tmp_path):
    status, _, error = call(*command.split(), "--gallery", tmp_path / "typo.db")
    assert (status, "no gallery" in error, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.parametrize("arguments", ["", "alice", "alice --from in", "alice eve.jpg --identity x"])
def test_enroll_wants_a_person_or_a_folder(call, arguments):
    assert "Give either" in call("enroll", *arguments.split())[2]


def test_what_a_glob_brings_along_is_passed_over_but_no_other_file(call):
    strays = ["Thumbs.db", "alice.jpg.etc.json"]
    assert call("enroll", "alice", "in/alice/0.jpg", *strays)[0] == 0
    status, out, _ = call("identify", *strays, "alice.jpg", "--json")
    assert (status, [each["photo"] for each in json.loads(out)]) == (0, ["alice.jpg"])
    assert [call("identify", *paths)[0] for paths in (strays, ["alice.jpg", "notes.txt"])] == [2, 2]


@pytest.mark.parametrize(
    ("arguments", "cause"), [("alice.jpg eve.jpg", "not a name"), ("alice in", "--from")]
)
def test_a_forgotten_name_or_a_folder_for_a_photo_enrols_nobody(call, home, arguments, cause):
    status, _, error = call("enroll", *arguments.split())
    assert (status, cause in error, home.exists()) == (2, True, False)


def test_a_file_that_is_no_gallery_is_left_alone(call, tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE accounts (name)")
    (tmp_path / "byte").write_text("x")
    for path in (tmp_path / "other.db", tmp_path / "byte", Path("eve.jpg")):
        before = path.read_bytes()
        assert "not a Tegata gallery" in call("enroll", "alice", "alice.jpg", "--gallery", path)[2]
        assert path.read_bytes() == before
    assert "not a Tegata gallery" in call("list", "--gallery", tmp_path)[2]


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@/staff?host={}",
        "postgresql:///staff?host={}&password=hunter2",
        "postgresql://me:x@hunter2@/staff?host={}",
        "postgresql:///staff?host={}&user=me@corp&password=hunter2",
        "postgresql://?host={}&password=x@hunter2",
        "postgresql://me:hunter2/x@/staff?host={}",
        "postgresql://me:hunter2%zz@/staff?host={}",
        "postgresql:/me:hunter2@host/staff",
        "dbname=staff password=hunter2",
        "mysql://me:hunter2@host/staff",
    ],
)
def test_passwords_stay_out_of_messages(call, url, tmp_path):
    status, _, error = call("list", "--gallery", url.format(tmp_path))
    assert (status, "URL" in error, "hunter2" in error) == (2, True, False)


def test_a_missing_driver_names_its_install_command(call, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert 'pip install ".[postgres]"' in call("list", "--gallery", f"postgresql:///x?host={tmp_path}")[2]


def test_commands_that_match_nothing_import_no_numpy(tmp_path, palm):
    with tegata.Gallery(tmp_path / "a.db", cropped=True) as gallery:
        gallery.enroll("ann", palm(1, 0))
    script = """
import sys
from tegata.cli import run
for command in ("list", "events", "rename ann bea", "backup a.bak", "remove bea", "rekey new.key"):
    assert not run([*command.split(), "--gallery", "a.db"])
    assert "numpy" not in sys.modules, command
"""
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
