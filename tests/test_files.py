import shutil
from pathlib import Path

import pytest

from tegata._support.files import check_outputs, open_atomic
from tegata.cli import run
from tegata.demo.hands import draw_hand
from tegata.errors import TegataError
from tegata.images import write_image
from tegata.keys import Key, write_key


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
    check_outputs([tmp_path / "new"], inputs=[tmp_path / "photo", tmp_path / "missing"])
    with pytest.raises(TegataError, match="is an input"):
        check_outputs([tmp_path / "photo"], inputs=[tmp_path / "link"])


def test_an_input_is_recognised_behind_a_folder_that_is_yet_to_be_made(tmp_path):
    (tmp_path / "photo").touch()
    with pytest.raises(TegataError, match="is an input"):
        check_outputs([tmp_path / "new" / ".." / "photo"], inputs=[tmp_path / "photo"])


def save_key(path, change=str, encoding="utf-8"):
    write_key(path, Key.generate("etc"))
    path.write_text(change(path.read_text()), encoding)


GALLERY = Path(__file__).parent / "gallery" / "synthetic-hands-v1.db"
KEPT = {
    "key": save_key,
    "key in UTF-16": lambda path: save_key(path, encoding="utf-16"),
    "newer key": lambda path: save_key(path, lambda text: text.replace(": 1,", ": 2,")),
    "cut key": lambda path: save_key(path, lambda text: text[:-3]),
    "gallery": lambda path: shutil.copy(GALLERY, path),
    "cut gallery": lambda path: path.write_bytes(GALLERY.read_bytes()[:5000]),
}


@pytest.mark.parametrize("make", KEPT.values(), ids=KEPT)
def test_keys_and_galleries_are_known_by_their_content(tmp_path, make):
    make(path := tmp_path / "why?.png")
    with pytest.raises(TegataError, match=r"this is a (key|gallery)"):
        check_outputs([path])
    with pytest.raises(TegataError, match=r"this is a (key|gallery)"), open_atomic(path):
        pass


@pytest.mark.parametrize("content", [b"", b"x", b"an earlier result" * 100, b"/keys/tegata-key"])
def test_other_files_are_replaced(tmp_path, content):
    (path := tmp_path / "result").write_bytes(content)
    with open_atomic(path) as file:
        file.write(b"new")
    assert path.read_bytes() == b"new"


@pytest.mark.parametrize("kind", ["key", "gallery"])
@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("compare in/a/1.png in/a/2.png --explain out/x.png", "x.png"),
        ("crop in --out out", "a/2.png"),
        ("demo --out out", "synthetic-a1.png"),
        ("evaluate in --scores out/x.csv", "x.csv"),
        ("evaluate in --report out/x.html", "x.html"),
        ("etc audit in --out out", "a/1.png"),
        ("etc encrypt in --key etc.key --out out", "a/1.png.etc.json"),
        ("etc decrypt in/a/1.png --key etc.key --out out", "1.png"),
    ],
)
def test_no_command_writes_over_a_key_or_a_gallery(tmp_path, monkeypatch, capsys, command, output, kind):
    monkeypatch.chdir(tmp_path)
    for name in ("a/1", "a/2", "b/1"):
        write_image(f"in/{name}.png", draw_hand(0, size=(64, 48)))
    save_key(Path("etc.key"))
    (kept := Path("out", output)).parent.mkdir(parents=True)
    KEPT[kind](kept)
    before = kept.read_bytes()
    assert run(command.split()) == 2
    assert f"{kept}: this is a {kind}" in capsys.readouterr().err
    assert [path.read_bytes() for path in Path("out").rglob("*") if path.is_file()] == [before]


def test_an_output_that_cannot_be_written_is_refused_before_the_work(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(TegataError, match="cannot be written in"):
        check_outputs([tmp_path / "file" / "new" / "result"])
    with pytest.raises(TegataError, match="is a folder"):
        check_outputs([tmp_path])
