import os

import pytest

from tegata.errors import TegataError
from tegata.keys import Key, read_key, write_key


@pytest.fixture
def saved(tmp_path):
    key, path = Key.generate("etc"), tmp_path / "new" / "a.key"
    write_key(path, key)
    return key, path


def test_a_key_is_private_and_never_replaced(saved):
    key, path = saved
    assert os.name != "posix" or path.stat().st_mode & 0o777 == 0o600
    with pytest.raises(TegataError, match="exists already"):
        write_key(path, Key.generate("etc"))
    assert read_key(path, "etc") == key
    assert repr(key) == "Key(purpose='etc')"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_key_survives_an_editor(saved, encoding):
    key, path = saved
    path.write_bytes((path.read_text() + "\n").replace("\n", "\r\n").encode(encoding))
    assert read_key(path, "etc") == key


def test_a_key_serves_one_purpose(saved):
    key, path = saved
    with pytest.raises(TegataError, match="is for 'etc', not for 'gallery'"):
        read_key(path, "gallery")
    assert Key("gallery", key.secret).derive("x") != key.derive("x")


def test_damage_is_named(saved):
    key, path = saved
    text = path.read_text()
    for content, cause in [
        (text.replace(key.secret.hex(), "0" * 64), "altered"),
        (text.replace(": 1,", ": 2,"), "version 2"),
        (text[:40], "not a Tegata key"),
        ("[]", "not a Tegata key"),
    ]:
        path.write_text(content)
        with pytest.raises(TegataError, match=cause):
            read_key(path, "etc")
