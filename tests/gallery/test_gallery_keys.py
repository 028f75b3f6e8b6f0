"""Making, finding and replacing a gallery's key."""

import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

import tegata
from tegata.errors import GalleryError, TegataError
from tegata.gallery.store import Transaction
from tegata.keys import Key, write_key


def names(*arguments):
    with tegata.Gallery(*arguments) as gallery:
        return [each.person for each in gallery.people()]


def make(palm, *arguments, **options):
    with tegata.Gallery(*arguments, cropped=True, **options) as gallery:
        gallery.enroll("alice", palm(1, 0))


def test_each_gallery_gets_a_private_key_and_is_found_by_it_when_moved(tmp_path, home, palm, caplog):
    for name in ("a.db", "b.db", "a.db"):
        make(palm, tmp_path / name)
    keys = list(home.rglob("keys/*"))
    assert [stat.S_IMODE(key.stat().st_mode) for key in keys] == [0o600, 0o600]
    assert caplog.text.count("Back it up") == 2
    assert names((tmp_path / "a.db").rename(tmp_path / "c.db")) == ["alice"]


def test_a_wrong_or_missing_key_is_an_error_and_makes_no_new_one(staff, location, tmp_path, home, palm):
    write_key(tmp_path / "other.key", Key.generate("gallery"))
    write_key(tmp_path / "etc.key", Key.generate("etc"))
    shutil.rmtree(home / "tegata")
    causes = {"other.key": "wrong key", "etc.key": "for 'etc'", "none.key": "cannot be opened", None: "--key"}
    for key, cause in causes.items():
        with pytest.raises(GalleryError, match=cause):
            make(palm, location, key and tmp_path / key)
    assert {key.name for key in tmp_path.rglob("*.key")} == {"other.key", "etc.key"}


@pytest.mark.parametrize("key", [None, "staff.key"])
def test_racing_creators_make_one_gallery_and_one_key(location, tmp_path, palm, key):
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda _: make(palm, location, key and tmp_path / key), range(6)))
    assert names(location, *tmp_path.rglob("*.key")) == ["alice"]


@pytest.mark.parametrize("way", ["default", "named", "environment"])
def test_a_failure_between_key_and_database_loses_nothing(location, tmp_path, palm, monkeypatch, way):
    key = tmp_path / "old.key" if way == "named" else None
    if way == "environment":
        monkeypatch.setenv("TEGATA_KEY_FILE", str(tmp_path / "old.key"))

    def fail(work):
        with monkeypatch.context() as patch:
            patch.setattr(Transaction, "set_head", None)
            with pytest.raises(TypeError):
                work()

    fail(lambda: make(palm, location, key))
    make(palm, location, key, create=way != "default")
    with tegata.Gallery(location, key) as gallery:
        fail(lambda: gallery.rekey(tmp_path / "new.key"))
    assert (tmp_path / "new.key").exists()
    assert names(location, key) == ["alice"]


def test_rekey_with_the_default_key_needs_no_further_step(staff, location, tmp_path, home, palm):
    (old,) = home.rglob("*.key")
    with tegata.Gallery(location) as other:
        other.rekey(tmp_path / "new.key")
    safe = (tmp_path / "new.key").rename(tmp_path / "safe.key")
    assert staff.identify(palm(1, 2)).person == "alice"
    assert staff.verify("bob", palm(2, 1))
    assert names(location) == names(location, safe) == ["alice", "bob"]
    with pytest.raises(GalleryError, match="wrong key"):
        names(location, old)


def test_rekey_with_a_named_key(location, tmp_path, home, palm):
    old, new = tmp_path / "old.key", tmp_path / "new.key"
    make(palm, location, old)
    with tegata.Gallery(location, old) as gallery, tegata.Gallery(location, old) as other:
        gallery.rekey(new)
        gallery.enroll("bob", palm(2, 0))
        with pytest.raises(GalleryError, match=r"Its key is in .*new\.key"):
            other.enroll("carol", palm(3, 0))
    assert names(location) == names(location, new) == ["alice", "bob"]
    assert not list(home.rglob("*.key"))


def test_the_environment_follows_rekeys_but_only_from_the_replaced_file(
    location, tmp_path, palm, monkeypatch
):
    monkeypatch.setenv("TEGATA_KEY_FILE", str(tmp_path / "0.key"))
    make(palm, location)
    for name in ("1.key", "2.key"):
        with tegata.Gallery(location) as gallery:
            gallery.rekey(tmp_path / name)
        assert names(location) == ["alice"]
    monkeypatch.setenv("TEGATA_KEY_FILE", str(shutil.copy(tmp_path / "0.key", tmp_path / "copy.key")))
    with pytest.raises(GalleryError, match="wrong key"):
        names(location)


def test_rekey_never_replaces_a_file(staff, location, home):
    (key,) = home.rglob("*.key")
    with pytest.raises(TegataError, match="exists already"):
        staff.rekey(key)
    assert names(location, key) == ["alice", "bob"]


def test_the_new_key_may_be_moved_to_the_file_that_the_environment_names(tmp_path, palm, monkeypatch, caplog):
    monkeypatch.setenv("TEGATA_KEY_FILE", str(tmp_path / "staff.key"))
    make(palm, tmp_path / "staff.db")
    with tegata.Gallery(tmp_path / "staff.db") as gallery:
        gallery.rekey(tmp_path / "new.key")
    (tmp_path / "new.key").replace(tmp_path / "staff.key")
    assert names(tmp_path / "staff.db") == ["alice"]
    assert "replaced" not in caplog.text
