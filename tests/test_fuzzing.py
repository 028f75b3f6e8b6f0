"""Damage what Tegata wrote, in seeded ways. It must open as it was, or be refused in one clean line."""

import json
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import tegata
from tegata._support.files import check_outputs
from tegata.demo.faces import draw_face_region
from tegata.errors import GalleryError, PhotoError, TamperingError, TegataError
from tegata.gallery.sealing import Sealer
from tegata.images import encode_image, read_photo
from tegata.keys import Key, read_key, write_key
from tegata.regions import extract_region
from tegata.scrambling.encoding import decode, encode
from tegata.scrambling.recognition import header_file

KEY = Key("etc", bytes(range(32)))
FACE = draw_face_region(1)[:64, :64]
IMAGE, HEADER = encode(FACE, KEY, block=8, quality=None, preparation=("none", 1))
GALLERY = Path(__file__).parent / "gallery" / "synthetic-hands-v1.db"

ODD = ["", "0" * 3000, "00\n11", "\x1b[2J", "\ud800", "é", "../a", 0, -1, 2, 64, 10**30, True, 1.0, None]
VALUES = st.sampled_from(ODD) | st.recursive(
    st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=3,
)


def splices(length):
    """A place, how many bytes to take out there, and what to put in."""
    return st.tuples(st.integers(0, length), st.sampled_from([0, 1, 2, 16, length]), st.binary(max_size=4))


def spliced(content, splice):
    place, cut, insert = splice
    return content[:place] + insert + content[place + cut :]


def with_field(text, name, value):
    return json.dumps(json.loads(text) | {name: value})


def assert_clean(message):
    assert message.isprintable()
    assert len(message) < 500


@contextmanager
def may_refuse(kind):
    try:
        yield
    except kind as error:
        assert_clean(str(error))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds a key file, and an EtC face whose only header is the file beside it."""
    folder = tmp_path_factory.mktemp("fuzz")
    write_key(folder / "good.key", KEY)
    (folder / "face.png").write_bytes(encode_image(read_photo(IMAGE).pixels))
    return folder


def check_key(folder, content):
    (folder / "damaged.key").write_bytes(content)
    with may_refuse(TegataError):
        assert read_key(folder / "damaged.key", "etc") == KEY


@given(splice=splices(170))
@example(splice=(0, 170, b"[" * 4000))
def test_a_key_file_with_other_bytes(folder, splice):
    check_key(folder, spliced((folder / "good.key").read_bytes(), splice))


@given(name=st.sampled_from(["tegata-key", "purpose", "id", "secret", "more"]), value=VALUES)
@example(name="tegata-key", value="0" * 3000)
def test_a_key_file_with_another_field(folder, name, value):
    check_key(folder, with_field((folder / "good.key").read_text(), name, value).encode())


def check_etc(photo):
    with may_refuse(PhotoError):
        np.testing.assert_array_equal(decode(read_photo(photo), KEY)[0], FACE)
    with may_refuse(PhotoError):  # Matching has no key, and names the header's fields in its errors.
        assert_clean(str(extract_region(photo, cropped=True).scrambling))


@given(splice=splices(len(HEADER.to_json())))
@example(splice=(0, 0, b"[" * 8000))
def test_a_header_file_with_other_bytes(folder, splice):
    header_file(folder / "face.png").write_bytes(spliced(HEADER.to_json().encode(), splice))
    check_etc(folder / "face.png")


@pytest.mark.parametrize("name", json.loads(HEADER.to_json()))
def test_a_header_with_an_odd_field(name):
    for value in ODD:
        check_etc(encode_image(read_photo(IMAGE).pixels, comment=with_field(HEADER.to_json(), name, value)))


@given(name=st.sampled_from(list(json.loads(HEADER.to_json()))), value=VALUES)
def test_a_header_file_with_another_field(folder, name, value):
    header_file(folder / "face.png").write_text(with_field(HEADER.to_json(), name, value))
    check_etc(folder / "face.png")


@given(splice=splices(len(IMAGE)))
def test_an_etc_image_with_other_bytes(splice):
    with may_refuse(PhotoError):
        pixels, scrambled = decode(read_photo(spliced(IMAGE, splice)), KEY)
        assert scrambled.intact == np.array_equal(pixels, FACE)


@given(value=st.binary(), splice=splices(4124))
def test_a_sealed_value_opens_only_as_it_was(value, splice):
    sealer = Sealer(Key("gallery", KEY.secret), "00", "staff.db")
    sealed = sealer.seal(value, b"place")
    assert sealer.open(sealed, b"place") == value
    if (damaged := spliced(sealed, splice)) != sealed:
        with pytest.raises(TamperingError):
            sealer.open(damaged, b"place")


def contents_of(path):
    with tegata.Gallery(path, GALLERY.with_suffix(".test-key")) as gallery:
        return gallery.people()


@pytest.fixture(scope="module")
def people(folder):
    (folder / "whole.db").write_bytes(GALLERY.read_bytes())
    return contents_of(folder / "whole.db")


@pytest.mark.parametrize("column", ["gallery_id", "format", "key_id", "body"])
@pytest.mark.parametrize(
    "value", ["''", "'é'", "x''", "x'ff'", "CAST(x'ff' AS TEXT)", "hex(zeroblob(3000))", "-1", "0.5", "9e99"]
)
def test_a_head_with_an_odd_column(tmp_path, monkeypatch, column, value):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (path := tmp_path / "staff.db").write_bytes(GALLERY.read_bytes())
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f"UPDATE tegata_head SET {column} = {value}")
    for key in (GALLERY.with_suffix(".test-key"), None):
        with pytest.raises(GalleryError) as refusal, tegata.Gallery(path, key) as gallery:
            gallery.people()
        assert_clean(str(refusal.value))


# The file's header, the end of the first page with the tables' definitions, and anywhere.
PLACES = st.integers(0, 120) | st.integers(3600, 4095) | st.integers(0, GALLERY.stat().st_size - 1)


@given(place=PLACES, flip=st.integers(1, 255))
@example(place=3880, flip=128)
def test_a_gallery_with_another_byte(folder, people, place, flip):
    content = bytearray(GALLERY.read_bytes())
    content[place] ^= flip
    (folder / "damaged.db").write_bytes(content)
    if place >= 100:  # Past its header, a damaged gallery is still kept from being written over.
        with pytest.raises(TegataError, match="is a gallery"):
            check_outputs([folder / "damaged.db"])
    with may_refuse(GalleryError):
        assert contents_of(folder / "damaged.db") == people
