import os

import pytest

from tegata.errors import TegataError
from tegata.images.folders import find_photos, name_outputs


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def names_in(folder):
    return [path.relative_to(folder).as_posix() for path in find_photos(folder)]


def test_photos_are_found_in_order_and_strays_passed_over(tmp_path):
    photos = ["a/1.JPG", "a/visit 2/手.heic", "b.jpg/1.Png"]
    strays = ["a/Thumbs.db", "a/._1.JPG", ".DS_Store", "notes.txt", ".trash/1.jpg", "__MACOSX/a/1.jpg"]
    touch(tmp_path, *reversed(photos), *strays)
    os.mkfifo(tmp_path / "pipe.jpg")
    assert names_in(tmp_path) == photos


def test_links_are_followed_but_never_in_a_circle(tmp_path):
    touch(tmp_path, "set/a/1.jpg", "elsewhere/2.jpg", "unrelated/3.jpg")
    for link, target in {
        "b": "../elsewhere",
        "a/set": "..",
        "a/up": "../..",
        "a/loop.jpg": "loop.jpg",
    }.items():
        (tmp_path / "set" / link).symlink_to(target)
    assert names_in(tmp_path / "set") == ["a/1.jpg", "a/loop.jpg", "b/2.jpg"]


@pytest.mark.parametrize(
    ("name", "cause"), [("missing", "no such"), ("notes.txt", "a file"), ("", "no photos")]
)
def test_what_holds_no_photos_is_an_error(tmp_path, name, cause):
    touch(tmp_path, "notes.txt")
    with pytest.raises(TegataError, match=cause):
        find_photos(tmp_path / name)


@pytest.mark.parametrize(
    ("names", "out", "cause"),
    [
        (["1.jpg", "1.bmp"], "out", "both be written"),
        (["1.jpg"], "in", "among the photos"),
        (["1.jpg"], "in/out", "among the photos"),
        (["1.png", "in/1.jpg"], "", "is an input"),
    ],
)
def test_outputs_that_would_lose_a_file_are_refused(tmp_path, names, out, cause):
    folder = tmp_path / "in"
    touch(folder, *names)
    with pytest.raises(TegataError, match=cause):
        name_outputs(find_photos(folder), folder, tmp_path / out, ".png")
