import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from tegata import PhotoError, TegataError, crop, etc
from tegata.cli import run
from tegata.demo.faces import draw_face_region
from tegata.images import read_photo, write_image
from tegata.keys import Key
from tegata.regions import extract_region
from tegata.regions.preparation import prepare_face
from tegata.scrambling import Scrambling, scramble

KEY = Key("etc", bytes(range(32)))
HERE = Path(__file__).parent


def pixels_of(path):
    return read_photo(path).pixels


def resave(source, target, change=lambda image: image, **options):
    change(Image.fromarray(pixels_of(source))).save(target, **options)


@pytest.fixture(autouse=True)
def photo(tmp_path, monkeypatch):
    """Work in a folder that holds a synthetic photo.png and its EtC image a.png."""
    monkeypatch.chdir(tmp_path)
    grey = cv2.resize(draw_face_region(1), (77, 91))
    pixels = np.dstack([grey, grey // 2 + 60, grey // 3])
    write_image("photo.png", pixels)
    etc.encrypt("photo.png", "a.png", key=KEY)
    return pixels


def test_the_commands_restore_a_tree_exactly(photo, capsys):
    originals = {"x/colour.png": photo, "grey.v2.png": photo[..., 0], "dot.png": photo[:1, :1]}
    for name, pixels in originals.items():
        write_image(Path("in", name), pixels)
    assert run(["etc", "keygen", "k"]) == run(["etc", "keygen", "other"]) == 0
    assert run(["etc", "encrypt", "in", "--key", "k", "--out", "held", "--block", "5"]) == 0
    assert run(["etc", "decrypt", "held", "--key", "other", "--out", "back"]) == 2
    assert "wrong key" in capsys.readouterr().err
    assert not Path("back").exists()
    assert run(["etc", "decrypt", "held", "--key", "k", "--out", "back", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"images": 3, "written": 3, "failed": [], "notes": {}}
    for name, pixels in originals.items():
        np.testing.assert_array_equal(pixels_of(Path("back", name)), pixels)


def test_an_image_of_version_1_keeps_opening():
    etc.decrypt(HERE / "synthetic-ramp-v1.png", "back.png", key=KEY)
    np.testing.assert_array_equal(pixels_of("back.png").ravel(), np.arange(4500) % 251)


def test_each_image_has_its_own_pattern_and_no_metadata_of_the_photo(photo):
    exif = Image.Exif()
    exif[0x013B] = "a secret"
    Image.fromarray(photo).save("tagged.jpg", exif=exif, comment="a secret", icc_profile=b"a secret")
    for name in ("b.jpg", "c.jpg"):
        etc.encrypt("tagged.jpg", name, key=KEY, jpeg=85)
    assert b"secret" not in Path("b.jpg").read_bytes()
    assert not np.array_equal(pixels_of("b.jpg"), pixels_of("c.jpg"))
    with Image.open("b.jpg") as image:
        assert {each[1:3] for each in image.layer} == {(1, 1)}


@pytest.mark.parametrize(("name", "error"), [("a.png", 0), ("a.bmp", 0), ("a.jpg", 12), ("a.webp", 12)])
def test_the_header_file_outlasts_re_saving(photo, name, error):
    resave("a.png", name)
    assert bool(etc.decrypt(name, "back.png", key=KEY).notes) == bool(error)
    assert np.abs(pixels_of("back.png") - photo.astype(int)).mean() <= error


@pytest.mark.parametrize("block", [1, 8, 16])
@pytest.mark.parametrize("quality", [1, 90])
def test_any_jpeg_decrypts_and_says_that_it_is_lossy(block, quality):
    assert "Lossy" in str(etc.encrypt("photo.png", "b.jpg", key=KEY, jpeg=quality, block=block).notes)
    assert "Lossy" in str(etc.decrypt("b.jpg", "back.png", key=KEY).notes)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda image: image.resize((40, 48)), "resized"),
        (lambda image: image.rotate(180), "does not fit"),
        (lambda image: image.convert("L"), "grey"),
    ],
)
def test_an_edited_image_is_refused(change, cause):
    resave("a.png", "a.png", change)
    with pytest.raises(PhotoError, match=cause):
        etc.decrypt("a.png", "back.png", key=KEY)


def test_a_swapped_altered_or_missing_header_is_refused():
    resave("a.png", "a.png")
    etc.encrypt("photo.png", "b.png", key=KEY)
    file = Path("a.png.etc.json")
    own = file.read_text()
    for text, cause in [
        (Path("b.png.etc.json").read_text(), "does not fit"),
        (own.replace('"width":77', '"width":78'), "altered"),
        (own.replace('"block":8', '"block":0'), "damaged"),
        (own.replace('"block":8', '"block":"8"'), "damaged"),
        (own.replace('etc":1', 'etc":2'), "version 2"),
    ]:
        file.write_text(text)
        with pytest.raises(PhotoError, match=cause):
            etc.decrypt("a.png", "back.png", key=KEY)
    file.unlink()
    with pytest.raises(PhotoError, match="no EtC header"):
        etc.decrypt("a.png", "back.png", key=KEY)


def test_losses_are_named(photo):
    Path("in").mkdir()
    cv2.imwrite("in/deep.png", photo.astype(np.uint16) * 257)
    Image.fromarray(np.dstack([photo, photo[..., 0]])).save("in/clear.png")
    Image.fromarray(photo).convert("RGBA").save("in/opaque.png")
    Image.fromarray(photo).quantize().save("in/palette.png")
    notes = etc.encrypt("in", "out", key=KEY).notes
    assert {note.split("not ")[1]: [Path(each).stem for each in names] for note, names in notes.items()} == {
        "depth beyond 8 bits.": ["deep"],
        "transparency.": ["clear"],
    }


def test_nothing_is_overwritten_or_scrambled_twice():
    etc.keygen("key.png")
    Path("in").mkdir()
    for name in ("x.png", "x.bmp"):
        resave("photo.png", Path("in", name))
    for source, out, cause in [
        ("photo.png", "photo.png", "input"),
        ("photo.png", "key.png", "this is a key"),
        ("in", "out", "both be written"),
        ("a.png", "twice.png", "scrambled already"),
    ]:
        with pytest.raises(TegataError, match=cause):
            etc.encrypt(source, out, key=KEY)


def test_faces_for_matching_are_recognised_as_they_are():
    shutil.copy("photo.png", "face.bmp")
    etc.encrypt("face.bmp", "face.png", key=KEY, for_matching=True, cropped=True, lighting="none")
    resave("face.png", "face.jpg", quality=70)
    original = extract_region("face.bmp", cropped=True)
    assert original.scrambling is None
    for photo in ("face.jpg", Path("face.png").read_bytes()):
        region = extract_region(photo)
        assert region.scrambling == Scrambling(KEY.id, 8, "none", 1)
    np.testing.assert_array_equal(region.pixels, scramble(prepare_face(original.pixels, "none"), KEY))
    with pytest.raises(PhotoError, match="pattern of its own"):
        extract_region("a.png", cropped=True)


def test_cropping_does_not_strip_a_face_of_its_header():
    etc.encrypt("photo.png", "held", key=KEY, for_matching=True, cropped=True)
    assert crop("held", "regions").written == 0
