"""What format 2 keeps, and how a gallery of format 1 gets there."""

import hmac
import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from hypothesis import given
from hypothesis import strategies as st

import tegata
from tegata.demo.faces import draw_face
from tegata.demo.hands import draw_hand
from tegata.errors import StoreError, TamperingError
from tegata.gallery import Member
from tegata.gallery.names import folded
from tegata.gallery.store import Transaction, open_store
from tegata.gallery.store.sqlite import SqliteStore
from tegata.images import read_photo
from tegata.keys import read_key

FIRST = Path(__file__).with_name("synthetic-hands-v1.db")
KEY = FIRST.with_suffix(".test-key")
PEOPLE = [Member("alice", 2), Member("花子", 1)]


@pytest.fixture
def old(location):
    """The committed gallery of format 1, in either store."""
    source, target = open_store(FIRST), open_store(location)
    target.make()
    with source.transaction(write=False) as read, target.transaction(write=True) as written:
        written.create_tables()
        written.set_head(read.head())
        written.insert(dict(read.rows()))
    target.close()
    with tegata.Gallery(location, KEY) as gallery:
        yield gallery


def format_of(gallery):
    with gallery.vault.reading() as contents:
        return contents.state.format


def answers(gallery):
    probes = draw_hand(1, 2), draw_hand(2, 1)
    return gallery.people(), gallery.verify("alice", probes[0]), gallery.verify("花子", probes[1])


def records_of(gallery, person):
    with gallery.vault.reading() as contents:
        return list(contents.records(contents.samples_of(person)))


def test_the_first_write_migrates_and_changes_no_answer(old):
    before = answers(old)
    assert (format_of(old), before[0], all(before)) == (1, PEOPLE, True)
    old.enroll("Bob", draw_hand(3))
    assert format_of(old) == 2
    assert old.remove("Bob") == Member("Bob", 1)
    assert answers(old) == before
    assert [(each.enrolled, each.surround.placement) for each in records_of(old, "alice")] == [
        (None, None)
    ] * 2


def test_a_migration_that_fails_leaves_format_1_whole(old, monkeypatch):
    def full(*_):
        raise StoreError("full")

    before = answers(old)
    with monkeypatch.context() as patch:
        patch.setattr(Transaction, "set_head", full)
        with pytest.raises(StoreError):
            old.remove("alice")
    assert (format_of(old), answers(old)) == (1, before)


def test_a_host_cannot_pass_one_format_off_as_the_other(old):
    with old.vault.store.transaction(write=True) as transaction:
        transaction.set_head(transaction.head()._replace(format=2))
    with pytest.raises(TamperingError):
        old.people()


@pytest.mark.parametrize("upgraded", [False, True])
def test_a_read_only_gallery_of_format_1_verifies_identifies_and_lists(
    tmp_path, monkeypatch, upgrade, upgraded
):
    connect, path = SqliteStore._connect, shutil.copy(FIRST, tmp_path)
    monkeypatch.setattr(
        SqliteStore, "_connect", lambda self: connect(self, "ro")
    )  # Permissions do not bind root.
    monkeypatch.setattr("tegata.gallery.search.SHORT_LIST", 2)
    if upgraded:
        upgrade()
    with tegata.Gallery(path, KEY) as gallery:
        assert all(answers(gallery))
        assert [gallery.identify(draw_hand(person, 2)).person for person in (1, 2, 3)] == [
            "alice",
            "花子",
            None,
        ]
        with pytest.raises(StoreError):
            gallery.remove("alice")
    assert Path(path).read_bytes() == FIRST.read_bytes()


@pytest.mark.parametrize(("modality", "photo"), [("palm", draw_hand(1)), ("face", draw_face(1))])
def test_a_record_keeps_the_time_the_place_and_a_faces_colour(tmp_path, modality, photo):
    with tegata.Gallery(tmp_path / "a.db", modality=modality, matcher="poc") as gallery:
        gallery.enroll("ann", photo)
        (record,), found = records_of(gallery, "ann"), gallery.examine(photo).region
    assert abs(datetime.fromisoformat(record.enrolled) - datetime.now(UTC)).total_seconds() < 600
    np.testing.assert_equal(vars(record.detection), vars(found.detection))
    np.testing.assert_equal(vars(record.surround), vars(found.surround))
    assert record.surround.placement.photo_size == photo.shape[1::-1]
    assert (record.surround.colour is not None) == (modality == "face")


def test_format_2_is_as_documented(tmp_path):
    with tegata.Gallery(tmp_path / "a.db", KEY, create=True) as gallery:
        gallery.enroll("Zoë D\u2019Arc", draw_hand(1))
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        gallery_id, version, body = database.execute(
            "SELECT gallery_id, format, body FROM tegata_head"
        ).fetchone()
        rows = dict(database.execute("SELECT id, body FROM tegata_rows"))
    sealing, names = (
        read_key(KEY, "gallery").derive(each, gallery_id.encode()) for each in ("1/sealing", "1/names")
    )

    def unseal(body, binding):
        padded = AESGCM(sealing).decrypt(body[-12:], body[:-12], binding)
        return padded[4 : 4 + int.from_bytes(padded[:4])]

    number = int.from_bytes(hmac.digest(names, b"zoedarc", "sha256")) % 1024
    shelf = b"s" + bytes.fromhex(json.loads(unseal(body, b"head/2"))["shelves"][number])
    ((person, id, _),) = json.loads(unseal(rows[shelf], shelf))
    row = b"r" + bytes.fromhex(id)
    facts, _, grey = unseal(rows[row], row + person.encode()).partition(b"\n")
    assert (version, json.loads(facts)["grey_bytes"], read_photo(grey).pixels.shape) == (
        2,
        len(grey),
        (240, 240),
    )


@pytest.mark.parametrize(
    "spellings",
    [
        ("Ann", "Ann ", "ann", "\uff21\uff4e\uff4e", "A\u200bnn"),
        ("D'Angelo", "D\u2019Angelo", "d\u02bcangelo"),
        ("山田 花子", "山田\u3000花子"),
        ("Straße", "STRASSE", "STRA\u1e9eE"),
        ("ნინო", "ნინო".upper()),
        ("I\u015f\u0131k", "I\u015eIK"),
    ],
)
def test_spellings_of_a_name_share_its_folded_form(spellings):
    assert len(set(map(folded, spellings))) == 1
    assert folded(spellings[0])


@given(st.text(st.characters(max_codepoint=0x17F), max_size=8))
def test_folding_ignores_case_and_spaces(name):
    assert folded(name) == folded(f" {name.lower()} ")
