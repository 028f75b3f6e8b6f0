"""Backups that can be restored, and places that are not mistaken."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

import tegata
from tegata import Gallery, TegataError
from tegata._support.files import sqlite_uri
from tegata.access.replays import use_up
from tegata.cli import run
from tegata.errors import GalleryError, TamperingError
from tegata.gallery import Member
from tegata.gallery.events import EventLog
from tegata.gallery.outbox import Outbox
from tegata.images import write_image
from tegata.keys import read_key

STAFF = [Member("alice", 2), Member("bob", 1)]


def test_a_backup_is_renewed_names_its_key_and_crosses_to_either_store(
    staff, location, palm, tmp_path, request
):
    staff.backup(file := tmp_path / "backups" / "staff.bak")
    staff.rekey(tmp_path / "new.key")
    made = staff.backup(file)
    assert (made.people, made.samples, made.key_id) == (2, 3, read_key(tmp_path / "new.key", "gallery").id)
    assert (read_key(made.key, "gallery").id, list(file.parent.iterdir())) == (made.key_id, [file])
    targets = [tmp_path / "restored.db"]
    if location.startswith("postgres"):
        targets.append(request.getfixturevalue("new_database")())
    for target in targets:
        assert Gallery.restore(file, target).brought_back == ["alice", "bob"]
        with Gallery(target, tmp_path / "new.key") as restored:
            assert (restored.people(), restored.events()) == (STAFF, staff.events())
            assert restored.identify(palm(1, 2)) == staff.identify(palm(1, 2))


def test_a_restore_names_who_comes_and_goes_and_undoes_no_revocation_or_rekey(
    staff, location, palm, tmp_path
):
    access = tegata.Access(staff)
    (ended, old), (_, kept) = access.create_token("admin"), access.create_token("terminal")
    staff.backup(file := tmp_path / "staff.bak")
    access.revoke(ended.id)
    _, later = access.create_token("terminal")
    staff.remove("alice")
    staff.enroll("carol", palm(3))
    staff.rekey(tmp_path / "new.key")
    with pytest.raises(TegataError, match="Add --force"):
        Gallery.restore(file, location)
    done = Gallery.restore(file, location, tmp_path / "new.key", force=True)
    assert (done.brought_back, done.lost, done.key) == (["alice"], ["carol"], str(tmp_path / "new.key"))
    assert [bool(access.recognise(token)) for token in (old, kept, later)] == [False, True, True]
    assert [staff.identify(palm(person, 2)).person for person in (1, 3)] == ["alice", None]
    assert [grant.role for grant in Gallery.restore(file, tmp_path / "elsewhere.db").tokens] == ["terminal"]


def test_a_restore_keeps_what_the_door_has_learnt_and_owes_what_follows(staff, location, palm, tmp_path):
    staff.backup(file := tmp_path / "staff.bak")
    staff.keep_events(3650)
    staff.enroll("carol", palm(3))
    mark = bytes([20]) + bytes(range(30))
    with staff.vault.writing() as contents:
        Outbox(contents).save()
        assert [use_up(contents, name, mark) for name in ("alice", "carol")] == [True, True]
    assert Gallery.restore(file, location, force=True).gallery == staff.name
    staff.remove("bob")
    with staff.vault.writing() as contents:
        assert (EventLog(contents).days, Outbox(contents).owed()) == (3650, 1)
        assert [use_up(contents, name, mark) for name in ("alice", "carol")] == [False, True]


@pytest.mark.parametrize("damaged", ["streams/", "events", "outbox", "tokens", "shelf"])
def test_one_damaged_row_costs_a_restore_nothing_else(staff, location, palm, tmp_path, damaged):
    mark = bytes([20]) + bytes(range(30))
    tegata.Access(staff).create_token("admin")
    with staff.vault.writing() as contents:
        use_up(contents, "alice", mark)
    staff.backup(file := tmp_path / "staff.bak")
    staff.keep_events(3650)
    staff.enroll("carol", palm(3))
    with staff.vault.writing() as contents:
        Outbox(contents).save()
        rows = [id for name, id in contents.state.notes.items() if name.startswith(damaged)]
        if damaged == "shelf":
            shelves = enumerate(contents.state.shelves)
            rows = [id for at, id in shelves if id and contents.shelves.samples(at)[-1].person != "carol"]
        contents.transaction.delete(kind + bytes.fromhex(id) for id in rows for kind in (b"n", b"s"))
    done = Gallery.restore(file, location, force=True)
    assert (done.lost, len(done.tokens)) == (["carol"], damaged == "tokens")
    with staff.vault.writing() as contents:
        assert (EventLog(contents).days, Outbox(contents).exists) == (
            90 if damaged == "events" else 3650,
            True,
        )
        assert not use_up(contents, "alice", mark)


def test_a_restore_keeps_the_traces_of_one_whose_name_was_respelt(staff, location, tmp_path):
    staff.backup(file := tmp_path / "staff.bak")
    staff.rename("alice", "Alice")
    with staff.vault.writing() as contents:
        assert use_up(contents, "Alice", mark := bytes([20]) + bytes(range(30)))
    Gallery.restore(file, location, force=True)
    with staff.vault.writing() as contents:
        assert not use_up(contents, "alice", mark)


def test_a_restore_replaces_another_gallery_only_if_that_is_empty(staff, palm, tmp_path):
    staff.backup(file := tmp_path / "staff.bak")
    with Gallery(path := tmp_path / "other.db", cropped=True) as other:
        other.enroll("carol", palm(3))
        with pytest.raises(TegataError, match=r"other\.db: this is another gallery"):
            Gallery.restore(file, path, force=True)
        other.remove("carol")
    assert Gallery.restore(file, path, force=True).brought_back == ["alice", "bob"]


def test_a_backup_replaces_nothing_but_its_own_kind(staff, palm, tmp_path):
    staff.backup(used := tmp_path / "used.db")
    with (
        Gallery(used) as gallery,
        Gallery(tmp_path / "other.db", tmp_path / "other.key", cropped=True) as other,
    ):
        gallery.remove("bob")
        other.enroll("carol", palm(3))
        other.backup(tmp_path / "other.bak")
    for name in (
        "used.db",
        "other.db",
        "other.key",
        "other.bak",
        *["staff.db"] * (tmp_path / "staff.db").exists(),
    ):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(TegataError, match="would be lost"):
            staff.backup(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_damage_stops_a_backup_and_a_restore_before_anything_is_replaced(staff, location, tmp_path):
    staff.backup(file := tmp_path / "staff.bak")
    good = file.read_bytes()
    with closing(sqlite3.connect(shutil.copy(file, tmp_path / "bad.bak"), isolation_level=None)) as bad:
        bad.execute("DELETE FROM tegata_rows WHERE hex(id) LIKE '72%'")
    with pytest.raises(TamperingError, match=r"bad\.bak"):
        Gallery.restore(tmp_path / "bad.bak", location, force=True)
    with staff.vault.writing() as contents:
        contents.check()
        contents.transaction.execute("DELETE FROM tegata_rows WHERE id < ?", [b"s"])
    with pytest.raises(TamperingError):
        staff.backup(file)
    assert file.read_bytes() == good
    Gallery.restore(file, location, force=True)
    assert staff.backup(file).samples == 3


CRASH = """
import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
database.executescript("PRAGMA cache_size = 1; BEGIN; DELETE FROM tegata_rows;")
os._exit(0)
"""


@pytest.mark.parametrize("damage", ["crash", "crash and loss", "cut", "overwritten"])
def test_a_restore_mends_a_wrecked_file(tmp_path, palm, damage):
    with Gallery(path := tmp_path / "staff.db", cropped=True) as gallery:
        gallery.enroll("alice", palm(1))
        gallery.backup(tmp_path / "staff.bak")
        gallery.enroll("bob", palm(2))
    if damage.startswith("crash"):
        subprocess.run([sys.executable, "-c", CRASH, path], check=True)
        assert Path(f"{path}-journal").exists()
    if damage == "crash and loss":
        path.unlink()
    elif damage != "crash":
        path.write_bytes(path.read_bytes()[:9000] if damage == "cut" else b"x" * 9000)
    Gallery.restore(tmp_path / "staff.bak", path, force=True)
    with Gallery(path) as gallery:
        assert (gallery.people(), gallery.backup(tmp_path / "staff.bak").samples) == ([Member("alice", 1)], 1)
    assert len(list(tmp_path.glob("*.damaged-*"))) == (damage in ("cut", "overwritten"))


def test_a_restore_spares_a_key_and_says_which_one_it_lacks(tmp_path, palm):
    with Gallery(tmp_path / "a.db", key := tmp_path / "a.key", cropped=True) as gallery:
        gallery.enroll("alice", palm(1))
        made = gallery.backup(tmp_path / "a.bak")
    with pytest.raises(GalleryError, match=made.key_id):
        Gallery.restore(made.file, tmp_path / "b.db")
    with pytest.raises(TegataError, match="this is a key"):
        Gallery.restore(made.file, key, key, force=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.bak", "a.db", "a.key"]


def test_a_missing_gallery_gives_no_backup(tmp_path, capsys):
    assert run(["backup", str(tmp_path / "a.bak"), "--gallery", str(tmp_path / "typo.db")]) == 2
    assert ("no gallery" in capsys.readouterr().err, list(tmp_path.iterdir())) == (True, [])


def test_a_new_gallery_is_announced_and_needs_leave_under_a_key_that_exists(
    location, tmp_path, palm, caplog, capsys
):
    write_image(photo := tmp_path / "a.png", palm(1))
    enroll = ["enroll", "alice", str(photo), "--cropped", "--key", str(tmp_path / "a.key"), "--gallery"]
    assert run([*enroll, str(tmp_path / "first.db")]) == 0
    assert f"Made a new gallery, {tmp_path / 'first.db'}." in caplog.text
    for command in ([*enroll, location], ["serve", "--port", "0", *enroll[3:], location]):
        assert (run(command), "add --create" in capsys.readouterr().err) == (2, True)
    assert not (tmp_path / "staff.db").exists()
    assert run([*enroll, location, "--create"]) == 0


def test_an_unreadable_subfolder_fails_alone(tmp_path, palm, monkeypatch):
    def iterdir(folder, listing=Path.iterdir):  # Permissions do not bind root.
        if folder.name == "bob":
            raise PermissionError(13, "Permission denied")
        return listing(folder)

    for person, name in enumerate(("alice", "bob", "carol")):
        write_image(tmp_path / "in" / name / "0.png", palm(person))
    monkeypatch.setattr(Path, "iterdir", iterdir)
    with Gallery(tmp_path / "a.db", cropped=True) as gallery:
        result = gallery.enroll_folder(tmp_path / "in")
    assert [each.person for each in result.enrolled + result.failed] == ["alice", "carol", "bob"]


def test_a_windows_share_has_no_authority_in_its_uri():
    assert sqlite_uri(PureWindowsPath(r"\\host\share\a b.db")) == "file:////host/share/a%20b.db"
    assert sqlite_uri(PureWindowsPath(r"C:\a.db")) == "file:///C:/a.db"
