import io
import os
import struct
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from tegata.errors import PhotoError, TegataError
from tegata.images import read_photo, to_grey, write_image

# A synthetic ramp in which every turn and flip shows.
ROWS, COLUMNS = np.mgrid[:48, :64]
RGB = np.dstack([COLUMNS * 4, ROWS * 5, 255 - COLUMNS - ROWS * 2]).astype(np.uint8)
GREY = (COLUMNS + ROWS * 4).astype(np.uint8)

# How a camera stores an upright picture under each EXIF orientation.
STORED = {
    1: RGB,
    2: RGB[:, ::-1],
    3: RGB[::-1, ::-1],
    4: RGB[::-1],
    5: RGB.swapaxes(0, 1),
    6: np.rot90(RGB),
    7: RGB[::-1, ::-1].swapaxes(0, 1),
    8: np.rot90(RGB, -1),
}
# The ramp as a phone saves it: stored as orientation 6, with the turn both in the container and in EXIF.
HEIC = Path(__file__).with_name("synthetic-ramp.heic").read_bytes()


def encode(pixels, image_format, mode=None, **options):
    image, file = Image.fromarray(pixels), io.BytesIO()
    (image.convert(mode) if mode else image).save(file, image_format, **options)
    return file.getvalue()


def assert_looks_like(photo, expected, tolerance=4):
    pixels = read_photo(photo).pixels
    assert (pixels.dtype, pixels.shape) == (np.uint8, expected.shape)
    assert np.abs(pixels.astype(int) - expected).mean() <= tolerance


def png_header(width, height):
    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR" + struct.pack(">II5B", width, height, 8, 0, 0, 0, 0))
        + chunk(b"IDAT")
    )


@pytest.mark.parametrize("image_format", ["PNG", "BMP", "PPM", "TIFF"])
@pytest.mark.parametrize("pixels", [GREY, RGB], ids=["grey", "rgb"])
def test_lossless_formats_are_read_exactly(image_format, pixels):
    assert_looks_like(encode(pixels, image_format), pixels, tolerance=0)


@pytest.mark.parametrize(
    ("image_format", "mode", "options"),
    [
        ("JPEG", None, {"progressive": True}),
        ("JPEG", "CMYK", {}),
        ("MPO", None, {"save_all": True, "append_images": [Image.new("RGB", (8, 8))]}),
        ("GIF", None, {"save_all": True, "append_images": [Image.new("RGB", (64, 48))]}),
        ("WEBP", None, {"save_all": True, "append_images": [Image.new("RGB", (64, 48))]}),
        ("PNG", "RGBA", {}),
        ("TIFF", "CMYK", {"compression": "tiff_lzw"}),
        ("TIFF", "LAB", {}),
        ("AVIF", None, {}),
    ],
)
def test_other_ways_to_save_give_the_same_picture(image_format, mode, options):
    assert_looks_like(encode(RGB, image_format, mode, **options), RGB)


@pytest.mark.parametrize(("image_format", "mode"), [("GIF", None), ("PNG", "P"), ("PNG", "LA")])
def test_grey_stays_grey(image_format, mode):
    assert_looks_like(encode(GREY, image_format, mode), GREY, tolerance=0)


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("image_format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
def test_orientation_is_applied_once(image_format, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    file = encode(STORED[orientation], image_format, exif=exif)
    assert_looks_like(file, RGB)
    assert_looks_like(Image.open(io.BytesIO(file)), RGB)
    assert_looks_like(read_photo(file, max_side=32), RGB[::2, ::2], tolerance=6)


def test_heic_is_turned_once():
    assert_looks_like(HEIC, RGB)


def test_only_heic_needs_its_decoder(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    assert_looks_like(encode(RGB, "AVIF"), RGB)
    with pytest.raises(PhotoError, match="needs pillow-heif"):
        read_photo(HEIC)


def test_damaged_exif_does_not_cost_the_photo():
    assert_looks_like(encode(RGB, "PNG", exif=b"Exif\0\0nonsense"), RGB, tolerance=0)


@pytest.mark.parametrize("white", [1, 255])
def test_floating_point_photos(white):
    assert_looks_like(encode((GREY / 255 * white).astype(np.float32), "TIFF"), GREY, tolerance=0)
    assert_looks_like(RGB / 255 * white, RGB, tolerance=0)


def test_what_is_transparent_is_black():
    hidden = COLUMNS < 20
    file = encode(np.dstack([RGB, np.where(hidden, 0, 255).astype(np.uint8)]), "PNG")
    assert_looks_like(file, np.where(hidden[..., None], 0, RGB), tolerance=0)


@pytest.mark.parametrize("name", ["手 のひら.JPG", "no suffix", os.fsdecode(b"caf\xe9.gif")])
def test_content_decides_whatever_the_name(tmp_path, name):
    (tmp_path / name).write_bytes(encode(RGB, "PNG"))
    assert_looks_like(tmp_path / name, RGB, tolerance=0)


def test_shrinking_leaves_the_callers_image_alone():
    image = Image.open(io.BytesIO(encode(RGB, "JPEG")))
    assert read_photo(image, max_side=16).pixels.shape == (12, 16, 3)
    assert image.size == (64, 48)


@pytest.mark.parametrize(
    ("photo", "cause"),
    [
        (b"", "empty"),
        (b"Notes on the photos", "not an image"),
        (encode(RGB, "TGA"), "not an image"),
        (encode(RGB, "JPEG")[:-100], "damaged"),
        (encode(RGB, "JPEG")[:100], "damaged"),
        (encode(RGB, "PNG")[:-60], "damaged"),
        (HEIC[:-100], "damaged"),
        (b"\0\0\0\x14ftypisom\0\0\2\0mp41", "is a video"),
        (b"\0\0\0\x14ftypqt  \0\0\0\0qt  ", "is a video"),
        (png_header(30_000, 30_000), "megapixels"),
        ("no/such/file.jpg", "No such file"),
        (np.zeros((3, 8, 8)), "shape"),
        (np.zeros((0, 8)), "no pixels"),
        (None, "is no photo"),
        (b"\xff\xd8\xff\xe0\0", "not an image"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not an image"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_name_the_photo_and_the_cause(photo, cause):
    with pytest.raises(PhotoError, match=f"^left hand: .*{cause}"):
        read_photo(photo, name="left hand")


def test_200_megapixels_open_and_pillow_keeps_its_own_limit():
    limit, file = Image.MAX_IMAGE_PIXELS, io.BytesIO()
    Image.new("L", (16_320, 12_288), 90).save(file, "JPEG")
    assert read_photo(file.getvalue(), max_side=1000).pixels.shape == (753, 1000)
    assert limit == Image.MAX_IMAGE_PIXELS


@pytest.mark.filterwarnings("ignore:::PIL")
@given(st.sampled_from(["JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF"]), st.floats(0, 1))
def test_a_cut_file_is_refused_or_whole(image_format, share):
    file = encode(RGB, image_format)
    try:
        pixels = read_photo(file[: int(share * len(file))]).pixels
    except PhotoError:
        return
    np.testing.assert_array_equal(pixels, read_photo(file).pixels)


def test_grey_is_the_luma():
    np.testing.assert_allclose(to_grey(RGB), RGB @ [0.299, 0.587, 0.114], atol=0.51)
    np.testing.assert_array_equal(to_grey(np.dstack([GREY] * 3)), GREY)


def test_images_are_written_in_the_format_of_their_name(tmp_path):
    write_image(tmp_path / "new" / "a.PNG", GREY)
    assert_looks_like(tmp_path / "new" / "a.PNG", GREY, tolerance=0)
    with pytest.raises(TegataError, match="PNG or JPEG"):
        write_image(tmp_path / "a.doc", GREY)
