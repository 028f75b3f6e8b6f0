import pytest

from tegata.errors import TegataError
from tegata.files import open_atomic, refuse_overwriting


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "result"
    path.write_bytes(b"old")

    def write_half():
        with open_atomic(path) as file:
            file.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with (
        pytest.raises(TegataError, match="result: cannot be written"),
        open_atomic(tmp_path / "file" / "result"),
    ):
        pass


def test_an_input_is_recognised_under_another_name(tmp_path):
    (tmp_path / "photo").touch()
    (tmp_path / "link").symlink_to("photo")
    refuse_overwriting([tmp_path / "photo", tmp_path / "missing"], [tmp_path / "new"])
    with pytest.raises(TegataError, match="is an input"):
        refuse_overwriting([tmp_path / "link"], [tmp_path / "photo"])


def test_an_input_is_recognised_behind_a_folder_that_is_yet_to_be_made(tmp_path):
    (tmp_path / "photo").touch()
    with pytest.raises(TegataError, match="is an input"):
        refuse_overwriting([tmp_path / "photo"], [tmp_path / "new" / ".." / "photo"])
