"""What the host of the database can read, and what becomes of its changes."""

import hashlib
import hmac
import itertools
import json
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

import tegata
from tegata.demo.hands import draw_hand
from tegata.errors import GalleryError, TamperingError, UnknownPersonError
from tegata.gallery import Member
from tegata.gallery.records import NewSample
from tegata.gallery.store import open_store
from tegata.images import encode_image, read_photo
from tegata.keys import read_key
from tegata.matching import create_matcher

FIXTURE = Path(__file__).with_name("synthetic-hands-v1.db")
FIXTURE_KEY = FIXTURE.with_suffix(".test-key")


@pytest.fixture
def host(location):
    """The database as one without the key sees it."""

    class Host:
        store = open_store(location)

        def dump(self):
            with self.store.transaction(write=False) as transaction:
                return transaction.head(), dict(transaction.rows())

        def load(self, head, rows):
            with self.store.transaction(write=True) as transaction:
                transaction.set_head(head)
                transaction.execute("DELETE FROM tegata_rows")
                transaction.insert(rows)

    yield Host()
    Host.store.close()


def runs(data, length):
    return {data[start : start + length] for start in range(len(data) - length + 1)}


def test_no_name_and_no_pixel_run_is_in_the_bytes(staff, location, host, palm):
    name, region = "Zoë Yamamoto", palm(3, 0)
    staff.enroll(name, region)
    head, rows = host.dump()
    stored = b"".join([head.body, *rows, *rows.values()])
    if location.endswith(".db"):
        stored = b"".join(path.read_bytes() for path in Path(location).parent.glob("staff.db*"))
    assert not any(
        text.encode(codec) in stored for text in ("Yamamoto", "alice") for codec in ("utf-8", "utf-16-le")
    )
    plain = region.tobytes(), encode_image(region), create_matcher().template(region).tobytes()
    telling = {run for each in plain for run in runs(each, 8) if len(set(run)) > 4}
    assert len(telling) > 20_000
    assert telling.isdisjoint(runs(stored, 8))


def use_every_row(location, tmp_path):
    with tegata.Gallery(location) as gallery:
        gallery.rekey(tmp_path / "never.key")


def test_any_changed_swapped_or_deleted_row_is_an_error(staff, location, host, tmp_path):
    head, rows = host.dump()
    changed = [rows | {id: bytes([body[0] ^ 1]) + body[1:]} for id, body in rows.items()]
    emptied = [rows | {id: b""} for id in rows]
    deleted = [{id: rows[id] for id in rows if id != lost} for lost in rows]
    swapped = [rows | {a: rows[b], b: rows[a]} for a, b in itertools.pairwise(sorted(rows))]
    for altered in changed + emptied + deleted + swapped:
        host.load(head, altered)
        with pytest.raises(TamperingError):
            use_every_row(location, tmp_path)
    assert not (tmp_path / "never.key").exists()


def test_swapped_templates_give_no_decision(staff, host, palm):
    head, rows = host.dump()
    ids = [id for id in rows if id.startswith(b"t")]
    host.load(head, rows | {a: rows[b] for a, b in zip(ids, ids[1:] + ids[:1], strict=True)})
    with pytest.raises(TamperingError):
        staff.verify("bob", palm(1, 2))
    with pytest.raises(TamperingError):
        staff.identify(palm(1, 2))


def test_an_altered_head_is_an_error(staff, location, host):
    head, rows = host.dump()
    for change in ({"body": head.body[::-1]}, {"gallery_id": "0" * 16}, {"key_id": "../x"}, {"format": 3}):
        host.load(head._replace(**change), rows)
        with pytest.raises(GalleryError):
            staff.people()
        with pytest.raises(GalleryError):
            tegata.Gallery(location)


def test_replayed_rows_do_not_bring_a_person_back(staff, host, palm):
    old_head, old_rows = host.dump()
    staff.remove("alice")
    head, rows = host.dump()
    host.load(head, rows | old_rows)
    assert not staff.identify(palm(1, 2))
    with pytest.raises(UnknownPersonError):
        staff.verify("alice", palm(1, 2))
    host.load(old_head, rows)
    with pytest.raises(TamperingError):
        staff.verify("alice", palm(1, 2))


def test_notes_survive_rekey_and_cannot_be_replayed(staff, host, tmp_path):
    def keep(value):
        with staff.vault.writing() as contents:
            contents.set_note("tokens", value)
        id = b"n" + bytes.fromhex(contents.state.notes["tokens"])
        return id, host.dump()[1][id]

    (_, old), (id, _) = keep(b"old"), keep(b"new")
    head, rows = host.dump()
    host.load(head, rows | {id: old})
    with pytest.raises(TamperingError), staff.vault.reading() as contents:
        contents.note("tokens")
    host.load(head, rows)
    staff.rekey(tmp_path / "new.key")
    with staff.vault.reading() as contents:
        assert contents.note("tokens") == b"new"


def test_no_deleted_row_can_be_opened_from_the_file_while_others_have_it_open(tmp_path, palm):
    path, template = tmp_path / "staff.db", create_matcher().template(palm(1, 0))
    names, rng = [f"person {number}" for number in range(120)], random.Random(0)

    def nonces():
        return {body[-12:] for (body,) in other.execute("SELECT body FROM tegata_rows")}

    with tegata.Gallery(path) as gallery:
        gallery.create()
        with gallery.vault.writing() as contents:  # Of many sizes, so that SQLite has pages to rearrange.
            contents.add({n: [NewSample("", n, bytes(rng.randrange(30_000)), template, b"")] for n in names})
        with closing(sqlite3.connect(path)) as other:
            before = nonces()
            for name in rng.sample(names, 60):
                gallery.remove(name)
            assert other.execute("PRAGMA freelist_count").fetchone() == (0,)
            gone = before - nonces()
            stored = b"".join(file.read_bytes() for file in tmp_path.glob("staff.db*"))
    assert len(gone) >= 180
    assert not any(nonce in stored for nonce in gone)


def test_the_gallery_of_format_1_keeps_opening(tmp_path):
    with tegata.Gallery(shutil.copy(FIXTURE, tmp_path), FIXTURE_KEY) as gallery:
        assert gallery.people() == [Member("alice", 2), Member("花子", 1)]
        assert gallery.verify("alice", draw_hand(1, 2))
        assert gallery.identify(draw_hand(2, 1)).person == "花子"
        assert not gallery.identify(draw_hand(3))
        with gallery.vault.writing(current=True) as contents:
            assert not contents.is_stale
        assert gallery.verify("alice", draw_hand(1, 2))


def test_the_format_is_as_documented():
    with closing(sqlite3.connect(f"{FIXTURE.as_uri()}?mode=ro", uri=True)) as database:
        gallery_id, body = database.execute("SELECT gallery_id, body FROM tegata_head").fetchone()
        rows = dict(database.execute("SELECT id, body FROM tegata_rows"))
    key = read_key(FIXTURE_KEY, "gallery")

    def unseal(body, binding):
        padded = AESGCM(key.derive("1/sealing", gallery_id.encode())).decrypt(body[-12:], body[:-12], binding)
        return padded[4 : 4 + int.from_bytes(padded[:4])]

    number = (
        int.from_bytes(hmac.digest(key.derive("1/names", gallery_id.encode()), b"alice", "sha256")) % 1024
    )
    shelf = b"s" + bytes.fromhex(json.loads(unseal(body, b"head/1"))["shelves"][number])
    person, sample, digest = json.loads(unseal(rows[shelf], shelf))[0]
    record = b"r" + bytes.fromhex(sample)
    pixels = read_photo(unseal(rows[record], record + b"alice")[36:]).pixels
    assert (person, pixels.shape, digest) == ("alice", (240, 240), hashlib.sha256(pixels).hexdigest()[:32])
