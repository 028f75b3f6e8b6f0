"""Handing a gallery to another process."""

import pickle

import pytest

import tegata
from tegata.errors import GalleryError
from tegata.gallery.store import open_store
from tegata.keys import Key, read_key


def test_a_pickle_opens_the_gallery_from_any_folder_and_holds_no_key(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tegata.Gallery("staff.db", "staff.key", cropped=True) as gallery:
        before = pickle.dumps(gallery)
        gallery.create()
        assert pickle.dumps(gallery) == before  # Made when there was no key yet.
    assert read_key("staff.key", "gallery").secret not in before
    monkeypatch.chdir(tmp_path.parent)
    with pickle.loads(before) as copy:
        assert copy.pipeline().cropped


def test_a_key_in_memory_is_not_pickled(tmp_path):
    with pytest.raises(GalleryError, match="path of a key file"):
        pickle.dumps(tegata.Gallery(tmp_path / "staff.db", Key.generate("gallery")))


def test_a_url_keeps_its_options_but_is_refused_with_a_password():
    location = open_store("postgresql://a%20b@localhost:5/staff?sslmode=require").location()
    assert "sslmode=require" in location
    assert open_store(location).name == "postgresql://a%20b@localhost:5/staff"
    with pytest.raises(GalleryError, match="PGPASSWORD") as refusal:
        open_store("postgresql://ann:hunter2@localhost/staff").location()
    assert "hunter2" not in str(refusal.value)
